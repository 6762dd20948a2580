//! `HOST:PORT`, as a project file or a flag has it.

use std::fmt;
use std::net::Ipv4Addr;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    /// A name in lower case, or an IPv4 address.
    pub host: String,
    pub port: u16,
}

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (host, port) = text.rsplit_once(':').unwrap_or_default();
        match port.parse() {
            Ok(port @ 1..) if !host.is_empty() && !host.contains(['/', ':', ' ']) => Ok(Self {
                host: host.to_lowercase(),
                port,
            }),
            _ => Err(format!(
                "`{text}` is not HOST:PORT, such as example.com:1883"
            )),
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

impl Endpoint {
    /// Its address, if that is on the loopback interface.
    pub fn loopback(&self) -> Option<Ipv4Addr> {
        match self.host.as_str() {
            "localhost" => Some(Ipv4Addr::LOCALHOST),
            other => other.parse().ok().filter(Ipv4Addr::is_loopback),
        }
    }
}
