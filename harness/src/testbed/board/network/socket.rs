//! A TCP connection from the test to a board, simulated or physical.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use shakedown_sim::{DisconnectReason, JoinState, SocketId, SocketState};

use crate::devices::Device;
use crate::diagnostics::{Outcome, Problem, Stop, cause, is_not_ready};

/// By the wall clock, for a physical unit.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// So that a unit that never pauses cannot keep the test reading.
const MOST_AT_ONCE: u64 = 1 << 20;

pub enum Socket {
    Simulated(SocketId),
    Physical(TcpStream, SocketState),
}

/// Where the board is on the network that it shares with the test.
pub fn address_of(device: &mut dyn Device) -> Outcome<Ipv4Addr> {
    let Some(board) = device.simulated() else {
        let problem = Problem::new("the unit's address on the network is not known");
        let help = "give the unit an `address` in the bench file";
        return (device.address()).ok_or_else(|| Stop::Skipped(problem.with("help", help)));
    };
    let phone = board.phone();
    let mut why = "the board is on no network, and the test ".to_owned();
    why += &match phone.join_state() {
        Some((ssid, JoinState::Ended(DisconnectReason::Left))) => format!("has left {ssid:?}"),
        Some((ssid, JoinState::Ended(why))) => format!("has lost {ssid:?}: {why}"),
        _ => "has not joined its access point".to_owned(),
    };
    (phone.board_address()).ok_or_else(|| Stop::Unmet(Problem::new(why)))
}

impl Socket {
    pub fn connect(device: &mut dyn Device, port: u16) -> Outcome<Self> {
        let address = (address_of(device)?, port).into();
        if let Some(board) = device.simulated() {
            return Ok(Self::Simulated(board.phone().connect(port)));
        }
        let connected = TcpStream::connect_timeout(&address, CONNECT_TIMEOUT).and_then(|stream| {
            (stream.set_nodelay(true)).and(stream.set_nonblocking(true))?;
            Ok(Self::Physical(stream, SocketState::Open))
        });
        connected.or_else(|why| {
            Problem::new(format!("cannot connect to {address}: {}", cause(&why))).unmet()
        })
    }

    /// Returns how many of the bytes it has taken.
    pub fn send(&mut self, device: &mut dyn Device, bytes: &[u8]) -> usize {
        match (self, device.simulated()) {
            (Self::Simulated(id), Some(board)) => board.phone().send(*id, bytes),
            // Reading tells of a broken connection.
            (Self::Physical(stream, _), _) => stream.write(bytes).unwrap_or(0),
            (Self::Simulated(_), None) => 0,
        }
    }

    /// How many of the bytes that it has taken are known not to have reached the board yet.
    pub fn unacknowledged(&self, device: &mut dyn Device) -> usize {
        match (self, device.simulated()) {
            (Self::Simulated(id), Some(board)) => board.phone().unacknowledged(*id),
            _ => 0,
        }
    }

    /// Adds what has come, and tells how the connection stands after that.
    pub fn receive(&mut self, device: &mut dyn Device, received: &mut Vec<u8>) -> SocketState {
        match (self, device.simulated()) {
            (Self::Simulated(id), Some(board)) => {
                received.extend(board.phone().receive(*id));
                board.phone().state(*id)
            }
            (Self::Physical(stream, state @ SocketState::Open), _) => {
                *state = match Read::take(stream, MOST_AT_ONCE).read_to_end(received) {
                    Ok(length) if length as u64 == MOST_AT_ONCE => SocketState::Open,
                    Ok(_) => SocketState::Closed,
                    Err(why) if is_not_ready(&why) => SocketState::Open,
                    Err(why) if why.kind() == io::ErrorKind::ConnectionReset => SocketState::Reset,
                    Err(_) => SocketState::Lost,
                };
                *state
            }
            (Self::Physical(_, state), _) => *state,
            (Self::Simulated(_), None) => SocketState::Lost,
        }
    }

    pub fn close(self, device: &mut dyn Device) {
        if let (Self::Simulated(id), Some(board)) = (self, device.simulated()) {
            board.phone().close(id);
        }
    }
}

/// Why nothing more will come, if that is so.
pub fn ending(state: SocketState) -> Option<&'static str> {
    match state {
        SocketState::Connecting | SocketState::Open => None,
        SocketState::Closed => Some("the board closed the connection"),
        SocketState::Refused => Some("the board refused the connection"),
        SocketState::Reset => Some("the board reset the connection"),
        SocketState::Lost => Some("the connection was lost with the network"),
    }
}
