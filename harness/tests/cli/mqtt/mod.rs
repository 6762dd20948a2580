//! MQTT: the built-in broker and a real one, the steps, and the faults.

mod brokers;
mod faults;
mod others;
mod steps;
#[cfg(unix)]
mod units;

use shakedown_mqtt::packet::{Connect, Message, Options, Packet, Version};

use crate::support::Project;

const BUILTIN: &str = "builtin = 'mqtt'";
const PASSWORD: &str = "sesame-4711";

/// Firmware that sends what its console says, and a broker with these keys.
fn project(broker: &str) -> Project {
    let table = "[shakedown.services.broker]\nhosts = 'broker.acme.test:1883'";
    Project::bare("talk").configured(&format!("{table}\n{broker}"))
}

/// The steps of one of the firmware's commands.
fn command(line: &str) -> String {
    format!("- write-serial: \"{line}\\n\"\n- wait-serial: done\n")
}

fn sends(packet: Packet) -> String {
    let bytes = packet.encode(Version::V311).into_iter();
    command(&bytes.fold("stream send ".to_owned(), |all, byte| {
        format!("{all}{byte:02x}")
    }))
}

fn publishes(topic: &str, payload: impl AsRef<[u8]>) -> String {
    sends(Message::new(topic, payload.as_ref()).packet(0))
}

/// The board has got exactly these packets since it last looked.
fn gets(packets: &[Packet]) -> String {
    let bytes = Vec::from_iter(packets.iter().flat_map(|it| it.encode(Version::V311)));
    let line = serde_json::json!(format!("got [{}]", bytes.escape_ascii()));
    format!(
        "- write-serial: \"stream read\\n\"\n- {{ wait-serial: {line}, timeout: 200ms }}\n- wait-serial: done\n"
    )
}

fn order(payload: &str) -> Packet {
    Message::new("lamp/set", payload.as_bytes()).packet(0)
}

/// The board logs in with a will, and subscribes to `lamp/set`.
fn connects(keep_alive: u16) -> String {
    let connect = Connect {
        client: "lamp".to_owned(),
        clean_start: true,
        keep_alive,
        will: Some(Message::new("lamp/status", b"offline")),
        username: Some("lamp".to_owned()),
        password: Some(PASSWORD.into()),
        ..Connect::default()
    };
    let (properties, filters) = (
        Default::default(),
        vec![("lamp/set".to_owned(), Options::default())],
    );
    [
        command("stream open broker.acme.test 1883"),
        sends(Packet::Connect(Box::new(connect))),
        gets(&[Packet::ConnAck {
            has_session: false,
            code: 0,
            properties: Default::default(),
        }]),
        sends(Packet::Subscribe {
            id: 1,
            properties,
            filters,
        }),
        gets(&[Packet::SubAck {
            id: 1,
            codes: vec![0],
        }]),
    ]
    .concat()
}

fn online(keep_alive: u16) -> String {
    let joins = command("wifi join dhcp Wokwi-GUEST");
    format!(
        "- wait-serial: 'talk: ready'\n{joins}{}",
        connects(keep_alive)
    )
}

/// Steps that pass with any broker.
fn conversation() -> String {
    let retained = Message {
        qos: 1,
        retain: true,
        ..Message::new("lamp/state", b"level=42;")
    };
    [
        &online(60),
        &publishes("lamp/hello", r#"{"serial":"A7","volts":3.3}"#),
        "- wait-mqtt: { topic: +/hello, json: { volts: 3.3 }, save: { serial: /serial } }\n",
        "- mqtt-publish: { topic: lamp/set, json: { for: '${serial}' }, qos: 2 }\n",
        &gets(&[order(r#"{"for":"A7"}"#)]),
        &sends(retained.packet(9)),
        "- wait-mqtt: { topic: lamp/#, regex: 'level=(\\d+)', qos: 1, retain: true, save: { level: 1 } }\n",
        &gets(&[shakedown_mqtt::packet::Ack::PubAck.packet(9, 0)]),
        "- mqtt-publish: { topic: lamp/set, payload: 'was ${level}', qos: 1 }\n",
        &gets(&[order("was 42")]),
        "- { expect-no-mqtt: '#', timeout: 1s }\n- server: restart\n",
        &connects(60),
        &publishes("lamp/raw", [0, 0xff]),
        "- wait-mqtt: { topic: lamp/raw, payload: [0, 0xff] }\n",
    ]
    .concat()
}
