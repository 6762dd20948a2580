//! Makes a board from the parameters of `sim:start`, and from the uploads that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value as Json, json};
use shakedown_sim::{
    BoardSpec, ChipDescription, ChipProgram, CustomPart, CustomParts, Diagram, Firmware,
    LoadOptions, Strictness,
};
use tempfile::NamedTempFile;

use super::protocol::{Params, missing, within};
use super::uploads::Uploads;
use super::{cards, refuse};
use crate::diagnostics::{Diagnostic, Outcome};
use crate::host::files;
use crate::input::limits;
use crate::project::{self, placed};

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected an upload's name, or a list of {offset, file}"
)]
enum Image {
    File(String),
    Sections(Vec<Section>),
}

#[derive(Deserialize)]
struct Section {
    offset: u32,
    file: String,
}

pub struct Launch {
    pub board: BoardSpec,
    /// Where the board's symbols are looked for.
    pub elf: PathBuf,
    pub warnings: Vec<Diagnostic>,
}

/// The loaders read files, so the firmware is written to `folder`, under names of our own.
pub fn prepare(params: &mut Params, uploads: &Uploads, folder: &Path) -> Outcome<Launch> {
    let elf = params.optional::<String>("elf")?;
    let image = params.optional("firmware")?;
    let image = (image.or(elf.clone().map(Image::File))).ok_or_else(|| missing("firmware"))?;
    let megabytes = flash_size(params.optional("flashSize")?)?;
    let (image_file, elf_file) = (folder.join("firmware"), folder.join("symbols"));
    let firmware = match image {
        Image::File(name) => {
            write(&image_file, uploads.bytes(&name)?)?;
            let mut options = LoadOptions::default();
            options.flash_size = megabytes.map(|it| usize::from(it) << 20);
            let loaded = options.load(&image_file);
            loaded.map_err(|it| Diagnostic::new(format!("{name}: {}", it.message)).help(it.help))?
        }
        Image::Sections(sections) => merge(&sections, megabytes, uploads, folder)?,
    };
    if let Some(name) = &elf {
        write(&elf_file, uploads.bytes(name)?)?;
    }
    let (mut diagram, warnings) = diagram(params.optional("chips")?.unwrap_or_default(), uploads)?;
    let cards = params.optional("sdcards")?.unwrap_or_default();
    cards::insert(cards, uploads, &mut diagram)?;
    let board = BoardSpec { firmware, diagram };
    board.check().or_else(|it| refuse(it.to_string()))?;
    Ok(Launch {
        board,
        elf: elf.map_or(image_file, |_| elf_file),
        warnings,
    })
}

/// Unlike its folder, a temporary file is closed to other users.
fn write(path: &Path, bytes: &[u8]) -> Outcome {
    let written = NamedTempFile::new_in(path.with_file_name("")).and_then(|mut file| {
        file.write_all(bytes)?;
        Ok(file.persist(path).map(drop)?)
    });
    written.map_err(|error| files::trouble("write", path, &error))
}

/// Python's client sends megabytes, and wokwi-cli whatever `flasher_args.json` says.
fn flash_size(size: Option<Json>) -> Outcome<Option<u8>> {
    let text = match size {
        None => return Ok(None),
        Some(Json::String(text)) if ["keep", "detect"].contains(&&*text) => return Ok(None),
        Some(Json::String(text)) => text,
        Some(other) => other.to_string(),
    };
    match text.trim_end_matches("MB").parse() {
        Ok(megabytes) => Ok(Some(megabytes)),
        Err(_) => refuse(format!("`flashSize`: `{text}` is not a size such as 4MB")),
    }
}

/// By way of a `flasher_args.json`, so that the flash is the same as under every other command.
fn merge(
    sections: &[Section],
    megabytes: Option<u8>,
    uploads: &Uploads,
    folder: &Path,
) -> Outcome<Firmware> {
    let (mut names, mut total) = (BTreeMap::new(), 0);
    if sections.is_empty() {
        return refuse("`firmware` lists no file");
    }
    within(limits::SECTIONS, sections.len())?;
    for Section { offset, file } in sections {
        let (bytes, place) = (uploads.bytes(file)?, format!("{offset:#x}"));
        total += bytes.len();
        if bytes.is_empty() {
            return refuse(format!("{file}: the file is empty"));
        } else if total > shakedown_sim::limits::FLASH {
            return refuse(format!("{file}: the files do not fit into any flash"));
        } else if names.insert(place.clone(), file).is_some() {
            return refuse(format!("`firmware` has two files at {place}"));
        }
        write(&folder.join(place), bytes)?;
    }
    let list = json!({
        "flash_files": BTreeMap::from_iter(names.keys().map(|place| (place, place))),
        "flash_settings": { "flash_size": megabytes.map(|it| format!("{it}MB")) },
    });
    let path = folder.join("flasher_args.json");
    write(&path, list.to_string().as_bytes())?;
    Firmware::load(&path).map_err(|error| {
        let name = names.get(&files::name(&error.path));
        let name = name.map_or("`firmware`", |name| name);
        let message = format!("{name}: {}", error.message);
        Diagnostic::new(message).help(error.help).into()
    })
}

fn diagram(chips: BTreeSet<String>, uploads: &Uploads) -> Outcome<(Diagram, Vec<Diagnostic>)> {
    let mut custom = CustomParts::new();
    for name in &chips {
        let source = uploads.source(&format!("{name}.chip.json"))?;
        let chip = ChipDescription::parse(&source.text).map_err(|it| placed(&it, &source))?;
        custom.insert(name.clone(), CustomPart::Chip(chip.into()));
    }
    let source = uploads.source(project::DIAGRAM)?;
    let diagram = Diagram::parse_with(&source.text, &custom).map_err(|it| placed(&it, &source))?;
    let mut diagram = diagram.with_strictness(Strictness::Wokwi);
    for name in &chips {
        diagram = diagram.with_program(name, &program(name, uploads)?);
    }
    let warnings = diagram.warnings().iter();
    let warnings = warnings.map(|it| placed(it, &source).warning()).collect();
    Ok((diagram, warnings))
}

fn program(chip: &str, uploads: &Uploads) -> Outcome<ChipProgram> {
    let [usual, other] = ["wasm", "bin"].map(|ending| format!("{chip}.chip.{ending}"));
    let name = match uploads.has(&other) && !uploads.has(&usual) {
        true => other,
        false => usual,
    };
    let bytes = uploads.bytes(&name)?;
    let program = (limits::CHIP_SIZE.check(bytes.len())).and_then(|()| ChipProgram::new(bytes));
    program.or_else(|why| refuse(format!("{name} cannot run as a chip: {why}")))
}
