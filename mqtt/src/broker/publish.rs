//! Takes messages, and finds their receivers.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Broker;
use super::session::{Delivery, Stored};
use super::subscriptions::{Subscription, shared};
use crate::packet::{Ack, Message, Packet, Violation, property, reason};
use crate::topic;

impl Broker {
    /// Takes a PUBLISH, and gives the answer to it.
    pub(super) fn take_message(
        &mut self,
        client: &str,
        message: Message,
        id: u16,
    ) -> Result<Option<Packet>, Violation> {
        if message.properties.get(property::SUBSCRIPTION_ID).is_some() {
            return Err(Violation::protocol(
                "a client's message has a subscription identifier",
            ));
        }
        let qos = message.qos;
        let is_repeated =
            (self.sessions.get(client)).is_some_and(|it| qos == 2 && it.received.contains(&id));
        if !is_repeated {
            self.publish(client, message)?;
        }
        if let Some(session) = self.sessions.get_mut(client).filter(|_| qos == 2) {
            session.received.insert(id);
        }
        Ok(Ack::for_qos(qos).map(|kind| kind.packet(id, reason::SUCCESS)))
    }

    pub(super) fn publish(&mut self, sender: &str, message: Message) -> Result<(), Violation> {
        let stored = Stored::new(message, self.now);
        if stored.message.retain && !self.retained.keep(&stored) {
            let why = "there is no room for another retained message";
            return Err(Violation::new(reason::QUOTA_EXCEEDED, why));
        }
        for (client, delivery) in self.receivers(sender, &stored) {
            self.deliver(&client, delivery);
        }
        Ok(())
    }

    /// A client gets one copy for all its own subscriptions. Those that share one take turns.
    fn receivers(&mut self, sender: &str, stored: &Arc<Stored>) -> Vec<(String, Delivery)> {
        let (name, mut receivers) = (&stored.message.topic, Vec::new());
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (client, session) in &mut self.sessions {
            let (is_away, mut own) = (session.connection.is_none(), Vec::new());
            for (filter, subscription) in &mut session.subscriptions {
                match shared(filter) {
                    Some(part) if topic::matches(part, name) => {
                        groups
                            .entry(filter)
                            .or_default()
                            .push((is_away, client, subscription));
                    }
                    Some(_) => {}
                    None if subscription.options.no_local && client == sender => {}
                    None if topic::matches(filter, name) => own.push(&*subscription),
                    None => {}
                }
            }
            receivers.extend(delivery(stored, &own).map(|it| (client.clone(), it)));
        }
        for members in groups.into_values() {
            let next = members
                .into_iter()
                .min_by_key(|(is_away, _, it)| (*is_away, it.turn));
            if let Some((_, client, subscription)) = next {
                self.turn += 1;
                subscription.turn = self.turn;
                receivers.extend(delivery(stored, &[subscription]).map(|it| (client.clone(), it)));
            }
        }
        receivers
    }

    /// A connected client never misses a message unawares: it loses its connection with it.
    pub(super) fn deliver(&mut self, client: &str, delivery: Delivery) {
        let Some(session) = self.sessions.get_mut(client) else {
            return;
        };
        if session.connection.is_none() && delivery.qos == 0 {
            return;
        }
        let is_full = !session.enqueue(delivery);
        let was_full = std::mem::replace(&mut session.is_full, is_full);
        match session.connection {
            Some(id) if is_full => {
                let why = "too many messages are waiting for it";
                self.expel(id, Violation::new(reason::QUOTA_EXCEEDED, why));
            }
            None if is_full && !was_full => {
                self.log(format!(
                    "the queue of {client:?} is full, and drops new messages"
                ));
            }
            _ => {}
        }
    }
}

fn delivery(stored: &Arc<Stored>, subscriptions: &[&Subscription]) -> Option<Delivery> {
    let options = || subscriptions.iter().map(|it| it.options);
    Some(Delivery {
        qos: options().map(|it| it.qos).max()?.min(stored.message.qos),
        retain: stored.message.retain && options().any(|it| it.retain_as_published),
        subscription_ids: subscriptions.iter().filter_map(|it| it.id).collect(),
        stored: Arc::clone(stored),
    })
}
