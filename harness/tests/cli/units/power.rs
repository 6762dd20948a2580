//! A unit's supply, switched by commands.

use super::stand_in::{Running, StandIn};
use super::{SWITCH_ON, assert_statuses, lamp_on_uart};
use crate::support::{ENVIRONMENT, PASSED, Project};

const SWITCH: &str = "{ cut = ['rm', 'on'], restore = ['touch', 'on'] }";

fn bench(project: &Project, port: &str, power: &str) {
    project.write(
        "bench.toml",
        format!("[units.lamp]\nport = '{port}'\npower = {power}"),
    );
}

#[test]
fn the_port_goes_away_with_the_power_and_comes_back() {
    let project = lamp_on_uart();
    let cycle = "- power: cycle\n- wait-serial: The lamp is off\n- expect-led: { led: off }\n";
    project.scenario("a", &format!("{SWITCH_ON}{cycle}{SWITCH_ON}- power: cut"));
    // It has no power at first, as after a run that was killed.
    let board = StandIn::start(&project, "lamp", "--power-file on");
    bench(&project, &board.remote, SWITCH);
    let ran = project.shakedown("run --on serial --deny-skips --verbose");
    ran.exits(PASSED).says("reset once more");
    assert!(project.path("on").exists());
}

#[test]
fn an_adapter_with_its_own_supply_hears_the_unit_start() {
    let project = lamp_on_uart();
    project.scenario("a", "- power: cut\n- faults: stop\n- wait-serial: POWERON");
    project.scenario("b", "- power: cut\n- expect-no-text: ERROR");
    project.scenario("c", "- power: { cut-at-flash: 1 }");
    let board = StandIn::start(&project, "lamp", "--power-file on");
    bench(&project, &board.pty, SWITCH);
    let ran = project.shakedown("run --on serial --format json");
    let expected = [
        ("passed", ""),
        ("skipped", "is not running"),
        ("skipped", "at a flash operation"),
    ];
    assert_statuses(&ran, &expected);
    assert!(!ran.stdout.contains("reset once more"));
}

#[test]
fn a_switch_that_fails_or_does_nothing_is_a_fault_of_the_bench() {
    let project = lamp_on_uart();
    project.scenario("a", "- power: cycle");
    let board = StandIn::start(&project, "lamp", "");
    bench(
        &project,
        &board.pty,
        "{ cut = ['sh', '-c', 'echo no $0; false', 'hub'], restore = ['true'] }",
    );
    let ran = project.shakedown("run --on serial").exits(ENVIRONMENT);
    ran.says("could not be cut").says("sh -c").says("no hub");

    bench(
        &project,
        &board.pty,
        "{ cut = ['true'], restore = ['true'] }",
    );
    let ran = project.shakedown("run --on serial").exits(ENVIRONMENT);
    ran.says("switch only the data lines");
}

#[test]
fn a_scenario_that_cuts_the_power_gets_the_unit_that_has_a_switch() {
    let project = lamp_on_uart();
    project.scenario("a", "- power: cycle\n- wait-text: The lamp is off");
    let plain = StandIn::start(&project, "lamp", "--mac 24:0a:c4:00:00:01");
    let switched = StandIn::start(&project, "lamp", "--power-file on");
    let (plain, switched) = (&plain.pty, &switched.pty);
    let units =
        format!("[units]\na.port = '{plain}'\nb = {{ port = '{switched}', power = {SWITCH} }}");
    project.write("bench.toml", units);
    let ran = project.shakedown("run --on serial --deny-skips");
    ran.exits(PASSED).says("1 passed");
}

#[test]
fn ctrl_c_gives_a_unit_its_power_and_its_flash_back() {
    let project = lamp_on_uart();
    project.scenario("a", "- power: cut\n- delay: 100s");
    let board = StandIn::start(&project, "", "--power-file on");
    bench(&project, &board.remote, SWITCH);
    let mut run = Running::start(&project, "run --on serial --verbose");
    run.line_with("- delay: 100s");
    run.interrupt();
    run.finish().exits(130);
    assert!(board.holds(&vec![0xff; 1 << 20]));
}
