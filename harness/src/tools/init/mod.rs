//! `shakedown init`: writes what a firmware project lacks to be tested.

mod cargo;
mod device_files;
mod diagram;
mod first_scenario;
mod frameworks;
mod platformio;
mod unit_tests;
mod workflow;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use device_files::DeviceFiles;
pub use diagram::devkit;
use frameworks::{DEFAULT_CHIP, Layout, chip_of};
use serde_json::json;
use shakedown_sim::Firmware;
pub use workflow::{CiService, Workflow};

use super::run;
use crate::diagnostics::{
    Diagnostic, Exit, Named, Outcome, Stop, absolute, counted, relative, shown,
};
use crate::host::process::command_line;
use crate::host::{Cancel, files, terminal};
use crate::project::{self, Project, image_error};
use crate::scenario::discover;
use crate::tools::shared::{Location, Suite, folder_of_project};

const PENDING_FILES: &str = "# Snapshots that await review.\n*.new.png\n*.diff.png\n*.snap.new\n";

pub struct Options {
    pub folder: PathBuf,
    pub firmware: Option<PathBuf>,
    pub no_build: bool,
    pub workflow: Workflow,
}

pub fn init(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    let folder = folder_of_project(&options.folder);
    if !folder.is_dir() {
        return Err(Diagnostic::new(format!("there is no folder {}", shown(&folder))).into());
    }
    let mut new_files = Vec::new();
    let project_file = folder.join(project::FILE_NAME);
    let (project, layout) = if project_file.exists() {
        let project = options.existing(&folder, cancel)?;
        (project, Layout::find(&folder, None).ok())
    } else {
        let (mut project, mut layout) = options.discovered(&folder, cancel)?;
        let files = DeviceFiles::find(&folder, &mut layout);
        let (kind, image) = (layout.framework.name(), shown(&layout.firmware));
        terminal::say(&format!("found   {kind}, with the image {image}"));
        let more = files.map_or(String::new(), |it| it.add_to(&mut project));
        new_files.push((project_file.clone(), layout.project_file(&project) + &more));
        (project, Some(layout))
    };
    let is_built = project.firmware.path.exists();
    let chip = chip_of(&project.firmware.path).or(layout.as_ref().map(Layout::chip));
    let (diagram, sighting) =
        diagram::observe(&project, chip.unwrap_or(DEFAULT_CHIP), is_built, cancel)?;
    new_files.extend(diagram.map(|text| (project.diagram.path.clone(), text)));

    // A new `scenarios` folder would hide the scenarios that lie elsewhere.
    let scenarios = discover(&project, &[]).unwrap_or_default();
    let home = (project.scenarios.as_ref()).map_or(folder.join("scenarios"), |at| at.path.clone());
    let first = scenarios.is_empty().then(|| home.join("starts.yaml"));
    if let Some(path) = &first {
        new_files.push((path.clone(), sighting.scenario()));
        new_files.push((home.join(".gitignore"), PENDING_FILES.to_owned()));
    }
    let suites = unit_tests::find(&project, layout.as_ref());
    new_files.extend(options.workflow.file(&project, layout.as_ref(), &suites));

    for kept in [&project_file, &project.diagram.path] {
        if kept.exists() {
            terminal::say(&format!("kept    {}", shown(kept)));
        }
    }
    if first.is_none() {
        let count = counted(scenarios.len(), "scenario");
        terminal::say(&format!("kept    {count}"));
    }
    for (path, text) in &new_files {
        let verb = if create(path, text)? { "wrote" } else { "kept" };
        terminal::say(&format!("{verb:7} {}", shown(path)));
    }
    terminal::say("");
    sighting.warn();
    let exit = match first.filter(|_| is_built) {
        Some(path) => {
            let location = Location {
                paths: vec![path],
                project: Some(folder),
            };
            run::run(
                &run::Options {
                    location,
                    no_build: true,
                    ..Default::default()
                },
                cancel,
            )?
        }
        None => Exit::Passed,
    };
    advise(&project, is_built, &suites, &options.workflow);
    Ok(exit)
}

impl Options {
    fn existing(&self, folder: &Path, cancel: &Cancel) -> Outcome<Project> {
        let mut suite = Suite::open(folder)?;
        suite.settle()?;
        let firmware = &suite.project.firmware;
        let is_another = |given: &PathBuf| absolute(given) != absolute(&firmware.path);
        if self.firmware.as_ref().is_some_and(is_another) {
            let error = Diagnostic::new("the project file already names another image");
            return Err(firmware.blame(error.help("change it there")).into());
        }
        if !self.no_build && !firmware.path.exists() {
            suite.project.run_builds([], cancel)?;
        }
        Ok(suite.project)
    }

    fn discovered(&self, folder: &Path, cancel: &Cancel) -> Outcome<(Project, Layout)> {
        let mut layout = Layout::find(folder, self.firmware.as_deref())?;
        let mut project = Project::around(folder, &Named::unplaced(&layout.firmware));
        let command = command_line(&layout.build);
        project.build = Some(layout.build.clone()).filter(|words| is_installed(words));
        if project.build.is_some() && !self.no_build {
            terminal::remark(&format!("building with `{command}`"));
            match project.run_builds([], cancel) {
                // An image that is there can be tested, though not after a build that fails.
                Err(Stop::Environment(_)) if layout.firmware.exists() => project.build = None,
                Err(Stop::Environment(problem)) => {
                    let help = "fix the build, or skip it with --no-build";
                    return Err(Stop::Environment(problem.with("help", help)));
                }
                outcome => outcome?,
            }
            // The build may have made a better image than the one foreseen.
            layout = Layout::find(folder, self.firmware.as_deref())?;
        }
        if project.build.is_none() && !layout.build.is_empty() {
            let message = format!("`{command}` does not work here, so runs will not build first");
            let help = "once it does, take the `#` from `build` in wokwi.toml";
            terminal::diagnostics(&[Diagnostic::new(message).help(help).warning()]);
        }
        if layout.firmware.exists() || self.firmware.is_some() {
            Firmware::load(&layout.firmware).map_err(|error| image_error(&error))?;
        }
        project.firmware = Named::unplaced(&layout.firmware);
        project.elf = (layout.elf.as_ref())
            .filter(|elf| elf.exists() || !layout.firmware.exists())
            .map(Named::unplaced);
        Ok((project, layout))
    }
}

fn is_installed(command: &[String]) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    command.first().is_some_and(|program| {
        let program = format!("{program}{}", std::env::consts::EXE_SUFFIX);
        std::env::split_paths(&folders).any(|folder| folder.join(&program).is_file())
    })
}

impl Layout {
    fn project_file(&self, project: &Project) -> String {
        let path = |file: &Named| json!(relative(&file.path, &project.folder));
        let mut text = format!(
            "[wokwi]\nversion = 1\nfirmware = {}\n",
            path(&project.firmware)
        );
        text.extend(
            project
                .elf
                .iter()
                .map(|elf| format!("elf = {}\n", path(elf))),
        );
        text += "\n[shakedown]\n# Runs before the scenarios; `--no-build` skips it.\n";
        let words: Vec<_> = self
            .build
            .iter()
            .map(|word| json!(word).to_string())
            .collect();
        text + &match (&project.build, words.join(", ")) {
            (Some(_), words) => format!("build = [{words}]\n"),
            (None, words) if words.is_empty() => "# build = [\"make\"]\n".to_owned(),
            (None, words) => format!("# build = [{words}]\n"),
        }
    }
}

/// Whether the file is new. Nothing is written over, not even through a link that leads nowhere.
fn create(path: &Path, text: &str) -> Outcome<bool> {
    let trouble = |error| files::trouble("write", path, &error);
    fs::create_dir_all(path.with_file_name("")).map_err(trouble)?;
    let mut file = match fs::File::create_new(path) {
        Err(_) if path.symlink_metadata().is_ok() => return Ok(false),
        file => file.map_err(trouble)?,
    };
    // Half a file would be kept by the next `init`.
    let written = file.write_all(text.as_bytes());
    written
        .inspect_err(|_| drop(fs::remove_file(path)))
        .map_err(trouble)?;
    Ok(true)
}

fn advise(project: &Project, is_built: bool, suites: &[unit_tests::Suite], workflow: &Workflow) {
    let mut advice = Vec::new();
    if !is_built {
        let image = shown(&project.firmware.path);
        advice.push(format!("build {image}, which is not there yet"));
    }
    advice.extend(suites.iter().map(|suite| suite.advice(&project.folder)));
    let diagram = shown(&project.diagram.path);
    advice.push(format!(
        "draw your board's buttons, displays and sensors in {diagram}"
    ));
    advice.push("add steps to a scenario, while `shakedown run --watch` repeats it".to_owned());
    advice.extend(workflow.advice(&project.folder));
    terminal::say(&format!("\nNext:\n  - {}", advice.join("\n  - ")));
}
