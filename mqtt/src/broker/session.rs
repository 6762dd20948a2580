//! What the broker keeps for one client, also between its connections.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::connection::Connection;
use super::subscriptions::Subscription;
use super::{Id, limits};
use crate::packet::{Ack, Message, Packet, property, reason};

/// As a session's expiry interval.
pub const FOR_EVER: u32 = u32::MAX;

/// A message that the broker has taken, which all its receivers share.
pub struct Stored {
    pub message: Message,
    pub expires_at: Option<Duration>,
}

impl Stored {
    pub fn new(mut message: Message, now: Duration) -> Arc<Self> {
        let life = message.properties.take_number(property::MESSAGE_EXPIRY);
        let expires_at = life.map(|it| now + seconds(it));
        Arc::new(Self {
            message,
            expires_at,
        })
    }

    pub fn has_expired(&self, now: Duration) -> bool {
        self.expires_at.is_some_and(|at| at < now)
    }
}

/// A message on its way to one client.
pub struct Delivery {
    pub stored: Arc<Stored>,
    pub qos: u8,
    pub retain: bool,
    pub subscription_ids: Vec<u32>,
}

impl Delivery {
    fn size(&self) -> usize {
        self.stored.message.size() + size_of_val(&*self.subscription_ids)
    }

    fn packet(&self, id: u16, is_duplicate: bool, now: Duration) -> Packet {
        let mut message = self.stored.message.clone();
        (message.qos, message.retain) = (self.qos, self.retain);
        if let Some(at) = self.stored.expires_at {
            let left = at.saturating_sub(now).as_millis().div_ceil(1000) as u32;
            message.properties.add(property::MESSAGE_EXPIRY, left);
        }
        for id in &self.subscription_ids {
            message.properties.add(property::SUBSCRIPTION_ID, *id);
        }
        Packet::Publish {
            message,
            id,
            is_duplicate,
        }
    }
}

struct InFlight {
    id: u16,
    /// None once the client has it, and only PUBCOMP is missing.
    delivery: Option<Delivery>,
}

#[derive(Default)]
pub struct Session {
    pub connection: Option<Id>,
    /// When its last connection ended.
    pub left_at: Duration,
    /// In seconds from then.
    pub expiry: u32,
    pub will: Option<Message>,
    /// By their filters.
    pub subscriptions: BTreeMap<String, Subscription>,
    /// The client's messages at QoS 2 that it has yet to release.
    pub received: BTreeSet<u16>,
    /// Whether its last message was dropped.
    pub is_full: bool,
    queue: VecDeque<Delivery>,
    in_flight: VecDeque<InFlight>,
    /// Were in flight on an earlier connection.
    to_repeat: VecDeque<InFlight>,
    queued_bytes: usize,
    last_id: u16,
}

fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}

impl Session {
    pub fn ends_at(&self) -> Option<Duration> {
        let ends = self.connection.is_none() && self.expiry != FOR_EVER;
        ends.then(|| self.left_at + seconds(self.expiry))
    }

    pub fn will_at(&self) -> Option<Duration> {
        let will = self.will.as_ref().filter(|_| self.connection.is_none())?;
        let delay = will.properties.number(property::WILL_DELAY).unwrap_or(0);
        Some(self.left_at + seconds(delay.min(self.expiry)))
    }

    pub fn leave(&mut self, now: Duration) {
        (self.connection, self.left_at) = (None, now);
        self.in_flight.append(&mut self.to_repeat);
        self.to_repeat = std::mem::take(&mut self.in_flight);
    }

    /// Whether there was room for it.
    pub fn enqueue(&mut self, delivery: Delivery) -> bool {
        let fits = self.queued_bytes + delivery.size() <= limits::QUEUED_BYTES;
        if fits {
            self.queued_bytes += delivery.size();
            self.queue.push_back(delivery);
        }
        fits
    }

    /// Sends as much as the client can take now.
    pub fn flush(&mut self, connection: &mut Connection, now: Duration) {
        while connection.output.len() < limits::WRITE_AHEAD_BYTES {
            let has_room = self.in_flight.len() < connection.max_in_flight;
            if let Some(InFlight { id, delivery }) = self.to_repeat.pop_front_if(|_| has_room) {
                match delivery {
                    Some(delivery) => self.send(delivery, id, true, connection, now),
                    None => {
                        connection.send(&Ack::PubRel.packet(id, reason::SUCCESS));
                        self.in_flight.push_back(InFlight { id, delivery });
                    }
                }
                continue;
            }
            let Some(delivery) = self.queue.pop_front_if(|it| has_room || it.qos == 0) else {
                return;
            };
            if delivery.stored.has_expired(now) {
                self.queued_bytes -= delivery.size();
            } else {
                let id = if delivery.qos == 0 { 0 } else { self.free_id() };
                self.send(delivery, id, false, connection, now);
            }
        }
    }

    fn send(
        &mut self,
        delivery: Delivery,
        id: u16,
        is_duplicate: bool,
        to: &mut Connection,
        now: Duration,
    ) {
        let bytes = delivery.packet(id, is_duplicate, now).encode(to.version);
        // The standard has one that is too large for the client count as sent.
        let fits = bytes.len() <= to.max_packet_bytes;
        if fits {
            to.output.extend(bytes);
        }
        if fits && delivery.qos > 0 {
            let delivery = Some(delivery);
            self.in_flight.push_back(InFlight { id, delivery });
        } else {
            self.queued_bytes -= delivery.size();
        }
    }

    fn free_id(&mut self) -> u16 {
        loop {
            self.last_id = self.last_id % u16::MAX + 1;
            if self.in_flight.iter().all(|it| it.id != self.last_id) {
                return self.last_id;
            }
        }
    }

    /// Takes the next packet of an exchange at QoS 1 or 2, and gives the answer to it.
    pub fn acknowledge(&mut self, kind: Ack, id: u16, code: u8) -> Option<Packet> {
        let answer = |kind: Ack, is_known| match is_known {
            true => kind.packet(id, reason::SUCCESS),
            false => kind.packet(id, reason::UNKNOWN_PACKET_ID),
        };
        if kind == Ack::PubRel {
            return Some(answer(Ack::PubComp, self.received.remove(&id)));
        }
        let goes_on = kind == Ack::PubRec && code < reason::FAILURE;
        let awaits = |it: &InFlight| {
            it.id == id
                && match &it.delivery {
                    Some(delivery) => Ack::for_qos(delivery.qos) == Some(kind),
                    None => kind != Ack::PubAck,
                }
        };
        for list in [&mut self.in_flight, &mut self.to_repeat] {
            if let Some(index) = list.iter().position(awaits) {
                self.queued_bytes -= list[index].delivery.take().map_or(0, |it| it.size());
                if !goes_on {
                    list.remove(index);
                }
                return goes_on.then(|| answer(Ack::PubRel, true));
            }
        }
        goes_on.then(|| answer(Ack::PubRel, false))
    }

    #[cfg(test)]
    pub fn check_accounts(&self) {
        let sent = self.in_flight.iter().chain(&self.to_repeat);
        let all = sent.flat_map(|it| &it.delivery).chain(&self.queue);
        assert_eq!(self.queued_bytes, all.map(Delivery::size).sum());
    }
}
