//! What a client cannot do, by mistake or on purpose.

use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use shakedown_sim::Random;
use tungstenite::HandshakeError;
use tungstenite::client::IntoClientRequest;

use super::*;
use crate::support::{ENVIRONMENT, eventually};

impl Client {
    /// The message of an error that belongs to no command.
    #[track_caller]
    fn error(&mut self) -> String {
        let error = self.answer();
        assert_eq!(error["type"], "error", "{error}");
        error["message"].as_str().unwrap().to_owned()
    }
}

#[test]
fn another_site_or_another_host_name_is_refused_and_so_is_a_port_in_use() {
    let server = Server::start();
    let port = server.address.strip_prefix("127.0.0.1:").unwrap();
    for (name, value) in [
        ("origin", "https://example.test".to_owned()),
        ("origin", "null".to_owned()),
        ("host", format!("example.test:{port}")),
    ] {
        let mut request = (format!("ws://{}/", server.address).into_client_request()).unwrap();
        request.headers_mut().insert(name, value.parse().unwrap());
        match tungstenite::client(request, server.stream()) {
            Err(HandshakeError::Failure(tungstenite::Error::Http(reply))) => {
                assert_eq!(reply.status(), 403);
            }
            _ => panic!("{name}: {value} was not refused"),
        }
    }
    let second = server.home.shakedown(&format!("serve --port {port}"));
    second.exits(ENVIRONMENT).says("cannot listen on port");
}

#[test]
fn a_name_is_never_a_path_of_the_host() {
    let server = Server::start();
    let home = &server.home;
    home.write("own.elf", std::fs::read(firmware("echo")).unwrap());
    home.write("own.chip.json", r#"{ "pins": [] }"#);
    home.write("espflash.toml", "not even TOML");
    let mut client = server.prepare("echo", &crate::parts::desk("sd=microsd-card", ""));
    for name in [json!("own.elf"), json!(home.path("own.elf"))] {
        client.is_refused("file:download", json!({ "name": name }), "no file");
        for params in [
            json!({ "firmware": name }),
            json!({ "firmware": [{ "offset": 0, "file": name }] }),
            json!({ "firmware": "app.elf", "elf": name }),
            json!({ "firmware": "app.elf", "sdcards": [{ "image": name }] }),
            json!({ "firmware": "app.elf", "chips": [home.path("own")] }),
        ] {
            client.is_refused("sim:start", params, "has been uploaded");
        }
        let list = json!({ "flash_files": { "0x0": name } }).to_string();
        client.upload("flasher_args.json", list.as_bytes());
        let params = json!({ "firmware": "flasher_args.json" });
        client.is_refused("sim:start", params, "this is not a firmware image");
    }
    for name in ["../../escaped", home.path("escaped").to_str().unwrap()] {
        client.upload(name, &std::fs::read(firmware("echo")).unwrap());
        client.ask("sim:start", json!({ "firmware": name, "elf": name }));
    }
    assert_eq!(
        home.list("."),
        [".tmp", "espflash.toml", "own.chip.json", "own.elf"]
    );
    drop(client);
    eventually("its files to go", || home.list(".tmp").is_empty());
}

#[test]
fn a_malformed_message_gets_an_error_and_the_connection_goes_on() {
    let server = Server::start();
    let mut client = server.connect();
    let deep = format!("{{\"params\":{}", "[".repeat(100_000));
    for (message, why) in [
        (Message::text("hello"), "not a JSON object"),
        (Message::text("[]"), "not a JSON object"),
        (Message::text(deep), "recursion limit"),
        (Message::binary(vec![1]), "must be text"),
        (
            Message::text("0,".repeat(3_000_000)),
            "past the limit of 2000000",
        ),
    ] {
        client.socket.send(message).unwrap();
        assert!(client.error().contains(why), "{why}");
    }
    client.socket.send(Message::text(r#"{"id":7}"#)).unwrap();
    let response = client.answer();
    assert!(response["id"] == 7 && response["error"] == true);
    let point = |nanos| json!({ "id": "a", "type": "time-relative", "nanos": nanos });
    for (command, params, why) in [
        ("sim:strat", json!({}), "did you mean `sim:start`?"),
        (
            "sim:pause",
            json!({}),
            "sim:pause: no simulation has been started",
        ),
        ("sim:status", json!([]), "`params` must be an object"),
        ("file:upload", json!({ "text": "" }), "`name` is missing"),
        (
            "file:upload",
            json!({ "name": "a", "binary": "?" }),
            "not base64",
        ),
        (
            "serial-monitor:write",
            json!({ "bytes": [256] }),
            "`bytes`: invalid value",
        ),
        ("pause-point:add", point(-1.0), "cannot be negative"),
        (
            "pause-point:add",
            point(1e30),
            "past the limit of 1000 hours",
        ),
        (
            "file:download",
            json!({ "name": "n".repeat(5 << 20) }),
            "past the limit of 4 MB",
        ),
    ] {
        assert_eq!(client.is_refused(command, params, why), 2);
    }
}

#[test]
fn too_long_a_message_is_refused_by_its_header() {
    let server = Server::start();
    let mut client = server.connect();
    let header = [&[0x81, 0xff][..], &(1_u64 << 40).to_be_bytes(), &[0; 4]].concat();
    client.socket.get_mut().write_all(&header).unwrap();
    assert!(client.error().contains("past the limit of 128 MB"));
    assert!(client.socket.read().unwrap().is_close());
}

#[test]
fn uploads_pause_points_and_waiting_commands_are_bounded() {
    let server = Server::start();
    let mut client = server.paused("echo", &Project::bare("echo"));
    let text = "x".repeat(60 << 20);
    let upload = |name| json!({ "name": name, "text": text });
    // A file that is replaced counts once.
    for name in ["a", "b", "c", "d", "a"] {
        client.ask("file:upload", upload(name));
    }
    client.is_refused("file:upload", upload("e"), "past the limit of 256 MB");

    let point = |id: u8| json!({ "id": id.to_string(), "type": "time-absolute", "nanos": 1 });
    (0..100).for_each(|id| drop(client.ask("pause-point:add", point(id))));
    client.is_refused("pause-point:add", point(100), "past the limit of 100");

    client.send("step:run", json!({ "step": { "delay": "900h" } }));
    (0..=1000).for_each(|_| client.send("sim:status", Json::Null));
    assert!(client.error().contains("past the limit of 1000 commands"));
}

#[test]
#[ignore = "waits half a minute for its writes to time out"]
fn a_client_that_stops_reading_is_dropped_and_holds_up_no_other() {
    let server = Server::start();
    let mut deaf = server.paused("runaway", &Project::on_usb("runaway"));
    deaf.run_to("runaway: ready");
    deaf.write("f");
    deaf.send("sim:resume", json!({ "pauseAfter": 1e15 }));
    (server.paused("echo", &Project::bare("echo"))).run_to("echo: ready");
    // Each write that the system takes a part of starts the time-out again.
    let began = Instant::now();
    while !server.home.list(".tmp").is_empty() {
        assert!(began.elapsed() < 3 * PATIENCE, "its simulation goes on");
        thread::sleep(Duration::from_millis(100));
    }
}

/// Valid commands, with some of their values replaced by odd ones.
#[test]
fn every_command_with_any_parameters_gets_a_response() {
    let card = json!({ "part": "sd", "prefix": "", "image": null, "sizeBytes": 1 << 20 });
    let sections = json!([{ "offset": 0, "file": "app.elf" }]);
    let commands = json!([
        ["file:upload", { "name": "a/b", "text": "words", "binary": null }],
        ["file:download", { "name": "a/b" }],
        ["sim:start", { "firmware": "app.elf", "elf": "a/b", "flashSize": 4, "pause": true, "chips": [] }],
        ["sim:start", { "firmware": sections, "flashSize": "4MB" }],
        ["sim:start", { "elf": "app.elf", "pause": true, "sdcards": [card] }],
        ["sim:restart", { "pause": true }],
        ["sim:pause", {}],
        ["sim:resume", { "pauseAfter": 1000 }],
        ["sim:read-vcd", {}],
        ["pause-point:add", { "id": "a", "type": "time-relative", "nanos": 5 }],
        ["pause-point:add", { "id": "b", "type": "serial-bytes", "bytes": [10] }],
        ["pause-point:remove", { "id": "a" }],
        ["serial-monitor:listen", {}],
        ["serial-monitor:write", { "bytes": [1, 2] }],
        ["control:set", { "part": "key", "control": "pressed", "value": 1 }],
        ["touch:event", { "part": "lcd", "event": "press", "x": 1, "y": 2, "releaseAfter": 3 }],
        ["pin:read", { "part": "esp", "pin": "4" }],
        ["pin:listen", { "part": "esp", "pin": "TX", "listen": true }],
        ["gpio:list", {}],
        ["framebuffer:read", { "id": "lcd" }],
        ["sdcard:export", { "part": "sd", "format": "files" }],
        ["step:run", { "step": [{ "delay": "1ms" }, { "hold": "key", "name": "it" }] }],
        ["step:run", { "step": { "repeat": { "for": "a", "in": [1], "steps": [{ "write-serial": "${a}" }] } } }],
    ]);
    let odd = json!([
        null, true, 0, -1, 0.5, 255, 16_777_215, u32::MAX, u64::MAX, 1e15, -1e308, "", " ", "..",
        "\u{0}", "é\u{2028}\u{feff}", "${a}", "esp", "lcd", "sd", "key", "app.elf", "diagram.json",
        [], [[]], [null], ["a"], {}, { "": {} },
    ]);
    fn pick(all: &Json, random: &mut Random) -> Json {
        all[random.next_u64() as usize % all.as_array().unwrap().len()].clone()
    }
    fn garble(value: &mut Json, odd: &Json, random: &mut Random) {
        match value {
            _ if random.next_u64().is_multiple_of(7) => *value = pick(odd, random),
            Json::Array(items) => items.iter_mut().for_each(|it| garble(it, odd, random)),
            Json::Object(map) => map.values_mut().for_each(|it| garble(it, odd, random)),
            _ => {}
        }
    }
    let server = Server::start();
    let parts = "key=pushbutton lcd=board-ili9341-cap-touch sd=microsd-card logic=logic-analyzer";
    let project = crate::parts::desk(parts, "key:1.l-4 logic:D0-TX");
    let mut client = server.paused("echo", &project);
    let (mut random, mut accepted) = (Random::new(1), 0);
    for _ in 0..1500 {
        let mut command = pick(&commands, &mut random);
        garble(&mut command[1], &odd, &mut random);
        let params = command[1].take();
        let response = client.exchange(command[0].as_str().unwrap(), params);
        accepted += usize::from(response["error"] == false);
        client.events.clear();
    }
    assert!((300..1200).contains(&accepted), "{accepted}");
    assert!(!server.log().contains("panicked"));
}
