//! Mistakes that are found before anything runs.

use std::fs;

use insta::assert_snapshot;

use crate::support::{BAD_INPUT, PASSED, Project, firmware};

/// `run` and `check` must agree, and no scenario may start.
fn refusal(project: &Project) -> String {
    let ran = project.shakedown("run").exits(BAD_INPUT);
    assert_eq!(ran.stdout, "");
    let checked = project.shakedown("check").exits(BAD_INPUT);
    assert_eq!(checked.stderr, ran.stderr);
    ran.text()
}

fn refusal_of(text: &str) -> String {
    let project = Project::tally();
    project.scenario("test", text);
    refusal(&project)
}

fn refusal_of_image(bytes: Option<&[u8]>) -> String {
    let project = Project::tally();
    project.scenario("test", "- delay: 1s");
    project.set_firmware("app.elf".as_ref());
    bytes.inspect(|bytes| project.write("app.elf", bytes));
    refusal(&project)
}

#[test]
fn a_mistyped_step() {
    assert_snapshot!(refusal_of("- delay: 1s\n- wait-txet: Hello"));
}

#[test]
fn an_unknown_part() {
    assert_snapshot!(refusal_of("- press: buton"));
}

#[test]
fn an_unknown_board() {
    let text = "boards: [jan, ada]\nsteps:\n  - press: button\n    board: adda";
    assert_snapshot!(refusal_of(text));
}

#[test]
fn all_slips_in_a_scenario_are_reported_together() {
    assert_snapshot!(refusal_of(
        "
        - delay: 500
        - press: led
        - keys: 12
        - wait-text: { text: Ready, timeout: 5s }
        - wait-serial: { regex: '(' }
        - expect-color: { x: 240, y: 0, color: red }
        - expect-pin: { part-id: esp, pin: 77, value: 1 }
        - set-control: { part-id: button, control: presed, value: 1 }
        - snapshot-screen: ../outside
        - expect-sql: { query: select 1, rows: [[1]] }
        - expect-text: ${nobody}
        - power: off
        - wifi: dorp
        - touch: { part-id: lcd, x: 1, y: 1 }
        - use: flows/none.yaml
        - use: test.yaml
          with: 3
        - repeat: { until: { expect-led: led }, steps: [press: button] }"
    ));
}

#[test]
fn broken_yaml() {
    assert_snapshot!(refusal_of("- wait-text: Count: 1"));
}

#[test]
fn a_missing_image() {
    assert_snapshot!(refusal_of_image(None));
}

#[test]
fn a_truncated_image() {
    let image = fs::read(firmware("tally")).unwrap();
    assert_snapshot!(refusal_of_image(Some(&image[..5000])));
}

#[test]
fn an_image_for_another_chip() {
    const MACHINE: usize = 18;
    const XTENSA: u8 = 94;
    let mut image = fs::read(firmware("tally")).unwrap();
    image[MACHINE] = XTENSA;
    assert_snapshot!(refusal_of_image(Some(&image)));
}

#[test]
fn a_mistyped_key_in_the_project_file() {
    let project = Project::tally().configured("[shakedown]\nscenario = 'tests'");
    assert_snapshot!(refusal(&project));
}

#[test]
fn a_run_that_selects_nothing_is_refused() {
    let project = Project::tally();
    let refused = |arguments| project.shakedown(arguments).exits(BAD_INPUT);
    refused("run").says("no scenario is selected");
    project.scenario("test", "tags: [smoke]\nsteps: [delay: 1ms]");
    refused("run --tag smoek").says("did you mean `smoke`?");
    refused("run --filter login").says("none has `login`");
    refused("run nothing.yaml").says("there is no file or folder nothing.yaml");
    refused("run --shard 3/2").says("K from 1 to N");
}

#[test]
fn check_runs_nothing() {
    let table = "[shakedown]\nbuild = ['no-such-build']\nserver.command = ['no-such', '{port}']";
    let project = Project::tally().configured(table);
    project.scenario("test", "- expect-text: never shown");
    let ran = project.shakedown("check").exits(PASSED);
    ran.says("no errors in the project and 1 scenario");
}
