//! HTTP/1 messages as bytes on the wire: where one ends, what its body is, and how to change one
//! header. It does no I/O, and is a part of `shakedown` with no stable API of its own.

mod edit;
mod message;
mod reply;
#[cfg(test)]
mod tests;

use std::ops::Range;

use httparse::{EMPTY_HEADER, Status};

pub use edit::{set_date, set_header};
pub use message::Message;
use message::header;
pub use reply::{Reply, SWITCHING_PROTOCOLS, reply};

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
    pub has_handshake: bool,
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
use complete;

impl<T> Parsed<T> {
    fn map<U>(self, convert: impl FnOnce(T) -> U) -> Parsed<U> {
        match self {
            Self::Whole(value) => Parsed::Whole(convert(value)),
            Self::Partial => Parsed::Partial,
            Self::NotHttp => Parsed::NotHttp,
        }
    }
}

/// The request at the start of these bytes.
pub fn request(bytes: &[u8]) -> Parsed<Request> {
    let mut headers = [EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let start = complete!(head.parse(bytes));
    let headers = &bytes[..start];
    let has_handshake = header(headers, "upgrade")
        .or(header(headers, "expect"))
        .is_some();
    let end = match body(headers) {
        _ if has_handshake => Parsed::Whole(start),
        Some(Body::Unstated) => Parsed::Whole(start),
        Some(Body::Sized(size)) => sized(bytes, start, size),
        Some(Body::Chunked) => chunked(bytes, start, |_| {}),
        None => Parsed::NotHttp,
    };
    end.map(|length| Request {
        method: head.method.unwrap_or_default().to_owned(),
        path: head.path.unwrap_or_default().to_owned(),
        length,
        closes: closes(headers, head.version),
        has_handshake,
    })
}

/// The reply to a request with this method. `ended` if the server has closed the connection.
pub fn response(bytes: &[u8], method: &str, ended: bool) -> Parsed<Response> {
    let mut start = 0;
    loop {
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Response::new(&mut headers);
        let headers = &bytes[start..][..complete!(head.parse(&bytes[start..]))];
        start += headers.len();
        let status = head.code.unwrap_or_default();
        let mut closes = closes(headers, head.version);
        let end = match body(headers) {
            _ if INTERIM.contains(&status) => continue,
            _ if method == "HEAD" || matches!(status, 204 | 304) => Parsed::Whole(start),
            Some(Body::Sized(size)) => sized(bytes, start, size),
            Some(Body::Chunked) => chunked(bytes, start, |_| {}),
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

fn closes(headers: &[u8], minor_version: Option<u8>) -> bool {
    let connection = header(headers, "connection").unwrap_or_default();
    connection.contains("close") || minor_version == Some(0) && !connection.contains("keep-alive")
}

fn body(headers: &[u8]) -> Option<Body> {
    if header(headers, "transfer-encoding").is_some_and(|coding| coding.ends_with("chunked")) {
        return Some(Body::Chunked);
    }
    header(headers, "content-length").map_or(Some(Body::Unstated), |size| {
        size.parse().ok().map(Body::Sized)
    })
}

fn sized(bytes: &[u8], start: usize, size: usize) -> Parsed<usize> {
    match start.saturating_add(size) {
        end if end <= bytes.len() => Parsed::Whole(end),
        _ => Parsed::Partial,
    }
}

/// Where a chunked body ends. `take` gets the data of each chunk, as far as it has arrived.
fn chunked(bytes: &[u8], mut offset: usize, mut take: impl FnMut(&[u8])) -> Parsed<usize> {
    loop {
        let (head, size) = complete!(httparse::parse_chunk_size(&bytes[offset..]));
        offset += head;
        if size == 0 {
            let mut trailers = [EMPTY_HEADER; MAX_HEADERS];
            return Parsed::Whole(
                offset + complete!(httparse::parse_headers(&bytes[offset..], &mut trailers)).0,
            );
        }
        let size = usize::try_from(size).unwrap_or(usize::MAX);
        take(&bytes[offset..][..size.min(bytes.len() - offset)]);
        match sized(bytes, offset, size.saturating_add(END_OF_LINE.len())) {
            Parsed::Whole(end) => offset = end,
            other => return other,
        }
    }
}
