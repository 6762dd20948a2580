//! ESP-IDF's menu.

use super::{boot, junit, reciting, summary, verdicts};
use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran};

/// A name, its tags, and the script of each of its functions.
type Item<'a> = (&'a str, &'a str, &'a [&'a str]);

/// A function's script may end in `PASS`, `FAIL` or `IGNORE`, for all that Unity then prints.
pub fn menu(items: &[Item]) -> String {
    let (mut listing, mut cases) = (String::new(), String::new());
    for (number, (name, tags, functions)) in (1..).zip(items) {
        let rows = (1..=functions.len()).filter(|_| functions.len() > 1);
        let rows = String::from_iter(rows.map(|it| format!("\t({it})\t\"part{it}\"\n")));
        listing += &format!("({number})\t\"{name}\" {tags}\n{rows}");
        cases += &format!(":menu{number}\nRunning {name}...\n");
        if !rows.is_empty() {
            cases += &format!("{name}\n{rows}!ask case{number}.\n");
        }
        for (part, script) in (1..).zip(*functions) {
            let (before, last) = script.rsplit_once('\n').unwrap_or(("", script));
            let end = match last {
                "PASS" => format!("a.c:1:{name}:PASS\n{}", summary(1, 0, 0)),
                "FAIL" => format!("a.c:2:{name}:FAIL: Expected 1 Was 2\n{}", summary(1, 1, 0)),
                "IGNORE" => format!("a.c:3:{name}:IGNORE: no sensor\n{}", summary(1, 0, 1)),
                other => format!("{other}\n"),
            };
            cases += &format!(":case{number}.{part}\n{before}\n{end}!goto next\n");
        }
    }
    format!(
        "Press ENTER to see the list of tests.\n!ask menu\n\
         :menu\nHere's the test menu, pick your combo:\n{listing}\nEnter test for running.\n!ask menu\n\
         :next\nEnter next test, or 'enter' to see menu\n!ask menu\n{cases}"
    )
}

fn three_tests() -> Project {
    reciting(&menu(&[
        ("adds", "[math][quick]", &["PASS"]),
        ("divides", "[math]", &["FAIL"]),
        ("blinks", "[led][ignore]", &["PASS"]),
    ]))
}

#[test]
fn each_way_to_end_gets_its_verdict_and_later_tests_still_run() {
    let project = reciting(&menu(&[
        ("fails", "[a]", &["some output\nFAIL"]),
        ("crashes", "[a]", &["!crash"]),
        ("hangs", "[a][timeout=2]", &["!sleep 3000\nPASS"]),
        ("restarts", "[a]", &["!restart"]),
        ("starves", "[a]", &["Task watchdog got triggered\nPASS"]),
        ("is mute", "[a]", &["no result"]),
        ("gives up", "[a]", &["IGNORE"]),
        ("is off", "[a][ignore]", &["FAIL"]),
        ("fails", "", &["!sleep 3000\nPASS"]),
    ]));
    let ran = boot(&project, "--junit out.xml").exits(FAILED);
    assert_eq!(
        verdicts(&ran)[6..],
        [
            "gives up: ignored, no sensor",
            "is off: ignored",
            "fails (9): ok"
        ]
    );
    ran.says("some output\na.c:2:fails:FAIL")
        .says("bin/recite.rs:");
    let cases = [
        "crashes, failure: the firmware panicked",
        "fails, failure: a.c:2: Expected 1 Was 2",
        "fails (9)",
        "gives up, skipped: no sensor",
        "hangs, failure: timed out after 2s",
        "is mute, failure: the test ended, and Unity counted no result",
        "is off, skipped: ",
        "restarts, failure: the chip restarted during the test: software reset",
        "starves, failure: the task watchdog timed out",
    ];
    assert_eq!(junit(&project), cases);
}

#[test]
fn only_the_last_stage_must_not_restart_and_no_stage_may_fail() {
    let tag = "[multi_stage][timeout=3]";
    let crash = "Guru Meditation Error\n!restart";
    let project = reciting(&menu(&[
        ("a", tag, &["!restart", crash, "PASS", "!restart", "PASS"]),
        ("b", tag, &["FAIL", "PASS"]),
        ("c", tag, &["!part a.c:4:c:FAIL: cut\n!restart", "PASS"]),
        ("d", tag, &["PASS", crash]),
        ("e", tag, &["!crash", "PASS"]),
    ]));
    let ran = boot(&project, "--junit out.xml").exits(FAILED);
    ran.says("before that: the firmware panicked");
    let cases = junit(&project);
    let starts = [
        "b, failure: stage 1 (part1): a.c:2: Expected 1 Was 2",
        "c, failure: stage 1 (part1): a.c:4: cut",
        "d, failure: stage 2 (part2): the firmware panicked",
        "e, failure: stage 1 (part1): timed out after 3s",
    ];
    assert_eq!((cases[0].as_str(), cases.len()), ("a", 5));
    for (case, start) in cases[1..].iter().zip(starts) {
        assert!(case.starts_with(start), "{case}");
    }
}

#[test]
fn devices_pass_signals_with_their_parameters_and_all_must_pass() {
    let tag = "[multi_device][timeout=1]";
    let first = "Send signal: [mac][12:34]!\nWaiting for signal: [done]!\n!ask done\n:done\nPASS";
    let second =
        "!sleep 200\nWaiting for signal: [mac]!\n!ask mac=\n:mac=12:34\nSend signal: [done]!\nPASS";
    let alone = "Send signal: [go]!\nWaiting for signal: [go]!\n!ask go\n:go\nPASS";
    let project = reciting(&menu(&[
        ("a", tag, &[first, second]),
        ("b", tag, &["PASS", "PASS", "!sleep 100\nFAIL"]),
        ("c", tag, &["PASS", alone]),
    ]));
    let ran = boot(&project, "--junit out.xml").exits(FAILED);
    ran.says("[device 3] a.c:2:b:FAIL");
    let cases = [
        "a",
        "b, failure: device 3 (part3): a.c:2: Expected 1 Was 2",
        "c, failure: device 2 (part2): timed out after 1s: no other device sent the signal `go`",
    ];
    assert_eq!(junit(&project), cases);
}

#[test]
fn tests_are_chosen_by_name_and_by_tag() {
    let project = three_tests();
    let list = |flags| {
        boot(&project, &format!("--list --quiet {flags}"))
            .exits(PASSED)
            .stdout
    };
    assert_eq!(list(""), "adds: test\ndivides: test\nblinks: test\n");
    assert_eq!(list("--tag quick,LED"), "adds: test\nblinks: test\n");
    assert_eq!(list("--tag math --skip-tag quick"), "divides: test\n");
    let ran = boot(&project, "--skip div --include-ignored").exits(PASSED);
    assert_eq!(verdicts(&ran), ["adds: ok", "blinks: ok"]);
}

#[test]
fn a_run_in_which_nothing_is_tested_is_no_pass() {
    let project = three_tests();
    boot(&project, "nothing")
        .exits(BAD_INPUT)
        .says("no test is selected");
    boot(&project, "--tag math,lde")
        .exits(BAD_INPUT)
        .says("no test has the tag `lde`");
    boot(&project, "blinks --junit out.xml").exits(FAILED);
    assert_eq!(
        junit(&project)[1],
        "the run, failure: every test was ignored"
    );
    boot(&reciting(&menu(&[])), "")
        .exits(FAILED)
        .says("the firmware has no tests");
    project.write("app.elf", super::image(&format!("!crash\n{}", menu(&[]))));
    for flags in ["", "--list"] {
        boot(&project, flags)
            .exits(FAILED)
            .says("the firmware panicked");
    }
}

#[test]
fn a_failure_before_the_menu_counts() {
    let before = format!("a.c:9:early:FAIL\n{}!sleep 4000\n", summary(1, 1, 0));
    let project = reciting(&(before + &menu(&[("adds", "", &["PASS"])])));
    let ran = boot(&project, "").exits(FAILED);
    assert_eq!(verdicts(&ran), ["early: FAILED", "adds: ok"]);
}

#[test]
fn the_console_is_still_there_for_those_who_drive_the_menu_themselves() {
    let project = three_tests();
    let typed = |flags: &str, input| {
        Ran::of(
            &mut project.command(&format!("boot app.elf {flags}")),
            input,
        )
    };
    typed("--timeout 1s", "1\n")
        .exits(PASSED)
        .says("a.c:1:adds:PASS")
        .says("note: standard input");
    typed("--timeout 1s", "2\n")
        .exits(FAILED)
        .says("the console reports failed tests");
    typed("--expect-text Expected", "2\n").exits(PASSED);
    typed("--timeout 1s --console", "2\n")
        .exits(PASSED)
        .says("divides:FAIL");
    typed("--unit-tests", "1\n")
        .exits(FAILED)
        .says("1 passed; 1 failed");
    for flags in [
        "--expect-text ENTER",
        "--timeout 300 --rfc2217 0",
        "--timeout 300 --save-flash f.bin",
    ] {
        boot(&project, flags).exits(PASSED).says("Press ENTER");
        boot(&project, &format!("{flags} adds"))
            .exits(BAD_INPUT)
            .says("not for tests");
    }
}
