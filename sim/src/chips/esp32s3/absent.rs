//! What the ESP32-S3 has within its blocks that is not modelled, and how firmware asks for it.

use crate::bits::{Field, bit};
use crate::peripherals::io_mux::MCU_SEL;
use crate::soc::AbsentFeature;

pub const FEATURES: &[AbsentFeature] = &[
    // IO_MUX of GPIO18 to GPIO20: CLK_OUT
    AbsentFeature {
        name: "a clock output",
        addresses: &[0x6000_904c, 0x6000_9050, 0x6000_9054],
        asks_for_it: |value| MCU_SEL.of(value) == 3,
    },
    // IO_MUX of GPIO39 to GPIO41, GPIO43 and GPIO44: CLK_OUT
    AbsentFeature {
        name: "a clock output",
        addresses: &[
            0x6000_90a0,
            0x6000_90a4,
            0x6000_90a8,
            0x6000_90b0,
            0x6000_90b4,
        ],
        asks_for_it: |value| MCU_SEL.of(value) == 2,
    },
    // RTC_CNTL_ULP_CP_TIMER and ULP_CP_CTRL: ULP_CP_SLP_TIMER_EN and ULP_CP_START_TOP
    AbsentFeature {
        name: "the ULP coprocessor",
        addresses: &[0x6000_80fc, 0x6000_8100],
        asks_for_it: |value| value & bit(31) != 0,
    },
    // ASSIST_DEBUG_CORE_n_MONTR_ENA: the areas and the stack pointer
    AbsentFeature {
        name: "a monitor of ASSIST_DEBUG",
        addresses: &[0x600c_e000, 0x600c_e090],
        asks_for_it: |value| Field(9, 0).of(value) != 0,
    },
    // SENSITIVE_CORE_n_IRAM0_PMS_MONITOR_1 and DRAM0_PMS_MONITOR_1: VIOLATE_EN
    AbsentFeature {
        name: "memory protection",
        addresses: &[0x600c_10e8, 0x600c_10f4, 0x600c_1108, 0x600c_1118],
        asks_for_it: |value| value & bit(1) != 0,
    },
    // RTC_GPIO_PINn: INT_TYPE, other than for a wake-up
    AbsentFeature {
        name: "an interrupt of the RTC's pins",
        addresses: &[
            0x6000_8428,
            0x6000_842c,
            0x6000_8430,
            0x6000_8434,
            0x6000_8438,
            0x6000_843c,
            0x6000_8440,
            0x6000_8444,
            0x6000_8448,
            0x6000_844c,
            0x6000_8450,
            0x6000_8454,
            0x6000_8458,
            0x6000_845c,
            0x6000_8460,
            0x6000_8464,
            0x6000_8468,
            0x6000_846c,
            0x6000_8470,
            0x6000_8474,
            0x6000_8478,
            0x6000_847c,
        ],
        asks_for_it: |value| Field(9, 7).of(value) & 3 != 0 && value & bit(10) == 0,
    },
    // SPI2_CTRL: FADDR_OCT, FCMD_OCT and FREAD_OCT
    AbsentFeature {
        name: "SPI with eight data lines",
        addresses: &[0x6002_4008],
        asks_for_it: |value| value & (bit(7) | bit(10) | bit(16)) != 0,
    },
    // SPI2_USER: FWRITE_OCT
    AbsentFeature {
        name: "SPI with eight data lines",
        addresses: &[0x6002_4010],
        asks_for_it: |value| value & bit(14) != 0,
    },
    // SPI0_CTRL: FDIN_OCT
    AbsentFeature {
        name: "an octal flash",
        addresses: &[0x6000_3008],
        asks_for_it: |value| value & bit(5) != 0,
    },
    // SPI0_SPI_SMEM_AC: SPI_SMEM_ECC_16TO18_BYTE_EN
    AbsentFeature {
        name: "the PSRAM's ECC",
        addresses: &[0x6000_30dc],
        asks_for_it: |value| value & bit(16) != 0,
    },
    // RTC_CNTL_TOUCH_SCAN_CTRL: TOUCH_SHIELD_PAD_EN
    AbsentFeature {
        name: "the touch sensor's guard ring",
        addresses: &[0x6000_8110],
        asks_for_it: |value| value & bit(9) != 0,
    },
    // SENS_SAR_TOUCH_CONF: a TOUCH_APPROACH_PAD is one of the channels
    AbsentFeature {
        name: "the touch sensor's proximity mode",
        addresses: &[0x6000_885c],
        asks_for_it: |value| {
            [28, 24, 20]
                .iter()
                .any(|low| (1..15).contains(&(value >> low & 15)))
        },
    },
    // LCD_CAM_LCD_RGB_YUV: LCD_CONV_BYPASS
    AbsentFeature {
        name: "LCD_CAM's colour conversion",
        addresses: &[0x6004_1010],
        asks_for_it: |value| value & bit(31) != 0,
    },
];
