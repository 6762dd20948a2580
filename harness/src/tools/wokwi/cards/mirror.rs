//! Makes the changes in a host's folder that the firmware has made on a card, and no others.
//!
//! Every change is checked, and every new file is on the disk, before anything is replaced.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use shakedown_storage::Files;

use crate::diagnostics::{Diagnostic, Outcome, shown};
use crate::host::files::{self, real_path, trouble};

/// No path in `before` and `after` may have a name such as `..`.
pub fn update(folder: &Path, before: &Files, after: &Files) -> Outcome {
    let folder = &real_path(folder);
    let differs = |path: &&String| before.get(*path) != after.get(*path);
    let changed = BTreeSet::from_iter(before.keys().chain(after.keys()).filter(differs));
    for path in &changed {
        if let Some(why) = objection(folder, path, before, after)? {
            let message = format!("cannot change {}: {why}", shown(&folder.join(path)));
            let error = Diagnostic::new(message).note("nothing in the folder was changed");
            return Err(error.into());
        }
    }

    let drafts = fs::create_dir_all(folder)
        .and_then(|()| tempfile::TempDir::with_prefix_in(".shakedown-", folder))
        .map_err(|error| trouble("write", folder, &error))?;
    let draft = |number: usize| drafts.path().join(number.to_string());
    for (number, &path) in changed.iter().enumerate() {
        if let Some(Some(bytes)) = after.get(path) {
            files::write_durably(&draft(number), bytes)?;
        }
    }
    // Backwards, so that a folder comes after what is in it.
    for &path in changed.iter().rev() {
        let (old, new) = (before.get(path), after.get(path));
        if let Some(old) = old.filter(|old| new.is_none_or(|new| new.is_some() != old.is_some())) {
            let place = folder.join(path);
            remove(&place, old.is_none()).map_err(|error| trouble("remove", &place, &error))?;
        }
    }
    for (number, &path) in changed.iter().enumerate() {
        let place = folder.join(path);
        let made = match after.get(path) {
            Some(Some(_)) => install(&draft(number), &place),
            Some(None) => fs::create_dir_all(&place),
            None => Ok(()),
        };
        made.map_err(|error| trouble("write", &place, &error))?;
    }
    Ok(())
}

/// Why a path must stay as the host has it.
fn objection(folder: &Path, path: &str, before: &Files, after: &Files) -> Outcome<Option<String>> {
    let place = folder.join(path);
    let mut way = place.ancestors().take_while(|it| *it != folder);
    if let Some(link) = way.clone().find(|it| it.is_symlink()) {
        return Ok(Some(format!("{} is a link", shown(link))));
    }
    // Git runs the programs that such a folder names.
    if way.any(|it| files::name(it).eq_ignore_ascii_case(".git")) {
        return Ok(Some("`.git` is never written".to_owned()));
    }
    let now = match fs::metadata(&place) {
        Err(_) => return Ok(None),
        Ok(it) if it.is_dir() => None,
        Ok(it) if it.permissions().readonly() => return Ok(Some("it is read-only".to_owned())),
        Ok(_) => files::read_if_present(&place)?,
    };
    // On a host that ignores case, a new name may lead to a file that is about to go.
    let is_renamed = |(old, bytes): (&String, _)| {
        bytes == &now && !after.contains_key(old) && old.to_lowercase() == path.to_lowercase()
    };
    let is_known = [before, after].iter().any(|it| it.get(path) == Some(&now))
        || before.iter().any(is_renamed);
    Ok((!is_known).then(|| "what it holds now did not come from the card".to_owned()))
}

/// A folder stays if it has something that was never on the card.
fn remove(place: &Path, is_folder: bool) -> io::Result<()> {
    let removed = match is_folder {
        true => fs::remove_dir(place),
        false => fs::remove_file(place),
    };
    removed.or_else(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::DirectoryNotEmpty => Ok(()),
        _ => Err(error),
    })
}

fn install(draft: &Path, place: &Path) -> io::Result<()> {
    if let Ok(old) = fs::metadata(place) {
        fs::set_permissions(draft, old.permissions())?;
    }
    fs::create_dir_all(place.with_file_name(""))?;
    fs::rename(draft, place)
}
