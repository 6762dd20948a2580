//! `shakedown boot` with Unity's and ztest's tests. The `recite` firmware speaks for both.

mod automatic;
mod init;
mod menu;

use std::fs;

use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran, firmware};

/// What an image with Unity holds, whether or not it is printed.
const UNITY: &str = "\0 Tests \0 Failures \0 Ignored \0";
const ZTEST: &str = "\0PROJECT EXECUTION %s\n\0";

fn image(script: &str) -> Vec<u8> {
    let mut elf = fs::read(firmware("recite")).unwrap();
    let place = memchr::memmem::find(&elf, &[b'~'; 8192]).unwrap();
    assert!(script.len() < 8192);
    elf[place..][..=script.len()].copy_from_slice(format!("{script}\0").as_bytes());
    elf
}

fn reciting(script: &str) -> Project {
    let project = Project::empty();
    project.write("app.elf", image(script));
    project
}

fn boot(project: &Project, flags: &str) -> Ran {
    project.shakedown(&format!("boot app.elf {flags}"))
}

fn summary(tests: usize, failures: usize, ignored: usize) -> String {
    let word = if failures == 0 { "OK" } else { "FAIL" };
    format!(
        "\n-----------------------\n{tests} Tests {failures} Failures {ignored} Ignored \n{word}\n"
    )
}

/// Each test's name and verdict.
fn verdicts(ran: &Ran) -> Vec<String> {
    let lines = ran.stdout.lines().filter_map(|it| it.strip_prefix("test "));
    let verdicts = lines.filter_map(|it| it.split_once(" ... "));
    Vec::from_iter(verdicts.map(|(name, word)| format!("{name}: {word}")))
}

/// Each test case's name, with the kind and the message of what it holds.
fn junit(project: &Project) -> Vec<String> {
    let xml = project.read("out.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let describe = |case: roxmltree::Node| {
        let kinds = ["failure", "skipped", "error"];
        let status = case
            .children()
            .find(|it| kinds.contains(&it.tag_name().name()));
        let status = status.map_or(String::new(), |it| {
            let message = it.attribute("message").unwrap_or_default();
            format!(", {}: {message}", it.tag_name().name())
        });
        format!("{}{status}", case.attribute("name").unwrap())
    };
    let cases = document
        .descendants()
        .filter(|it| it.has_tag_name("testcase"));
    cases.map(describe).collect()
}

#[test]
fn an_image_without_tests_is_no_pass() {
    let project = reciting("hello");
    for flags in ["--junit out.xml", "--tag a"] {
        boot(&project, flags)
            .exits(BAD_INPUT)
            .says("there are no tests");
    }
    boot(&project, "--unit-tests --timeout 1s")
        .exits(FAILED)
        .says("timed out after 10s: the firmware printed no menu and no result");
    boot(&project, "--timeout 1s").exits(PASSED).says("hello");
}

#[test]
fn embedded_tests_take_junit_and_can_be_required_too() {
    let project = Project::empty();
    project.write("app.elf", fs::read(firmware("verdicts")).unwrap());
    boot(&project, "talkative hanging wired --junit out.xml").exits(FAILED);
    let cases = [
        "tests::bad_by_hanging, failure: timed out after 2s",
        "tests::good_and_talkative",
        "tests::wired, skipped: ",
    ];
    assert_eq!(junit(&project), cases);
    boot(&project, "nothing").exits(PASSED);
    boot(&project, "nothing --unit-tests").exits(FAILED);
}
