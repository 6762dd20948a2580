//! A project's unit tests: where their images are, and how CI builds and runs them.

use std::path::{Path, PathBuf};

use shakedown_sim::Firmware;

use super::frameworks::{Framework, Layout, files_in, first_match, folders_in, words};
use crate::diagnostics::{absolute, relative, shown};
use crate::host::files;
use crate::host::process::command_line;
use crate::input::yaml::write::shell_command;
use crate::project::Project;
use crate::tools::boot::Runner;

/// One image with tests.
pub struct Suite {
    image: PathBuf,
    /// A line for the shell, unless the project's own build makes the image.
    pub build: Option<String>,
}

pub fn find(project: &Project, layout: Option<&Layout>) -> Vec<Suite> {
    let (folder, image) = (&project.folder, &project.firmware.path);
    let framework = layout.map_or(&Framework::Unknown, |layout| &layout.framework);
    if let Framework::PlatformIo(environment, tests) = framework
        && let suites @ [_, ..] = &platformio_suites(tests)[..]
    {
        let suite = |name: &Option<String>| platformio(folder, environment, name.as_deref());
        return suites.iter().map(suite).collect();
    }
    let has_tests = match (Firmware::load(image), framework) {
        (Ok(firmware), _) => Runner::of(&firmware).is_some(),
        (_, Framework::EspIdf(_)) => starts_unity(&folder.join("main")),
        (_, Framework::Arduino) => starts_unity(folder),
        (_, framework) => matches!(framework, Framework::Ztest),
    };
    Vec::from_iter(has_tests.then(|| Suite {
        image: image.clone(),
        build: None,
    }))
}

fn starts_unity(folder: &Path) -> bool {
    let calls = r"\b(unity_run_menu|UNITY_BEGIN|UNITY_MAIN|UnityMain)\s*\(";
    let mut sources = [".c", ".cpp", ".ino"]
        .iter()
        .flat_map(|it| files_in(folder, it));
    sources.any(|file| first_match(&file, calls).is_some())
}

/// Each folder named `test_*` is a program of its own. Without any, the whole folder is one.
fn platformio_suites(tests: &Path) -> Vec<Option<String>> {
    let is_suite = |it: &PathBuf| files::name(it).starts_with("test_") && starts_unity(it);
    let (mut suites, mut unseen) = (Vec::new(), folders_in(tests));
    while let Some(folder) = unseen.pop() {
        match is_suite(&folder) {
            true => suites.push(Some(relative(&folder, tests))),
            false if folder.is_symlink() => {}
            false => unseen.extend(folders_in(&folder)),
        }
    }
    suites.sort();
    suites.extend((suites.is_empty() && starts_unity(tests)).then_some(None));
    suites
}

/// PlatformIO builds every suite over the application's image, unless it is given another folder.
fn platformio(folder: &Path, environment: &str, suite: Option<&str>) -> Suite {
    let output = format!(".pio/unit-tests/{}", suite.unwrap_or("all"));
    let mut build = words(&["env", &format!("PLATFORMIO_BUILD_DIR={output}")]);
    build.extend(words(&["pio", "test", "--environment", environment]));
    build.extend(suite.iter().flat_map(|name| words(&["--filter", name])));
    build.extend(words(&["--without-uploading", "--without-testing"]));
    Suite {
        image: folder.join(output).join(environment).join("firmware.bin"),
        build: Some(command_line(&build)),
    }
}

impl Suite {
    fn boot(&self, folder: &Path, spell: impl Fn(&Path) -> String) -> String {
        let (image, folder) = (spell(&absolute(&self.image)), spell(&absolute(folder)));
        command_line(&words(&[
            "boot",
            &image,
            "--project",
            &folder,
            "--unit-tests",
        ]))
    }

    pub fn advice(&self, folder: &Path) -> String {
        let build = self
            .build
            .as_ref()
            .map(|it| format!("build with `{it}`, and "));
        let (build, boot) = (build.unwrap_or_default(), self.boot(folder, shown));
        format!("{build}run the unit tests with `shakedown {boot}`")
    }
}

/// Adds steps to the job of the scenarios, after the action that has installed shakedown.
pub fn add_to_github(workflow: &mut String, suites: &[Suite], folder: &Path, root: &Path) {
    let action = workflow
        .find("arguments:")
        .expect("the template runs scenarios");
    let end = action
        + workflow[action..]
            .find("\n\n")
            .expect("another job follows");
    let step = |suite: &Suite| {
        let command = format!("shakedown {}", suite.boot(folder, |it| relative(it, root)));
        let condition = "${{ !cancelled() && matrix.shard == 1 }}";
        format!(
            "\n      - run: {}\n        if: {condition}",
            shell_command(&command)
        )
    };
    workflow.insert_str(end, &String::from_iter(suites.iter().map(step)));
}

/// Adds a job for each suite, which needs what the scenarios need.
pub fn add_to_gitlab(workflow: &mut String, suites: &[Suite], folder: &Path, root: &Path) {
    for (number, suite) in (1..).zip(suites) {
        let boot = suite.boot(folder, |it| relative(it, root));
        let command = format!(".shakedown-tool/bin/shakedown {boot} --junit unit-tests.xml");
        *workflow += &format!(
            "\nunit-tests-{number}:\n  extends: scenarios\n  parallel: 1\n  script:\n    - {}\n  \
             artifacts: {{ paths: [unit-tests.xml], reports: {{ junit: unit-tests.xml }} }}\n",
            shell_command(&command)
        );
    }
}
