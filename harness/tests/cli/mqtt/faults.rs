//! Messages that are lost, late or repeated.

use super::*;
use crate::archive::{recording, records};
use crate::support::{FAILED, PASSED};

fn orders(payload: &str) -> String {
    format!("- mqtt-publish: {{ topic: lamp/set, payload: {payload} }}\n")
}

#[test]
fn messages_are_lost_delayed_and_repeated_in_both_directions() {
    let steps = [
        &online(0),
        "- network: { lost-messages: 1, topic: lamp/# }\n",
        &["other", "lamp/lost", "lamp/kept"]
            .map(|topic| publishes(topic, ""))
            .concat(),
        "- wait-mqtt: other\n- expect-no-mqtt: lamp/lost\n- wait-mqtt: lamp/kept\n",
        &(orders("lost") + &orders("kept") + &gets(&[order("kept")])),
        "- network: { delayed-messages: 1, delay: 5s }\n",
        &(orders("late") + &publishes("late", "") + &gets(&[])),
        "- { expect-no-mqtt: late, timeout: 4s }\n- { wait-mqtt: late, timeout: 1s }\n",
        &gets(&[order("late")]),
        "- network: { repeated-messages: all }\n",
        &(orders("twice") + &gets(&[order("twice"), order("twice")]) + &publishes("twice", "")),
        "- wait-mqtt: twice\n- wait-mqtt: twice\n- expect-no-mqtt: twice\n- network: restore\n",
        &(orders("once") + &gets(&[order("once")])),
    ];
    project(BUILTIN).run(&steps.concat()).exits(PASSED);
}

#[test]
fn a_fault_for_another_broker_spares_this_ones_messages() {
    let other = format!("[shakedown.services.other]\nhosts = 'other.test:1883'\n{BUILTIN}");
    let steps = [
        &online(0),
        "- network: { service: other, lost-messages: all }\n",
        &publishes("spared", ""),
        "- wait-mqtt: { service: broker, topic: spared }\n",
        "- network: { service: broker, lost-messages: all }\n",
        &publishes("lost", ""),
        "- { expect-no-mqtt: { service: broker, topic: lost }, timeout: 1s }\n",
    ];
    project(BUILTIN)
        .configured(&other)
        .run(&steps.concat())
        .exits(PASSED);
}

#[test]
fn a_report_has_each_message_once_for_each_way_that_it_went() {
    let steps = [
        &online(1),
        &publishes("lamp/debug", PASSWORD),
        &orders("[0, 1]"),
        "- network: { lost-messages: 1 }\n",
        &publishes("lamp/state", "on"),
        "- wait-mqtt: lamp/status",
    ];
    let project = project(BUILTIN);
    project.scenario("test", &steps.concat());
    project.shakedown("run --report out").exits(PASSED);
    let line = |it: &serde_json::Value| {
        let words = ["way", "topic", "payload", "fault"].map(|key| it[key].as_str());
        Vec::from_iter(words.into_iter().flatten()).join(" ")
    };
    let messages = records(&recording(&project, "out", 0), "mqtt");
    let expected = [
        "from-board lamp/debug [redacted]",
        "from-step lamp/set [0x00, 0x01]",
        "to-board lamp/set [0x00, 0x01]",
        "from-board lamp/state on lost",
        "from-other lamp/status offline",
    ];
    assert_eq!(Vec::from_iter(messages.iter().map(line)), expected);
}

/// Nothing but a repeat gives the board a packet with the DUP flag, which starts with `:`.
#[test]
fn explore_finds_an_order_that_comes_twice() {
    let (properties, options) = (
        Default::default(),
        Options {
            qos: 1,
            ..Options::default()
        },
    );
    let filters = vec![("o".to_owned(), options)];
    let opening = online(0)
        + &sends(Packet::Subscribe {
            id: 2,
            properties,
            filters,
        });
    let order = r#"steps:
      - mqtt-publish: { topic: o, payload: x, qos: 1 }
      - write-serial: "stream read\n"
      - delay: 20ms"#;
    let project = project(BUILTIN);
    project.write("scenarios/flows/order.yaml", order);
    let exploration =
        "faults: [network], moves: [use: flows/order.yaml], always: [expect-no-serial: 'x:']";
    project.scenario(
        "lamp",
        &format!("explore: {{ {exploration} }}\nsteps:\n{opening}"),
    );
    let ran = project.shakedown("explore scenarios/lamp.yaml --seed 1 --runs 100");
    ran.exits(FAILED).says("repeated-messages");
}
