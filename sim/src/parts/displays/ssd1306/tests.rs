use proptest::prelude::*;

use super::controller::{Chip, Controller, WIDTH};
use crate::circuit::Drive::Push;
use crate::testing::Breadboard;
use crate::time::Time;

const UPRIGHT_AND_ON: [u8; 3] = [0xa1, 0xc8, 0xaf];

fn after(commands: &[u8], data: &[u8], later: &[u8]) -> Controller {
    of_chip_after(Chip::Ssd1306, commands, data, later)
}

fn of_chip_after(chip: Chip, commands: &[u8], data: &[u8], later: &[u8]) -> Controller {
    let mut oled = Controller::new(chip);
    let start = [&UPRIGHT_AND_ON, commands].concat();
    for (bytes, is_data) in [(&start[..], false), (data, true), (later, false)] {
        for &byte in bytes {
            oled.receive(byte, is_data, Time::ZERO);
        }
    }
    oled
}

fn lit(oled: &Controller) -> Vec<(usize, usize)> {
    let pixels = oled.picture().pixels.into_iter().enumerate();
    let lit = pixels.filter(|(_, pixel)| *pixel == [255; 3]);
    lit.map(|(at, _)| (at % WIDTH, at / WIDTH)).collect()
}

#[test]
fn each_addressing_mode_walks_the_window_in_its_own_order() {
    let window = |mode| [0x20, mode, 0x21, 10, 11, 0x22, 1, 2];
    let lit_by = |mode| lit(&after(&window(mode), &[1, 2, 4], &[]));
    assert_eq!(lit_by(0), [(10, 8), (11, 9), (10, 18)]);
    assert_eq!(lit_by(1), [(10, 8), (11, 10), (10, 17)]);
    let last_column_of_page_3 = [0xb3, 0x0f, 0x17];
    let wrapped = after(&last_column_of_page_3, &[1, 2], &[]);
    assert_eq!(lit(&wrapped), [(127, 24), (0, 25)]);
}

#[test]
fn an_sh1106_hides_two_columns_on_each_side_and_stays_on_its_page() {
    let lit_by =
        |commands: &[u8], data: &[u8]| lit(&of_chip_after(Chip::Sh1106, commands, data, &[]));
    assert_eq!(lit_by(&[], &[1, 1, 2]), [(0, 1)]);
    assert_eq!(lit_by(&[0xb1, 0x01, 0x18], &[1; 200]), [(127, 8)]);
    let horizontal_addressing = [0x20, 0x00];
    assert_eq!(lit_by(&horizontal_addressing, &[1; 1024]).len(), 128);
}

#[test]
fn remapping_offsets_and_fewer_rows_move_the_picture() {
    for (commands, later, expected) in [
        (&[0xa0][..], &[][..], (127, 1)),
        // Remapping the segments leaves alone what is already there.
        (&[], &[0xa0], (0, 1)),
        (&[], &[0xc0], (0, 62)),
        (&[0xa8, 31], &[0xc0], (0, 30)),
        (&[], &[0x43], (0, 62)),
        (&[], &[0xd3, 1], (0, 0)),
    ] {
        assert_eq!(lit(&after(commands, &[2], later)), [expected], "{later:x?}");
    }
}

#[test]
fn it_can_be_off_inverse_or_all_on() {
    let counts = [0xae, 0xa7, 0xa5].map(|command| lit(&after(&[], &[1], &[command])).len());
    assert_eq!(counts, [0, 8191, 8192]);
}

#[test]
fn a_diagonal_scroll_takes_a_step_every_two_frames() {
    let mut oled = after(&[], &[4], &[0x2a, 0, 0, 7, 7, 1, 0x2f]);
    assert_eq!(oled.next_scroll.as_millis(), 18);
    oled.advance(oled.next_scroll);
    assert_eq!(lit(&oled), [(127, 1)]);
}

#[test]
fn the_memory_outlasts_a_reset_but_not_a_power_cut_during_one() {
    let (dc, rst, cs) = (3, 4, 5);
    let wires = "o:VIN-esp:3V3.1 o:GND-esp:GND.1 o:CLK-esp:6 o:DATA-esp:7 \
                 o:DC-esp:3 o:RST-esp:4 o:CS-esp:5";
    for (stays_powered, expected) in [(true, 1), (false, 0)] {
        let mut rig = Breadboard::new("o=ssd1306", wires);
        rig.set(rst, Push(true)).pulse(cs);
        rig.set(dc, Push(true)).send(&[1], true);
        rig.set(rst, Push(false));
        rig.circuit.set_supply(rig.now, stays_powered);
        rig.circuit.set_supply(rig.now, true);
        rig.set(rst, Push(true)).set(dc, Push(false));
        rig.send(&UPRIGHT_AND_ON, true);
        let pixels = rig.part("o").framebuffer().unwrap().pixels;
        let lit = pixels.iter().filter(|pixel| **pixel == [255; 3]);
        assert_eq!(lit.count(), expected);
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn whatever_changes_the_picture_is_a_revision(
        bytes in prop::collection::vec(any::<(u8, bool)>(), 0..40),
        chip in prop::sample::select(&[Chip::Ssd1306, Chip::Sh1106][..]),
    ) {
        let mut oled = of_chip_after(chip, &[], &[], &[]);
        for (byte, is_data) in bytes {
            let before = (oled.revision, oled.picture());
            oled.receive(byte, is_data, Time::ZERO);
            oled.advance(oled.next_scroll.min(Time::LAST));
            prop_assert!(oled.revision != before.0 || oled.picture() == before.1);
        }
    }
}
