//! Diagrams and firmware images, each read once however many scenarios share it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use shakedown_sim::{Diagram, DiagramIssue, Firmware, ImageError};

use crate::diagnostic::{Diagnostic, Findings};
use crate::source::{Named, Source, absolute, shown};

/// What one board is made of.
#[derive(Clone)]
pub struct Hardware {
    pub firmware: Named,
    pub elf: Option<Named>,
    pub diagram: Arc<Diagram>,
}

impl Hardware {
    /// Where function names may be found.
    pub fn symbols(&self) -> PathBuf {
        self.elf.as_ref().unwrap_or(&self.firmware).path.clone()
    }
}

#[derive(Default)]
pub struct Diagrams(HashMap<PathBuf, Arc<Diagram>>);

impl Diagrams {
    pub fn load(
        &mut self,
        file: &Named,
        findings: &mut Findings,
    ) -> Result<Arc<Diagram>, Diagnostic> {
        let key = absolute(&file.path);
        if let Some(diagram) = self.0.get(&key) {
            return Ok(Arc::clone(diagram));
        }
        let source = Source::read(&file.path).map_err(|error| file.blame(error))?;
        let placed = |issue: &DiagramIssue| {
            let error = source.span(issue.span.clone()).error(&issue.message);
            issue.help.iter().fold(error, Diagnostic::help)
        };
        let diagram = Arc::new(Diagram::parse(&source.text).map_err(|issue| placed(&issue))?);
        for warning in diagram.warnings() {
            findings.add(placed(warning).warning());
        }
        self.0.insert(key, Arc::clone(&diagram));
        Ok(diagram)
    }
}

#[derive(Default)]
pub struct Images(HashMap<PathBuf, Firmware>);

impl Images {
    pub fn load(&mut self, firmware: &Named, elf: Option<&Named>) -> Result<(), Diagnostic> {
        if !self.0.contains_key(&firmware.path) {
            let image = Firmware::load(&firmware.path);
            let image = image.map_err(|error| firmware.blame(image_error(&error)))?;
            self.0.insert(firmware.path.clone(), image);
        }
        match elf {
            Some(elf) if !elf.path.is_file() => {
                let error = Diagnostic::new(format!("there is no {}", shown(&elf.path)));
                Err(elf.blame(error.help("build it, or leave out `elf`")))
            }
            _ => Ok(()),
        }
    }

    /// An image that was loaded before the run.
    pub fn get(&self, hardware: &Hardware) -> Firmware {
        self.0[&hardware.firmware.path].clone()
    }
}

pub fn image_error(error: &ImageError) -> Diagnostic {
    Diagnostic::new(format!("{}: {}", shown(&error.path), error.message)).help(&error.help)
}
