//! Units with other chips than the ESP32-C3.

use std::net::TcpListener;

use super::stand_in::StandIn;
use super::{SWITCH_ON, lamp};
use crate::support::{ENVIRONMENT, OTHER_CHIPS, PASSED, Project, Ran, firmware, repository};

fn blank(board: &str, flags: &str) -> (Project, StandIn) {
    let project = Project::on_board("echo", board);
    let stand_in = StandIn::start(&project, "", flags);
    (project, stand_in)
}

#[test]
fn a_unit_with_another_chip_is_left_out_or_alone_is_refused() {
    let project = lamp();
    project.scenario("test", SWITCH_ON);
    let (_folder, other) = blank("board-esp32-s3-devkitc-1", "--mac 24:0a:c4:00:00:20");
    for command in ["run", "flash"] {
        let ran = project.shakedown(&format!("{command} --port {}", other.pty));
        ran.exits(ENVIRONMENT)
            .says("has an ESP32-S3, not an ESP32-C3");
    }
    let own = StandIn::start(&project, "", "");
    let ran = project.shakedown(&format!(
        "run --deny-skips --port {} --port {}",
        other.pty, own.pty
    ));
    ran.exits(PASSED).says("is left out");
    assert!(other.holds(&vec![0xff; 1 << 20]));
}

#[test]
fn a_locked_unit_of_any_chip_is_known_as_locked() {
    for (_, board) in OTHER_CHIPS {
        for (flag, lock) in [
            ("flash-encryption", "flash encryption"),
            ("secure-boot", "secure boot"),
        ] {
            let (project, unit) = blank(board, &format!("--lock {flag}"));
            let ran = project.shakedown(&format!("flash --restore --port {}", unit.pty));
            ran.exits(ENVIRONMENT).says(&format!("is locked by {lock}"));
        }
    }
}

#[test]
#[ignore = "needs esptool, and the firmware for the other chips"]
fn esptool_flashes_each_chip_and_the_three_play_armada_as_units() {
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let units = [("", ""), ("esp32/", ".esp32"), ("esp32s3/", ".esp32s3")]
        .into_iter()
        .enumerate();
    let units = Vec::from_iter(units.map(|(number, (folder, variant))| {
        let image = format!("{folder}handheld");
        let project = Project::wired(&image, &format!("diagram{variant}.json"));
        let flash = shakedown_sim::Firmware::load(&firmware(&image))
            .unwrap()
            .to_bytes();
        project.write("image.bin", &flash[..1 << 20]);
        let flags = format!("--allow {address} --mac 24:0a:c4:00:00:{number}0");
        let mut unit = StandIn::start(&project, "", &flags);
        super::esptool(
            &project,
            &unit.remote,
            "--baud 921600 write-flash 0 image.bin",
        )
        .says("Hash of data verified");
        unit.console.line_with("handheld ");
        (project, unit)
    }));
    let ports = Vec::from_iter(
        units
            .iter()
            .map(|(_, unit)| format!("--port {}", unit.remote)),
    );
    let flags = format!(
        "run --no-build --deny-skips --bind {address} {}",
        ports.join(" ")
    );
    let mut run = units[0].0.command(&flags);
    let ran = Ran::of(run.arg(repository().join("examples/three-chips")), "");
    ran.exits(PASSED).says("1 passed, 0 failed");
}
