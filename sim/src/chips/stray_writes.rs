//! The registers to which ESP-IDF and esp-hal write while a block has no clock: they tidy up after
//! they have stopped it, or treat all blocks of a kind alike.

/// `CTRL`, `CTRL2`, the pattern tables, `FILTER_CTRL0` and `CLKM_CONF`, when the bootloader's source
/// of entropy is shut down; and the temperature sensor's two, which the radio library sets.
pub const ADC: &[u32] = &[
    0x00, 0x04, 0x18, 0x1c, 0x20, 0x24, 0x28, 0x2c, 0x30, 0x34, 0x3c, 0x54, 0x58, 0x5c, 0x70,
];
/// `CONF`, `CONF2`, `CLKM_CONF` and `SAMPLE_RATE_CONF`, for the same reason.
pub const ESP32_I2S: &[u32] = &[0x08, 0xa8, 0xac, 0xb0];
/// `CTR` and `SCL_SP_CONF`.
pub const I2C: &[u32] = &[0x04, 0x80];
/// `SYS_CONF`.
pub const ESP32C3_RMT: &[u32] = &[0x68];
pub const ESP32S3_RMT: &[u32] = &[0xc0];
/// `CLEAR_INTERRUPT`.
pub const RSA: &[u32] = &[0x81c];
/// `WDTCONFIG0` and `WDTWPROTECT`.
pub const TIMER_GROUP: &[u32] = &[0x48, 0x64];
/// `INT_CLR`, `SWFC_CONF0`, `CLK_CONF` and `REG_UPDATE`.
pub const ESP32C6_UART: &[u32] = &[0x10, 0x3c, 0x88, 0x98];
/// `INT_CLR`, `FLOW_CONF` and `CLK_CONF`.
pub const UART: &[u32] = &[0x10, 0x34, 0x78];
