//! The `network` step: packets, requests and messages that go astray.

use std::time::Duration;

use shakedown_sim::{Affected, CertificateFault, Fault, FaultGroup, MessageFault, RequestFault};

use super::faults::{RESTORE, inject, restore};
use super::{Action, Context, StepType};
use crate::diagnostics::Result;
use crate::input::schema::Shape::{Count, Either, Keys, Text, Words};
use crate::input::schema::{Key, Shape};
use crate::input::values::request_path;
use crate::input::yaml::Node;
use crate::services::Purpose;
use crate::testbed::{ERROR_STATUSES, Kind, NO_FAULTS_ON_UNITS, SHARES, check_services};

pub const NETWORK: StepType = StepType::new(
    Key(
        "network",
        Either(&[RESTORE, Keys(NETWORK_KEYS)]),
        "Loses, delays or spoils packets, requests and MQTT messages.",
    ),
    Kind::Other,
    network,
)
.needs_simulator(NO_FAULTS_ON_UNITS);

#[rustfmt::skip]
const NETWORK_KEYS: &[Key] = &[
    Key("loss", Text, "The share of packets that are lost, such as 20%."),
    Key("duplicates", Text, "The share of packets that arrive twice."),
    Key("latency", Shape::Duration, "How much later each packet arrives."),
    Key("jitter", Shape::Duration, "By up to how much it is later still."),
    Key("certificate", Words(&["unknown-issuer", "expired", "wrong-name"]), "What is wrong with the one that new TLS connections get."),
    Key("resets", Text, "Requests whose connection is reset: a number, a share or `all`."),
    Key("errors", Text, "Requests that get an HTTP error: a number, a share or `all`."),
    Key("lost-replies", Text, "Requests whose reply is lost: a number, a share or `all`."),
    Key("cut-replies", Text, "Requests whose reply is cut off: a number, a share or `all`."),
    Key("slow-replies", Text, "Requests whose reply trickles in: a number, a share or `all`."),
    Key("lost-messages", Text, "MQTT messages that are lost: a number, a share or `all`."),
    Key("delayed-messages", Text, "MQTT messages that come late: a number, a share or `all`."),
    Key("repeated-messages", Text, "MQTT messages that come twice: a number, a share or `all`."),
    Key("service", Text, "Only this service's requests, messages and certificate."),
    Key("topic", Text, "Only messages on this topic, which may have wildcards."),
    Key("path", Text, "Only requests whose path starts so."),
    Key("status", Count, "For `errors`. Default: 500."),
    Key("delay", Shape::Duration, "For `slow-replies` and `delayed-messages`. Default: 3s."),
];

const DEFAULT_STATUS: u16 = 500;
const DEFAULT_DELAY: Duration = Duration::from_secs(3);

fn network(node: &Node, context: &mut Context) -> Result<Action> {
    if !node.is_map() {
        let help = "write `restore`, or faults such as { loss: 20%, lost-replies: 1 }";
        return restore(node, FaultGroup::Network, help);
    }
    node.allow(NETWORK_KEYS)?;
    let of_packets = [
        node.optional("loss", share)?.map(Fault::Loss),
        node.optional("duplicates", share)?.map(Fault::Duplicates),
        (node.optional("latency", Node::duration)?).map(Fault::Latency),
        node.optional("jitter", Node::duration)?.map(Fault::Jitter),
    ];
    let mut faults = of_requests(node)?;
    let of_messages = of_messages(node)?;
    let idle = [
        ("topic", of_messages.is_empty(), "a fault of messages"),
        ("path", faults.is_empty(), "a fault of requests"),
        ("status", node.get("errors").is_none(), "`errors`"),
        (
            "delay",
            node.get("slow-replies").is_none() && node.get("delayed-messages").is_none(),
            "`slow-replies` or `delayed-messages`",
        ),
    ];
    for (key, is_idle, partner) in idle {
        if let Some(value) = node.get(key).filter(|_| is_idle) {
            return Err(value.error(format!("`{key}` goes only with {partner}")));
        }
    }
    faults.extend(of_messages);
    faults.extend(node.optional("certificate", certificate)?);
    let mut of_packets = of_packets.into_iter().flatten().peekable();
    let services = &context.project.services;
    if let Some(name) = node.get("service") {
        if of_packets.peek().is_some() {
            let error = name.error("a fault of packets acts on all of a board's traffic");
            return Err(error.help("give it a step of its own, without `service`"));
        }
        let service = &services[context.service(node, Some(name), Purpose::Any)?];
        let places = Vec::from_iter(service.all_places().iter().map(ToString::to_string));
        let at_service = |fault| Fault::At {
            places: places.clone(),
            fault: Box::new(fault),
        };
        faults = faults.into_iter().map(at_service).collect();
    }
    let cause = node
        .get("certificate")
        .or(node.get("service"))
        .unwrap_or(node);
    cause.place(
        faults
            .iter()
            .try_for_each(|it| check_services(it, services)),
    )?;
    faults.extend(of_packets);
    if faults.is_empty() {
        return Err(node.error("this names no fault"));
    }
    inject(faults)
}

fn certificate(node: &Node) -> Result<Fault> {
    let fault = node.choice(&[
        ("unknown-issuer", CertificateFault::UnknownIssuer),
        ("expired", CertificateFault::Expired),
        ("wrong-name", CertificateFault::WrongName),
    ])?;
    Ok(Fault::Certificate(fault))
}

fn of_requests(node: &Node) -> Result<Vec<Fault>> {
    let path = node.optional("path", request_path)?;
    let status = node.optional("status", |status| {
        let wanted = "an HTTP status from 400 to 599";
        let number = Some(status.number(wanted)?).filter(|number| ERROR_STATUSES.contains(number));
        number.ok_or_else(|| status.mismatch(wanted))
    })?;
    let delay = node.optional("delay", Node::duration)?;
    let request_faults = [
        ("resets", RequestFault::Reset),
        (
            "errors",
            RequestFault::Error(status.unwrap_or(DEFAULT_STATUS)),
        ),
        ("lost-replies", RequestFault::Lost),
        ("cut-replies", RequestFault::CutOff),
        (
            "slow-replies",
            RequestFault::Slow(delay.unwrap_or(DEFAULT_DELAY)),
        ),
    ];
    let mut faults = Vec::new();
    for (key, fault) in request_faults {
        faults.extend(
            node.optional(key, |it| affected(it, "requests"))?
                .map(|affected| Fault::Requests {
                    fault,
                    affected,
                    path: path.clone(),
                }),
        );
    }
    Ok(faults)
}

fn of_messages(node: &Node) -> Result<Vec<Fault>> {
    let topic = node.optional("topic", |topic| {
        let filter = topic.refuse_cut_text().and_then(|()| topic.text())?;
        let checked = shakedown_mqtt::topic::check_filter(&filter);
        checked.map(|()| filter).map_err(|why| topic.error(why))
    })?;
    let delay = node.optional("delay", Node::duration)?;
    let mut faults = Vec::new();
    for (key, fault) in [
        ("lost-messages", MessageFault::Lost),
        (
            "delayed-messages",
            MessageFault::Delayed(delay.unwrap_or(DEFAULT_DELAY)),
        ),
        ("repeated-messages", MessageFault::Repeated),
    ] {
        let topic = topic.clone();
        let affected = node.optional(key, |it| affected(it, "messages"))?;
        faults.extend(affected.map(|affected| Fault::Messages {
            fault,
            affected,
            topic,
        }));
    }
    Ok(faults)
}

/// `20%`, or `0.2`.
pub(super) fn share(node: &Node) -> Result<f64> {
    let wanted = || node.mismatch("a share from 0% to 100%");
    let text = node.text().map_err(|_| wanted())?;
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None if text == "1" => return Err(node.error("`1` could mean 1% or 100%: write either")),
        None => text.parse(),
    };
    let share = share.ok().filter(|share| SHARES.contains(share));
    share.ok_or_else(wanted)
}

fn affected(node: &Node, things: &str) -> Result<Affected> {
    if node.is("all") {
        return Ok(Affected::Share(1.0));
    }
    let affected = node.count().map(Affected::Next);
    (affected.or_else(|_| share(node).map(Affected::Share))).map_err(|_| {
        node.mismatch(&format!(
            "a number of {things}, a share such as 30%, or `all`"
        ))
    })
}
