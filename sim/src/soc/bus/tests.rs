use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::bits::{bit, when};
use crate::circuit::Drive;
use crate::testing::{BusRig, RAM};
use crate::time::Time;

/// Each block, and how many words of registers it has.
const BLOCKS: [(&str, u32); 11] = [
    ("UART0", 33),
    ("UHCI0", 32),
    ("I2C0", 34),
    ("SPI2", 59),
    ("LEDC", 53),
    ("GPIO_SD", 4),
    ("RMT", 29),
    ("APB_SARADC", 25),
    ("I2S0", 28),
    ("TWAI0", 32),
    ("GDMA", 80),
];

/// Mostly with few bits set, which makes clocks fast and leaves resets alone.
fn word() -> impl Strategy<Value = u32> {
    prop_oneof![
        any::<u32>(),
        any::<[u32; 3]>().prop_map(|[a, b, c]| a & b & c),
        0..64_u32
    ]
}

/// The block's signals are looped over pads, and DMA has a ring of one descriptor each way.
fn wired(block: &str) -> BusRig {
    let mut rig = BusRig::new(block);
    for (line, pad) in (0..rig.block.outputs.len() as u32).zip([9, 21, 0, 1, 2, 3, 8, 10]) {
        rig.hand_to_matrix(pad);
        rig.connect_output(line, pad);
        if (line as usize) < rig.block.inputs.len() {
            rig.connect_input(pad, line);
        }
    }
    rig.poke(RAM, &[0xc000_7007, RAM + 12, RAM]);
    for (half, start) in [(0x70, bit(22)), (0xd0, bit(21))] {
        rig.write_to("GDMA", half + 0x30, rig.block.dma_id.unwrap_or_default());
        rig.write_to("GDMA", half + 0x10, start | RAM & 0xf_ffff);
    }
    rig
}

proptest! {
    #![proptest_config(crate::testing::seeded(400))]

    #[test]
    fn whatever_firmware_writes_time_moves_on(
        (block, words) in select(&BLOCKS[..]),
        stores in vec((any::<u32>(), word(), 0..3_u64), 300),
    ) {
        let mut rig = wired(block);
        for (place, value, micros) in stores {
            let offset = 4 * (place % words);
            rig.write(offset, value);
            rig.read(offset);
            rig.wait(Time::micros(micros));
            prop_assert!(rig.bus.next_event() > rig.now);
        }
    }
}

#[test]
fn pulses_stop_with_their_blocks_clock_and_come_back_with_it() {
    const PERIP_CLK_EN0: u32 = 0x10;
    let mut rig = BusRig::new("LEDC");
    rig.connect_output(0, 2);
    // `CONF`, `TIMER0_CONF`, `CH0_DUTY`, `CH0_CONF1` and `CH0_CONF0`: half of 256 counts.
    let timer = bit(25) | 256 << 4 | 8;
    for (offset, value) in [
        (0xd0, 1),
        (0xa0, timer),
        (0x08, 128 << 4),
        (0x0c, bit(31)),
        (0x00, bit(4) | bit(2)),
    ] {
        rig.write(offset, value);
    }
    for is_clocked in [true, false, true] {
        rig.write_to("SYSTEM", PERIP_CLK_EN0, when(is_clocked, u32::MAX));
        assert_eq!(matches!(rig.drive(2), Drive::Wave(_)), is_clocked);
    }
}

#[test]
fn each_of_the_flashs_pins_is_taken_by_making_it_an_output() {
    const ENABLE_W1TS: u32 = 0x24;
    for pad in 11..=18 {
        let mut rig = BusRig::new("GPIO");
        rig.hand_to_matrix(pad);
        let taken = |rig: &BusRig| rig.bus.taken_flash_pin().is_some();
        assert_eq!(taken(&rig), (14..=17).contains(&pad), "{pad} as an input");
        rig.write(ENABLE_W1TS, bit(pad));
        assert_eq!(taken(&rig), (12..=17).contains(&pad), "{pad} as an output");
    }
}
