//! The project's own types of part.

use std::sync::Arc;

use shakedown_sim::{ChipDescription, ChipProgram, CustomPart, Diagram, DiagramIssue};

use super::wokwis_path;
use crate::diagnostics::{Diagnostic, Named, Result, Source, cause, shown};
use crate::input::file::{read, read_text};
use crate::input::limits;
use crate::input::values::some_text;
use crate::input::yaml::Node;

/// A diagram has it as `chip-NAME`.
#[derive(Clone)]
pub struct OwnPart {
    pub name: String,
    /// What the diagram needs of it, and so what must be there before the build.
    pub description: Named,
    pub program: Named,
}

impl OwnPart {
    /// One of Wokwi's `[[chip]]` tables.
    pub fn chip(table: &Node) -> Result<Self> {
        let name = some_text(table.require("name")?)?;
        let program = wokwis_path(table.require("binary")?)?;
        let description = Named {
            path: program.path.with_extension("json"),
            ..program.clone()
        };
        Ok(Self {
            name,
            description,
            program,
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &Named> {
        [&self.program, &self.description].into_iter()
    }

    pub fn is_in(&self, diagram: &Diagram) -> bool {
        diagram.parts().iter().any(|it| it.is_custom(&self.name))
    }

    pub fn describe(&self) -> Result<CustomPart> {
        let file = &self.description;
        let source = read_text(&file.path).map_err(|error| file.blame(error))?;
        let chip = ChipDescription::parse(&source.text).map_err(|it| placed(&it, &source))?;
        Ok(CustomPart::Chip(Arc::new(chip)))
    }

    pub fn load_program(&self) -> Result<ChipProgram> {
        let (file, path) = (&self.program, shown(&self.program.path));
        let bytes = read(&file.path, limits::CHIP_SIZE)
            .map_err(|error| format!("cannot read {path}: {}", cause(&error)));
        let load = |bytes: Vec<u8>| {
            ChipProgram::new(&bytes).map_err(|why| format!("{path} cannot run as a chip: {why}"))
        };
        (bytes.and_then(load)).map_err(|message| file.blame(Diagnostic::new(message)))
    }
}

pub(super) fn placed(issue: &DiagramIssue, source: &Arc<Source>) -> Diagnostic {
    let error = source.span(issue.span.clone()).error(&issue.message);
    issue.help.iter().fold(error, Diagnostic::help)
}
