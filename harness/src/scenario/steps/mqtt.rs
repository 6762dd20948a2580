//! The steps of MQTT.

use super::context::SERVICE;
use super::fields::Pointers;
use super::pattern::{PatternTemplate, REGEX};
use super::payload::Payload;
use super::save::{GroupsToSave, SAVE};
use super::{Action, Context, StepType, Target, action, unusable};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Any, Either, Keys, Several, Text, Words};
use crate::input::yaml::{Node, Saved, Template};
use crate::services::Purpose;
use crate::testbed::{Kind, MqttMessage, MqttPattern};

pub const MQTT_PUBLISH: StepType = StepType::new(
    Key("mqtt-publish", Keys(PUBLISH_KEYS), "Publishes a message."),
    Kind::Other,
    publish,
)
.on(Target::Server);
pub const WAIT_MQTT: StepType = StepType::new(
    Key(
        "wait-mqtt",
        Either(&[Text, Keys(WAIT_KEYS)]),
        "Waits for a message, after the last match.",
    ),
    Kind::Wait,
    wait,
)
.on(Target::Server);
pub const EXPECT_NO_MQTT: StepType = StepType::new(
    Key(
        "expect-no-mqtt",
        Either(&[Text, Keys(FORBID_KEYS)]),
        "No such message has come after the last match.",
    ),
    Kind::Expect,
    forbid,
)
.on(Target::Server);

const FILTER: Key = Key("topic!", Text, "It may have the wildcards + and #.");
const PAYLOAD: Key = Key(
    "payload",
    Several(&Text),
    "The whole payload: a text, or a list of bytes.",
);
const JSON: Key = Key("json", Any, "What the payload's JSON must have.");
const QOS: Key = Key(
    "qos",
    Words(&["0", "1", "2"]),
    "The QoS at which it is published.",
);
const RETAIN: Key = Key(
    "retain",
    Words(&["true", "false"]),
    "Whether the broker is to retain it.",
);
#[rustfmt::skip]
const PUBLISH_KEYS: &[Key] = &[
    Key("topic!", Text, "The message's topic."),
    PAYLOAD,
    Key("json", Any, "The payload, written as JSON."),
    QOS, RETAIN, SERVICE,
];
#[rustfmt::skip]
const WAIT_KEYS: &[Key] = &[
    FILTER, PAYLOAD, JSON, REGEX, QOS, RETAIN, SERVICE,
    Key("save", SAVE.1, "Names for the values at JSON pointers, or for the groups of `regex`."),
];
const FORBID_KEYS: &[Key] = &[FILTER, PAYLOAD, JSON, REGEX, QOS, RETAIN, SERVICE];

/// What the three steps have in common.
struct Description {
    service: usize,
    topic: Template,
    payload: Option<Payload>,
    qos: Option<u8>,
    retain: Option<bool>,
}

impl Description {
    fn read(node: &Node, keys: &[Key], context: &Context) -> Result<Self> {
        let topic = node.main(keys)?;
        let service = context.service(node, node.get(SERVICE.name()), Purpose::Mqtt)?;
        let described = Self {
            service,
            topic: context.free_text(topic)?,
            payload: Payload::read(node, &["payload", "json", "regex"], context)?,
            qos: node.optional("qos", |it| it.choice(&[("0", 0), ("1", 1), ("2", 2)]))?,
            retain: node.optional("retain", |it| {
                it.choice(&[("true", true), ("false", false)])
            })?,
        };
        if let Some(name) = described.known_topic() {
            topic.place(MqttPattern::topic(&name).check())?;
            topic.place(context.project.services[service].mqtt.check_visible(&name))?;
        }
        Ok(described)
    }

    /// Unless a saved value is part of it.
    fn known_topic(&self) -> Option<String> {
        (self.topic.names().next().is_none()).then(|| self.topic.render(&Saved::new()))
    }

    fn message(&self, saved: &Saved) -> Result<MqttMessage> {
        let payload = self.payload.as_ref().map(|it| it.bytes(saved));
        let payload = payload.transpose()?.unwrap_or_default();
        let message = MqttMessage::new(&self.topic.render(saved), payload);
        let message = message
            .qos(self.qos.unwrap_or(0))
            .retain(self.retain == Some(true));
        message.check().map(|()| message)
    }

    fn pattern(&self, saved: &Saved, pointers: &[(String, String)]) -> Result<MqttPattern> {
        let payload = pointers.iter().fold(
            Payload::pattern(&self.payload, saved)?,
            |it, (_, pointer)| it.with_value_at(pointer),
        );
        let mut pattern = MqttPattern::topic(&self.topic.render(saved)).with_payload(payload);
        pattern = self.qos.into_iter().fold(pattern, MqttPattern::qos);
        pattern = self.retain.into_iter().fold(pattern, MqttPattern::retain);
        pattern.check().map(|()| pattern)
    }
}

fn publish(node: &Node, context: &mut Context) -> Result<Action> {
    node.allow(PUBLISH_KEYS)?;
    let described = Description::read(node, PUBLISH_KEYS, context)?;
    if described.payload.is_none() {
        let error = node.error("this needs `payload` or `json`");
        return Err(error.help("write `payload: ''` for an empty message"));
    }
    node.require("topic")?
        .place(described.message(&Saved::new()))?;
    action(move |board, saved| {
        let message = described.message(saved).map_err(unusable)?;
        board.service(described.service).mqtt_publish(&message)
    })
}

fn read_pattern(node: &Node, keys: &[Key], context: &Context) -> Result<Description> {
    let described = Description::read(node, keys, context)?;
    node.place(described.pattern(&Saved::new(), &[]))
        .map(|_| described)
}

fn forbid(node: &Node, context: &mut Context) -> Result<Action> {
    let described = read_pattern(node, FORBID_KEYS, context)?;
    action(move |board, saved| {
        let pattern = described.pattern(saved, &[]).map_err(unusable)?;
        board.service(described.service).expect_no_mqtt(pattern)
    })
}

fn wait(node: &Node, context: &mut Context) -> Result<Action> {
    if let Some(regex) = node.get(REGEX.name()) {
        return wait_for_regex(node, regex, context);
    }
    let pointers = Pointers::read(node, context)?;
    let described = read_pattern(node, WAIT_KEYS, context)?;
    action(move |board, saved| {
        let pattern = described.pattern(saved, &pointers.0).map_err(unusable)?;
        let message = board.service(described.service).wait_mqtt(pattern)?;
        let text = String::from_utf8_lossy(&message.payload);
        Ok(pointers.save("payload", &text, saved)?)
    })
}

fn wait_for_regex(node: &Node, regex: &Node, context: &mut Context) -> Result<Action> {
    let save = GroupsToSave::read(node, context)?;
    let described = read_pattern(node, WAIT_KEYS, context)?;
    let regex = PatternTemplate::regex(regex, context)?;
    save.check(&regex)?;
    action(move |board, saved| {
        let pattern = described.pattern(saved, &[]).map_err(unusable)?;
        let message = board.service(described.service).wait_mqtt(pattern)?;
        let groups = regex.fill(saved)?.shown_in(&message.payload);
        Ok(save.store(&groups.unwrap_or_default(), board.secrets(), saved)?)
    })
}
