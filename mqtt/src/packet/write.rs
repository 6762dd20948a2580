//! Encodes packets. Every text and every binary field must have at most 65535 bytes.

use super::property::{self, Form, Value};
use super::*;

impl Packet {
    /// A CONNECT has its own version.
    pub fn encode(&self, version: Version) -> Vec<u8> {
        let mut body = Writer::new(version);
        let kind = body.packet(self);
        let flags = match self {
            Self::Publish {
                message,
                is_duplicate,
                ..
            } => u8::from(*is_duplicate) << 3 | message.qos << 1 | u8::from(message.retain),
            _ => fixed_flags(kind),
        };
        let mut whole = Writer::new(version);
        whole.bytes.push(kind << 4 | flags);
        whole.with_length(&body.bytes);
        whole.bytes
    }
}

struct Writer {
    bytes: Vec<u8>,
    version: Version,
}

impl Writer {
    fn new(version: Version) -> Self {
        let bytes = Vec::new();
        Self { bytes, version }
    }

    /// Returns its type.
    fn packet(&mut self, packet: &Packet) -> u8 {
        let (is_v5, none) = (self.version == Version::V5, &Properties::default());
        match packet {
            Packet::Connect(connect) => {
                self.connect(connect);
                CONNECT
            }
            Packet::ConnAck {
                has_session,
                code,
                properties,
            } => {
                self.bytes.extend([u8::from(*has_session), *code]);
                self.properties(properties, CONNACK);
                CONNACK
            }
            Packet::Publish { message, id, .. } => {
                self.binary(&message.topic);
                if message.qos > 0 {
                    self.two(*id);
                }
                self.properties(&message.properties, PUBLISH);
                self.bytes.extend_from_slice(&message.payload);
                PUBLISH
            }
            Packet::Ack { kind, id, code } => {
                self.two(*id);
                (self.bytes).extend((is_v5 && *code != reason::SUCCESS).then_some(code));
                *kind as u8
            }
            Packet::Subscribe {
                id,
                properties,
                filters,
            } => {
                self.two(*id);
                self.properties(properties, SUBSCRIBE);
                for (filter, options) in filters {
                    self.binary(filter);
                    self.options(*options);
                }
                SUBSCRIBE
            }
            Packet::SubAck { id, codes } => {
                self.two(*id);
                self.properties(none, SUBACK);
                let highest = if is_v5 { u8::MAX } else { reason::FAILURE };
                self.bytes.extend(codes.iter().map(|it| highest.min(*it)));
                SUBACK
            }
            Packet::Unsubscribe { id, filters } => {
                self.two(*id);
                self.properties(none, UNSUBSCRIBE);
                filters.iter().for_each(|filter| self.binary(filter));
                UNSUBSCRIBE
            }
            Packet::UnsubAck { id, codes } => {
                self.two(*id);
                self.properties(none, UNSUBACK);
                self.bytes.extend(codes.iter().filter(|_| is_v5));
                UNSUBACK
            }
            Packet::PingReq => PINGREQ,
            Packet::PingResp => PINGRESP,
            Packet::Disconnect { code, properties } => {
                self.bytes.extend(is_v5.then_some(code));
                self.properties(properties, DISCONNECT);
                DISCONNECT
            }
            Packet::Auth => AUTH,
        }
    }

    fn two(&mut self, number: u16) {
        self.bytes.extend(number.to_be_bytes());
    }

    fn variable(&mut self, mut number: usize) {
        while number > 0x7f {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn with_length(&mut self, bytes: &[u8]) {
        self.variable(bytes.len());
        self.bytes.extend_from_slice(bytes);
    }

    fn binary(&mut self, bytes: impl AsRef<[u8]>) {
        self.two(bytes.as_ref().len() as u16);
        self.bytes.extend_from_slice(bytes.as_ref());
    }

    fn options(&mut self, options: Options) {
        let newer = u8::from(options.no_local) << 2
            | u8::from(options.retain_as_published) << 3
            | (options.retained as u8) << 4;
        (self.bytes).push(
            options.qos
                | if self.version == Version::V5 {
                    newer
                } else {
                    0
                },
        );
    }

    /// Leaves out those that are not for this type of packet.
    fn properties(&mut self, properties: &Properties, kind: u8) {
        if self.version == Version::V311 {
            return;
        }
        let mut all = Self::new(self.version);
        for (id, value) in &properties.0 {
            let Some(form) = property::form(*id, kind) else {
                continue;
            };
            all.bytes.push(*id);
            match (value, form) {
                (Value::Number(number), Form::Flag) => all.bytes.push(*number as u8),
                (Value::Number(number), Form::Two) => all.two(*number as u16),
                (Value::Number(number), Form::Variable) => all.variable(*number as usize),
                (Value::Number(number), _) => all.bytes.extend(number.to_be_bytes()),
                (Value::Text(text), _) => all.binary(text),
                (Value::Bytes(bytes), _) => all.binary(bytes),
                (Value::Pair(name, value), _) => [name, value].iter().for_each(|it| all.binary(it)),
            }
        }
        self.with_length(&all.bytes);
    }

    fn connect(&mut self, connect: &Connect) {
        self.version = connect.version;
        let will = |will: &Message| 4 | will.qos << 3 | u8::from(will.retain) << 5;
        let flags = u8::from(connect.clean_start) << 1
            | connect.will.as_ref().map_or(0, will)
            | u8::from(connect.password.is_some()) << 6
            | u8::from(connect.username.is_some()) << 7;
        self.binary("MQTT");
        self.bytes.extend([connect.version as u8, flags]);
        self.two(connect.keep_alive);
        self.properties(&connect.properties, CONNECT);
        self.binary(&connect.client);
        if let Some(will) = &connect.will {
            self.properties(&will.properties, property::WILL);
            self.binary(&will.topic);
            self.binary(&will.payload);
        }
        connect.username.iter().for_each(|it| self.binary(it));
        connect.password.iter().for_each(|it| self.binary(it));
    }
}
