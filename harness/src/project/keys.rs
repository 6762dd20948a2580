//! The keys of `wokwi.toml`.

use std::sync::Arc;

use super::{Allowed, OwnPart, Project, Target, contents, fonts};
use crate::diagnostics::Result;
use crate::input::schema::Shape::{self, *};
use crate::input::schema::{Field, Key, keys_of};
use crate::input::values::{date, each, some_text, some_time, words};
use crate::input::yaml::Node;
use crate::screen::text::Fonts;
use crate::services::command::Commands;
use crate::services::server::ServerConfig;

#[rustfmt::skip]
pub const FILE: Shape = Open(&[
    Key("wokwi!", WOKWI, "What Wokwi reads too."),
    Key("shakedown", Keys(&keys_of(&FIELDS)), "What only shakedown reads."),
]);

#[rustfmt::skip]
const WOKWI: Shape = Open(&[
    Key("version!", Words(&["1"]), "The version of the format."),
    Key("firmware!", Text, "An ELF, an application image, a merged image or flasher_args.json."),
    Key("elf", Text, "Where backtraces get function names."),
    Key("gdbServerPort", Count, "Where `boot --project`, `play` and `wokwi` listen for GDB."),
    Key("rfc2217ServerPort", Count, "Where `boot --project` serves the board as a serial port."),
]);

#[rustfmt::skip]
pub(super) const FIELDS: [Field<Project>; 17] = [
    Field(Key("build", List(&Text), "The program and its arguments, run once before the scenarios."),
        |it, node| words(node).map(|words| it.build = Some(words))),
    Field(Key("diagram", Text, "The wiring. Default: diagram.json."),
        |it, node| node.path().map(|file| it.diagram = file)),
    Field(contents::FILES, |it, node| it.contents.read_files(node)),
    Field(contents::PARTITIONS, |it, node| it.contents.read_partitions(node)),
    Field(Key("targets", Target::SHAPE, "The same product on other chips, by name."),
        |it, node| Target::read_all(node, it).map(|targets| it.targets = targets)),
    Field(Key("scenarios", Text, "The folder of scenarios. Default: scenarios."),
        |it, node| node.path().map(|folder| it.scenarios = Some(folder))),
    Field(Key("fonts", fonts::SHAPE, "Fonts for the text steps that are not in the image."),
        |it, node| each(node, fonts::read).map(|fonts| it.fonts = Arc::new(Fonts::new(fonts.concat())))),
    Field(Key("parts", Named(&Text), "Tables of registers, by name. A diagram has one as `chip-NAME`."),
        |it, node| OwnPart::add_tables(node, &mut it.parts)),
    Field(Key("allow", Several(&Text), "Each HOST:PORT that the firmware may reach besides the server."),
        |it, node| each(node, allowed).map(|places| it.allow = places)),
    Field(Key("fail-on", Several(&Text), "Console texts that fail a scenario at once."),
        |it, node| each(node, some_text).map(|texts| it.fail_on = texts)),
    Field(Key("stall-timeout", Duration, "How long a virtual second of one board may take by the wall clock. Default: 2min."),
        |it, node| some_time(node).map(|time| it.stall_timeout = time)),
    Field(Key("keep-partitions", Several(&Text), "More partitions that hold a physical unit's factory data, which a wipe leaves."),
        |it, node| each(node, some_text).map(|labels| it.wipe_rules.keep = labels)),
    Field(Key("wipe-partitions", Several(&Text), "Partitions that a wipe erases, though they look like factory data."),
        |it, node| each(node, |label| wiped(label, it)).map(|labels| it.wipe_rules.wipe = labels)),
    Field(Key("server", ServerConfig::SHAPE, "The server, of which each scenario gets its own."),
        |_, _| Ok(())),
    Field(Key("services", Named(&ServerConfig::SHAPE), "More servers, brokers and workers, by name. They start in this order."),
        |_, _| Ok(())),
    Field(Key("commands", Named(&List(&Text)), "Programs for the `run` step, by name."),
        |it, node| Commands::read(node, &it.services).map(|commands| it.commands = commands)),
    Field(Key("start-time", Text, "The date at power-on, for NTP, `Date` and clock parts. Default: 2026-01-01T00:00:00Z."),
        |it, node| date(node).map(|date| it.start_time = date)),
];

fn allowed(node: &Node) -> Result<Allowed> {
    node.text()?.parse().map_err(|why: String| node.error(why))
}

fn wiped(node: &Node, project: &Project) -> Result<String> {
    let label = Some(some_text(node)?).filter(|label| !project.wipe_rules.keep.contains(label));
    label.ok_or_else(|| node.error("`keep-partitions` has this too"))
}
