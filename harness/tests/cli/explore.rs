//! `shakedown explore`, on firmware whose troubles are known.

use serde_json::{Value as Json, json};

use crate::displays::{asking_for, touch_screen};
use crate::parts::{choose, desk};
use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran, TALLY_READY};

const AT_THE_NAME: &str = "- wait-text: Wi-Fi ready\n- press: ok\n- wait-text: 0/10\n";

/// The handheld, which sleeps while it waits, with OK as its only button. That button adds a letter
/// to the name, or if held erases one.
fn one_button(is_connected: bool) -> Project {
    let project = Project::wired("handheld", "diagram.json");
    let mut diagram: Json = project.read("diagram.json").parse().unwrap();
    for list in ["parts", "connections"] {
        let is_gone = |text: String| text.contains("\"keypad") || text.contains("\"next");
        let list = diagram[list].as_array_mut().unwrap();
        list.retain(|item| !is_gone(item.to_string()));
    }
    let wires = diagram["connections"].as_array_mut().unwrap();
    wires.extend(is_connected.then(|| json!(["ok:2.l", "esp:GND.6", "", []])));
    project.write("diagram.json", diagram.to_string());
    project
}

fn start(project: &Project, steps: &str, explore: &str) {
    let text = format!("steps:\n{steps}explore: {explore}\n");
    project.write("scenarios/start.yaml", text);
}

/// The text of the one finding, which must fail under `run` as `saying` says.
#[track_caller]
fn finding(project: &Project, saying: &str) -> String {
    let [file] = &project.list("findings")[..] else {
        panic!("expected one finding: {:?}", project.list("findings"));
    };
    let ran = project.shakedown(&format!("run findings/{file}"));
    ran.exits(FAILED).says(saying);
    project.read(&format!("findings/{file}"))
}

fn without_times(ran: &Ran) -> Vec<Json> {
    let mut events = ran.all_events();
    events.iter_mut().for_each(|it| it["wall_ms"] = Json::Null);
    events
}

#[test]
fn a_broken_invariant_is_shrunk_to_the_presses_that_it_needs_on_any_number_of_threads() {
    let project = one_button(true);
    project.write(
        "scenarios/flows/small.yaml",
        "steps: [{ name: it stays small, expect-no-text: '4/10' }]",
    );
    start(
        &project,
        AT_THE_NAME,
        "{ always: [use: flows/small.yaml], faults: [] }",
    );
    let explore = |jobs| {
        let ran = project.shakedown(&format!("explore --runs 4 --format json --jobs {jobs}"));
        without_times(&ran.exits(FAILED))
    };
    assert_eq!(explore(1), explore(3));
    let expected = r#"name: "broken invariant: it stays small"
after: "../scenarios/start.yaml"
steps:
  - press: ok x4
  - use: "../scenarios/flows/small.yaml"
"#;
    assert_eq!(finding(&project, "the screen shows \"4/10\""), expected);
}

#[test]
fn crashes_need_no_invariant_and_each_is_reported_once() {
    let project = Project::bare("faults");
    let moves = ["hello", "panic", "exception"].map(|word| format!(r#"write-serial: "{word}\n""#));
    let explore = format!("{{ moves: [{}], faults: [] }}", moves.join(", "));
    start(&project, "- wait-serial: ready\n- delay: 10ms\n", &explore);
    let ran = project.shakedown("explore --runs 12 --keep-going --format json");
    let shrunk = ran.exits(FAILED).events("shrunk");
    let mut titles: Vec<_> = shrunk
        .iter()
        .map(|it| it["title"].as_str().unwrap())
        .collect();
    titles.sort();
    assert!(
        matches!(titles[..], [trap, panic] if trap.starts_with("CPU exception")
            && panic.starts_with("the firmware panicked at faults.rs:")),
        "{titles:?}"
    );
    for event in &shrunk {
        assert_eq!(
            (&event["steps"], &event["repeats"]),
            (&2.into(), &true.into())
        );
    }
}

#[test]
fn a_stack_overflow_is_found() {
    let project = Project::bare("faults");
    let explore = r#"{ moves: [write-serial: "overflow\n"], faults: [] }"#;
    start(&project, "- wait-serial: ready\n- delay: 10ms\n", explore);
    project.shakedown("explore --runs 4").exits(FAILED);
    finding(&project, "a write to the main stack's guard");
}

#[test]
fn a_sensor_is_moved_to_the_end_of_its_range() {
    let project = desk("h=hx711", "h:VCC-3V3.1 h:GND-GND.1 h:SCK-0 h:DT-1");
    let explore = "{ always: [expect-no-serial: { text: 'load: -' }], faults: [] }";
    start(&project, &choose('h'), explore);
    project.shakedown("explore --runs 4").exits(FAILED);
    let text = finding(&project, "the console printed");
    assert!(text.contains("control: load, value: -"), "{text}");
}

#[test]
fn a_touch_screen_is_tapped_and_its_controller_made_to_fail() {
    let steps = asking_for("touch") + "- wait-serial: 'touch: ready'\n";
    let found = |explore, saying| {
        let project = touch_screen();
        start(&project, &steps, explore);
        project.shakedown("explore --runs 20").exits(FAILED);
        finding(&project, saying)
    };
    let explore = "{ always: [expect-no-serial: { text: at 220 }], faults: [] }";
    let text = found(explore, "the console printed");
    assert!(text.contains("- touch: { part-id: it, x: 220,"), "{text}");
    // The firmware takes it for granted that the controller answers.
    let text = found("{ faults: [i2c] }", "the firmware panicked");
    assert!(text.contains("- i2c: { part: it, fault: "), "{text}");
}

#[test]
fn a_flow_that_fails_after_a_fault_keeps_that_fault() {
    let project = one_button(true);
    let finally =
        "{ name: it boots once, expect-no-serial: { regex: '(?s)ESP-ROM.*wifi: on.*ESP-ROM' } }";
    start(
        &project,
        AT_THE_NAME,
        &format!("{{ finally: [delay: 500ms, {finally}], faults: [power] }}"),
    );
    let ran = project.shakedown("explore --runs 30").exits(FAILED);
    ran.says("FOUND no recovery from faults: it boots once");
    let text = finding(&project, "the console printed");
    assert!(
        text.contains("steps:\n  - power: cycle\n  - delay: 500ms\n  - name:"),
        "{text}"
    );
}

#[test]
fn a_screen_that_never_answers_is_found_unless_it_may() {
    let project = one_button(false);
    project.shakedown("explore --runs 1").exits(FAILED);
    let text = finding(&project, "the screen has stopped answering");
    assert!(
        text.ends_with("steps:\n  - delay: 1s\n  - expect-responsive: true\n"),
        "{text}"
    );
    start(&project, "- delay: 100ms\n", "{ responsive: false }");
    project
        .shakedown("explore --runs 1")
        .exits(PASSED)
        .says("0 findings");
}

#[test]
fn the_server_is_checked_and_what_lies_outside_the_bounds_is_not() {
    let project = Project::bare("fetch").with_server();
    let explore = |within: &str| {
        let always = "expect-no-reply: { text: token, path: /users }";
        let moves = "http: { path: /users, json: { name: eve } }";
        let explore = format!("{{ always: [{always}], moves: [{moves}], within: [{within}] }}");
        start(&project, "- wait-serial: hello, board\n", &explore);
        project.shakedown("explore --runs 6")
    };
    explore("expect-sql: { query: select name from users, rows: [] }").exits(PASSED);
    explore("").exits(FAILED).says("shrunk to 2 steps");
    finding(&project, "a reply of the server has \"token\"");
}

#[test]
fn shards_share_the_runs_and_make_other_moves() {
    let project = Project::bare("faults");
    let shard = |number| {
        let ran = project.shakedown(&format!(
            "explore --runs 3 --shard {number}/2 --format json"
        ));
        ran.exits(PASSED).events("exploration-finished").remove(0)
    };
    let (first, second) = (shard(1), shard(2));
    assert_eq!((&first["runs"], &second["runs"]), (&2.into(), &1.into()));
    assert_ne!(first["depth"], second["depth"]);
}

#[test]
fn slips_in_invariants_are_named_by_check() {
    let project = Project::tally();
    for (explore, error) in [
        ("{ allways: [] }", "unknown key `allways`"),
        ("{ always: [press: button] }", "may only look"),
        (
            "{ within: [{ expect-text: a, timeout: 1s }] }",
            "may only look",
        ),
        ("{ finally: [snapshot-screen: a] }", "keeps no snapshots"),
        ("{ faults: [gremlins] }", "`gremlins`"),
    ] {
        start(&project, TALLY_READY, explore);
        project.shakedown("check").exits(BAD_INPUT).says(error);
    }
}

#[test]
fn a_scenario_goes_on_after_another_without_its_snapshots() {
    let project = Project::tally();
    project.scenario(
        "first",
        &format!("{TALLY_READY}- press: button\n- snapshot-screen: one"),
    );
    let second = "after: first.yaml\nsteps: [press: button, expect-text: 'Count: 2']";
    project.run(second).exits(PASSED);
    let ran = project.run("after: test.yaml\nsteps: [press: button]");
    ran.exits(BAD_INPUT).says("follows itself");
    let ran = project.run(&format!("boards: [a]\n{second}"));
    ran.exits(BAD_INPUT).says("`boards` cannot go with `after`");
}
