//! The same steps with a physical unit.

use std::net::TcpListener;

use super::*;
use crate::support::PASSED;
use crate::units::stand_in::StandIn;

#[test]
fn a_unit_talks_to_the_broker_through_its_port_in_the_bench_file() {
    let free = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
    let port = free.unwrap().port();
    let project = project(BUILTIN);
    let unit = StandIn::start(
        &project,
        "talk",
        &format!("--allow host.wokwi.internal:{port}"),
    );
    let bench = format!("ports.broker = {port}\nunits.talk.port = '{}'", unit.remote);
    project.write("bench.toml", bench);
    let steps = [
        // In place of the bench's DNS.
        &online(60).replace(
            "broker.acme.test 1883",
            &format!("host.wokwi.internal {port}"),
        ),
        &publishes("lamp/hello", "A7"),
        "- wait-mqtt: { topic: +/hello, payload: A7 }\n",
        "- mqtt-publish: { topic: lamp/set, payload: level }\n",
        &gets(&[order("level")]),
        "- expect-no-mqtt: '#'\n",
    ];
    // A unit lives by the wall clock, and the firmware reads only what has come.
    let read = "- write-serial: \"stream read";
    let steps = steps
        .concat()
        .replace(read, &format!("- delay: 2s\n{read}"));
    project.scenario("test", &steps.replace("timeout: 200ms", "timeout: 1min"));
    (project
        .shakedown("run --on serial --deny-skips")
        .exits(PASSED))
    .says("1 passed");
}
