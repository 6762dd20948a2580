//! The three steps, with the built-in broker.

use shakedown::{MqttMessage, MqttPattern, Testbed};

use super::*;
use crate::support::{BAD_INPUT, ENVIRONMENT, FAILED, PASSED};

#[test]
fn a_conversation_passes_and_repeats_exactly() {
    let project = project(BUILTIN);
    project.scenario("talk", &conversation());
    let [first, second] = [(); 2].map(|()| {
        let ran = project.shakedown("run --format json").exits(PASSED);
        let mut finished = ran.events("scenario-finished").remove(0);
        assert_eq!(finished["paced"], false, "{finished}");
        finished["virtual_ms"].take()
    });
    assert!(first.is_number() && first == second);
}

#[test]
fn the_will_comes_when_the_keep_alive_is_over_in_virtual_time() {
    let steps = "- power: cut\n- { expect-no-mqtt: lamp/status, timeout: 899s }\n\
                 - { wait-mqtt: { topic: lamp/status, payload: offline }, timeout: 2s }";
    let project = project(BUILTIN);
    project.scenario("will", &(online(600) + steps));
    let ran = project.shakedown("run --format json").exits(PASSED);
    assert_eq!(ran.events("scenario-finished")[0]["paced"], false);
}

#[test]
fn no_check_passes_without_looking() {
    let opening = [
        &online(0),
        &publishes("first", "1"),
        "- wait-mqtt: first\n- mqtt-publish: { topic: own, payload: x }\n",
        &publishes("state", r#"{"on":true,"level":12}"#),
        &publishes("broken", r#"{"level":nan}"#),
    ];
    let steps = [
        "{ wait-mqtt: own, timeout: 100ms }",
        "{ wait-mqtt: first, timeout: 100ms }",
        "{ wait-mqtt: { topic: state, payload: 'true' }, timeout: 100ms }",
        "{ wait-mqtt: { topic: state, json: { level: 1 } }, timeout: 100ms }",
        "{ wait-mqtt: { topic: state, regex: 'off' }, timeout: 100ms }",
        "{ wait-mqtt: { topic: state, qos: 1, retain: false }, timeout: 100ms }",
        "{ wait-mqtt: { topic: state, retain: true }, timeout: 100ms }",
        "{ wait-mqtt: { topic: state, save: { a: /missing } }, timeout: 100ms }",
        "expect-no-mqtt: '#'",
        "expect-no-mqtt: { topic: +, json: { on: true } }",
        "expect-no-mqtt: { topic: broken, json: { level: 1 } }",
        "server: kill\n- expect-no-mqtt: other",
        "server: kill\n- mqtt-publish: { topic: a, payload: b }",
    ];
    insta::assert_snapshot!(project(BUILTIN).messages_of(&opening.concat(), &steps));
}

#[test]
fn a_failure_lists_the_messages_and_hides_the_password() {
    let steps = [
        &online(0),
        &publishes("lamp/debug", format!("I came in with {PASSWORD}")),
        "- wait-mqtt: lamp/debug\n- mqtt-publish: { topic: lamp/set, payload: [1, 2] }\n",
        &publishes("lamp/state", r#"{"level":12}"#),
        "- { wait-mqtt: { topic: lamp/state, json: { level: 13 } }, timeout: 1s }",
    ];
    let ran = project(BUILTIN).run(&steps.concat()).exits(FAILED);
    assert!(!ran.stdout.contains("with sesame") && !ran.stderr.contains("with sesame"));
    ran.says("lamp/debug  I came in with [redacted]  (not after the last match)")
        .says("lamp/set  [0x01, 0x02]  (the test's own)")
        .says("/level is 12, not 13")
        .says(r#""lamp" has connected with MQTT 3.1.1"#);
}

#[test]
fn a_topic_that_the_test_cannot_see_is_refused_until_it_subscribes() {
    let steps = online(0) + &publishes("$aws/things/lamp", "1") + "- expect-no-mqtt: $aws/#";
    let project = project(BUILTIN);
    (project.run(&steps).exits(BAD_INPUT)).says("does not see the messages under `$aws`");
    let saved = online(0) + &publishes("a", r#""$aws/x""#);
    let saved = saved + "- wait-mqtt: { topic: a, save: { name: '' } }\n- expect-no-mqtt: ${name}";
    (project.run(&saved).exits(ENVIRONMENT)).says("does not see the messages under `$aws`");
    let project = project.configured("mqtt.subscribe = '$aws/#'");
    (project.run(&steps).exits(FAILED)).says("a message came on $aws/#");
}

#[test]
fn slips_are_named_before_anything_runs() {
    let project = project(BUILTIN);
    for (step, complaint) in [
        ("wait-mqtt: a/#/b", "`#` must be the last level"),
        (
            "wait-mqtt: { topic: a, payload: x, json: 1 }",
            "`json` does not go with `payload`",
        ),
        (
            "wait-mqtt: { topic: a, payload: { on: 1 } }",
            "write `json:` for `payload:`",
        ),
        (
            "wait-mqtt: { topic: a, json: {} }",
            "any JSON object has an empty one",
        ),
        (
            "wait-mqtt: { topic: a, regex: 'x(y)', save: { n: 2 } }",
            "has no group 2",
        ),
        (
            "wait-mqtt: { topic: a, service: api }",
            "there is no service called `api`",
        ),
        (
            "mqtt-publish: { topic: a }",
            "this needs `payload` or `json`",
        ),
        (
            "mqtt-publish: { topic: a, payload: [256] }",
            "a byte from 0 to 255",
        ),
        (
            "mqtt-publish: { topic: a, payload: x, qos: 3 }",
            "`3` is not possible",
        ),
        (
            "network: { topic: a, loss: 5% }",
            "`topic` goes only with a fault of messages",
        ),
        (
            "network: { lost-messages: 1, topic: a+ }",
            "a wildcard must be a whole level",
        ),
    ] {
        project
            .run(&format!("- {step}"))
            .exits(BAD_INPUT)
            .says(complaint);
    }
    let without = Project::bare("talk").run("- wait-mqtt: a");
    without
        .exits(BAD_INPUT)
        .says("this step needs an MQTT broker");
}

#[test]
fn scenarios_that_begin_alike_each_have_their_messages() {
    let project = project(BUILTIN);
    let opening = "- delay: 1s\n- mqtt-publish: { topic: lamp/set, payload: on, retain: true }\n- delay: 1s\n";
    let order = Message {
        retain: true,
        ..Message::new("lamp/set", b"on")
    };
    let subscribed = Packet::SubAck {
        id: 1,
        codes: vec![0],
    };
    let with_retained = gets(&[subscribed.clone(), order.packet(0)]);
    let rest = online(0).replace(&gets(&[subscribed]), &with_retained);
    for pause in 1..=3 {
        project.scenario(
            &format!("s{pause}"),
            &format!("{opening}- delay: {pause}ms\n{rest}"),
        );
    }
    project.shakedown("run --jobs 1").exits(PASSED);
}

#[test]
fn a_flood_of_messages_makes_a_check_fail_and_say_why() {
    let project = project(BUILTIN);
    let mut testbed = Testbed::builder(project.path("")).start().unwrap();
    let mut broker = testbed.service("broker").unwrap();
    let large = MqttMessage::new("large", vec![b'x'; 1_000_000]).qos(1);
    broker.mqtt_publish(&large).unwrap();
    broker.expect_no_mqtt(MqttPattern::topic("#")).unwrap();
    (0..17).for_each(|_| broker.mqtt_publish(&large).unwrap());
    let error = broker.expect_no_mqtt("other").unwrap_err().to_string();
    assert!(
        error.contains("2 older messages were dropped unseen"),
        "{error}"
    );
    let error = broker
        .mqtt_publish(&MqttMessage::new("a", vec![0; 1 << 20]))
        .unwrap_err();
    assert!(error.to_string().contains("past the limit of 1 MB"));
}

#[test]
fn under_wokwi_a_connection_to_the_built_in_broker_is_not_paced() {
    let project = project(BUILTIN);
    let steps = [
        &online(0),
        "- delay: 3600s\n",
        &publishes("lamp/hello", "still here"),
        "- wait-mqtt: { topic: lamp/hello, payload: still here }\n",
    ];
    project.write("hour.yaml", format!("steps:\n{}", steps.concat()));
    let command = "wokwi --scenario hour.yaml --timeout 4000000";
    project.shakedown(command).exits(PASSED);
}
