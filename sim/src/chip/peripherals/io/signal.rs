//! Signals, as the GPIO matrix numbers them. An input and an output may share a number.

use super::Unit;

pub const U0RXD: u32 = 6;
pub const U0TXD: u32 = 6;
pub const U1RXD: u32 = 9;
pub const U1TXD: u32 = 9;
pub const I2S_MCLK: u32 = 12;
pub const I2SO_BCK: u32 = 13;
pub const I2SO_WS: u32 = 14;
/// As an output, this is the transmitter's data.
pub const I2SI_SD: u32 = 15;
pub const I2SI_BCK: u32 = 16;
pub const I2SI_WS: u32 = 17;
pub const CPU_GPIO0: u32 = 28;
pub const LEDC_LS_SIG0: u32 = 45;
pub const RMT_SIG0: u32 = 51;
pub const I2C_SCL: u32 = 53;
pub const I2C_SDA: u32 = 54;
pub const GPIO_SD0: u32 = 55;
pub const FSPICLK: u32 = 63;
pub const FSPIQ: u32 = 64;
pub const FSPID: u32 = 65;
pub const FSPIHD: u32 = 66;
pub const FSPIWP: u32 = 67;
pub const FSPICS0: u32 = 68;
pub const TWAI: u32 = 74;
/// No peripheral: the pad follows `GPIO_OUT`.
pub const GPIO: u32 = 128;

pub fn owner(signal: u32) -> Option<Unit> {
    Some(match signal {
        6..=8 => Unit::Uart0,
        9..=11 => Unit::Uart1,
        12..=17 => Unit::I2s,
        28..=35 => Unit::Dedicated,
        45..=50 => Unit::Ledc,
        51..=52 => Unit::Rmt,
        53..=54 => Unit::I2c,
        55..=58 => Unit::Sdm,
        63..=73 => Unit::Spi,
        74..=75 => Unit::Twai,
        _ => return None,
    })
}

pub fn is_rxd(signal: u32) -> bool {
    matches!(signal, U0RXD | U1RXD)
}

/// What an input reads while it is connected to nothing.
pub fn rests_high(signal: u32) -> bool {
    is_rxd(signal) || matches!(signal, I2C_SCL | I2C_SDA | FSPICS0 | TWAI)
}
