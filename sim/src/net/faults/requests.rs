//! Requests that never arrive, and replies that come late, in part or never.

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::Scope;
use crate::fault::{Affected, RequestFault};
use crate::net::{FromBoard, LATENCY, Message, ToBoard};
use crate::random::Random;
use crate::time::Time;

/// A slow reply comes in this many pieces.
const PIECES: usize = 4;
const HEAD_END: &[u8] = b"\r\n\r\n";
/// Enough for a request's first line.
const MAX_LINE: usize = 2048;

#[derive(Clone, Debug)]
struct Rule {
    fault: RequestFault,
    affected: Affected,
    path: Option<String>,
    scope: Scope,
}

#[derive(Clone, Debug, Default)]
struct Connection {
    place: String,
    /// The board has spoken, and has had no answer.
    is_asking: bool,
    /// What awaits the reply, and the random numbers for it.
    fault: Option<(RequestFault, Random)>,
    /// Nothing may overtake a slow reply.
    busy_until: Time,
}

#[derive(Clone, Debug)]
pub struct Requests {
    rules: Vec<Rule>,
    /// By connection.
    connections: BTreeMap<u64, Connection>,
    random: Random,
}

/// What becomes of a message for the gateway.
#[derive(Debug, Default, PartialEq)]
pub struct Interception {
    /// What the board gets at once, in the server's place.
    pub answers: Vec<Message<ToBoard>>,
    /// For the account of the run.
    pub warning: Option<String>,
}

impl Requests {
    pub(super) fn new(random: Random) -> Self {
        Self {
            rules: Vec::new(),
            connections: BTreeMap::new(),
            random,
        }
    }

    pub(super) fn add(
        &mut self,
        fault: RequestFault,
        affected: Affected,
        path: Option<String>,
        scope: Scope,
    ) {
        let is_same = |rule: &Rule| {
            discriminant(&rule.fault) == discriminant(&fault)
                && rule.path == path
                && rule.scope == scope
        };
        self.rules.retain(|rule| !is_same(rule));
        self.rules.push(Rule {
            fault,
            affected,
            path,
            scope,
        });
    }

    pub(super) fn clear(&mut self) {
        self.rules.clear();
    }

    /// A request that must not reach the server becomes the news that its connection is gone.
    pub fn send(&mut self, message: &mut Message<FromBoard>) -> Interception {
        let bytes = match &message.body {
            FromBoard::Data(bytes) => bytes,
            FromBoard::Connect(remote) => {
                let state = self.connections.entry(message.connection).or_default();
                state.place.clone_from(&remote.label);
                return Interception::default();
            }
            FromBoard::Gone | FromBoard::Abandoned => {
                self.connections.remove(&message.connection);
                return Interception::default();
            }
            _ => return Interception::default(),
        };
        let state = self.connections.entry(message.connection).or_default();
        if std::mem::replace(&mut state.is_asking, true) || self.rules.is_empty() {
            return Interception::default();
        }
        let line = request_line(bytes);
        let Some(fault) = draw(
            &mut self.rules,
            &state.place,
            line.map(|(_, path)| path),
            &mut self.random,
        ) else {
            return Interception::default();
        };
        let request = line.map_or("a message".to_owned(), |(method, path)| {
            format!("{method} {}", path.escape_debug())
        });
        let (warning, answers) = match fault {
            RequestFault::Reset => ("reset the connection of".into(), vec![ToBoard::Abort]),
            RequestFault::Error(status) => (
                format!("gave status {status} to"),
                vec![ToBoard::Data(error_reply(status)), ToBoard::Close],
            ),
            RequestFault::Lost => ("lost the reply to".into(), Vec::new()),
            RequestFault::CutOff => ("cut off the reply to".into(), Vec::new()),
            RequestFault::Slow(_) => ("slowed the reply to".into(), Vec::new()),
        };
        state.fault = Some((fault, self.random.fork()));
        if !answers.is_empty() {
            message.body = FromBoard::Gone;
        }
        let (at, connection) = (message.at + LATENCY, message.connection);
        let answer = |body| Message {
            at,
            connection,
            body,
        };
        Interception {
            answers: answers.into_iter().map(answer).collect(),
            warning: Some(format!("a fault {warning} {request}")),
        }
    }

    /// What the board gets of a message from the gateway.
    pub fn receive(&mut self, message: Message<ToBoard>) -> Vec<Message<ToBoard>> {
        let connection = message.connection;
        let state = self.connections.get_mut(&connection);
        let Some(state) = state.filter(|_| !matches!(message.body, ToBoard::Datagram(..))) else {
            return vec![message];
        };
        let start = message.at.max(state.busy_until);
        let timed = |at, body| Message {
            at,
            connection,
            body,
        };
        match (state.fault.take(), message.body) {
            (Some((RequestFault::Slow(time), _)), ToBoard::Data(bytes)) => {
                let pieces = bytes.chunks(bytes.len().div_ceil(PIECES).max(1));
                let gap = Time(Time::from(time).0 / pieces.len().max(1) as u64);
                state.is_asking = false;
                state.busy_until = start + time.into();
                let piece = |(piece, number): (&[u8], u64)| {
                    timed(start + gap * number, ToBoard::Data(piece.to_vec()))
                };
                pieces.zip(1..).map(piece).collect()
            }
            (Some((RequestFault::CutOff, mut random)), ToBoard::Data(mut bytes)) => {
                bytes.truncate(cut_point(&bytes, &mut random));
                state.fault = Some((RequestFault::Lost, random));
                vec![
                    timed(start, ToBoard::Data(bytes)),
                    timed(start, ToBoard::Close),
                ]
            }
            (None | Some((RequestFault::Slow(_) | RequestFault::CutOff, _)), body) => {
                state.is_asking = false;
                vec![timed(start, body)]
            }
            (silencing, _) => {
                state.fault = silencing;
                Vec::new()
            }
        }
    }
}

/// The first rule that takes this request. Only an HTTP request has a path.
fn draw(
    rules: &mut [Rule],
    place: &str,
    path: Option<&str>,
    random: &mut Random,
) -> Option<RequestFault> {
    rules.iter_mut().find_map(|rule| {
        let applies = match (path, &rule.path) {
            (Some(path), Some(start)) => path.starts_with(start),
            (Some(_), None) => true,
            (None, start) => start.is_none() && !matches!(rule.fault, RequestFault::Error(_)),
        };
        (applies && rule.scope.has(place) && rule.affected.takes_next(random)).then_some(rule.fault)
    })
}

/// The method and as much of the path as has come, if this begins an HTTP request.
fn request_line(bytes: &[u8]) -> Option<(&str, &str)> {
    let mut words = bytes[..bytes.len().min(MAX_LINE)].split(u8::is_ascii_whitespace);
    let (method, path) = (words.next()?, words.next().unwrap_or_default());
    let is_http = method.len() >= 3 && method.iter().all(u8::is_ascii_uppercase);
    (is_http && path.first().is_none_or(|&first| first == b'/'))
        .then_some((str::from_utf8(method).ok()?, str::from_utf8(path).ok()?))
}

/// Mostly within the body, where a reply that is cut off looks most like a whole one.
fn cut_point(reply: &[u8], random: &mut Random) -> usize {
    let last = reply.len().saturating_sub(1);
    let head = reply.windows(HEAD_END.len()).position(|at| at == HEAD_END);
    let body = head.map(|at| at + HEAD_END.len());
    let first = body.filter(|&body| body <= last && random.chance(0.75));
    random.between(first.unwrap_or(0) as u64, last as u64) as usize
}

fn error_reply(status: u16) -> Vec<u8> {
    let body = "The server has failed.\n";
    let head = "Content-Type: text/plain\r\nConnection: close";
    let length = body.len();
    format!("HTTP/1.1 {status} Error\r\n{head}\r\nContent-Length: {length}\r\n\r\n{body}").into()
}
