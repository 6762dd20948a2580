//! The reason codes of MQTT 5.

use super::Version;

pub const SUCCESS: u8 = 0;
pub const NO_SUBSCRIPTION: u8 = 0x11;
/// This and every higher code is a failure. It is the only one in a SUBACK of 3.1.1.
pub const FAILURE: u8 = 0x80;
pub const MALFORMED: u8 = 0x81;
pub const PROTOCOL_ERROR: u8 = 0x82;
pub const BAD_VERSION: u8 = 0x84;
pub const BAD_CLIENT_ID: u8 = 0x85;
pub const BAD_LOGIN: u8 = 0x86;
pub const NOT_AUTHORIZED: u8 = 0x87;
pub const UNAVAILABLE: u8 = 0x88;
pub const BAD_AUTHENTICATION_METHOD: u8 = 0x8c;
pub const KEEP_ALIVE_TIMEOUT: u8 = 0x8d;
pub const TAKEN_OVER: u8 = 0x8e;
pub const BAD_FILTER: u8 = 0x8f;
pub const BAD_TOPIC: u8 = 0x90;
pub const UNKNOWN_PACKET_ID: u8 = 0x92;
pub const BAD_TOPIC_ALIAS: u8 = 0x94;
pub const TOO_LARGE: u8 = 0x95;
pub const QUOTA_EXCEEDED: u8 = 0x97;

/// What the codes in a CONNACK of 3.1.1 stand for.
const OLD_CONNACK: [u8; 6] = [
    SUCCESS,
    BAD_VERSION,
    BAD_CLIENT_ID,
    UNAVAILABLE,
    BAD_LOGIN,
    NOT_AUTHORIZED,
];

/// The reason that a CONNACK's code stands for, in either version.
pub fn from_connack(code: u8) -> u8 {
    OLD_CONNACK.get(usize::from(code)).copied().unwrap_or(code)
}

/// None if the version has no code for it.
pub(crate) fn to_connack(reason: u8, version: Version) -> Option<u8> {
    match version {
        Version::V5 => Some(reason),
        Version::V311 => (OLD_CONNACK.iter().position(|it| *it == reason)).map(|at| at as u8),
    }
}

pub fn describe(code: u8) -> String {
    let words = match code {
        MALFORMED => "malformed packet",
        PROTOCOL_ERROR => "protocol error",
        BAD_VERSION => "unsupported protocol version",
        BAD_CLIENT_ID => "client identifier not valid",
        BAD_LOGIN => "bad user name or password",
        NOT_AUTHORIZED => "not authorized",
        UNAVAILABLE => "server unavailable",
        KEEP_ALIVE_TIMEOUT => "keep-alive time-out",
        TAKEN_OVER => "session taken over",
        BAD_FILTER => "topic filter invalid",
        BAD_TOPIC => "topic name invalid",
        TOO_LARGE => "packet too large",
        QUOTA_EXCEEDED => "quota exceeded",
        _ => return format!("reason code {code:#04x}"),
    };
    words.to_owned()
}
