//! The names and addresses on the virtual network, which are Wokwi's.

use std::net::{Ipv4Addr, SocketAddrV4};

use super::Route;

pub type Mac = [u8; 6];

pub const BROADCAST: Mac = [0xff; 6];
/// The access point's, which is also the router's.
pub const BSSID: Mac = [0x42, 0x13, 0x37, 0x55, 0xaa, 0x01];
pub const ROUTER: Ipv4Addr = Ipv4Addr::new(10, 13, 37, 1);
pub const HOST: Ipv4Addr = Ipv4Addr::new(10, 13, 37, 254);
pub const NETMASK: Ipv4Addr = Ipv4Addr::new(255, 255, 255, 0);
/// Other names that have a route get addresses from here, a range kept free for testing.
const FIRST_NAMED: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);
const LEASES: usize = 252;

pub fn lease_for(board: usize) -> Ipv4Addr {
    Ipv4Addr::from_bits(ROUTER.to_bits() + 1 + (board % LEASES) as u32)
}

/// All that the DNS server knows.
#[derive(Clone, Debug, PartialEq)]
pub struct Names(Vec<(String, Ipv4Addr)>);

impl Names {
    pub fn new(routes: &[Route]) -> Self {
        let fixed = [
            ("gateway.wokwi.internal", ROUTER),
            ("host.wokwi.internal", HOST),
        ];
        let mut names = Self(
            fixed
                .map(|(name, address)| (name.to_owned(), address))
                .into(),
        );
        for (route, address) in routes.iter().zip(FIRST_NAMED.to_bits()..) {
            if names.resolve(&route.host).is_none() {
                names
                    .0
                    .push((route.host.clone(), Ipv4Addr::from_bits(address)));
            }
        }
        names
    }

    pub fn resolve(&self, host: &str) -> Option<Ipv4Addr> {
        let known = self
            .0
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(host));
        known.map(|&(_, address)| address).or(host.parse().ok())
    }

    /// By name if it has one.
    pub fn describe(&self, endpoint: SocketAddrV4) -> String {
        match self.0.iter().find(|(_, address)| address == endpoint.ip()) {
            Some((name, _)) => format!("{name}:{}", endpoint.port()),
            None => endpoint.to_string(),
        }
    }
}
