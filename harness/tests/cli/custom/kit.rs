//! The whole chip API, through a chip in C that is built as Wokwi's own are.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use super::{ask, ready};
use crate::parts::desk;
use crate::support::{FAILED, PASSED, Project, repository};

const FLAGS: &str = "--target=wasm32-wasi -nostartfiles -Wl,--no-entry,--import-memory,--export-table \
                     -O2 -Wall -Wextra -Wconversion -Werror";
const I2C: &str = "kit:SDA-4 kit:SCL-5";
const SPI: &str = "kit:SCK-6 kit:MOSI-7 kit:CS-10";

static PROGRAM: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("kit.wasm");
    let mut clang = Command::new("clang");
    clang.args(FLAGS.split_whitespace()).arg("-o").arg(&file);
    let source = repository().join("harness/tests/cli/custom/kit.c");
    assert!(clang.arg(source).status().unwrap().success());
    fs::read(file).unwrap()
});

fn kit(attributes: &str, wires: &str) -> Project {
    let project = desk(&format!("kit=chip-kit{attributes}"), wires);
    project.write("kit.wasm", &*PROGRAM);
    project.write("kit.json", include_str!("kit.json"));
    project.configured("[[chip]]\nname = 'kit'\nbinary = 'kit.wasm'")
}

fn prints(lines: &[&str]) -> String {
    let step = |line| format!("- expect-chip-output: \"{line}\"\n  timeout: 20ms\n");
    lines.iter().map(step).collect()
}

fn command(number: u8) -> String {
    ask(&format!("i 43 0 {number}"), "i2c:.")
}

#[track_caller]
fn passes(project: &Project, steps: &[String]) {
    project.run(&(ready() + &steps.concat())).exits(PASSED);
}

#[track_caller]
fn then_never_prints(project: &Project, steps: &[String], line: &str) {
    let steps = ready() + &steps.concat() + &prints(&[line]);
    let message = format!("`kit` did not print \"{line}\"");
    project.run(&steps).exits(FAILED).says(&message);
}

#[test]
#[ignore = "needs clang"]
fn i2c_attributes_controls_and_a_power_cut() {
    let set = "- set-control: { part-id: kit, control: level, value: 160 }\n";
    let steps = [
        prints(&["4x2, called 'Ada' of 8"]),
        ask("i 43 2 1", "i2c: 20 21."),
        prints(&[r"connect 43 write\nconnect 43 read\ndisconnect"]),
        ask("i 42 1", "i2c: not acknowledged"),
        ask("i 43 0 9", "i2c: not acknowledged"),
        set.into(),
        ask("i 43 1", "i2c: a2."),
        "- power: cycle\n".to_owned() + &ready(),
        ask("i 43 1", "i2c: a0."),
        "- i2c: { part: kit, fault: silent }\n".into(),
        ask("i 43 1", "i2c: not acknowledged"),
    ];
    passes(&kit(",level=0x20,name=Adalbert", I2C), &steps);
    let strapped = kit("", &format!("{I2C} kit:STRAP-GND.1"));
    passes(
        &strapped,
        &[prints(&["'' of 0"]), ask("i 42 1", "i2c: 07.")],
    );
}

#[test]
#[ignore = "needs clang"]
fn spi_in_each_mode_and_the_framebuffer() {
    let pixels = "- expect-color: { x: 1, y: 0, color: '#123456' }\n\
                  - expect-color: { x: 2, y: 0, color: black }\n";
    for mode in 0..4 {
        let project = kit(&format!(",mode={mode}"), &format!("{SPI} kit:MISO-2"));
        let sent = format!("s {mode} ff 80 01 12 34 56 78");
        let answer = ask(&sent, "spi: 00 00 00 00 7f fe ed.");
        passes(&project, &[answer, prints(&["1 left over"]), pixels.into()]);
    }
    // With nothing on `MISO`, the chip gets whole bytes.
    let sent = ask("s 0 ff 80 01 12 34 56 78", "spi:");
    passes(
        &kit("", SPI),
        &[sent, prints(&["1 left over"]), pixels.into()],
    );
}

#[test]
#[ignore = "needs clang"]
fn a_serial_port() {
    let steps = [
        ask("u 41", "uart: 42."),
        prints(&["sending 1, then 0", "sent"]),
    ];
    passes(&kit("", "kit:RX-0 kit:TX-1"), &steps);
}

#[test]
#[ignore = "needs clang"]
fn timers_and_voltages() {
    let project = kit("", &format!("{I2C} kit:DAC-kit:ADC"));
    let ticks = ["tick at 1500 us", "tick at 3000 us", "tick at 4500 us"];
    then_never_prints(&project, &[command(2), prints(&ticks)], "tick");
    let set = "- set-control: { part-id: kit, control: volts, value: 4.5 }\n".into();
    let (low, high) = (prints(&["1.25 V"]), prints(&["4.50 V"]));
    passes(&project, &[command(3), low, set, command(3), high]);
    let on_supply = kit("", &format!("{I2C} kit:ADC-3V3.1"));
    passes(&on_supply, &[command(3), prints(&["5.00 V"])]);
}

#[test]
#[ignore = "needs clang"]
fn each_pulse_of_one_callback_reaches_a_watched_pin() {
    let project = kit("", &format!("{I2C} kit:OUT-kit:IN"));
    let steps = [command(4), prints(&["rise 150"]), command(8), command(4)];
    then_never_prints(&project, &steps, "rise");
}

#[test]
#[ignore = "needs clang"]
fn it_reaches_nothing_of_the_host_and_repeats_from_a_saved_world() {
    let project = kit("", I2C);
    let opening = ready() + &ask("i 43 3", "i2c: 07 08 09.") + "- delay: 1s\n";
    for (name, count, answer) in [("a", 1, "i2c: 0a."), ("b", 2, "i2c: 0a 0b.")] {
        let steps = [
            opening.clone(),
            ask(&format!("i 43 {count}"), answer),
            command(5),
            prints(&["file 0, PATH 0, input -1, time 1767225601"]),
        ];
        project.scenario(name, &steps.concat());
    }
    let random = |flags: &str| {
        let ran = project.shakedown(&format!("run --jobs 1 --format json {flags}"));
        let lines = ran.exits(PASSED).events("part").into_iter();
        let lines = lines.map(|it| it["text"].to_string());
        Vec::from_iter(lines.filter(|it| it.contains("random")))
    };
    let first = random("");
    assert_eq!(first.len(), 2);
    assert_eq!(first, random("--no-cache"));
    assert_ne!(first, random("--seed 2"));
}

#[test]
#[ignore = "needs clang"]
fn a_loop_and_a_failed_assertion_are_stopped_and_named() {
    let project = kit("", I2C);
    let ran = project.run(&(ready() + &command(6))).exits(FAILED);
    (ran.says("the custom chip `kit` seems to loop")).says("in its `write`");
    let ran = project.run(&(ready() + &command(7))).exits(FAILED);
    (ran.says("the custom chip `kit` trapped")).says("Assertion failed: command != ASSERT");
}
