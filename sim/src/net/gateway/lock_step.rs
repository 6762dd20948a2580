//! One HTTP request and its reply, while virtual time stands still.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Instant;

use super::GatewayError;
use super::sockets::{READ_SIZE, is_timeout};
use crate::net::RouteOptions;
use shakedown_http::{self as http, Parsed, Request, Response};

pub const MAX_MESSAGE: usize = 32 << 20;

/// How a server's answer ended.
pub enum Answer {
    Whole(Vec<u8>, Response),
    Broken(Vec<u8>),
}

pub fn exchange(
    socket: &mut TcpStream,
    bytes: &[u8],
    request: &Request,
    options: &RouteOptions,
) -> Result<Answer, GatewayError> {
    let (started, timeout) = (Instant::now(), options.reply_timeout);
    let name = || format!("{} {}", request.method, request.path);
    let silent = || GatewayError::Silent {
        server: options.title.clone(),
        request: name(),
        timeout,
    };
    // After any other error there may still be an early refusal to read.
    if socket
        .write_all(bytes)
        .is_err_and(|error| is_timeout(&error))
    {
        return Err(silent());
    }
    let (mut reply, mut piece) = (Vec::new(), [0; READ_SIZE]);
    while reply.len() <= MAX_MESSAGE {
        let left = timeout
            .checked_sub(started.elapsed())
            .filter(|left| !left.is_zero())
            .ok_or_else(silent)?;
        let length = match socket
            .set_read_timeout(Some(left))
            .and_then(|()| socket.read(&mut piece))
        {
            Err(error) if is_timeout(&error) || error.kind() == ErrorKind::Interrupted => {
                continue;
            }
            result => result.unwrap_or(0),
        };
        reply.extend_from_slice(&piece[..length]);
        match http::response(&reply, &request.method, length == 0) {
            Parsed::Whole(response) => return Ok(Answer::Whole(reply, response)),
            // Up to the end, so that how the bytes were split up does not show.
            _ if length == 0 => return Ok(Answer::Broken(reply)),
            _ => {}
        }
    }
    Err(GatewayError::Endless {
        server: options.title.clone(),
        request: name(),
    })
}
