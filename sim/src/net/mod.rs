//! The virtual network: a router behind the access points, and a gateway to the host.
//!
//! Each board has its own [`Link`], which runs in that board's time and touches no real socket.
//! Links leave messages for the one [`Gateway`], which answers [`LATENCY`] later. So boards can
//! run apart for that long without any of them missing anything, until they start to talk to each
//! other: see [`medium`].

mod addresses;
mod faults;
#[cfg(test)]
mod fuzz;
mod gateway;
mod link;
mod phone;
mod router;
mod routes;
mod tls;

use std::net::SocketAddrV4;

use crate::radio::medium;
use crate::time::Time;
pub use addresses::Names;
pub use gateway::{Caller, Deliveries, Exchange, Gateway, GatewayError, Host, Receiver, Traffic};
pub use link::{AccessPointChange, Link, Phone};
pub use phone::{JoinState, SocketId, SocketState};
pub use routes::{Network, Route, RouteOptions};

/// How long after a request its answer arrives.
pub const LATENCY: Time = medium::SYNC_INTERVAL;
const NOT_ALLOWED: &str = "`allow` does not list it";

/// What happened on one of a board's connections, or is to happen.
#[derive(Clone, Debug, PartialEq)]
pub struct Message<T> {
    pub at: Time,
    /// For a datagram, the board's port.
    pub connection: u64,
    pub body: T,
}

/// A place that the firmware wants to reach.
#[derive(Clone, Debug, PartialEq)]
pub struct Remote {
    address: SocketAddrV4,
    /// With the name by which the firmware knows it.
    label: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FromBoard {
    Connect(Remote),
    Data(Vec<u8>),
    /// It will send no more.
    Finished,
    Gone,
    /// The board has lost its power or joined anew, and no packet has told the host.
    Abandoned,
    Datagram(Remote, Vec<u8>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToBoard {
    Accept,
    /// Opens a connection to this port of the board.
    Connect(u16),
    Data(Vec<u8>),
    Close,
    /// Refuses the connection, or resets it.
    Abort,
    Datagram(SocketAddrV4, Vec<u8>),
}
