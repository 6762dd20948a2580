//! What the broker knows of one network connection.

use std::collections::BTreeMap;
use std::time::Duration;

use super::limits;
use crate::packet::{Message, Packet, Stream, Version, Violation, property, reason};

#[derive(Default)]
pub struct Connection {
    pub input: Stream,
    pub output: Vec<u8>,
    /// From its CONNECT until its end.
    pub client: Option<String>,
    pub has_ended: bool,
    pub version: Version,
    pub is_timed: bool,
    pub heard_at: Duration,
    pub keep_alive: Duration,
    /// What the client can take.
    pub max_in_flight: usize,
    pub max_packet_bytes: usize,
    pub aliases: BTreeMap<u32, String>,
}

impl Connection {
    pub fn send(&mut self, packet: &Packet) {
        self.output.extend(packet.encode(self.version));
    }

    /// When it will have been silent for too long.
    pub fn deadline(&self) -> Option<Duration> {
        let patience = match self.client {
            Some(_) => self.keep_alive * 3 / 2,
            None => limits::TIME_TO_CONNECT,
        };
        (self.is_timed && !self.has_ended && !patience.is_zero()).then(|| self.heard_at + patience)
    }

    /// Learns the message's topic alias, or puts in the topic that it stands for.
    pub fn resolve_alias(&mut self, message: &mut Message) -> Result<(), Violation> {
        let invalid = |why| Violation::new(reason::BAD_TOPIC_ALIAS, why);
        match message.properties.take_number(property::TOPIC_ALIAS) {
            None => {}
            Some(alias) if alias > limits::TOPIC_ALIASES => {
                return Err(invalid("a topic alias is too high"));
            }
            Some(alias) if message.topic.is_empty() => {
                let topic = self.aliases.get(&alias).cloned();
                message.topic = topic.ok_or(invalid("a topic alias was never set"))?;
            }
            Some(alias) => drop(self.aliases.insert(alias, message.topic.clone())),
        }
        Ok(())
    }
}
