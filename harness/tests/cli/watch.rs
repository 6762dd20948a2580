//! `shakedown run --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use crate::support::{BAD_INPUT, Project, firmware};

const PATIENCE: Duration = Duration::from_secs(60);

struct Watching {
    shakedown: Child,
    remarks: Receiver<String>,
}

impl Watching {
    fn start(project: &Project, arguments: &str) -> Self {
        let mut command = project.command(arguments);
        let mut shakedown = command.stdout(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(shakedown.stderr.take().unwrap()).lines();
        let (sender, remarks) = mpsc::channel();
        thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(it))
        });
        Self { shakedown, remarks }
    }

    /// What it says until it next waits for a change.
    fn round(&self) -> String {
        let mut said = String::new();
        while !said.contains("watching for changes") {
            said += &self.remarks.recv_timeout(PATIENCE).expect(&said);
            said += "\n";
        }
        said
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        _ = self.shakedown.kill();
        _ = self.shakedown.wait();
    }
}

#[cfg(unix)]
#[test]
fn each_change_builds_and_runs_once_and_no_error_ends_the_watch() {
    let project = Project::bare("echo").configured("[shakedown]\nbuild = ['sh', 'make.sh']");
    project.write("make.sh", "echo built >> builds.log");
    project.scenario("test", "- wait-serial: ready");
    let watching = Watching::start(&project, "run --watch --junit results.xml");
    assert!(watching.round().contains("passed; watching"));

    project.scenario("test", "- wiat-serial: ready");
    let said = watching.round();
    assert!(said.contains("scenarios/test.yaml changed"), "{said}");
    assert!(said.contains("unknown step") && said.contains("failed;"));

    project.scenario("test", "- wait-serial: rea");
    assert!(watching.round().contains("passed; watching"));
    project.write("src/main.c", "");
    assert!(watching.round().contains("src/main.c changed"));
    assert_eq!(project.read("builds.log"), "built\n".repeat(3));
}

#[test]
fn an_image_that_is_built_by_other_means_is_watched_too() {
    let project = Project::bare("echo");
    project.set_firmware("build/app.elf".as_ref());
    project.scenario("test", "- wait-serial: ready");
    let watching = Watching::start(&project, "run --watch");
    assert!(watching.round().contains("failed; watching"));
    project.write("build/next", fs::read(firmware("echo")).unwrap());
    fs::rename(project.path("build/next"), project.path("build/app.elf")).unwrap();
    assert!(watching.round().contains("passed; watching"));

    let ran = project.shakedown("run --watch --watch-path nowhere");
    ran.exits(BAD_INPUT).says("no file or folder nowhere");
}
