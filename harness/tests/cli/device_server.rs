//! The test as a client of the firmware, and the air around a board.

use std::fs;
use std::time::Duration;

use serde_json::json;
use shakedown::{ErrorKind, HttpRequest, Testbed};

use crate::archive::recording;
use crate::support::{BAD_INPUT, FAILED, PASSED, Project};

pub const AT_HOME: &str = r#"- wait-serial: 'talk: ready'
- write-serial: "wifi join dhcp Home sesame-home\n"
- wait-serial: done
- write-serial: "wifi serve\n"
- wait-serial: done
"#;
pub const HOSTING: &str = r#"- wait-serial: 'talk: ready'
- write-serial: "wifi host 192.168.4.1/24 Setup sesame-open\n"
- wait-serial: done
- write-serial: "wifi serve\n"
- wait-serial: done
"#;
const JOIN: &str = "- join: { ssid: Setup, password: sesame-open }\n";

pub fn talker() -> Project {
    let project = Project::bare("talk");
    let home = r#"[{ "type": "wokwi-wifi-ap", "id": "home", "attrs": { "ssid": "Home", "password": "sesame-home" } },"#;
    project.replace("diagram.json", "[", home);
    project.write("scenarios/app.bin", [0xe9; 5000]);
    project
}

#[test]
fn an_image_arrives_whole_on_either_network_and_the_run_repeats_to_the_last_frame() {
    let image = Vec::from_iter((0..1_500_000_u32).map(|it| (it * 7 + it / 1000) as u8));
    let (length, crc) = (image.len(), crc32fast::hash(&image));
    let project = talker();
    project.write("scenarios/app.bin", image);
    let steps = format!(
        "- http: {{ to: talk.local, path: /upload, body-file: app.bin, expect: {{ length: {length}, crc: {crc} }} }}
- ws-open: /ws
- ws-send: hello
- wait-ws: HELLO"
    );
    project.scenario("home", &format!("{AT_HOME}{steps}"));
    project.scenario("portal", &format!("{HOSTING}{JOIN}{steps}"));
    let captures = ["one", "two"].map(|name| {
        let ran = project
            .shakedown(&format!("run --pcap {name}.pcap"))
            .exits(PASSED);
        assert!(!ran.text().contains("paced"), "{}", ran.text());
        let read = |it| fs::read(project.path(&format!("{name}/scenarios/{it}.pcap"))).unwrap();
        ["home", "portal"].map(read)
    });
    assert!(captures[0] == captures[1] && captures[0].iter().all(|it| it.len() > length));
}

#[test]
fn scenarios_that_begin_alike_each_send_their_own_file() {
    let project = talker();
    let upload =
        "- http: { to: board, path: /echo, body-file: file, expect: first }\n- delay: 1s\n";
    for (folder, delay) in [("first", 1), ("second", 2)] {
        project.write(&format!("scenarios/{folder}/file"), folder);
        project.scenario(
            &format!("{folder}/a"),
            &format!("{AT_HOME}{upload}- delay: {delay}s"),
        );
    }
    (project.shakedown("run --jobs 1").exits(FAILED))
        .says("1 passed")
        .says("does not have \"first\"");
}

#[test]
fn each_way_in_which_the_firmwares_server_fails_is_named() {
    let messages = talker().messages_of(
        AT_HOME,
        &[
            "http: { to: board, path: /private }",
            "http: { to: board, path: /hello, port: 81 }",
            "http: { to: board, path: /hello, port: 7 }",
            "http: { to: board, path: /short }",
            "http: { to: board, path: /nonsense }",
            "http: { to: board, path: /silent }",
            "{ http: { to: board, path: /silent }, timeout: 1s }",
            "{ http: { to: board, path: /none }, timeout: 1s }",
            "http: { to: board, path: /old }",
            "http: { to: board, path: /round, redirects: follow }",
            "http: { to: board, path: /old, status: 302, expect-headers: { location: hell } }",
            "http: { to: board, path: /page, save-headers: { a: ETag } }",
            "http: { to: board, path: /page, expect: Goodbye }",
            "http: { to: other.local, path: /hello }",
            "http: { to: portal.test, path: /hello }",
            "http: { to: 10.13.37.9, path: /hello }",
            "wifi: drop\n- http: { to: board, path: /hello }",
            "wifi: { signal: -100 }\n- http: { to: board, path: /hello }",
            "{ wait-mdns: _ipp._tcp, timeout: 2s }",
            "{ wait-mdns: { name: _http._tcp, expect: { port: 81 } }, timeout: 2s }",
            "wait-mdns: { name: talk.local, save: { port: /port } }",
            "{ ws-open: /hello, timeout: 1s }",
            "ws-open: /ws\n- wait-ws: hello\n- { wait-ws: hello, timeout: 1s }",
            "ws-open: /ws\n- { wait-ws: { json: { id: 8 } }, timeout: 1s }",
            "ws-open: /ws\n- ws-send: bye\n- wait-ws: BYE",
            "ws-open: /ws\n- power: cycle\n- ws-send: hello",
            "{ join: Home, timeout: 1s }",
        ],
    );
    insta::assert_snapshot!(messages);
}

#[test]
fn a_failed_join_gives_its_cause_and_the_networks_but_no_password() {
    let project = talker();
    let messages = project.messages_of(
        HOSTING,
        &[
            "join: Setup",
            "join: { ssid: Setup, password: sesame-shut }",
            "http: { to: board, path: /hello }",
            &format!("{}- {{ wait-disconnected: , timeout: 5s }}", &JOIN[2..]),
            &format!(
                "{}- leave:\n- http: {{ to: board, path: /hello }}",
                &JOIN[2..]
            ),
            &format!(
                "{}- power: cut\n- http: {{ to: board, path: /hello }}",
                &JOIN[2..]
            ),
            &format!(
                "{}- power: cut\n- delay: 4s\n- http: {{ to: board, path: /hello }}",
                &JOIN[2..]
            ),
        ],
    );
    insta::assert_snapshot!(messages);
    let ran = project.run(&format!(
        "{HOSTING}- {{ join: {{ ssid: Set, password: sesame-shut }}, timeout: 1s }}"
    ));
    let ran = ran
        .exits(FAILED)
        .says("\"Setup\", the board's own\n    \"Home\"");
    assert!(!ran.text().contains("sesame-shut"), "{}", ran.text());
    let without_dhcp = HOSTING
        .replace("wifi serve", "wire set 0")
        .replace(" sesame-open", "");
    let ran = project.run(&format!("{without_dhcp}- {{ join: Setup, timeout: 2s }}"));
    ran.exits(FAILED).says("no DHCP server");
}

#[test]
fn a_portal_is_followed_from_any_name_and_shows_in_the_report_without_its_secrets() {
    let project = talker();
    let steps = "\
- http: { to: captive.apple.com, path: /, redirects: follow, expect: { host: 192.168.4.1 } }
- http: { to: board, path: /echo, form: { p1: sesame-open, password: two words } }
- http: { to: board, path: /echo, form: { secret: in-a-part }, files: { f: test.yaml.txt } }
- ws-open: { path: /ws, to: talk.local }
- ws-send: ping
- wait-serial: pong anyone?
- ws-close:
- wait-serial: websocket closed";
    project.write("scenarios/test.yaml.txt", "a file");
    project.scenario("test", &format!("{HOSTING}{JOIN}{steps}"));
    project.shakedown("run --report out").exits(PASSED);
    let all = recording(&project, "out", 0).to_string();
    for shown in [
        "http://captive.apple.com/",
        "http://192.168.4.1/hello",
        "a file",
    ] {
        assert!(all.contains(shown), "{shown}");
    }
    for hidden in ["p1=sesame", "two+words", "\\nin-a-part"] {
        assert!(!all.contains(hidden), "{hidden}");
    }
}

#[test]
fn an_access_point_changes_for_all_boards_and_the_signal_for_one() {
    let scenario = r#"
        boards: [a, b]
        steps:
          - repeat:
              for: name
              in: [a, b]
              steps:
                - { wait-serial: 'talk: ready', board: "${name}" }
                - { write-serial: "wifi join dhcp Home sesame-home\n", board: "${name}" }
                - { wait-serial: done, board: "${name}" }
          - wifi: { signal: -83 dBm }
          - delay: 5s
          - write-serial: "wifi signal\nwifi wait\n"
          - { write-serial: "wifi signal\nwifi wait\n", board: b }
          - wait-serial: signal -83 dBm
          - { wait-serial: signal -50 dBm, board: b }
          - access-point: off
          - wait-serial: 'lost: BeaconTimeout'
          - { wait-serial: 'lost: BeaconTimeout', board: b }
          - access-point: { password: another-one }
          - faults: stop
          - { write-serial: "wifi join dhcp Home another-one\n", board: b }
          - { wait-serial: address 10.13.37.3, board: b }"#;
    talker().run(scenario).exits(PASSED);
}

#[test]
fn a_service_takes_the_same_bodies_and_is_followed_only_to_itself() {
    let project = Project::bare("echo").with_server();
    project.write("scenarios/a.txt", "a file");
    let steps = r#"
        - http: { path: /echo, form: { a b: c&d }, expect: [application/x-www-form-urlencoded, a+b=c%26d] }
        - http: { path: /echo, body: "1,2", headers: { content-type: text/csv }, expect: [text/csv, "1,2"] }
        - http: { path: /echo, files: { up: a.txt }, expect: 'name=\"up\"; filename=\"a.txt\"' }
        - http: { path: "/moved?/there", status: 302, save-headers: { to: Location } }
        - http: { path: "/moved?there", redirects: follow, expect: { line: "GET ${to}" } }"#;
    project.run(steps).exits(PASSED);
    let ran = project.run("- http: { path: '/moved?http://away.invalid/', redirects: follow }");
    ran.exits(FAILED)
        .says("redirected to away.invalid, away from the server");
}

#[test]
fn slips_are_named_with_their_place() {
    let project = talker();
    for (step, complaint) in [
        (
            "http: /a",
            "`to: board` leads to the server in the firmware",
        ),
        (
            "http: { to: board, path: /a, port: 0 }",
            "a port is from 1 to 65535",
        ),
        (
            "http: { to: 'http://a.local', path: /a }",
            "is not a host's name",
        ),
        (
            "http: { to: board, path: /a, json: 1, body: a }",
            "only one body",
        ),
        (
            "http: { to: board, path: /a, form: {} }",
            "this form is empty",
        ),
        (
            "http: { to: board, path: /a, files: { a: none.bin } }",
            "cannot read scenarios/none.bin",
        ),
        (
            r#"http: { to: board, path: /a, headers: { A: "b\r\nC: d" } }"#,
            "no line breaks",
        ),
        ("join: { ssid: '' }", "1 to 32 bytes"),
        ("leave: Setup", "takes no value"),
        ("wait-mdns: thing", "cannot be asked for"),
        ("wait-ws: { json: {} }", "any reply has this"),
        ("wait-ws: { json: 1, text: a }", "only one of"),
        ("ws-send: [256]", "expected a byte"),
        ("wifi: { signal: 70 }", "from -120 to -1 dBm"),
        (
            "access-point: { part: esp, state: off }",
            "no access point `esp`",
        ),
        (
            "access-point: { part: home }",
            "needs `state` or `password`",
        ),
    ] {
        let ran = project.run(&format!("- {step}")).exits(BAD_INPUT);
        ran.says(complaint).says("test.yaml:2");
    }
}

#[test]
fn a_rust_test_does_the_same() -> shakedown::Result {
    let project = talker();
    let mut testbed = Testbed::builder(project.path("")).start()?;
    let mut board = testbed.board("board")?;
    board.wait_serial("talk: ready")?;
    board.write_serial("wifi host 192.168.4.1/24 Setup\nwifi serve\n")?;
    board.join("Setup", "")?;
    let reply = board.http_reply(&HttpRequest::new("GET", "/hello"))?;
    assert_eq!(reply.header("set-cookie"), Some("visit=first"));
    assert_eq!(board.wait_mdns("_http._tcp", ())?.port, Some(80));
    board.ws_open(&HttpRequest::new("GET", "/ws"))?;
    board.ws_send_bytes(b"abc")?;
    assert!(board.wait_ws_json(json!({ "id": 7 }))?.contains("hello"));
    assert_eq!(board.wait_ws("ABC")?, "ABC");
    let smuggler = HttpRequest::new("GET", "/ HTTP/1.1\r\nA: b");
    assert_eq!(
        board.http(&smuggler).unwrap_err().kind(),
        ErrorKind::BadInput
    );
    board.power_cycle()?;
    board.wait_serial("talk: ready")?;
    board.write_serial("wifi host 192.168.4.1/24 Setup\n")?;
    // Sooner than beacons are missed.
    board.timeout(Duration::from_secs(1)).wait_disconnected()
}
