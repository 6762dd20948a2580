//! The client's end of a WebSocket, as bytes in and bytes out.

use tungstenite::Message;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{CloseCode, Data, OpCode};
use tungstenite::protocol::{CloseFrame, Role};

use crate::diagnostics::printable;
use crate::testbed::frames::FrameReader;

/// Tungstenite would draw one from the host, and a run would not repeat.
const MASK: [u8; 4] = *b"mask";

pub struct Codec {
    reader: FrameReader,
    /// For the board.
    pub outgoing: Vec<u8>,
    /// Why no more messages will come.
    pub ending: Option<String>,
    has_said_goodbye: bool,
}

impl Codec {
    pub fn new() -> Self {
        Self {
            reader: FrameReader::new(Role::Client),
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
        self.reader.push(bytes);
        while self.ending.is_none()
            && let Some(message) = self.reader.take()
        {
            match message {
                Ok(Message::Ping(payload)) => self.queue(Frame::pong(payload)),
                Ok(Message::Pong(_)) => {}
                Ok(Message::Close(frame)) => {
                    let why = frame.map(|it| format!(", with code {} {}", it.code, it.reason));
                    let why = printable(why.unwrap_or_default().as_bytes());
                    self.ending = Some(format!("the board closed the WebSocket{why}"));
                    self.close();
                }
                Ok(message) => messages.push(message.into_data().into()),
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
