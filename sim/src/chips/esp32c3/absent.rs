//! What the ESP32-C3 has within its blocks that is not modelled, and how firmware asks for it.

use crate::bits::Field;
use crate::soc::AbsentFeature;

pub const FEATURES: &[AbsentFeature] = &[
    // GPIO_FUNCn_OUT_SEL_CFG: CLK_OUT_out1 to CLK_OUT_out3
    AbsentFeature {
        name: "a clock output",
        addresses: &[
            0x6000_4554,
            0x6000_4558,
            0x6000_455c,
            0x6000_4560,
            0x6000_4564,
            0x6000_4568,
            0x6000_456c,
            0x6000_4570,
            0x6000_4574,
            0x6000_4578,
            0x6000_457c,
            0x6000_4580,
            0x6000_459c,
            0x6000_45a0,
            0x6000_45a4,
            0x6000_45a8,
        ],
        asks_for_it: |value| (123..=125).contains(&Field(7, 0).of(value)),
    },
];
