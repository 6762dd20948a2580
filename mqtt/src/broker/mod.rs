//! A broker. Its caller moves the bytes, and tells it the time.

mod connect;
mod connection;
pub mod limits;
mod publish;
mod retained;
mod session;
mod subscriptions;
#[cfg(test)]
mod tests;
mod timers;

use std::collections::BTreeMap;
use std::time::Duration;

use connection::Connection;
use retained::RetainedMessages;
use session::Session;

use crate::packet::{Packet, Violation, property, reason};

/// Of a connection. Later ones have higher ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(u64);

#[derive(Debug, PartialEq)]
pub enum Note {
    /// A line for the broker's output.
    Log(String),
    /// A client has logged in with it. Any is accepted.
    Password(Vec<u8>),
}

#[derive(Default)]
pub struct Broker {
    now: Duration,
    connections: BTreeMap<Id, Connection>,
    /// By client identifier.
    sessions: BTreeMap<String, Session>,
    retained: RetainedMessages,
    notes: Vec<Note>,
    opened: u64,
    names_given: u64,
    /// Counts the messages to shared subscriptions.
    turn: u64,
}

impl Broker {
    /// Takes a new connection, unless there are too many.
    pub fn open(&mut self) -> Option<Id> {
        if self.connections.len() == limits::CONNECTIONS {
            self.log("a connection was refused: there are too many".to_owned());
            return None;
        }
        self.opened += 1;
        (self.connections).insert(Id(self.opened), Connection::default());
        Some(Id(self.opened))
    }

    /// Says that this client lives by the broker's clock. No other is dropped for its silence.
    pub fn enforce_keep_alive(&mut self, id: Id) {
        if let Some(connection) = self.connections.get_mut(&id) {
            (connection.is_timed, connection.heard_at) = (true, self.now);
        }
    }

    pub fn receive(&mut self, id: Id, bytes: &[u8]) {
        if let Some(connection) = self.connections.get_mut(&id).filter(|it| !it.has_ended) {
            connection.input.push(bytes);
        }
        while let Some(outcome) = self.next_packet(id) {
            if let Err(violation) = outcome.and_then(|packet| self.answer(id, packet)) {
                self.expel(id, violation);
            }
            self.run_timers();
            self.flush();
        }
    }

    /// What is to be written to a connection.
    pub fn output(&self, id: Id) -> &[u8] {
        self.connections.get(&id).map_or(&[], |it| &it.output)
    }

    /// The first bytes of the [`output`](Self::output) have been written. More may follow.
    pub fn written(&mut self, id: Id, count: usize) {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.output.drain(..count);
            self.flush();
        }
    }

    /// Whether the connection is to be closed, after its output.
    pub fn has_ended(&self, id: Id) -> bool {
        self.connections.get(&id).is_none_or(|it| it.has_ended)
    }

    /// The connection has been closed, by either side.
    pub fn close(&mut self, id: Id) {
        self.end(id, "has lost its connection");
        self.connections.remove(&id);
        self.run_timers();
        self.flush();
    }

    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }

    fn next_packet(&mut self, id: Id) -> Option<Result<Packet, Violation>> {
        let connection = self.connections.get_mut(&id).filter(|it| !it.has_ended)?;
        let next = (connection.input).take(connection.version, limits::PACKET_BYTES);
        let next = next.transpose()?.map(|(packet, _)| packet);
        connection.heard_at = self.now;
        if connection.output.len() > limits::UNWRITTEN_BYTES {
            return Some(Err(Violation::new(
                reason::QUOTA_EXCEEDED,
                "it does not read",
            )));
        }
        Some(next.and_then(|mut packet| {
            if let Packet::Publish { message, .. } = &mut packet {
                connection.resolve_alias(message)?;
            }
            Ok(packet)
        }))
    }

    fn answer(&mut self, from: Id, packet: Packet) -> Result<(), Violation> {
        let client = self.connections.get(&from).and_then(|it| it.client.clone());
        let answer = match (client.as_deref(), packet) {
            (None, Packet::Connect(connect)) => Some(self.connect(from, *connect)?),
            (None, _) => return Err(Violation::protocol("the first packet is not CONNECT")),
            (Some(client), Packet::Publish { message, id, .. }) => {
                self.take_message(client, message, id)?
            }
            (Some(client), Packet::Ack { kind, id, code }) => {
                (self.sessions.get_mut(client)).and_then(|it| it.acknowledge(kind, id, code))
            }
            (
                Some(client),
                Packet::Subscribe {
                    id,
                    properties,
                    filters,
                },
            ) => {
                let subscription_id = properties.number(property::SUBSCRIPTION_ID);
                Some(self.subscribe(client, id, subscription_id, filters)?)
            }
            (Some(client), Packet::Unsubscribe { id, filters }) => {
                Some(self.unsubscribe(client, id, &filters))
            }
            (Some(_), Packet::PingReq) => Some(Packet::PingResp),
            (Some(client), Packet::Disconnect { code, properties }) => {
                return self.disconnect(from, client, code, &properties);
            }
            _ => return Err(Violation::protocol("it sent a packet that is out of place")),
        };
        let connection = self.connections.get_mut(&from).filter(|it| !it.has_ended);
        if let Some((connection, answer)) = connection.zip(answer) {
            connection.send(&answer);
        }
        Ok(())
    }

    /// Moves messages from the sessions' queues to their connections.
    fn flush(&mut self) {
        for connection in self.connections.values_mut() {
            if let Some(session) =
                (connection.client.as_ref()).and_then(|it| self.sessions.get_mut(it))
            {
                session.flush(connection, self.now);
            }
        }
    }

    fn log(&mut self, line: String) {
        self.note(Note::Log(line));
    }

    fn note(&mut self, note: Note) {
        if self.notes.len() < limits::NOTES {
            self.notes.push(note);
        }
    }

    /// Panics if the parts of its state disagree.
    #[cfg(test)]
    pub(crate) fn check_consistency(&self) {
        for (client, session) in &self.sessions {
            session.check_accounts();
            let connected = self
                .connections
                .iter()
                .filter(|(_, it)| it.client.as_ref() == Some(client));
            assert!(connected.map(|(id, _)| *id).eq(session.connection));
        }
        let mut clients = self.connections.values().flat_map(|it| &it.client);
        assert!(clients.all(|client| self.sessions.contains_key(client)));
        assert!(self.next_timer().is_none_or(|at| at > self.now));
    }
}
