//! Firmware that goes wrong.

use insta::assert_snapshot;

use crate::support::{FAILED, PASSED, Project, Ran};

fn provoke(fault: &str) -> String {
    format!("- wait-serial: 'faults: ready'\n- write-serial: \"{fault}\\n\"\n")
}

fn unexpected(fault: &str) -> Ran {
    let steps = provoke(fault) + "- wait-serial: all is well\n  timeout: 500ms";
    Project::bare("faults").run(&steps).exits(FAILED)
}

#[test]
fn a_panic_fails_at_once_and_names_its_function() {
    assert_snapshot!(unexpected("panic").text());
}

#[test]
fn an_exception_fails_at_once_and_names_its_function() {
    assert_snapshot!(unexpected("exception").text());
}

#[test]
fn a_watchdog_reset_fails_at_once_and_names_the_function_that_starved_it() {
    assert_snapshot!(unexpected("watchdog").text());
}

#[test]
fn a_hang_names_the_polled_register_and_the_function() {
    assert_snapshot!(unexpected("hang").text());
}

#[test]
fn expected_resets_pass() {
    let steps = [
        provoke("watchdog") + "- expect-reset: watchdog\n",
        provoke("rtc-watchdog") + "- delay: 150ms\n- expect-reset\n",
        provoke("reset") + "- expect-reset: any\n",
        provoke("reset"),
        provoke("panic") + "- expect-reset: panic\n- power: cycle\n",
        provoke("exception") + "- expect-reset: exception\n",
    ];
    Project::bare("faults").run(&steps.concat()).exits(PASSED);
}

#[test]
fn another_crash_than_the_expected_one_fails() {
    let steps = provoke("panic") + "- expect-reset: watchdog";
    let ran = Project::bare("faults").run(&steps).exits(FAILED);
    ran.says("the firmware panicked")
        .says("expected: a watchdog reset");
}

#[test]
fn a_crash_fails_if_the_step_that_expects_it_never_runs() {
    let rest = "- delay: 200ms
- repeat: { until: { wait-serial: PANIC }, max: 1, steps: [expect-reset: panic] }";
    let ran = Project::bare("faults").run(&(provoke("panic") + rest));
    ran.exits(FAILED).says("the firmware panicked");
}

#[test]
fn a_crash_on_another_board_names_that_board() {
    let head = "boards: [calm, wild]\nsteps:\n- delay: 200ms\n";
    let steps = "- { write-serial: \"panic\\n\", board: wild }\n- delay: 1min";
    let ran = Project::bare("faults").run(&format!("{head}{steps}"));
    ran.exits(FAILED).says("on the board `wild`, at 2");
}

#[test]
fn the_project_chooses_the_text_that_fails() {
    let project = Project::bare("faults").configured("[shakedown]\nfail-on = ['no such']");
    project
        .run(&(provoke("panic") + "- delay: 200ms"))
        .exits(PASSED);
    let ran = project.run(&(provoke("typo") + "- delay: 200ms"));
    ran.exits(FAILED)
        .says("the firmware printed `no such`, which is in `fail-on`");
}
