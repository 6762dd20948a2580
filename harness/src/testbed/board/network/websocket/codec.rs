//! The client's end of a WebSocket, as bytes in and bytes out.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{CloseCode, Data, OpCode};
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tungstenite::{Error, Message};

use crate::diagnostics::printable;
use crate::input::limits;

/// Tungstenite would draw one from the host, and a run would not repeat.
const MASK: [u8; 4] = *b"mask";

/// What the board has sent. What is written to it is dropped, as it has tungstenite's masks.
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

pub struct Codec {
    reader: tungstenite::WebSocket<Inbox>,
    /// For the board.
    pub outgoing: Vec<u8>,
    /// Why no more messages will come.
    pub ending: Option<String>,
    has_said_goodbye: bool,
}

impl Codec {
    pub fn new() -> Self {
        let most = Some(limits::MESSAGE.most);
        let config = (WebSocketConfig::default().max_message_size(most)).max_frame_size(most);
        let config = config.read_buffer_size(4096);
        Self {
            reader: tungstenite::WebSocket::from_raw_socket(
                Inbox::default(),
                Role::Client,
                Some(config),
            ),
            outgoing: Vec::new(),
            ending: None,
            has_said_goodbye: false,
        }
    }

    pub fn send(&mut self, data: Data, payload: &[u8]) {
        self.queue(Frame::message(payload.to_vec(), OpCode::Data(data), true));
    }

    pub fn close(&mut self) {
        let (code, reason) = (CloseCode::Normal, Default::default());
        self.queue(Frame::close(Some(CloseFrame { code, reason })));
        self.has_said_goodbye = true;
    }

    /// Returns the messages that these bytes complete, and answers pings.
    pub fn receive(&mut self, bytes: &[u8]) -> Vec<Vec<u8>> {
        let mut messages = Vec::new();
        self.reader.get_mut().0.extend(bytes);
        while self.ending.is_none() {
            match self.reader.read() {
                Ok(Message::Ping(payload)) => self.queue(Frame::pong(payload)),
                Ok(Message::Pong(_)) => {}
                Ok(Message::Close(frame)) => {
                    let why = frame.map(|it| format!(", with code {} {}", it.code, it.reason));
                    let why = printable(why.unwrap_or_default().as_bytes());
                    self.ending = Some(format!("the board closed the WebSocket{why}"));
                    self.close();
                }
                Ok(message) => messages.push(message.into_data().into()),
                Err(Error::Io(_)) => break,
                Err(why) => self.ending = Some(format!("the board broke the protocol: {why}")),
            }
        }
        messages
    }

    fn queue(&mut self, mut frame: Frame) {
        if !self.has_said_goodbye {
            frame.header_mut().mask = Some(MASK);
            (frame.format(&mut self.outgoing)).expect("a vector takes any bytes");
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_ping_between_two_fragments_is_answered_with_the_same_bytes_each_time() {
        let mut codec = Codec::new();
        assert_eq!(codec.receive(b"\x01\x02he\x89\x01!\x80\x03llo"), [b"hello"]);
        assert_eq!(codec.outgoing, b"\x8a\x81maskL");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]

        #[test]
        fn how_any_bytes_are_cut_up_changes_nothing(
            bytes in vec(prop_oneof![0..4_u8, 0x80..0x83_u8, 0x88..0x8b_u8, 126..128_u8, any::<u8>()], 0..40),
            size in 1..9_usize,
        ) {
            let (mut whole, mut pieces) = (Codec::new(), Codec::new());
            let messages = Vec::from_iter(bytes.chunks(size).flat_map(|it| pieces.receive(it)));
            prop_assert_eq!(whole.receive(&bytes), messages);
            prop_assert_eq!((whole.outgoing, whole.ending), (pieces.outgoing, pieces.ending));
        }
    }
}
