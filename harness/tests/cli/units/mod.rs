//! The serial back end, against simulated boards that are served as ports. These run in real time.

mod chips;
mod data;
mod fixture;
mod flashing;
mod power;
mod resets;
mod running;
pub mod stand_in;
mod tables;
mod trouble;

use std::process::Command;

use shakedown_sim::LoadOptions;

use crate::support::{PASSED, Project, Ran, firmware};

/// Its factory data lies where the default table has the application.
const TABLE: &str = "\
nvs,   data, nvs,     0x9000,   0x6000
fctry, data, nvs,     0x10000,  4K
certs, 0x40, 0x01,    0x11000,  8K, readonly
app,   app,  factory, 0x20000,  0x1e0000
files, data, spiffs,  0x200000, 64K
";

/// Steps that need the lamp's probe for its button, its LED and its screen.
const SWITCH_ON: &str = "
- wait-text: The lamp is off
- press: button
- wait-text: The lamp is on
- expect-led: { led: on }
";

/// Firmware with the probe, on the chip's own USB port.
fn lamp() -> Project {
    on_usb(lamp_on_uart())
}

fn lamp_on_uart() -> Project {
    Project::wired("lamp", "examples/lamp/diagram.json")
}

/// Firmware with no probe: a button on GPIO4 switches an LED on GPIO5.
fn hello() -> Project {
    Project::wired("hello", "examples/hello/diagram.json")
}

/// The same, on a board whose socket leads to the chip's own USB port.
fn on_usb(project: Project) -> Project {
    let mut diagram: serde_json::Value =
        serde_json::from_str(&project.read("diagram.json")).unwrap();
    diagram["parts"][0]["attrs"]["serialInterface"] = "USB_SERIAL_JTAG".into();
    if let Some(wires) = diagram
        .get_mut("connections")
        .and_then(|it| it.as_array_mut())
    {
        wires.retain(|wire| !wire.to_string().contains("$serialMonitor"));
    }
    project.write("diagram.json", diagram.to_string());
    project
}

/// Each scenario's status, with the reason for a skip or the message of a failure.
fn statuses(ran: &Ran) -> Vec<String> {
    let mut finished = ran.events("scenario-finished");
    finished.sort_by_key(|event| event["file"].to_string());
    let status = |event: &serde_json::Value| {
        let why = event["reason"]
            .as_str()
            .or(event["failures"][0]["message"].as_str());
        Vec::from_iter(event["status"].as_str().into_iter().chain(why)).join(": ")
    };
    finished.iter().map(status).collect()
}

/// Each status begins with the first text of its pair, and has the second.
#[track_caller]
fn assert_statuses(ran: &Ran, expected: &[(&str, &str)]) {
    let found = statuses(ran);
    let fits = |(status, (start, text)): (&String, &(&str, &str))| {
        status.starts_with(start) && status.contains(text)
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(fits),
        "{found:#?}\n{}",
        ran.stderr
    );
}

/// A whole flash, with this firmware and this partition table.
fn image_of(name: &str, table: &str) -> Vec<u8> {
    let (folder, mut options) = (Project::empty(), LoadOptions::default());
    folder.write("table.csv", table);
    options.partition_table = Some(folder.path("table.csv"));
    options.load(&firmware(name)).unwrap().to_bytes()
}

fn esptool(project: &Project, port: &str, words: &str) -> Ran {
    let mut command = Command::new("esptool");
    command.args(["--port", port]).args(words.split(' '));
    let output = command.current_dir(project.path("")).output();
    Ran::from(output.expect("esptool is installed")).exits(PASSED)
}
