//! Wokwi's `[[sdcard]]`.

use std::path::Path;

use shakedown_sim::Diagram;
use shakedown_storage::{Disk, Files};

use super::{Source, folder};
use crate::devices::sd_card;
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Diagnostic, Named, Result, shown};
use crate::input::values::{each, some_text};
use crate::input::yaml::Node;
use crate::input::{file, limits};
use crate::project::wokwis_path;

/// Wokwi takes it if the project file names nothing.
const USUAL_FOLDER: &str = "sdcard";
const LARGEST: u64 = 32 << 30;

#[derive(Clone, Default)]
pub struct Card {
    pub part: Option<String>,
    /// A folder, or a disk image. Without one, the card has no files.
    pub from: Option<Named>,
    pub size: Option<u64>,
    /// Only `shakedown wokwi` heeds this.
    pub writes_back: bool,
}

impl Card {
    pub const SIZES: &str = "a size from 512K to 32G";

    pub fn of(from: Named) -> Self {
        Self {
            from: Some(from),
            ..Self::default()
        }
    }

    /// For a project that names none.
    pub fn usual(project: &Path) -> Vec<Self> {
        let folder = Some(project.join(USUAL_FOLDER)).filter(|it| it.is_dir());
        Vec::from_iter(folder.map(Named::unplaced).map(Self::of))
    }

    pub(super) fn read_all(file: &Node, folder: &Path) -> Result<Vec<Self>> {
        match file.get("sdcard") {
            Some(tables) => each(tables, Self::read),
            None => Ok(Self::usual(folder)),
        }
    }

    fn read(table: &Node) -> Result<Self> {
        let from = table.get("folder").xor(table.get("image"));
        let from = from.ok_or_else(|| table.error("give either `folder` or `image`"))?;
        let size =
            |node: &Node| Self::parse_size(&node.text()?).ok_or_else(|| node.mismatch(Self::SIZES));
        let answer = |node: &Node| node.choice(&[("true", true), ("false", false)]);
        Ok(Self {
            part: table.optional("part", some_text)?,
            from: Some(wokwis_path(from)?),
            size: table.optional("size", size)?,
            writes_back: table.optional("writeback", answer)? == Some(true),
        })
    }

    /// Bytes, or a number with `K`, `M` or `G`.
    pub fn parse_size(text: &str) -> Option<u64> {
        let text = text.trim().to_uppercase();
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let units = [("", 0), ("K", 10), ("M", 20), ("G", 30)];
        let unit = unit.trim_end_matches(['I', 'B']);
        let (_, shift) = units.iter().find(|(name, _)| *name == unit)?;
        let bytes = number.trim().parse::<f64>().ok()? * f64::from(1 << shift);
        Some(bytes as u64).filter(|it| (Disk::UNIT..=LARGEST).contains(it))
    }

    /// The one of a diagram's cards that it is for.
    pub fn socket<'a>(&self, sockets: &'a [String]) -> Result<&'a str> {
        let socket = sd_card::choose(sockets, self.part.as_deref());
        socket.map_err(|error| self.blame(error.note("`part` in [[sdcard]] names the card")))
    }

    pub fn blame(&self, error: Diagnostic) -> Diagnostic {
        self.from
            .iter()
            .fold(error, |error, from| from.blame(error))
    }

    /// A board without a socket has no use for it.
    pub(super) fn insert(&self, diagram: &mut Diagram, secrets: &Secrets) -> Result<()> {
        let sockets = diagram.sd_cards();
        if !sockets.is_empty() {
            let part = self.socket(&sockets)?;
            let disk = self
                .disk(part, secrets)
                .map_err(|error| self.blame(error))?;
            diagram.insert_sd_card(part, &disk);
        }
        Ok(())
    }

    fn disk(&self, part: &str, secrets: &Secrets) -> Result<Disk> {
        let (size, mut files) = (self.size.unwrap_or(Disk::USUAL_SIZE), Files::new());
        let Some(from @ Named { path, .. }) = &self.from else {
            let disk = Disk::formatted(&files, size);
            return disk
                .map_err(|why| Diagnostic::new(format!("cannot format the card `{part}`: {why}")));
        };
        if !path.is_dir() {
            let image = file::read(path, limits::DEVICE_FILES_SIZE)
                .map_err(|it| folder::unreadable(path, &it))?;
            return Ok(Disk::from_image(&image, self.size.unwrap_or(0)));
        }
        let room = size.try_into().unwrap_or(usize::MAX);
        let read = folder::read(&[Source::at_root(from.clone())], room, &mut files, secrets)?;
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
