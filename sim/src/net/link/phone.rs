//! What a test does on a board's network, as a phone's user would.

use std::net::Ipv4Addr;

use super::Link;
use crate::event::EventKind;
use crate::net::addresses::{ROUTER, ROUTER_MAC};
use crate::net::faults::Direction;
use crate::net::phone::{ApClient, JoinState, MDNS, MDNS_MAC, SocketId, SocketState};
use crate::net::router::tcp::TcpProxy;
use crate::net::{Message, ToBoard};
use crate::radio::wifi::{DisconnectReason, MAX_SSID};
use crate::time::Time;

/// It takes no more of a socket's bytes while the board has yet to acknowledge so many.
const MAX_UNACKNOWLEDGED: usize = 32 * 1024;

/// The test's own way to a board, in virtual time. It is on the network that the board has joined,
/// or, after [`join`](Self::join), on the board's soft access point.
pub struct Phone<'a> {
    link: &'a mut Link,
    now: Time,
}

impl Link {
    pub fn phone(&mut self, now: Time) -> Phone<'_> {
        Phone { link: self, now }
    }

    /// The phone, while it is on the board's soft access point.
    pub(super) fn joined_client(&self) -> Option<&ApClient> {
        self.client.as_deref().filter(|it| it.addresses().is_some())
    }

    /// Hands a message to the phone if its connection goes that way, and else to the router.
    pub(super) fn deliver(&mut self, message: Message<ToBoard>, now: Time) {
        let is_for_client = self
            .joined_client()
            .is_some_and(|client| match message.body {
                ToBoard::Connect(_) => true,
                ToBoard::Datagram(..) => false,
                _ => client.tcp.has(message.connection),
            });
        match self.client.as_mut().filter(|_| is_for_client) {
            Some(client) => client.deliver(message, now),
            None => self.router.deliver(message, now),
        }
    }

    /// Sorts out what the phone's and the router's connections have brought.
    pub(super) fn tend_phone(&mut self, now: Time) {
        self.sockets.collect(&mut self.router.tcp);
        let Some(client) = &mut self.client else {
            return;
        };
        let lost = client
            .follow_up(now)
            .filter(|why| *why != DisconnectReason::Left);
        self.sockets.collect(&mut client.tcp);
        self.router.messages().append(&mut client.tcp.messages);
        if let Some(why) = lost {
            let text = format!("the test lost the network {:?}: {why}", client.station.ssid);
            self.report(now, EventKind::Warning(text));
        }
    }
}

impl Phone<'_> {
    /// Starts to look for a soft access point of this board. `password` is empty for an open one.
    pub fn join(&mut self, ssid: &str, password: &str) {
        self.leave();
        let ssid = &ssid[..ssid.floor_char_boundary(MAX_SSID)];
        let client = ApClient::new(ssid, password, self.link.phone_random.fork(), self.now);
        self.link.client = Some(client.into());
        self.link.plan(self.now);
    }

    pub fn leave(&mut self) {
        (self.link.client.iter_mut()).for_each(|client| client.station.leave());
        self.link.plan(self.now);
    }

    /// The network that it was last told to join, and what has come of that.
    pub fn join_state(&self) -> Option<(&str, JoinState)> {
        let client = self.link.client.as_ref()?;
        Some((&client.station.ssid, client.join_state()))
    }

    /// The board's own networks, as far as it has heard them while it scanned.
    pub fn networks(&self) -> Vec<String> {
        let client = self.link.client.iter();
        client.flat_map(|it| it.station.networks.clone()).collect()
    }

    /// The names of the diagram's access points that are on.
    pub fn other_networks(&self) -> Vec<String> {
        let on = self.link.access_points.iter().filter(|it| it.is_on());
        on.map(|it| it.spec.ssid.clone()).collect()
    }

    /// `None` unless the two are on one network.
    pub fn board_address(&self) -> Option<Ipv4Addr> {
        match self.link.joined_client() {
            Some(client) => client.addresses().map(|[_, board]| board),
            None => self.link.is_associated().then_some(self.link.router.board),
        }
    }

    /// The one that the board's DHCP server has named.
    pub fn dns_server(&self) -> Option<Ipv4Addr> {
        self.link.joined_client()?.dns_server()
    }

    /// Sends a query to that server. Earlier answers are forgotten.
    pub fn ask_dns(&mut self, query: &[u8]) {
        self.link.client.as_mut().map(|it| it.ask(false, query));
        self.link.plan(self.now);
    }

    /// Sends a query to the group of multicast DNS. Earlier answers are forgotten.
    pub fn ask_mdns(&mut self, query: &[u8]) {
        let link = &mut *self.link;
        if (link.client.as_mut()).is_none_or(|client| client.ask(true, query).is_none()) {
            for packet in (link.datagrams).ask([ROUTER_MAC, MDNS_MAC], ROUTER, MDNS, query) {
                link.carry(Direction::ToBoard, packet, self.now);
            }
        }
        link.plan(self.now);
    }

    /// The DNS messages that have come since the last call.
    pub fn take_answers(&mut self) -> Vec<Vec<u8>> {
        match self
            .link
            .client
            .as_mut()
            .filter(|it| it.addresses().is_some())
        {
            Some(client) => client.datagrams.take_answers(),
            None => self.link.datagrams.take_answers(),
        }
    }

    /// Starts to connect to a TCP port of the board. The world cannot be saved until the test
    /// [closes](Self::close) it.
    pub fn connect(&mut self, port: u16) -> SocketId {
        if self.board_address().is_none() {
            return self.link.sockets.add(SocketState::Lost);
        }
        let socket = self.link.sockets.add(SocketState::Connecting);
        self.tell(socket, ToBoard::Connect(port));
        socket
    }

    pub fn state(&self, socket: SocketId) -> SocketState {
        self.link.sockets.state(socket)
    }

    /// How many of the bytes that were sent the board has yet to take.
    pub fn unacknowledged(&self, socket: SocketId) -> usize {
        let client = self.link.client.iter().map(|client| &client.tcp);
        let of_socket = |tcp: &TcpProxy| tcp.unacknowledged(socket.0);
        client.chain([&self.link.router.tcp]).map(of_socket).sum()
    }

    /// Returns how many of the bytes it has taken.
    pub fn send(&mut self, socket: SocketId, bytes: &[u8]) -> usize {
        let room = MAX_UNACKNOWLEDGED.saturating_sub(self.unacknowledged(socket));
        let length = match self.state(socket) {
            SocketState::Connecting | SocketState::Open => bytes.len().min(room),
            _ => 0,
        };
        if length > 0 {
            self.tell(socket, ToBoard::Data(bytes[..length].to_vec()));
        }
        length
    }

    /// What the board has sent since the last call.
    pub fn receive(&mut self, socket: SocketId) -> Vec<u8> {
        self.link.sockets.take_received(socket)
    }

    /// Closes the connection, or resets it if the board has not taken all that was sent.
    pub fn close(&mut self, socket: SocketId) {
        let is_open = matches!(self.state(socket), SocketState::Open | SocketState::Closed);
        let body = match is_open && self.unacknowledged(socket) == 0 {
            true => ToBoard::Close,
            false => ToBoard::Abort,
        };
        self.link.sockets.remove(socket);
        self.tell(socket, body);
    }

    fn tell(&mut self, SocketId(connection): SocketId, body: ToBoard) {
        let at = self.now;
        self.link.deliver(
            Message {
                at,
                connection,
                body,
            },
            at,
        );
        self.link.plan(at);
    }
}
