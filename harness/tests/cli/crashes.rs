//! Firmware that goes wrong.

use insta::assert_snapshot;

use crate::support::{FAILED, PASSED, Project, Ran, firmware};

fn provoke(fault: &str) -> String {
    let line = serde_json::json!(format!("{fault}\n"));
    format!("- wait-serial: 'faults: ready'\n- write-serial: {line}\n")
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
fn the_project_adds_to_the_texts_that_fail() {
    let project = Project::bare("faults").configured("[shakedown]\nfail-on = ['no such']");
    let ran = project.run(&(provoke("panic") + "- delay: 200ms"));
    ran.exits(FAILED).says("put `expect-reset: panic` after");
    let ran = project.run(&(provoke("typo") + "- delay: 200ms"));
    ran.exits(FAILED)
        .says("the firmware printed `no such`, which is in `fail-on`");
}

/// What the fixture is told, what `expect-reset` calls that, and its headline.
const CRASHES: [(&str, &str, &str); 12] = [
    ("overflow", "exception", "stack overflow"),
    (
        "watchdog",
        "watchdog",
        "the board was reset: TIMG0 watchdog",
    ),
    ("late", "watchdog", "the TIMG0 watchdog was not fed in time"),
    (
        "too-late",
        "watchdog",
        "the TIMG0 watchdog was not fed in time",
    ),
    ("silent-reboot", "panic", "the firmware panicked"),
    ("halt", "panic", "the firmware halted"),
    (
        ">E (5) task_wdt: Task watchdog got triggered.",
        "watchdog",
        "the task watchdog timed out",
    ),
    (">Core  0 register dump:", "panic", "the firmware panicked"),
    (
        ">E: >>> ZEPHYR FATAL ERROR 4: Kernel panic",
        "panic",
        "a fatal error in Zephyr",
    ),
    (
        ">thread 'main' panicked at src/main.rs:3:5:",
        "panic",
        "the firmware panicked",
    ),
    (
        ">Unhandled exception in thread started by <function>",
        "panic",
        "an uncaught Python exception",
    ),
    (
        ">Traceback (most recent call last):|OSError: 19|MicroPython|Type \"help()\"",
        "panic",
        "an uncaught Python exception",
    ),
];

#[test]
fn each_crash_fails_run_and_boot_alike_and_is_allowed_by_one_step() {
    let project = Project::bare("faults");
    let boot = format!("boot {} --timeout 1s", firmware("faults").display());
    for (fault, kind, headline) in CRASHES {
        let headline = format!("error: {headline}");
        let ran = project.run(&(provoke(fault) + "- delay: 500ms"));
        ran.exits(FAILED).says(&headline);
        let ran = Ran::of(&mut project.command(&boot), &format!("{fault}\n"));
        ran.exits(FAILED).says(&headline);
        let expected = format!("- expect-reset: {kind}\n- delay: 500ms");
        project.run(&(provoke(fault) + &expected)).exits(PASSED);
    }
}

#[test]
fn a_panic_that_prints_nothing_fails_and_names_its_function() {
    let project = Project::bare("quiet");
    let ran = project.run("- wait-serial: 'quiet: ready'\n- write-serial: p\n- delay: 10s");
    ran.exits(FAILED)
        .says("the firmware panicked")
        .says("give_up");
    project.scenario(
        "test",
        "steps: [delay: 200ms]\nexplore: { moves: [write-serial: p] }",
    );
    let ran = project.shakedown("explore --runs 2");
    ran.exits(FAILED).says("the firmware panicked");
}

#[test]
fn defmt_is_decoded_for_a_scenario() {
    let steps =
        "- delay: 200ms\n- write-serial: e\n- delay: 20ms\n- expect-no-serial: sensor 7 is lost";
    let ran = Project::bare("quiet").run(steps);
    ran.exits(FAILED)
        .says("it printed: [ERROR] sensor 7 is lost");
    Project::bare("logs")
        .run("- wait-serial: line 499")
        .exits(PASSED);
}

#[test]
fn a_boot_loop_fails_and_restarts_that_were_asked_for_do_not() {
    let project = Project::on_usb("runaway");
    let start = "- wait-serial: 'runaway: ready'\n- write-serial: r\n";
    let ran = project.run(&format!("{start}- delay: 5s"));
    ran.exits(FAILED).says("error: a boot loop");
    project
        .run(&format!("{start}- expect-reset: boot-loop"))
        .exits(PASSED);
    let asked_for = provoke("reset").repeat(4) + "- delay: 1s";
    Project::bare("faults").run(&asked_for).exits(PASSED);
}

#[test]
fn each_expect_reset_allows_one_crash() {
    let project = Project::on_usb("runaway");
    let loops = "- wait-serial: 'runaway: ready'\n- write-serial: r\n- delay: 2s\n- expect-reset";
    project.run(loops).exits(FAILED).says("a boot loop");
}

#[test]
fn what_was_printed_before_an_expected_reset_is_no_sign_of_recovery() {
    let steps = "- delay: 200ms
- write-serial: \"panic\\n\"
- expect-reset: panic
- wait-serial: asked to panic";
    let project = Project::bare("faults");
    project.run(steps).exits(PASSED);
    let ran = project.run(&steps.replace("asked to panic", "'faults: ready'"));
    ran.exits(FAILED).says("wait for it before that step");
}
