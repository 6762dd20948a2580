//! The properties of MQTT 5.

use super::{AUTH, CONNACK, CONNECT, DISCONNECT, PUBLISH, SUBSCRIBE, UNSUBSCRIBE};

pub const MESSAGE_EXPIRY: u8 = 0x02;
pub const RESPONSE_TOPIC: u8 = 0x08;
pub const SUBSCRIPTION_ID: u8 = 0x0b;
pub const SESSION_EXPIRY: u8 = 0x11;
pub const ASSIGNED_CLIENT_ID: u8 = 0x12;
pub const SERVER_KEEP_ALIVE: u8 = 0x13;
pub const AUTHENTICATION_METHOD: u8 = 0x15;
pub const WILL_DELAY: u8 = 0x18;
pub const RECEIVE_MAXIMUM: u8 = 0x21;
pub const TOPIC_ALIAS_MAXIMUM: u8 = 0x22;
pub const TOPIC_ALIAS: u8 = 0x23;
pub const USER: u8 = 0x26;
pub const MAXIMUM_PACKET_SIZE: u8 = 0x27;

/// Stands beside the packets' types, for the properties of a will.
pub(super) const WILL: u8 = 0;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(u32),
    Text(String),
    Bytes(Vec<u8>),
    Pair(String, String),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Flag,
    Two,
    Four,
    Variable,
    Text,
    Bytes,
    Pair,
}

/// How a property is written, if it may be in a packet of this type.
pub(super) fn form(id: u8, kind: u8) -> Option<Form> {
    let among = |kinds: &[u8]| kinds.contains(&kind);
    let (form, is_allowed) = match id {
        0x01 => (Form::Flag, among(&[PUBLISH, WILL])),
        MESSAGE_EXPIRY => (Form::Four, among(&[PUBLISH, WILL])),
        0x03 | RESPONSE_TOPIC => (Form::Text, among(&[PUBLISH, WILL])),
        0x09 => (Form::Bytes, among(&[PUBLISH, WILL])),
        SUBSCRIPTION_ID => (Form::Variable, among(&[PUBLISH, SUBSCRIBE])),
        SESSION_EXPIRY => (Form::Four, among(&[CONNECT, CONNACK, DISCONNECT])),
        ASSIGNED_CLIENT_ID | 0x1a => (Form::Text, kind == CONNACK),
        SERVER_KEEP_ALIVE => (Form::Two, kind == CONNACK),
        AUTHENTICATION_METHOD => (Form::Text, among(&[CONNECT, CONNACK, AUTH])),
        0x16 => (Form::Bytes, among(&[CONNECT, CONNACK, AUTH])),
        0x17 | 0x19 => (Form::Flag, kind == CONNECT),
        WILL_DELAY => (Form::Four, kind == WILL),
        0x1c => (Form::Text, among(&[CONNACK, DISCONNECT])),
        0x1f => (
            Form::Text,
            !among(&[WILL, CONNECT, PUBLISH, SUBSCRIBE, UNSUBSCRIBE]),
        ),
        RECEIVE_MAXIMUM | TOPIC_ALIAS_MAXIMUM => (Form::Two, among(&[CONNECT, CONNACK])),
        TOPIC_ALIAS => (Form::Two, kind == PUBLISH),
        0x24 | 0x25 | 0x28..=0x2a => (Form::Flag, kind == CONNACK),
        USER => (Form::Pair, true),
        MAXIMUM_PACKET_SIZE => (Form::Four, among(&[CONNECT, CONNACK])),
        _ => return None,
    };
    is_allowed.then_some(form)
}

/// In the order in which they were sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(pub Vec<(u8, Value)>);

impl Properties {
    pub fn get(&self, id: u8) -> Option<&Value> {
        let found = self.0.iter().find(|(other, _)| *other == id);
        found.map(|(_, value)| value)
    }

    pub fn number(&self, id: u8) -> Option<u32> {
        match self.get(id)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn take_number(&mut self, id: u8) -> Option<u32> {
        let number = self.number(id)?;
        self.0.retain(|(other, _)| *other != id);
        Some(number)
    }

    pub fn add(&mut self, id: u8, number: u32) {
        self.0.push((id, Value::Number(number)));
    }

    pub(super) fn size(&self) -> usize {
        let bytes = self.0.iter().map(|(_, value)| match value {
            Value::Number(_) => 0,
            Value::Text(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            Value::Pair(name, value) => name.len() + value.len(),
        });
        size_of_val(&*self.0) + bytes.sum::<usize>()
    }
}

impl<const N: usize> From<[(u8, u32); N]> for Properties {
    fn from(numbers: [(u8, u32); N]) -> Self {
        Self(numbers.map(|(id, it)| (id, Value::Number(it))).into())
    }
}
