//! `shakedown check`.

use std::path::PathBuf;

use crate::diagnostics::{Diagnostic, Exit, Findings, Named, Outcome, counted, shown};
use crate::host::terminal;
use crate::project::{Diagrams, Images, OwnPart, Project};
use crate::scenario::Scenario;
use crate::tools::shared::{Location, Suite, folder_of_project};

const UNBUILT: &str = "is not built yet, so it is not checked";

pub struct Options {
    pub location: Location,
    pub target: Option<String>,
    pub diagram_file: Option<PathBuf>,
}

/// Goes on past every error that it can, so that one run names all that is missing.
pub fn check(options: &Options) -> Outcome<Exit> {
    let folder = options.location.project_folder()?;
    let mut findings = Findings::default();
    let project = Project::load(&folder, &mut findings);
    let (project, is_whole) = match project {
        Ok(project) => (project, true),
        Err(error) if folder.join(crate::project::DIAGRAM).exists() => {
            findings.add(error);
            (Project::around(&folder, &Named::unplaced("")), false)
        }
        Err(error) => return Err(error.into()),
    };
    let mut suite = Suite {
        project,
        findings,
        diagrams: Diagrams::surveying(),
    };
    // Without the project's settings, its scenarios would be blamed for lacking them.
    let headers = match is_whole {
        true => suite.headers(&options.location.paths)?,
        false => Vec::new(),
    };
    let has_scenarios = !headers.is_empty();
    let is_project = |path: &&PathBuf| folder_of_project(path) == folder;
    let place = options.location.paths.iter().find(|it| !is_project(it));
    if let Some(place) = place.filter(|_| !has_scenarios && suite.findings.errors() == 0) {
        let error = Diagnostic::new(format!("there is no scenario in {}", shown(place)));
        (suite.findings).add(error.help("name none, to check the project and all its scenarios"));
    }
    let mut count = 0;
    suite.for_targets(options.target.as_deref(), |suite| {
        if let Some(file) = &options.diagram_file {
            suite.project.diagram = Named::unplaced(folder.join(file));
        }
        let scenarios = suite.check(headers.clone());
        let hardware = scenarios.iter().flat_map(Scenario::hardware);
        let mut used = Vec::from_iter(hardware.flat_map(|it| it.parts.clone()));
        if !has_scenarios || suite.project.diagram.path.exists() {
            let Project { diagram, parts, .. } = &suite.project;
            let diagram = (suite.diagrams).load(diagram, parts, &mut suite.findings);
            let diagram = suite.findings.keep(diagram);
            used.extend(diagram.iter().flat_map(|it| suite.project.parts_in(it)));
        }
        if is_whole {
            check_files(&suite.project, &scenarios, &used, &mut suite.findings);
        }
        count = scenarios.len();
    })?;
    suite.settle()?;
    terminal::say(&format!(
        "no errors in the project and {}",
        counted(count, "scenario")
    ));
    Ok(Exit::Passed)
}

fn check_files(
    project: &Project,
    scenarios: &[Scenario],
    used: &[OwnPart],
    findings: &mut Findings,
) {
    let boards = scenarios.iter().flat_map(|scenario| &scenario.boards);
    let mut files: Vec<_> = boards
        .map(|board| (&board.hardware.firmware, board.hardware.elf.as_ref()))
        .collect();
    if scenarios.is_empty() {
        files.push((&project.firmware, project.elf.as_ref()));
    }
    let is_built = !project
        .builds(scenarios.iter().flat_map(Scenario::hardware))
        .is_empty();
    let mut images = Images::default();
    let unbuilt = |file: &&Named| is_built && !file.path.exists();
    for (firmware, elf) in files {
        if let Some(file) = [firmware].into_iter().chain(elf).find(unbuilt) {
            findings.add(about(file, UNBUILT).warning());
        } else {
            findings.keep(images.load(firmware, None));
            let other_file = elf.filter(|elf| elf.path != firmware.path);
            findings.keep(Images::check_elf(other_file));
        }
    }
    // A diagram whose board was refused has no chip to compare with.
    if findings.errors() == 0 {
        let own = || project.hardware(Default::default(), None, &mut Diagrams::default(), findings);
        let own = scenarios.is_empty().then(own).and_then(Result::ok);
        for hardware in scenarios.iter().flat_map(Scenario::hardware).chain(&own) {
            findings.keep(images.check_chip(hardware));
            if !is_built || hardware.contents.paths().all(|it| it.path.exists()) {
                findings.keep(images.fill(hardware));
            }
        }
    }
    for part in &project.parts {
        if !used.iter().any(|it| it.name == part.name) {
            for file in part.files().filter(|file| !file.path.exists()) {
                findings.add(about(file, "is missing, which `shakedown wokwi` refuses").warning());
            }
        } else if let Some(file) = part.files().find(unbuilt) {
            findings.add(about(file, UNBUILT).warning());
        } else {
            findings.keep(part.load_program());
        }
    }
}

fn about(file: &Named, remark: &str) -> Diagnostic {
    file.blame(Diagnostic::new(format!("{} {remark}", shown(&file.path))))
}
