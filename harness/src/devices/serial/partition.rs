//! What a partition is for, and so whether a wipe may erase it.

use std::ops::Range;

use crate::devices::storage::TYPE_DATA;

pub const TYPE_APP: u8 = 0;
const SUBTYPE_OTADATA: u8 = 0x00;
/// NVS, core dumps, and the file systems: esphttpd, FAT, SPIFFS and LittleFS.
const STORAGE_SUBTYPES: [u8; 6] = [0x02, 0x03, 0x80, 0x81, 0x82, 0x83];
const FACTORY_WORDS: [&str; 6] = ["fact", "fctry", "mfg", "calib", "cert", "prov"];

#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    pub label: String,
    /// Its type and subtype.
    pub kind: (u8, u8),
    pub range: Range<usize>,
    pub is_read_only: bool,
    /// How long the application in it is, if there is a whole one.
    pub application: Option<usize>,
}

impl Partition {
    pub fn is_app(&self) -> bool {
        self.kind.0 == TYPE_APP
    }

    /// Whether it tells the bootloader which application to start.
    pub fn is_otadata(&self) -> bool {
        self.kind == (TYPE_DATA, SUBTYPE_OTADATA)
    }

    /// Whether data that was stored in the one is found in the other.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.kind, &self.range) == (other.kind, &other.range)
    }
}

/// Tells factory data, which a wipe leaves, from what the firmware has stored.
#[derive(Clone, Debug, Default)]
pub struct WipeRules {
    /// The labels for which the project decides.
    pub keep: Vec<String>,
    pub wipe: Vec<String>,
}

impl WipeRules {
    pub fn keeps(&self, partition: &Partition) -> bool {
        let (label, (kind, subtype)) = (&partition.label, partition.kind);
        if self.keep.contains(label) || self.wipe.contains(label) {
            return self.keep.contains(label);
        }
        let is_storage = kind == TYPE_DATA && STORAGE_SUBTYPES.contains(&subtype);
        let says = |word: &&str| label.to_lowercase().contains(word);
        partition.is_read_only
            || !(is_storage || partition.is_otadata())
            || FACTORY_WORDS.iter().any(says)
    }
}
