//! A case for every step in which it must not pass.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::custom::{with_chip, with_table};
use crate::support::{BAD_INPUT, FAILED, PASSED, Project, TALLY_READY};

/// After this, the counter shows 1, has beeped and has its LED lit, and the server has a user.
const OPENING: &str = "- press: button\n- http: { path: /users, json: { name: ada } }\n";

/// A step, and the start of the message with which it fails as it runs.
const FAILING: [(&str, &str); 59] = [
    (
        "wait-text: 'Count: 2'",
        "timed out after 50ms: the screen does not show",
    ),
    ("expect-text: ount", "the screen does not show"),
    ("expect-no-text: ount", "the screen shows"),
    ("expect-color: { x: 3, y: 4, color: red }", "the pixel"),
    ("snapshot-screen: none", "the snapshot `none` is missing"),
    ("expect-led: { led: off }", "`led` is on"),
    (
        "expect-state: { part: relay, energized: on }",
        "`energized` of `relay` is 0",
    ),
    (
        "wait-tone: 440",
        "timed out after 50ms: `buzzer` did not play 440",
    ),
    ("expect-current: { max: 1mA }", "the average current is"),
    ("expect-charge: { max: 0.1uAh }", "the charge is"),
    ("expect-silence: 10ms", "`buzzer` was not silent"),
    (
        "expect-sql: { query: select name from users, rows: [] }",
        "the rows are not",
    ),
    (
        "wait-sql: { query: select name from users, rows: [[jan]] }",
        "timed out after 50ms: the rows",
    ),
    ("snapshot-db: none", "the snapshot `none` is missing"),
    ("http: /me", "GET /me: the status is 401"),
    ("expect-no-reply: token", "a reply of the server has"),
    (
        "mqtt-publish: { topic: a, payload: own }\n- wait-mqtt: a",
        "timed out after 50ms: no message came on a",
    ),
    (
        "server: { kill: broker }\n- expect-no-mqtt: a",
        "the service `broker` has been killed",
    ),
    (
        "join: Setup\n  timeout: 50ms",
        "timed out after 50ms: cannot join \"Setup\"",
    ),
    ("expect-file: a", "the image has no partition for files"),
    ("expect-no-file: a", "the image has no partition for files"),
    ("expect-nvs: a/b", "NVS has no a/b"),
    (
        "expect-no-nvs: { key: a/b, in: factory }",
        "`factory` is no NVS partition",
    ),
    ("leave:", "the test has not joined"),
    ("wait-disconnected:", "the test has not joined"),
    (
        "wait-mdns: a.local",
        "timed out after 50ms: the board is on no network",
    ),
    (
        "wait-ble-advertisement: a",
        "timed out after 50ms: no device with the name",
    ),
    (
        "ble-advertise: { name: a, as: b }\n- expect-no-ble-advertisement: a",
        "a device with the name \"a\" advertises",
    ),
    (
        "ble-connect: a\n  timeout: 50ms",
        "timed out after 50ms: no device",
    ),
    ("wait-ble-connected:", "the test has no characteristics"),
    ("ble-disconnect:", "the test has no Bluetooth connection"),
    (
        "wait-ble-disconnected:",
        "the test has no Bluetooth connection",
    ),
    ("ble-read: 2a19", "the test has no Bluetooth connection"),
    (
        "ble-write: { characteristic: 2a19, text: a }",
        "the test has no Bluetooth connection",
    ),
    (
        "ble-subscribe: 2a19",
        "the test has no Bluetooth connection",
    ),
    (
        "ble-unsubscribe: 2a19",
        "the test has no Bluetooth connection",
    ),
    ("wait-ble: 2a19", "the test has no Bluetooth connection"),
    (
        "expect-no-ble: 2a19",
        "the test has no Bluetooth connection",
    ),
    ("ble-pair:", "the test has no Bluetooth connection"),
    (
        "ble-start-pairing: show",
        "the test has no Bluetooth connection",
    ),
    (
        "ble-set: { characteristic: 2a19, text: a }",
        "the test has no characteristics",
    ),
    (
        "ble-notify: { characteristic: 2a19, text: a }",
        "the test has no characteristics",
    ),
    ("ws-send: hello", "no WebSocket"),
    ("wait-ws: hello", "no WebSocket"),
    ("ws-close:", "no WebSocket"),
    (
        "expect-chip-output: ello",
        "timed out after 50ms: `mine` did not print",
    ),
    (
        "expect-register: { name: config, value: 1 }",
        "`config` of `table` is 0, not 1",
    ),
    ("expect-no-serial: Count", "the console printed"),
    (
        "expect-reset: any",
        "timed out after 50ms: expected a crash",
    ),
    (
        "expect-pin: { part-id: led, pin: A, value: 0 }",
        "the pin led:A is 1",
    ),
    (
        "wait-serial: 'Count: 0'",
        "timed out after 50ms: the console did not",
    ),
    (
        "take-screenshot: { part-id: lcd, compare-with: none.png }",
        "there is no",
    ),
    (
        "wait-text: { regex: 'Count: (1)', save: count }\n- expect-value: ${count} > 1",
        "it is not true that 1 > 1",
    ),
    ("server: start", "the server is already running"),
    ("use: flows/two.yaml", "the screen does not show"),
    (
        "repeat: { until: { expect-text: 'Count: 3' }, max: 1, steps: [press: button] }",
        "after 1 round",
    ),
    (
        "sweep: { steps: [expect-text: Goodbye], recovery: [delay: 1s] }",
        "the screen does not show",
    ),
    (
        "power: { cut-at-flash: 1 }\n- power: restore",
        "the power was never cut",
    ),
    (
        "contact: { part: button, stuck: open }\n- expect-responsive: true",
        "the screen has stopped",
    ),
];

/// A step that only acts can only be refused, and the start of the message.
const REFUSED: [(&str, &str); 27] = [
    ("press: led", "`led` is a wokwi-led"),
    ("keys: 12 # 3", "YAML takes the rest"),
    ("hold: buton", "the diagram has no button"),
    ("release: { key: x }", "`keypad` has no key"),
    ("reset-meter: now", "this step takes no value"),
    ("power: half", "`half` is not possible"),
    ("supply: 1.8V", "the supply is from 2.3V"),
    ("wifi: lose", "`lose` is not possible"),
    ("access-point: { password: short }", "WPA2 takes 8 to 63"),
    ("ble-forget: all", "expected a map"),
    ("ble-advertise: start", "`start` is not possible"),
    ("bluetooth: {}", "this names no fault"),
    ("ws-open: ws", "expected a path"),
    ("network: { path: /a }", "`path` goes only with"),
    (
        "mqtt-publish: { topic: a/+, payload: x }",
        "a message's topic cannot have the wildcard",
    ),
    ("contact: { part: button }", "this needs `bounce`"),
    (
        "i2c: { part: led, fault: silent }",
        "`led` is a wokwi-led, which has no I2C",
    ),
    ("run: rm", "there is no command called `rm`"),
    ("faults: start", "`start` is not possible"),
    (
        "set-register: { name: config, value: 256 }",
        "`config` is a whole number from 0 to 255",
    ),
    ("delay: 5", "`5` needs a unit"),
    (
        "set-control: { part-id: button, control: pressed, valeu: 1 }",
        "unknown key `valeu`",
    ),
    ("write-serial: order #42", "YAML takes the rest"),
    (
        "touch: { part-id: lcd, x: 1, y: 1 }",
        "`lcd` is a wokwi-ili9341, which senses no",
    ),
    (
        "touch-press: { part-id: lcd, x: 1, y: 1 }",
        "`lcd` is a wokwi-ili9341, which senses no",
    ),
    (
        "touch-move: { part-id: lcd, x: 1, y: 1 }",
        "`lcd` is a wokwi-ili9341, which senses no",
    ),
    (
        "touch-release: { part-id: lcd }",
        "`lcd` is a wokwi-ili9341, which senses no",
    ),
];

fn project() -> Project {
    let project = Project::tally().with_server();
    let project = project.configured("[shakedown.services.broker]\nbuiltin = 'mqtt'");
    let project = with_table(with_chip(project, ""), "i2c: 8\nregisters: { config: 0 }");
    let more = r#""parts": [{ "type": "wokwi-relay-module", "id": "relay" },
        { "type": "chip-mine", "id": "mine" }, { "type": "chip-table", "id": "table" },
        { "type": "wokwi-membrane-keypad", "id": "keypad" },"#;
    project.replace("diagram.json", r#""parts": ["#, more);
    project.write(
        "scenarios/flows/two.yaml",
        "steps: [expect-text: 'Count: 2']",
    );
    project
}

/// The last step of a case is the one that must not pass.
fn command(case: &str) -> &str {
    let last = case.rsplit("\n- ").next().unwrap();
    last.split(':').next().unwrap()
}

#[test]
fn every_step_has_a_case_and_every_check_one_that_fails_as_it_runs() {
    let schema = Project::empty().shakedown("schema").exits(PASSED).stdout;
    let schema: Value = schema.parse().unwrap();
    let keys = schema["definitions"]["step"]["anyOf"][0]["properties"]
        .as_object()
        .unwrap();
    let mut steps: BTreeSet<_> = keys.keys().map(String::as_str).collect();
    steps.retain(|key| !["name", "board", "timeout", "with"].contains(key));
    assert!(steps.contains("press") && steps.len() > 40, "{steps:?}");
    FAILING
        .iter()
        .for_each(|(case, _)| _ = steps.remove(command(case)));
    let is_check = |step: &&&str| {
        ["expect-", "wait-", "snapshot-"]
            .iter()
            .any(|it| step.starts_with(it))
    };
    assert_eq!(steps.iter().find(is_check), None);
    REFUSED
        .iter()
        .for_each(|(case, _)| _ = steps.remove(command(case)));
    assert_eq!(json!(steps), json!([]));
}

#[test]
fn each_case_fails_for_its_own_reason() {
    let project = project();
    project.scenario("00", &format!("{TALLY_READY}{OPENING}"));
    for (number, (case, _)) in (1..).zip(FAILING) {
        let waits = command(case).starts_with("wait-")
            || ["expect-reset", "expect-chip-output", "expect-responsive"].contains(&command(case));
        let timeout = if waits { "\n  timeout: 50ms" } else { "" };
        project.scenario(
            &format!("{number:02}"),
            &format!("{TALLY_READY}{OPENING}- {case}{timeout}"),
        );
    }
    let ran = project
        .shakedown("run --jobs 1 --format json")
        .exits(FAILED);
    let finished = ran.events("scenario-finished");
    assert_eq!(finished[0]["status"], "passed");
    assert_eq!(finished.len(), FAILING.len() + 1);
    for ((case, reason), event) in FAILING.iter().zip(&finished[1..]) {
        let message = event["failures"][0]["message"].as_str().unwrap_or_default();
        assert!(
            event["status"] == "failed" && message.starts_with(reason),
            "{case}: {event}"
        );
    }
    for (case, reason) in REFUSED {
        let ran = project.run(&format!("- {case}")).exits(BAD_INPUT);
        ran.says(&format!("error: {reason}"));
    }
}
