//! Scenarios on units.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::stand_in::StandIn;
use super::{SWITCH_ON, lamp, lamp_on_uart, statuses};
use crate::archive::{recording, records};
use crate::support::{FAILED, PASSED, Project, Ran, repository};

#[test]
fn units_match_the_simulators_snapshots_and_share_the_work() {
    let project = lamp();
    for name in ["a", "b", "c"] {
        project.scenario(name, &format!("{SWITCH_ON}- snapshot-screen: lit"));
    }
    project
        .shakedown("run --update --check-probe")
        .exits(PASSED);
    let mut boards = ["01", "02"]
        .map(|last| StandIn::start(&project, "", &format!("--mac 24:0a:c4:00:00:{last}")));
    let run = format!(
        "run --on serial --port {} --port {}",
        boards[0].pty, boards[1].remote
    );
    project.shakedown(&run).exits(PASSED).says("3 passed");
    for board in &mut boards {
        board.console.line_with("The lamp is on");
        assert!(board.holds(&vec![0xff; 4 << 20]));
    }

    project.scenario("a", "- wait-text: The lamp is off\n- snapshot-screen: lit");
    let ran = project.shakedown(&format!("{run} --filter a.yaml"));
    ran.exits(FAILED).says("the snapshot `lit` does not match");
}

#[test]
fn a_report_has_a_units_screens_presses_and_leds() {
    let project = lamp();
    project.scenario("test", SWITCH_ON);
    let board = StandIn::start(&project, "lamp", "");
    let run = format!("run --report out --port {}", board.remote);
    project.shakedown(&run).exits(PASSED);
    let of = |kind| records(&recording(&project, "out", 0), kind);
    assert!(of("frame").len() >= 2);
    assert_eq!(of("control").len(), 2);
    assert_eq!(of("output").last().unwrap()["value"], 1.0);
}

#[test]
fn the_lamp_example_passes_through_the_adapter_that_its_board_has() {
    let project = lamp_on_uart();
    let board = StandIn::start(&project, "lamp", "");
    let mut run = project.command(&format!(
        "run --no-build --deny-skips --port {}",
        board.remote
    ));
    let ran = Ran::of(run.arg(repository().join("examples/lamp")), "");
    ran.exits(PASSED).says("1 passed");
}

#[test]
fn a_request_goes_to_a_units_address_if_the_bench_file_has_one() {
    let project = lamp();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let request = format!("- http: {{ to: board, port: {port}, path: /, expect: the lamp }}");
    project.scenario("a", &request);
    let board = StandIn::start(&project, "lamp", "");
    let run = |more: &str| {
        let unit = format!("[units.lamp]\nport = '{}'\n{more}", board.remote);
        project.write("bench.toml", unit);
        statuses(&project.shakedown("run --on serial --format json"))
    };
    assert!(run("")[0].starts_with("skipped: the unit's address"));
    // It stands in for the unit's own server.
    std::thread::spawn(move || {
        let (mut stream, _) = server.accept().unwrap();
        BufReader::new(&stream)
            .lines()
            .find(|it| it.as_ref().unwrap().is_empty());
        stream
            .write_all(b"HTTP/1.0 200 OK\n\nI am the lamp")
            .unwrap();
    });
    assert_eq!(run("address = '127.0.0.1'"), ["passed"]);
}

#[test]
fn damaged_frames_are_asked_for_again() {
    let project = lamp();
    project.scenario("test", SWITCH_ON);
    let (board, mut frames) = (StandIn::start(&project, "lamp", ""), 0);
    let port = board.relayed(move |piece| {
        if let Some(at) = memchr::memmem::find(piece, b"\x1b_SA") {
            frames += 1;
            piece[at + 3] += u8::from(frames % 3 == 0);
        }
    });
    let ran = project.shakedown(&format!("run --verbose --port {port}"));
    ran.exits(PASSED).says("1 passed").says("_SB");
}

#[test]
fn what_a_unit_cannot_do_is_skipped_or_simulated() {
    let project = lamp();
    let mut board = StandIn::start(&project, "lamp", "");
    project.scenario("a", "requires: [sim]\nsteps: [delay: 1ms]");
    project.scenario("b", "- power: cycle");
    let both = "boards: [one, two]\nsteps:\n- press: button 2s\n- wait-text: The lamp is on\n\
        - { press: button, board: two }\n- { wait-text: The lamp is on, board: two }";
    project.scenario("c", both);
    project.scenario("d", "- delay: 1ms\n- expect-current: { max: 500mA }");
    let run = |flags| project.shakedown(&format!("run --port {} {flags}", board.pty));
    let expected = [
        "skipped: it requires the simulator",
        "skipped: the bench file has no `power` for such a unit (scenarios/b.yaml:2)",
        "skipped: it needs 2 physical units, and the run has 1; add units, or simulate the other boards with --on mixed",
        "skipped: a physical unit's current is not measured (scenarios/d.yaml:3)",
    ];
    assert_eq!(
        statuses(&run("--format json --junit out.xml").exits(FAILED)),
        expected
    );
    assert_eq!(
        project
            .read("out.xml")
            .matches("<skipped message=\"")
            .count(),
        4
    );
    run("--deny-skips").exits(FAILED).says("0 passed, 4 failed");

    let ran = project.shakedown(&format!("run --on mixed --port {}", board.pty));
    ran.exits(PASSED).says("4 passed");
    board.console.line_with("The lamp is on");
}

#[test]
fn firmware_without_a_probe_runs_console_steps_and_its_password_stays_hidden() {
    let project = Project::wired("echo", "examples/tally/diagram.json");
    let board = StandIn::start(&project, "echo", "");
    let bench = format!("wifi.ssid = 'Home'\nunits.only.port = '{}'", board.pty);
    project.write("bench.toml", bench);
    let say = "- wait-serial: 'echo: ready'\n- write-serial: [104, 117, 115, 104, 10]\n";
    project.scenario("a", &format!("{say}- wait-serial: 'uart: '"));
    project.scenario("b", "- press: button");
    project.scenario(
        "c",
        &format!("{say}- {{ wait-serial: never, timeout: 1s }}"),
    );
    let mut run = project.command("run --on serial --format json --junit out.xml");
    let ran = Ran::of(run.env("SHAKEDOWN_WIFI_PASSWORD", "hush"), "").exits(FAILED);
    let [passed, skipped, failed] = statuses(&ran).try_into().unwrap();
    assert!(passed == "passed" && failed.starts_with("failed"));
    assert!(
        skipped.contains("has no probe") && skipped.contains("add the crate"),
        "{skipped}"
    );
    for text in [ran.stdout, project.read("out.xml")] {
        assert!(
            text.contains("uart: [redacted]") && !text.contains("hush"),
            "{text}"
        );
    }
}

#[test]
fn a_crash_on_a_unit_is_a_failed_test() {
    let project = Project::bare("faults");
    let board = StandIn::start(&project, "faults", "");
    let provoke =
        |fault| format!("- wait-serial: 'faults: ready'\n- write-serial: \"{fault}\\n\"\n");
    project.scenario("a", &(provoke("panic") + "- wait-serial: all is well"));
    project.scenario("b", &(provoke("watchdog") + "- wait-serial: all is well"));
    project.scenario("c", &(provoke("watchdog") + "- expect-reset: watchdog"));
    let ran = project.shakedown(&format!("run --port {}", board.remote));
    ran.exits(FAILED)
        .says("the firmware panicked")
        .says("faults::give_up")
        .says("the board was reset: TIMG0 watchdog")
        .says("1 passed, 2 failed");
}

#[test]
fn a_probe_that_shows_another_screen_is_found_out_on_the_simulator() {
    let project = lamp_on_uart();
    project.replace(
        "diagram.json",
        r#""id": "lcd","#,
        r#""id": "lcd", "rotate": 180,"#,
    );
    project.scenario(
        "test",
        "- wait-text: The lamp is off\n- snapshot-screen: dark",
    );
    let ran = project.shakedown("run --update --check-probe");
    ran.exits(FAILED)
        .says("the probe's screen is not what the panel shows");
}

/// Each scenario counts on the one before it having been wiped.
#[test]
#[ignore = "takes minutes"]
fn two_blank_handhelds_play_every_game() {
    const SCENARIOS: [&str; 6] = [
        "armada/first-round",
        "duel/refused-shots",
        "classic/marks",
        "space/death-star-win",
        "riddleship/menu",
        "riddleship/two-buttons",
    ];
    let project = Project::wired("handheld", "diagram.json");
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let flags = |last| format!("--allow {address} --mac 24:0a:c4:00:00:{last}");
    let boards = ["10", "20"].map(|last| StandIn::start(&project, "", &flags(last)));
    let (pty, remote) = (&boards[0].pty, &boards[1].remote);
    let flags =
        format!("run --no-build --deny-skips --port {pty} --port {remote} --bind {address}");
    let mut run = project.command(&flags);
    run.args(SCENARIOS.map(|name| repository().join(format!("scenarios/{name}.yaml"))));
    Ran::of(&mut run, "")
        .exits(PASSED)
        .says("6 passed, 0 failed");
}

#[test]
fn a_rust_test_runs_on_a_unit_and_leaves_it_as_it_was() -> shakedown::Result {
    // A unit's backup goes into the user's data folder, which only a new process can be spared.
    const FOLDER: &str = "PROJECT_OF_THE_UNIT";
    if let Some(folder) = std::env::var_os(FOLDER).map(std::path::PathBuf::from) {
        let builder = shakedown::Testbed::builder(&folder).bench(folder.join("units.toml"));
        let mut testbed = builder.start()?;
        let mut board = testbed.board("board")?;
        board.wait_text("The lamp is off")?;
        board.press("button")?;
        board.wait_text("The lamp is on")?;
        let refusal = board.power_cycle().unwrap_err();
        assert_eq!(refusal.kind(), shakedown::ErrorKind::Unsupported);
        return Ok(());
    }
    let project = lamp();
    let mut board = StandIn::start(&project, "", "");
    let bench = format!("version = 1\n[units.a]\nport = '{}'", board.pty);
    project.write("units.toml", bench);
    let mut test = std::process::Command::new(std::env::current_exe().unwrap());
    test.arg("a_rust_test_runs_on_a_unit")
        .env(FOLDER, project.path(""));
    Ran::of(test.env("XDG_DATA_HOME", project.path(".data")), "").exits(PASSED);
    board.console.line_with("The lamp is on");
    assert!(board.holds(&vec![0xff; 4 << 20]));
    Ok(())
}

#[test]
#[ignore = "needs the example that `cargo xtask c` builds"]
fn firmware_in_c_is_set_up_pressed_and_seen_through_its_port() {
    let project = Project::wired("meter", "examples/meter/diagram.json");
    let board = StandIn::start(&project, "", "");
    let mut run = project.command(&format!(
        "run --no-build --deny-skips --port {}",
        board.remote
    ));
    let ran = Ran::of(run.arg(repository().join("examples/meter")), "");
    ran.exits(PASSED).says("1 passed");
}
