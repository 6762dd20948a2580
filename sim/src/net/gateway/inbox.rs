//! What a program has sent on one connection in lock-step. The board gets it in one piece, so that
//! how the host split it up does not show.

use std::io::{self, Read};
use std::net::TcpStream;

use super::sockets::{acknowledge, is_timeout, without_waiting};
use crate::time::Time;

/// More than this waits in the socket, until the board has made room.
const MAX_AT_ONCE: usize = 64 * 1024;
const PAUSE_WHEN_FULL: Time = Time::millis(10);

#[derive(Default)]
pub struct Inbox {
    bytes: Vec<u8>,
    /// How the host has ended the connection.
    end: Option<io::Result<()>>,
    /// Nothing is read before this time.
    paused_until: Option<Time>,
}

impl Inbox {
    /// Tells whether anything came.
    pub fn fill(&mut self, socket: &TcpStream) -> bool {
        let (known, room) = (self.bytes.len(), MAX_AT_ONCE - self.bytes.len());
        if room == 0 || self.end.is_some() || self.paused_until.is_some() {
            return false;
        }
        let read = |socket: &TcpStream| socket.take(room as u64).read_to_end(&mut self.bytes);
        match without_waiting(socket, read) {
            Ok(length) if length == room => {}
            Err(error) if is_timeout(&error) => {}
            end => self.end = Some(end.map(drop)),
        }
        let has_grown = self.bytes.len() > known;
        if has_grown {
            acknowledge(socket);
        }
        has_grown || self.end.is_some()
    }

    pub fn take(&mut self, now: Time) -> (Vec<u8>, Option<io::Result<()>>) {
        if self.bytes.len() == MAX_AT_ONCE {
            self.resume(false, now);
        }
        (std::mem::take(&mut self.bytes), self.end.take())
    }

    pub fn next_timer(&self) -> Time {
        self.paused_until.unwrap_or(Time::NEVER)
    }

    pub fn resume(&mut self, has_room: bool, now: Time) {
        self.paused_until = (!has_room).then_some(now + PAUSE_WHEN_FULL);
    }
}
