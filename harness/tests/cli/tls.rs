//! Services with `tls`, and the sensor's firmware, which checks certificates.

use std::fs;

use crate::support::{BAD_INPUT, FAILED, PASSED, Project, repository};

const OWN: &str = "cert = 'server.pem', key = 'server.key'";
const CA: &str = "ca = 'ca.pem', ca-key = 'ca.key'";
const REFUSED: &str = "- wait-serial: 'cannot start TLS: InvalidCertificate'\n";

fn with_certificates(project: Project) -> Project {
    for name in ["server.pem", "server.key", "ca.pem", "ca.key", "ca.der"] {
        let original = repository().join("examples/sensor/certs").join(name);
        project.write(name, fs::read(original).unwrap());
    }
    project
}

fn sensor(tls: &str) -> Project {
    let project = with_certificates(Project::wired("sensor", "examples/sensor/diagram.json"));
    for name in ["espflash.toml", "partitions.csv"] {
        let file = repository().join("examples/sensor").join(name);
        project.write(name, fs::read(file).unwrap());
    }
    project.configured(&format!(
        "[shakedown.services.broker]\nbuiltin = 'mqtt'\n\
         hosts = ['broker.acme.test:8883']\ntls = {{ {tls} }}"
    ))
}

#[test]
fn messages_pass_both_ways_and_every_frame_repeats() {
    let project = sensor(OWN);
    let steps = "
        - wait-mqtt: { topic: sensors/+/telemetry, json: { celsius: 21.5 } }
        - mqtt-publish: { topic: sensors/000110/command/interval, payload: '5' }
        - wait-serial: interval is 5 s";
    project.scenario("test", steps);
    let capture = || {
        (project.shakedown("run scenarios/test.yaml --pcap air.pcap")).exits(PASSED);
        fs::read(project.path("air.pcap")).unwrap()
    };
    let frames = capture();
    let has = |text: &[u8]| frames.windows(text.len()).any(|it| it == text);
    assert!(has(b"broker.acme.test") && !has(b"celsius"));
    assert!(frames == capture());
}

#[test]
fn the_firmware_refuses_each_faulty_certificate_until_the_network_is_restored() {
    let project = sensor(&format!("{OWN}, {CA}"));
    let faults = ["unknown-issuer", "expired", "wrong-name"];
    let steps = faults.map(|fault| format!("- network: {{ certificate: {fault} }}\n{REFUSED}"));
    let end = "- expect-no-serial: online\n- network: restore\n- wait-serial: online";
    project.scenario("test", &(steps.concat() + end));
    (project.shakedown("run -v").exits(PASSED))
        .says("TLS to broker.acme.test:8883 failed")
        .says("a fault gave it a certificate from an unknown issuer")
        .says("a fault gave it an expired certificate")
        .says("a fault gave it a certificate for another name");
}

#[test]
fn a_faulty_certificate_is_only_for_the_service_that_is_named() {
    let other = "[shakedown.services.other]\nbuiltin = 'mqtt'\nhosts = ['other.test:8883']";
    let project = sensor(OWN).configured(&format!("{other}\ntls = {{ {OWN}, {CA} }}"));
    let spared = "- network: { service: other, certificate: expired }\n- wait-serial: online";
    project.run(spared).exits(PASSED);
    let own = "- network: { service: broker, certificate: unknown-issuer }";
    project.run(&format!("{own}\n{REFUSED}")).exits(PASSED);
}

#[test]
fn a_failure_says_that_the_certificate_is_not_valid_yet() {
    let ran = sensor(OWN)
        .run("start-time: 2024-12-31T00:00:00Z\nsteps:\n- { wait-serial: online, timeout: 5s }");
    (ran.exits(FAILED)).says("the certificate is valid from 2025-01-01T00:00:00Z");
}

#[test]
fn plain_text_gets_through_only_at_a_plain_port() {
    let hosts = format!("hosts = ['api.acme.test:80', 'api.acme.test:443']\ntls = {{ {OWN} }}");
    let project = with_certificates(Project::bare("talk").with_server()).configured(&hosts);
    let steps = r#"
        - wait-serial: 'talk: ready'
        - write-serial: "wifi join dhcp Wokwi-GUEST\n"
        - wait-serial: done
        - write-serial: "get api.acme.test 443 /hello\n"
        - delay: 1s
        - expect-sql: { query: select count(*) from visits, rows: [[0]] }
        - write-serial: "get api.acme.test 80 /hello\n"
        - wait-serial: 'hello, board'"#;
    project.scenario("test", steps);
    (project.shakedown("run -v").exits(PASSED))
        .says("TLS to api.acme.test:443 failed: the firmware sent plain text");
}

#[test]
fn slips_are_refused_with_their_place_and_without_the_key() {
    let key = fs::read_to_string(repository().join("examples/sensor/certs/server.key")).unwrap();
    let pasted = format!("cert = 'server.pem', key = {key:?}");
    let expired = "- network: { certificate: expired }";
    for (tls, said) in [
        (
            "cert = 'server.pem', key = 'ca.key'",
            "ca.key is not the key of the certificate",
        ),
        (
            "cert = 'server.key', key = 'server.key'",
            "server.key has no certificate",
        ),
        (
            "cert = 'server.pem', key = 'lost.key'",
            "cannot read lost.key",
        ),
        ("cert = 'ca.der', key = 'ca.key'", "ca.der is not PEM"),
        (&format!("{OWN}, ca = 'ca.pem'"), "`ca-key`"),
        (&pasted, "`tls` holds a key itself"),
    ] {
        let ran = sensor(tls).run(expired).exits(BAD_INPUT);
        let text = ran.says(said).says("wokwi.toml:7").text();
        assert!(!text.contains(key.lines().nth(1).unwrap()), "{text}");
    }
    let project = sensor(OWN);
    (project.run(expired).exits(BAD_INPUT)).says("`broker` has no CA to sign an expired");
    project.replace("wokwi.toml", "8883", "1883");
    (project.run(expired).exits(BAD_INPUT)).says("no address of this service has TLS");
    (Project::bare("sensor").run(expired).exits(BAD_INPUT)).says("no service has `tls`");
}

#[test]
fn certificates_may_be_saved_as_on_windows() {
    let project = sensor(&format!("{OWN}, {CA}"));
    for name in ["server.pem", "server.key", "ca.pem", "ca.key"] {
        project.write(
            name,
            format!("\u{feff}{}", project.read(name).replace('\n', "\r\n")),
        );
    }
    project.run("- wait-serial: online").exits(PASSED);
}
