//! The project file, `wokwi.toml`, and the files that it names.

mod allowed;
pub mod contents;
mod espflash;
mod fonts;
mod forward;
mod hardware;
mod keys;
mod parts;
mod ports;
mod registers;
mod rust_targets;
mod targets;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use allowed::Allowed;
pub use contents::Contents;
pub use espflash::{FlashSettings, parse_offset};
pub use forward::{forward, forward_flag};
pub use hardware::{Diagrams, Hardware, Images, check_chip, image_error, load_firmware};
pub use keys::FILE;
pub use parts::{OwnPart, placed};
pub use ports::{Forward, Ports};
pub use rust_targets::{bare_metal_target, chip_of_target};
pub use targets::{ALL_TARGETS, Target};

use crate::devices::serial::WipeRules;
use crate::diagnostics::{
    Diagnostic, Findings, Named, Outcome, Problem, Result, Stop, absolute, shown,
};
use crate::host::Cancel;
use crate::host::process::{Launch, Program, command_line};
use crate::input::file::read_text;
use crate::input::schema::read_fields;
use crate::input::toml;
use crate::input::values::{each, require_version_1};
use crate::input::yaml::Node;
use crate::screen::text::Fonts;
use crate::services::command::Commands;
use crate::services::{ServiceTable, Services};

pub const FILE_NAME: &str = "wokwi.toml";
pub const DIAGRAM: &str = "diagram.json";
const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Project {
    pub folder: PathBuf,
    pub firmware: Named,
    pub elf: Option<Named>,
    pub diagram: Named,
    pub contents: Contents,
    pub ports: Ports,
    pub build: Option<Vec<String>>,
    pub targets: Vec<Target>,
    /// The target that `firmware`, `elf` and `diagram` are now of.
    pub selected: Option<String>,
    pub scenarios: Option<Named>,
    pub fonts: Arc<Fonts>,
    pub allow: Vec<Allowed>,
    pub fail_on: Vec<String>,
    /// The most wall time for a second of one board's virtual time.
    pub stall_timeout: Duration,
    pub wipe_rules: WipeRules,
    pub services: ServiceTable,
    pub commands: Commands,
    /// Since 1970.
    pub start_time: Duration,
    pub parts: Vec<OwnPart>,
    /// Whether a scenario may do what only wokwi-cli lets pass.
    pub by_wokwis_rules: bool,
}

/// The folder of the nearest project file at or above `start`.
pub fn find(start: &Path) -> Option<PathBuf> {
    let start = absolute(start);
    let mut folders = start.ancestors();
    folders
        .find(|folder| folder.join(FILE_NAME).is_file())
        .map(Path::to_owned)
}

impl Project {
    pub fn load(folder: &Path, findings: &mut Findings) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        if !path.exists() {
            let error = Diagnostic::new(format!("there is no {}", shown(&path)));
            return Err(error.help("run this inside a project, or name its folder with --project"));
        }
        let file = toml::parse(&read_text(&path)?)?;
        warn_of_foreign_tables(&file, findings)?;
        let wokwi = file.get("wokwi").ok_or_else(|| {
            let error = Diagnostic::new(format!("{} has no [wokwi] table", shown(&path)));
            error.help("it needs `[wokwi]`, `version = 1` and `firmware = \"path/to/image\"`")
        })?;
        require_version_1(wokwi.require("version")?)?;
        let plain = Self::around(folder, &wokwis_path(wokwi.require("firmware")?)?);
        let elf = wokwi.get("elf").filter(|elf| !elf.is(""));
        let mut project = Self {
            elf: elf.map(wokwis_path).transpose()?,
            contents: Contents::with_cards(&file, folder)?,
            ports: Ports::read(&file, wokwi)?,
            parts: OwnPart::chips(file.get("chip"))?,
            ..plain
        };
        if let Some(own) = file.get("shakedown") {
            own.allow(&keys::FIELDS)?;
            project.services = ServiceTable::read(own)?;
            read_fields(own, &keys::FIELDS, &mut project)?;
        }
        Ok(project)
    }

    /// What a project is when no file says more than where its firmware is.
    pub fn around(folder: &Path, firmware: &Named) -> Self {
        Self {
            folder: folder.to_owned(),
            firmware: firmware.clone(),
            elf: None,
            diagram: Named::unplaced(folder.join(DIAGRAM)),
            contents: Contents::default(),
            ports: Ports::default(),
            build: None,
            targets: Vec::new(),
            selected: None,
            scenarios: None,
            fonts: Arc::default(),
            allow: Vec::new(),
            fail_on: Vec::new(),
            stall_timeout: DEFAULT_STALL_TIMEOUT,
            wipe_rules: WipeRules::default(),
            services: ServiceTable::default(),
            commands: Commands::default(),
            start_time: shakedown_sim::Network::DEFAULT_START_TIME,
            parts: Vec::new(),
            by_wokwis_rules: false,
        }
    }

    /// A board's firmware, ELF and diagram: its `own`, or else its target's, or the project's.
    pub fn hardware(
        &self,
        own: [Option<Named>; 3],
        target: Option<&Target>,
        diagrams: &mut Diagrams,
        findings: &mut Findings,
    ) -> Result<Hardware> {
        let (target, firmware, elf, diagram) = match target {
            Some(it) => (Some(&it.name), &it.firmware, &it.elf, &it.diagram),
            None => (
                self.selected.as_ref(),
                &self.firmware,
                &self.elf,
                &self.diagram,
            ),
        };
        let [own_firmware, own_elf, own_diagram] = own;
        let diagram = diagrams.load(
            own_diagram.as_ref().unwrap_or(diagram),
            &self.parts,
            findings,
        )?;
        Ok(Hardware {
            target: target.cloned(),
            contents: match own_firmware {
                Some(_) => self.contents.only_cards(),
                None => self.contents.clone(),
            },
            elf: own_elf.or_else(|| elf.clone().filter(|_| own_firmware.is_none())),
            firmware: own_firmware.unwrap_or_else(|| firmware.clone()),
            parts: self.parts_in(&diagram),
            diagram,
        })
    }

    /// Those of its own types of part that a diagram uses.
    pub fn parts_in(&self, diagram: &shakedown_sim::Diagram) -> Vec<OwnPart> {
        let used = self.parts.iter().filter(|part| part.is_in(diagram));
        used.cloned().collect()
    }

    /// Whether all its servers use one database, so that only one can run at a time.
    pub fn shares_database(&self) -> bool {
        self.services.share_a_database()
    }

    /// Starts its services afresh. A scenario may have its own `start_time`.
    pub fn launch(
        &self,
        seed: u64,
        start_time: Option<Duration>,
        cancel: &Cancel,
    ) -> Outcome<Services> {
        let start_time = start_time.unwrap_or(self.start_time);
        Services::launch(&self.services, &self.folder, (seed, start_time), cancel)
    }

    /// The project's own build command, and then those of the targets that are selected or that
    /// these boards are of.
    pub fn builds<'a>(&self, boards: impl IntoIterator<Item = &'a Hardware>) -> Vec<&[String]> {
        let used = boards.into_iter().filter_map(|it| it.target.as_ref());
        let used = BTreeSet::from_iter(used.cloned().chain(self.selected.clone()));
        let targets = self.targets.iter().filter(|it| used.contains(&it.name));
        let all = [&self.build].into_iter().chain(targets.map(|it| &it.build));
        all.filter_map(Option::as_deref).collect()
    }

    pub fn run_builds<'a>(
        &self,
        boards: impl IntoIterator<Item = &'a Hardware>,
        cancel: &Cancel,
    ) -> Outcome {
        let mut builds = self.builds(boards).into_iter();
        builds.try_for_each(|words| self.run_build(words, cancel))
    }

    /// The build's output goes to standard error, which keeps standard output for the report.
    pub fn run_build(&self, words: &[String], cancel: &Cancel) -> Outcome {
        let launch = Launch {
            role: "the build",
            words: words.to_vec(),
            env: Vec::new(),
            folder: &self.folder,
            output: io::stderr().into(),
            ends_daemons: false,
        };
        match Program::start(launch, cancel)?.finish()? {
            None => Ok(()),
            Some(status) => {
                let problem = Problem::new(format!("the build failed ({status})"));
                Err(Stop::Environment(
                    problem.with("command", command_line(words)),
                ))
            }
        }
    }
}

/// Wokwi appends even an absolute path to the folder of the file that names it.
pub fn wokwis_path(node: &Node) -> Result<Named> {
    let appended = Named::at(&node.span, node.text()?.trim_start_matches('/'));
    let as_written = node.path()?;
    Ok(match appended.path.exists() && !as_written.path.exists() {
        true => appended,
        false => as_written,
    })
}

/// Wokwi ignores what it does not know, so only a slip in our own table's name is an error.
fn warn_of_foreign_tables(file: &Node, findings: &mut Findings) -> Result<()> {
    for entry in file.entries()? {
        let name = entry.key.text()?;
        let misplaced = ["server", "services"].contains(&&*name)
            || crate::diagnostics::closest(&name, &["shakedown"]).is_some();
        if misplaced && name != "shakedown" {
            let error = entry.key.error(format!("unknown table `{name}`"));
            return Err(error.help("the tables are [wokwi], [shakedown] and [shakedown.server]"));
        }
    }
    let wokwi = file.get("wokwi");
    let own = keys::FIELDS.iter().map(|field| field.0.name());
    for (key, value) in own.filter_map(|key| Some((key, wokwi?.get(key)?))) {
        findings.add(
            value
                .error(format!("`{key}` counts only under [shakedown]"))
                .warning(),
        );
    }
    Ok(())
}

fn list<T>(table: &Node, key: &str, read: impl FnMut(&Node) -> Result<T>) -> Result<Vec<T>> {
    table
        .get(key)
        .map_or(Ok(Vec::new()), |node| each(node, read))
}
