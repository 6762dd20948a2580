//! Ends a board's TCP connections, whatever their destination, and turns them into messages.

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddrV4};

use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet};
use smoltcp::socket::tcp::{Socket, SocketBuffer, State};
use smoltcp::time::Instant;
use smoltcp::wire::{HardwareAddress, IpCidr, Ipv4Packet, TcpPacket};

use super::half_open::{Entry, HalfOpen};
use super::queues::Queues;
use crate::net::addresses::{Names, ROUTER};
use crate::net::tls::{Stream, Terminator};
use crate::net::{FromBoard, Message, Remote, ToBoard};
use crate::time::Time;

const WINDOW: usize = 16 * 1024;
/// Beyond this the oldest is dropped, as a router's table would.
const MAX_CONNECTIONS: usize = 64;
/// The ports from which the host connects to the board.
const DYNAMIC_PORTS: u16 = 0xc000;

struct Connection {
    id: u64,
    board_port: u16,
    remote: SocketAddrV4,
    stage: Stage,
    /// From the host, and not yet in the socket.
    backlog: VecDeque<u8>,
    host_closed: bool,
    board_finished: bool,
    tls: Option<Stream>,
}

enum Stage {
    /// The gateway has yet to say whether this SYN gets through.
    Knocking(Vec<u8>),
    Open(SocketHandle),
}

pub struct TcpProxy {
    seed: u64,
    interface: Interface,
    queues: Queues,
    sockets: SocketSet<'static>,
    connections: Vec<Connection>,
    half_open: HalfOpen,
    next_id: u64,
    /// How many connections were made to the board.
    outgoing: u16,
    pub next_poll: Time,
    pub messages: VecDeque<Message<FromBoard>>,
    pub tls: Terminator,
}

fn instant(time: Time) -> Instant {
    Instant::from_micros(time.as_micros() as i64)
}

fn new_interface(seed: u64) -> Interface {
    let mut config = Config::new(HardwareAddress::Ip);
    config.random_seed = seed;
    let mut interface = Interface::new(config, &mut Queues::default(), Instant::ZERO);
    interface.update_ip_addrs(|addresses| addresses.extend([IpCidr::new(ROUTER.into(), 0)]));
    interface.set_any_ip(true);
    interface
}

/// smoltcp's state cannot be copied, so a clone has no connections. Without any, it is exact.
impl Clone for TcpProxy {
    fn clone(&self) -> Self {
        Self {
            queues: self.queues.clone(),
            half_open: self.half_open.clone(),
            next_id: self.next_id,
            outgoing: self.outgoing,
            next_poll: self.next_poll,
            messages: self.messages.clone(),
            tls: self.tls.clone(),
            ..Self::new(self.seed)
        }
    }
}

impl TcpProxy {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            interface: new_interface(seed),
            queues: Queues::default(),
            sockets: SocketSet::new(Vec::new()),
            connections: Vec::new(),
            half_open: HalfOpen::default(),
            next_id: 0,
            outgoing: 0,
            next_poll: Time::NEVER,
            messages: VecDeque::new(),
            tls: Terminator::default(),
        }
    }

    pub fn with_tls(self, tls: Terminator) -> Self {
        Self { tls, ..self }
    }

    /// The next IP packet for the board.
    pub fn take_packet(&mut self) -> Option<Vec<u8>> {
        self.queues.to_board.pop_front()
    }

    /// How much the board has yet to take from the host.
    pub fn backlog(&self) -> usize {
        self.connections
            .iter()
            .map(|connection| connection.backlog.len())
            .sum()
    }

    pub fn has_connections(&self) -> bool {
        !self.connections.is_empty()
    }

    pub fn has(&self, id: u64) -> bool {
        self.socket(id).is_some()
    }

    pub fn is_established(&self, id: u64) -> bool {
        self.socket(id).is_some_and(|(_, socket)| socket.may_send())
    }

    /// How much the board has yet to take on one connection.
    pub fn unacknowledged(&self, id: u64) -> usize {
        (self.socket(id)).map_or(0, |(it, socket)| it.backlog.len() + socket.send_queue())
    }

    fn socket(&self, id: u64) -> Option<(&Connection, &Socket<'static>)> {
        let connection = self.connections.iter().find(|it| it.id == id)?;
        match connection.stage {
            Stage::Open(handle) => Some((connection, self.sockets.get(handle))),
            Stage::Knocking(_) => None,
        }
    }

    /// This end has left the network, and so knows at once that its connections are over.
    pub fn close_all(&mut self, now: Time) {
        while let Some(id) = self.connections.first().map(|it| it.id) {
            self.remove(0, FromBoard::Abandoned, now);
            self.close_at_host(Some(id), now);
        }
        self.next_poll = Time::NEVER;
    }

    pub fn abandon_all(&mut self, now: Time) {
        while let Some(connection) = self.connections.first() {
            let is_unacknowledged = match connection.stage {
                Stage::Knocking(_) => false,
                Stage::Open(handle) => {
                    let socket = self.sockets.get::<Socket>(handle);
                    socket.send_queue() > 0 || socket.state() == State::SynSent
                }
            };
            let entry = Entry {
                id: connection.id,
                ends: (connection.board_port, connection.remote),
                is_retransmitting: is_unacknowledged
                    || connection.host_closed
                    || !connection.backlog.is_empty(),
            };
            self.remove(0, FromBoard::Abandoned, now);
            let oldest = self.half_open.add(entry);
            self.close_at_host(oldest, now);
        }
    }

    pub fn reset_half_open(&mut self, now: Time) {
        while let id @ Some(_) = self.half_open.board_is_reachable() {
            self.close_at_host(id, now);
        }
    }

    pub fn receive(&mut self, packet: &Ipv4Packet<&[u8]>, names: &Names, now: Time) {
        let Ok(segment) = TcpPacket::new_checked(packet.payload()) else {
            return;
        };
        let (board_port, remote) = (
            segment.src_port(),
            SocketAddrV4::new(packet.dst_addr(), segment.dst_port()),
        );
        let superseded = self.half_open.board_sends((board_port, remote));
        self.close_at_host(superseded, now);
        let known = self
            .connections
            .iter()
            .find(|known| (known.board_port, known.remote) == (board_port, remote));
        let bytes = packet.as_ref().to_vec();
        match known.map(|known| &known.stage) {
            Some(Stage::Knocking(_)) => {}
            None if segment.syn() && !segment.ack() => {
                self.request_connection(board_port, names.remote(remote), bytes, now);
                if let (Some(new), Some(route)) = (self.connections.last_mut(), names.route(remote))
                {
                    new.tls = self.tls.accept(new.id, route, now);
                }
            }
            _ => {
                self.queues.from_board.push_back(bytes);
                self.poll(now);
            }
        }
    }

    /// A new connection is made from the first of the addresses to the second.
    pub fn deliver(&mut self, message: Message<ToBoard>, [own, board]: [Ipv4Addr; 2], now: Time) {
        if let ToBoard::Connect(port) = message.body {
            self.call(message.connection, own, SocketAddrV4::new(board, port), now);
        }
        let Some(index) = self
            .connections
            .iter()
            .position(|known| known.id == message.connection)
        else {
            let ended = self.half_open.host_sends(&message);
            return self.close_at_host(ended, now);
        };
        let connection = &mut self.connections[index];
        match (message.body, &mut connection.stage) {
            (ToBoard::Data(bytes), _) => connection.backlog.extend(match &mut connection.tls {
                Some(tls) => tls.encrypt(&bytes),
                None => bytes,
            }),
            (ToBoard::Close, _) => {
                (connection.backlog).extend(connection.tls.iter_mut().flat_map(Stream::close));
                connection.host_closed = true;
            }
            (ToBoard::Accept, Stage::Knocking(syn)) => {
                self.queues.from_board.push_back(std::mem::take(syn));
                let mut socket = new_socket();
                // This fails only for port 0, and a socket that does not listen refuses, as it
                // should.
                socket.listen(connection.remote).ok();
                connection.stage = Stage::Open(self.sockets.add(socket));
                // Before the socket is tended, which would take it for one that was reset.
                self.interface
                    .poll(instant(now), &mut self.queues, &mut self.sockets);
            }
            (ToBoard::Accept, Stage::Open(_))
            | (ToBoard::Connect(_) | ToBoard::Datagram(..), _) => {}
            // With no socket listening, the SYN is answered by a reset.
            (ToBoard::Abort, Stage::Knocking(syn)) => {
                self.queues.from_board.push_back(std::mem::take(syn));
                self.forget(index, now);
            }
            (ToBoard::Abort, Stage::Open(handle)) => {
                self.sockets.get_mut::<Socket>(*handle).abort()
            }
        }
        self.poll(now);
    }

    pub fn poll(&mut self, now: Time) {
        self.interface
            .poll(instant(now), &mut self.queues, &mut self.sockets);
        for index in (0..self.connections.len()).rev() {
            if !self.pump(index, now) {
                self.forget(index, now);
            }
        }
        self.interface
            .poll(instant(now), &mut self.queues, &mut self.sockets);
        let delay = self.interface.poll_delay(instant(now), &self.sockets);
        self.next_poll = delay.map_or(Time::NEVER, |delay| {
            now + Time::micros(delay.total_micros().max(1))
        });
    }

    /// smoltcp starts anew with each first connection, so that it has no state while there is none.
    fn renew(&mut self, id: u64) {
        if self.connections.is_empty() {
            self.interface = new_interface(self.seed.wrapping_add(id));
            self.sockets = SocketSet::new(Vec::new());
        }
    }

    fn request_connection(&mut self, board_port: u16, remote: Remote, syn: Vec<u8>, now: Time) {
        self.next_id += 1;
        self.renew(self.next_id);
        self.add(
            self.next_id,
            board_port,
            remote.address,
            Stage::Knocking(syn),
            now,
        );
        self.messages.push_back(Message {
            at: now,
            connection: self.next_id,
            body: FromBoard::Connect(remote),
        });
    }

    fn call(&mut self, id: u64, own: Ipv4Addr, board: SocketAddrV4, now: Time) {
        self.renew(id);
        self.outgoing = self.outgoing.wrapping_add(1);
        let from = SocketAddrV4::new(own, DYNAMIC_PORTS | self.outgoing);
        let mut socket = new_socket();
        // If this fails the socket stays closed, and the host is told that the connection is gone.
        socket.connect(self.interface.context(), board, from).ok();
        let stage = Stage::Open(self.sockets.add(socket));
        self.add(id, board.port(), from, stage, now);
    }

    fn add(&mut self, id: u64, board_port: u16, remote: SocketAddrV4, stage: Stage, now: Time) {
        if self.connections.len() == MAX_CONNECTIONS {
            self.forget(0, now);
        }
        self.connections.push(Connection {
            id,
            board_port,
            remote,
            stage,
            backlog: VecDeque::new(),
            host_closed: false,
            board_finished: false,
            tls: None,
        });
    }

    /// Moves bytes in and out of a connection's socket, and tells whether it is still alive.
    fn pump(&mut self, index: usize, now: Time) -> bool {
        let connection = &mut self.connections[index];
        let Stage::Open(handle) = connection.stage else {
            return true;
        };
        let socket = self.sockets.get_mut::<Socket>(handle);
        let mut tell = |body| {
            self.messages.push_back(Message {
                at: now,
                connection: connection.id,
                body,
            })
        };
        let mut received = vec![0; socket.recv_queue()];
        let length = socket.recv_slice(&mut received).unwrap_or(0);
        received.truncate(length);
        let mut is_finished = socket.state() == State::CloseWait;
        if let Some(tls) = &mut connection.tls {
            let has_hung_up = is_finished || !socket.is_active();
            is_finished |=
                (self.tls).decrypt(tls, &mut received, has_hung_up, &mut connection.backlog);
            connection.host_closed |= tls.has_failed();
        }
        if !received.is_empty() {
            tell(FromBoard::Data(received));
        }
        if is_finished && !std::mem::replace(&mut connection.board_finished, true) {
            tell(FromBoard::Finished);
        }
        if socket.may_send() {
            let sent = socket
                .send_slice(connection.backlog.make_contiguous())
                .unwrap_or(0);
            connection.backlog.drain(..sent);
            if connection.host_closed && connection.backlog.is_empty() {
                socket.close();
            }
        }
        socket.is_active()
    }

    fn forget(&mut self, index: usize, now: Time) {
        self.remove(index, FromBoard::Gone, now);
    }

    fn close_at_host(&mut self, id: Option<u64>, now: Time) {
        self.messages.extend(id.map(|connection| Message {
            at: now,
            connection,
            body: FromBoard::Gone,
        }));
    }

    fn remove(&mut self, index: usize, body: FromBoard, now: Time) {
        let connection = self.connections.remove(index);
        if let Stage::Open(handle) = connection.stage {
            self.sockets.remove(handle);
        }
        self.messages.push_back(Message {
            at: now,
            connection: connection.id,
            body,
        });
    }
}

fn new_socket() -> Socket<'static> {
    let buffer = || SocketBuffer::new(vec![0; WINDOW]);
    let mut socket = Socket::new(buffer(), buffer());
    socket.set_ack_delay(None);
    socket.set_nagle_enabled(false);
    socket
}
