//! Writes a load as a project, which stays in `build/bench/` so that it can be profiled.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Load, Size};
use crate::bench::support::scratch;
use crate::shell::{command, root};

pub const SCENARIO: &str = "scenarios/load.yaml";
/// The names of the steps before and after the rounds.
pub const BEGIN: &str = "the rounds begin";
pub const END: &str = "the rounds end";

pub struct Project {
    pub folder: PathBuf,
    pub firmware: PathBuf,
    pub scenario: Value,
    /// All that it needs are its firmware, its diagram and its steps.
    pub is_plain: bool,
}

impl Project {
    pub(super) fn write(load: &Load, size: Size, firmware: &Path) -> Result<Self> {
        let table = &load.table;
        let name = format!("loads/{}-{}-{}", load.name, load.chip, size.name());
        let folder = root().join("build/bench").join(&name);
        _ = fs::remove_dir_all(&folder);
        let write = |file: &str, bytes: &[u8]| scratch(&format!("{name}/{file}"), bytes);
        let (path, rest) = (json!(firmware), table.project.as_deref().unwrap_or(""));
        let project = format!("[wokwi]\nversion = 1\nfirmware = {path}\n{rest}");
        write("wokwi.toml", project.as_bytes())?;
        write("diagram.json", &diagram(load)?)?;
        for (file, text) in &table.files {
            match file.ends_with(".wasm") {
                true => write(file, &wat::parse_str(text)?)?,
                false => write(file, text.as_bytes())?,
            };
        }
        let mut scenario = Value::from(table.scenario.clone());
        scenario["version"] = 1.into();
        scenario["name"] = load.name.clone().into();
        scenario["steps"] = steps(load, size).into();
        write(SCENARIO, format!("{scenario:#}").as_bytes())?;
        Ok(Self {
            folder,
            firmware: firmware.to_owned(),
            scenario,
            is_plain: table.project.is_none() && table.scenario.is_empty(),
        })
    }

    pub fn command(&self, program: &Path, arguments: &[&str]) -> Command {
        let mut command = command(program, &self.folder);
        command.args(arguments);
        command
    }

    /// Each step as it is written, with those of the rounds once.
    pub fn steps(&self) -> impl Iterator<Item = &Value> {
        let steps = crate::firmware::items(&self.scenario["steps"]);
        steps.flat_map(|step| match step["repeat"]["steps"].as_array() {
            Some(round) => round,
            None => std::slice::from_ref(step),
        })
    }
}

fn steps(load: &Load, size: Size) -> Vec<Value> {
    let (table, mut steps) = (&load.table, Vec::new());
    if let Some(program) = &table.python {
        // The raw REPL does not echo, so no wait can match the program's own text.
        steps.push(json!({ "wait-serial": ">>> " }));
        steps.push(json!({ "write-serial": format!("\u{1}{program}\u{4}") }));
        steps.push(json!({ "wait-serial": "OK" }));
    }
    steps.extend(table.start.clone());
    steps.push(json!({ "name": BEGIN, "delay": "0ms" }));
    if !table.round.is_empty() {
        steps.push(json!({ "repeat": { "times": load.rounds(size), "steps": table.round } }));
    }
    steps.push(json!({ "name": END, "delay": "0ms" }));
    steps.extend(table.end.clone());
    steps
}

fn diagram(load: &Load) -> Result<Vec<u8>> {
    let table = &load.table;
    if let Some(file) = table.diagrams.get(&load.chip.to_string()) {
        return Ok(fs::read(root().join(file))?);
    }
    let mut parts = vec![json!({ "id": "esp", "type": load.chip.devkit(), "attrs": table.board })];
    for part in table.parts.split_whitespace() {
        let mut pairs = part.split(',').filter_map(|pair| pair.split_once('='));
        let (id, kind) = pairs.next().with_context(|| format!("bad part: {part}"))?;
        parts.push(json!({ "id": id, "type": kind, "attrs": pairs.collect::<Value>() }));
    }
    let wire = |wire: &str| {
        let (from, to) = wire.rsplit_once('-')?;
        let board = if to.contains(':') { "" } else { "esp:" };
        Some([from.to_owned(), format!("{board}{to}")])
    };
    let wires: Option<Vec<_>> = table.wires.split_whitespace().map(wire).collect();
    let diagram = json!({ "parts": parts, "connections": wires.context("bad wire")? });
    Ok(diagram.to_string().into())
}
