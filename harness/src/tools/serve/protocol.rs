//! The messages of Wokwi's API, version 1.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use super::refuse;
use crate::diagnostics::{Diagnostic, Exit, Outcome, Stop};
use crate::input::limits::{self, Limit};
use crate::testbed;

pub const UPLOAD: &str = "file:upload";

/// What a response repeats of its command.
pub struct Head {
    pub command: Json,
    pub id: Json,
}

pub struct Command {
    pub head: Head,
    /// Its name and its parameters, unless it is malformed.
    pub body: Outcome<(String, Params)>,
}

/// To the clients, `null` means the same as leaving a parameter out.
#[derive(Clone, Default)]
pub struct Params(Map<String, Json>);

impl Command {
    /// Fails for what cannot even be answered.
    pub fn parse(text: &str) -> Outcome<Self> {
        // A value takes far more memory than its text, so they are counted before they are read.
        let values = memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).count();
        within(limits::MESSAGE_VALUES, values)?;
        let mut message: Map<String, Json> = serde_json::from_str(text)
            .or_else(|error| refuse(format!("the message is not a JSON object: {error}")))?;
        let mut take = |key| message.remove(key).unwrap_or_default();
        let (command, id) = (take("command"), take("id"));
        let body = match (take("type").as_str(), command.as_str(), take("params")) {
            (_, name, _) if name != Some(UPLOAD) && text.len() > limits::COMMAND.most => {
                refuse(limits::COMMAND.refusal())
            }
            (Some("command"), Some(name), Json::Null) => Ok((name.into(), Params::default())),
            (Some("command"), Some(name), Json::Object(all)) => Ok((name.into(), Params(all))),
            (Some("command"), Some(_), _) => refuse("`params` must be an object"),
            _ => refuse("a message needs the `type` \"command\", and a name as its `command`"),
        };
        let head = Head { command, id };
        Ok(Self { head, body })
    }
}

impl Head {
    pub fn response(self, outcome: Outcome<Json>) -> Json {
        let is_error = outcome.is_err();
        let result = outcome.unwrap_or_else(|stop| {
            let code = match stop {
                Stop::BadInput(_) => Exit::BadInput,
                Stop::Environment(_) | Stop::Interrupted => Exit::Environment,
                _ => Exit::Failed,
            };
            let message = match self.command.as_str() {
                Some(name) => format!("{name}: {}", describe(stop)),
                None => describe(stop),
            };
            json!({ "code": code as u8, "message": message })
        });
        let mut response = json!({ "type": "response", "command": self.command, "id": self.id, "error": is_error });
        response["result"] = result;
        response
    }
}

impl Params {
    pub fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Outcome<Option<T>> {
        let value = self.0.remove(name).unwrap_or_default();
        serde_json::from_value(value).or_else(|error| refuse(format!("`{name}`: {error}")))
    }

    pub fn require<T: DeserializeOwned>(&mut self, name: &str) -> Outcome<T> {
        self.optional(name)?.ok_or_else(|| missing(name))
    }

    /// In nanoseconds, which JavaScript may have worked out with a fraction.
    pub fn time(&mut self, name: &str) -> Outcome<Option<Duration>> {
        let longest = Duration::from_hours(limits::HOURS.most as u64).as_nanos() as f64;
        match self.optional::<f64>(name)? {
            Some(nanos) if nanos < 0.0 => refuse(format!("`{name}` cannot be negative")),
            Some(nanos) if nanos > longest => {
                refuse(format!("`{name}`: {}", limits::HOURS.refusal()))
            }
            nanos => Ok(nanos.map(|nanos| Duration::from_nanos(nanos.round() as u64))),
        }
    }
}

pub fn missing(name: &str) -> Stop {
    Diagnostic::new(format!("`{name}` is missing")).into()
}

pub fn within(limit: Limit, amount: usize) -> Outcome {
    limit.check(amount).or_else(refuse)
}

pub fn describe(stop: Stop) -> String {
    testbed::Error::from(stop).to_string()
}

pub fn hello() -> Json {
    let version = concat!("shakedown ", env!("CARGO_PKG_VERSION"));
    json!({ "type": "hello", "protocolVersion": 1, "appName": "shakedown", "appVersion": version })
}

/// For trouble that belongs to no command. Wokwi's clients give up when they get one.
pub fn error(stop: Stop) -> Json {
    json!({ "type": "error", "message": describe(stop) })
}

pub fn event(name: &str, payload: Json, at: Duration, is_paused: bool) -> Json {
    let mut event =
        json!({ "type": "event", "event": name, "nanos": nanos(at), "paused": is_paused });
    event["payload"] = payload;
    event
}

pub fn nanos(time: Duration) -> u64 {
    time.as_nanos() as u64
}
