//! The project's own types of part.

use std::sync::Arc;

use shakedown_sim::{ChipDescription, ChipProgram, CustomPart, Diagram, DiagramIssue};

use super::{registers, wokwis_path};
use crate::diagnostics::{Diagnostic, Named, Result, Source, cause, shown};
use crate::input::file::{read, read_text};
use crate::input::limits;
use crate::input::values::some_text;
use crate::input::yaml::{self, Node};

/// A diagram has it as `chip-NAME`.
#[derive(Clone)]
pub struct OwnPart {
    pub name: String,
    /// What the diagram needs of it, and so what must be there before the build.
    pub description: Named,
    /// A custom chip has one, and a table of registers has none.
    pub program: Option<Named>,
}

impl OwnPart {
    /// Wokwi's `[[chip]]` tables.
    pub(super) fn chips(tables: Option<&Node>) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for table in tables.map_or(&[][..], Node::items) {
            all.push(Self::chip(table, &all)?);
        }
        Ok(all)
    }

    /// `[shakedown.parts]`.
    pub(super) fn add_tables(files: &Node, all: &mut Vec<Self>) -> Result<()> {
        for entry in files.entries()? {
            all.push(Self {
                name: new_name(&entry.key, all)?,
                description: entry.value.path()?,
                program: None,
            });
        }
        Ok(())
    }

    fn chip(table: &Node, others: &[Self]) -> Result<Self> {
        let name = new_name(table.require("name")?, others)?;
        let program = wokwis_path(table.require("binary")?)?;
        let description = Named {
            path: program.path.with_extension("json"),
            ..program.clone()
        };
        Ok(Self {
            name,
            description,
            program: Some(program),
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &Named> {
        self.program.iter().chain([&self.description])
    }

    pub fn is_in(&self, diagram: &Diagram) -> bool {
        diagram.parts().iter().any(|it| it.is_custom(&self.name))
    }

    pub fn describe(&self) -> Result<CustomPart> {
        let file = &self.description;
        let source = read_text(&file.path).map_err(|error| file.blame(error))?;
        if self.program.is_none() {
            let table = registers::read(&yaml::parse(&source)?)?;
            return Ok(CustomPart::Registers(Arc::new(table)));
        }
        let chip = ChipDescription::parse(&source.text).map_err(|it| placed(&it, &source))?;
        Ok(CustomPart::Chip(Arc::new(chip)))
    }

    pub fn load_program(&self) -> Result<Option<ChipProgram>> {
        let Some(file) = &self.program else {
            return Ok(None);
        };
        let path = shown(&file.path);
        let bytes = read(&file.path, limits::CHIP_SIZE)
            .map_err(|error| format!("cannot read {path}: {}", cause(&error)));
        let load = |bytes: Vec<u8>| {
            ChipProgram::new(&bytes).map_err(|why| format!("{path} cannot run as a chip: {why}"))
        };
        (bytes.and_then(load).map(Some)).map_err(|message| file.blame(Diagnostic::new(message)))
    }
}

fn new_name(node: &Node, others: &[OwnPart]) -> Result<String> {
    let name = some_text(node)?;
    match others.iter().any(|other| other.name == name) {
        true => Err(node.error(format!("there is already a type of part called `{name}`"))),
        false => Ok(name),
    }
}

pub fn placed(issue: &DiagramIssue, source: &Arc<Source>) -> Diagnostic {
    let error = source.span(issue.span.clone()).error(&issue.message);
    issue.help.iter().fold(error, Diagnostic::help)
}
