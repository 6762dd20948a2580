//! Brokers that are started by a command.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::{env, thread};

use serde_json::json;
use shakedown_mqtt::broker::Broker;

use super::*;
use crate::support::{ENVIRONMENT, FAILED, PASSED};

/// With these lines in its configuration.
fn mosquitto(settings: &str) -> Project {
    let configure =
        format!("printf 'listener {{port}} 127.0.0.1\\nuser root\\n{settings}\\n' > {{dir}}/conf");
    let start = "PATH=$PATH:/usr/sbin exec mosquitto -c {dir}/conf";
    project(&format!(
        "protocol = 'mqtt'\ncommand = {}",
        json!(["sh", "-c", format!("{configure}; {start}")])
    ))
}

#[test]
#[ignore = "needs mosquitto"]
fn the_same_conversation_passes_with_mosquitto() {
    let project = mosquitto("allow_anonymous true");
    project.scenario("talk", &conversation());
    let ran = project.shakedown("run --format json").exits(PASSED);
    assert_eq!(ran.events("scenario-finished")[0]["paced"], false);
}

#[test]
#[ignore = "needs mosquitto"]
fn the_will_from_mosquitto_is_waited_for_by_the_wall_clock() {
    let project = mosquitto("allow_anonymous true").configured("reply-timeout = '30s'");
    let steps =
        "- power: cut\n- { wait-mqtt: { topic: lamp/status, payload: offline }, timeout: 30s }";
    project.scenario("will", &(online(3) + steps));
    let ran = project.shakedown("run --format json").exits(PASSED);
    assert_eq!(ran.events("scenario-finished")[0]["paced"], true);
}

#[test]
#[ignore = "needs mosquitto"]
fn a_login_is_needed_and_what_it_may_not_read_passes_no_check() {
    let project = mosquitto("password_file users\\nacl_file rights");
    project.write("users", format!("lamp:{PASSWORD}\ntest:open-4712\n"));
    project.write("rights", "user lamp\ntopic #\nuser test\ntopic lamp/set\n");
    let mut hash = std::process::Command::new("mosquitto_passwd");
    assert!(
        hash.arg("-U")
            .arg(project.path("users"))
            .status()
            .unwrap()
            .success()
    );
    let steps = online(0) + &publishes("lamp/alarm", "1") + "- expect-no-mqtt: lamp/alarm";
    (project.run(&steps).exits(ENVIRONMENT))
        .says("the service `broker` refused the test's client: not authorized")
        .says("the output of `broker`");
    let project = project.configured("mqtt = { username = 'test', password = 'open-4712' }");
    (project.run(&steps).exits(FAILED)).says("a board has published on lamp/alarm, but");
    let ran = project.run("- mqtt-publish: { topic: other, payload: x, qos: 1 }");
    ran.exits(ENVIRONMENT)
        .says(r#"refused the test's message on "other": not authorized"#);
}

/// This test program, as a broker of this kind.
fn mock(kind: &str) -> Project {
    let words = [
        "--exact",
        "mqtt::brokers::serve",
        "--ignored",
        "--nocapture",
        "port={port}",
        kind,
    ];
    let program = env::current_exe().unwrap().display().to_string();
    let command = json!([&[&*program], &words[..]].concat());
    project(&format!("protocol = 'mqtt'\ncommand = {command}"))
}

#[test]
#[ignore = "not a test, but a broker that the tests start"]
fn serve() {
    let Some(port) = env::args().find_map(|it| it.strip_prefix("port=")?.parse().ok()) else {
        return;
    };
    let kind = env::args().next_back().unwrap();
    println!("a broker that is {kind}");
    for socket in TcpListener::bind(("127.0.0.1", port))
        .unwrap()
        .incoming()
        .flatten()
    {
        let kind = kind.clone();
        thread::spawn(move || converse(socket, &kind));
    }
}

/// Each client has a broker to itself.
fn converse(mut socket: TcpStream, kind: &str) -> std::io::Result<()> {
    let (mut broker, mut bytes) = (Broker::default(), [0; 1024]);
    let id = broker.open().unwrap();
    while let count @ 1.. = socket.read(&mut bytes)? {
        broker.receive(id, &bytes[..count]);
        let answer = match kind {
            "kind=web" => b"HTTP/1.1 400 Bad Request\r\n\r\n",
            "kind=mute" => &[][..],
            "kind=old" if bytes[..count].windows(5).any(|it| it == b"MQTT\x05") => {
                b"\x20\x02\0\x01"
            }
            "kind=rude" if bytes[0] == 0x30 => break,
            _ => broker.output(id),
        };
        socket.write_all(answer)?;
        broker.written(id, broker.output(id).len());
    }
    Ok(())
}

#[test]
fn a_broker_that_misbehaves_is_named_with_its_output() {
    for (kind, complaint) in [
        ("kind=web", "does not speak MQTT as it should"),
        ("kind=mute", "did not answer the test's CONNECT within 1s"),
        (
            "kind=rude",
            "has closed the connection of the test's client",
        ),
    ] {
        let patience = if kind == "kind=mute" {
            "reply-timeout = '1s'"
        } else {
            ""
        };
        let ran = mock(kind)
            .configured(patience)
            .run("- mqtt-publish: { topic: a, payload: b }");
        let ran = ran
            .exits(ENVIRONMENT)
            .says(&format!("a broker that is {kind}"));
        ran.says(&format!("the service `broker` {complaint}"));
    }
}

#[test]
fn a_broker_without_version_5_will_do_but_for_what_it_cannot_tell() {
    let project = mock("kind=old");
    let steps =
        "- mqtt-publish: { topic: a, payload: b, qos: 2, retain: true }\n- expect-no-mqtt: a\n";
    project.run(steps).exits(PASSED);
    let ran = project.run("- expect-no-mqtt: { topic: a, retain: true }");
    ran.exits(FAILED).says("the broker lacks MQTT 5");
}
