//! Follows a board's MQTT connections: tells of their messages, and loses, delays or repeats them.
//!
//! A connection is known by its CONNECT. Without a fault, its bytes pass just as they come.

use std::collections::{BTreeMap, VecDeque};
use std::mem::{discriminant, take};

use shakedown_mqtt::packet::{self, Ack, Packet, Stream, Version, property};
use shakedown_mqtt::topic;

use super::{Direction, MAX_DELAYED, Scope};
use crate::event::{EventKind, MqttMessage};
use crate::fault::{Affected, MessageFault};
use crate::net::{FromBoard, Message, ToBoard};
use crate::random::Random;
use crate::time::Time;

const CONNECT_BYTE: u8 = 0x10;
/// A connection with a larger packet is left alone from then on.
const MAX_PACKET_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
struct Rule {
    fault: MessageFault,
    affected: Affected,
    filter: Option<String>,
    scope: Scope,
}

/// Each direction has its own, since the order between the two depends on how time is sliced.
#[derive(Clone, Debug)]
struct Rules {
    rules: Vec<Rule>,
    random: Random,
}

/// One direction of a connection.
#[derive(Clone, Debug, Default)]
struct Side {
    stream: Stream,
    /// How many bytes of an unfinished packet have gone on already.
    passed: usize,
    aliases: BTreeMap<u32, String>,
    /// When its delayed messages are due. No message overtakes another.
    due: VecDeque<Time>,
    /// The answers to our own copies, which the sender does not expect.
    surplus: Vec<(Ack, u16)>,
}

#[derive(Clone, Debug, Default)]
struct Connection {
    place: String,
    /// None until its CONNECT is whole.
    version: Option<Version>,
    /// By [`Direction`].
    sides: [Side; 2],
}

#[derive(Clone, Debug)]
pub struct Messages {
    /// By [`Direction`].
    rules: [Rules; 2],
    /// Only those that are MQTT, or may be.
    connections: BTreeMap<u64, Connection>,
    /// For the gateway, in the order of time.
    outgoing: VecDeque<Message<FromBoard>>,
    /// For the caller to take.
    pub events: Vec<EventKind>,
}

type Pieces = Vec<(Time, Vec<u8>)>;

impl Messages {
    pub(super) fn new(mut random: Random) -> Self {
        Self {
            rules: [(); 2].map(|()| Rules {
                rules: Vec::new(),
                random: random.fork(),
            }),
            connections: BTreeMap::new(),
            outgoing: VecDeque::new(),
            events: Vec::new(),
        }
    }

    pub(super) fn add(
        &mut self,
        fault: MessageFault,
        affected: Affected,
        filter: &Option<String>,
        scope: Scope,
    ) {
        for Rules { rules, .. } in &mut self.rules {
            rules.retain(|it| {
                discriminant(&it.fault) != discriminant(&fault)
                    || it.filter != *filter
                    || it.scope != scope
            });
            let (filter, scope) = (filter.clone(), scope.clone());
            rules.push(Rule {
                fault,
                affected,
                filter,
                scope,
            });
        }
    }

    pub(super) fn clear(&mut self) {
        self.rules.iter_mut().for_each(|it| it.rules.clear());
    }

    /// Takes a message for the gateway, which comes out of [`Self::take_due`].
    pub fn send(
        &mut self,
        Message {
            at,
            connection,
            body,
        }: Message<FromBoard>,
    ) {
        let end = self.end_of_delays(connection, Direction::FromBoard, at);
        let bodies = match body {
            FromBoard::Data(bytes) => {
                let pieces = self
                    .carry(connection, Direction::FromBoard, at, bytes)
                    .into_iter();
                pieces.map(|(at, it)| (at, FromBoard::Data(it))).collect()
            }
            FromBoard::Connect(ref remote) => {
                let state = Connection {
                    place: remote.label.clone(),
                    ..Connection::default()
                };
                self.connections.insert(connection, state);
                vec![(at, body)]
            }
            FromBoard::Gone | FromBoard::Abandoned => {
                self.connections.remove(&connection);
                vec![(end, body)]
            }
            FromBoard::Finished => vec![(end, body)],
            _ => vec![(at, body)],
        };
        for (at, body) in bodies {
            let place = self.outgoing.partition_point(|other| other.at <= at);
            (self.outgoing).insert(
                place,
                Message {
                    at,
                    connection,
                    body,
                },
            );
        }
    }

    pub fn next_due(&self) -> Time {
        self.outgoing.front().map_or(Time::NEVER, |it| it.at)
    }

    pub fn take_due(&mut self, horizon: Time) -> Option<Message<FromBoard>> {
        self.outgoing.pop_front_if(|it| it.at <= horizon)
    }

    /// What the board gets of a message from the gateway.
    pub fn receive(
        &mut self,
        Message {
            at,
            connection,
            body,
        }: Message<ToBoard>,
    ) -> Vec<Message<ToBoard>> {
        let timed = |at, body| Message {
            at,
            connection,
            body,
        };
        match body {
            ToBoard::Data(bytes) => {
                let pieces = self
                    .carry(connection, Direction::ToBoard, at, bytes)
                    .into_iter();
                pieces
                    .map(|(at, it)| timed(at, ToBoard::Data(it)))
                    .collect()
            }
            ToBoard::Close => vec![timed(
                self.end_of_delays(connection, Direction::ToBoard, at),
                body,
            )],
            _ => vec![timed(at, body)],
        }
    }

    fn end_of_delays(&self, id: u64, direction: Direction, now: Time) -> Time {
        (self.connections.get(&id))
            .map_or(now, |it| it.sides[direction as usize].end_of_delays(now))
    }

    fn carry(&mut self, id: u64, direction: Direction, now: Time, bytes: Vec<u8>) -> Pieces {
        let Some(connection) = self.connections.get_mut(&id) else {
            return vec![(now, bytes)];
        };
        let mut passage = Passage {
            direction,
            now,
            rules: &mut self.rules[direction as usize],
            events: &mut self.events,
            pieces: Vec::new(),
        };
        let is_mqtt = passage.carry(connection, &bytes);
        let pieces = passage.pieces;
        if !is_mqtt {
            self.connections.remove(&id);
        }
        pieces
    }
}

impl Side {
    fn end_of_delays(&self, now: Time) -> Time {
        self.due.back().map_or(now, |last| now.max(*last))
    }

    /// The message's topic, for which an alias may stand.
    fn topic(&mut self, message: &packet::Message) -> String {
        let Some(alias) = message.properties.number(property::TOPIC_ALIAS) else {
            return message.topic.clone();
        };
        let topic = self.aliases.entry(alias).or_default();
        if !message.topic.is_empty() {
            topic.clone_from(&message.topic);
        }
        topic.clone()
    }
}

/// Some bytes on their way through.
struct Passage<'a> {
    direction: Direction,
    now: Time,
    rules: &'a mut Rules,
    events: &'a mut Vec<EventKind>,
    pieces: Pieces,
}

impl Passage<'_> {
    /// Tells whether the connection may still be MQTT.
    fn carry(
        &mut self,
        Connection {
            place,
            version,
            sides,
        }: &mut Connection,
        bytes: &[u8],
    ) -> bool {
        let [side, other] = match (self.direction, sides) {
            (Direction::FromBoard, [side, other]) | (Direction::ToBoard, [other, side]) => {
                [side, other]
            }
        };
        side.stream.push(bytes);
        (side.due).drain(..side.due.partition_point(|at| *at <= self.now));
        let is_start = self.direction == Direction::FromBoard
            && side.stream.rest().first() == Some(&CONNECT_BYTE);
        let mut is_mqtt = version.is_some() || is_start;
        while is_mqtt {
            let next = side
                .stream
                .take(version.unwrap_or_default(), MAX_PACKET_BYTES);
            is_mqtt = next.is_ok();
            let Ok(Some((packet, whole))) = next else {
                break;
            };
            let (bytes, is_whole) = (whole[side.passed..].to_vec(), take(&mut side.passed) == 0);
            let surplus = |kind, id| side.surplus.iter().position(|it| *it == (kind, id));
            match packet {
                Packet::Connect(connect) => {
                    *version = Some(connect.version);
                    self.events
                        .extend(connect.password.map(EventKind::MqttPassword));
                    self.pass(self.now, &bytes);
                }
                Packet::Publish { message, id, .. } => {
                    let copy = self.publish(side, place, &message, &bytes, is_whole);
                    other.surplus.extend(
                        Ack::for_qos(message.qos)
                            .filter(|_| copy)
                            .map(|it| (it, id)),
                    );
                }
                Packet::Ack { kind, id, .. }
                    if let Some(at) = surplus(kind, id).filter(|_| is_whole) =>
                {
                    side.surplus.remove(at);
                }
                Packet::Disconnect { .. } => self.pass(side.end_of_delays(self.now), &bytes),
                _ => self.pass(self.now, &bytes),
            }
        }
        let may_matter =
            !(self.rules.rules.is_empty() && side.due.is_empty() && side.surplus.is_empty());
        if !is_mqtt || version.is_none() || !may_matter || side.passed > 0 {
            self.pass(
                side.end_of_delays(self.now),
                &side.stream.rest()[side.passed..],
            );
            side.passed = side.stream.rest().len();
        }
        is_mqtt
    }

    /// Tells whether a copy went too.
    fn publish(
        &mut self,
        side: &mut Side,
        place: &str,
        message: &packet::Message,
        bytes: &[u8],
        is_whole: bool,
    ) -> bool {
        let topic = side.topic(message);
        // To lose the message that sets an alias would end the connection.
        let sets_alias =
            !message.topic.is_empty() && message.properties.get(property::TOPIC_ALIAS).is_some();
        let fault = match side.due.len() {
            _ if !is_whole => None,
            MAX_DELAYED.. if !sets_alias => Some(MessageFault::Lost),
            _ => self.rules.draw(place, &topic, !sets_alias),
        };
        let at = side.end_of_delays(match fault {
            Some(MessageFault::Delayed(time)) => self.now + time.into(),
            _ => self.now,
        });
        if fault != Some(MessageFault::Lost) {
            self.pass(at, bytes);
            side.due.extend((at > self.now).then_some(at));
        }
        if fault == Some(MessageFault::Repeated) {
            let duplicate_flag = if message.qos == 0 { 0 } else { 8 };
            self.pass(at, &[&[bytes[0] | duplicate_flag], &bytes[1..]].concat());
        }
        let is_from_board = self.direction == Direction::FromBoard;
        self.events.extend(fault.map(|fault| {
            let way = if is_from_board { "from" } else { "to" };
            let (verb, topic) = (fault.verb(), topic.escape_debug());
            EventKind::Warning(format!(
                "a fault {verb} a message {way} the board on {topic}"
            ))
        }));
        self.events.push(EventKind::MqttMessage(MqttMessage {
            is_from_board,
            topic,
            payload: message.payload.clone(),
            qos: message.qos,
            retain: message.retain,
            fault,
        }));
        fault == Some(MessageFault::Repeated)
    }

    fn pass(&mut self, at: Time, bytes: &[u8]) {
        match self.pieces.last_mut() {
            Some((last, piece)) if *last == at => piece.extend_from_slice(bytes),
            _ if bytes.is_empty() => {}
            _ => self.pieces.push((at, bytes.to_vec())),
        }
    }
}

impl Rules {
    /// The first rule that takes this message.
    fn draw(&mut self, place: &str, name: &str, may_be_lost: bool) -> Option<MessageFault> {
        self.rules.iter_mut().find_map(|rule| {
            let applies = rule.scope.has(place)
                && rule.filter.iter().all(|it| topic::matches(it, name))
                && (may_be_lost || rule.fault != MessageFault::Lost);
            (applies && rule.affected.takes_next(&mut self.random)).then_some(rule.fault)
        })
    }
}

#[cfg(test)]
mod tests;
