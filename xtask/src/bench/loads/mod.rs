//! Loads: firmware, its parts, and steps that keep it at one kind of work and check the result.
//!
//! They are the tables of the TOML files here. In any text, `{root}` is the repository's folder,
//! and `{chip}` is the chip.

mod project;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

pub use self::project::{BEGIN, END, Project, SCENARIO};
use super::options::Options;
use crate::chip::Chip;
use crate::shell::{given, root};
use crate::{firmware, other_chips};

pub const FEATURES: &str = include_str!("features.toml");
pub const IMAGES: &str = include_str!("images.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    #[serde(flatten)]
    source: Source,
    /// All, if there are none.
    #[serde(default)]
    chips: Vec<String>,
    /// The attributes of the board.
    #[serde(default)]
    board: Map<String, Value>,
    /// Each is `ID=TYPE`, and then any `,ATTRIBUTE=VALUE`.
    #[serde(default)]
    parts: String,
    /// Each is `PART:PIN-PART:PIN`, or ends with a pin of the board.
    #[serde(default)]
    wires: String,
    /// In place of those three, by chip.
    #[serde(default)]
    diagrams: BTreeMap<String, PathBuf>,
    /// More of `wokwi.toml`.
    project: Option<String>,
    /// By their paths in the project. A `.wasm` file is given as text.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// The scenario's keys besides its steps.
    #[serde(default)]
    scenario: Map<String, Value>,
    /// A program that is typed at MicroPython's prompt before the steps.
    python: Option<String>,
    #[serde(default)]
    start: Vec<Value>,
    #[serde(default)]
    round: Vec<Value>,
    /// Of the large size. The small one has a tenth.
    rounds: u32,
    #[serde(default)]
    end: Vec<Value>,
    /// The rounds are runs of `explore`, from the end of the scenario.
    #[serde(default)]
    explores: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Source {
    /// One of the repository's binaries.
    Firmware(String),
    /// A path in the folder of other people's images.
    Image(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Small,
    Large,
}

impl Size {
    pub fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Large => "large",
        }
    }
}

/// A load on one chip.
pub struct Load {
    pub name: String,
    pub chip: Chip,
    table: Table,
}

impl Load {
    pub fn all(file: &str) -> Result<Vec<Self>> {
        let (file, mut loads) = (
            file.replace("{root}", &root().to_string_lossy()),
            Vec::new(),
        );
        for chip in Chip::ALL {
            let id = chip.to_string();
            let tables: BTreeMap<String, Table> = toml::from_str(&file.replace("{chip}", &id))?;
            let tables = tables.into_iter();
            let tables = tables.filter(|(_, it)| it.chips.is_empty() || it.chips.contains(&id));
            loads.extend(tables.map(|(name, table)| Self { name, chip, table }));
        }
        loads.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(loads)
    }

    /// Those that `--only` selects.
    pub fn selected(file: &str, options: &Options) -> Result<Vec<Self>> {
        let mut loads = Self::all(file)?;
        loads.retain(|load| options.selects(&load.to_string()));
        Ok(loads)
    }

    pub fn explores(&self) -> bool {
        self.table.explores
    }

    pub fn rounds(&self, size: Size) -> u32 {
        match size {
            Size::Small => self.table.rounds.div_ceil(10),
            Size::Large => self.table.rounds,
        }
    }

    /// If the firmware is absent, it says so.
    pub fn project(&self, size: Size, options: &Options) -> Result<Option<Project>> {
        let (folder, file) = match &self.table.source {
            Source::Firmware(name) => (Some(self.chip.build_folder()), format!("{name}.elf")),
            Source::Image(file) => (options.images.clone(), file.clone()),
        };
        let firmware = folder.map(|it| it.join(&file)).filter(|it| it.exists());
        if firmware.is_none() {
            println!("  absent: {self} needs {file}");
        }
        (firmware.map(|firmware| Project::write(self, size, &firmware))).transpose()
    }
}

impl std::fmt::Display for Load {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.name, self.chip)
    }
}

/// The ESP32-C3's firmware is built for every benchmark.
pub fn build_for_other_chips() -> Result<()> {
    if given().is_none() {
        for chip in Chip::OTHERS {
            firmware::build(chip, &other_chips::BINARIES)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_says_where_each_image_comes_from() {
        let manual = std::fs::read_to_string(root().join("docs/benchmark-images.md")).unwrap();
        for load in [FEATURES, IMAGES]
            .into_iter()
            .flat_map(|it| Load::all(it).unwrap())
        {
            if let Source::Image(file) = &load.table.source {
                let manual = manual.replace("{chip}", &load.chip.to_string());
                assert!(manual.contains(&format!("`{file}`")), "{file}");
            }
        }
    }
}
