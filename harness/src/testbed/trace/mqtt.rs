//! Records MQTT messages: those on the boards' connections, and the others that a broker passes on.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use shakedown_sim::{MessageFault, MqttMessage};

use super::{Message, Timeline, What};
use crate::diagnostics::printable;
use crate::services::server::Server;
use crate::testbed::payload::{as_text, show_payload};

/// How many of the boards' messages can be on their way to the test's client.
const MAX_UNDER_WAY: usize = 1024;

/// How a message was seen.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    FromBoard,
    ToBoard,
    FromStep,
    /// From a service, a physical unit, or the broker itself.
    FromOther,
}

#[derive(Default)]
pub struct MessageSampler {
    /// By service: the number of the next message of its client.
    next: Vec<u64>,
    /// These are recorded already.
    under_way: VecDeque<(String, Arc<[u8]>)>,
}

impl MessageSampler {
    pub fn hear(&mut self, message: MqttMessage) -> What {
        let MqttMessage {
            topic,
            payload,
            qos,
            retain,
            fault,
            ..
        } = message;
        let copies = match fault {
            _ if !message.is_from_board => 0,
            Some(MessageFault::Lost) => 0,
            Some(MessageFault::Repeated) if qos < 2 => 2,
            _ => 1,
        };
        (self.under_way).extend(std::iter::repeat_n(
            (topic.clone(), payload.clone()),
            copies,
        ));
        (self.under_way).drain(..self.under_way.len().saturating_sub(MAX_UNDER_WAY));
        let way = if message.is_from_board {
            Way::FromBoard
        } else {
            Way::ToBoard
        };
        record(way, &topic, &payload, (qos, retain), fault)
    }

    pub fn look(&mut self, services: &[Server], now: Duration, timeline: &mut Timeline) {
        self.next.resize(services.len(), 0);
        let clients = services.iter().zip(&mut self.next);
        for (client, next) in clients.filter_map(|(it, next)| Some((it.mqtt.as_ref()?, next))) {
            client.with_inbox(now, |inbox| {
                if inbox.first() > *next {
                    timeline.note_gap(
                        now,
                        "some MQTT messages came too fast to be kept".to_owned(),
                    );
                }
                for (_, seen) in inbox.since(std::mem::replace(next, inbox.end())) {
                    let it = &seen.message;
                    let is_it = |(topic, payload): &(String, _)| {
                        *topic == it.topic && *payload == it.payload
                    };
                    let way = match self.under_way.iter().position(is_it) {
                        _ if seen.is_own => Way::FromStep,
                        None => Way::FromOther,
                        Some(known) => {
                            self.under_way.remove(known);
                            continue;
                        }
                    };
                    timeline.add(
                        seen.at,
                        None,
                        record(way, &it.topic, &it.payload, (it.qos, it.retain), None),
                    );
                }
            });
        }
    }
}

pub fn shown_payload(payload: &[u8]) -> String {
    match as_text(payload) {
        Some(_) => Message::new(String::new(), payload).body,
        None => show_payload(payload),
    }
}

fn record(
    way: Way,
    topic: &str,
    payload: &[u8],
    (qos, retain): (u8, bool),
    fault: Option<MessageFault>,
) -> What {
    What::Mqtt {
        way,
        topic: printable(topic.as_bytes()),
        payload: shown_payload(payload),
        qos,
        retain,
        fault: fault.map(MessageFault::verb),
    }
}
