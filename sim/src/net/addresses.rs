//! The names and addresses on the virtual network, which are Wokwi's.

use std::net::{Ipv4Addr, SocketAddrV4};

use super::{Remote, Route};
use crate::radio::wifi::DEFAULT_BSSID;
use crate::radio::wifi::frame::Mac;

/// It shares the first access point's.
pub const ROUTER_MAC: Mac = DEFAULT_BSSID;
pub const ROUTER: Ipv4Addr = Ipv4Addr::new(10, 13, 37, 1);
pub const HOST: Ipv4Addr = Ipv4Addr::new(10, 13, 37, 254);
pub const NETMASK: Ipv4Addr = Ipv4Addr::new(255, 255, 255, 0);
/// Other names get addresses from here, a range kept free for testing.
const FIRST_NAMED: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);
const MAX_NAMES: usize = 4096;
const LEASES: usize = 252;

pub fn lease_for(board: usize) -> Ipv4Addr {
    Ipv4Addr::from_bits(ROUTER.to_bits() + 1 + (board % LEASES) as u32)
}

/// The names that have an address, and the addresses that lead somewhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Names {
    known: Vec<(String, Ipv4Addr)>,
    next: Ipv4Addr,
    routes: Vec<(SocketAddrV4, Route)>,
}

impl Names {
    pub fn new(routes: &[Route]) -> Self {
        let fixed = [
            ("gateway.wokwi.internal", ROUTER),
            ("host.wokwi.internal", HOST),
        ];
        let mut names = Self {
            known: fixed
                .map(|(name, address)| (name.to_owned(), address))
                .into(),
            next: FIRST_NAMED,
            routes: Vec::new(),
        };
        for route in routes {
            if let Some(address) = names.assign(&route.host) {
                names
                    .routes
                    .push((SocketAddrV4::new(address, route.port), route.clone()));
            }
        }
        names
    }

    pub fn resolve(&self, host: &str) -> Option<Ipv4Addr> {
        let mut known = self.known.iter();
        let known = known.find(|(name, _)| name.eq_ignore_ascii_case(host));
        known.map(|&(_, address)| address).or(host.parse().ok())
    }

    /// Gives a name an address, if it has none. That alone leads nowhere.
    pub fn assign(&mut self, host: &str) -> Option<Ipv4Addr> {
        if self.resolve(host).is_none() && self.known.len() < MAX_NAMES {
            self.known.push((host.to_owned(), self.next));
            self.next = Ipv4Addr::from_bits(self.next.to_bits() + 1);
        }
        self.resolve(host)
    }

    /// Where on the host's side an address leads.
    pub fn route(&self, address: SocketAddrV4) -> Option<&Route> {
        let route = self.routes.iter().find(|(from, _)| *from == address);
        route.map(|(_, route)| route)
    }

    /// By name if it has one.
    pub fn describe(&self, address: Ipv4Addr) -> String {
        match self.known.iter().find(|(_, known)| *known == address) {
            Some((name, _)) => name.escape_debug().to_string(),
            None => address.to_string(),
        }
    }

    pub fn remote(&self, address: SocketAddrV4) -> Remote {
        let label = format!("{}:{}", self.describe(*address.ip()), address.port());
        Remote { address, label }
    }
}
