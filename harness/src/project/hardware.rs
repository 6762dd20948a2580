//! Diagrams and firmware images, each read once however many scenarios share it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shakedown_sim::{
    BoardSpec, ChipProgram, CustomParts, Diagram, Firmware, ImageError, Strictness,
};

use super::Contents;
use super::espflash::FlashSettings;
use super::parts::{OwnPart, placed};
use crate::devices::Symbols;
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Diagnostic, Findings, Named, absolute, listed, shown};
use crate::host::files;
use crate::input::file::read_text;

/// What one board is made of.
#[derive(Clone)]
pub struct Hardware {
    pub target: Option<String>,
    pub firmware: Named,
    pub elf: Option<Named>,
    pub diagram: Arc<Diagram>,
    /// Those that the diagram uses.
    pub parts: Vec<OwnPart>,
    pub contents: Contents,
}

impl Hardware {
    /// Whether a board of either would behave the same.
    pub fn is_like(&self, other: &Self) -> bool {
        self.firmware.path == other.firmware.path
            && Arc::ptr_eq(&self.diagram, &other.diagram)
            && self.contents.key() == other.contents.key()
            && self.symbols() == other.symbols()
    }

    /// The same for boards that start with the same flash and cards.
    pub fn key(&self) -> String {
        // The diagram has the flash's size, and the sockets.
        let diagram = (!self.contents.is_empty()).then_some(Arc::as_ptr(&self.diagram));
        format!(
            "{:?} {diagram:?} {}",
            self.firmware.path,
            self.contents.key()
        )
    }

    pub fn symbols(&self) -> Symbols {
        Symbols {
            elf: self.elf.as_ref().unwrap_or(&self.firmware).path.clone(),
            chip: self.diagram.chip(),
        }
    }
}

#[derive(Default)]
pub struct Diagrams {
    read: HashMap<PathBuf, Arc<Diagram>>,
    surveying: bool,
    strictness: Strictness,
}

impl Diagrams {
    /// These go on past a board that is refused, so that all else is checked too. Never run one.
    pub fn surveying() -> Self {
        Self {
            surveying: true,
            ..Self::default()
        }
    }

    pub fn with_strictness(strictness: Strictness) -> Self {
        Self {
            strictness,
            ..Self::default()
        }
    }

    pub fn load(
        &mut self,
        file: &Named,
        own_parts: &[OwnPart],
        findings: &mut Findings,
    ) -> Result<Arc<Diagram>, Diagnostic> {
        let key = absolute(&file.path);
        if let Some(diagram) = self.read.get(&key) {
            return Ok(Arc::clone(diagram));
        }
        let source = read_text(&file.path)
            .map_err(|error| file.blame(point_to_other_diagrams(error, &file.path)))?;
        let (mut custom, mut unreadable) = (CustomParts::new(), Vec::new());
        for part in own_parts {
            match part.describe() {
                Ok(description) => drop(custom.insert(part.name.clone(), description)),
                Err(error) => unreadable.push((part, error)),
            }
        }
        let diagram = Diagram::parse_with(&source.text, &custom).or_else(|issue| {
            let rest = self
                .surveying
                .then(|| Diagram::parse_without_board(&source.text, &custom));
            let rest = rest
                .and_then(Result::ok)
                .ok_or_else(|| placed(&issue, &source))?;
            findings.add(placed(&issue, &source));
            Ok::<_, Diagnostic>(rest)
        });
        let diagram = Arc::new(diagram?.with_strictness(self.strictness));
        if let Some((_, error)) = unreadable.into_iter().find(|(it, _)| it.is_in(&diagram)) {
            return Err(error);
        }
        for warning in diagram.warnings() {
            findings.add(placed(warning, &source).warning());
        }
        self.read.insert(key, Arc::clone(&diagram));
        Ok(diagram)
    }
}

/// Projects for several chips keep a diagram for each, under names of their own.
fn point_to_other_diagrams(error: Diagnostic, missing: &Path) -> Diagnostic {
    let folder = absolute(missing).with_file_name("");
    let names = files::walk(&folder, &|_| false).unwrap_or_default();
    let others: Vec<_> = (names.iter().map(|path| files::name(path)))
        .filter(|name| name.contains("diagram") && name.ends_with(".json"))
        .collect();
    if missing.exists() || others.is_empty() {
        return error;
    }
    error
        .note(format!("the folder has {}", listed(&others)))
        .help("name it with --diagram-file, or as `diagram` under [shakedown] in wokwi.toml")
}

#[derive(Default)]
pub struct Images {
    firmware: HashMap<PathBuf, Firmware>,
    /// By the name of their chip.
    programs: HashMap<String, ChipProgram>,
    /// By [`Hardware::key`]: the boards that have more than their image.
    filled: HashMap<String, BoardSpec>,
    /// The credentials in their files.
    pub secrets: Secrets,
}

impl Images {
    /// Those that cannot be loaded go to `findings`.
    pub fn of_all<'a>(
        boards: impl IntoIterator<Item = &'a Hardware>,
        findings: &mut Findings,
    ) -> Self {
        let mut images = Self::default();
        for board in boards {
            findings.keep(images.load_for(board));
        }
        images
    }

    pub fn load(&mut self, firmware: &Named, elf: Option<&Named>) -> Result<(), Diagnostic> {
        if !self.firmware.contains_key(&firmware.path) {
            let image = load_firmware(firmware)?;
            self.firmware.insert(firmware.path.clone(), image);
        }
        Self::check_elf(elf)
    }

    /// Loads a board's image, which must be for the chip in its diagram.
    pub fn load_for(&mut self, hardware: &Hardware) -> Result<(), Diagnostic> {
        self.load(&hardware.firmware, hardware.elf.as_ref())?;
        self.load_programs(&hardware.parts)?;
        self.check_chip(hardware)?;
        self.fill(hardware)
    }

    /// Adds a board's files to its image, if that is loaded.
    pub fn fill(&mut self, hardware: &Hardware) -> Result<(), Diagnostic> {
        let is_due = !hardware.contents.is_empty() && !self.filled.contains_key(&hardware.key());
        if is_due && self.firmware.contains_key(&hardware.firmware.path) {
            let mut board = self.board(hardware);
            hardware.contents.put_into(&mut board, &self.secrets)?;
            self.filled.insert(hardware.key(), board);
        }
        Ok(())
    }

    /// For a board that no project file describes.
    pub fn of(hardware: &Hardware, board: BoardSpec) -> Self {
        Self {
            filled: HashMap::from([(hardware.key(), board)]),
            ..Self::default()
        }
    }

    /// Like firmware, they may be what the build makes.
    pub fn load_programs(&mut self, parts: &[OwnPart]) -> Result<(), Diagnostic> {
        for part in parts {
            if !self.programs.contains_key(&part.name) {
                let program = part.load_program()?;
                (self.programs).extend(program.map(|it| (part.name.clone(), it)));
            }
        }
        Ok(())
    }

    /// The diagram, with the programs that have been loaded in its custom chips.
    pub fn programmed(&self, diagram: &Diagram) -> Diagram {
        let programs = self.programs.iter();
        programs.fold(diagram.clone(), |it, (name, program)| {
            it.with_program(name, program)
        })
    }

    pub fn check_chip(&self, hardware: &Hardware) -> Result<(), Diagnostic> {
        let file = &hardware.firmware;
        let spec = self
            .firmware
            .contains_key(&file.path)
            .then(|| self.board(hardware));
        spec.map_or(Ok(()), |it| {
            check_chip(&it, &file.path).map_err(|error| file.blame(error))
        })
    }

    pub fn check_elf(elf: Option<&Named>) -> Result<(), Diagnostic> {
        match elf {
            Some(elf) if !elf.path.is_file() => {
                let error = Diagnostic::new(format!("there is no {}", shown(&elf.path)));
                Err(elf.blame(error.help("build it, or leave out `elf`")))
            }
            _ => Ok(()),
        }
    }

    /// Its image must have been loaded.
    pub fn board(&self, hardware: &Hardware) -> BoardSpec {
        let filled = self.filled.get(&hardware.key()).cloned();
        filled.unwrap_or_else(|| BoardSpec {
            firmware: self.firmware[&hardware.firmware.path].clone(),
            diagram: self.programmed(&hardware.diagram),
        })
    }
}

/// With the bootloader and the partition table that its project flashes it with.
pub fn load_firmware(file: &Named) -> Result<Firmware, Diagnostic> {
    let named_in = file.span.as_ref().map(|span| span.source.resolve(""));
    let firmware = FlashSettings::default().load(&file.path, &named_in.unwrap_or_default(), false);
    firmware.map_err(|error| file.blame(error))
}

pub fn check_chip(board: &BoardSpec, image: &Path) -> Result<(), Diagnostic> {
    board.check().map_err(|mismatch| {
        let (devkit, chip) = (mismatch.firmware.devkit(), mismatch.board);
        let help = format!("use a board such as `{devkit}`, or build the firmware for the {chip}");
        Diagnostic::new(format!("{}: {mismatch}", shown(image))).help(help)
    })
}

pub fn image_error(error: &ImageError) -> Diagnostic {
    Diagnostic::new(format!("{}: {}", shown(&error.path), error.message)).help(&error.help)
}
