//! Other people's clients, as services that join the built-in broker.

use serde_json::json;

use super::*;
use crate::support::{PASSED, repository};

fn with_client(command: serde_json::Value) -> Project {
    project(BUILTIN).configured(&format!("[shakedown.services.client]\ncommand = {command}"))
}

#[test]
#[ignore = "needs mosquitto_pub and mosquitto_sub"]
fn mosquittos_clients_take_and_give_messages_at_every_qos() {
    for (version, qos) in ["311", "5"]
        .into_iter()
        .flat_map(|it| [0, 1, 2].map(|qos| (it, qos)))
    {
        let flags = format!("-h 127.0.0.1 -p {{port.broker}} -V {version} -q {qos}");
        let script = format!(
            "mosquitto_pub {flags} -r -t ask/early -m kept
             mosquitto_sub {flags} -t 'ask/#' -C 2 -F '%t %q %r %p' > {{dir}}/got
             mosquitto_pub {flags} -t answer -f {{dir}}/got
             exec mosquitto_sub {flags} -t none --will-topic gone --will-payload bye"
        );
        let steps = format!(
            r#"
            - mqtt-publish: {{ topic: ask/late, payload: live, qos: 2 }}
            - wait-mqtt:
                topic: answer
                payload: "ask/early {qos} 1 kept\nask/late {qos} 0 live\n"
                qos: {qos}
            - {{ expect-no-mqtt: gone, timeout: 5min }}
            - server: {{ kill: client }}
            - wait-mqtt: {{ topic: gone, payload: bye }}"#
        );
        let project = with_client(json!(["sh", "-c", script]));
        project.run(&steps).exits(PASSED);
    }
}

#[test]
#[ignore = "needs Python with paho-mqtt"]
fn paho_finds_sessions_wills_and_properties_as_the_standards_have_them() {
    let script = repository().join("harness/tests/cli/mqtt/paho_checks.py");
    for version in ["4", "5"] {
        let project = with_client(json!(["python3", script, "{port.broker}", version]));
        let steps = "- { wait-mqtt: { topic: verdict, payload: passed }, timeout: 1min }";
        project
            .configured("reply-timeout = '1min'")
            .run(steps)
            .exits(PASSED);
    }
}
