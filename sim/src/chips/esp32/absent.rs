//! What the ESP32 has within its blocks that is not modelled, and how firmware asks for it.

use crate::bits::bit;
use crate::peripherals::io_mux::MCU_SEL;
use crate::soc::AbsentFeature;

pub const FEATURES: &[AbsentFeature] = &[
    // RTC_IO_HALL_SENS: XPD_HALL
    AbsentFeature {
        name: "the Hall sensor",
        addresses: &[0x3ff4_8478],
        asks_for_it: |value| value & bit(31) != 0,
    },
    // IO_MUX of GPIO0, GPIO3 and GPIO1: CLK_OUT1 to CLK_OUT3
    AbsentFeature {
        name: "a clock output",
        addresses: &[0x3ff4_9044, 0x3ff4_9084, 0x3ff4_9088],
        asks_for_it: |value| MCU_SEL.of(value) == 1,
    },
    // RTC_CNTL_STATE0: ULP_CP_SLP_TIMER_EN
    AbsentFeature {
        name: "the ULP coprocessor",
        addresses: &[0x3ff4_8018],
        asks_for_it: |value| value & bit(24) != 0,
    },
    // SENS_SAR_START_FORCE: ULP_CP_START_TOP
    AbsentFeature {
        name: "the ULP coprocessor",
        addresses: &[0x3ff4_882c],
        asks_for_it: |value| value & bit(9) != 0,
    },
    // SENS_SAR_DAC_CTRL1: SW_TONE_EN
    AbsentFeature {
        name: "the DAC's cosine generator",
        addresses: &[0x3ff4_8898],
        asks_for_it: |value| value & bit(16) != 0,
    },
    // DPORT_IMMU_PAGE_MODE and DPORT_DMMU_PAGE_MODE: the MMU is enabled
    AbsentFeature {
        name: "memory protection",
        addresses: &[0x3ff0_0080, 0x3ff0_0084],
        asks_for_it: |value| value & bit(0) != 0,
    },
];
