//! The manual's examples, run as a reader would run them.

use std::fs;

use regex::Regex;
use shakedown_sim::Firmware;

use crate::battery::{ASLEEP, sleeper};
use crate::bluetooth::{PAIRED, provision};
use crate::device_server::{AT_HOME, HOSTING, talker};
use crate::init::init;
use crate::parts::{choose, desk};
use crate::support::{PASSED, Project, Ran, firmware, repository};

/// Each block of code in a page: the words after its fence, and its text.
pub fn blocks(page: &str) -> Vec<(Vec<&str>, String)> {
    let blocks = page.split("\n```").skip(1).step_by(2);
    let blocks = blocks.filter_map(|block| block.split_once('\n'));
    let block = |(head, text)| (str::split(head, ' ').collect(), format!("{text}\n"));
    blocks.map(block).collect()
}

pub fn page(name: &str) -> String {
    fs::read_to_string(repository().join("docs").join(name)).unwrap()
}

/// The pages that define steps.
fn reference() -> String {
    [
        "scenarios",
        "faults",
        "device-server",
        "battery",
        "bluetooth",
    ]
    .map(|it| page(&format!("{it}.md")))
    .concat()
}

fn setting<'a>(head: &[&'a str], name: &str) -> Option<&'a str> {
    head.iter().find_map(|word| word.strip_prefix(name))
}

/// Blocks marked `file=PATH` are the reader's files, and `sh` blocks the commands. Only cargo's work
/// is left out: the image comes from the same source, built with the other firmware.
#[test]
fn the_tutorial_leads_from_an_empty_folder_to_the_example() {
    let tutorial = page("tutorial.md");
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
    let pages = reference();
    let (project, mut folders) = (Project::empty(), Vec::new());
    for (number, (head, text)) in blocks(&pages).iter().enumerate() {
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

/// A board with the parts that an example names, and the steps that lead up to the example.
fn prepared(name: &str) -> (Project, String) {
    let told =
        |letter, bytes| format!("{}- write-serial: {bytes}\n- delay: 50ms\n", choose(letter));
    match name {
        "strip" => (
            desk(
                "one=neopixel strip=led-strip,pixels=4",
                "one:DIN-0 one:DOUT-strip:DIN one:VDD-5V.1 strip:VDD-5V.1 one:VSS-GND.1 strip:VSS-GND.1",
            ),
            told('n', "[64, 32, 0]"),
        ),
        "motors" => (
            desk(
                "servo1=servo relay1=relay-module",
                "servo1:PWM-2 servo1:V+-5V.1 servo1:GND-GND.1 relay1:IN-0 relay1:VCC-3V3.1 relay1:GND-GND.1",
            ),
            told('p', "[200, 0, 15]"),
        ),
        "sensor" => (desk("imu=mpu6050", ""), String::new()),
        "touch" => {
            let project = desk("lcd=ili9341", "");
            project.replace("diagram.json", "wokwi-ili9341", "board-ili9341-cap-touch");
            (project, String::new())
        }
        "sleeper" => (sleeper(), ASLEEP.into()),
        "station" => (talker(), AT_HOME.into()),
        "portal" => (talker(), HOSTING.into()),
        "provision" => (provision(), String::new()),
        "provisioned" => (provision(), PAIRED.into()),
        "crashes" => (
            Project::bare("faults"),
            "- wait-serial: 'faults: ready'\n".into(),
        ),
        _ => panic!("there is no desk `{name}`"),
    }
}

/// A block marked `desk=NAME` needs parts or firmware that no project has.
#[test]
fn the_references_other_examples_pass_on_their_desks_and_none_is_left_out() {
    for (head, text) in blocks(&reference()) {
        if head[0] == "yaml" && setting(&head, "project=").is_none() {
            let name = setting(&head, "desk=");
            let (project, opening) =
                prepared(name.unwrap_or_else(|| panic!("nothing runs\n{text}")));
            project.run(&(opening + &text)).exits(PASSED);
        }
    }
}

/// A redirection is left out, and so is a command that goes on until a person ends it.
#[test]
#[ignore = "boots a board some twenty times"]
fn the_references_commands_pass() {
    let endless = [
        "shakedown play",
        "--browser",
        "shakedown boot build/app.elf",
        "--watch",
    ];
    let pages = page("command-line.md") + &page("ci.md");
    let mut count = 0;
    for (_, text) in blocks(&pages).iter().filter(|(head, _)| head == &["sh"]) {
        let project = Project::tally();
        let image = firmware("tally");
        project.write("build/app.elf", fs::read(&image).unwrap());
        project.write("firmware/app.elf", fs::read(&image).unwrap());
        let merged = Firmware::load(&firmware("echo")).unwrap().to_bytes();
        project.write("merged.bin", merged);
        project.scenario("login", "tags: [smoke]\nsteps:\n- wait-text: Count");
        for line in text
            .lines()
            .filter(|line| !endless.iter().any(|it| line.contains(it)))
        {
            let line = line.split(['>', '#']).next().unwrap();
            let arguments = line.strip_prefix("shakedown ").expect(line);
            project.shakedown(arguments).exits(PASSED);
            count += 1;
        }
    }
    assert!(count > 15, "only {count} commands were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
        words.replace(is_dropped, "").replace(' ', "-")
    };
    let folders = [".", "docs", "docs/games"].map(|it| fs::read_dir(repository().join(it)));
    let files = folders.into_iter().flat_map(Result::unwrap);
    let files = files.map(|entry| entry.unwrap().path());
    let mut broken = Vec::new();
    for page in files.filter(|file| file.extension().is_some_and(|it| it == "md")) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = match &found[1] {
                "" => page.clone(),
                path => page.with_file_name("").join(path),
            };
            let text = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            let is_there = |name: regex::Match| headings.any(|it| anchor(it) == name.as_str());
            if !target.exists() || !found.get(2).is_none_or(is_there) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
