//! Reads one direction of a WebSocket from bytes.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use crate::input::limits;

/// What has come. What is written to it is dropped, as it has tungstenite's masks.
#[derive(Default)]
struct Inbox(VecDeque<u8>);

impl Read for Inbox {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.is_empty() {
            true => Err(io::ErrorKind::WouldBlock.into()),
            false => self.0.read(buffer),
        }
    }
}

impl Write for Inbox {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct FrameReader(WebSocket<Inbox>);

impl FrameReader {
    /// For the end that has this role.
    pub fn new(role: Role) -> Self {
        let most = Some(limits::MESSAGE.most);
        let config = (WebSocketConfig::default().max_message_size(most)).max_frame_size(most);
        let config = Some(config.read_buffer_size(4096));
        Self(WebSocket::from_raw_socket(Inbox::default(), role, config))
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.0.get_mut().0.extend(bytes);
    }

    /// `None` until more has come.
    pub fn take(&mut self) -> Option<Result<Message, Error>> {
        Some(self.0.read()).filter(|it| !matches!(it, Err(Error::Io(_))))
    }
}
