use super::powered;
use crate::circuit::Drive::Push;
use crate::testing::Breadboard;

const CLK: usize = 0;
const DIN: usize = 1;
const DOUT: usize = 2;
const CS: usize = 3;
const IRQ: usize = 4;

/// Pressed in the middle of its right edge.
fn pressed() -> Breadboard {
    let wires = "p:T_CLK-esp:0 p:T_DIN-esp:1 p:T_DO-esp:2 p:T_CS-esp:3 p:T_IRQ-esp:4";
    let mut rig = powered("board-ili9341-xpt2046", wires);
    rig.set(CLK, Push(false)).set(CS, Push(false));
    rig.control("p", "touch-y", 160.0);
    rig.control("p", "touched", 1.0);
    rig
}

fn transfer(rig: &mut Breadboard, word: u16, bits: u32) -> u16 {
    (0..bits).rev().fold(0, |answer, bit| {
        let seen = rig.set(DIN, Push(word >> bit & 1 != 0)).level(DOUT);
        rig.pulse(CLK);
        answer << 1 | u16::from(seen.unwrap())
    })
}

#[test]
fn an_xpt2046_takes_its_next_control_byte_while_it_answers() {
    for clocks in [16, 15] {
        let mut rig = pressed();
        transfer(&mut rig, 0xb1, 8);
        let answers = [0xc1, 0x91, 0xd9, 0xd0, 0].map(|next| transfer(&mut rig, next, clocks));
        let [z1, z2, y, short_x, x] = answers.map(|word| word >> (clocks - 13));
        assert_eq!([x, y, short_x], [247, 1945, 240]);
        // The data sheet's formula, for a plate of 300 ohms.
        let ohms = 300.0 * f64::from(x) / 4096.0 * (f64::from(z2) / f64::from(z1) - 1.0);
        assert!((ohms - 200.0).abs() < 2.0, "{ohms}");
    }
}

#[test]
fn an_xpt2046_that_is_left_powered_up_gives_no_interrupt() {
    let mut rig = pressed();
    for (control, level) in [(0xd1, true), (0xd0, false)] {
        transfer(&mut rig, control, 8);
        transfer(&mut rig, 0, 16);
        assert_eq!(rig.level(IRQ), Some(level));
    }
}
