//! Starting, pausing, the console and the pace.

use std::thread;
use std::time::{Duration, Instant};

use super::*;

#[test]
fn what_was_printed_before_a_client_listens_reaches_it_once() {
    let server = Server::start();
    let mut client = server.prepare("echo", &Project::bare("echo"));
    client.ask("sim:start", json!({ "elf": "app.elf", "pause": true }));
    client.run_to("echo: ready");
    assert_eq!(client.console(), "");
    for _ in 0..2 {
        client.ask("serial-monitor:listen", json!({}));
    }
    client.write("hello\n");
    client.run_to("uart: hello");
    let console = client.console();
    assert!(console.starts_with("ESP-ROM:esp32c3"), "{console}");
    assert_eq!(console.matches("echo: ready").count(), 1);
    assert!(console.ends_with("uart: hello"), "{console}");
}

#[test]
fn firmware_in_sections_gets_the_flash_size_in_either_spelling() {
    let server = Server::start();
    let mut client = server.prepare("echo", &Project::bare("echo"));
    let firmware = sections("echo").map(|(offset, bytes)| {
        let file = format!("flash-{offset:x}.bin");
        client.upload(&file, &bytes);
        json!({ "offset": offset, "file": file })
    });
    let start = |size| json!({ "firmware": firmware, "flashSize": size, "pause": true });
    for size in [json!(8), json!("8MB"), json!("keep"), Json::Null] {
        client.ask("sim:start", start(size));
        client.run_to("echo: ready");
    }
    client.is_refused("sim:start", start(json!("big")), "`big` is not a size");
    client.upload("flash-10000.bin", &sections("echo")[2].1[..1000]);
    client.is_refused("sim:start", start(Json::Null), "flash-10000.bin: ");
}

#[test]
fn pause_points_stop_the_board_exactly_and_can_be_set_before_it_starts() {
    let server = Server::start();
    let mut client = server.prepare("echo", &Project::bare("echo"));
    let point = |id, kind, nanos: u64| json!({ "id": id, "type": kind, "nanos": nanos });
    for (id, nanos) in [("first", 1234), ("removed", 2000), ("last", 7_000_001)] {
        client.ask("pause-point:add", point(id, "time-absolute", nanos));
    }
    client.ask("pause-point:remove", json!({ "id": "removed" }));
    client.ask("sim:start", json!({ "firmware": "app.elf" }));
    let next = |client: &mut Client| {
        let pause = client.next_event("sim:pause");
        assert_eq!(pause["paused"], true);
        json!([pause["payload"]["pausePoint"], pause["nanos"]])
    };
    assert_eq!(next(&mut client), json!(["first", 1234]));
    client.ask("pause-point:add", point("later", "time-relative", 4000));
    for expected in [json!(["later", 5234]), json!(["last", 7_000_001])] {
        client.ask("sim:resume", json!({ "pauseAfter": null }));
        assert_eq!(next(&mut client), expected);
    }
    assert_eq!(client.run_for(3)["nanos"], 10_000_001);
    let status = client.ask("sim:status", Json::Null);
    assert_eq!(status, json!({ "running": false, "nanos": 10_000_001 }));
}

#[test]
fn a_pause_point_does_not_match_what_was_printed_before_it() {
    let server = Server::start();
    let mut client = server.paused("echo", &Project::bare("echo"));
    client.run_to("ready");
    let point = json!({ "id": "again", "type": "serial-bytes", "bytes": b"ready" });
    client.ask("pause-point:add", point);
    assert_eq!(client.run_for(100)["payload"], json!({}));
}

#[test]
fn a_restart_begins_at_time_zero_and_repeats_the_run() {
    let server = Server::start();
    let mut client = server.paused("echo", &Project::bare("echo"));
    client.run_to("echo: ready");
    let first = (client.nanos(), client.console());
    client.ask("sim:restart", json!({ "pause": true }));
    client.events.clear();
    assert_eq!(client.nanos(), 0);
    client.run_to("echo: ready");
    assert_eq!((client.nanos(), client.console()), first);
}

#[test]
fn an_idle_board_keeps_to_the_wall_clock_unless_a_pause_is_awaited() {
    let server = Server::start();
    let mut client = server.paused("tally", &Project::tally());
    client.run_to("Count: 0");
    let (before, began) = (client.run_for(600_000)["nanos"].as_u64(), Instant::now());
    assert!(before > Some(600_000 * MILLISECOND));
    let deadline = json!({ "id": "timeout", "type": "time-absolute", "nanos": 1e12 });
    client.ask("pause-point:add", deadline);
    client.events.clear();
    client.ask("sim:resume", Json::Null);
    crate::support::eventually("time to pass", || Some(client.nanos()) > before);
    thread::sleep(Duration::from_millis(300));
    client.ask("sim:pause", Json::Null);
    let passed = Duration::from_nanos(client.nanos() - before.unwrap());
    assert!(passed <= began.elapsed(), "{passed:?}");
    // Nothing but the pause, which comes before the response.
    assert_eq!(client.events.len(), 1, "{:?}", client.events);
}

#[test]
fn a_crash_is_reported_and_the_board_runs_on() {
    let server = Server::start();
    let mut client = server.paused("faults", &Project::bare("faults"));
    client.run_to("faults: ready");
    client.write("watchdog\n");
    client.ask("sim:resume", Json::Null);
    let crash = client.next_event("sim:crash")["payload"].take();
    assert_eq!(crash["kind"], "watchdog");
    let message = crash["message"].as_str().unwrap();
    assert!(message.contains("starve_watchdog"), "{message}");
    while client.console().matches("faults: ready").count() < 2 {
        client.next_event("serial-monitor:data");
    }
    assert!(
        server
            .log()
            .contains(&format!("client 1: error: {message}"))
    );
}

#[test]
fn clients_share_no_file_and_no_board() {
    let server = Server::start();
    let project = Project::bare("echo");
    let mut clients = [(); 3].map(|()| server.paused("echo", &project));
    thread::scope(|scope| {
        for (number, client) in clients.iter_mut().enumerate() {
            scope.spawn(move || {
                client.upload(&format!("own-{number}"), b"mine");
                client.run_to("echo: ready");
                client.write(&format!("I am {number}\n"));
                client.run_for(50);
                assert_eq!(client.console().matches("I am").count(), 1);
                assert!(client.console().contains(&format!("uart: I am {number}")));
            });
        }
    });
    let name = json!({ "name": "own-1" });
    clients[0].is_refused("file:download", name.clone(), "no file `own-1`");
    assert_eq!(
        decoded(&clients[1].ask("file:download", name)["binary"]),
        b"mine"
    );
    let diagram = clients[0].ask("file:download", json!({ "name": "diagram.json" }));
    assert_eq!(diagram["text"], project.read("diagram.json"));
}

#[test]
fn a_start_that_fails_names_the_upload_and_leaves_the_last_board() {
    let server = Server::start();
    let mut client = server.paused("echo", &Project::bare("echo"));
    client.run_for(1);
    client.upload("notes.txt", b"some words");
    let start = |name| json!({ "firmware": name });
    client.is_refused("sim:start", json!({}), "`firmware` is missing");
    client.is_refused(
        "sim:start",
        start("notes.txt"),
        "notes.txt: this is not a firmware",
    );
    let other = Project::on_board("echo", "board-esp32-s3-devkitc-1").read("diagram.json");
    client.upload("diagram.json", other.as_bytes());
    client.is_refused("sim:start", start("app.elf"), "built for the ESP32-C3");
    client.upload("diagram.json", b"{\n\"parts\": [}");
    client.is_refused("sim:start", start("app.elf"), "diagram.json:2");
    assert_eq!(client.nanos(), MILLISECOND);
}
