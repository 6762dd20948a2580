//! The host's side of one connection.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::time::UNIX_EPOCH;

use super::inbox::Inbox;
use super::lock_step::{self, Answer, MAX_MESSAGE};
use super::sockets::{self, READ_SIZE, is_quiet, is_timeout, without_waiting};
use super::{Context, Exchange, GatewayError};
use crate::event::EventKind;
use crate::net::{Route, RouteOptions, ToBoard};
use crate::time::Time;
use shakedown_http::{self as http, Parsed, Request};

/// A board that is silent for this long may be waiting for the server.
const FIRST_WORD: Time = Time::millis(200);
/// A long poll's reply that grows beyond this is taken for a stream without end.
const MAX_POLLED: usize = 256 * 1024;
/// How a TLS handshake begins.
const TLS_HANDSHAKE: &[u8] = b"\x16\x03";

#[derive(PartialEq)]
enum Mode {
    /// Nothing has been said since this time.
    Unused(Time),
    /// What was said at this time is too little to tell whether it is HTTP.
    Undecided(Time),
    /// The board has been silent for long, and may be waiting for a greeting.
    Waiting,
    LockStep,
    /// A request under `paced`, and its reply so far.
    Polling(Request, Vec<u8>),
    Streaming,
    /// The host has finished, and may still listen.
    Draining,
    /// The board went away before anything had passed.
    Abandoned,
    Closed,
}

pub struct Connection {
    to: SocketAddr,
    options: RouteOptions,
    mode: Mode,
    has_streamed: bool,
    /// Whether it has carried what differs from run to run.
    is_random: bool,
    /// Whether the board has gone without a word.
    is_abandoned: bool,
    /// Whether the head of an HTTP reply is to come first.
    awaits_head: bool,
    inbox: Inbox,
    /// In lock-step each request has a socket to itself, so that a server's idle time-outs, which
    /// follow the wall clock, never show.
    socket: Option<TcpStream>,
    unsent: Vec<u8>,
}

impl Connection {
    fn new(to: SocketAddr, options: RouteOptions, mode: Mode) -> Self {
        Self {
            to,
            options,
            mode,
            has_streamed: false,
            is_random: false,
            is_abandoned: false,
            awaits_head: false,
            inbox: Inbox::default(),
            socket: None,
            unsent: Vec::new(),
        }
    }

    pub(super) fn open(route: &Route, cx: &Context) -> Option<Self> {
        let mut connection = Self::new(route.to, route.options.clone(), Mode::Unused(cx.now));
        connection.socket(cx).ok()?;
        Some(connection)
    }

    /// One that the host has opened.
    pub(super) fn accept(socket: TcpStream, options: RouteOptions) -> io::Result<Self> {
        let socket = sockets::prepare(socket, options.reply_timeout)?;
        let mut connection = Self::new(socket.peer_addr()?, options, Mode::Streaming);
        (connection.socket, connection.has_streamed) = (Some(socket), true);
        Ok(connection)
    }

    pub fn has_streamed(&self) -> bool {
        self.has_streamed
    }

    /// Whether another run might go otherwise.
    pub fn may_differ(&self) -> bool {
        self.is_random || self.has_streamed && !self.options.in_lock_step
    }

    pub fn is_paced(&self, now: Time) -> bool {
        match self.mode {
            _ if self.options.in_lock_step => false,
            Mode::Unused(since) | Mode::Undecided(since) => now >= since + FIRST_WORD,
            Mode::Waiting | Mode::Polling(..) | Mode::Streaming => true,
            Mode::LockStep | Mode::Draining | Mode::Abandoned | Mode::Closed => false,
        }
    }

    /// Whether the host may send something in lock-step.
    pub fn listens(&self) -> bool {
        self.options.in_lock_step && matches!(self.mode, Mode::Waiting | Mode::Streaming)
    }

    pub fn is_live_mqtt(&self) -> bool {
        self.options.is_mqtt && self.mode == Mode::Streaming && !self.is_abandoned
    }

    pub fn next_timer(&self) -> Time {
        match self.mode {
            _ if !self.options.in_lock_step => Time::NEVER,
            Mode::Unused(since) | Mode::Undecided(since) => since + FIRST_WORD,
            Mode::Streaming if !self.is_abandoned => self.inbox.next_timer(),
            _ => Time::NEVER,
        }
    }

    pub(super) fn fire_timer(&mut self, has_room: bool, cx: &mut Context) {
        match self.mode {
            _ if self.next_timer() > cx.now => {}
            Mode::Unused(_) => match self.socket(cx) {
                Ok(_) => self.mode = Mode::Waiting,
                Err(_) => self.end(ToBoard::Abort, cx),
            },
            Mode::Undecided(_) => {
                self.start_streaming();
                self.flush(cx);
            }
            _ => self.inbox.resume(has_room, cx.now),
        }
    }

    /// Reads what has come in lock-step, and tells whether anything has.
    pub fn read(&mut self) -> bool {
        let socket = self.socket.as_ref().filter(|_| self.listens());
        socket.is_some_and(|socket| self.inbox.fill(socket))
    }

    /// Gives the board what has been read.
    pub(super) fn pass_on(&mut self, cx: &mut Context) {
        let (bytes, end) = self.inbox.take(cx.now);
        if !bytes.is_empty() {
            self.hear(Ok(&bytes), cx);
        }
        if let Some(end) = end {
            self.hear(end.map(|()| &[][..]), cx);
        }
    }

    fn is_unused(&self) -> bool {
        matches!(
            self.mode,
            Mode::Unused(_) | Mode::Undecided(_) | Mode::Waiting
        )
    }

    /// Tells whether the connection is still needed.
    pub fn release_if_unused(&mut self) -> bool {
        if self.is_unused() {
            self.socket = None;
        }
        self.mode != Mode::Abandoned
    }

    /// Tells whether there is a socket to keep open. One that was paced stays so, and the server's
    /// time-outs then fall at the right virtual time.
    pub fn abandon(&mut self) -> bool {
        self.is_abandoned = true;
        if self.is_unused() {
            self.mode = Mode::Abandoned;
        }
        self.socket.is_some() && self.mode != Mode::LockStep
    }

    pub(super) fn forward(&mut self, bytes: &[u8], cx: &mut Context) -> Result<(), GatewayError> {
        self.unsent.extend_from_slice(bytes);
        match self.mode {
            _ if self.is_unused() => self.decide(cx.now),
            // A request that does not wait for the reply before it.
            Mode::Polling(..) => self.start_streaming(),
            _ => {}
        }
        while self.mode == Mode::LockStep && !self.unsent.is_empty() {
            match http::request(&self.unsent) {
                Parsed::Partial if self.unsent.len() <= MAX_MESSAGE => break,
                Parsed::Whole(request) => self.make_request(request, cx)?,
                _ => self.start_streaming(),
            }
        }
        self.flush(cx);
        Ok(())
    }

    pub(super) fn finish(&mut self, cx: &mut Context) {
        if let Mode::Undecided(_) = self.mode {
            self.start_streaming();
            self.flush(cx);
        }
        let shut = |socket: &TcpStream| socket.shutdown(Shutdown::Write).is_ok();
        let awaits_more = matches!(self.mode, Mode::Streaming | Mode::Polling(..));
        if !awaits_more || !self.socket.as_ref().is_some_and(shut) {
            self.end(ToBoard::Close, cx);
        }
    }

    pub(super) fn collect(&mut self, cx: &mut Context) {
        if !self.is_paced(cx.now) {
            return;
        }
        if let Mode::Undecided(_) = self.mode {
            self.start_streaming();
            return self.flush(cx);
        }
        let mut bytes = vec![0; READ_SIZE];
        let read = |mut socket: &TcpStream| socket.read(&mut bytes);
        let length = (self.socket(cx)).and_then(|socket| without_waiting(socket, read));
        self.hear(length.map(|length| &bytes[..length]), cx);
    }

    /// No bytes mean that the host has closed.
    fn hear(&mut self, read: io::Result<&[u8]>, cx: &mut Context) {
        match read {
            Ok([]) if self.mode == Mode::Streaming => {
                self.mode = Mode::Draining;
                cx.answer(ToBoard::Close);
            }
            Ok([]) => {
                self.follow_poll(&[], cx);
                self.end(ToBoard::Close, cx);
            }
            Ok(bytes) => {
                if self.is_unused() {
                    self.start_streaming();
                }
                self.keep([&[], bytes], cx);
                let has_head = std::mem::take(&mut self.awaits_head)
                    && bytes.windows(4).any(|it| it == b"\r\n\r\n");
                cx.answer(ToBoard::Data(match has_head {
                    true => dated(bytes, cx),
                    false => bytes.to_vec(),
                }));
                self.follow_poll(bytes, cx);
            }
            Err(error) if is_timeout(&error) => {}
            Err(_) => self.end(ToBoard::Abort, cx),
        }
    }

    /// Tells the protocol by the board's first words.
    fn decide(&mut self, now: Time) {
        self.is_random = self.unsent.starts_with(TLS_HANDSHAKE);
        let words = self.unsent.trim_ascii_start();
        let mut method = words.iter().take_while(|&&byte| byte != b' ');
        let is_method = method.all(|byte| byte.is_ascii_uppercase() || *byte == b'-');
        if !is_method || http::request(&self.unsent) == Parsed::NotHttp {
            self.start_streaming();
        } else if !words.contains(&b'\n') && self.unsent.len() <= READ_SIZE {
            self.mode = Mode::Undecided(now);
        } else {
            self.mode = Mode::LockStep;
            // The server may have gone, or given up on us, since it accepted.
            self.socket.take_if(|socket| !is_quiet(socket));
        }
    }

    /// Goes back to lock-step once a long poll has its reply. No bytes mean that the server closed.
    fn follow_poll(&mut self, bytes: &[u8], cx: &mut Context) {
        let Mode::Polling(request, reply) = &mut self.mode else {
            return;
        };
        reply.extend_from_slice(bytes);
        match http::response(reply, &request.method, bytes.is_empty()) {
            Parsed::Whole(response) => {
                let closes = request.closes || response.closes;
                report(request, Some(response.status), cx);
                (self.mode, self.socket) = (Mode::LockStep, None);
                if closes {
                    self.end(ToBoard::Close, cx);
                }
            }
            Parsed::Partial if reply.len() <= MAX_POLLED => {}
            _ => self.start_streaming(),
        }
    }

    /// Passes on what the board has sent, unless it is part of a request.
    fn flush(&mut self, cx: &mut Context) {
        if let Mode::Undecided(_) | Mode::LockStep = self.mode {
            return;
        }
        let unsent = std::mem::take(&mut self.unsent);
        if self.mode != Mode::Closed
            && self
                .socket(cx)
                .and_then(|socket| socket.write_all(&unsent))
                .is_err()
        {
            self.end(ToBoard::Abort, cx);
        }
        if !unsent.is_empty() {
            self.keep([&unsent, &[]], cx);
        }
    }

    fn keep(&self, bytes: [&[u8]; 2], cx: &mut Context) {
        let piece = |socket| Exchange::piece(socket, cx.now.into(), bytes);
        let piece = self.socket.as_ref().and_then(piece);
        cx.delivery.exchanges.extend(piece);
    }

    fn start_streaming(&mut self) {
        (self.mode, self.has_streamed) = (Mode::Streaming, true);
    }

    fn end(&mut self, how: ToBoard, cx: &mut Context) {
        if std::mem::replace(&mut self.mode, Mode::Closed) != Mode::Closed {
            self.socket = None;
            cx.answer(how);
        }
    }

    fn socket(&mut self, cx: &Context) -> io::Result<&mut TcpStream> {
        let socket = match self.socket.take() {
            Some(socket) => socket,
            None => {
                let socket = sockets::connect(self.to, self.options.reply_timeout)?;
                if let Some(host) = &cx.network.host {
                    host.board_connects(socket.local_addr()?);
                }
                socket
            }
        };
        Ok(self.socket.insert(socket))
    }

    fn make_request(&mut self, request: Request, cx: &mut Context) -> Result<(), GatewayError> {
        let mut bytes: Vec<u8> = self.unsent.drain(..request.length).collect();
        if let Some(header) = &self.options.clock_header {
            bytes = http::set_header(&bytes, header, &cx.now.as_millis().to_string());
        }
        let is_long_poll = self
            .options
            .paced
            .iter()
            .any(|path| request.path.starts_with(path));
        if request.has_handshake || is_long_poll {
            self.start_streaming();
            self.awaits_head = true;
            // A long poll ends on the server's own timer.
            self.options.in_lock_step &= !is_long_poll;
            if !request.has_handshake && self.unsent.is_empty() {
                self.mode = Mode::Polling(request, Vec::new());
            }
            self.unsent.splice(..0, bytes);
            return Ok(());
        }
        let options = self.options.clone();
        let answer = match self.socket(cx) {
            Ok(socket) => {
                let answer = lock_step::exchange(socket, &bytes, &request, &options)?;
                let exchange = Exchange::new(self.to, cx.now.into(), &bytes, &answer);
                cx.delivery.exchanges.push(exchange);
                answer
            }
            Err(_) => Answer::Broken(Vec::new()),
        };
        self.socket = None;
        let mut status = None;
        match answer {
            Answer::Whole(reply, response) => {
                cx.answer(ToBoard::Data(dated(&reply[..response.length], cx)));
                status = Some(response.status);
                if request.closes || response.closes {
                    self.end(ToBoard::Close, cx);
                }
            }
            Answer::Broken(reply) if reply.is_empty() => self.end(ToBoard::Abort, cx),
            Answer::Broken(reply) => {
                cx.answer(ToBoard::Data(reply));
                self.end(ToBoard::Close, cx);
            }
        }
        report(&request, status, cx);
        Ok(())
    }
}

/// The wall clock must not reach the firmware.
fn dated(reply: &[u8], cx: &Context) -> Vec<u8> {
    let date = UNIX_EPOCH + cx.network.start_time + cx.now.into();
    http::set_date(reply, &httpdate::fmt_http_date(date))
}

fn report(request: &Request, status: Option<u16>, cx: &mut Context) {
    let (method, path) = (request.method.clone(), request.path.clone());
    cx.report(EventKind::Request {
        method,
        path,
        status,
    });
}
