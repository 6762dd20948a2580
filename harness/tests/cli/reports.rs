//! Choosing scenarios, and the forms that the results take.

use insta::assert_snapshot;
use regex::Regex;
use serde_json::json;

use crate::support::{FAILED, PASSED, Project};

fn project() -> Project {
    let project = Project::bare("faults");
    project.scenario("a", "name: Alpha\ntags: [one]\nsteps: [delay: 2ms]");
    project.scenario("b", "name: Beta\ntags: [two]\nsteps: [delay: 1ms]");
    let failing = "name: <Gamma> & co\ntags: [two]\nsteps: [{ wait-serial: ']]>', timeout: 0s }]";
    project.scenario("more/c", failing);
    project
}

#[test]
fn plain_lines_end_with_a_count_and_the_failures() {
    assert_snapshot!(project().shakedown("run --jobs 1").exits(FAILED).text());
}

#[test]
fn tags_filters_paths_and_shards_select() {
    let project = project();
    let names = |arguments: &str| {
        let ran = project.shakedown(&format!("run --jobs 1 --format json {arguments}"));
        let started = ran.events("scenario-started");
        json!(
            started
                .iter()
                .map(|event| &event["name"])
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(names("--tag two"), json!(["Beta", "<Gamma> & co"]));
    assert_eq!(names("--tag two --filter BET"), json!(["Beta"]));
    assert_eq!(names("scenarios/more"), json!(["<Gamma> & co"]));
    assert_eq!(names("--shard 1/2"), json!(["Alpha", "<Gamma> & co"]));
    assert_eq!(names("--shard 2/2"), json!(["Beta"]));
    assert_eq!(names("--shard 4/4"), json!([]));
}

#[test]
fn json_has_one_event_a_line() {
    let ran = project().shakedown("run --format json --jobs 1 --seed 5");
    let mut events = ran.exits(FAILED).all_events();
    events.retain(|event| event["event"] != "console");
    let mut lines = String::new();
    for mut event in events {
        for key in ["wall_ms", "unmodelled"] {
            event.get_mut(key).map(serde_json::Value::take);
        }
        lines += &format!("{event}\n");
    }
    assert_snapshot!(lines);
}

#[test]
fn junit_keeps_text_as_text() {
    let project = project();
    project.shakedown("run --junit out/all.xml").exits(FAILED);
    let xml = project.read("out/all.xml");
    let times = Regex::new(r#" time="[\d.]+""#).unwrap();
    assert_snapshot!(times.replace_all(&xml, ""));
}

#[test]
fn the_command_in_a_failure_repeats_it_from_the_same_folder() {
    let project = project();
    let in_subfolder = |arguments: &str| {
        let mut command = project.command(arguments);
        crate::support::Ran::of(command.current_dir(project.path("scenarios/more")), "")
    };
    let ran = in_subfolder("run --seed 9").exits(FAILED);
    let (_, rest) = ran.stdout.split_once("again: shakedown ").unwrap();
    let again = in_subfolder(rest.lines().next().unwrap()).exits(FAILED);
    again.says("running 1 scenario with seed 9");
}

#[test]
fn verbose_shows_steps_and_the_console() {
    let ran = project().shakedown("run -v --tag one").exits(PASSED);
    ran.says("0.000 board - delay: 2ms")
        .says("board | ESP-ROM:esp32c3");
}
