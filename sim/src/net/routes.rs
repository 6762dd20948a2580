//! What firmware can reach, and how.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use shakedown_tls::Identity;

use super::Host;

#[derive(Clone)]
pub struct Network {
    /// For TCP and UDP. Any other connection is refused, and any other datagram dropped.
    pub routes: Vec<Route>,
    /// The date when virtual time is zero, since 1970.
    pub start_time: Duration,
    /// The programs behind the routes that go [in lock-step](RouteOptions::in_lock_step).
    pub host: Option<Arc<dyn Host>>,
}

impl Network {
    /// 2026-01-01.
    pub const DEFAULT_START_TIME: Duration = Duration::from_secs(1_767_225_600);
}

impl Default for Network {
    fn default() -> Self {
        Self {
            routes: Vec::new(),
            start_time: Self::DEFAULT_START_TIME,
            host: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// As the firmware asks for it: `host.wokwi.internal`, another name, or an IPv4 address.
    pub host: String,
    pub port: u16,
    pub to: SocketAddr,
    pub options: RouteOptions,
}

impl Route {
    pub fn new(host: &str, port: u16, to: SocketAddr) -> Self {
        let (host, options) = (host.to_owned(), RouteOptions::default());
        Self {
            host,
            port,
            to,
            options,
        }
    }
}

/// How to treat the traffic of a route.
#[derive(Clone, Debug, PartialEq)]
pub struct RouteOptions {
    /// What messages call the program at its end.
    pub title: String,
    /// A header in which every HTTP request gets the virtual time, in milliseconds.
    pub clock_header: Option<String>,
    /// Paths that start with one of these are long polls: virtual time goes on while they wait.
    pub paced: Vec<String>,
    /// How long the program may stay silent, by the wall clock.
    pub reply_timeout: Duration,
    /// Whether the [`Host`] can tell when the program has finished reacting. Otherwise all but HTTP
    /// is paced.
    pub in_lock_step: bool,
    pub is_mqtt: bool,
    /// The simulator ends TLS with this, and the program gets plain text.
    pub tls: Option<Arc<Identity>>,
}

impl Default for RouteOptions {
    fn default() -> Self {
        Self {
            title: "the server".to_owned(),
            clock_header: None,
            paced: Vec::new(),
            reply_timeout: Duration::from_secs(10),
            in_lock_step: false,
            is_mqtt: false,
            tls: None,
        }
    }
}
