//! Where in its flash a firmware keeps its files and its NVS.

use std::ops::Range;

use memchr::memmem;
use shakedown_sim::PartitionTable;
use shakedown_storage::FileSystem;

use crate::diagnostics::{Diagnostic, Result, listed, printable};

pub const TYPE_DATA: u8 = 1;
const SUBTYPE_NVS: u8 = 0x02;
pub const SUBTYPE_FAT: u8 = 0x81;
const SUBTYPE_SPIFFS: u8 = 0x82;
const SUBTYPE_LITTLEFS: u8 = 0x83;
/// MicroPython has LittleFS under the first label, and FAT under the second.
const VFS: &str = "vfs";
const FFAT: &str = "ffat";
const DEFAULT_NVS: &str = "nvs";

/// A partition, which the table need not list.
#[derive(Clone, Debug)]
pub struct Area {
    pub label: String,
    pub range: Range<usize>,
    /// Of a data partition.
    subtype: Option<u8>,
    pub is_listed: bool,
}

/// The contents of a whole flash.
pub struct Storage<'a> {
    flash: &'a [u8],
    pub areas: Vec<Area>,
    applications: Vec<&'a [u8]>,
}

impl<'a> Storage<'a> {
    pub fn of(flash: &'a [u8]) -> Self {
        let table = PartitionTable::find(flash).map_or(Vec::new(), |it| it.partitions);
        let fitting = table.iter().filter(|it| it.end <= flash.len());
        let applications = fitting.clone().filter(|it| it.is_app());
        let areas = fitting.map(|it| Area {
            label: it.label.clone(),
            range: it.offset..it.end,
            subtype: (it.kind == TYPE_DATA).then_some(it.subtype),
            is_listed: true,
        });
        let mut storage = Self {
            flash,
            areas: areas.collect(),
            applications: applications.map(|it| &flash[it.offset..it.end]).collect(),
        };
        // Since 1.26, MicroPython takes all that follows the last partition.
        let end = table
            .iter()
            .map(|it| it.end)
            .max()
            .filter(|&end| end < flash.len());
        if let Some(end) = end
            && !table.iter().any(|it| [VFS, FFAT].contains(&&*it.label))
            && storage.is_micropython()
        {
            storage.areas.push(Area {
                label: VFS.to_owned(),
                range: end..flash.len(),
                subtype: Some(SUBTYPE_FAT),
                is_listed: false,
            });
        }
        storage
    }

    fn has_text(&self, text: &str) -> bool {
        (self.applications.iter()).any(|it| memmem::find(it, text.as_bytes()).is_some())
    }

    pub fn is_micropython(&self) -> bool {
        self.has_text("MicroPython v")
    }

    pub fn bytes(&self, area: &Area) -> &'a [u8] {
        &self.flash[area.range.clone()]
    }

    pub fn named(&self, label: &str) -> Result<&Area> {
        let labels = labels(self.areas.iter());
        let error = || Diagnostic::new(format!("the image has no partition `{label}`"));
        (self.areas.iter().find(|it| it.label == label)).ok_or_else(|| match labels.is_empty() {
            true => error().note("it has no partition table"),
            false => error().help(format!("it has {}", listed(&labels))),
        })
    }

    pub fn file_areas(&self) -> impl Iterator<Item = &Area> {
        let subtypes = [SUBTYPE_FAT, SUBTYPE_SPIFFS, SUBTYPE_LITTLEFS].map(Some);
        self.areas
            .iter()
            .filter(move |it| subtypes.contains(&it.subtype))
    }

    /// The only partition for files. `naming` tells how to choose one of several.
    pub fn for_files(&self, naming: &str) -> Result<&Area> {
        match Vec::from_iter(self.file_areas())[..] {
            [only] => Ok(only),
            [] => Err(Diagnostic::new("the image has no partition for files")
                .help("its table needs one with the subtype `littlefs`, `spiffs` or `fat`")),
            _ => Err(
                Diagnostic::new("the image has several partitions for files").help(format!(
                    "name one of {} {naming}",
                    listed(&labels(self.file_areas()))
                )),
            ),
        }
    }

    pub fn for_nvs(&self, label: Option<&str>) -> Result<&Area> {
        let area = self.named(label.unwrap_or(DEFAULT_NVS))?;
        let error = || Diagnostic::new(format!("`{}` is no NVS partition", area.label));
        Some(area)
            .filter(|it| it.subtype == Some(SUBTYPE_NVS))
            .ok_or_else(error)
    }

    /// The one that it is formatted with, or else the one that the firmware expects there.
    pub fn file_system(&self, area: &Area) -> Option<FileSystem> {
        let expected = || match area.subtype? {
            SUBTYPE_LITTLEFS => Some(FileSystem::LittleFs),
            // Arduino has this subtype for both.
            SUBTYPE_SPIFFS if self.has_text("littlefs") => Some(FileSystem::LittleFs),
            SUBTYPE_SPIFFS => Some(FileSystem::Spiffs),
            SUBTYPE_FAT if self.has_text("CircuitPython") => Some(FileSystem::RawFat),
            SUBTYPE_FAT if area.label == VFS && self.is_micropython() => Some(FileSystem::LittleFs),
            SUBTYPE_FAT if area.label == FFAT && self.is_micropython() => Some(FileSystem::RawFat),
            SUBTYPE_FAT => Some(FileSystem::Fat),
            _ => None,
        };
        FileSystem::of(self.bytes(area)).or_else(expected)
    }
}

fn labels<'a>(areas: impl Iterator<Item = &'a Area>) -> Vec<String> {
    areas.map(|it| printable(it.label.as_bytes())).collect()
}
