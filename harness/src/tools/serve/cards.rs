//! SD cards: filled from uploads, and read back.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use shakedown_sim::Diagram;
use shakedown_storage::{Disk, Files};

use super::protocol::{Params, within};
use super::refuse;
use super::uploads::Uploads;
use crate::devices::sd_card;
use crate::diagnostics::{Diagnostic, Outcome};
use crate::input::limits;
use crate::project::contents::device_path;
use crate::testbed::Operation;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    part: Option<String>,
    prefix: Option<String>,
    image: Option<String>,
    size_bytes: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Image,
    Files,
}

pub fn insert(cards: Vec<Card>, uploads: &Uploads, diagram: &mut Diagram) -> Outcome {
    let (sockets, mut filled, mut total) = (diagram.sd_cards(), BTreeSet::new(), 0);
    for card in cards {
        let part = sd_card::choose(&sockets, card.part.as_deref())?;
        if !filled.insert(part) {
            return refuse(format!("`sdcards` has two cards for `{part}`"));
        }
        let disk = card.disk(part, uploads)?;
        total += sd_card::image_size(&disk)?;
        within(limits::DEVICE_FILES_SIZE, total)?;
        diagram.insert_sd_card(part, &disk);
    }
    Ok(())
}

pub fn export(params: &mut Params, mut operation: Operation) -> Outcome<Json> {
    let sockets = operation.testbed.boards[0].hardware.diagram.sd_cards();
    let part = sd_card::choose(&sockets, params.optional::<String>("part")?.as_deref())?;
    let board = operation.simulated("only a simulated card can be read")?;
    let Some(disk) = board.sd_card(part) else {
        return refuse(format!("`{part}` has no card"));
    };
    Ok(match params.require("format")? {
        Format::Image => json!({ "image": BASE64_STANDARD.encode(sd_card::image(disk)?) }),
        Format::Files => {
            let files = sd_card::files(disk)?.into_iter();
            let files = files.filter_map(|(name, bytes)| {
                Some(json!({ "name": name, "binary": BASE64_STANDARD.encode(bytes?) }))
            });
            json!({ "files": Vec::from_iter(files) })
        }
    })
}

impl Card {
    fn disk(&self, part: &str, uploads: &Uploads) -> Outcome<Disk> {
        within(limits::DEVICE_FILES_SIZE, self.size_bytes.unwrap_or(0))?;
        let (size, mut files) = (self.size_bytes.map(|it| it as u64), Files::new());
        if size.is_some_and(|size| size < Disk::UNIT) {
            return refuse(format!("`sizeBytes` must be at least {}", Disk::UNIT));
        }
        match (&self.prefix, &self.image) {
            (Some(_), Some(_)) => return refuse("give a card either `prefix` or `image`"),
            (None, Some(name)) => {
                return Ok(Disk::from_image(uploads.bytes(name)?, size.unwrap_or(0)));
            }
            (Some(prefix), None) => {
                for (name, bytes) in uploads.under(prefix) {
                    let unfit = |why: &str| refuse(format!("`{prefix}{name}`: {why}"));
                    let path = device_path(name).or_else(|error| unfit(error.message()))?;
                    if let Err(why) = limits::NESTING.check(path.split('/').count()) {
                        unfit(&why)?;
                    }
                    files.insert(path, Some(bytes.to_vec()));
                }
            }
            (None, None) => {}
        }
        Disk::formatted(&files, size.unwrap_or(Disk::USUAL_SIZE)).map_err(|why| {
            let error = Diagnostic::new(format!("cannot fill the card `{part}`: {why}"));
            error.help("`sizeBytes` sets its size").into()
        })
    }
}
