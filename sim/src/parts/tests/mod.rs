//! Parts at their pins. Drivers on the chip meet them in `firmware/chip-tests`.

mod card;
mod inputs;
mod outputs;
mod stepper;
mod touch;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::types;
use crate::circuit::Drive::{Open, Pull, Push};
use crate::diagram::Diagram;
use crate::testing::Breadboard;
use crate::time::Time;

/// One part called `p`, with its supply wired.
fn powered(part: &str, wires: &str) -> Breadboard {
    let kind = part.split(',').next().unwrap();
    let named = |name: &&str| name.trim_start_matches("wokwi-") == kind;
    let found = types().find(|known| known.names.iter().any(named));
    let rails = found.unwrap().power_pins.iter().zip(["3V3.1", "GND.1"]);
    let supply: String = rails
        .map(|(pin, rail)| format!("p:{pin}-esp:{rail} "))
        .collect();
    Breadboard::new(&format!("p={part}"), &(supply + wires))
}

#[test]
fn a_wrong_attribute_is_named_with_what_it_can_be() {
    #[rustfmt::skip]
    let cases = [
        ("dht22", "humidity", "101", "`humidity` is a number from 0 to 100, not 101"),
        ("dht22", "humidity", "NaN", "`humidity` is a number from 0 to 100, not NaN"),
        ("hc-sr04", "distance", "far", "`distance` is a number from 2 to 400, not \"far\""),
        ("led-ring", "pixels", "0", "`pixels` is a whole number from 1 to 4096, not 0"),
        ("7segment", "digits", "2.5", "`digits` is a whole number from 1 to 4, not 2.5"),
        ("rgb-led", "common", "both", "`common` is \"anode\" or \"cathode\", not \"both\""),
        ("ds18b20", "deviceID", "+1é", "`deviceID` is 12 hexadecimal digits, not \"+1é\""),
        ("stepper-motor", "gearRatio", "1:0", "`gearRatio` is like \"2:1\", not \"1:0\""),
        ("ds1307", "initTime", "2023-02-29", "`initTime` is \"now\", \"0\" or like"),
    ];
    for (kind, name, value, message) in cases {
        let part = json!({ "id": "p", "type": format!("wokwi-{kind}"), "attrs": { name: value } });
        let text = json!({ "parts": [{ "id": "esp", "type": "board-xiao-esp32-c3" }, part] });
        let error = Diagram::parse(&text.to_string()).err().unwrap().message;
        assert!(error.starts_with(&format!("`p`: {message}")), "{error}");
    }
}

#[test]
fn an_empty_attribute_is_its_default() {
    let names = "beta bufferSize chain channelNames colon columns digits gamma humidity i2cAddress
        initTime layout pins pixels position threshold triggerMode triggerPin value variant";
    for known in types() {
        let attrs: Value = names.split_whitespace().map(|name| (name, "")).collect();
        let part = json!({ "id": "p", "type": known.names[0], "attrs": attrs });
        let text = json!({ "parts": [{ "id": "esp", "type": "board-xiao-esp32-c3" }, part] });
        let error = Diagram::parse(&text.to_string()).err();
        assert_eq!(error.map(|it| it.message), None, "{}", known.names[0]);
    }
}

/// Pad 0 is the clock and pad 1 the data.
fn i2c_bit(rig: &mut Breadboard, high: bool) -> bool {
    rig.set(0, Push(false))
        .set(1, Push(false).when(!high))
        .set(0, Open);
    let seen = rig.level(1) == Some(true);
    rig.set(0, Push(false));
    seen
}

/// Returns what the line carried, and whether that was acknowledged.
fn i2c_byte(rig: &mut Breadboard, byte: u8) -> (u8, bool) {
    let carried = (0..8).fold(0, |seen, bit| {
        seen << 1 | u8::from(i2c_bit(rig, byte << bit & 0x80 != 0))
    });
    (carried, !i2c_bit(rig, true))
}

fn i2c_start(rig: &mut Breadboard, address: u8, read: bool) -> bool {
    rig.set(1, Open).set(0, Open).set(1, Push(false));
    i2c_byte(rig, address << 1 | u8::from(read)).1
}

const I2C: &str = "p:SCL-esp:0 p:SDA-esp:1";

#[test]
fn an_i2c_target_answers_its_own_address_on_the_right_wires() {
    let mut rig = powered("board-bmp180", I2C);
    assert!(!i2c_start(&mut rig, 0x76, false));
    assert!(i2c_start(&mut rig, 0x77, false));
    assert_eq!(i2c_byte(&mut rig, 0xd0), (0xd0, true));
    assert!(i2c_start(&mut rig, 0x77, true));
    assert_eq!(i2c_byte(&mut rig, 0xff), (0x55, false));
    assert_eq!(i2c_byte(&mut rig, 0xff), (0xff, false));

    let mut swapped = powered("board-bmp180", "p:SCL-esp:1 p:SDA-esp:0");
    assert!(!i2c_start(&mut swapped, 0x77, false));
}

#[test]
fn an_shtc3_forgets_an_unread_answer_in_a_power_cut() {
    const READ_ID: [u8; 2] = [0xef, 0xc8];
    for is_cut in [false, true] {
        let mut rig = powered("chip-shtc3", I2C);
        assert!(i2c_start(&mut rig, 0x70, false));
        for byte in READ_ID {
            assert!(i2c_byte(&mut rig, byte).1);
        }
        if is_cut {
            rig.circuit.set_supply(rig.now, false);
            rig.circuit.set_supply(rig.now, true);
        }
        assert_eq!(i2c_start(&mut rig, 0x70, true), !is_cut);
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(16))]

    #[test]
    fn no_part_is_upset_by_noise_on_its_pins(noise in vec((0..11_usize, 0..4_usize, 0..36_u32), 400)) {
        for known in types() {
            let signals = known.pins.iter().filter(|pin| !known.power_pins.contains(pin) && !pin.contains('.'));
            let wires: String = signals.zip(0..11).map(|(pin, pad)| format!("p:{pin}-esp:{pad} ")).collect();
            let mut rig = powered(known.names[0].trim_start_matches("wokwi-"), &wires);
            for &(pad, drive, pause) in &noise {
                rig.set(pad, [Open, Pull(true), Push(false), Push(true)][drive]).pass(Time(1 << pause));
                prop_assert!((0.0..=3300.0).contains(&rig.millivolts(pad)));
            }
        }
    }

    #[test]
    fn any_register_takes_any_value(writes in vec(any::<[u8; 3]>(), 60)) {
        for (part, address) in [("board-bme280", 0x76), ("board-bmp180", 0x77), ("mpu6050", 0x68), ("ds1307", 0x68)] {
            let mut rig = powered(part, I2C);
            for &[register, value, pause] in &writes {
                prop_assert!(i2c_start(&mut rig, address, false));
                for byte in [register, value, pause] {
                    prop_assert!(i2c_byte(&mut rig, byte).1);
                }
                prop_assert!(i2c_start(rig.pass(Time::millis(500) * pause.into()), address, true));
                i2c_byte(&mut rig, 0xff);
            }
        }
    }
}

#[test]
fn a_faulty_i2c_target_is_silent_or_blocks_the_bus_until_it_is_healed() {
    use crate::fault::{FaultGroup, I2cFault};

    let mut rig = powered("board-bmp180", I2C);
    let part = rig.circuit.find("p").unwrap();
    (rig.circuit).set_i2c_fault(rig.now, part, Some(I2cFault::Silent));
    assert!(!i2c_start(&mut rig, 0x77, false));
    (rig.circuit).set_i2c_fault(rig.now, part, Some(I2cFault::Stuck));
    assert_eq!(rig.set(1, Open).level(1), Some(false));
    rig.circuit.clear_faults(rig.now, FaultGroup::I2c);
    assert!(i2c_start(&mut rig, 0x77, false));
}
