//! The `units` of a bench file, each with its power switch and its fixture.

use std::net::Ipv4Addr;

use shakedown_sim::{MacAddress, ParseMacError};

use super::super::fixture::{Drive, parse_gpio};
use super::super::power_commands::PowerCommands;
use crate::diagnostics::Result;
use crate::input::values::words;
use crate::input::yaml::{Entry, Node};

const WAYS_TO_FIND: [&str; 3] = ["usb-serial", "mac", "port"];

/// How a board is found.
#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    Port(String),
    UsbSerial(String),
    Mac([u8; 6]),
}

#[derive(Clone)]
pub struct UnitEntry {
    pub name: String,
    pub wanted: Wanted,
    /// On the network.
    pub address: Option<Ipv4Addr>,
    pub(in crate::devices::serial) power: Option<PowerCommands>,
    pub(in crate::devices::serial) fixture: Option<FixtureEntry>,
}

#[derive(Clone)]
pub struct FixtureEntry {
    pub wanted: Wanted,
    /// A GPIO of the fixture, and the name of the unit's pin.
    pub wires: Vec<(u8, Node)>,
    /// What cuts the unit's power.
    pub power: Option<Drive>,
}

impl UnitEntry {
    pub fn at_port(port: &str) -> Self {
        Self {
            name: port.to_owned(),
            wanted: Wanted::Port(port.to_owned()),
            address: None,
            power: None,
            fixture: None,
        }
    }

    /// The board without its power switch and its fixture.
    pub fn alone(self) -> Self {
        Self {
            power: None,
            fixture: None,
            ..self
        }
    }
}

pub fn parse_mac(text: &str) -> std::result::Result<[u8; 6], ParseMacError> {
    text.parse().map(|MacAddress(mac)| mac)
}

/// The boards that the file has named so far, and what it calls them.
type Boards = Vec<(Wanted, String)>;

pub fn read(table: &Node) -> Result<Vec<UnitEntry>> {
    let (mut units, mut boards) = (Vec::<UnitEntry>::new(), Boards::new());
    for entry in table.entries()? {
        let unit = unit(entry, &mut boards)?;
        let has_same_switch = |it: &&UnitEntry| it.power.is_some() && it.power == unit.power;
        if let Some(other) = units.iter().find(has_same_switch) {
            let error = format!("this switches `{}` too", other.name);
            let help = "give each unit a switch of its own";
            return Err(entry.value.require("power")?.error(error).help(help));
        }
        units.push(unit);
    }
    Ok(units)
}

fn unit(Entry { key, value: table }: &Entry, boards: &mut Boards) -> Result<UnitEntry> {
    table.allow(&[&WAYS_TO_FIND[..], &["address", "power", "fixture"]].concat())?;
    let name = key.text()?;
    let wanted = board(table, (key, "a unit"), format!("`{name}`"), boards)?;
    let fixture = table.get("fixture").map(|it| fixture(it, &name, boards));
    let fixture = fixture.transpose()?;
    if let (Some(power), Some(FixtureEntry { power: Some(_), .. })) = (table.get("power"), &fixture)
    {
        let error = power.error("the fixture switches this unit's power already");
        return Err(error.help("remove one of the two"));
    }
    Ok(UnitEntry {
        name,
        wanted,
        address: table.optional("address", |it| it.number("an address such as 192.168.1.50"))?,
        power: table.optional("power", power_commands)?,
        fixture,
    })
}

fn board(
    table: &Node,
    (place, noun): (&Node, &str),
    title: String,
    boards: &mut Boards,
) -> Result<Wanted> {
    let ways = WAYS_TO_FIND
        .iter()
        .filter_map(|&way| Some((way, table.get(way)?)));
    let [(way, value)] = Vec::from_iter(ways)[..] else {
        return Err(place.error(format!("{noun} has one of `usb-serial`, `mac` and `port`")));
    };
    let text = value.text()?;
    let wanted = match way {
        "mac" => Wanted::Mac(parse_mac(&text).map_err(|why| value.error(why.to_string()))?),
        "usb-serial" => Wanted::UsbSerial(text),
        _ => Wanted::Port(text),
    };
    if let Some((_, other)) = boards.iter().find(|(known, _)| *known == wanted) {
        return Err(value.error(format!("this is {other} again")));
    }
    boards.push((wanted.clone(), title));
    Ok(wanted)
}

fn power_commands(table: &Node) -> Result<PowerCommands> {
    table.allow(&["cut", "restore"])?;
    Ok(PowerCommands {
        cut: words(table.require("cut")?)?,
        restore: words(table.require("restore")?)?,
        folder: crate::diagnostics::absolute(&table.span.source.resolve(".")),
    })
}

fn fixture(table: &Node, unit: &str, boards: &mut Boards) -> Result<FixtureEntry> {
    table.allow(&[&WAYS_TO_FIND[..], &["wires", "power"]].concat())?;
    let title = format!("the fixture of `{unit}`");
    let wanted = board(table, (table, "a fixture"), title, boards)?;
    let mut wires = Vec::new();
    for Entry { key, value } in table.get("wires").map_or(Ok(&[][..]), Node::entries)? {
        value.text()?;
        wires.push((free_gpio(key, &wires)?, value.clone()));
    }
    let power = table.optional("power", |power| {
        power.allow(&["gpio", "cut"])?;
        Ok(Drive {
            gpio: free_gpio(power.require("gpio")?, &wires)?,
            is_high: (power.require("cut")?).choice(&[("low", false), ("high", true)])?,
        })
    })?;
    if wires.is_empty() && power.is_none() {
        return Err(table.error("a fixture needs `wires` or `power`"));
    }
    Ok(FixtureEntry {
        wanted,
        wires,
        power,
    })
}

fn free_gpio(node: &Node, wires: &[(u8, Node)]) -> Result<u8> {
    let gpio = parse_gpio(&node.text()?).map_err(|why| node.error(why))?;
    match wires.iter().any(|wire| wire.0 == gpio) {
        true => Err(node.error(format!("GPIO{gpio} of the fixture has a wire already"))),
        false => Ok(gpio),
    }
}
