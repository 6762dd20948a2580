//! The retained message of each topic.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::limits;
use super::session::Stored;
use crate::topic;

#[derive(Default)]
pub struct RetainedMessages {
    by_topic: BTreeMap<String, Arc<Stored>>,
    bytes: usize,
}

impl RetainedMessages {
    /// Whether there was room for it. One without a payload only removes the topic's last.
    pub fn keep(&mut self, stored: &Arc<Stored>) -> bool {
        let message = &stored.message;
        let old = self.by_topic.get(&message.topic);
        let others = self.bytes - old.map_or(0, |it| it.message.size());
        if message.payload.is_empty() {
            self.by_topic.remove(&message.topic);
            self.bytes = others;
        } else if others + message.size() <= limits::RETAINED_BYTES {
            (self.by_topic).insert(message.topic.clone(), Arc::clone(stored));
            self.bytes = others + message.size();
        } else {
            return false;
        }
        true
    }

    pub fn matching(&mut self, filter: &str, now: Duration) -> Vec<Arc<Stored>> {
        for (_, expired) in self.by_topic.extract_if(.., |_, it| it.has_expired(now)) {
            self.bytes -= expired.message.size();
        }
        let all = self.by_topic.values();
        (all.filter(|it| topic::matches(filter, &it.message.topic))
            .cloned())
        .collect()
    }
}
