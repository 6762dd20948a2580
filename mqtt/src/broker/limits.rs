//! What bounds the broker's memory.

use std::time::Duration;

pub const PACKET_BYTES: usize = 1 << 20;
pub const CONNECTIONS: usize = 256;
/// With a connection or without.
pub const SESSIONS: usize = 1024;
/// Of one session.
pub const SUBSCRIPTIONS: usize = 1024;
pub const FILTER_BYTES: usize = 1024;
/// Of the messages that one session has yet to get or to acknowledge.
pub const QUEUED_BYTES: usize = 32 << 20;
pub const RETAINED_BYTES: usize = 16 << 20;
/// Of one connection.
pub const TOPIC_ALIASES: u32 = 16;
/// Messages that a client has yet to acknowledge. It may ask for fewer.
pub const IN_FLIGHT: usize = 1024;
/// Messages stay in their session's queue while this much is not written.
pub(super) const WRITE_AHEAD_BYTES: usize = 64 << 10;
/// Only a client that asks without reading can get here.
pub(super) const UNWRITTEN_BYTES: usize = 4 * PACKET_BYTES;
pub(super) const TIME_TO_CONNECT: Duration = Duration::from_secs(30);
/// That nobody has taken.
pub(super) const NOTES: usize = 1024;
