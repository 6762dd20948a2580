//! Services with `tls`, and the sensor's firmware, which checks certificates.

use std::fs;

use crate::support::{BAD_INPUT, PASSED, Project, repository};

const OWN: &str = "cert = 'server.pem', key = 'server.key'";

fn with_certificates(project: Project) -> Project {
    for name in ["server.pem", "server.key", "ca.pem", "ca.key", "ca.der"] {
        let original = repository().join("examples/sensor/certs").join(name);
        project.write(name, fs::read(original).unwrap());
    }
    project
}

fn sensor(tls: &str) -> Project {
    let project = with_certificates(Project::wired("sensor", "examples/sensor/diagram.json"));
    project.configured(&format!(
        "[shakedown.services.broker]\nbuiltin = 'mqtt'\n\
         hosts = ['broker.acme.test:8883']\ntls = {{ {tls} }}"
    ))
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
