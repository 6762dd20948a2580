//! A server's state cannot be saved, but a new one can be told what the old one was.

use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use super::lock_step::{self, Answer};
use super::sockets;
use crate::net::RouteOptions;
use shakedown_http::{self as http, Parsed};

/// A request in lock-step, as the server got it, and its reply; or a piece of any other traffic.
#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    to: SocketAddr,
    at: Duration,
    request: Vec<u8>,
    reply: Vec<u8>,
    stream: Option<u16>,
}

/// Without the server's date, which no board sees.
fn without_date(answer: &Answer) -> Vec<u8> {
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
            reply: without_date(answer),
            stream: None,
        }
    }

    /// What was sent and received on a socket that does not go in lock-step.
    pub fn piece(socket: &TcpStream, at: Duration, [sent, received]: [&[u8]; 2]) -> Option<Self> {
        Some(Self {
            to: socket.peer_addr().ok()?,
            at,
            request: sent.to_vec(),
            reply: received.to_vec(),
            stream: Some(socket.local_addr().ok()?.port()),
        })
    }

    /// A number that the pieces of one connection share.
    pub fn stream(&self) -> Option<u16> {
        self.stream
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
    pub fn replay(&self, server: SocketAddr, options: &RouteOptions) -> Result<(), String> {
        let Parsed::Whole(request) = http::request(&self.request) else {
            return Err("a request".to_owned());
        };
        let ask = || {
            let mut socket = sockets::connect(server, options.reply_timeout).ok()?;
            lock_step::exchange(&mut socket, &self.request, &request, options).ok()
        };
        match ask() {
            Some(answer) if without_date(&answer) == self.reply => Ok(()),
            _ => Err(format!("{} {}", request.method, request.path)),
        }
    }
}
