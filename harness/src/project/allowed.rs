//! The project's `allow`.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::str::FromStr;

use shakedown_sim::Route;

use crate::diagnostics::{Outcome, Problem, Stop};
use crate::input::endpoint::Endpoint;
use crate::services::server::HOST_NAME;

/// A place besides the scenario's server that the firmware may reach.
#[derive(Clone, Debug, PartialEq)]
pub struct Allowed(Endpoint);

impl FromStr for Allowed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

impl Allowed {
    pub fn route(&self) -> Outcome<Route> {
        let Endpoint { host, port } = self.0.clone();
        let loopback = (self.0.loopback()).or((host == HOST_NAME).then_some(Ipv4Addr::LOCALHOST));
        if let Some(address) = loopback {
            return Ok(Route::new(HOST_NAME, port, (address, port).into()));
        }
        let mut found = (host.as_str(), port)
            .to_socket_addrs()
            .into_iter()
            .flatten();
        match found.find(SocketAddr::is_ipv4) {
            Some(to) => Ok(Route::new(&host, port, to)),
            None => Err(Stop::Environment(Problem::new(format!(
                "cannot find an IPv4 address for the allowed host `{host}`"
            )))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn firmware_finds_loopback_under_the_hosts_name() {
        for text in [
            "localhost:1883",
            "127.0.0.1:1883",
            "Host.Wokwi.Internal:1883",
        ] {
            let route = text.parse::<Allowed>().unwrap().route().unwrap();
            let to = (Ipv4Addr::LOCALHOST, 1883).into();
            assert_eq!(route, Route::new(HOST_NAME, 1883, to));
        }
    }

    #[test]
    fn anything_but_a_host_and_a_port_is_refused() {
        for text in [
            "localhost",
            ":80",
            "localhost:0",
            "localhost:65536",
            "http://localhost:80",
        ] {
            assert!(text.parse::<Allowed>().is_err(), "{text}");
        }
    }
}
