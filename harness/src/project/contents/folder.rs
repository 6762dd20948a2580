//! Reads the host's files that a device is to have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use shakedown_storage::{Error, Files};

use super::Source;
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Diagnostic, Named, Result, cause, shown};
use crate::host::files;
use crate::input::{file, limits};

/// What tools leave in a folder.
const LEFT_OUT: [&str; 7] = [
    ".git",
    ".gitignore",
    ".gitkeep",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    "__pycache__",
];
/// A file with such a stem or ending holds settings, and not code that only mentions passwords.
const SETTINGS: [&str; 8] = [
    "config", "secrets", "settings", "json", "toml", "ini", "env", ".env",
];

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {}", shown(path), cause(error)))
}

/// By the path on the device: a file and its size, or a folder.
#[derive(Default)]
struct Listing {
    entries: BTreeMap<String, Option<(PathBuf, u64)>>,
    visited: usize,
}

/// What a device would get from this folder or file.
pub fn read_from_host(path: &Path) -> Result<Files> {
    let (source, mut files) = (Source::at_root(Named::unplaced(path)), Files::new());
    let read = read(&[source], usize::MAX, &mut files, &Secrets::default())?;
    read.map_err(|why| Diagnostic::new(format!("cannot read {}: {why}", shown(path))))?;
    Ok(files)
}

/// Adds them to `files`. What needs more than `room` bytes is refused before it is read.
pub(super) fn read(
    sources: &[Source],
    room: usize,
    files: &mut Files,
    secrets: &Secrets,
) -> Result<std::result::Result<(), Error>> {
    let mut listing = Listing::default();
    for Source { to, from } in sources {
        let own_name = (!from.path.is_dir()).then(|| files::name(&from.path));
        let to = to.clone().or(own_name).unwrap_or_default();
        listing
            .add(&from.path, to, 0)
            .map_err(|error| from.blame(error))?;
    }
    let sizes = listing.entries.values().flatten().map(|(_, size)| size);
    let needed = usize::try_from(sizes.sum::<u64>()).unwrap_or(usize::MAX);
    if needed > room {
        return Ok(Err(Error::Full {
            needed,
            available: room,
        }));
    }
    limits::DEVICE_FILES_SIZE
        .check(needed)
        .map_err(Diagnostic::new)?;
    for (to, entry) in listing.entries {
        let read = |(path, _): (PathBuf, _)| {
            let bytes = file::read(&path, limits::DEVICE_FILES_SIZE)
                .map_err(|it| unreadable(&path, &it))?;
            let words = [path.file_stem(), path.extension()].map(Option::unwrap_or_default);
            if SETTINGS
                .iter()
                .any(|word| words.iter().any(|it| it == word))
            {
                secrets.overhear(&bytes);
            }
            Ok::<_, Diagnostic>(bytes)
        };
        files.insert(to, entry.map(read).transpose()?);
    }
    Ok(Ok(()))
}

impl Listing {
    /// Follows links, so the limits also end a cycle.
    fn add(&mut self, path: &Path, to: String, depth: usize) -> Result<()> {
        self.visited += 1;
        let within = limits::DEVICE_FILES
            .check(self.visited)
            .and(limits::NESTING.check(depth));
        within.map_err(|why| Diagnostic::new(format!("{}: {why}", shown(path))))?;
        let metadata = fs::metadata(path).map_err(|it| unreadable(path, &it))?;
        if !metadata.is_dir() {
            self.entries
                .insert(to, Some((path.to_owned(), metadata.len())));
            return Ok(());
        }
        for entry in fs::read_dir(path).map_err(|it| unreadable(path, &it))? {
            let inner = entry.map_err(|it| unreadable(path, &it))?.path();
            let name = files::name(&inner);
            if !LEFT_OUT.contains(&&*name) {
                let to = if to.is_empty() {
                    name
                } else {
                    format!("{to}/{name}")
                };
                self.add(&inner, to, depth + 1)?;
            }
        }
        self.entries.extend((!to.is_empty()).then_some((to, None)));
        Ok(())
    }
}
