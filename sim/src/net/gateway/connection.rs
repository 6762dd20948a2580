//! The host's side of one connection.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::time::{Duration, Instant, UNIX_EPOCH};

use super::http::{self, Parsed, Request, Response};
use super::{GatewayError, Turn};
use crate::event::EventKind;
use crate::net::ToBoard;
use crate::time::Time;

pub const MAX_MESSAGE: usize = 32 << 20;
/// A board that is silent for this long may be waiting for the server to speak first.
const FIRST_WORD: Time = Time::millis(200);
const READ_SIZE: usize = 16 * 1024;
/// The date in replies when virtual time is zero: 2026-01-01.
const EPOCH: Duration = Duration::from_secs(1_767_225_600);

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Nothing has been said since this time.
    Unused(Time),
    LockStep,
    Streaming,
    Closed,
}

pub struct Connection {
    to: SocketAddr,
    mode: Mode,
    has_streamed: bool,
    /// In lock-step each request has a socket to itself, so that a server's idle time-outs, which
    /// follow the wall clock, never show.
    socket: Option<TcpStream>,
    unsent: Vec<u8>,
}

/// How a server's answer ended.
enum Answer {
    Whole(Vec<u8>, Response),
    Broken(Vec<u8>),
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

impl Connection {
    pub(super) fn open(to: SocketAddr, turn: &Turn) -> Option<Self> {
        let mut connection = Self {
            to,
            mode: Mode::Unused(turn.now),
            has_streamed: false,
            socket: None,
            unsent: Vec::new(),
        };
        connection.socket(turn).ok()?;
        Some(connection)
    }

    pub fn has_streamed(&self) -> bool {
        self.has_streamed
    }

    pub fn is_paced(&self, now: Time) -> bool {
        match self.mode {
            Mode::Unused(since) => now >= since + FIRST_WORD,
            mode => mode == Mode::Streaming,
        }
    }

    pub fn release_if_unused(&mut self) {
        if let Mode::Unused(_) = self.mode {
            self.socket = None;
        }
    }

    pub(super) fn forward(&mut self, bytes: &[u8], turn: &mut Turn) -> Result<(), GatewayError> {
        if let Mode::Unused(_) = self.mode {
            self.mode = Mode::LockStep;
            // The server may have gone, or given up on us, since it accepted.
            self.socket.take_if(|socket| !is_quiet(socket));
        }
        self.unsent.extend_from_slice(bytes);
        while self.mode == Mode::LockStep && !self.unsent.is_empty() {
            match http::request(&self.unsent) {
                Parsed::Partial if self.unsent.len() <= MAX_MESSAGE => return Ok(()),
                Parsed::Whole(request) => self.make_request(request, turn)?,
                _ => self.start_streaming(),
            }
        }
        let unsent = std::mem::take(&mut self.unsent);
        if self.mode == Mode::Streaming
            && self
                .socket(turn)
                .and_then(|socket| socket.write_all(&unsent))
                .is_err()
        {
            self.end(ToBoard::Abort, turn);
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, turn: &mut Turn) {
        let half_closed = self.mode == Mode::Streaming
            && self
                .socket
                .as_ref()
                .is_some_and(|socket| socket.shutdown(Shutdown::Write).is_ok());
        if !half_closed {
            self.end(ToBoard::Close, turn);
        }
    }

    pub(super) fn collect(&mut self, turn: &mut Turn) {
        if !self.is_paced(turn.now) {
            return;
        }
        let mut bytes = vec![0; READ_SIZE];
        match self
            .socket(turn)
            .and_then(|socket| without_waiting(socket, |mut socket| socket.read(&mut bytes)))
        {
            Ok(0) => self.end(ToBoard::Close, turn),
            Ok(length) => {
                self.start_streaming();
                bytes.truncate(length);
                turn.answer(ToBoard::Data(bytes));
            }
            Err(error) if is_timeout(&error) => {}
            Err(_) => self.end(ToBoard::Abort, turn),
        }
    }

    fn start_streaming(&mut self) {
        (self.mode, self.has_streamed) = (Mode::Streaming, true);
    }

    fn end(&mut self, how: ToBoard, turn: &mut Turn) {
        if std::mem::replace(&mut self.mode, Mode::Closed) != Mode::Closed {
            self.socket = None;
            turn.answer(how);
        }
    }

    fn socket(&mut self, turn: &Turn) -> io::Result<&mut TcpStream> {
        let socket = match self.socket.take() {
            Some(socket) => socket,
            None => {
                let socket = TcpStream::connect_timeout(&self.to, turn.network.reply_timeout)?;
                socket.set_nodelay(true)?;
                socket.set_write_timeout(Some(turn.network.reply_timeout))?;
                socket
            }
        };
        Ok(self.socket.insert(socket))
    }

    fn make_request(&mut self, request: Request, turn: &mut Turn) -> Result<(), GatewayError> {
        let mut bytes: Vec<u8> = self.unsent.drain(..request.length).collect();
        if let Some(header) = &turn.network.clock_header {
            bytes = http::set_header(&bytes, header, &turn.now.as_millis().to_string(), true);
        }
        if request.is_dialogue
            || turn
                .network
                .paced
                .iter()
                .any(|path| request.path.starts_with(path))
        {
            self.unsent.splice(..0, bytes);
            self.start_streaming();
            return Ok(());
        }
        let answer = self.exchange(&bytes, &request, turn)?;
        self.socket = None;
        let mut status = None;
        match answer {
            Answer::Whole(reply, response) => {
                // The wall clock must not reach the firmware.
                let date = httpdate::fmt_http_date(UNIX_EPOCH + EPOCH + turn.now.into());
                turn.answer(ToBoard::Data(http::set_header(
                    &reply[..response.length],
                    "Date",
                    &date,
                    false,
                )));
                status = Some(response.status);
                if request.closes || response.closes {
                    self.end(ToBoard::Close, turn);
                }
            }
            Answer::Broken(reply) if reply.is_empty() => self.end(ToBoard::Abort, turn),
            Answer::Broken(reply) => {
                turn.answer(ToBoard::Data(reply));
                self.end(ToBoard::Close, turn);
            }
        }
        turn.report(EventKind::Request {
            method: request.method,
            path: request.path,
            status,
        });
        Ok(())
    }

    fn exchange(
        &mut self,
        bytes: &[u8],
        request: &Request,
        turn: &Turn,
    ) -> Result<Answer, GatewayError> {
        let (timeout, started) = (turn.network.reply_timeout, Instant::now());
        let name = || format!("{} {}", request.method, request.path);
        let silent = || GatewayError::Silent {
            request: name(),
            timeout,
        };
        let Ok(socket) = self.socket(turn) else {
            return Ok(Answer::Broken(Vec::new()));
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
        Err(GatewayError::Endless { request: name() })
    }
}

fn without_waiting<T>(
    socket: &TcpStream,
    act: impl FnOnce(&TcpStream) -> io::Result<T>,
) -> io::Result<T> {
    socket.set_nonblocking(true)?;
    let result = act(socket);
    socket.set_nonblocking(false)?;
    result
}

/// Open, and with nothing to read.
fn is_quiet(socket: &TcpStream) -> bool {
    without_waiting(socket, |socket| socket.peek(&mut [0])).is_err_and(|error| is_timeout(&error))
}
