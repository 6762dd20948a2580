//! Finds where HTTP/1 messages end, so that the gateway knows when a server has answered.

use std::ops::Range;

use httparse::{EMPTY_HEADER, Header, Status};

const MAX_HEADERS: usize = 128;
/// The statuses of replies that another follows.
const INTERIM: Range<u16> = 100..200;
const END_OF_LINE: &[u8] = b"\r\n";

#[derive(Debug, PartialEq)]
pub enum Parsed<T> {
    Whole(T),
    Partial,
    NotHttp,
}

#[derive(Debug, PartialEq)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub length: usize,
    pub closes: bool,
    /// It waits to be told to go on, or asks for another protocol. Its `length` is its head's.
    pub is_dialogue: bool,
}

#[derive(Debug, PartialEq)]
pub struct Response {
    pub status: u16,
    pub length: usize,
    pub closes: bool,
}

enum Body {
    Sized(usize),
    Chunked,
    Unstated,
}

/// Unwraps what httparse has found, or returns why there is nothing.
macro_rules! complete {
    ($result:expr) => {
        match $result {
            Ok(Status::Complete(value)) => value,
            Ok(Status::Partial) => return Parsed::Partial,
            Err(_) => return Parsed::NotHttp,
        }
    };
}

impl<T> Parsed<T> {
    fn map<U>(self, convert: impl FnOnce(T) -> U) -> Parsed<U> {
        match self {
            Self::Whole(value) => Parsed::Whole(convert(value)),
            Self::Partial => Parsed::Partial,
            Self::NotHttp => Parsed::NotHttp,
        }
    }
}

pub fn request(bytes: &[u8]) -> Parsed<Request> {
    let mut headers = [EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let start = complete!(head.parse(bytes));
    let is_dialogue = value(head.headers, "upgrade")
        .or(value(head.headers, "expect"))
        .is_some();
    let end = match body(head.headers) {
        _ if is_dialogue => Parsed::Whole(start),
        Some(Body::Unstated) => Parsed::Whole(start),
        Some(Body::Sized(size)) => sized(bytes, start, size),
        Some(Body::Chunked) => chunked(bytes, start),
        None => Parsed::NotHttp,
    };
    end.map(|length| Request {
        method: head.method.unwrap_or_default().to_owned(),
        path: head.path.unwrap_or_default().to_owned(),
        length,
        closes: closes(head.headers, head.version),
        is_dialogue,
    })
}

/// The reply to a request with this method. `ended` if the server has closed the connection.
pub fn response(bytes: &[u8], method: &str, ended: bool) -> Parsed<Response> {
    let mut start = 0;
    loop {
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Response::new(&mut headers);
        start += complete!(head.parse(&bytes[start..]));
        let status = head.code.unwrap_or_default();
        let mut closes = closes(head.headers, head.version);
        let end = match body(head.headers) {
            _ if INTERIM.contains(&status) => continue,
            _ if method == "HEAD" || matches!(status, 204 | 304) => Parsed::Whole(start),
            Some(Body::Sized(size)) => sized(bytes, start, size),
            Some(Body::Chunked) => chunked(bytes, start),
            Some(Body::Unstated) if ended => {
                closes = true;
                Parsed::Whole(bytes.len())
            }
            Some(Body::Unstated) => Parsed::Partial,
            None => Parsed::NotHttp,
        };
        return end.map(|length| Response {
            status,
            length,
            closes,
        });
    }
}

/// Gives a header this value, in place of any that it has. If it has none, only if `add`.
pub fn set_header(message: &[u8], name: &str, value: &str, add: bool) -> Vec<u8> {
    let mut lines = message.split_inclusive(|&byte| byte == b'\n');
    let mut result = Vec::with_capacity(message.len() + name.len() + value.len() + 4);
    for line in lines.by_ref() {
        result.extend_from_slice(line);
        if !line.trim_ascii().is_empty() {
            break;
        }
    }
    let mut wanted = add;
    for line in lines.by_ref() {
        let (field, _) = line.split_at(line.iter().position(|&byte| byte == b':').unwrap_or(0));
        let (is_old, is_last) = (
            field.eq_ignore_ascii_case(name.as_bytes()),
            line.trim_ascii().is_empty(),
        );
        wanted |= is_old;
        if is_last && wanted {
            result.extend([name.as_bytes(), b": ", value.as_bytes(), END_OF_LINE].concat());
        }
        if !is_old {
            result.extend_from_slice(line);
        }
        if is_last {
            break;
        }
    }
    lines.for_each(|rest| result.extend_from_slice(rest));
    result
}

/// Replaces a reply's `Date`, and that of each interim reply before it.
pub(super) fn set_date(mut reply: &[u8], date: &str) -> Vec<u8> {
    let mut dated = Vec::new();
    while !reply.is_empty() {
        let (first, rest) = reply.split_at(interim_length(reply).unwrap_or(reply.len()));
        dated.extend(set_header(first, "Date", date, false));
        reply = rest;
    }
    dated
}

fn interim_length(bytes: &[u8]) -> Option<usize> {
    let mut headers = [EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Response::new(&mut headers);
    match head.parse(bytes) {
        Ok(Status::Complete(length)) if INTERIM.contains(&head.code?) => Some(length),
        _ => None,
    }
}

fn value(headers: &[Header], name: &str) -> Option<String> {
    let header = headers
        .iter()
        .find(|header| header.name.eq_ignore_ascii_case(name))?;
    Some(
        String::from_utf8_lossy(header.value)
            .trim()
            .to_ascii_lowercase(),
    )
}

fn closes(headers: &[Header], minor_version: Option<u8>) -> bool {
    let connection = value(headers, "connection").unwrap_or_default();
    connection.contains("close") || minor_version == Some(0) && !connection.contains("keep-alive")
}

fn body(headers: &[Header]) -> Option<Body> {
    if value(headers, "transfer-encoding").is_some_and(|coding| coding.ends_with("chunked")) {
        return Some(Body::Chunked);
    }
    value(headers, "content-length").map_or(Some(Body::Unstated), |size| {
        size.parse().ok().map(Body::Sized)
    })
}

fn sized(bytes: &[u8], start: usize, size: usize) -> Parsed<usize> {
    match start.saturating_add(size) {
        end if end <= bytes.len() => Parsed::Whole(end),
        _ => Parsed::Partial,
    }
}

fn chunked(bytes: &[u8], mut offset: usize) -> Parsed<usize> {
    loop {
        let (head, size) = complete!(httparse::parse_chunk_size(&bytes[offset..]));
        offset += head;
        if size == 0 {
            let mut trailers = [EMPTY_HEADER; MAX_HEADERS];
            return Parsed::Whole(
                offset + complete!(httparse::parse_headers(&bytes[offset..], &mut trailers)).0,
            );
        }
        let size = usize::try_from(size)
            .unwrap_or(usize::MAX)
            .saturating_add(END_OF_LINE.len());
        match sized(bytes, offset, size) {
            Parsed::Whole(end) => offset = end,
            other => return other,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn chunked_reply(chunks: &[Vec<u8>]) -> Vec<u8> {
        let mut bytes = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n".to_vec();
        for chunk in chunks {
            bytes.extend(
                [
                    format!("{:x}\r\n", chunk.len()).as_bytes(),
                    chunk,
                    END_OF_LINE,
                ]
                .concat(),
            );
        }
        [&bytes[..], b"0\r\n\r\n"].concat()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn chunked_reply_is_whole_at_its_last_byte_and_no_sooner(chunks in vec(vec(any::<u8>(), 1..40), 0..4)) {
            let bytes = chunked_reply(&chunks);
            for cut in 0..bytes.len() {
                prop_assert_eq!(response(&bytes[..cut], "GET", true), Parsed::Partial);
            }
            let expected = Response { status: 200, length: bytes.len(), closes: false };
            prop_assert_eq!(response(&[&bytes[..], b"next"].concat(), "GET", false), Parsed::Whole(expected));
        }

        #[test]
        fn setting_a_header_leaves_the_body_alone(body in vec(any::<u8>(), 0..80), time in any::<u32>()) {
            let head = |clock: &str| format!("POST /a HTTP/1.1\r\nContent-Length: {}\r\n{clock}\r\n", body.len());
            let sent = [head("x-clock: 1\r\n").as_bytes(), &body].concat();
            let stamped = set_header(&sent, "X-Clock", &time.to_string(), true);
            prop_assert_eq!(&stamped, &[head(&format!("X-Clock: {time}\r\n")).as_bytes(), &body].concat());
            prop_assert_eq!(request(&stamped).map(|request| request.length), Parsed::Whole(stamped.len()));
        }
    }

    #[test]
    fn reply_without_a_length_lasts_until_the_server_closes() {
        let bytes = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\nbody";
        assert_eq!(response(bytes, "GET", false), Parsed::Partial);
        assert_eq!(
            response(bytes, "GET", true),
            Parsed::Whole(Response {
                status: 200,
                length: bytes.len(),
                closes: true
            })
        );
    }

    #[test]
    fn reply_to_head_has_no_body() {
        let bytes = b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n";
        assert_eq!(
            response(bytes, "HEAD", false).map(|reply| reply.length),
            Parsed::Whole(bytes.len())
        );
    }

    #[test]
    fn mqtt_and_tls_are_not_http() {
        assert_eq!(request(b"\x10\x0c\0\x04MQTT"), Parsed::NotHttp);
        assert_eq!(request(b"\x16\x03\x01"), Parsed::NotHttp);
    }
}
