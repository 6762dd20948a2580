//! The packets. One set of types serves both versions: in 3.1.1, properties and most reason codes
//! are left out.

pub mod property;
mod read;
pub mod reason;
mod stream;
mod write;

use std::fmt;
use std::sync::Arc;

pub use property::Properties;
pub use stream::Stream;

const CONNECT: u8 = 1;
const CONNACK: u8 = 2;
const PUBLISH: u8 = 3;
const SUBSCRIBE: u8 = 8;
const SUBACK: u8 = 9;
const UNSUBSCRIBE: u8 = 10;
const UNSUBACK: u8 = 11;
const PINGREQ: u8 = 12;
const PINGRESP: u8 = 13;
const DISCONNECT: u8 = 14;
const AUTH: u8 = 15;

/// The values are the protocol's levels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Version {
    #[default]
    V311 = 4,
    V5 = 5,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::V311 => "MQTT 3.1.1",
            Self::V5 => "MQTT 5",
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Packet {
    Connect(Box<Connect>),
    ConnAck {
        has_session: bool,
        /// The two versions have different codes here. Both have 0 for success.
        code: u8,
        properties: Properties,
    },
    Publish {
        message: Message,
        /// 0 at QoS 0.
        id: u16,
        is_duplicate: bool,
    },
    Ack {
        kind: Ack,
        id: u16,
        code: u8,
    },
    Subscribe {
        id: u16,
        properties: Properties,
        filters: Vec<(String, Options)>,
    },
    SubAck {
        id: u16,
        codes: Vec<u8>,
    },
    Unsubscribe {
        id: u16,
        filters: Vec<String>,
    },
    UnsubAck {
        id: u16,
        codes: Vec<u8>,
    },
    PingReq,
    PingResp,
    Disconnect {
        code: u8,
        properties: Properties,
    },
    /// A step of an extended authentication, of which nothing is kept.
    Auth,
}

/// The packets that follow a PUBLISH. The values are their types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ack {
    PubAck = 4,
    PubRec = 5,
    PubRel = 6,
    PubComp = 7,
}

impl Ack {
    /// What the receiver of a PUBLISH answers.
    pub fn for_qos(qos: u8) -> Option<Self> {
        [None, Some(Self::PubAck), Some(Self::PubRec)][usize::from(qos.min(2))]
    }

    pub fn packet(self, id: u16, code: u8) -> Packet {
        let kind = self;
        Packet::Ack { kind, id, code }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Connect {
    pub version: Version,
    pub client: String,
    pub clean_start: bool,
    /// In seconds; 0 for none.
    pub keep_alive: u16,
    pub will: Option<Message>,
    pub username: Option<String>,
    pub password: Option<Vec<u8>>,
    pub properties: Properties,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// Empty if a topic alias stands for it.
    pub topic: String,
    pub payload: Arc<[u8]>,
    pub qos: u8,
    pub retain: bool,
    pub properties: Properties,
}

impl Message {
    /// At QoS 0, and not retained.
    pub fn new(topic: &str, payload: &[u8]) -> Self {
        Self {
            topic: topic.to_owned(),
            payload: payload.into(),
            ..Self::default()
        }
    }

    /// About how many bytes it takes to keep.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.topic.len() + self.payload.len() + self.properties.size()
    }

    pub fn packet(self, id: u16) -> Packet {
        Packet::Publish {
            id: if self.qos == 0 { 0 } else { id },
            message: self,
            is_duplicate: false,
        }
    }
}

/// Of a subscription.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub qos: u8,
    pub no_local: bool,
    pub retain_as_published: bool,
    pub retained: Retained,
}

/// When a subscription brings the retained messages.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Retained {
    #[default]
    Always,
    IfNew,
    Never,
}

/// What a peer did that ends its connection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Violation {
    /// One of [`reason`].
    pub code: u8,
    pub why: &'static str,
}

impl Violation {
    pub(crate) fn new(code: u8, why: &'static str) -> Self {
        Self { code, why }
    }

    pub(crate) fn malformed(why: &'static str) -> Self {
        Self::new(reason::MALFORMED, why)
    }

    pub(crate) fn protocol(why: &'static str) -> Self {
        Self::new(reason::PROTOCOL_ERROR, why)
    }
}

/// The lower half of the first byte, for every type but PUBLISH.
fn fixed_flags(kind: u8) -> u8 {
    match [Ack::PubRel as u8, SUBSCRIBE, UNSUBSCRIBE].contains(&kind) {
        true => 2,
        false => 0,
    }
}
