//! What a board has in its flash and on its SD cards besides the image: `files`, `partitions` and
//! `[[sdcard]]`. The files are read after the build, which may make them.

mod card;
mod flash;
mod folder;
mod nvs_csv;

use std::collections::BTreeMap;
use std::path::Path;

pub use card::Card;
pub use folder::read_from_host;
use shakedown_sim::BoardSpec;
use shakedown_storage::FileSystem;

use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Named, Result};
use crate::input::schema::Shape::{Either, Keys, Several, Text, Words};
use crate::input::schema::{Key, Shape};
use crate::input::values::{each, some_text};
use crate::input::yaml::{Entry, Node};

pub const FILES: Key = Key(
    "files",
    Either(&[Several(&Text), Shape::Named(&Text)]),
    "For the device's file system: folders and files, or a map from paths on the device to those.",
);
pub const PARTITIONS: Key = Key(
    "partitions",
    Shape::Named(&Either(&[Text, Keys(PARTITION_KEYS)])),
    "By a partition's label: a folder, an NVS CSV file or a binary.",
);
#[rustfmt::skip]
const PARTITION_KEYS: &[Key] = &[
    Key("path!", Text, "The folder."),
    Key("format", Words(&["littlefs", "spiffs", "fat", "raw-fat"]), "Default: the one that the image expects."),
];

#[derive(Clone, Default)]
pub struct Contents {
    files: Vec<Source>,
    partitions: BTreeMap<String, Filling>,
    pub cards: Vec<Card>,
}

/// A file or a folder of the host.
#[derive(Clone)]
struct Source {
    /// Its path on the device. Without one, a folder is the root, and a file lies there.
    to: Option<String>,
    from: Named,
}

#[derive(Clone)]
struct Filling {
    from: Named,
    format: Option<FileSystem>,
}

impl Source {
    fn at_root(from: Named) -> Self {
        Self { to: None, from }
    }
}

impl Contents {
    /// From the top of the project file.
    pub(super) fn with_cards(file: &Node, folder: &Path) -> Result<Self> {
        let cards = Card::read_all(file, folder)?;
        Ok(Self {
            cards,
            ..Self::default()
        })
    }

    pub fn read_files(&mut self, node: &Node) -> Result<()> {
        let placed = |Entry { key, value }: &Entry| {
            let to = Some(key.place(device_path(&key.text()?))?);
            value.path().map(|from| Source { to, from })
        };
        let sources = match node.entries() {
            Ok(entries) => entries.iter().map(placed).collect(),
            Err(_) => each(node, |it| it.path().map(Source::at_root)),
        };
        sources.map(|sources| self.files.extend(sources))
    }

    pub fn read_partitions(&mut self, table: &Node) -> Result<()> {
        for Entry { key, value } in table.entries()? {
            let formats = [
                ("littlefs", FileSystem::LittleFs),
                ("spiffs", FileSystem::Spiffs),
                ("fat", FileSystem::Fat),
                ("raw-fat", FileSystem::RawFat),
            ];
            let filling = Filling {
                from: value.main(PARTITION_KEYS)?.path()?,
                format: value.optional("format", |it| it.choice(&formats))?,
            };
            self.partitions.insert(some_text(key)?, filling);
        }
        Ok(())
    }

    /// They replace those of the same paths.
    pub fn add_files(&mut self, from: Named) {
        self.files.push(Source::at_root(from));
    }

    pub fn add_files_at(&mut self, to: String, from: Named) {
        self.files.push(Source { to: Some(to), from });
    }

    pub fn set_partition(&mut self, label: &str, from: Named) {
        let format = self.partitions.get(label).and_then(|it| it.format);
        (self.partitions).insert(label.to_owned(), Filling { from, format });
    }

    /// In place of the project's cards.
    pub fn set_card(&mut self, from: Named) {
        self.cards = vec![Card::of(from)];
    }

    /// For another image, whose partitions are its own.
    pub fn only_cards(&self) -> Self {
        let cards = self.cards.clone();
        Self {
            cards,
            ..Self::default()
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Named> {
        let files = self.files.iter().map(|it| &it.from);
        let partitions = self.partitions.values().map(|it| &it.from);
        files
            .chain(partitions)
            .chain(self.cards.iter().flat_map(|it| &it.from))
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.partitions.is_empty() && self.cards.is_empty()
    }

    /// The same for contents that are the same.
    pub(super) fn key(&self) -> String {
        let files = Vec::from_iter(self.files.iter().map(|it| &it.to));
        let partitions =
            Vec::from_iter(self.partitions.iter().map(|(label, it)| (label, it.format)));
        let cards = Vec::from_iter(
            self.cards
                .iter()
                .map(|it| (&it.part, it.size, it.from.is_some())),
        );
        let paths = Vec::from_iter(self.paths().map(|it| &it.path));
        format!("{:?}", (files, partitions, cards, paths))
    }

    /// Tells `secrets` the credentials that it reads.
    pub fn put_into(&self, board: &mut BoardSpec, secrets: &Secrets) -> Result<()> {
        flash::fill(self, board, secrets)?;
        (self.cards.iter()).try_for_each(|card| card.insert(&mut board.diagram, secrets))
    }
}

/// As [`shakedown_storage::Files`] has it.
pub fn device_path(written: &str) -> Result<String> {
    let path = written.trim_matches('/');
    match path.split('/').any(|name| ["", ".", ".."].contains(&name)) {
        false => Ok(path.to_owned()),
        true => Err(crate::diagnostics::Diagnostic::new(
            "expected a path on the device, such as /data/config.json",
        )),
    }
}
