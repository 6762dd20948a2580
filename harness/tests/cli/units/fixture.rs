//! A unit whose firmware has no probe, with a fixture wired to it.

use super::stand_in::StandIn;
use super::{assert_statuses, hello, lamp};
use crate::support::{BAD_INPUT, ENVIRONMENT, Project, firmware};

const STARTED: &str = "- wait-serial: Hello from the ESP32-C3\n";

/// `wires` are those on the desk, and `described` is what the bench file says of the fixture.
fn wired(project: &Project, wires: &str, described: &str) -> StandIn {
    std::fs::copy(firmware("bench-fixture"), project.path("fixture.elf")).unwrap();
    let wires = String::from_iter(wires.split(' ').map(|wire| format!(" --wire {wire}")));
    let mut unit = StandIn::start(project, "hello", &format!("--fixture fixture.elf{wires}"));
    let fixture = unit
        .console
        .line_with("fixture: /dev/")
        .replace("fixture: ", "");
    describe(project, &unit.remote, &fixture, described);
    unit
}

fn describe(project: &Project, unit: &str, fixture: &str, described: &str) {
    let text =
        format!("units.a.port = '{unit}'\n[units.a.fixture]\nport = '{fixture}'\n{described}");
    project.write("bench.toml", text);
}

/// It is called `up`, and is on GPIO6.
fn add_button_to_the_supply(project: &Project) {
    let button = r#""parts": [{ "type": "wokwi-pushbutton", "id": "up" },"#;
    project.replace("diagram.json", r#""parts": ["#, button);
    let wires = r#""connections": [["esp:6", "up:1.l", "", []], ["up:2.l", "esp:3V3.1", "", []],"#;
    project.replace("diagram.json", r#""connections": ["#, wires);
}

#[test]
fn a_fixture_presses_reads_an_led_and_cuts_the_power() {
    let project = hello();
    let steps = format!(
        "{STARTED}- expect-led: {{ led: off }}
- press: button
- expect-led: {{ led: on }}
- expect-pin: {{ part-id: esp, pin: 5, value: 1 }}
- wait-serial: 'Presses: 1'
- power: cut
- expect-led: {{ led: off }}
- power: restore
{STARTED}- press: button x2
- expect-led: {{ led: off }}
- wait-serial: 'Presses: 2'
- hold: button"
    );
    project.scenario("a", &steps);
    project.scenario(
        "b",
        &format!("{STARTED}- press: button\n- expect-led: {{ led: off }}"),
    );
    project.scenario(
        "c",
        &format!("{STARTED}- press: button\n- press: esp.reset\n{STARTED}- expect-led: led"),
    );
    let described = "wires = { 0 = 4, 1 = 5, 3 = 'RST' }\npower = { gpio = 10, cut = 'low' }";
    let _unit = wired(&project, "0=4 1=5 3=RST 10=cut-low", described);
    let expected = [
        ("passed", ""),
        ("failed", "`led` is on, not off"),
        ("failed", "`led` is off, not on"),
    ];
    for place in ["sim", "serial"] {
        let ran = project.shakedown(&format!("run --on {place} --format json"));
        assert_statuses(&ran, &expected);
    }
}

#[test]
fn a_button_to_the_supply_and_an_led_that_is_lit_by_a_low_pin() {
    let project = hello();
    project.replace("diagram.json", r#""r:2", "led:A""#, r#""r:2", "led:C""#);
    project.replace(
        "diagram.json",
        r#""led:C", "esp:GND.2""#,
        r#""led:A", "esp:3V3.1""#,
    );
    add_button_to_the_supply(&project);
    let steps = "- expect-led: led\n- power: cut\n- expect-led: { led: off }\n- power: restore\n\
        - hold: up\n- delay: 5ms\n- expect-pin: { part-id: esp, pin: 7, value: 1 }\n";
    project.scenario("a", &format!("{STARTED}{steps}- power: cut"));
    // GPIO4 of the fixture sees what GPIO3 drives.
    let described = "wires = { 1 = 5, 3 = 6, 4 = 7 }\npower = { gpio = 10, cut = 'high' }";
    let _unit = wired(&project, "1=5 3=6 4=6 10=cut-high", described);
    let ran = project.shakedown("run --on serial --format json");
    assert_statuses(&ran, &[("skipped", "would feed a unit whose power is cut")]);
}

#[test]
fn what_a_fixture_cannot_see_or_must_not_drive_never_passes() {
    let project = hello();
    add_button_to_the_supply(&project);
    let pin = |pin| format!("- expect-pin: {{ part-id: esp, pin: {pin}, value: 0 }}");
    let cases = [
        (
            "- expect-led: { led: off }".to_owned(),
            ("failed", "the pin of `led` floats"),
        ),
        (pin(5), ("failed", "the pin esp:5 floats")),
        (pin(7), ("skipped", "no fixture is wired to esp:7")),
        ("- press: up".to_owned(), ("error", "let go of its GPIO3")),
    ];
    for (number, (step, _)) in cases.iter().enumerate() {
        project.scenario(&number.to_string(), &format!("{STARTED}{step}"));
    }
    // The LED's wire is loose, and the button's is on the LED's pin, which the firmware drives low.
    let _unit = wired(&project, "3=5", "wires = { 1 = 5, 3 = 6 }");
    let ran = project.shakedown("run --on serial --format json");
    assert_statuses(&ran, &cases.map(|it| it.1));

    project.replace("bench.toml", "3 = 6", "3 = 44");
    let ran = project.shakedown("run --on serial").exits(BAD_INPUT);
    ran.says("has no pin `44`").says("bench.toml:4");
}

#[test]
#[ignore = "waits for a start that never comes"]
fn a_power_switch_that_is_not_wired_is_found_out() {
    let project = hello();
    project.scenario("a", "- power: cycle");
    let _unit = wired(
        &project,
        "10=cut-high",
        "power = { gpio = 7, cut = 'high' }",
    );
    let ran = project.shakedown("run --on serial").exits(ENVIRONMENT);
    ran.says("did not start anew after its power was cut and restored");
}

#[test]
fn a_board_with_other_firmware_is_no_fixture() {
    let project = lamp();
    project.scenario("a", "- press: button");
    let other = StandIn::start(&project, "lamp", "");
    describe(&project, "COM3", &other.pty, "wires = { 4 = 9 }");
    let ran = project.shakedown("run --on serial").exits(ENVIRONMENT);
    ran.says("does not answer as a fixture");
}
