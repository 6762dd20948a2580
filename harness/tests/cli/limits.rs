//! Files past each limit.

use std::fs::File;

use crate::support::{BAD_INPUT, PASSED, Project};

const DIRECT_BOOT: [u8; 8] = 0xaedb_041d_aedb_041d_u64.to_le_bytes();

#[track_caller]
fn refuses(project: &Project, limit: &str) {
    let ran = project.shakedown("check").exits(BAD_INPUT);
    assert!(ran.stderr.len() < 100_000, "the message is huge");
    ran.says(&format!("limit of {limit}"));
}

#[track_caller]
fn refuses_scenario(text: &str, limit: &str) {
    let project = Project::tally();
    project.scenario("test", text);
    refuses(&project, limit);
}

/// Flows in a row, each of which has these steps with `NEXT` for the next one's file.
fn chain(length: usize, steps: &str) -> Project {
    let project = Project::tally();
    project.scenario("test", "- { use: flows/0.yaml, with: { a: x } }");
    for number in 0..length {
        let steps = steps.replace("NEXT", &format!("{}.yaml", number + 1));
        project.scenario(&format!("flows/{number}"), &steps);
    }
    project.scenario(&format!("flows/{length}"), "- delay: 1ms");
    project
}

/// Anchors, each of which holds the one before as `make` says.
fn anchors(first: &str, count: usize, make: impl Fn(String) -> String) -> String {
    let next = |n| format!("  - &a{n} {}\n", make(format!("*a{}", n - 1)));
    let rest: String = (1..count).map(next).collect();
    format!("steps: [delay: 1ms]\nx-all:\n  - &a0 {first}\n{rest}")
}

#[test]
fn a_huge_file() {
    for (file, limit) in [
        ("scenarios/test.yaml", "16 MB"),
        ("diagram.json", "16 MB"),
        ("wokwi.toml", "16 MB"),
        ("app.elf", "512 MB"),
    ] {
        let project = Project::tally();
        project.scenario("test", "- delay: 1ms");
        project.set_firmware("app.elf".as_ref());
        let sparse = File::create(project.path(file)).unwrap();
        sparse.set_len((512 << 20) + 1).unwrap();
        refuses(&project, limit);
    }
}

#[test]
fn an_image_larger_than_any_flash() {
    let project = Project::bare("tally");
    project.write("app.bin", [&DIRECT_BOOT[..], &vec![0; 16 << 20]].concat());
    project.set_firmware("app.bin".as_ref());
    (project.shakedown("check").exits(BAD_INPUT)).says("the limit is 16 MB of flash");
}

#[test]
fn deep_nesting() {
    let (brackets, limit) = ("[".repeat(100_000), "64 levels of nesting");
    refuses_scenario(&format!("steps: {brackets}"), limit);
    refuses_scenario(&format!("{}a", "- ".repeat(100_000)), limit);
    refuses_scenario(&anchors("x", 100, |inner| format!("[{inner}]")), limit);
    let project = Project::tally().configured(&format!("a = {brackets}"));
    refuses(&project, limit);
    let project = Project::tally();
    project.write("diagram.json", format!("{{ \"parts\": {brackets}"));
    refuses(&project, limit);
    let wrapping = "- { use: NEXT, with: { a: [[[[['${a}']]]]] } }";
    refuses(&chain(30, wrapping), limit);
    refuses(&chain(40, "- use: NEXT"), "32 flows and loops");
}

#[test]
fn aliases_that_multiply() {
    let tenfold = |inner: String| format!("[{}]", [&*inner; 10].join(", "));
    refuses_scenario(&anchors("x", 12, tenfold), "1000000 values");
    refuses_scenario(&anchors(&"x".repeat(100_000), 6, tenfold), "256 MB");
}

#[test]
fn flows_that_multiply() {
    let twice = "- use: NEXT\n- use: NEXT";
    refuses(&chain(30, twice), "200000 steps");
    for value in [
        format!("'{}'", "${a}".repeat(100)),
        format!("[{}]", "'${a}',".repeat(100)),
    ] {
        let steps = format!("- {{ use: NEXT, with: {{ a: {value} }} }}");
        let project = chain(30, &steps);
        project.replace(
            "scenarios/test.yaml",
            "a: x",
            &format!("a: {}", "x".repeat(1000)),
        );
        refuses(&project, "256 MB for a scenario");
    }
}

#[test]
fn loops_and_durations_without_end() {
    let repeat = |times, steps: &str| format!("[repeat: {{ times: {times}, steps: {steps} }}]");
    let once = "[delay: 0s]";
    refuses_scenario(
        &format!("steps: {}", repeat(1_000_001, once)),
        "1000000 rounds",
    );
    let nested = repeat(1_000_000, &repeat(1_000_000, once));
    refuses_scenario(&format!("steps: {nested}"), "100000000 steps");
    refuses_scenario("- delay: 1001h", "1000 hours");
}

#[test]
fn too_many_boards_parts_or_connections() {
    let boards = |count| {
        let names: Vec<_> = (0..count).map(|n| format!("b{n}")).collect();
        format!("boards: [{}]\nsteps: [delay: 1ms]", names.join(", "))
    };
    refuses_scenario(&boards(201), "200 boards");
    Project::tally().run(&boards(200)).exits(PASSED);
    for (key, item, limit) in [
        (
            "parts",
            r#"{ "type": "wokwi-led", "id": "a" },"#,
            "2000 parts",
        ),
        ("connections", r#"["esp:1", "esp:2"],"#, "10000 connections"),
    ] {
        let (project, start) = (Project::tally(), format!("\"{key}\": ["));
        project.replace(
            "diagram.json",
            &start,
            &(start.clone() + &item.repeat(10_000)),
        );
        refuses(&project, limit);
    }
}

#[test]
fn a_snapshots_name_cannot_leave_its_folder_even_through_a_flow() {
    let project = Project::tally();
    project.scenario("flows/snap", "- snapshot-screen: ${a}");
    for name in ["../../../out", r"..\out", "/out", "a/b", "C:out", ".."] {
        let steps = format!("- {{ use: flows/snap.yaml, with: {{ a: '{name}' }} }}");
        project.scenario("test", &steps);
        let ran = project.shakedown("run --update").exits(BAD_INPUT);
        ran.says("cannot be a snapshot's name");
    }
    assert_eq!(project.list("scenarios"), ["flows", "test.yaml"]);
}
