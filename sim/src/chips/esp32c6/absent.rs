//! What the ESP32-C6 has that is not modelled, and how firmware asks for it.

use crate::bits::{Field, bit};
use crate::soc::AbsentFeature;

/// `N` registers in a row.
const fn row<const N: usize>(first: u32) -> [u32; N] {
    let (mut addresses, mut index) = ([0; N], 0);
    while index < N {
        addresses[index] = first + 4 * index as u32;
        index += 1;
    }
    addresses
}

pub const FEATURES: &[AbsentFeature] = &[
    // IEEE802154_COMMAND and IEEE802154_CHANNEL
    AbsentFeature {
        name: "the IEEE 802.15.4 radio (Thread and Zigbee)",
        addresses: &[0x600a_3000, 0x600a_3048],
        asks_for_it: |value| value != 0,
    },
    // SOC_ETM_CH_ENA_AD0 and SOC_ETM_CH_ENA_AD1, and the registers that set their bits
    AbsentFeature {
        name: "the event task matrix (ETM)",
        addresses: &[0x6001_3000, 0x6001_3004, 0x6001_300c, 0x6001_3010],
        asks_for_it: |value| value != 0,
    },
    // HINF_CFG_DATA1: SDIO_IOREADY1
    AbsentFeature {
        name: "the SDIO slave",
        addresses: &[0x6001_6004],
        asks_for_it: |value| value & bit(1) != 0,
    },
    // CLINT_MSIP and CLINT_MTIMECTL
    AbsentFeature {
        name: "the core's own timer and software interrupt (CLINT)",
        addresses: &[0x2000_1800, 0x2000_1804],
        asks_for_it: |value| value & bit(0) != 0,
    },
    // PLIC_UXINT_ENABLE
    AbsentFeature {
        name: "an interrupt in user mode",
        addresses: &[0x2000_1400],
        asks_for_it: |value| value != 0,
    },
    // GPIO_EXT_GLITCH_FILTER_CHn: FILTER_EN
    AbsentFeature {
        name: "a glitch filter",
        addresses: &row::<8>(0x6009_1f30),
        asks_for_it: |value| value & bit(0) != 0,
    },
    // GPIO_FUNCn_OUT_SEL_CFG: CLK_OUT_out1 to CLK_OUT_out3
    AbsentFeature {
        name: "a clock output",
        addresses: &row::<24>(0x6009_1554),
        asks_for_it: |value| (125..=127).contains(&Field(7, 0).of(value)),
    },
];
