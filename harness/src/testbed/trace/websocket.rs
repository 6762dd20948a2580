//! Records the messages on the WebSockets that boards open to services.

use std::collections::BTreeMap;
use std::time::Duration;

use memchr::memmem;
use tungstenite::Message;
use tungstenite::protocol::Role;

use super::mqtt::{Way, shown_payload};
use super::{Timeline, What};
use crate::diagnostics::printable;
use crate::diagnostics::secrets::Secrets;
use crate::testbed::frames::FrameReader;

const HEAD_END: &[u8] = b"\r\n\r\n";
const MAX_HEAD: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 1024;

enum Side {
    Head(Vec<u8>),
    Frames(Box<FrameReader>),
    Ended,
}

struct Connection {
    path: String,
    /// What the board sends, and what it gets.
    sides: [Side; 2],
}

/// By the number that the pieces of a connection share.
#[derive(Default)]
pub struct WebSocketSampler(BTreeMap<u16, Connection>);

impl WebSocketSampler {
    pub fn hear(
        &mut self,
        (stream, at): (u16, Duration),
        piece: [&[u8]; 2],
        secrets: &Secrets,
        timeline: &mut Timeline,
    ) {
        if let Some(rest) = piece[0].strip_prefix(b"GET ") {
            if self.0.len() >= MAX_CONNECTIONS {
                self.0.pop_first();
            }
            let path = printable(
                rest.split(|byte| b" ?".contains(byte))
                    .next()
                    .unwrap_or_default(),
            );
            let sides = [(); 2].map(|()| Side::Head(Vec::new()));
            self.0.insert(stream, Connection { path, sides });
        }
        let Some(Connection { path, sides }) = self.0.get_mut(&stream) else {
            return;
        };
        let ends = [(Way::FromBoard, Role::Server), (Way::ToBoard, Role::Client)];
        for ((side, bytes), (way, role)) in sides.iter_mut().zip(piece).zip(ends) {
            side.push(bytes, role);
            while let Side::Frames(reader) = side
                && let Some(message) = reader.take()
            {
                match message {
                    Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                        // The board's are masked on the wire, so nobody has looked at them yet.
                        let payload = message.into_data();
                        secrets.overhear(&payload);
                        let (path, payload) = (path.clone(), shown_payload(&payload));
                        timeline.add(at, None, What::Websocket { way, path, payload });
                    }
                    Ok(Message::Close(_)) => *side = Side::Ended,
                    Ok(_) => {}
                    Err(why) => {
                        timeline
                            .note_gap(at, format!("the WebSocket at {path} cannot be read: {why}"));
                        *side = Side::Ended;
                    }
                }
            }
        }
    }
}

impl Side {
    fn push(&mut self, bytes: &[u8], role: Role) {
        match self {
            Self::Head(head) => {
                head.extend(bytes);
                let Some(end) = memmem::find(head, HEAD_END) else {
                    if head.len() > MAX_HEAD {
                        *self = Self::Ended;
                    }
                    return;
                };
                let (head, rest) = head.split_at(end + HEAD_END.len());
                let agrees = role == Role::Server || head.starts_with(b"HTTP/1.1 101");
                let is_upgrade =
                    memmem::find(&head.to_ascii_lowercase(), b"sec-websocket-").is_some();
                let mut reader = Box::new(FrameReader::new(role));
                reader.push(rest);
                *self = if agrees && is_upgrade {
                    Self::Frames(reader)
                } else {
                    Self::Ended
                };
            }
            Self::Frames(reader) => reader.push(bytes),
            Self::Ended => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SENT: &[u8] =
        b"/live?key=1 HTTP/1.1\r\nSec-WebSocket-Key: a\r\n\r\n\x81\x82\x01\x02\x03\x04ik";
    const RECEIVED: &[u8] =
        b"HTTP/1.1 101 OK\r\nSec-WebSocket-Accept: b\r\n\r\n\x89\x00\x01\x01o\x80\x01k\x82\x01\xff";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_messages_are_the_same_however_the_bytes_come(size in 1..60_usize, noise: Vec<u8>) {
            let (mut sampler, mut timeline) = (WebSocketSampler::default(), Timeline::default());
            let mut hear = |piece: [&[u8]; 2]| sampler.hear((7, Duration::ZERO), piece, &Secrets::default(), &mut timeline);
            hear([&[b"GET ", &SENT[..12]].concat(), &[]]);
            SENT[12..].chunks(size).for_each(|it| hear([it, &[]]));
            RECEIVED.chunks(size).for_each(|it| hear([&[], it]));
            hear([&noise, &noise]);
            let line = |it: &super::super::Record| {
                let record = serde_json::to_value(it).unwrap();
                ["way", "path", "payload"].map(|key| record[key].as_str().unwrap().to_owned()).join(" ")
            };
            let lines = Vec::from_iter(timeline.records[..3].iter().map(line));
            prop_assert_eq!(lines, ["from-board /live hi", "to-board /live ok", "to-board /live [0xff]"]);
        }
    }
}
