//! wokwi-cli's flags for SD cards: what each card starts with, and where its contents go afterwards.

mod export;
mod mirror;
mod receipt;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use export::Export;

use crate::devices::sd_card;
use crate::diagnostics::{Diagnostic, Named, Outcome, Result, shown};
use crate::host::files::{Outputs, real_path};
use crate::project::Hardware;
use crate::project::contents::Card;

pub struct CardOptions {
    pub sources: Vec<CardPath>,
    pub size: Option<u64>,
    pub writes_back: bool,
    pub outputs: Vec<CardPath>,
    pub starts_empty: bool,
}

pub struct CardPath {
    part: Option<String>,
    path: PathBuf,
}

impl CardPath {
    /// `PATH` or `PART=PATH`. A path that exists is never split.
    pub fn parse(text: &str) -> Self {
        let is_id = |id: &str| id.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
        let split = text.split_once('=').filter(|(part, path)| {
            !part.is_empty() && is_id(part) && !path.is_empty() && !Path::new(text).exists()
        });
        Self {
            part: split.map(|(part, _)| part.to_owned()),
            path: split.map_or(text, |(_, path)| path).into(),
        }
    }
}

/// Where a card's contents go when the run ends.
pub struct Destination {
    part: String,
    path: PathBuf,
    /// Whether the card is filled from there.
    is_source: bool,
}

impl CardOptions {
    /// Gives a board its cards, and claims the places that they are written to.
    pub fn apply(&self, board: &mut Hardware, outputs: &mut Outputs) -> Outcome<Vec<Destination>> {
        let (sockets, own) = (board.diagram.sd_cards(), &mut board.contents.cards);
        if self.starts_empty {
            own.clear();
        }
        let is_asked_for = self.writes_back || self.sources.len() + self.outputs.len() > 0;
        if sockets.is_empty() && !is_asked_for {
            return Ok(Vec::new());
        }
        let mut cards = self.cards(&sockets, own)?;
        let places = by_socket("--sdcard-out", &self.outputs, &sockets)?;
        let mut destinations = Vec::new();
        for (part, card) in &cards {
            let source = card.from.as_ref().map(|it| &it.path);
            let back = source.filter(|_| card.writes_back || self.writes_back);
            destinations.extend(places.get(part).or(back).map(|path| Destination {
                part: part.clone(),
                path: path.clone(),
                is_source: source.is_some_and(|it| real_path(it) == real_path(path)),
            }));
        }
        if self.writes_back && destinations.is_empty() {
            let error = Diagnostic::new("--sdcard-writeback has no folder or image to write to");
            return Err(error.help("name one with --sdcard or --sdcard-out").into());
        }
        for destination in &destinations {
            destination.claim(&cards, outputs)?;
        }
        for (part, card) in &mut cards {
            (card.part, card.size) = (Some(part.clone()), self.size.or(card.size));
        }
        *own = cards.into_values().collect();
        Ok(destinations)
    }

    /// One for each socket. Those that the flags name replace all of the project's `own`.
    fn cards(&self, sockets: &[String], own: &[Card]) -> Result<BTreeMap<String, Card>> {
        let named = by_socket("--sdcard", &self.sources, sockets)?.into_iter();
        let named = named.map(|(part, path)| (part, Card::of(Named::unplaced(path))));
        let mut cards = BTreeMap::from_iter(named);
        for card in own.iter().filter(|_| self.sources.is_empty()) {
            let part = card.socket(sockets)?;
            if cards.insert(part.to_owned(), card.clone()).is_some() {
                let message = format!("[[sdcard]] fills the card `{part}` twice");
                return Err(card.blame(Diagnostic::new(message)));
            }
        }
        for part in sockets {
            cards.entry(part.clone()).or_default();
        }
        Ok(cards)
    }
}

fn by_socket(
    flag: &str,
    given: &[CardPath],
    sockets: &[String],
) -> Result<BTreeMap<String, PathBuf>> {
    let mut paths = BTreeMap::new();
    for CardPath { part, path } in given {
        let part = sd_card::choose(sockets, part.as_deref())
            .map_err(|error| error.note(format!("{flag} takes PATH, or PART=PATH")))?;
        if paths.insert(part.to_owned(), path.clone()).is_some() {
            let message = format!("{flag} names the card `{part}` twice");
            return Err(Diagnostic::new(message));
        }
    }
    Ok(paths)
}

impl Destination {
    fn claim(&self, cards: &BTreeMap<String, Card>, outputs: &mut Outputs) -> Outcome {
        let own = real_path(&self.path);
        for (part, card) in cards {
            let source = card.from.as_ref().map(|it| real_path(&it.path));
            let overlaps = source.is_some_and(|it| it.starts_with(&own) || own.starts_with(it));
            if overlaps && !(self.is_source && *part == self.part) {
                let message = format!(
                    "cannot write {}: it overlaps what the card `{part}` is filled from",
                    shown(&self.path)
                );
                return Err(Diagnostic::new(message).into());
            }
        }
        let flag = match self.is_source {
            true => "--sdcard-writeback",
            false => "--sdcard-out",
        };
        outputs.reserve(flag, &self.path)?;
        outputs.lock("--sdcard-out", &self.path)?;
        match self.is_source {
            true => Ok(()),
            false => receipt::discard_earlier(&self.path),
        }
    }
}
