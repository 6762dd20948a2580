//! Fills the partitions of an image.

use std::path::Path;

use shakedown_sim::BoardSpec;
use shakedown_storage::{Error, FileSystem, nvs};

use super::{Contents, Filling, Source, folder, nvs_csv};
use crate::devices::storage::{Area, Storage};
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Diagnostic, Result, shown};
use crate::input::{file, limits};

pub(super) fn fill(contents: &Contents, board: &mut BoardSpec, secrets: &Secrets) -> Result<()> {
    for (label, filling) in &contents.partitions {
        let filled = change(board, |storage| partition(storage, label, filling, secrets));
        filled.map_err(|error| filling.from.blame(error))?;
    }
    let Some(Source { from, .. }) = contents.files.last() else {
        return Ok(());
    };
    let filled = change(board, |storage| {
        let area = storage.for_files("under `partitions`")?;
        let bytes = with_files(storage, area, None, &contents.files, secrets)?;
        Ok((
            area.clone(),
            bytes.map_err(|why| refusal(&from.path, area, &why))?,
        ))
    });
    filled.map_err(|error| from.blame(error))
}

fn change(
    board: &mut BoardSpec,
    make: impl FnOnce(&Storage) -> Result<(Area, Vec<u8>)>,
) -> Result<()> {
    let (area, bytes) = make(&Storage::of(&board.flash()))?;
    board.write_flash(area.range, &bytes);
    Ok(())
}

fn refusal(from: &Path, area: &Area, why: &Error) -> Diagnostic {
    let (from, label) = (shown(from), &area.label);
    Diagnostic::new(format!(
        "cannot put {from} into the partition `{label}`: {why}"
    ))
}

fn partition(
    storage: &Storage,
    label: &str,
    Filling { from, format }: &Filling,
    secrets: &Secrets,
) -> Result<(Area, Vec<u8>)> {
    let (area, path) = (storage.named(label)?, &from.path);
    let available = area.range.len();
    let bytes = if path.is_dir() || format.is_some() {
        with_files(
            storage,
            area,
            *format,
            &[Source::at_root(from.clone())],
            secrets,
        )?
    } else if path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("csv"))
    {
        let mut values =
            nvs::read(storage.bytes(storage.for_nvs(Some(label))?)).unwrap_or_default();
        values.extend(nvs_csv::read(path, secrets)?);
        nvs::build(&values, available)
    } else {
        let bytes = file::read(path, limits::DEVICE_FILES_SIZE)
            .map_err(|it| folder::unreadable(path, &it))?;
        let needed = bytes.len();
        (needed <= available)
            .then_some(bytes)
            .ok_or(Error::Full { needed, available })
    };
    Ok((
        area.clone(),
        bytes.map_err(|why| refusal(path, area, &why))?,
    ))
}

/// The partition with these files, and with those that it has already.
fn with_files(
    storage: &Storage,
    area: &Area,
    format: Option<FileSystem>,
    sources: &[Source],
    secrets: &Secrets,
) -> Result<std::result::Result<Vec<u8>, Error>> {
    let system = format
        .or_else(|| storage.file_system(area))
        .ok_or_else(|| {
            let error = Diagnostic::new(format!(
                "the partition `{}` is not marked for a file system",
                area.label
            ));
            error.help("give its `path` and its `format`")
        })?;
    let bytes = storage.bytes(area);
    let mut files = match FileSystem::of(bytes).map(|old| old.read(bytes)).transpose() {
        Ok(files) => files.unwrap_or_default(),
        Err(error) => return Ok(Err(error)),
    };
    let read = folder::read(sources, bytes.len(), &mut files, secrets)?;
    Ok(read.and_then(|()| system.build(&files, bytes.len())))
}
