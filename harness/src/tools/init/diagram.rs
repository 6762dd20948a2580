//! A diagram for a project that has none.

use std::path::Path;

use shakedown_sim::{Chip, Diagram};

use super::first_scenario::Sighting;
use crate::diagnostics::{Findings, Outcome};
use crate::host::{Cancel, files};
use crate::input::file::read_text;
use crate::project::{Diagrams, Project};

const TEMPLATE: &str = include_str!("templates/diagram.json");
const NO_ATTRIBUTES: &str = r#""attrs": {}"#;
const USB_CONSOLE: &str = r#""attrs": { "serialInterface": "USB_SERIAL_JTAG" }"#;

/// The chip's usual board, with no parts.
pub fn devkit(chip: Chip) -> String {
    TEMPLATE.replace("{{board}}", chip.devkit())
}

/// What the firmware does on its board, and that board's diagram if the project lacks one.
pub fn observe(
    project: &Project,
    chip: Chip,
    is_built: bool,
    cancel: &Cancel,
) -> Outcome<(Option<String>, Sighting)> {
    let watch = |diagram: &Diagram| match is_built {
        true => Sighting::of(project, diagram, cancel),
        false => Ok(Sighting::default()),
    };
    if project.diagram.path.exists() {
        let diagram =
            Diagrams::default().load(&project.diagram, &project.parts, &mut Findings::default())?;
        return Ok((None, watch(&diagram)?));
    }
    let texts = match diagram_for(chip, &project.folder) {
        Some(text) => vec![text],
        None if chip == Chip::Esp32 => vec![devkit(chip)],
        // Some firmware prints only on the chip's own USB port, and only with a host there.
        None => vec![
            devkit(chip),
            devkit(chip).replace(NO_ATTRIBUTES, USB_CONSOLE),
        ],
    };
    let mut first = None;
    for text in texts {
        let sighting = watch(&Diagram::parse(&text).expect("it was parsed before"))?;
        if !sighting.is_silent() {
            return Ok((Some(text), sighting));
        }
        first.get_or_insert((Some(text), sighting));
    }
    Ok(first.unwrap_or_default())
}

/// Projects for several chips keep a diagram for each, under names of their own.
fn diagram_for(chip: Chip, folder: &Path) -> Option<String> {
    let mut others = files::walk(folder, &|_| false).ok()?;
    others.retain(|file| files::name(file).starts_with("diagram"));
    let mut texts = (others.iter()).filter_map(|file| Some(read_text(file).ok()?.text.clone()));
    texts.find(|text| Diagram::parse(text).is_ok_and(|it| it.chip() == chip))
}
