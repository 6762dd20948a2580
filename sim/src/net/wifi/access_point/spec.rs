//! How an access point is set up.

use crate::net::addresses::ROUTER_MAC;
use crate::net::wifi::frame::Mac;

#[derive(Clone, Debug, PartialEq)]
pub struct AccessPointSpec {
    /// Of at most 32 bytes.
    pub ssid: String,
    /// Empty for an open network.
    pub password: String,
    pub channel: u8,
    pub bssid: Mac,
    /// Whether anything beyond the router can be reached.
    pub internet: bool,
}

impl AccessPointSpec {
    pub fn guest() -> Self {
        Self {
            ssid: "Wokwi-GUEST".to_owned(),
            password: String::new(),
            channel: 6,
            bssid: ROUTER_MAC,
            internet: true,
        }
    }
}
