//! IEEE 802.11: its frames, WPA2's cipher and handshake, and an access point and a station.

mod access_point;
pub mod ccmp;
mod eapol;
pub mod frame;
mod handshake;
mod keys;
mod management;
mod station;

pub use access_point::{AccessPoint, AccessPointSpec, BEACON_INTERVAL, DEFAULT_BSSID, Heard};
pub use station::{DisconnectReason, Phase, Station};

/// In bytes.
pub const MAX_SSID: usize = 32;
pub const CHANNELS: std::ops::RangeInclusive<u8> = 1..=13;
const LLC_SNAP: &[u8] = &[0xaa, 0xaa, 0x03, 0, 0, 0];

/// An Ethernet frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Packet {
    pub to: frame::Mac,
    pub from: frame::Mac,
    pub ether_type: u16,
    pub payload: Vec<u8>,
}

impl Packet {
    /// From the body of a data frame, in the clear.
    fn parse(to: frame::Mac, from: frame::Mac, body: &[u8]) -> Option<Self> {
        let (&ether_type, payload) = body.strip_prefix(LLC_SNAP)?.split_first_chunk()?;
        Some(Self {
            to,
            from,
            ether_type: u16::from_be_bytes(ether_type),
            payload: payload.to_vec(),
        })
    }

    fn body(&self) -> Vec<u8> {
        [LLC_SNAP, &self.ether_type.to_be_bytes(), &self.payload].concat()
    }
}

#[cfg(test)]
fn hex(text: &str) -> Vec<u8> {
    let digits: Vec<u8> = text.bytes().filter(u8::is_ascii_hexdigit).collect();
    let byte = |pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap();
    digits.chunks(2).map(byte).collect()
}
