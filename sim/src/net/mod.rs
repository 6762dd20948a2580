//! The virtual network: an access point, the services behind it, and a gateway to the host.
//!
//! Each board has its own [`Link`], which runs in that board's time and touches no real socket.
//! Links leave messages for the one [`Gateway`], which answers [`LATENCY`] later. So boards can
//! run apart for that long without any of them missing anything.

mod access_point;
mod addresses;
mod dhcp;
mod dns;
mod gateway;
mod link;
mod tcp;

use std::net::{SocketAddr, SocketAddrV4};
use std::time::Duration;

use crate::time::Time;
pub use addresses::Names;
pub use gateway::{Gateway, GatewayError, Outcome, http};
pub use link::Link;

/// How long after a request its answer arrives.
pub const LATENCY: Time = Time::millis(5);

/// What firmware can reach, and how.
#[derive(Clone, Debug)]
pub struct Network {
    /// Any other connection is refused.
    pub routes: Vec<Route>,
    /// A header in which every HTTP request gets the virtual time, in milliseconds.
    pub clock_header: Option<String>,
    /// Paths that start with one of these are long polls: virtual time goes on while they wait.
    pub paced: Vec<String>,
    /// How long a server may stay silent, by the wall clock.
    pub reply_timeout: Duration,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            routes: Vec::new(),
            clock_header: None,
            paced: Vec::new(),
            reply_timeout: Duration::from_secs(10),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// As the firmware asks for it: `host.wokwi.internal`, another name, or an IPv4 address.
    pub host: String,
    pub port: u16,
    pub to: SocketAddr,
}

/// What happened on one of a board's TCP connections, or is to happen.
#[derive(Clone, Debug, PartialEq)]
pub struct Message<T> {
    pub at: Time,
    pub connection: u64,
    pub body: T,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FromBoard {
    Connect(SocketAddrV4),
    Data(Vec<u8>),
    /// It will send no more.
    Finished,
    Gone,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToBoard {
    Accept,
    Data(Vec<u8>),
    Close,
    /// Refuses the connection, or resets it.
    Abort,
}
