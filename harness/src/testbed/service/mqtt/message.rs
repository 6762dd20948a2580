//! An MQTT message, for a test to publish or as it has got it.

use shakedown_mqtt::packet::Message;
use shakedown_mqtt::{broker, topic};

use crate::diagnostics::{Diagnostic, Result};

/// What a packet has beside its topic and its payload, at most.
const HEADER_BYTES: usize = 10;

/// A message of MQTT.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MqttMessage {
    /// It has no wildcards.
    pub topic: String,
    /// It need not be text.
    pub payload: Vec<u8>,
    /// 0, 1 or 2.
    pub qos: u8,
    /// Whether the broker keeps it for later subscribers.
    pub retain: bool,
}

impl MqttMessage {
    /// At QoS 0, and not retained.
    pub fn new(topic: &str, payload: impl AsRef<[u8]>) -> Self {
        Self::from_packet(&Message::new(topic, payload.as_ref()))
    }

    /// The same, at this QoS.
    #[must_use]
    pub fn qos(self, qos: u8) -> Self {
        Self { qos, ..self }
    }

    /// The same, for the broker to retain or not.
    #[must_use]
    pub fn retain(self, retain: bool) -> Self {
        Self { retain, ..self }
    }

    pub(super) fn from_packet(message: &Message) -> Self {
        Self {
            topic: message.topic.clone(),
            payload: message.payload.to_vec(),
            qos: message.qos,
            retain: message.retain,
        }
    }

    pub(super) fn to_packet(&self) -> Message {
        let (qos, retain) = (self.qos, self.retain);
        Message {
            qos,
            retain,
            ..Message::new(&self.topic, &self.payload)
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        topic::check_name(&self.topic).map_err(Diagnostic::new)?;
        let most = broker::limits::PACKET_BYTES;
        if HEADER_BYTES + self.topic.len() + self.payload.len() > most {
            let message = format!("this message is past the limit of {} MB", most >> 20);
            return Err(Diagnostic::new(message));
        }
        check_qos(self.qos)
    }
}

pub(super) fn check_qos(qos: u8) -> Result<()> {
    (qos <= 2)
        .then_some(())
        .ok_or_else(|| Diagnostic::new("the QoS is 0, 1 or 2"))
}
