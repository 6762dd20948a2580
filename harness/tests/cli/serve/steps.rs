//! `step:run`.

use super::*;
use crate::support::eventually;

#[test]
fn steps_act_check_and_pass_on_what_they_save() {
    let server = Server::start();
    let mut client = server.paused("tally", &Project::tally());
    client.step(json!({ "wait-text": "Count: 0" }));
    let result = client.step(json!([
        { "press": "button x2" },
        { "wait-serial": { "regex": "Count: ([2-9])", "save": "count" } },
    ]));
    assert_eq!(result["saved"], json!({ "count": 2 }));
    assert_eq!(result["nanos"], client.nanos());
    assert!(client.console().contains("Count: 2"));
    client.step(json!({ "wait-text": "Count: ${count}" }));

    let (step, began) = (
        json!({ "wait-text": "Count: 3", "timeout": "2s" }),
        client.nanos(),
    );
    let evidence = "the text on `lcd`";
    assert_eq!(
        client.is_refused("step:run", json!({ "step": step }), evidence),
        1
    );
    assert_eq!(client.nanos() - began, 2000 * MILLISECOND);
    // One faulty step keeps the whole list from running.
    let steps = json!({ "step": [{ "press": "button" }, { "pres": "button" }] });
    assert_eq!(
        client.is_refused("step:run", steps, "did you mean `press`?"),
        2
    );
    client.is_refused("step:run", json!({ "step": [] }), "step:1");
    client.step(json!({ "expect-text": "Count: 2" }));
}

#[test]
fn a_crash_fails_its_step_unless_it_is_expected_and_the_board_runs_on() {
    let server = Server::start();
    let mut client = server.paused("faults", &Project::bare("faults"));
    let (ready, cause) = (
        json!({ "wait-serial": "faults: ready" }),
        json!({ "write-serial": "watchdog\n" }),
    );
    let steps = json!({ "step": [ready, cause, { "delay": "5s" }] });
    client.is_refused("step:run", steps, "starve_watchdog");
    client.step(json!([ready, cause, { "expect-reset": "watchdog" }, ready]));
    let step = json!({ "step": { "expect-reset": "watchdog" } });
    client.is_refused("step:run", step, "there was none");
}

#[test]
fn no_step_reaches_a_file_or_a_program_of_the_host() {
    let server = Server::start();
    let home = &server.home;
    home.write("flow.yaml", "steps: [delay: 1ms]");
    let (flow, picture) = (home.path("flow.yaml"), home.path("out.png"));
    let mut client = server.paused("tally", &Project::tally());
    let request = |key: &str, value| json!({ "http": { "to": "board", "path": "/", key: value } });
    for step in [
        json!({ "use": "flow.yaml" }),
        json!({ "use": flow }),
        json!({ "repeat": { "for": "it", "in": [flow], "steps": [{ "use": "${it}" }] } }),
        json!({ "repeat": { "for": "it", "in": [{ "use": flow }], "steps": ["${it}"] } }),
        request("body-file", json!(flow)),
        request("files", json!({ "field": flow })),
        json!({ "take-screenshot": { "part-id": "lcd", "save-to": picture } }),
        json!({ "take-screenshot": { "part-id": "lcd", "compare-with": picture } }),
        json!({ "snapshot-screen": "name" }),
        json!({ "sweep": { "steps": [{ "snapshot-screen": "name" }], "recovery": [{ "delay": "1ms" }] } }),
        json!({ "snapshot-db": "name" }),
        json!({ "run": "ls" }),
    ] {
        client.is_refused("step:run", json!({ "step": step }), "a client cannot");
    }
    assert_eq!(client.nanos(), 0);
    assert_eq!(home.list("."), [".tmp", "flow.yaml"]);
}

#[test]
fn steps_past_a_limit_are_refused_and_not_cut_short() {
    let server = Server::start();
    let mut client = server.paused("tally", &Project::tally());
    let inner = json!({ "for": "b", "in": vec![0; 500], "steps": [{ "delay": "1ns" }] });
    let outer = json!({ "for": "a", "in": vec![0; 500], "steps": [{ "repeat": inner }] });
    let step = json!({ "step": { "repeat": outer } });
    client.is_refused("step:run", step, "past the limit of 200000 steps");
    let flood = json!({ "times": 100_000, "steps": [{ "write-serial": "x".repeat(1000) }] });
    let step = json!({ "step": { "repeat": flood } });
    client.is_refused("step:run", step, "past the limit of 64 MB");
}

#[test]
fn a_bluetooth_connection_lasts_from_one_command_to_the_next() {
    let server = Server::start();
    let mut client = server.paused("provision", &crate::bluetooth::provision());
    client.step(json!({ "ble-connect": "Acme setup" }));
    client.run_for(3000);
    let read = json!({ "ble-read": { "characteristic": "2a00", "save": { "name": "text" } } });
    assert_eq!(client.step(read)["saved"], json!({ "name": "Acme setup" }));
}

#[test]
fn a_long_step_answers_pings_and_ends_when_its_client_goes() {
    let server = Server::start();
    let mut client = server.paused("echo", &Project::bare("echo"));
    client.send("step:run", json!({ "step": { "delay": "900h" } }));
    client.socket.send(Message::Ping("there?".into())).unwrap();
    while !client.socket.read().unwrap().is_pong() {}
    assert_eq!(server.home.list(".tmp").len(), 1);
    drop(client);
    eventually("its files to go", || server.home.list(".tmp").is_empty());
}
