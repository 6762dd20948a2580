//! What the checks of MQTT look for.

use std::fmt;

use serde::Serialize;
use shakedown_mqtt::packet::Message;
use shakedown_mqtt::topic;

use super::message::check_qos;
use crate::diagnostics::{Diagnostic, Result, printable};
use crate::testbed::{Pattern, ValuePattern};

/// The messages on a topic, or those of them that have all that is asked for. A `&str` converts
/// into it, as the topic.
#[derive(Clone, Debug)]
#[must_use]
pub struct MqttPattern {
    pub(super) filter: String,
    pub(super) payload: ValuePattern,
    qos: Option<u8>,
    pub(super) retain: Option<bool>,
}

impl From<&str> for MqttPattern {
    fn from(filter: &str) -> Self {
        Self::topic(filter)
    }
}

impl MqttPattern {
    /// The filter may have the wildcards `+` and `#`.
    pub fn topic(filter: &str) -> Self {
        Self {
            filter: filter.to_owned(),
            payload: ValuePattern::any(),
            qos: None,
            retain: None,
        }
    }

    /// The whole payload is this.
    pub fn payload(mut self, payload: impl AsRef<[u8]>) -> Self {
        self.payload = self.payload.equal_to(payload);
        self
    }

    /// The payload has this text, or a match for this regular expression.
    pub fn containing(mut self, pattern: impl Into<Pattern>) -> Self {
        self.payload = self.payload.containing(pattern);
        self
    }

    /// The payload is JSON with all of this. Its objects may have more keys, and a key that starts
    /// with `/` is a JSON pointer.
    pub fn json(mut self, expected: impl Serialize) -> Self {
        self.payload = self.payload.json(expected);
        self
    }

    /// It was published at this QoS.
    pub fn qos(mut self, qos: u8) -> Self {
        self.qos = Some(qos);
        self
    }

    /// It was published to be retained, or not.
    pub fn retain(mut self, retain: bool) -> Self {
        self.retain = Some(retain);
        self
    }

    pub(crate) fn with_payload(self, payload: ValuePattern) -> Self {
        Self { payload, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        topic::check_filter(&self.filter).map_err(Diagnostic::new)?;
        self.qos.into_iter().try_for_each(check_qos)?;
        self.payload.check()
    }

    /// How a message on its topic differs. A text that is forbidden counts `anywhere`.
    pub(super) fn difference(&self, message: &Message, anywhere: bool) -> Option<String> {
        if let Some(why) = self
            .payload
            .difference("payload", &message.payload, anywhere)
        {
            Some(why)
        } else if self.qos.is_some_and(|it| it != message.qos) {
            Some(format!("the QoS is {}", message.qos))
        } else if self.retain.is_some_and(|it| it != message.retain) {
            Some(format!("`retain` is {}", message.retain))
        } else {
            None
        }
    }
}

impl fmt::Display for MqttPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let more = [
            self.qos.map(|it| format!("QoS {it}")),
            self.retain.map(|it| format!("`retain` {it}")),
        ];
        let conditions = self.payload.conditions("payload", &more);
        write!(f, "on {}{conditions}", printable(self.filter.as_bytes()))
    }
}
