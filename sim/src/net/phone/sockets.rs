//! The test's TCP connections to a board. Their messages never reach the gateway.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use crate::net::router::tcp::TcpProxy;
use crate::net::{FromBoard, Message};

/// Between a board's own connections and those of the host.
const IDS: Range<u64> = 1 << 62..1 << 63;

/// One of the test's connections to a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SocketId(pub(in crate::net) u64);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SocketState {
    #[default]
    Connecting,
    Open,
    /// The board will send no more.
    Closed,
    /// Nothing listens on the port.
    Refused,
    Reset,
    /// The board or the test is no longer on the network.
    Lost,
}

#[derive(Clone, Default)]
pub struct Sockets {
    made: u64,
    /// With what the board has sent, until the test closes the socket.
    open: BTreeMap<SocketId, (SocketState, Vec<u8>)>,
}

impl Sockets {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// Whether a connection is a board's own.
    pub fn is_from_board(connection: u64) -> bool {
        connection < IDS.start
    }

    pub fn add(&mut self, state: SocketState) -> SocketId {
        let socket = SocketId(IDS.start + self.made);
        self.made += 1;
        self.open.insert(socket, (state, Vec::new()));
        socket
    }

    pub fn remove(&mut self, socket: SocketId) {
        self.open.remove(&socket);
    }

    pub fn state(&self, socket: SocketId) -> SocketState {
        self.open.get(&socket).map_or(SocketState::Lost, |it| it.0)
    }

    pub fn take_received(&mut self, socket: SocketId) -> Vec<u8> {
        (self.open.get_mut(&socket)).map_or_else(Vec::new, |it| std::mem::take(&mut it.1))
    }

    /// Takes its own messages out of those that `tcp` has for the gateway.
    pub fn collect(&mut self, tcp: &mut TcpProxy) {
        if self.made == 0 {
            return;
        }
        for (socket, (state, _)) in &mut self.open {
            if *state == SocketState::Connecting && tcp.is_established(socket.0) {
                *state = SocketState::Open;
            }
        }
        let is_own = |message: &Message<_>| IDS.contains(&message.connection);
        let own: VecDeque<_>;
        (own, tcp.messages) = tcp.messages.drain(..).partition(is_own);
        for message in own {
            let Some((state, received)) = self.open.get_mut(&SocketId(message.connection)) else {
                continue;
            };
            match (message.body, *state) {
                (FromBoard::Data(bytes), _) => received.extend(bytes),
                (FromBoard::Finished, _) => *state = SocketState::Closed,
                (FromBoard::Gone, SocketState::Connecting) => *state = SocketState::Refused,
                (FromBoard::Gone, SocketState::Open) => *state = SocketState::Reset,
                (FromBoard::Abandoned, SocketState::Connecting | SocketState::Open) => {
                    *state = SocketState::Lost
                }
                _ => {}
            }
        }
    }
}
