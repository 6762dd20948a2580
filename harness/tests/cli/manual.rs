//! The manual's examples, run as a reader would run them.

use std::fs;

use crate::init::init;
use crate::support::{PASSED, Project, Ran, firmware, repository};

/// Each block of code in a page: the words after its fence, and its text.
fn blocks(page: &str) -> Vec<(Vec<&str>, String)> {
    let blocks = page.split("\n```").skip(1).step_by(2);
    let blocks = blocks.filter_map(|block| block.split_once('\n'));
    let block = |(head, text)| (str::split(head, ' ').collect(), format!("{text}\n"));
    blocks.map(block).collect()
}

fn setting<'a>(head: &[&'a str], name: &str) -> Option<&'a str> {
    head.iter().find_map(|word| word.strip_prefix(name))
}

/// Blocks marked `file=PATH` are the reader's files, and `sh` blocks the commands. Only cargo's work
/// is left out: the image comes from the same source, built with the other firmware.
#[test]
fn the_tutorial_leads_from_an_empty_folder_to_the_example() {
    let tutorial = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let example = repository().join("examples/hello");
    let project = Project::empty();
    let image = "target/riscv32imc-unknown-none-elf/release/hello";
    project.write(image, fs::read(firmware("hello")).unwrap());
    let mut said = String::new();
    for (head, text) in blocks(&tutorial) {
        if let Some(file) = setting(&head, "file=") {
            assert_eq!(text, fs::read_to_string(example.join(file)).unwrap());
            project.write(file, text);
        } else if head == ["sh"] {
            for command in text.lines().filter_map(|it| it.strip_prefix("shakedown ")) {
                let ran = match command.split_once(' ').unwrap_or((command, "")) {
                    ("init", flags) => init(&project, flags),
                    _ => project.shakedown(&command.replace("--watch", "")),
                };
                said += &ran.exits(PASSED).stdout;
            }
        }
    }
    assert!(said.contains("2 passed"), "{said}");
    let first = "scenarios/starts.yaml";
    assert_eq!(
        project.read(first),
        fs::read_to_string(example.join(first)).unwrap()
    );
}

/// A block marked `project=DIR` is a scenario or its steps, unless `file=` names it as a flow.
#[test]
#[ignore = "needs the handheld's server in build/"]
fn the_references_examples_pass_on_the_projects_that_they_name() {
    let page = fs::read_to_string(repository().join("docs/scenarios.md")).unwrap();
    let (project, mut folders) = (Project::empty(), Vec::new());
    for (number, (head, text)) in blocks(&page).iter().enumerate() {
        let Some(folder) = setting(head, "project=") else {
            continue;
        };
        let index = folders
            .iter()
            .position(|it| *it == folder)
            .unwrap_or_else(|| {
                folders.push(folder);
                folders.len() - 1
            });
        match setting(head, "file=") {
            Some(file) => project.write(&format!("scenarios/{index}/{file}"), text),
            None => project.scenario(&format!("{index}/block-{number}"), text),
        }
    }
    assert!(!folders.is_empty());
    for (index, folder) in folders.iter().enumerate() {
        let mut run = project.command(&format!("run scenarios/{index} --no-build --update"));
        Ran::of(run.arg("--project").arg(repository().join(folder)), "").exits(PASSED);
    }
}
