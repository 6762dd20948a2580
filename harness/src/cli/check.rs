//! `shakedown check`.

use super::output;
use super::suite::{Location, Suite};
use crate::diagnostic::{Diagnostic, counted};
use crate::error::{Exit, Outcome};
use crate::project::Images;
use crate::source::{Named, shown};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  shakedown check\n  shakedown check scenarios/login.yaml")]
pub struct Arguments {
    #[command(flatten)]
    location: Location,
}

pub fn check(Arguments { location }: &Arguments) -> Outcome<Exit> {
    let mut suite = Suite::open(&location.project_folder()?)?;
    let headers = suite.headers(&location.paths)?;
    let has_scenarios = !headers.is_empty();
    let scenarios = suite.check(headers);
    let Suite {
        project,
        findings,
        diagrams,
    } = &mut suite;
    let boards = scenarios.iter().flat_map(|scenario| &scenario.boards);
    let mut files: Vec<_> = boards
        .map(|board| (&board.hardware.firmware, board.hardware.elf.as_ref()))
        .collect();
    if scenarios.is_empty() {
        files.push((&project.firmware, project.elf.as_ref()));
    }
    if !has_scenarios || project.diagram.path.exists() {
        let diagram = diagrams.load(&project.diagram, findings);
        findings.keep(diagram);
    }
    let mut images = Images::default();
    for (firmware, elf) in files {
        let unbuilt = |file: &&Named| project.build.is_some() && !file.path.exists();
        match [firmware].into_iter().chain(elf).find(unbuilt) {
            Some(file) => {
                let message = format!(
                    "{} is not built yet, so it is not checked",
                    shown(&file.path)
                );
                findings.add(file.blame(Diagnostic::new(message)).warning());
            }
            None => _ = findings.keep(images.load(firmware, elf)),
        }
    }
    suite.settle()?;
    output::say(&format!(
        "no errors in the project and {}",
        counted(scenarios.len(), "scenario")
    ));
    Ok(Exit::Passed)
}
