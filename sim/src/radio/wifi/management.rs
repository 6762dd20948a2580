//! The fields of management frames that both an access point and a station know.

pub const ELEMENT_SSID: u8 = 0;
pub const RATES: &[u8] = &[1, 8, 0x82, 0x84, 0x8b, 0x96, 0x0c, 0x12, 0x18, 0x24];
pub const STATUS_SUCCESS: &[u8] = &[0, 0];
pub const REASON_LEAVING: &[u8] = &[3, 0];
/// In the first byte of the capabilities.
pub const PRIVACY: u8 = 0x10;
const INFRASTRUCTURE: u8 = 0x01;

pub fn capabilities(is_open: bool) -> [u8; 2] {
    [INFRASTRUCTURE | if is_open { 0 } else { PRIVACY }, 0]
}

/// `ssid` has at most 32 bytes.
pub fn ssid_element(ssid: &str) -> Vec<u8> {
    [&[ELEMENT_SSID, ssid.len() as u8], ssid.as_bytes()].concat()
}
