//! `shakedown boot`: one board, which shows its console or runs the tests in its image.

mod capture;
mod case;
mod choice;
mod console_tests;
mod debug_tools;
mod launcher;
mod libtest;
mod network;
mod results;
mod setup;
mod stand_in;
mod stream;
mod test_run;

use std::path::PathBuf;
use std::time::Duration;

use choice::{Image, Job};
pub use console_tests::Runner;
pub use debug_tools::DebugOptions;
use launcher::Launcher;
pub use libtest::{TestFormat, TestOptions};
pub use network::NetworkOptions;
use results::Results;
use setup::Setup;
use shakedown_sim::{BoardSpec, Chip, Diagram, PartitionTable};
pub use stand_in::{StandInOptions, Wire};

use crate::devices::serial::is_blank;
use crate::devices::{Simulator, Symbols};
use crate::diagnostics::{Diagnostic, Exit, Findings, Named, Outcome, absolute, shown};
use crate::host::files::{Kind, Outputs};
use crate::host::{Cancel, terminal};
use crate::project::{Allowed, Diagrams, FlashSettings, Images, Project, check_chip};
use crate::testbed::Backend;
use crate::tools::shared::results::claim_junit;
use crate::tools::shared::{Stdin, Suite, folder_of_project};

const SAVED_FLASH: Kind = Kind {
    name: "a flash",
    recognises: |head| {
        PartitionTable::find(head).is_some() || is_blank(head) || head.starts_with(b"\xe9")
    },
};

pub struct Options {
    pub file: Option<PathBuf>,
    pub expect_text: Option<String>,
    pub fail_text: Option<String>,
    pub timeout: Option<Duration>,
    pub diagram: Option<PathBuf>,
    pub chip: Option<Chip>,
    pub allow: Vec<Allowed>,
    pub project: Option<PathBuf>,
    pub files: Vec<PathBuf>,
    pub save_flash: Option<PathBuf>,
    pub target: Option<String>,
    pub simulator: Simulator,
    pub network: NetworkOptions,
    pub flash: FlashSettings,
    pub stand_in: StandInOptions,
    pub debug: DebugOptions,
    pub tests: TestOptions,
}

pub fn boot(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    let mut outputs = Outputs::default();
    // nextest lists the tests with the flags that it then runs them with.
    if !options.tests.list {
        let claimed = options.debug.record.claim(&mut outputs);
        claimed.and(options.network.claim(&mut outputs))?;
        if let Some(path) = &options.tests.junit {
            claim_junit(&mut outputs, path, None)?;
        }
        // An earlier one stays until the end, since it may be what is booted.
        if let Some(path) = &options.save_flash {
            SAVED_FLASH.earlier(path)?;
            outputs.reserve("--save-flash", path)?;
            outputs.lock("--save-flash", path)?;
        }
    }
    let mut suite = options
        .project
        .as_ref()
        .map(|given| Suite::open_for(&folder_of_project(given), options.target.as_deref()))
        .transpose()?;
    suite.as_mut().map(Suite::settle).transpose()?;
    let project = suite.as_ref().map(|suite| &suite.project);
    let uploaded = options.debug.upload(cancel)?;
    let file = uploaded.as_ref().map(|uploaded| &*uploaded.elf);
    let file = file.or(options.file.as_deref()).unwrap_or("blank".as_ref());
    let firmware = uploaded.as_ref().map(|uploaded| uploaded.firmware.clone());
    let firmware = firmware.or_else(|| options.stand_in.blank_flash(file));
    // As a runner, it is told which package the program is from, wherever that has been built.
    let folder = project.map(|project| project.folder.clone());
    let folder = folder.or(std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from));
    let load = || (options.flash.clone()).load(file, &folder.unwrap_or_default(), true);
    let firmware = firmware.map_or_else(load, Ok)?;
    let diagram = options.diagram(project, firmware.chip())?;
    let mut board = BoardSpec { firmware, diagram };
    check_chip(&board, file)?;
    let bare = Project::around(".".as_ref(), &Named::unplaced(file));
    let services = (project.unwrap_or(&bare)).launch(options.simulator.seed, None, cancel)?;
    let allowed = [
        &options.allow[..],
        project.map_or(&[][..], |project| &project.allow),
    ]
    .concat();
    let own_image = project.filter(|project| absolute(&project.firmware.path) == absolute(file));
    let mut contents = match own_image {
        Some(project) => project.contents.clone(),
        None => project
            .map(|it| it.contents.only_cards())
            .unwrap_or_default(),
    };
    (options.files.iter()).for_each(|path| contents.add_files(Named::unplaced(path)));
    contents.put_into(&mut board, services.secrets())?;
    let elf = own_image.and_then(|project| project.elf.as_ref());
    let elf = elf.map_or(file, |elf| &elf.path);
    let bytes = std::fs::read(elf).unwrap_or_default();
    let image = Image {
        firmware: &board.firmware,
        elf,
        elf_bytes: &bytes,
    };
    let mut stdin = Stdin::start();
    let Some(job) = options.job(&image, project, &mut stdin)? else {
        // nextest asks every binary of a package, whether or not it holds tests.
        return Ok(options.tests.show_list::<()>(&[]));
    };
    // Tests run side by side, and would fight over a port.
    let gdb_port = project
        .and_then(|project| project.ports.gdb)
        .filter(|_| matches!(job, Job::Console(_)));
    let Backend { services, network } = Backend::new(services, &allowed)?;
    let symbols = Symbols {
        elf: elf.to_owned(),
        chip: board.diagram.chip(),
    };
    let mut launcher = Launcher {
        simulator: options.simulator,
        cancel: cancel.clone(),
        board,
        fixture: None,
        network,
        tools: options
            .debug
            .open(&symbols, bytes, uploaded.as_ref(), gdb_port)?,
        symbols,
        secrets: services.first().map(|it| it.secrets.clone()),
    };
    let mut results = Results::new(&options.tests, file, launcher.tools.awaits_gdb);
    let setup = Setup::new(&launcher, options, project);
    let outcome = match job {
        Job::EmbeddedTests(listing) => test_run::run(setup, listing, &mut results),
        Job::ConsoleTests(runner) => console_tests::run(setup, runner, stdin, &mut results),
        Job::Console(has_tests) => {
            let stand_in = options.stand_in.open(&mut launcher, project)?;
            stream::run(&launcher, project, stand_in, stdin, has_tests, options)
        }
    };
    results.write_junit(&outcome)?;
    if !options.tests.list {
        launcher.tools.finish()?;
    }
    outcome
}

impl Options {
    fn diagram(&self, project: Option<&Project>, of_image: Option<Chip>) -> Outcome<Diagram> {
        let given = self.diagram.as_ref().map(Named::unplaced);
        let Some(file) = given.as_ref().or(project.map(|project| &project.diagram)) else {
            return Ok(self
                .chip
                .or(of_image)
                .map_or_else(Diagram::bare, Diagram::bare_for));
        };
        let mut findings = Findings::default();
        let parts = project.map_or(&[][..], |project| &project.parts);
        let diagram = Diagrams::default().load(file, parts, &mut findings)?;
        terminal::diagnostics(&findings.take());
        if let Some(chip) = self.chip.filter(|&chip| chip != diagram.chip()) {
            let (file, own) = (shown(&file.path), diagram.chip());
            return Err(Diagnostic::new(format!(
                "--chip names the {chip}, and {file} has an {own}"
            ))
            .into());
        }
        let mut images = Images::default();
        project.map_or(Ok(()), |it| images.load_programs(&it.parts_in(&diagram)))?;
        Ok(images.programmed(&diagram))
    }
}
