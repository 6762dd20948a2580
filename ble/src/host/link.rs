//! A host's side of a connection: it passes frames to and from ATT and the security manager.

use std::time::Duration;

use super::Peer;
use super::att::Opcode;
use super::client::{Client, Request};
use super::l2cap::{self, Reassembly};
use super::pairing::{self, Action, Bond, Method, Options, Reason, Session};
use super::server::Bearer;
use crate::air::Role;
use crate::bytes::{Reader, fields};
use crate::controller::control::KeyName;
use crate::controller::procedures::Procedure;
use crate::controller::{Connection, LinkEvent};
use crate::names::{Address, Status};

/// A peer that asks faster than it listens is not answered beyond this.
const MAX_BACKLOG: usize = 1024;

#[derive(Clone, Debug)]
pub enum Security {
    None,
    /// Encryption with a bond's key is starting.
    Resuming,
    /// The peer has refused to encrypt.
    Refused(Status),
    Pairing(Box<Session>),
    Failed {
        reason: Reason,
        is_by_peer: bool,
    },
    /// With the method, if the two have paired on this link.
    Encrypted(Option<Method>),
}

#[derive(Clone, Debug)]
pub struct Link {
    pub(super) handle: u16,
    pub role: Role,
    pub peer: Address,
    pub client: Client,
    pub security: Security,
    /// When it ended, and why.
    pub end: Option<(Duration, Status)>,
    reassembly: Reassembly,
    /// The key that a peripheral is about to be asked for.
    pairing_key: Option<u128>,
    is_authenticated: bool,
    /// Whether the device goes out of range once the peer has all that was sent.
    is_leaving: bool,
    /// How many frames the peer has yet to acknowledge.
    pub backlog: usize,
}

impl Link {
    pub(super) fn bearer(&self) -> Bearer {
        Bearer {
            mtu: self.client.mtu.into(),
            is_authenticated: self.is_authenticated,
        }
    }
}

impl Peer {
    pub(super) fn parts(&mut self) -> Option<(&mut Link, &mut Connection)> {
        let link = self.link.as_mut().filter(|it| it.end.is_none())?;
        let connection = self.controller.connection_mut(link.handle)?;
        Some((link, connection))
    }

    pub(super) fn bond_with(&self, peer: Address) -> Option<Bond> {
        self.bonds.iter().find(|it| it.is_with(peer)).copied()
    }

    pub(super) fn on_connected(&mut self, handle: u16) -> Option<()> {
        let connection = self.controller.connection(handle)?;
        let (role, peer) = (connection.role, connection.peer);
        self.link = Some(Link {
            handle,
            role,
            peer,
            client: Client::new(self.mtu),
            security: Security::None,
            end: None,
            reassembly: Reassembly::default(),
            pairing_key: None,
            is_authenticated: false,
            is_leaving: false,
            backlog: 0,
        });
        let key = self.bond_with(peer).and_then(|it| it.key);
        let (link, connection) = self.parts().filter(|_| role == Role::Central)?;
        if let Some((name, key)) = key {
            connection.request(Procedure::Encrypt(name, key));
            link.security = Security::Resuming;
        }
        for procedure in [Procedure::Features, Procedure::Version, Procedure::Length] {
            connection.request(procedure);
        }
        let request = link.client.discover();
        self.request(request)
    }

    pub(super) fn on_link_event(&mut self, event: LinkEvent) -> Option<()> {
        if let LinkEvent::Ended(reason) = event {
            let link = self.link.as_mut()?;
            link.end = Some((self.now, reason));
            let peer = link.peer;
            self.server.disconnect(self.bond_with(peer).is_some());
            self.controller
                .advertise(self.now, self.advertising.clone());
            return None;
        }
        let bond = self.bond_with(self.link.as_ref()?.peer);
        let (link, connection) = self.parts()?;
        match event {
            LinkEvent::Data { is_start, bytes } => {
                let (channel, payload) = link.reassembly.push(is_start, &bytes)?;
                self.on_frame(channel, &payload)?;
            }
            LinkEvent::Sent => {
                link.backlog -= 1;
                if link.is_leaving && link.backlog == 0 {
                    link.is_leaving = false;
                    self.is_out_of_range = true;
                }
            }
            LinkEvent::KeyRequest(name) => {
                let bonded = || bond?.key.filter(|it| it.0 == name).map(|it| it.1);
                connection.give_key(link.pairing_key.take().or_else(bonded));
            }
            LinkEvent::Encrypted {
                status: Status::SUCCESS,
                ..
            } => match &mut link.security {
                Security::Pairing(session) => {
                    session.note_encryption();
                    self.go_on_pairing()?;
                }
                security => {
                    *security = Security::Encrypted(None);
                    link.is_authenticated = bond.is_some_and(|it| it.is_authenticated);
                }
            },
            LinkEvent::Encrypted { status, .. } => link.security = Security::Refused(status),
            _ => {}
        }
        None
    }

    pub(super) fn send(&mut self, channel: u16, payload: &[u8]) -> Option<()> {
        self.send_all_but(0, channel, payload)
    }

    fn send_all_but(&mut self, unsent: usize, channel: u16, payload: &[u8]) -> Option<()> {
        let (link, connection) = self.parts().filter(|it| it.0.backlog < MAX_BACKLOG)?;
        let mut frame = l2cap::frame(channel, payload);
        frame.truncate(frame.len() - unsent);
        connection.send(true, frame);
        link.backlog += 1;
        link.is_leaving |= unsent > 0;
        Some(())
    }

    pub(super) fn request(&mut self, request: Option<Request>) -> Option<()> {
        let Request(pdu, unsent) = request?;
        self.send_all_but(unsent, l2cap::ATT, &pdu)
    }

    fn on_frame(&mut self, channel: u16, payload: &[u8]) -> Option<()> {
        let (&opcode, body) = payload.split_first()?;
        match channel {
            l2cap::ATT => self.on_att(Opcode(opcode), body),
            l2cap::SMP => self.on_smp(pairing::Opcode(opcode), payload),
            l2cap::SIGNALLING => {
                let (link, connection) = self.parts()?;
                let (answer, parameters) = l2cap::signal(link.role, payload)?;
                parameters.map(|it| connection.request(Procedure::Update(it)));
                self.send(channel, &answer)
            }
            _ => None,
        }
    }

    fn on_att(&mut self, opcode: Opcode, body: &[u8]) -> Option<()> {
        let link = self.link.as_mut()?;
        let mut reader = Reader(body);
        let answer = match opcode {
            Opcode::NOTIFICATION | Opcode::INDICATION => {
                self.notifications.push(reader.u16()?, reader.0.to_vec());
                (opcode == Opcode::INDICATION).then(|| fields![Opcode::CONFIRMATION])
            }
            _ if opcode.is_from_server() => {
                let request = link.client.on_response(opcode, body);
                return self.request(request);
            }
            Opcode::MTU => Some(fields![
                opcode.response(),
                link.client.agree_mtu(reader.u16()?)
            ]),
            _ => self.server.answer(opcode, body, link.bearer()),
        };
        for (handle, value) in self.server.written.drain(..) {
            self.writes.push(handle, value);
        }
        self.send(l2cap::ATT, &answer?)
    }

    fn on_smp(&mut self, opcode: pairing::Opcode, pdu: &[u8]) -> Option<()> {
        let link = self.link.as_mut()?;
        match (opcode, &mut link.security) {
            (pairing::Opcode::SECURITY_REQUEST | pairing::Opcode::KEYPRESS, _) => {}
            (pairing::Opcode::FAILED, security @ Security::Pairing(_)) => {
                let reason = pdu.get(1).map_or(Reason::UNSPECIFIED, |it| Reason(*it));
                *security = Security::Failed {
                    reason,
                    is_by_peer: true,
                };
                link.pairing_key = None;
            }
            (_, Security::Pairing(session)) => session.receive(pdu),
            (pairing::Opcode::REQUEST, _) if link.role == Role::Peripheral => {
                self.start_session(self.pairing)?.receive(pdu);
            }
            _ => {}
        }
        self.go_on_pairing()
    }

    pub(super) fn start_session(&mut self, options: Options) -> Option<&mut Session> {
        let (identity_key, random) = (self.identity_key, self.random.fork());
        let (link, connection) = self.parts()?;
        let addresses = [connection.address, connection.peer];
        let session = Session::new(link.role, options, addresses, identity_key, random);
        link.security = Security::Pairing(Box::new(session));
        self.session()
    }

    pub(super) fn session(&mut self) -> Option<&mut Session> {
        match &mut self.parts()?.0.security {
            Security::Pairing(session) => Some(session),
            _ => None,
        }
    }

    pub(super) fn fail_pairing(&mut self, reason: Reason) -> Option<()> {
        let (link, _) = self.parts()?;
        link.security = Security::Failed {
            reason,
            is_by_peer: false,
        };
        link.pairing_key = None;
        self.send(l2cap::SMP, &fields![pairing::Opcode::FAILED, reason])
    }

    pub(super) fn go_on_pairing(&mut self) -> Option<()> {
        loop {
            let session = self.session()?;
            let (action, method) = (session.advance()?, session.method());
            let (link, connection) = self.parts()?;
            match action {
                Action::Send(pdu) => self.send(l2cap::SMP, &pdu)?,
                Action::Fail(reason) => self.fail_pairing(reason)?,
                Action::Encrypt(key) if link.role == Role::Peripheral => {
                    link.pairing_key = Some(key)
                }
                Action::Encrypt(key) => {
                    _ = connection.request(Procedure::Encrypt(KeyName::default(), key))
                }
                Action::Done(bond) => {
                    link.security = Security::Encrypted(method);
                    link.is_authenticated = method != Some(Method::JustWorks);
                    let peer = link.peer;
                    self.bonds.retain(|it| !it.is_with(peer));
                    self.bonds.extend(bond);
                }
            }
        }
    }
}
