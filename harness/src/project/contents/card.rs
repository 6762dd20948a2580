//! Wokwi's `[[sdcard]]`.

use std::path::Path;

use shakedown_sim::Diagram;
use shakedown_storage::{Disk, Files};

use super::{Source, folder};
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Diagnostic, Named, Result, listed, shown};
use crate::input::values::{each, some_text};
use crate::input::yaml::Node;
use crate::input::{file, limits};
use crate::project::wokwis_path;

/// Wokwi takes it if the project file names nothing.
const USUAL_FOLDER: &str = "sdcard";
const LARGEST: u64 = 32 << 30;

#[derive(Clone)]
pub(super) struct Card {
    pub part: Option<String>,
    /// A folder, or a disk image.
    pub from: Named,
    pub size: Option<u64>,
}

impl Card {
    pub fn of(from: Named) -> Self {
        Self {
            part: None,
            from,
            size: None,
        }
    }

    pub fn read_all(file: &Node, folder: &Path) -> Result<Vec<Self>> {
        let usual = Some(folder.join(USUAL_FOLDER)).filter(|it| it.is_dir());
        match file.get("sdcard") {
            Some(tables) => each(tables, Self::read),
            None => Ok(Vec::from_iter(usual.map(Named::unplaced).map(Self::of))),
        }
    }

    fn read(table: &Node) -> Result<Self> {
        let from = table.get("folder").xor(table.get("image"));
        let from = from.ok_or_else(|| table.error("give either `folder` or `image`"))?;
        Ok(Self {
            part: table.optional("part", some_text)?,
            from: wokwis_path(from)?,
            size: table.optional("size", size)?,
        })
    }

    /// A board without a socket has no use for it.
    pub fn insert(&self, diagram: &mut Diagram, secrets: &Secrets) -> Result<()> {
        let sockets = diagram.sd_cards();
        let part = match (&self.part, &sockets[..]) {
            (_, []) => return Ok(()),
            (Some(part), _) if sockets.contains(part) => part,
            (None, [only]) => only,
            _ => {
                let error =
                    Diagnostic::new(format!("no card is named for {}", shown(&self.from.path)));
                let help = format!("in [[sdcard]], set `part` to one of {}", listed(&sockets));
                return Err(self.from.blame(error.help(help)));
            }
        };
        let disk = self
            .disk(part, secrets)
            .map_err(|error| self.from.blame(error))?;
        diagram.insert_sd_card(part, &disk);
        Ok(())
    }

    fn disk(&self, part: &str, secrets: &Secrets) -> Result<Disk> {
        let path = &self.from.path;
        if !path.is_dir() {
            let image = file::read(path, limits::DEVICE_FILES_SIZE)
                .map_err(|it| folder::unreadable(path, &it))?;
            return Ok(Disk::from_image(&image, self.size.unwrap_or(0)));
        }
        let (size, mut files) = (self.size.unwrap_or(Disk::USUAL_SIZE), Files::new());
        let room = size.try_into().unwrap_or(usize::MAX);
        let read = folder::read(
            &[Source::at_root(self.from.clone())],
            room,
            &mut files,
            secrets,
        )?;
        read.and_then(|()| Disk::formatted(&files, size))
            .map_err(|why| {
                let error = Diagnostic::new(format!(
                    "cannot put {} on the card `{part}`: {why}",
                    shown(path)
                ));
                error.help("`size` in [[sdcard]] sets its size")
            })
    }
}

/// Bytes, or a number with `K`, `M` or `G`.
fn size(node: &Node) -> Result<u64> {
    let text = node.text()?.to_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let units = [("", 0), ("K", 10), ("M", 20), ("G", 30)];
    let shift = units
        .iter()
        .find(|(name, _)| *name == unit.trim_end_matches(['I', 'B']));
    let bytes = shift
        .and_then(|(_, shift)| Some(number.trim().parse::<f64>().ok()? * f64::from(1 << shift)));
    let bytes = bytes
        .map(|it| it as u64)
        .filter(|it| (Disk::UNIT..=LARGEST).contains(it));
    bytes.ok_or_else(|| node.mismatch("a size from 512K to 32G"))
}
