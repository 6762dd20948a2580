//! What the checks of MQTT look for.

use std::fmt;

use serde::Serialize;
use serde_json::Value as Json;
use shakedown_mqtt::packet::Message;
use shakedown_mqtt::topic;

use super::message::{check_qos, show_payload};
use crate::diagnostics::{Diagnostic, Result, printable};
use crate::screen::text::words;
use crate::testbed::Pattern;
use crate::testbed::json::fits;
use crate::testbed::pattern::Needle;

/// The messages on a topic, or those of them that have all that is asked for. A `&str` converts
/// into it, as the topic.
#[derive(Clone, Debug)]
#[must_use]
pub struct MqttPattern {
    pub(super) filter: String,
    payload: Option<Vec<u8>>,
    text: Option<Pattern>,
    /// Or why it cannot be written as JSON.
    json: Option<std::result::Result<Json, String>>,
    pointers: Vec<String>,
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
            payload: None,
            text: None,
            json: None,
            pointers: Vec::new(),
            qos: None,
            retain: None,
        }
    }

    /// The whole payload is this.
    pub fn payload(mut self, payload: impl AsRef<[u8]>) -> Self {
        self.payload = Some(payload.as_ref().to_vec());
        self
    }

    /// The payload has this text, or a match for this regular expression.
    pub fn containing(mut self, pattern: impl Into<Pattern>) -> Self {
        self.text = Some(pattern.into());
        self
    }

    /// The payload is JSON with all of this. Its objects may have more keys, and a key that starts
    /// with `/` is a JSON pointer.
    pub fn json(mut self, expected: impl Serialize) -> Self {
        self.json = Some(serde_json::to_value(expected).map_err(|why| why.to_string()));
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

    /// The payload is JSON with a value at this pointer.
    pub(crate) fn with_value_at(mut self, pointer: &str) -> Self {
        self.pointers.push(pointer.to_owned());
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        topic::check_filter(&self.filter).map_err(Diagnostic::new)?;
        self.text.iter().try_for_each(Pattern::check)?;
        self.qos.into_iter().try_for_each(check_qos)?;
        Err(Diagnostic::new(match &self.json {
            Some(Err(why)) => format!("this cannot be written as JSON: {why}"),
            Some(Ok(Json::Object(keys))) if keys.is_empty() => {
                "any JSON object has an empty one: give it a key".to_owned()
            }
            _ => return Ok(()),
        }))
    }

    /// How a message on its topic differs. A text that is forbidden counts `anywhere`, also inside
    /// a word.
    pub(super) fn difference(&self, message: &Message, anywhere: bool) -> Option<String> {
        let payload = &*message.payload;
        let has = |pattern: &Pattern| match &pattern.0 {
            Needle::Text(text) if !anywhere => words::find(payload, text, 0, true).is_some(),
            _ => pattern.find(payload).is_some(),
        };
        if self.payload.as_ref().is_some_and(|it| it != payload) {
            Some("the payload is another".to_owned())
        } else if let Some(pattern) = self.text.as_ref().filter(|it| !has(it)) {
            Some(format!("the payload does not have {pattern}"))
        } else if let Err(why) = self.compare_json(payload) {
            Some(why)
        } else if self.qos.is_some_and(|it| it != message.qos) {
            Some(format!("the QoS is {}", message.qos))
        } else if self.retain.is_some_and(|it| it != message.retain) {
            Some(format!("`retain` is {}", message.retain))
        } else {
            None
        }
    }

    fn compare_json(&self, payload: &[u8]) -> std::result::Result<(), String> {
        if self.json.is_none() && self.pointers.is_empty() {
            return Ok(());
        }
        let actual: Json = serde_json::from_slice(payload)
            .map_err(|why| format!("the payload is not JSON: {why}"))?;
        if let Some(Ok(expected)) = &self.json {
            fits(expected, Some(&actual), "")
                .map_err(|why| why.replacen("the reply", "the payload", 1))?;
        }
        let missing = self.pointers.iter().find(|it| actual.pointer(it).is_none());
        missing.map_or(Ok(()), |it| Err(format!("the payload has no {it} to save")))
    }

    /// Whether the payload is meant as JSON and is broken, so that it cannot be compared.
    pub(super) fn cannot_read(&self, payload: &[u8]) -> bool {
        self.json.is_some()
            && matches!(payload.trim_ascii_start(), [b'{' | b'[', ..])
            && serde_json::from_slice::<Json>(payload).is_err()
    }
}

impl fmt::Display for MqttPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = self.json.iter().flatten().next();
        let conditions = [
            (self.payload.as_ref()).map(|it| format!("the payload {}", show_payload(it))),
            self.text.as_ref().map(Pattern::to_string),
            json.map(|it| printable(it.to_string().as_bytes())),
            (!self.pointers.is_empty()).then(|| format!("a value at {}", self.pointers.join(", "))),
            self.qos.map(|it| format!("QoS {it}")),
            self.retain.map(|it| format!("`retain` {it}")),
        ];
        write!(f, "on {}", printable(self.filter.as_bytes()))?;
        let mut conditions = conditions.iter().flatten().zip(0..);
        conditions
            .try_for_each(|(it, at)| write!(f, " {} {it}", if at == 0 { "with" } else { "and" }))
    }
}
