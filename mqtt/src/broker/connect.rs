//! How connections and sessions begin and end.

use std::time::Duration;

use super::session::FOR_EVER;
use super::{Broker, Id, Note, limits};
use crate::packet::property::{self, Value};
use crate::packet::{Connect, Packet, Properties, Version, Violation, reason};

impl Broker {
    /// Gives the CONNACK.
    pub(super) fn connect(&mut self, id: Id, mut connect: Connect) -> Result<Packet, Violation> {
        if let Some(connection) = self.connections.get_mut(&id) {
            connection.version = connect.version;
        }
        if let Some(password) = connect.password.take() {
            self.note(Note::Password(password));
        }
        let mut properties = Properties::from([
            (property::MAXIMUM_PACKET_SIZE, limits::PACKET_BYTES as u32),
            (property::TOPIC_ALIAS_MAXIMUM, limits::TOPIC_ALIASES),
        ]);
        self.admit(&connect)?;
        if connect.client.is_empty() {
            connect.client = self.unused_name();
            let name = Value::Text(connect.client.clone());
            properties.0.push((property::ASSIGNED_CLIENT_ID, name));
        }
        let Connect {
            client,
            version,
            keep_alive,
            ..
        } = &connect;
        if let Some(old) = self.sessions.get(client).and_then(|it| it.connection) {
            let why = "another connection has the same client identifier";
            self.expel(old, Violation::new(reason::TAKEN_OVER, why));
        }
        if let Some(old) = self
            .sessions
            .get_mut(client)
            .filter(|_| connect.clean_start)
        {
            old.expiry = 0;
        }
        self.run_timers();
        self.log(format!(
            "{client:?} has connected with {version} and a keep-alive of {keep_alive} s"
        ));
        let has_session = self.sessions.contains_key(client);
        self.begin(id, connect);
        let code = reason::SUCCESS;
        Ok(Packet::ConnAck {
            has_session,
            code,
            properties,
        })
    }

    fn admit(&self, connect: &Connect) -> Result<(), Violation> {
        let is_old = connect.version == Version::V311;
        let is_full = self.sessions.len() == limits::SESSIONS;
        let (code, why) = match connect.properties.get(property::AUTHENTICATION_METHOD) {
            Some(_) => (
                reason::BAD_AUTHENTICATION_METHOD,
                "the broker has no extended authentication",
            ),
            None if is_old && connect.client.is_empty() && !connect.clean_start => (
                reason::BAD_CLIENT_ID,
                "a lasting session needs a client identifier",
            ),
            None if is_full && !self.sessions.contains_key(&connect.client) => {
                (reason::UNAVAILABLE, "the broker has too many sessions")
            }
            None => return Ok(()),
        };
        Err(Violation::new(code, why))
    }

    fn unused_name(&mut self) -> String {
        loop {
            self.names_given += 1;
            let name = format!("auto-{}", self.names_given);
            if !self.sessions.contains_key(&name) {
                return name;
            }
        }
    }

    fn begin(&mut self, id: Id, connect: Connect) {
        let asked = |property| connect.properties.number(property);
        if let Some(connection) = self.connections.get_mut(&id) {
            let most = |property| asked(property).map_or(usize::MAX, |it| it as usize);
            connection.client = Some(connect.client.clone());
            connection.keep_alive = Duration::from_secs(connect.keep_alive.into());
            connection.max_in_flight = most(property::RECEIVE_MAXIMUM).min(limits::IN_FLIGHT);
            connection.max_packet_bytes = most(property::MAXIMUM_PACKET_SIZE);
        }
        let session = self.sessions.entry(connect.client).or_default();
        session.expiry = match connect.version {
            Version::V311 if !connect.clean_start => FOR_EVER,
            _ => asked(property::SESSION_EXPIRY).unwrap_or(0),
        };
        (session.connection, session.will) = (Some(id), connect.will);
    }

    /// Takes a DISCONNECT.
    pub(super) fn disconnect(
        &mut self,
        id: Id,
        client: &str,
        code: u8,
        properties: &Properties,
    ) -> Result<(), Violation> {
        if let Some(session) = self.sessions.get_mut(client) {
            let expiry = properties.number(property::SESSION_EXPIRY);
            if session.expiry == 0 && expiry > Some(0) {
                return Err(Violation::protocol(
                    "DISCONNECT prolongs a session that was to end",
                ));
            }
            session.expiry = expiry.unwrap_or(session.expiry);
            session.will.take_if(|_| code == reason::SUCCESS);
        }
        self.end(id, "has disconnected");
        Ok(())
    }

    /// Ends a connection, and tells the client why if its version can.
    pub(super) fn expel(&mut self, id: Id, Violation { code, why }: Violation) {
        let Some(connection) = self.connections.get_mut(&id).filter(|it| !it.has_ended) else {
            return;
        };
        let properties = Properties::default();
        if connection.client.is_none() {
            if let Some(code) = reason::to_connack(code, connection.version) {
                let has_session = false;
                connection.send(&Packet::ConnAck {
                    has_session,
                    code,
                    properties,
                });
            }
            self.log(format!("a connection was refused: {why}"));
        } else if connection.version == Version::V5 {
            connection.send(&Packet::Disconnect { code, properties });
        }
        self.end(id, &format!("was disconnected: {why}"));
    }

    /// The will and the session are left to their timers, which may be due at once.
    pub(super) fn end(&mut self, id: Id, how: &str) {
        let Some(connection) = self.connections.get_mut(&id) else {
            return;
        };
        (connection.has_ended, connection.input) = (true, Default::default());
        if let Some(client) = connection.client.take() {
            (self.sessions.get_mut(&client).into_iter()).for_each(|it| it.leave(self.now));
            self.log(format!("{client:?} {how}"));
        }
    }
}
