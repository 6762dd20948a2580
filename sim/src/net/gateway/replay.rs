//! A server's state cannot be saved, but a new one can be told what the old one was.

use std::net::SocketAddr;
use std::time::Duration;

use super::http::{self, Parsed};
use super::lock_step::{self, Answer};
use super::sockets;

/// A request in lock-step, as the server got it, and its reply.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    to: SocketAddr,
    at: Duration,
    request: Vec<u8>,
    reply: Vec<u8>,
}

/// Without the server's date, which no board sees.
fn timeless(answer: &Answer) -> Vec<u8> {
    match answer {
        Answer::Whole(reply, response) => http::set_date(&reply[..response.length], ""),
        Answer::Broken(reply) => reply.clone(),
    }
}

impl Exchange {
    pub(super) fn new(to: SocketAddr, at: Duration, request: &[u8], answer: &Answer) -> Self {
        Self {
            to,
            at,
            request: request.to_vec(),
            reply: timeless(answer),
        }
    }

    /// The server that was asked.
    pub fn server(&self) -> SocketAddr {
        self.to
    }

    /// What was asked for, with its query.
    pub fn path(&self) -> &[u8] {
        let mut words = self.request.split(|&byte| byte == b' ');
        words.nth(1).unwrap_or_default()
    }

    /// As it was sent, so a chunked one has its chunks' sizes.
    pub fn reply_body(&self) -> &[u8] {
        const END_OF_HEAD: &[u8] = b"\r\n\r\n";
        let mut windows = self.reply.windows(END_OF_HEAD.len());
        let head = windows.position(|bytes| bytes == END_OF_HEAD);
        head.map_or(&[], |head| &self.reply[head + END_OF_HEAD.len()..])
    }

    /// The virtual time of the request.
    pub fn at(&self) -> Duration {
        self.at
    }

    /// The request and the reply, as bytes on the wire.
    pub fn messages(&self) -> [&[u8]; 2] {
        [&self.request, &self.reply]
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.request.len() + self.reply.len()
    }

    /// Asks `server` the same. Unless it replies the same, returns the request's method and path.
    pub fn repeat(&self, server: SocketAddr, timeout: Duration) -> Result<(), String> {
        let Parsed::Whole(request) = http::request(&self.request) else {
            return Err("a request".to_owned());
        };
        let ask = || {
            let mut socket = sockets::connect(server, timeout).ok()?;
            lock_step::exchange(&mut socket, &self.request, &request, timeout).ok()
        };
        match ask() {
            Some(answer) if timeless(&answer) == self.reply => Ok(()),
            _ => Err(format!("{} {}", request.method, request.path)),
        }
    }
}
