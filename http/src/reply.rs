//! A whole reply, taken apart for a client.

use httparse::{EMPTY_HEADER, Status};

use crate::{Body, INTERIM, MAX_HEADERS, Parsed, body, chunked, complete, response};

pub const SWITCHING_PROTOCOLS: u16 = 101;

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    /// With its chunks joined.
    pub body: Vec<u8>,
    /// Of all its bytes, with those of interim replies.
    pub length: usize,
}

/// As [`response`], but a switch to another protocol counts as the final reply.
pub fn reply(bytes: &[u8], method: &str, ended: bool) -> Parsed<Reply> {
    let mut start = 0;
    loop {
        let mut headers = [EMPTY_HEADER; MAX_HEADERS];
        let (mut head, rest) = (httparse::Response::new(&mut headers), &bytes[start..]);
        let head_length = complete!(head.parse(rest));
        let status = head.code.unwrap_or_default();
        let length = match status {
            SWITCHING_PROTOCOLS => Parsed::Whole(head_length),
            _ if INTERIM.contains(&status) => {
                start += head_length;
                continue;
            }
            _ => response(rest, method, ended).map(|it| it.length),
        };
        return length.map(|length| {
            let (mut joined, sent) = (Vec::new(), &rest[head_length..length]);
            match body(&rest[..head_length]) {
                Some(Body::Chunked) => _ = chunked(sent, 0, |data| joined.extend(data)),
                _ => joined.extend(sent),
            }
            let pair = |it: &httparse::Header| {
                (it.name.to_owned(), String::from_utf8_lossy(it.value).into())
            };
            Reply {
                status,
                headers: head.headers.iter().map(pair).collect(),
                body: joined,
                length: start + length,
            }
        });
    }
}
