//! Finds the packets in a stream of bytes.

use super::read::{self, variable};
use super::{Packet, Version, Violation, reason};

/// One direction of a connection.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    bytes: Vec<u8>,
    taken: usize,
}

impl Stream {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        self.bytes.extend_from_slice(bytes);
    }

    /// What has come, and is in no packet that was taken.
    pub fn rest(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    /// The next packet with its bytes, once it is whole. One of over `max_bytes` is refused as soon
    /// as its length has come. A CONNECT has its own version.
    pub fn take(
        &mut self,
        version: Version,
        max_bytes: usize,
    ) -> Result<Option<(Packet, &[u8])>, Violation> {
        let rest = &self.bytes[self.taken..];
        let Some((&first, after)) = rest.split_first() else {
            return Ok(None);
        };
        read::check_first_byte(first)?;
        let Some((length, width)) = variable(after)? else {
            return Ok(None);
        };
        let end = 1 + width + length as usize;
        if end > max_bytes {
            return Err(Violation::new(reason::TOO_LARGE, "a packet is too large"));
        }
        let Some(whole) = rest.get(..end) else {
            return Ok(None);
        };
        let packet = read::packet(first, &whole[1 + width..], version)?;
        self.taken += end;
        Ok(Some((packet, whole)))
    }
}
