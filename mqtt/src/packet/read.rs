//! Decodes packets, and refuses what the standards call malformed.

use super::property::{self, Form, Value};
use super::*;
use crate::topic;

type Result<T> = std::result::Result<T, Violation>;

fn require(holds: bool, why: &'static str) -> Result<()> {
    holds.then_some(()).ok_or(Violation::malformed(why))
}

pub fn check_first_byte(first: u8) -> Result<()> {
    let (kind, flags) = (first >> 4, first & 15);
    let is_known = kind == PUBLISH || kind != 0 && flags == fixed_flags(kind);
    require(
        is_known,
        "a packet starts with a byte that MQTT does not have",
    )
}

/// A variable byte integer and its width, unless more of it is to come.
pub fn variable(bytes: &[u8]) -> Result<Option<(u32, usize)>> {
    let mut value = 0;
    for (index, byte) in bytes.iter().enumerate().take(4) {
        value |= u32::from(byte & 0x7f) << (7 * index);
        if byte & 0x80 == 0 {
            return Ok(Some((value, index + 1)));
        }
    }
    require(bytes.len() < 4, "a length has over four bytes").map(|()| None)
}

pub fn packet(first: u8, bytes: &[u8], version: Version) -> Result<Packet> {
    let (kind, reader) = (first >> 4, &mut Reader { bytes, version });
    let packet = match kind {
        CONNECT => Packet::Connect(Box::new(reader.connect()?)),
        CONNACK => Packet::ConnAck {
            has_session: reader.flag()?,
            code: reader.byte()?,
            // A broker that lacks MQTT 5 says so in the older form.
            properties: reader.last_properties(kind)?,
        },
        PUBLISH => reader.publish(first)?,
        4..=7 => {
            let acks = [Ack::PubAck, Ack::PubRec, Ack::PubRel, Ack::PubComp];
            let packet = acks[usize::from(kind - 4)].packet(reader.id()?, reader.code()?);
            reader.last_properties(kind).map(|_| packet)?
        }
        SUBSCRIBE => Packet::Subscribe {
            id: reader.id()?,
            properties: reader.properties(kind)?,
            filters: reader.list(|it| Ok((it.text()?, it.options()?)))?,
        },
        UNSUBSCRIBE => {
            let (id, _) = (reader.id()?, reader.properties(kind)?);
            let filters = reader.list(Reader::text)?;
            Packet::Unsubscribe { id, filters }
        }
        SUBACK | UNSUBACK => {
            let (id, _) = (reader.id()?, reader.properties(kind)?);
            let codes = std::mem::take(&mut reader.bytes).to_vec();
            match kind {
                SUBACK => Packet::SubAck { id, codes },
                _ => Packet::UnsubAck { id, codes },
            }
        }
        PINGREQ => Packet::PingReq,
        PINGRESP => Packet::PingResp,
        DISCONNECT => Packet::Disconnect {
            code: reader.code()?,
            properties: reader.last_properties(kind)?,
        },
        _ => {
            require(version == Version::V5, "MQTT 3.1.1 has no AUTH packet")?;
            reader.code()?;
            reader.last_properties(kind).map(|_| Packet::Auth)?
        }
    };
    require(reader.bytes.is_empty(), "a packet has bytes after its end").map(|()| packet)
}

struct Reader<'a> {
    bytes: &'a [u8],
    version: Version,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        (self.bytes.split_off(..count)).ok_or(Violation::malformed("a packet ends too soon"))
    }

    fn number(&mut self, width: usize) -> Result<u32> {
        let bytes = self.take(width)?.iter();
        Ok(bytes.fold(0, |high, &low| high << 8 | u32::from(low)))
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    fn flag(&mut self) -> Result<bool> {
        let byte = self.byte()?;
        require(byte < 2, "a flag is neither 0 nor 1").map(|()| byte == 1)
    }

    fn id(&mut self) -> Result<u16> {
        let id = self.number(2)? as u16;
        require(id != 0, "a packet identifier is 0").map(|()| id)
    }

    fn variable(&mut self) -> Result<u32> {
        let (value, width) = variable(self.bytes)?.unwrap_or((0, usize::MAX));
        self.take(width).map(|_| value)
    }

    fn binary(&mut self) -> Result<&'a [u8]> {
        let length = self.number(2)?;
        self.take(length as usize)
    }

    fn text(&mut self) -> Result<String> {
        let text = str::from_utf8(self.binary()?).ok();
        let text = text.filter(|it| !it.contains('\0')).map(str::to_owned);
        text.ok_or(Violation::malformed(
            "a text is not UTF-8, or has a null character",
        ))
    }

    /// A reason code that may be left out.
    fn code(&mut self) -> Result<u8> {
        match self.version == Version::V311 || self.bytes.is_empty() {
            true => Ok(reason::SUCCESS),
            false => self.byte(),
        }
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while !self.bytes.is_empty() {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn options(&mut self) -> Result<Options> {
        let byte = self.byte()?;
        let end = if self.version == Version::V5 { 0x30 } else { 3 };
        require(
            byte < end && byte & 3 < 3,
            "a subscription has invalid options",
        )?;
        Ok(Options {
            qos: byte & 3,
            no_local: byte & 4 != 0,
            retain_as_published: byte & 8 != 0,
            retained: [Retained::Always, Retained::IfNew, Retained::Never][usize::from(byte >> 4)],
        })
    }

    /// Where they may be left out.
    fn last_properties(&mut self, kind: u8) -> Result<Properties> {
        match self.bytes.is_empty() {
            true => Ok(Properties::default()),
            false => self.properties(kind),
        }
    }

    fn properties(&mut self, kind: u8) -> Result<Properties> {
        let (mut properties, mut seen) = (Properties::default(), 0u64);
        if self.version == Version::V311 {
            return Ok(properties);
        }
        let length = self.variable()?;
        let (bytes, version) = (self.take(length as usize)?, self.version);
        let mut reader = Self { bytes, version };
        while !reader.bytes.is_empty() {
            let id = reader.byte()?;
            let form = property::form(id, kind);
            let form = form.ok_or(Violation::malformed("a property is not for this packet"))?;
            let may_repeat =
                id == property::USER || (id, kind) == (property::SUBSCRIPTION_ID, PUBLISH);
            if seen & 1 << id != 0 && !may_repeat {
                return Err(Violation::protocol("a property is given twice"));
            }
            seen |= 1 << id;
            let value = reader.value(form)?;
            check_property(id, &value)?;
            properties.0.push((id, value));
        }
        Ok(properties)
    }

    fn value(&mut self, form: Form) -> Result<Value> {
        Ok(match form {
            Form::Flag => Value::Number(self.flag()?.into()),
            Form::Two => Value::Number(self.number(2)?),
            Form::Four => Value::Number(self.number(4)?),
            Form::Variable => Value::Number(self.variable()?),
            Form::Text => Value::Text(self.text()?),
            Form::Bytes => Value::Bytes(self.binary()?.to_vec()),
            Form::Pair => Value::Pair(self.text()?, self.text()?),
        })
    }

    fn connect(&mut self) -> Result<Connect> {
        self.version = match (self.binary()?, self.byte()?) {
            (b"MQTT", 4) => Version::V311,
            (b"MQTT", 5) => Version::V5,
            _ => {
                let why = "the protocol is neither MQTT 3.1.1 nor MQTT 5";
                return Err(Violation::new(reason::BAD_VERSION, why));
            }
        };
        let flags = self.byte()?;
        let has = |bit: u8| flags & 1 << bit != 0;
        let is_will_valid = if has(2) {
            flags >> 3 & 3 < 3
        } else {
            flags >> 3 & 7 == 0
        };
        let is_login_valid = self.version == Version::V5 || has(7) || !has(6);
        require(
            !has(0) && is_will_valid && is_login_valid,
            "CONNECT has invalid flags",
        )?;
        Ok(Connect {
            version: self.version,
            clean_start: has(1),
            keep_alive: self.number(2)? as u16,
            properties: self.properties(CONNECT)?,
            client: self.text()?,
            will: has(2).then(|| self.will(flags)).transpose()?,
            username: has(7).then(|| self.text()).transpose()?,
            password: has(6).then(|| self.binary().map(Vec::from)).transpose()?,
        })
    }

    fn will(&mut self, flags: u8) -> Result<Message> {
        let will = Message {
            properties: self.properties(property::WILL)?,
            topic: self.text()?,
            payload: self.binary()?.into(),
            qos: flags >> 3 & 3,
            retain: flags & 0x20 != 0,
        };
        check_topic(&will.topic).map(|()| will)
    }

    fn publish(&mut self, first: u8) -> Result<Packet> {
        let (qos, is_duplicate) = (first >> 1 & 3, first & 8 != 0);
        require(
            qos < 3 && !(is_duplicate && qos == 0),
            "PUBLISH has invalid flags",
        )?;
        let topic = self.text()?;
        let id = if qos == 0 { 0 } else { self.id()? };
        let properties = self.properties(PUBLISH)?;
        if !topic.is_empty() || properties.get(property::TOPIC_ALIAS).is_none() {
            check_topic(&topic)?;
        }
        let message = Message {
            topic,
            payload: std::mem::take(&mut self.bytes).into(),
            qos,
            retain: first & 1 != 0,
            properties,
        };
        Ok(Packet::Publish {
            message,
            id,
            is_duplicate,
        })
    }
}

fn check_topic(name: &str) -> Result<()> {
    topic::check_name(name).map_err(|why| Violation::new(reason::BAD_TOPIC, why))
}

fn check_property(id: u8, value: &Value) -> Result<()> {
    use property::*;
    match (id, value) {
        (
            SUBSCRIPTION_ID | RECEIVE_MAXIMUM | TOPIC_ALIAS | MAXIMUM_PACKET_SIZE,
            Value::Number(0),
        ) => Err(Violation::protocol("a property is 0 that must not be")),
        (RESPONSE_TOPIC, Value::Text(name)) => check_topic(name),
        _ => Ok(()),
    }
}
