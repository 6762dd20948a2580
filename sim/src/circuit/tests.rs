//! Levels, voltages and bursts, and the simplest parts.

use proptest::collection::vec;
use proptest::prelude::*;

use super::Drive::{Open, Pull, Push};
use super::*;
use crate::testing::Breadboard;

#[test]
fn a_driver_beats_a_resistor_which_beats_a_pull() {
    let mut rig = Breadboard::new("r=resistor,value=1M", "esp:4-r:1 r:2-esp:GND.1");
    assert_eq!(rig.set(4, Pull(true)).level(4), Some(false));
    assert_eq!(rig.set(4, Push(true)).level(4), Some(true));
    assert_eq!(rig.set(5, Pull(true)).level(5), Some(true));
    assert_eq!(rig.set(5, Open).level(5), None);
    assert_eq!(rig.events(), []);
}

#[test]
fn the_smaller_of_two_resistors_wins() {
    let parts = "up=resistor,value=4.7k down=resistor,value=10k";
    let rig = Breadboard::new(
        parts,
        "esp:3V3.1-up:1 up:2-esp:4 esp:4-down:1 down:2-esp:GND.1",
    );
    assert_eq!(rig.level(4), Some(true));
}

#[test]
fn resistors_divide_the_supply_and_a_pull_loads_them() {
    let parts =
        "a=resistor,value=20k b=resistor,value=10k c=resistor,value=3k k=pushbutton,bounce=0";
    let wires = "esp:3V3.1-a:1 a:2-esp:4 esp:4-b:1 b:2-esp:3 esp:3-c:1 c:2-esp:GND.1 k:1.l-esp:3 k:2.l-esp:GND.1";
    let mut rig = Breadboard::new(parts, wires);
    assert_eq!(
        [4, 3, 2].map(|pad| rig.millivolts(pad)),
        [1300.0, 300.0, 0.0]
    );
    rig.control("k", "pressed", 1.0);
    assert_eq!([4, 3].map(|pad| rig.millivolts(pad)), [1100.0, 0.0]);
    // 10 kΩ beside 45 kΩ is 8182 Ω.
    assert_eq!(rig.set(4, Pull(false)).millivolts(4).round(), 958.0);
    assert_eq!(rig.set(2, Push(true)).millivolts(2), 3300.0);
}

#[test]
fn fighting_outputs_are_reported_once() {
    let mut rig = Breadboard::new("", "esp:4-esp:5");
    rig.set(4, Push(true)).pulse(5);
    rig.pulse(5);
    let warning = "short circuit: two outputs fight over GPIO4, GPIO5";
    assert_eq!(rig.events(), [EventKind::Warning(warning.to_owned())]);
}

#[test]
fn a_button_bounces_and_settles_unless_told_not_to() {
    let press = |parts| {
        let mut rig = Breadboard::new(parts, "esp:4-b:1.l b:2.r-esp:GND.1");
        rig.set(4, Pull(true)).control("b", "pressed", 1.0);
        (rig.watch(4), rig.now)
    };
    let (levels, took) = press("b=pushbutton");
    assert!(levels.len() > 10 && levels.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(levels.last(), Some(&Some(false)));
    assert!((Time::micros(500)..=Time::micros(1500)).contains(&took));
    assert_eq!(press("b=pushbutton,bounce=0").0, [Some(false)]);
}

#[test]
fn a_key_joins_its_row_and_column_and_three_keys_make_a_ghost() {
    let wires = "k:R1-esp:0 k:R2-esp:1 k:C1-esp:2 k:C2-esp:3";
    let mut rig = Breadboard::new("k=membrane-keypad,bounce=0", wires);
    rig.set(0, Push(false))
        .set(2, Pull(true))
        .set(3, Pull(true));
    let mut columns_after = |key| {
        rig.control("k", key, 1.0);
        [2, 3].map(|pad| rig.level(pad).unwrap())
    };
    assert_eq!(columns_after("key-4"), [true, true]);
    assert_eq!(columns_after("key-2"), [true, false]);
    assert_eq!(columns_after("key-5"), [false, false]);
}

#[test]
fn an_led_needs_a_driver_and_the_right_way_round() {
    let lit = |wires, drive| {
        Breadboard::new("d=led", wires)
            .set(4, drive)
            .part("d")
            .is_lit()
    };
    let forward = "esp:4-d:A d:C-esp:GND.1";
    assert_eq!(lit(forward, Push(true)), Some(true));
    assert_eq!(lit(forward, Push(false)), Some(false));
    assert_eq!(lit(forward, Pull(true)), Some(false));
    assert_eq!(lit("esp:4-d:C d:A-esp:GND.1", Push(true)), Some(false));
}

#[test]
fn a_pin_toggled_by_hand_sounds_until_it_stops() {
    let mut rig = Breadboard::new("z=buzzer", "esp:4-z:2 z:1-esp:GND.1");
    for _ in 0..10 {
        rig.pass(Time::millis(2));
        rig.pulse(4);
    }
    rig.watch(4);
    let tone = |hertz| EventKind::Tone {
        part: "z".to_owned(),
        hertz,
    };
    assert_eq!(rig.events(), [tone(Some(500.0)), tone(None)]);
}

const SHIFTER: &str = "s:VCC-esp:3V3.1 s:GND-esp:GND.1 s:SHCP-esp:6 s:DS-esp:7 s:STCP-esp:8 \
                       s:Q0-esp:0 s:Q7-esp:1";
const PANEL: &str = "lcd:VCC-esp:3V3.1 lcd:GND-esp:GND.1 lcd:CS-esp:2 lcd:D/C-esp:9";

#[test]
fn chained_shift_registers_show_their_bytes_only_once_latched() {
    let second = "t:VCC-s:VCC t:GND-s:GND t:SHCP-s:SHCP t:STCP-s:STCP t:DS-s:Q7S t:Q0-esp:3";
    let mut rig = Breadboard::new("s=74hc595 t=74hc595", &format!("{SHIFTER} {second}"));
    let outputs = |rig: &Breadboard| [0, 1, 3].map(|pad| rig.level(pad).unwrap());
    rig.send(&[0x01, 0x80], false);
    assert_eq!(outputs(&rig), [false; 3]);
    rig.pulse(8);
    assert_eq!(outputs(&rig), [false, true, true]);
}

#[test]
fn a_master_that_reads_its_own_data_line_hears_what_it_sends() {
    for (parts, wires) in [("", ""), ("s=74hc595", SHIFTER)] {
        let mut rig = Breadboard::new(parts, wires);
        rig.set(6, Push(false)).set(7, Push(false));
        for send in [Circuit::clock_burst, Circuit::clock_edges] {
            let mut burst = Burst {
                clock: Some(6),
                data_out: Some(7),
                data_in: Some(7),
                clock_idles_high: false,
                valid_on_rising_edge: true,
                bytes: &mut [0x5a, 0xc3],
                bits: 16,
            };
            send(&mut rig.circuit, rig.now, &mut burst);
            assert_eq!(burst.bytes, [0x5a, 0xc3]);
        }
    }
}

/// Wakes the panel, and sends it these pixels.
fn draw(rig: &mut Breadboard, pixels: &[u8], by_edges: bool) -> crate::Screen {
    const SLPOUT_DISPON_RAMWR: [u8; 3] = [0x11, 0x29, 0x2c];
    rig.set(2, Push(false)).set(9, Push(false));
    rig.send(&SLPOUT_DISPON_RAMWR, by_edges);
    rig.set(9, Push(true)).send(pixels, by_edges);
    rig.part("lcd").screen().unwrap()
}

#[test]
fn a_panel_with_clock_and_data_swapped_stays_dark() {
    let first_pixel = |bus| {
        let mut rig = Breadboard::new("lcd=ili9341", &format!("{PANEL} {bus}"));
        draw(&mut rig, &[0xff; 3], false).pixels[239]
    };
    assert_eq!(first_pixel("lcd:SCK-esp:6 lcd:MOSI-esp:7"), [0xfc; 3]);
    assert_eq!(first_pixel("lcd:SCK-esp:7 lcd:MOSI-esp:6"), [0; 3]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(32))]

    #[test]
    fn a_ladder_of_resistors_obeys_ohms_law(ohms in vec(0..1_000_000_u32, 2..8), tap in 1..7_usize) {
        let (last, tap) = (ohms.len() - 1, tap.min(ohms.len() - 1));
        let parts: String = ohms.iter().enumerate().map(|(n, ohms)| format!("r{n}=resistor,value={ohms} ")).collect();
        let rungs: String = (0..last).map(|n| format!("r{n}:2-r{}:1 ", n + 1)).collect();
        let rig = Breadboard::new(&parts, &format!("{rungs} r0:1-esp:GND.1 r{last}:2-esp:3V3.1 r{tap}:1-esp:4"));
        let sum = |ohms: &[u32]| f64::from(ohms.iter().sum::<u32>());
        prop_assert!((rig.millivolts(4) - 3300.0 * sum(&ohms[..tap]) / sum(&ohms)).abs() < 0.5);
    }

    #[test]
    fn whole_bytes_do_what_their_edges_would(pixels in vec(any::<u8>(), 1..40), stray_edges in 0..3) {
        let wires = format!("{SHIFTER} {PANEL} lcd:SCK-esp:6 lcd:MOSI-esp:7");
        let mut rig = Breadboard::new("s=74hc595 lcd=ili9341", &wires);
        draw(&mut rig, &[], false);
        (0..stray_edges).for_each(|_| rig.pulse(6));
        let [by_bytes, by_edges] = [false, true].map(|by_edges| {
            let mut rig = rig.clone();
            rig.send(&pixels, by_edges);
            rig.pulse(8);
            (rig.part("lcd").screen(), rig.circuit.pad_levels())
        });
        prop_assert!(by_bytes == by_edges);
    }
}
