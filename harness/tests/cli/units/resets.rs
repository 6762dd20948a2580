//! Resets through a port's lines, and the buttons that those lines press.

use super::stand_in::StandIn;
use super::{assert_statuses, hello, on_usb};
use crate::support::{ENVIRONMENT, PASSED, Project};

#[test]
fn a_unit_that_was_put_in_its_loader_by_hand_leaves_it() {
    let project = on_usb(hello());
    let mut board = StandIn::start(&project, "", "--in-loader");
    board.console.line_with("waiting for download");
    let ran = project.shakedown(&format!("flash --port {}", board.remote));
    ran.exits(PASSED);
    // The reset through the USB port was not enough.
    board.console.line_with("rst:0x10");
    board.console.line_with("Hello from the ESP32-C3");
}

#[test]
fn a_unit_whose_lines_seem_to_reset_nothing_is_restarted_by_its_watchdog() {
    let project = hello();
    let mut board = StandIn::start(&project, "", "--in-loader");
    board.console.line_with("waiting for download");
    // No reset is heard until the loader has answered.
    let (mut heard, mut has_answered) = (Vec::new(), false);
    let port = board.relayed(move |piece| {
        for byte in piece {
            heard.push(*byte);
            has_answered |= heard.ends_with(b"\xc0\x01\x08");
            if !has_answered && heard.ends_with(b"boot:0x") {
                *byte = b'?';
            }
        }
    });
    project
        .shakedown(&format!("flash --port {port}"))
        .exits(PASSED);
    board.console.line_with("rst:0x10");
    board.console.line_with("Hello from the ESP32-C3");
}

#[test]
fn a_unit_whose_boot_pin_stays_low_is_a_fault_of_the_bench() {
    let project = hello();
    project.replace(
        "diagram.json",
        r#""esp:4", "button:1.l""#,
        r#""esp:9", "esp:GND.3""#,
    );
    let board = StandIn::start(&project, "", "");
    let ran = project.shakedown(&format!("flash --port {}", board.remote));
    ran.exits(ENVIRONMENT).says("stays in its ROM's loader");
}

#[test]
fn each_scenario_hears_a_whole_start_and_finds_the_rtc_memory_cleared() {
    for kind in ["held", "pulse"] {
        let project = on_usb(Project::bare("boots"));
        let start = "- wait-serial: 'rst:0x15'\n- wait-serial: 'boots: start 1'\n";
        project.scenario("a", start);
        project.scenario(
            "b",
            &format!("{start}- press: esp.reset\n- wait-serial: 'boots: start'"),
        );
        let board = StandIn::start(&project, "boots", &format!("--usb-reset {kind}"));
        let ran = project.shakedown(&format!("run --deny-skips --port {}", board.remote));
        ran.exits(PASSED).says("2 passed");
    }
}

#[test]
fn the_lines_press_reset_and_boot() {
    let project = Project::tally();
    let count =
        "- wait-serial: 'Count: 0'\n- hold: button\n- wait-serial: 'Count: 1'\n- release: button\n";
    project.scenario(
        "a",
        &format!("{count}- press: esp.reset\n- wait-serial: 'Count: 0'"),
    );
    project.scenario(
        "b",
        "- hold: button\n- press: esp.reset\n- wait-serial: waiting for download",
    );
    let board = StandIn::start(&project, "tally", "");
    let run = |port: &str| project.shakedown(&format!("run --format json --port {port}"));
    assert_statuses(&run(&board.remote), &[("passed", ""); 2]);

    project.scenario("a", "- press: esp.reset");
    let skips = [
        ("skipped", "no line that could press RESET"),
        ("skipped", "has no probe"),
    ];
    assert_statuses(&run(&board.pty), &skips);
}

#[test]
fn boot_is_not_pressed_through_the_chips_own_usb_port() {
    let project = on_usb(hello());
    project.scenario("a", "- press: esp.boot");
    let board = StandIn::start(&project, "hello", "");
    let ran = project.shakedown(&format!("run --format json --port {}", board.remote));
    assert_statuses(&ran, &[("skipped", "has no line to the boot pin")]);
}
