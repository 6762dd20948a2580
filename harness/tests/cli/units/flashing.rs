//! `flash`, `devices`, and esptool.

use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use serde_json::json;

use super::stand_in::{Running, StandIn};
use super::{SWITCH_ON, lamp, lamp_on_uart};
use crate::support::{ENVIRONMENT, PASSED, Project, firmware};

#[test]
fn a_blank_board_is_identified_flashed_and_then_boots() {
    let project = Project::tally();
    let mut boards = ["01", "02"]
        .map(|last| StandIn::start(&project, "", &format!("--mac 24:0a:c4:00:00:{last}")));
    let ports = format!("--port {} --port {}", boards[0].pty, boards[1].remote);
    let ran = project.shakedown(&format!("flash {ports}")).exits(PASSED);
    assert_eq!(ran.stderr.matches("wrote and verified").count(), 2);
    for board in &mut boards {
        board.console.line_with("Count: 0");
    }
    let ran = project.shakedown(&format!("flash {ports}")).exits(PASSED);
    assert_eq!(ran.stderr.matches("has the image already").count(), 2);

    // A listing needs no fixture.
    let other = format!(
        "port = '{}', fixture = {{ port = 'COM3', wires.0 = 4 }}",
        boards[0].pty
    );
    project.write(
        "bench.toml",
        format!("units.left.mac = '24:0A:C4:00:00:02'\nunits.right = {{ {other} }}"),
    );
    let rows = project
        .shakedown(&format!("devices {ports} --format json"))
        .exits(PASSED)
        .all_events();
    let column = |key| json!([rows[0][key], rows[1][key]]);
    assert_eq!(column("chip"), json!(["ESP32-C3 v0.4", "ESP32-C3 v0.4"]));
    assert_eq!(
        column("mac"),
        json!(["24:0a:c4:00:00:01", "24:0a:c4:00:00:02"])
    );
    assert_eq!(column("name"), json!(["right", "left"]));
    assert_eq!(column("firmware"), json!(["tally 0.0.0", "tally 0.0.0"]));
    assert_eq!(column("probe"), json!([false, false]));
}

/// What a stand-in confirms of one RFC 2217 command, while `flash` uses it with this bench file.
fn confirmed_while_flashing(command: u8, bench: &str) -> Vec<Vec<u8>> {
    let project = Project::bare("faults");
    project.write("bench.toml", bench);
    let (board, (sender, pieces)) = (StandIn::start(&project, "faults", ""), mpsc::channel());
    let port = board.relayed(move |piece| _ = sender.send(piece.clone()));
    project
        .shakedown(&format!("flash --port {port}"))
        .exits(PASSED);
    let pattern = format!(r"(?s-u)\xff\xfa\x2c\x{:02x}(.*?)\xff\xf0", command + 100);
    let heard = Vec::from_iter(pieces.try_iter().flatten());
    let replies = regex::bytes::Regex::new(&pattern).unwrap();
    (replies.captures_iter(&heard).map(|it| it[1].to_vec())).collect()
}

#[test]
fn a_remote_port_has_the_baud_rates_of_the_rom_the_flasher_and_the_console_in_turn() {
    const SET_BAUDRATE: u8 = 1;
    let rates = confirmed_while_flashing(SET_BAUDRATE, "flash-baud = 921600\nconsole-baud = 9600");
    let mut rates = Vec::from_iter(
        rates
            .iter()
            .map(|it| u32::from_be_bytes(it[..].try_into().unwrap())),
    );
    rates.dedup();
    assert_eq!(rates, [9600, 115_200, 921_600, 115_200, 9600]);
}

/// esptool's server starts a reset at each DTR that goes on, and at each RTS that goes off while
/// DTR is off.
#[test]
fn a_remote_port_is_sent_only_the_lines_that_change() {
    const SET_CONTROL: u8 = 5;
    let letter = |value: Vec<u8>| "DdxRr".chars().nth(usize::from(value[0]).checked_sub(8)?);
    let moves = String::from_iter(
        confirmed_while_flashing(SET_CONTROL, "")
            .into_iter()
            .filter_map(letter),
    );
    assert!(
        moves.starts_with("dRDr") && moves.ends_with("dRr"),
        "{moves}"
    );
    for line in ["Dd", "Rr"] {
        let moves = Vec::from_iter(moves.chars().filter(|&it| line.contains(it)));
        assert!(moves.windows(2).all(|it| it[0] != it[1]), "{moves:?}");
    }
}

#[test]
fn a_late_reply_to_the_start_of_the_stub_does_no_harm() {
    const MEM_END_REPLY: &[u8] = b"\xc0\x01\x06";
    let project = Project::tally();
    let (mut board, mut heard) = (StandIn::start(&project, "", ""), Vec::new());
    let port = board.relayed(move |piece| {
        for &byte in piece.iter() {
            heard.push(byte);
            if heard.ends_with(MEM_END_REPLY) {
                std::thread::sleep(std::time::Duration::from_millis(200));
            }
        }
    });
    let ran = project.shakedown(&format!("flash --port {port}"));
    ran.exits(PASSED).says("wrote and verified");
    board.console.line_with("Count: 0");
}

#[test]
#[ignore = "needs esptool"]
fn a_unit_is_flashed_and_run_through_esptools_server() {
    let project = lamp_on_uart();
    project.scenario(
        "a",
        &format!("{SWITCH_ON}- press: esp.reset\n- wait-text: The lamp is off"),
    );
    let mut board = StandIn::start(&project, "", "");
    // Its usual sequence needs a local port.
    project.write(
        "esptool.cfg",
        "[esptool]\ncustom_reset_sequence = D0|R1|W0.1|D1|R0|W0.05|D0\n",
    );
    let number = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut server = Command::new("esp_rfc2217_server");
    server.args(["--localport", &number.to_string(), &board.remote]);
    server
        .current_dir(project.path(""))
        .env("PYTHONUNBUFFERED", "1");
    let mut server = Running::spawn(server.stdout(Stdio::piped()).stderr(Stdio::piped()));
    server.line_with("Waiting for connection");
    let port = format!("--port rfc2217://127.0.0.1:{number}");
    for _ in 0..4 {
        project.shakedown(&format!("flash {port}")).exits(PASSED);
    }
    board.console.line_with("The lamp is off");
    let ran = project.shakedown(&format!("run --deny-skips {port}"));
    ran.exits(PASSED).says("1 passed");
}

#[test]
fn no_flash_says_when_the_firmware_is_not_the_projects() {
    let project = lamp();
    let board = StandIn::start(&project, "lamp", "");
    project.scenario("test", "- wait-text: The lamp is off");
    let run = || project.shakedown(&format!("run --no-flash --port {}", board.pty));
    assert_eq!(run().exits(PASSED).stderr, "");
    project.set_firmware(&firmware("tally"));
    run()
        .exits(PASSED)
        .says("is not the project's: it has lamp 0.0.0");

    let blank = StandIn::start(&project, "", "");
    let ran = project.shakedown(&format!("run --no-flash --port {}", blank.pty));
    ran.exits(ENVIRONMENT).says("has no firmware");
}

#[test]
#[ignore = "needs esptool"]
fn esptool_identifies_flashes_and_verifies_a_blank_board() {
    let project = Project::tally();
    let esptool = |port: &str, words| super::esptool(&project, port, words);
    let source = StandIn::start(&project, "tally", "");
    esptool(&source.pty, "--baud 921600 read-flash 0 0x30000 image.bin");
    for is_remote in [false, true] {
        let mut board = StandIn::start(&project, "", "");
        let port = if is_remote { &board.remote } else { &board.pty };
        esptool(port, "write-flash 0 image.bin")
            .says("ESP32-C3")
            .says("24:0a:c4:00:01:10")
            .says("Hash of data verified");
        board.console.line_with("Count: 0");
    }
}
