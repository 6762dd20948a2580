//! Faults of the bench. Each is exit 3, with the fix.

use std::io::Read;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use insta::assert_snapshot;
use serialport::{SerialPort, TTYPort};

use super::stand_in::{Running, StandIn};
use super::{SWITCH_ON, lamp};
use crate::support::{BAD_INPUT, ENVIRONMENT, Project, eventually};

/// Starts a run, and returns when its first scenario is waiting for what never comes.
fn waiting(project: &Project, flags: &str) -> Running {
    project.scenario("a", "- { wait-text: Never, timeout: 100s }");
    let mut run = Running::start(project, &format!("run --on serial --verbose {flags}"));
    run.line_with("- wait-text: Never");
    run
}

#[test]
fn a_port_that_is_missing_or_is_no_port() {
    let project = lamp();
    project.scenario("test", SWITCH_ON);
    let closed = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let message = |port: &str| {
        project
            .shakedown(&format!("run --port {port}"))
            .exits(ENVIRONMENT)
            .text()
    };
    let messages = ["ttyACM9", "diagram.json", &format!("rfc2217://{closed}")].map(message);
    assert_snapshot!(messages.concat().replace(&closed.to_string(), "[address]"));
}

#[test]
fn a_faulty_bench_file() {
    let project = lamp();
    project.scenario("test", SWITCH_ON);
    let files = [
        "version = 1",
        "version = 2",
        "[wifi]\nssid = 'Home'\npassword = 'hush'",
        "[wifi]\nssid = 'Home'\npassword-env = 'NOT_SET_ANYWHERE'",
        "host = '192.168.1'",
        "flash-baud = 57600",
        "units.left.mac = '24:0a:c4'",
        "units.left = { mac = '24:0a:c4:00:00:01', port = 'COM3' }",
        "units.left.serial = 'A5'",
        "units.left.port = 'COM3'\nunits.right.port = 'COM3'",
        "console-baud = 0",
        "[units.left]\nport = 'COM3'\npower = { cut = 'relay off', restore = ['relay'] }",
        "[units.left]\nport = 'COM3'\npower.cut = ['relay']",
        "[units]\na = { port = 'A', power = { cut = ['x'], restore = ['y'] } }\nb = { port = 'B', power = { cut = ['x'], restore = ['y'] } }",
        "[units.left]\nport = 'COM3'\nfixture = { port = 'COM3', wires = { 4 = 4 } }",
        "[units.left]\nport = 'COM3'\nfixture = { wires = { 4 = 4 } }",
        "[units.left]\nport = 'COM3'\nfixture = { port = 'COM4' }",
        "[units.left]\nport = 'COM3'\nfixture = { port = 'COM4', wires = { 9 = 4 } }",
        "[units.left]\nport = 'COM3'\nfixture = { port = 'COM4', wires = { 4 = 4 }, power = { gpio = 4, cut = 'low' } }",
        "[units.left]\nport = 'COM3'\npower = { cut = ['x'], restore = ['y'] }\nfixture = { port = 'COM4', power = { gpio = 4, cut = 'low' } }",
    ];
    let message = |file: &str| {
        project.write("bench.toml", file);
        project.shakedown("run --on serial").exits(BAD_INPUT).text()
    };
    assert_snapshot!(files.map(message).concat());
}

#[test]
fn a_flag_that_would_do_nothing_is_refused() {
    let project = lamp();
    project.scenario("test", SWITCH_ON);
    for (flags, refusal) in [
        ("--on sim --port COM3", "--port is for physical units"),
        (
            "--on sim --bench desk.toml",
            "--bench is for physical units",
        ),
        ("--no-flash", "--no-flash is for physical units"),
        ("--bind 127.0.0.1", "--bind is for physical units"),
        ("--port COM3 --bind 127.0.0.1", "the project has none"),
    ] {
        let ran = project.shakedown(&format!("run {flags}"));
        ran.exits(BAD_INPUT).says(refusal);
    }
}

#[test]
fn a_unit_that_another_run_has() {
    let project = lamp();
    let boards = ["01", "02"]
        .map(|last| StandIn::start(&project, "lamp", &format!("--mac 24:0a:c4:00:00:{last}")));
    let (taken, free) = (&boards[0].pty, &boards[1].pty);
    let _first = waiting(&project, &format!("--port {taken}"));
    let ran = project.shakedown(&format!("run --port {taken}"));
    ran.exits(ENVIRONMENT)
        .says(&format!("{taken} is busy"))
        .says("wait for the other run");

    project.scenario("b", SWITCH_ON);
    project.write(
        "bench.toml",
        format!("units.one.port = '{taken}'\nunits.two.port = '{free}'"),
    );
    let ran = project.shakedown("run --on serial scenarios/b.yaml");
    ran.says("`one` is busy, and is left out").says("1 passed");
}

#[test]
fn a_port_that_another_program_has() {
    let project = lamp();
    let (_master, slave) = TTYPort::pair().unwrap();
    let path = slave.name().unwrap();
    let _monitor = serialport::new(&path, 115_200).open().unwrap();
    let ran = project.shakedown(&format!("flash --port {path}"));
    ran.exits(ENVIRONMENT).says("is busy");
}

#[test]
fn a_port_where_nothing_answers() {
    let (_master, slave) = TTYPort::pair().unwrap();
    let ran = lamp().shakedown(&format!("flash --port {}", slave.name().unwrap()));
    ran.exits(ENVIRONMENT)
        .says("no ESP32 answers at")
        .says("hold BOOT");
}

#[test]
fn ctrl_c_ends_the_wait_for_a_port_that_never_answers() {
    const INTERRUPTED: i32 = 130;
    let project = lamp();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let run = Running::start(
        &project,
        &format!("flash --port rfc2217://{}", listener.local_addr().unwrap()),
    );
    let _connection = listener.accept().unwrap();
    run.interrupt();
    run.finish().exits(INTERRUPTED);

    let (mut master, slave) = TTYPort::pair().unwrap();
    let run = Running::start(&project, &format!("flash --port {}", slave.name().unwrap()));
    eventually("a call to the loader", || master.read(&mut [0]).is_ok());
    run.interrupt();
    run.finish().exits(INTERRUPTED);
}

#[test]
#[ignore = "waits half a minute for the probe"]
fn a_probe_that_is_in_the_image_and_never_answers() {
    let project = lamp();
    project.scenario("test", SWITCH_ON);
    let board = StandIn::start(&project, "lamp", "");
    let port = board.relayed(|piece| {
        while let Some(at) = memchr::memmem::find(piece, b"\x1b_S") {
            piece[at] = b'?';
        }
    });
    let ran = project.shakedown(&format!("run --port {port}"));
    ran.exits(ENVIRONMENT)
        .says("has a probe, which does not answer");
}

#[test]
fn another_chip() {
    /// The start of the loader's reply about security, and where the chip's id lies in it.
    const REPLY: &[u8] = b"\xc0\x01\x14";
    const CHIP_ID: usize = 21;
    const ESP32_H2: u8 = 16;
    let project = lamp();
    let board = StandIn::start(&project, "", "");
    let port = board.relayed(|piece| {
        if let Some(id) =
            memchr::memmem::find(piece, REPLY).and_then(|at| piece.get_mut(at + CHIP_ID))
        {
            *id = ESP32_H2;
        }
    });
    let ran = project.shakedown(&format!("flash --port {port}"));
    ran.exits(ENVIRONMENT)
        .says("has an ESP32-H2, which is not simulated");
}

#[test]
fn a_probe_of_another_version() {
    const FRAME_OF_VERSION_2: &[u8] = b"\x1b_SAgEBqwzZkg\x1b\\";
    let project = lamp();
    project.scenario("test", SWITCH_ON);
    let board = StandIn::start(&project, "lamp", "");
    let port = board.relayed(|piece| {
        if let Some(at) = memchr::memmem::find(piece, b"\x1b_S") {
            piece.splice(at.., FRAME_OF_VERSION_2.iter().copied());
        }
    });
    let ran = project.shakedown(&format!("run --port {port}"));
    ran.exits(ENVIRONMENT)
        .says("speaks version 2, and this harness version 1")
        .says("from the same release");
}

#[test]
fn a_unit_that_is_reset() {
    let project = lamp();
    project.scenario("b", SWITCH_ON);
    let board = StandIn::start(&project, "lamp", "");
    let run = waiting(&project, &format!("--port {}", board.pty));
    board.reset();
    run.finish()
        .exits(ENVIRONMENT)
        .says("was reset, and not by its firmware: USB_UART_CHIP_RESET")
        .says("check the supply")
        .says("1 passed, 0 failed, 1 error");
}

#[test]
fn a_unit_that_is_unplugged() {
    let project = lamp();
    project.scenario("b", SWITCH_ON);
    let board = StandIn::start(&project, "lamp", "");
    let run = waiting(&project, &format!("--port {}", board.remote));
    drop(board);
    run.finish()
        .exits(ENVIRONMENT)
        .says("was unplugged, or has lost its power")
        .says("the bench is down to 0");
}

#[test]
fn a_unit_that_returns_under_another_name() {
    let project = lamp();
    project.scenario("b", SWITCH_ON);
    project.write(
        "bench.toml",
        "search = ['ports']\nunits.lamp.mac = '24:0a:c4:00:01:10'",
    );
    std::fs::create_dir(project.path("ports")).unwrap();
    let [before, after] = [(); 2].map(|()| StandIn::start(&project, "lamp", ""));
    symlink(&before.pty, project.path("ports/ttyACM0")).unwrap();
    let run = waiting(&project, "");
    std::fs::remove_file(project.path("ports/ttyACM0")).unwrap();
    symlink(&after.pty, project.path("ports/ttyACM1")).unwrap();
    drop(before);
    run.finish()
        .exits(ENVIRONMENT)
        .says("ports/ttyACM0) dropped off its port, and came back as ")
        .says("ports/ttyACM1")
        .says("1 passed, 0 failed, 1 error");
}
