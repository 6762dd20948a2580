//! Writes a card's contents to the host, as a folder or as an image.

use shakedown_sim::Board;
use shakedown_storage::{Disk, Files};

use super::{Destination, mirror, receipt};
use crate::devices::sd_card;
use crate::diagnostics::{Diagnostic, Outcome, Result, counted, shown};
use crate::host::files;

pub struct Export {
    to: Destination,
    before: Before,
}

/// What the destination had at the start. Only that may be replaced.
enum Before {
    Folder(Files),
    Image(Option<Disk>),
}

impl Export {
    /// For a board that has not run yet, so that no run is wasted on what cannot be written.
    pub fn new(to: Destination, board: &Board) -> Result<Self> {
        let disk = to.disk(board);
        let is_image = match to.is_source {
            true => !to.path.is_dir(),
            false => (to.path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("img")),
        };
        let before = match (is_image, to.is_source) {
            (true, is_source) => {
                sd_card::image_size(disk).map(|_| Before::Image(is_source.then(|| disk.clone())))
            }
            (false, true) => sd_card::files(disk).map(Before::Folder),
            (false, false) => Ok(Before::Folder(Files::new())),
        };
        let before = before.map_err(|error| to.refusal(&error))?;
        Ok(Self { to, before })
    }

    /// Returns a line about it.
    pub fn write(&self, board: &Board) -> Outcome<String> {
        let (to, disk) = (&self.to, self.to.disk(board));
        let refusal = |error| to.refusal(&error);
        let amount = match &self.before {
            Before::Folder(before) => {
                let after = sd_card::files(disk).map_err(refusal)?;
                mirror::update(&to.path, before, &after)?;
                let is_gone = |path: &String| !after.contains_key(path);
                let gone = (before.iter()).filter(|(path, it)| it.is_some() && is_gone(path));
                let count = counted(after.values().flatten().count(), "file");
                match gone.count() {
                    0 => count,
                    gone => format!("{count}, {gone} deleted"),
                }
            }
            Before::Image(before) => {
                let image = sd_card::image(disk).map_err(refusal)?;
                let before = before.as_ref().map(sd_card::image).transpose()?;
                self.replace_image(before.as_deref(), &image)?;
                counted(image.len(), "byte")
            }
        };
        if !to.is_source {
            receipt::write(&to.path)?;
        }
        let (part, path) = (&to.part, shown(&to.path));
        Ok(format!("SD card \"{part}\" written to {path} ({amount})"))
    }

    fn replace_image(&self, before: Option<&[u8]>, after: &[u8]) -> Outcome {
        if before == Some(after) {
            return Ok(());
        }
        let mut now = files::read_if_present(&self.to.path)?;
        // A card may be larger than its image.
        if let Some(now) = now.as_mut().filter(|it| it.len() < after.len()) {
            now.resize(after.len(), 0);
        }
        if now.as_deref() != before {
            let error = Diagnostic::new("something else has changed it during the run");
            return Err(self.to.refusal(&error).into());
        }
        files::write_durably(&self.to.path, after)
    }
}

impl Destination {
    fn disk<'a>(&self, board: &'a Board) -> &'a Disk {
        (board.sd_card(&self.part)).expect("the part is one of the diagram's cards")
    }

    fn refusal(&self, why: &Diagnostic) -> Diagnostic {
        let (part, path, why) = (&self.part, shown(&self.path), why.message());
        Diagnostic::new(format!("cannot write the card `{part}` to {path}: {why}"))
    }
}
