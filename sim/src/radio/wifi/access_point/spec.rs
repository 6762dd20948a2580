//! How an access point is set up.

use crate::radio::wifi::frame::Mac;

/// Wokwi's.
pub const DEFAULT_BSSID: Mac = [0x42, 0x13, 0x37, 0x55, 0xaa, 0x01];

#[derive(Clone, Debug, PartialEq)]
pub struct AccessPointSpec {
    /// Its part in the diagram. Empty for the one that a board has by default.
    pub id: String,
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
            id: String::new(),
            ssid: "Wokwi-GUEST".to_owned(),
            password: String::new(),
            channel: 6,
            bssid: DEFAULT_BSSID,
            internet: true,
        }
    }

    /// Whether the diagrams of two boards mean the same access point.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.ssid == other.ssid && (self.id == other.id || self.bssid == other.bssid)
    }
}
