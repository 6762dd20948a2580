//! Reads a simulated SD card back out, as a disk image or as files.

use shakedown_storage::{BLOCK, Disk, Files};

use crate::diagnostics::{Diagnostic, Result, listed, printable};
use crate::input::limits;

/// FAT forbids them in a name, and to some host each is more than a character.
const FORBIDDEN: &str = "\\:*?\"<>|";

/// The card that `part` names among a diagram's `cards`, or else the only one.
pub fn choose<'a>(cards: &'a [String], part: Option<&str>) -> Result<&'a str> {
    let message = match (part, cards) {
        (_, []) => return Err(Diagnostic::new("the diagram has no SD card")),
        (None, [only]) => return Ok(only),
        (None, _) => "the diagram has several SD cards".to_owned(),
        (Some(part), _) => match cards.iter().find(|it| *it == part) {
            Some(card) => return Ok(card),
            None => format!("the diagram has no SD card `{part}`"),
        },
    };
    Err(Diagnostic::new(message).help(format!("name one of {}", listed(cards))))
}

/// In bytes. A card that is too large for an image is refused.
pub fn image_size(disk: &Disk) -> Result<usize> {
    let size = (disk.blocks() as usize).saturating_mul(BLOCK);
    let checked = limits::DEVICE_FILES_SIZE.check(size);
    checked.map(|()| size).map_err(Diagnostic::new)
}

/// Every block, whether or not the card has a file system.
pub fn image(disk: &Disk) -> Result<Vec<u8>> {
    let mut image = Vec::with_capacity(image_size(disk)?);
    (0..disk.blocks()).for_each(|number| image.extend(disk.read(number)));
    Ok(image)
}

/// Its files and folders. The firmware chose their names, so this refuses any path that could lead
/// out of a folder on any host.
pub fn files(disk: &Disk) -> Result<Files> {
    let unreadable = |_| Diagnostic::new("the card has no FAT file system that can be read");
    let files = disk.files().map_err(unreadable)?;
    let size = files.values().flatten().map(Vec::len).sum();
    (limits::DEVICE_FILES.check(files.len()))
        .and(limits::DEVICE_FILES_SIZE.check(size))
        .map_err(Diagnostic::new)?;
    match files.keys().find(|path| !path.split('/').all(is_plain)) {
        Some(path) => Err(Diagnostic::new(format!(
            "the card has `{}`, which is no safe name for a file",
            printable(path.as_bytes())
        ))),
        None => Ok(files),
    }
}

/// Windows drops the dots and blanks at a name's end, so `.. ` would be the parent too.
fn is_plain(name: &str) -> bool {
    let is_forbidden = |it: char| it.is_control() || FORBIDDEN.contains(it);
    !name.trim_end_matches(['.', ' ']).is_empty() && !name.contains(is_forbidden)
}
