//! The YAML file of a part that is only a table of registers.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use shakedown_sim::{Register, RegisterBus, RegisterTable};

use crate::diagnostics::Result;
use crate::input::limits;
use crate::input::values::{any_number, require_version_1, some_text};
use crate::input::yaml::Node;

#[rustfmt::skip]
const KEYS: [&str; 9] = [
    "version", "i2c", "spi", "address-size", "address-mask", "width", "byte-order", "increment",
    "registers",
];
#[rustfmt::skip]
const REGISTER_KEYS: [&str; 9] = [
    "address", "size", "value", "signed", "scale", "offset", "read-only", "clear-on-read",
    "self-clearing",
];
const SPI_KEYS: [&str; 3] = ["mode", "read-bit", "write-bit"];
const BYTE_ORDERS: [(&str, bool); 2] = [("big", false), ("little", true)];
const SIZES: RangeInclusive<u32> = 1..=4;
const USUAL_READ_BIT: u8 = 0x80;

pub fn read(file: &Node) -> Result<RegisterTable> {
    require_version_1(file.require("version")?)?;
    file.allow(&KEYS)?;
    let bus = bus(file)?;
    let address_size = whole(file, "address-size", 1..=2)?.unwrap_or(1);
    let width = whole(file, "width", SIZES)?.unwrap_or(1);
    let is_little_endian = file.optional("byte-order", |it| it.choice(&BYTE_ORDERS))?;
    let mut table = RegisterTable {
        bus,
        address_size,
        address_mask: address_mask(file, bus, address_size)?,
        width,
        is_little_endian: is_little_endian.unwrap_or(false),
        increments: flag(file, "increment")?.unwrap_or(width == 1),
        registers: Vec::new(),
    };
    let all = file.require("registers")?;
    let entries = all.entries()?;
    (limits::REGISTERS.check(entries.len())).map_err(|why| all.error(why))?;
    let mut owners = BTreeMap::new();
    for entry in entries {
        let register = register(some_text(&entry.key)?, &entry.value, &table)?;
        let first = table.place_of(&register);
        for place in first..first + register.size {
            let refuse = |why| Err(entry.key.error(format!("`{}` {why}", register.name)));
            if place / width > table.last_address() {
                return refuse("goes past the last address".to_owned());
            } else if let Some(other) = owners.insert(place, register.name.clone()) {
                return refuse(format!("overlaps `{other}`"));
            }
        }
        table.registers.push(register);
    }
    Ok(table)
}

fn whole(map: &Node, key: &str, range: RangeInclusive<u32>) -> Result<Option<u32>> {
    map.optional(key, |node| within(node, range.clone()))
}

fn within(node: &Node, range: RangeInclusive<u32>) -> Result<u32> {
    let number = u32::try_from(node.integer()?).ok();
    let wanted = match (range.start(), range.end()) {
        (min, max @ ..10) => format!("a whole number from {min} to {max}"),
        (min, max) => format!("a whole number from {min} to {max:#x}"),
    };
    (number.filter(|number| range.contains(number))).ok_or_else(|| node.mismatch(&wanted))
}

fn flag(map: &Node, key: &str) -> Result<Option<bool>> {
    map.optional(key, |it| it.choice(&[("true", true), ("false", false)]))
}

fn bus(file: &Node) -> Result<RegisterBus> {
    match (file.get("i2c"), file.get("spi")) {
        (Some(i2c), None) => Ok(RegisterBus::I2c {
            address: within(i2c.main(&["address"])?, 1..=0x7f)? as u8,
        }),
        (None, Some(spi)) => {
            spi.allow(&SPI_KEYS)?;
            let bit = |key| {
                spi.optional(key, |node| {
                    let bit = Some(within(node, 1..=0x80)? as u8).filter(|it| it.is_power_of_two());
                    bit.ok_or_else(|| node.mismatch("one bit, such as 0x80"))
                })
            };
            let direction = match (bit("read-bit")?, bit("write-bit")?) {
                (read, None) => (read.unwrap_or(USUAL_READ_BIT), true),
                (None, Some(write)) => (write, false),
                _ => return Err(spi.error("give either `read-bit` or `write-bit`")),
            };
            let mode = whole(spi, "mode", 0..=3)?.unwrap_or(0) as u8;
            Ok(RegisterBus::Spi { mode, direction })
        }
        _ => Err((file.error("a part has either `i2c` or `spi`"))
            .help("for example `i2c: { address: 0x48 }`, or `spi: { mode: 0 }`")),
    }
}

fn all_bits(bytes: u32) -> u32 {
    u32::MAX >> (u32::BITS - u8::BITS * bytes)
}

fn address_mask(file: &Node, bus: RegisterBus, size: u32) -> Result<u32> {
    let direction = match bus {
        RegisterBus::Spi { direction, .. } => u32::from(direction.0) << (u8::BITS * (size - 1)),
        RegisterBus::I2c { .. } => 0,
    };
    let given = whole(file, "address-mask", 1..=all_bits(size))?;
    let mask = given.unwrap_or(all_bits(size) & !direction);
    let has_no_gap = ((mask >> mask.trailing_zeros()) + 1).is_power_of_two();
    let place = file.get("address-mask").unwrap_or(file);
    let why = "`address-mask` must be a run of bits, such as 0x3f, without the direction's bit";
    (has_no_gap && mask & direction == 0)
        .then_some(mask)
        .ok_or_else(|| place.error(why))
}

fn register(name: String, node: &Node, table: &RegisterTable) -> Result<Register> {
    let address = within(node.main(&REGISTER_KEYS)?, 0..=all_bits(table.address_size))?;
    let size = whole(node, "size", SIZES)?.unwrap_or(table.width);
    let bits = |key| match node.get(key) {
        Some(all) if all.is("true") => Ok(all_bits(size)),
        Some(some) if !some.is("false") => within(some, 0..=all_bits(size)),
        _ => Ok(0),
    };
    let scale = node.optional("scale", |node| {
        let scale = Some(any_number(node)?).filter(|it| (1e-12..=1e12).contains(&it.abs()));
        scale.ok_or_else(|| node.mismatch("a factor that is not 0"))
    })?;
    let offset = node.optional("offset", any_number)?.unwrap_or(0.0);
    let register = Register {
        name,
        address,
        size,
        value: node.optional("value", any_number)?.unwrap_or(offset),
        is_signed: flag(node, "signed")?.unwrap_or(false),
        scale: scale.unwrap_or(1.0),
        offset,
        read_only: bits("read-only")?,
        clear_on_read: bits("clear-on-read")?,
        self_clearing: bits("self-clearing")?,
    };
    let place = node.get("value").unwrap_or(node);
    (register.check(register.value)).map_err(|why| place.error(why))?;
    Ok(register)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use shakedown_sim::{CustomPart, CustomParts, Diagram};

    use super::*;
    use crate::diagnostics::Source;
    use crate::input::{manual, yaml};

    const GOOD: &str = "version: 1
spi: { mode: 3, read-bit: 0x80 }
address-size: 1
address-mask: 0x3f
width: 1
registers:
  id: 0x0f
  level: { address: 0x3e, size: 2, signed: true, scale: 0.5, offset: 1, value: -3 }
  flags: { address: 2, clear-on-read: 0x81, self-clearing: 4, read-only: true }
";

    fn parse(text: &str) -> Result<RegisterTable> {
        read(&yaml::parse(&Source::new("part.yaml".as_ref(), text))?)
    }

    #[test]
    fn each_slip_has_its_message() {
        parse(GOOD).unwrap();
        for (old, new, message) in [
            ("version: 1", "version: 2", "version 2 is unknown"),
            ("width", "widht", "unknown key `widht`"),
            ("width: 1", "i2c: 0x48", "a part has either"),
            ("mode: 3", "mode: 4", "expected a whole number from 0 to 3"),
            ("mode: 3", "write-bit: 1", "give either"),
            ("0x80", "0x30", "expected one bit"),
            ("0x3f", "0x3d", "`address-mask` must be"),
            ("0x3f", "0xff", "`address-mask` must be"),
            ("0x0f", "0x3f", "`level` overlaps `id`"),
            ("0x0f", "0x100", "expected a whole number from 0 to 0xff"),
            ("size: 2", "size: 3", "`level` goes past the last address"),
            ("0.5", "0", "expected a factor"),
            ("-3", "20000", "`level` is a number from -16383 to 16384.5"),
            ("0x81", "0x181", "expected a whole number from 0 to 0xff"),
        ] {
            let error = parse(&GOOD.replace(old, new)).unwrap_err();
            assert!(error.message().starts_with(message), "{}", error.message());
        }
    }

    #[test]
    fn the_manual_has_every_key() {
        let page = manual::page("custom-parts.md").text;
        for key in KEYS.iter().chain(&REGISTER_KEYS).chain(&SPI_KEYS) {
            assert!(page.contains(&format!("`{key}`")), "{key}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(1000)
        })]

        #[test]
        fn any_edit_is_refused_or_makes_a_part(
            at in 0..GOOD.len(),
            cut in 0..4_usize,
            new in "[-0-9fx.e]{0,9}|[{}:, \n]",
        ) {
            let text = [&GOOD[..at], &new, &GOOD[(at + cut).min(GOOD.len())..]].concat();
            if let Ok(table) = parse(&text) {
                let custom = CustomParts::from([("a".into(), CustomPart::Registers(table.into()))]);
                let diagram = r#"{ "parts": [{ "type": "chip-a", "id": "a" }] }"#;
                prop_assert!(Diagram::parse_without_board(diagram, &custom).is_ok());
            }
        }
    }
}
