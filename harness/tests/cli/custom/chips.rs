//! Custom chips under each command, and files that are wrong.

use insta::assert_snapshot;

use crate::parts::desk;
use crate::support::{BAD_INPUT, FAILED, PASSED, Project};

/// Prints `hello` at power-on. At each falling edge of `IN` it does `ACTION`, and prints `fell`.
const PROGRAM: &str = r#"(module
  (import "env" "debugPrint" (func $print (param i32)))
  (import "env" "pinInit" (func $pin (param i32 i32) (result i32)))
  (import "env" "pinWatch" (func $watch (param i32 i32) (result i32)))
  (memory 1)
  (data (i32.const 16) "hello\00IN\00fell\00")
  (data (i32.const 32) "\00\00\00\00\02\00\00\00\01\00\00\00")
  (table 2 funcref)
  (elem (i32.const 1) $fell)
  (func $fell (param i32 i32 i32) ACTION (call $print (i32.const 25)))
  (func (export "chipInit")
    (call $print (i32.const 16))
    (drop (call $watch (call $pin (i32.const 22) (i32.const 2)) (i32.const 32)))))"#;

/// Gives the project the type `chip-mine`.
pub fn with_chip(project: Project, action: &str) -> Project {
    let program = wat::parse_str(PROGRAM.replace("ACTION", action)).unwrap();
    project.write("mine.chip.wasm", program);
    project.write("mine.chip.json", r#"{ "pins": ["IN"] }"#);
    project.configured("[[chip]]\nname = 'mine'\nbinary = 'mine.chip.wasm'")
}

fn project(action: &str) -> Project {
    let parts = "a=chip-mine b=chip-mine key=pushbutton,bounce=0";
    with_chip(desk(parts, "b:IN-key:1.l key:2.l-GND.1"), action)
}

#[test]
fn each_line_matches_once_and_a_step_can_choose_the_chip() {
    let project = project("");
    let hello = "- expect-chip-output: hello\n  timeout: 5ms\n";
    project.run(&hello.repeat(2)).exits(PASSED);
    (project.run(&hello.repeat(3)).exits(FAILED)).says("no custom chip printed \"hello\"");
    let steps = "- press: key\n- expect-chip-output: { part: PART, text: fell }\n  timeout: 5ms";
    project.run(&steps.replace("PART", "b")).exits(PASSED);
    let ran = project.run(&steps.replace("PART", "a")).exits(FAILED);
    ran.says("`a` did not print").says("the last lines of `b`");
    let ran = project.run(&steps.replace("PART", "key")).exits(BAD_INPUT);
    ran.says("takes any custom chip");
}

#[test]
fn what_a_chip_prints_is_shown_by_each_command_and_in_the_report() {
    let project = project("");
    project.scenario(
        "test",
        "version: 1\nname: x\nsteps:\n- expect-chip-output: ell",
    );
    let ran = project.shakedown("wokwi --scenario scenarios/test.yaml");
    (ran.exits(PASSED).says("[a] hello")).says("Expected chip output matched: \"ell\"");
    let boot = format!(
        "boot --project . --timeout 10ms {}",
        crate::support::firmware("parts").display()
    );
    project.shakedown(&boot).exits(PASSED).says("[b] hello");
    project.scenario("test", "- expect-chip-output: hello");
    let ran = project.shakedown("run --format json").exits(PASSED);
    assert_eq!(ran.events("part")[1]["text"], "[b] hello");
}

#[test]
fn a_chip_that_traps_fails_even_the_last_step_and_is_named() {
    let project = project("(drop (i32.load (i32.const -1)))");
    let message = "the custom chip `b` trapped: out of bounds memory access, in its `pin_change`";
    let step = "- set-control: { part-id: key, control: pressed, value: 1 }";
    project.run(step).exits(FAILED).says(message);
    let excused = "- press: key\n- expect-reset: any";
    project.run(excused).exits(FAILED).says(message);
}

#[test]
#[cfg(unix)]
fn the_build_may_make_the_program() {
    let project = project("unreachable");
    project.write(
        "new.wasm",
        wat::parse_str(PROGRAM.replace("ACTION", "")).unwrap(),
    );
    let project = project.configured("[shakedown]\nbuild = ['cp', 'new.wasm', 'mine.chip.wasm']");
    project.run("- press: key").exits(PASSED);
    std::fs::remove_file(project.path("mine.chip.wasm")).unwrap();
    let ran = project.shakedown("check").exits(PASSED);
    ran.says("mine.chip.wasm is not built yet");
    project.run("- press: key").exits(PASSED);
}

#[test]
fn wrong_files_are_named() {
    let imports = |name| PROGRAM.replace("ACTION", "").replace("debugPrint", name);
    let wasm = |text: &str| wat::parse_str(text).unwrap();
    let cases = [
        ("wasm", b"int main;".to_vec()),
        ("wasm", wasm("(module (memory 1))")),
        ("wasm", wasm(&imports("system"))),
        ("wasm", wasm(&imports("_mcuReadPC"))),
        ("wasm", wasm("(module (memory 2000))")),
        ("json", b"\xef\xbb\xbf{\r\n\"pins\": [1] }".to_vec()),
    ];
    let messages = cases.map(|(ending, bytes)| {
        let project = project("");
        project.write(&format!("mine.chip.{ending}"), bytes);
        project.run("- delay: 1ms").exits(BAD_INPUT);
        project.shakedown("check").exits(BAD_INPUT).text()
    });
    assert_snapshot!(messages.concat());
}
