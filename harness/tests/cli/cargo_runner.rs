//! `shakedown boot` as cargo's runner: tests, logs, coverage and profiles.

use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran, firmware};

const LOGS_SOURCE: &str = include_str!("../../../firmware/fixtures/src/bin/logs.rs");

/// Cargo puts the flags after the file.
fn boot(project: &Project, name: &str, flags: &str) -> Ran {
    let mut command = project.command("boot");
    command.arg(firmware(name)).args(flags.split_whitespace());
    Ran::of(command.env_remove("SHAKEDOWN_DIAGRAM"), "")
}

fn verdicts(flags: &str) -> Ran {
    boot(&Project::bare("verdicts"), "verdicts", flags)
}

pub fn line_marked(comment: &str) -> usize {
    1 + LOGS_SOURCE
        .lines()
        .position(|line| line.ends_with(comment))
        .unwrap()
}

#[test]
fn each_way_to_end_gets_its_verdict_and_its_explanation() {
    let ran = verdicts("--test-threads 2").exits(FAILED);
    for line in [
        "\nrunning 9 tests\ntest tests::bad_assertion ... FAILED\n",
        "test tests::good_by_panicking - should panic ... ok\ntest tests::wired ... ignored\n",
        "---- tests::bad_assertion stdout ----\n[WARN ] about to fail\npanicked at ",
        " verdicts::check_sum at ",
        "bad_breakpoint stdout ----\nerror: the test stopped at a breakpoint\n",
        "bad_by_hanging stdout ----\nerror: timed out after 2s\n  the CPU: is waiting for an",
        "bad_by_not_panicking stdout ----\nerror: the test did not panic as expected\n",
        "bad_by_restarting stdout ----\nerror: the chip restarted during the test",
        "bad_result stdout ----\nerror: the firmware exited with code 134\n",
        "\ntest result: FAILED. 2 passed; 6 failed; 1 ignored; 0 measured; 0 filtered out; ",
    ] {
        assert!(ran.stdout.contains(line), "no {line:?} in:\n{}", ran.stdout);
    }
    assert!(!ran.stdout.contains("plain text"), "a pass is silent");
}

#[test]
fn tests_are_listed_and_chosen_as_nextest_does_it() {
    let list = |flags| {
        verdicts(&format!("--list --format terse {flags}"))
            .exits(PASSED)
            .stdout
    };
    assert_eq!(list("").lines().count(), 9);
    assert_eq!(list("--ignored"), "tests::wired: test\n");
    assert_eq!(
        list("wired good --skip panick"),
        "tests::good_and_talkative: test\ntests::wired: test\n"
    );
    assert_eq!(list("--exact wired"), "");
    let ran = verdicts("--exact tests::good_and_talkative --nocapture").exits(PASSED);
    ran.says(" ... plain text\n[INFO ] 7 by defmt\nby semihosting\nok\n")
        .says("8 filtered out");
}

#[test]
fn a_restart_may_be_allowed_and_results_may_be_json() {
    let ran = verdicts("restarting --reboots 1 -Z unstable-options --format json").exits(PASSED);
    let events = ran.all_events();
    assert_eq!(events[2]["name"], "tests::bad_by_restarting");
    assert_eq!(
        (&events[2]["event"], &events[3]["passed"]),
        (&"ok".into(), &1.into())
    );
}

#[test]
fn the_variable_gives_tests_their_wiring() {
    let project = Project::bare("verdicts");
    project.replace(
        "diagram.json",
        "}] }",
        r#"}], "connections": [["esp:2", "esp:3", "", []]] }"#,
    );
    boot(&project, "verdicts", "--ignored").exits(FAILED);
    let with = |diagram| {
        let mut command = project.command("boot --ignored");
        Ran::of(
            command
                .arg(firmware("verdicts"))
                .env("SHAKEDOWN_DIAGRAM", diagram),
            "",
        )
    };
    with("diagram.json").exits(PASSED).says("1 passed");
    with("nothing.json").exits(BAD_INPUT).says("nothing.json");
}

#[test]
fn an_elf_without_tests_lists_none_and_takes_no_filter() {
    let project = Project::bare("logs");
    assert_eq!(
        boot(&project, "logs", "--list --format terse")
            .exits(PASSED)
            .stdout,
        ""
    );
    boot(&project, "logs", "some_test")
        .exits(BAD_INPUT)
        .says("there are no tests");
}

#[test]
fn rtt_logs_are_decoded_and_none_is_lost() {
    let ran = boot(&Project::bare("logs"), "logs", "--timeout 5000").exits(PASSED);
    let timed = regex::Regex::new(r"0\.\d{6} (.*)\n").unwrap();
    let lines: Vec<_> = timed
        .captures_iter(&ran.stdout)
        .map(|found| found[1].to_owned())
        .collect();
    let kinds = [
        "[Dot, Line(-3, 0.5)]",
        r#"[INFO ] Label { text: "a|b", bytes: [1, 171] } Label { text: "a|b", bytes: [0x01, 0xab] }"#,
        r#"[WARN ] b"ok\n" Some(18446744073709551615) é true"#,
        "[ERROR] 101 AB READ | RUN",
        r#"[TRACE] (1, "two") three"#,
        &format!("[INFO ] {}", "x".repeat(300)),
    ];
    assert_eq!(lines[..kinds.len()], kinds);
    let numbered: Vec<_> = (0..500)
        .map(|line| format!("[DEBUG] line {line}"))
        .collect();
    assert_eq!(lines[kinds.len()..], numbered);
    assert!(ran.stdout.ends_with("line 499\ntotal 12\n"));
}

#[test]
fn an_exit_before_the_expected_text_fails() {
    let project = Project::bare("logs");
    boot(&project, "logs", "--expect-text Line(-3").exits(PASSED);
    boot(&project, "logs", "--expect-text never")
        .exits(FAILED)
        .says("the firmware exited, and");
}

#[track_caller]
fn assert_covers_logs(lcov: &str, runs: usize) {
    let record = lcov
        .split("end_of_record")
        .find(|record| record.contains("/logs.rs\n"))
        .unwrap();
    for line in [
        format!("DA:{},{}", line_marked("// three times"), 3 * runs),
        format!("DA:{},0", line_marked("// never")),
        format!("FNDA:{},logs::add", 3 * runs),
        "FNDA:0,logs::complain".to_owned(),
    ] {
        assert!(
            record.lines().any(|found| found == line),
            "no {line} in {record}"
        );
    }
    assert!(!lcov.contains("/rustc/") && !lcov.contains("/registry/"));
}

#[test]
fn coverage_counts_lines_and_a_profile_shares_out_time_and_neither_changes_the_run() {
    let project = Project::bare("logs");
    let plain = boot(&project, "logs", "--timeout 5000");
    let recorded = boot(
        &project,
        "logs",
        "--timeout 5000 --coverage out/a.info --profile b.txt",
    );
    assert_eq!(recorded.exits(PASSED).stdout, plain.stdout);
    assert_covers_logs(&project.read("out/a.info"), 1);
    let profile = project.read("b.txt");
    let time_in = |calls: &str| -> f64 {
        let stacks = profile.lines().filter(|line| line.contains(calls));
        stacks
            .map(|line| line.rsplit_once(' ').unwrap().1.parse::<f64>().unwrap())
            .sum()
    };
    let ratio = time_in(";logs::three_parts;logs::work") / time_in(";logs::one_part;logs::work");
    assert!((2.9..3.1).contains(&ratio), "{ratio} in {profile}");
}

#[test]
fn coverage_adds_up_over_a_suite_and_over_tests() {
    let project = Project::on_usb("logs");
    for name in ["one", "two"] {
        project.scenario(name, "- wait-serial: total 12");
    }
    project
        .shakedown("run --coverage all.info --profile all.txt")
        .exits(PASSED);
    assert_covers_logs(&project.read("all.info"), 2);
    assert!(project.read("all.txt").contains(";logs::work"));
    boot(
        &project,
        "verdicts",
        "assertion talkative --coverage tests.info",
    )
    .exits(FAILED);
    assert!(
        project
            .read("tests.info")
            .contains("FNDA:1,verdicts::check_sum\n")
    );
}

#[test]
fn recording_needs_an_elf() {
    let project = Project::bare("logs");
    project.write("raw.bin", [0x55; 64]);
    let ran = project.shakedown("boot raw.bin --timeout 1 --coverage a.info");
    ran.exits(BAD_INPUT).says("raw.bin is not an ELF");
}

#[test]
#[ignore = "needs genhtml, from the package lcov"]
fn genhtml_reads_the_coverage() {
    let project = Project::bare("logs");
    boot(&project, "logs", "--timeout 5000 --coverage a.info").exits(PASSED);
    let mut genhtml = std::process::Command::new("genhtml");
    genhtml
        .args(["a.info", "-o", "html"])
        .current_dir(project.path(""));
    Ran::from(genhtml.output().unwrap())
        .exits(PASSED)
        .says("logs.rs");
}
