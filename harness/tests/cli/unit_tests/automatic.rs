//! Tests that run as soon as the chip starts: plain Unity, as under PlatformIO, and ztest.

use super::{UNITY, ZTEST, boot, junit, reciting, summary, verdicts};
use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran};

const ADDS: &str = "test/main.cpp:8:adds:PASS\n";
const SUITE: &str = "Running TESTSUITE math\nSTART - adds\n PASS - adds in 0.001 seconds\n";

fn unity(script: &str, flags: &str) -> Ran {
    boot(&reciting(&format!("{script}{UNITY}")), flags)
}

fn ztest(script: &str, flags: &str) -> Ran {
    boot(&reciting(&format!("{SUITE}{script}{ZTEST}")), flags)
}

#[test]
fn unitys_results_are_reported_and_a_filter_chooses_those_that_count() {
    let script = format!(
        "!sleep 2000\n{ADDS}a.c:9:divides:\x1b[41mFAIL\x1b[0m: by zero\na.c:10:blinks:IGNORE\n{}",
        summary(3, 1, 1)
    );
    let ran = unity(&script, "")
        .exits(FAILED)
        .says("error: a.c:9: by zero");
    assert_eq!(
        verdicts(&ran),
        ["adds: ok", "divides: FAILED", "blinks: ignored"]
    );
    unity(&script, "--skip divides")
        .exits(PASSED)
        .says("1 filtered out");
    unity(&script, "--list")
        .exits(PASSED)
        .says("blinks: test\n\n3 tests");
    unity(&script, "nothing").exits(BAD_INPUT);
}

#[test]
fn a_run_that_breaks_down_fails_whatever_is_selected() {
    let two = summary(2, 1, 0);
    for (rest, message) in [
        (
            "",
            "timed out after 1s: neither a result nor a summary came",
        ),
        ("!crash", "the firmware panicked"),
        ("!restart", "the chip restarted during a test"),
        (&two, "Unity counted 1 failure, and the console shows 0"),
        (
            &(summary(1, 0, 0) + "!sleep 500\n!crash"),
            "the firmware panicked",
        ),
    ] {
        let ran = unity(&format!("{ADDS}{rest}"), "adds --timeout 1s").exits(FAILED);
        assert_eq!(
            verdicts(&ran.says(message)),
            ["adds: ok", "the run: FAILED"]
        );
    }
    unity(&summary(0, 0, 0), "")
        .exits(FAILED)
        .says("the firmware has no tests");
}

#[test]
fn a_second_group_counts_and_endless_repetition_ends() {
    let first = format!(":again\n{ADDS}{}", summary(1, 0, 0));
    let second = format!("{first}!sleep 2000\na.c:9:late:FAIL\n{}", summary(1, 1, 0));
    assert_eq!(
        verdicts(&unity(&second, "").exits(FAILED)),
        ["adds: ok", "late: FAILED"]
    );
    for again in ["!goto again", "!restart"] {
        assert_eq!(
            verdicts(&unity(&format!("{first}{again}"), "").exits(PASSED)),
            ["adds: ok"]
        );
    }
}

#[test]
fn fixtures_are_read_with_and_without_their_names() {
    let verbose = "TEST(nvs, reads) PASS\nTEST(nvs, logs)I (3) nvs: hello\n PASS\nIGNORE_TEST(led, fades)\n\
                   TEST(led, blinks)on\na.c:9::FAIL: dark\n";
    let verbose = verbose.to_owned() + &summary(4, 1, 1);
    let all = [
        "nvs::reads: ok",
        "nvs::logs: ok",
        "led::fades: ignored",
        "led::blinks: FAILED",
    ];
    assert_eq!(verdicts(&unity(&verbose, "").exits(FAILED)), all);
    unity(&verbose, "--tag nvs").exits(PASSED).says("2 passed");
    let dots = unity(&format!("...{}", summary(3, 0, 0)), "").exits(PASSED);
    assert_eq!(verdicts(&dots), ["tests that print no name: ok"]);
}

#[test]
fn standard_input_and_the_projects_fail_on_still_apply() {
    let script = format!(
        "!ask key\n:keyx\nE (9) heap corrupt\n!sleep 100\n{ADDS}{}{UNITY}",
        summary(1, 0, 0)
    );
    let project = Project::bare("recite").configured("[shakedown]\nfail-on = ['corrupt']");
    project.write("app.elf", super::image(&script));
    Ran::of(&mut project.command("boot app.elf"), "x\n").exits(PASSED);
    let ran = Ran::of(&mut project.command("boot app.elf --project ."), "x\n").exits(FAILED);
    assert_eq!(
        verdicts(&ran.says("which is in `fail-on`")),
        ["adds: FAILED"]
    );
}

#[test]
fn ztests_results_are_reported_by_suite() {
    let script = "START - divides\n\n    Assertion failed at src/main.c:20: divides: (a not equal to b)\n \
                  FAIL - divides in 0.004 seconds\nTESTSUITE math failed.\nRunning TESTSUITE led\n\
                  START - adds\n SKIP - adds in 0.000 seconds\n\
                  START - faults\n>>> ZEPHYR FATAL ERROR 0: CPU exception\n PASS - faults in 0.010 seconds\n \
                  - FAIL - [math.divides] duration = 0.004 seconds\n - PASS - [quiet.one] duration = 0.001 seconds\n\
                  PROJECT EXECUTION FAILED";
    let project = reciting(&format!("{SUITE}{script}{ZTEST}"));
    boot(&project, "--junit out.xml").exits(FAILED);
    let cases = [
        "led::adds, skipped: ",
        "led::faults",
        "math::adds",
        "math::divides, failure: src/main.c:20: divides: (a not equal to b)",
        "quiet::one",
    ];
    assert_eq!(junit(&project), cases);
    boot(&project, "--tag led").exits(PASSED);
}

#[test]
fn ztest_passes_only_with_its_last_line() {
    ztest("PROJECT EXECUTION SUCCESSFUL", "").exits(PASSED);
    ztest("PROJECT EXECUTION FAILED", "")
        .exits(FAILED)
        .says("but of none of its tests");
    ztest("", "--timeout 1s")
        .exits(FAILED)
        .says("neither a result nor a summary");
    for (rest, message) in [
        ("", "timed out after 1s"),
        ("!crash", "the firmware panicked"),
    ] {
        let ran = ztest(&format!("START - stops\n{rest}"), "--timeout 1s").exits(FAILED);
        let all = ["math::adds: ok", "math::stops: FAILED", "the run: FAILED"];
        assert_eq!(verdicts(&ran.says(message)), all);
    }
}
