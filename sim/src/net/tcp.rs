//! Ends a board's TCP connections, whatever their destination, and turns them into messages.

use std::collections::VecDeque;
use std::net::SocketAddrV4;

use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet};
use smoltcp::phy::{self, DeviceCapabilities, Medium};
use smoltcp::socket::tcp::{Socket, SocketBuffer, State};
use smoltcp::time::Instant;
use smoltcp::wire::{HardwareAddress, IpCidr, Ipv4Packet, TcpPacket};

use super::addresses::ROUTER;
use super::{FromBoard, Message, ToBoard};
use crate::time::Time;

const MTU: usize = 1500;
const WINDOW: usize = 16 * 1024;
/// Beyond this the oldest is dropped, as a router's table would.
const MAX_CONNECTIONS: usize = 64;

struct Connection {
    id: u64,
    board_port: u16,
    remote: SocketAddrV4,
    stage: Stage,
    /// From the host, and not yet in the socket.
    backlog: VecDeque<u8>,
    host_closed: bool,
    board_finished: bool,
}

enum Stage {
    /// The gateway has yet to say whether this SYN gets through.
    Knocking(Vec<u8>),
    Open(SocketHandle),
}

pub struct Terminator {
    interface: Interface,
    wire: Wire,
    sockets: SocketSet<'static>,
    connections: Vec<Connection>,
    next_id: u64,
    pub next_poll: Time,
    pub messages: VecDeque<Message<FromBoard>>,
}

fn instant(time: Time) -> Instant {
    Instant::from_micros(time.as_micros() as i64)
}

impl Terminator {
    pub fn new(seed: u64) -> Self {
        let mut config = Config::new(HardwareAddress::Ip);
        config.random_seed = seed;
        let mut wire = Wire::default();
        let mut interface = Interface::new(config, &mut wire, Instant::ZERO);
        interface.update_ip_addrs(|addresses| addresses.extend([IpCidr::new(ROUTER.into(), 0)]));
        interface.set_any_ip(true);
        Self {
            interface,
            wire,
            sockets: SocketSet::new(Vec::new()),
            connections: Vec::new(),
            next_id: 0,
            next_poll: Time::NEVER,
            messages: VecDeque::new(),
        }
    }

    /// The next IP packet for the board.
    pub fn take_packet(&mut self) -> Option<Vec<u8>> {
        self.wire.to_board.pop_front()
    }

    /// How much the board has yet to take from the host.
    pub fn backlog(&self) -> usize {
        self.connections
            .iter()
            .map(|connection| connection.backlog.len())
            .sum()
    }

    pub fn forget_all(&mut self, now: Time) {
        while !self.connections.is_empty() {
            self.forget(0, now);
        }
    }

    pub fn receive(&mut self, packet: &Ipv4Packet<&[u8]>, now: Time) {
        let Ok(segment) = TcpPacket::new_checked(packet.payload()) else {
            return;
        };
        let (board_port, remote) = (
            segment.src_port(),
            SocketAddrV4::new(packet.dst_addr(), segment.dst_port()),
        );
        let known = self
            .connections
            .iter()
            .find(|known| (known.board_port, known.remote) == (board_port, remote));
        let bytes = packet.as_ref().to_vec();
        match known.map(|known| &known.stage) {
            Some(Stage::Knocking(_)) => {}
            None if segment.syn() && !segment.ack() => self.knock(board_port, remote, bytes, now),
            _ => {
                self.wire.from_board.push_back(bytes);
                self.poll(now);
            }
        }
    }

    pub fn deliver(&mut self, message: Message<ToBoard>, now: Time) {
        let Some(index) = self
            .connections
            .iter()
            .position(|known| known.id == message.connection)
        else {
            return;
        };
        let connection = &mut self.connections[index];
        match (message.body, &mut connection.stage) {
            (ToBoard::Data(bytes), _) => connection.backlog.extend(bytes),
            (ToBoard::Close, _) => connection.host_closed = true,
            (ToBoard::Accept, Stage::Knocking(syn)) => {
                self.wire.from_board.push_back(std::mem::take(syn));
                connection.stage = Stage::Open(self.sockets.add(listening(connection.remote)));
                // Before the socket is tended, which would take it for one that was reset.
                self.interface
                    .poll(instant(now), &mut self.wire, &mut self.sockets);
            }
            (ToBoard::Accept, Stage::Open(_)) => {}
            // With no socket listening, the SYN is answered by a reset.
            (ToBoard::Abort, Stage::Knocking(syn)) => {
                self.wire.from_board.push_back(std::mem::take(syn));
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
            .poll(instant(now), &mut self.wire, &mut self.sockets);
        for index in (0..self.connections.len()).rev() {
            if !self.tend(index, now) {
                self.forget(index, now);
            }
        }
        self.interface
            .poll(instant(now), &mut self.wire, &mut self.sockets);
        let delay = self.interface.poll_delay(instant(now), &self.sockets);
        self.next_poll = delay.map_or(Time::NEVER, |delay| {
            now + Time::micros(delay.total_micros().max(1))
        });
    }

    fn knock(&mut self, board_port: u16, remote: SocketAddrV4, syn: Vec<u8>, now: Time) {
        if self.connections.len() == MAX_CONNECTIONS {
            self.forget(0, now);
        }
        self.next_id += 1;
        self.connections.push(Connection {
            id: self.next_id,
            board_port,
            remote,
            stage: Stage::Knocking(syn),
            backlog: VecDeque::new(),
            host_closed: false,
            board_finished: false,
        });
        self.messages.push_back(Message {
            at: now,
            connection: self.next_id,
            body: FromBoard::Connect(remote),
        });
    }

    /// Moves bytes in and out of a connection's socket, and tells whether it is still alive.
    fn tend(&mut self, index: usize, now: Time) -> bool {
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
        if socket
            .recv_slice(&mut received)
            .is_ok_and(|length| length > 0)
        {
            tell(FromBoard::Data(received));
        }
        if socket.state() == State::CloseWait
            && !std::mem::replace(&mut connection.board_finished, true)
        {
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
        let connection = self.connections.remove(index);
        if let Stage::Open(handle) = connection.stage {
            self.sockets.remove(handle);
        }
        self.messages.push_back(Message {
            at: now,
            connection: connection.id,
            body: FromBoard::Gone,
        });
    }
}

fn listening(on: SocketAddrV4) -> Socket<'static> {
    let buffer = || SocketBuffer::new(vec![0; WINDOW]);
    let mut socket = Socket::new(buffer(), buffer());
    socket.set_ack_delay(None);
    socket.set_nagle_enabled(false);
    // This fails only for port 0, and a socket that does not listen refuses, as it should.
    socket.listen(on).ok();
    socket
}

/// The two queues of IP packets that smoltcp takes for its network device.
#[derive(Default)]
struct Wire {
    from_board: VecDeque<Vec<u8>>,
    to_board: VecDeque<Vec<u8>>,
}

struct Incoming(Vec<u8>);
struct Outgoing<'a>(&'a mut VecDeque<Vec<u8>>);

impl phy::Device for Wire {
    type RxToken<'a> = Incoming;
    type TxToken<'a> = Outgoing<'a>;

    fn receive(&mut self, _: Instant) -> Option<(Incoming, Outgoing<'_>)> {
        Some((
            Incoming(self.from_board.pop_front()?),
            Outgoing(&mut self.to_board),
        ))
    }

    fn transmit(&mut self, _: Instant) -> Option<Outgoing<'_>> {
        Some(Outgoing(&mut self.to_board))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        capabilities.medium = Medium::Ip;
        capabilities.max_transmission_unit = MTU;
        capabilities
    }
}

impl phy::RxToken for Incoming {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(&self.0)
    }
}

impl phy::TxToken for Outgoing<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        let mut packet = vec![0; length];
        let result = write(&mut packet);
        self.0.push_back(packet);
        result
    }
}
