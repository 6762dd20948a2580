//! The host's side of UDP: a socket for each pair of ports, as a router's NAT keeps.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, UdpSocket};

use super::{Context, Deliveries};
use crate::event::EventKind;
use crate::net::{Network, Remote, Route, ToBoard};
use crate::time::Time;

/// After this long without a datagram either way, nothing more is expected.
const LIFETIME: Time = Time::millis(30_000);
/// Beyond this the stalest is dropped.
const MAX_FLOWS: usize = 64;
const MAX_DATAGRAM: usize = 65_507;
const MAX_AT_ONCE: usize = 64;

struct Flow {
    /// Connected, so that only the allowed place can answer.
    socket: UdpSocket,
    label: String,
    last_used: Time,
    in_lock_step: bool,
}

impl Flow {
    fn is_alive(&self, now: Time) -> bool {
        now < self.last_used + LIFETIME
    }
}

/// By board, its port, and the address that it sends to.
#[derive(Default)]
pub struct Flows(BTreeMap<(usize, u64, SocketAddrV4), Flow>);

fn open(to: SocketAddr) -> io::Result<UdpSocket> {
    let from: IpAddr = match to.ip() {
        own if own.is_loopback() => own,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((from, 0))?;
    socket.connect(to)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

fn warn_of(label: &str, error: &io::Error, cx: &mut Context) {
    let reason = match error.kind() {
        ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset => {
            "nothing listens there".to_owned()
        }
        _ => error.to_string(),
    };
    cx.report(EventKind::Warning(format!(
        "lost a datagram for {label}: {reason}"
    )));
}

impl Flows {
    pub fn are_paced(&self, now: Time) -> bool {
        (self.0.values()).any(|flow| !flow.in_lock_step && flow.is_alive(now))
    }

    pub fn are_listening(&self, now: Time) -> bool {
        (self.0.values()).any(|flow| flow.in_lock_step && flow.is_alive(now))
    }

    pub fn send(
        &mut self,
        board: usize,
        remote: &Remote,
        route: &Route,
        bytes: &[u8],
        cx: &mut Context,
    ) {
        let key = (board, cx.connection, remote.address);
        if let Err(error) = self
            .flow(key, &remote.label, route, cx.now)
            .and_then(|socket| socket.send(bytes))
        {
            warn_of(&remote.label, &error, cx);
            self.0.remove(&key);
        }
    }

    /// Of the flows that are wanted, by their board and by whether they go in lock-step. Forgets
    /// those that have been idle, and tells whether anything came.
    pub fn collect(
        &mut self,
        now: Time,
        network: &Network,
        deliveries: &mut Deliveries,
        is_wanted: impl Fn(usize, bool) -> bool,
    ) -> bool {
        let (mut bytes, mut has_heard) = (Vec::new(), false);
        self.0.retain(|&(board, connection, from), flow| {
            if !flow.is_alive(now) || !is_wanted(board, flow.in_lock_step) {
                return flow.is_alive(now);
            }
            let delivery = deliveries.entry(board).or_default();
            let mut cx = Context {
                now,
                connection,
                network,
                delivery,
            };
            while cx.delivery.messages.len() < MAX_AT_ONCE {
                bytes.resize(MAX_DATAGRAM, 0);
                match flow.socket.recv(&mut bytes) {
                    Ok(length) => cx.answer(ToBoard::Datagram(from, bytes[..length].to_vec())),
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    Err(error) => {
                        warn_of(&flow.label, &error, &mut cx);
                        return false;
                    }
                }
                (flow.last_used, has_heard) = (now, true);
            }
            true
        });
        has_heard
    }

    fn flow(
        &mut self,
        key: (usize, u64, SocketAddrV4),
        label: &str,
        route: &Route,
        now: Time,
    ) -> io::Result<&UdpSocket> {
        if self.0.len() == MAX_FLOWS
            && !self.0.contains_key(&key)
            && let Some((&stalest, _)) = self.0.iter().min_by_key(|(_, flow)| flow.last_used)
        {
            self.0.remove(&stalest);
        }
        let flow = match self.0.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Flow {
                socket: open(route.to)?,
                in_lock_step: route.options.in_lock_step,
                label: label.to_owned(),
                last_used: now,
            }),
        };
        flow.last_used = now;
        Ok(&flow.socket)
    }
}
