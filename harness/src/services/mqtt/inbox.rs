//! The messages that the test's client has got.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use shakedown_mqtt::packet::Message;

use crate::input::limits;

/// Of those before the last match, only so many are kept, for failures and reports to show.
const KEPT_OLD: u64 = 1000;
const MAX_TOPIC_BYTES: usize = 1 << 20;

pub struct Seen {
    pub message: Message,
    /// The virtual time.
    pub at: Duration,
    /// Whether the test has published it.
    pub is_own: bool,
}

/// Messages are numbered from 0, in the order of their arrival.
#[derive(Default)]
pub struct Inbox {
    messages: VecDeque<Seen>,
    bytes: usize,
    /// How many have been dropped.
    first: u64,
    /// How many have their time.
    stamped: u64,
    /// How many came up to the last match.
    pub matched: u64,
    topics: BTreeSet<String>,
    topic_bytes: usize,
}

impl Inbox {
    pub fn first(&self) -> u64 {
        self.first
    }

    pub fn end(&self) -> u64 {
        self.first + self.messages.len() as u64
    }

    /// Those that are still there, with their numbers.
    pub fn since(&self, start: u64) -> impl Iterator<Item = (u64, &Seen)> {
        let start = start.clamp(self.first, self.end());
        (start..).zip(self.messages.range((start - self.first) as usize..))
    }

    /// Whether it is sure that no message ever had this topic.
    pub fn has_never_had(&self, topic: &str) -> bool {
        self.topic_bytes < MAX_TOPIC_BYTES && !self.topics.contains(topic)
    }

    pub(super) fn add(&mut self, message: Message, is_own: bool) {
        if !is_own && self.has_never_had(&message.topic) {
            self.topic_bytes += size_of::<String>() + message.topic.len();
            self.topics.insert(message.topic.clone());
        }
        self.bytes += message.size();
        let at = Duration::ZERO;
        self.messages.push_back(Seen {
            message,
            at,
            is_own,
        });
        while (self.bytes > limits::MQTT_MESSAGES.most || self.first + KEPT_OLD < self.matched)
            && let Some(oldest) = self.messages.pop_front()
        {
            self.bytes -= oldest.message.size();
            self.first += 1;
        }
    }

    /// Gives the new messages their time, which the thread that read them does not know.
    pub(super) fn stamp(&mut self, now: Duration) {
        let start = self.stamped.saturating_sub(self.first) as usize;
        self.messages.range_mut(start..).for_each(|it| it.at = now);
        self.stamped = self.end();
    }
}
