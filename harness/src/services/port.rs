//! Ports for servers that run side by side.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Mutex;

use crate::diagnostics::{Outcome, Problem, Stop, cause};
use crate::lock;

/// The system thinks a port free until its server binds it, and again while that is killed.
static RESERVED: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());

pub struct Port(SocketAddr);

impl Port {
    pub fn reserve() -> Outcome<Self> {
        loop {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
            let address = listener
                .and_then(|listener| listener.local_addr())
                .map_err(|error| {
                    let message = format!("cannot find a free port on loopback: {}", cause(&error));
                    Stop::Environment(Problem::new(message))
                })?;
            if lock(&RESERVED).insert(address.port()) {
                return Ok(Self(address));
            }
        }
    }

    pub fn address(&self) -> SocketAddr {
        self.0
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        lock(&RESERVED).remove(&self.0.port());
    }
}
