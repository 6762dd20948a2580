//! The top of a scenario file: all but its steps.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::compile::Compiler;
use super::{Scenario, exploration};
use crate::diagnostics::{Diagnostic, Findings, Result, closest, shown};
use crate::input::file::read_text;
use crate::input::schema::Shape::{Any, Either, Keys, List, Named, Nothing, Several, Text, Words};
use crate::input::schema::{Key, Shape};
use crate::input::values::{date, require_version_1};
use crate::input::yaml::Node;
use crate::input::{limits, yaml};
use crate::project::{Diagrams, Hardware, Project, contents};
use crate::testbed::{BoardConfig, On, Settings, snapshot};

#[rustfmt::skip]
pub const KEYS: &[Key] = &[
    Key("name", Either(&[Text, Nothing]), "Shown in reports. Default: the file's stem."),
    Key("version", Words(&["1"]), "The version of the format."),
    Key("author", Any, "For the reader."),
    Key("description", Any, "For the reader."),
    Key("tags", Either(&[Several(&Text), Nothing]), "`--tag` selects by them."),
    Key("boards", Several(&Either(&[Text, Named(&Either(&[Keys(BOARD_KEYS), Nothing]))])), "The boards' names, or a map that gives each its own firmware, diagram or settings. Default: one board."),
    Key("wires", Either(&[List(&List(&Text)), Nothing]), "Pairs of pins that join two boards, such as [jan:4, ada:5]."),
    Key("settings", SETTINGS, "Handed to the firmware through the probe, before the first step."),
    Key("start-time", Text, "The date at power-on, such as 2027-03-28T00:30:00Z. Default: the project's."),
    Key("requires", Either(&[Several(&Words(&["sim"])), Nothing]), "`sim` marks what only the simulator can catch."),
    Key("after", Text, "A scenario whose boards this one takes over, where that one ends."),
    Key("steps!", Either(&[List(&Shape::Step), Text]), "What a person does to the device, and what they should see."),
    Key("explore", Keys(exploration::KEYS), "What `shakedown explore` may do where this scenario ends, and what it checks."),
    Key("params", Either(&[Several(&Text), Named(&Any), Nothing]), "A flow's parameters: names, or a map from names to defaults."),
];

#[rustfmt::skip]
const BOARD_KEYS: &[Key] = &[
    Key("target", Text, "One of the project's targets, whatever `--target` says."),
    Key("firmware", Text, "Its own image."),
    Key("elf", Text, "Where its backtraces get function names."),
    Key("diagram", Text, "Its own wiring."),
    contents::FILES,
    contents::PARTITIONS,
    Key("sdcard", Text, "A folder or a disk image for its SD card."),
    Key("settings", SETTINGS, "Added to the scenario's settings."),
    Key("on", Words(&["sim", "serial"]), "What it must be, whatever the other boards are."),
];

const SETTINGS: Shape = Named(&Text);
/// A key that starts with one of these is there to hold anchors, as in Compose's and GitLab's files.
const ASIDE: [&str; 3] = ["x-", ".", "_"];

/// Enough of a scenario to select it by.
#[derive(Clone)]
pub struct Header {
    pub path: PathBuf,
    pub name: String,
    pub tags: Vec<String>,
    root: Node,
    /// Of a test, whose steps come while it runs.
    is_of_test: bool,
}

/// Reads a scenario or a flow. Wokwi ignores unknown keys, so only a slip in ours is an error.
pub fn read_file(path: &Path, findings: &mut Findings) -> Result<Node> {
    let root = yaml::parse(&read_text(path)?)?;
    if !root.is_map() {
        return Err(root.mismatch("a map with `steps`"));
    }
    for entry in root.entries()? {
        let key = entry.key.text()?;
        match closest(&key, KEYS) {
            Some(known) if known == key => {}
            _ if ASIDE.iter().any(|start| key.starts_with(start)) => {}
            Some(_) => {
                return Err(entry
                    .key
                    .error(format!("unknown key `{key}`"))
                    .suggest(&key, KEYS));
            }
            None => findings.add(
                entry
                    .key
                    .error(format!("the key `{key}` is ignored"))
                    .warning(),
            ),
        }
    }
    root.optional("version", require_version_1)?;
    Ok(root)
}

impl Header {
    pub fn read(path: &Path, findings: &mut Findings) -> Result<Self> {
        Self::of(path, read_file(path, findings)?)
    }

    /// Of a file that need not be on disk.
    pub fn of(path: &Path, root: Node) -> Result<Self> {
        if let Some(params) = root.get("params") {
            let error = params.error("this is a flow, not a scenario: it has `params`");
            return Err(error.help("keep flows in a folder named `flows`, and run them with `use`"));
        }
        for need in items(&root, "requires") {
            need.choice(&[("sim", ())])?;
        }
        let name = root.get("name").filter(|name| !name.is_blank());
        let name = name
            .map(Node::template)
            .transpose()?
            .map(ToString::to_string);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self {
            path: path.to_owned(),
            name: name.map_or_else(|| stem.into_owned(), |name| name.trim().to_owned()),
            tags: items(&root, "tags")
                .iter()
                .map(Node::text)
                .collect::<Result<_>>()?,
            root,
            is_of_test: false,
        })
    }

    /// Of a test in another language, which stands where `root` does.
    pub fn of_test(name: &str, root: Node) -> Result<Self> {
        root.allow(&["boards", "wires", "settings", "start-time", "requires"])?;
        Ok(Self {
            name: name.to_owned(),
            is_of_test: true,
            ..Self::of(&root.span.source.path, root.clone())?
        })
    }

    pub fn root(&self) -> &Node {
        &self.root
    }

    pub fn asks_to_be_explored(&self) -> bool {
        self.root.get("explore").is_some()
    }

    /// Checks the rest. Faults in steps go to `findings`, so that all are reported together.
    pub fn check(
        self,
        project: &Project,
        diagrams: &mut Diagrams,
        findings: &mut Findings,
    ) -> Result<Scenario> {
        let line = super::sequel::line_of(&self.root, findings)?;
        let first = &line[0];
        let mut boards = Vec::new();
        for (name, own) in Self::board_entries(first)? {
            let hardware = hardware(own, project, diagrams, findings)?;
            let own_settings = own.and_then(|own| own.get("settings"));
            let settings = settings([first.get("settings"), own_settings])?;
            let on = own.and_then(|own| own.get("on"));
            let on = on.map(|on| on.choice(&[("sim", On::Sim), ("serial", On::Serial)]));
            boards.push(BoardConfig {
                name,
                hardware,
                settings,
                on: on.transpose()?,
            });
        }
        let wires = items(first, "wires").iter();
        let wires: Vec<_> = wires
            .filter_map(|wire| findings.keep(super::wires::read(wire, &boards)))
            .collect();
        let mut compiler = Compiler::new(project, &boards, findings);
        let mut steps = compiler.line(if self.is_of_test { &[] } else { &line })?;
        super::number(&mut steps, &mut 0);
        let unused = snapshot::unused(&self.path, &compiler.snapshots);
        let saved = compiler.saved.clone();
        let exploration = compiler.exploration(&line, &boards)?;
        // A faulty step may be the one that takes it.
        if findings.errors() == 0 && !self.is_of_test {
            unused.iter().for_each(|file| findings.add(orphan(file)));
        }
        let (path, name) = (self.path, self.name);
        Ok(Scenario {
            snapshots_of: path.clone(),
            path,
            name,
            target: project.selected.clone(),
            requires_sim: line.iter().any(|root| !items(root, "requires").is_empty())
                || !wires.is_empty(),
            follows: line.len() > 1,
            boards,
            wires,
            capture: None,
            start_time: first.optional("start-time", date)?,
            steps,
            saved,
            exploration,
        })
    }

    /// Each board's name, and what it has of its own.
    fn board_entries(root: &Node) -> Result<Vec<(String, Option<&Node>)>> {
        let Some(boards) = root.get("boards") else {
            return Ok(vec![(BoardConfig::DEFAULT_NAME.to_owned(), None)]);
        };
        let mut named = Vec::<(String, _)>::new();
        for item in boards.items() {
            let entries = match item.entries() {
                Ok(entries) => entries
                    .iter()
                    .map(|entry| (&entry.key, Some(&entry.value)))
                    .collect(),
                Err(_) => vec![(item, None)],
            };
            for (key, own) in entries {
                (limits::BOARDS.check(named.len() + 1)).map_err(|why| key.error(why))?;
                let name = key.text()?;
                if named.iter().any(|(other, _)| *other == name) {
                    return Err(key.error(format!("two boards are named `{name}`")));
                }
                named.push((name, own.filter(|own| !own.is_blank())));
            }
        }
        if boards.count().is_ok() {
            return Err(boards.mismatch("a list of names, such as [jan, ada]"));
        }
        if named.is_empty() {
            return Err(boards.error("a scenario needs a board"));
        }
        Ok(named)
    }
}

fn orphan(snapshot: &Path) -> Diagnostic {
    let message = format!("no step takes the snapshot {}", shown(snapshot));
    Diagnostic::new(message).help("delete it").warning()
}

fn items<'a>(root: &'a Node, key: &str) -> &'a [Node] {
    root.get(key)
        .filter(|node| !node.is_blank())
        .map_or(&[], Node::items)
}

fn hardware(
    own: Option<&Node>,
    project: &Project,
    diagrams: &mut Diagrams,
    findings: &mut Findings,
) -> Result<Hardware> {
    own.map(|own| own.allow(BOARD_KEYS)).transpose()?;
    let path = |key| own.and_then(|own| own.get(key)).map(Node::path).transpose();
    let files = [path("firmware")?, path("elf")?, path("diagram")?];
    let target = own.and_then(|own| own.get("target"));
    let target = target.map(|name| project.target(&name.text()?, |why| name.error(why)));
    let mut hardware = project.hardware(files, target.transpose()?, diagrams, findings)?;
    if let (Some(own), contents) = (own, &mut hardware.contents) {
        own.optional("files", |it| contents.read_files(it))?;
        own.optional("partitions", |it| contents.read_partitions(it))?;
        path("sdcard")?
            .into_iter()
            .for_each(|it| contents.set_card(it));
    }
    Ok(hardware)
}

/// Later layers win.
fn settings(layers: [Option<&Node>; 2]) -> Result<Option<Settings>> {
    let mut pairs = BTreeMap::new();
    let mut last = None;
    for layer in layers.into_iter().flatten() {
        layer.refuse_cut_texts()?;
        for entry in layer.entries()? {
            pairs.insert(entry.key.text()?, entry.value.text()?);
            last = Some(layer);
        }
    }
    let settings = last.map(|layer| Settings::new(pairs, Some(layer.span.clone())));
    settings.transpose()
}
