//! An HTTP request or reply, as a person would read it.

use httparse::Status;
use memchr::memmem;
use serde::Serialize;

const MAX_BODY_BYTES: usize = 16 << 10;
const END_OF_LINE: &str = "\r\n";
const END_OF_HEAD: &[u8] = b"\r\n\r\n";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Message {
    pub head: String,
    pub body: String,
}

impl Message {
    pub fn new(head: String, body: &[u8]) -> Self {
        let kept = &body[..body.len().min(MAX_BODY_BYTES)];
        // A cut may fall inside a character.
        let is_text = str::from_utf8(kept).map_or_else(|it| it.error_len().is_none(), |_| true);
        let body = match String::from_utf8_lossy(kept) {
            _ if !is_text => "[binary data]".to_owned(),
            text if kept.len() < body.len() => format!("{text}\n[and more]"),
            text => text.into_owned(),
        };
        Self { head, body }
    }

    /// From its bytes on the wire, or the first of them.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let (head, body) = match memmem::find(bytes, END_OF_HEAD) {
            Some(end) => (&bytes[..end], &bytes[end + END_OF_HEAD.len()..]),
            None if bytes.is_empty() => return None,
            None => (bytes, &[][..]),
        };
        let head = String::from_utf8_lossy(head).replace(END_OF_LINE, "\n");
        let mut headers = head.lines().filter_map(|line| line.split_once(':'));
        let is_chunked = headers.any(|(name, value)| {
            name.eq_ignore_ascii_case("transfer-encoding")
                && value.to_ascii_lowercase().contains("chunked")
        });
        Some(match is_chunked {
            true => Self::new(head, &joined(body)),
            false => Self::new(head, body),
        })
    }
}

fn joined(mut chunks: &[u8]) -> Vec<u8> {
    let mut body = Vec::new();
    while let Ok(Status::Complete((start, size @ 1..))) = httparse::parse_chunk_size(chunks) {
        let rest = &chunks[start..];
        let (chunk, rest) = rest.split_at(size.min(rest.len() as u64) as usize);
        body.extend(chunk);
        chunks = rest.get(END_OF_LINE.len()..).unwrap_or_default();
    }
    body
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CHUNKED: &str = "HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n";

    #[test]
    fn what_is_not_text_or_is_long_says_so() {
        let body = |bytes: &[u8]| Message::new(String::new(), bytes).body;
        assert_eq!(body(b"\x89PNG"), "[binary data]");
        assert!(body("\u{20ac}".repeat(MAX_BODY_BYTES).as_bytes()).ends_with("[and more]"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn chunks_are_joined_as_far_as_they_go(
            chunks in prop::collection::vec("[a0\r\n]{1,20}", 0..5),
            cut in 0..60_usize,
        ) {
            let framed = chunks.iter().map(|it| format!("{:x}\r\n{it}\r\n", it.len()));
            let wire = format!("{CHUNKED}{}0\r\n\r\n", framed.collect::<String>());
            let body = |wire: &str| Message::read(wire.as_bytes()).unwrap().body;
            prop_assert_eq!(body(&wire), chunks.concat());
            let start = &wire[..wire.len().min(CHUNKED.len() + cut)];
            prop_assert!(chunks.concat().starts_with(&body(start)));
        }
    }
}
