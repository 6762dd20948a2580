//! Requests to the server in a board's firmware.

use shakedown_http::{self as http, Parsed};
use shakedown_sim::SocketState;

use super::Deadline;
use super::socket::{Socket, address_of, ending};
use crate::diagnostics::{Outcome, Problem, Stop, counted};
use crate::input::limits;
use crate::services::server::{HttpReply, Request};
use crate::testbed::request::Authority;
use crate::testbed::{Board, HttpRequest, Kind, Operation, Result};

const DEFAULT_PORT: u16 = 80;
const SHOWN_CHARS: usize = 200;

/// A reply, and its connection with what has come after the reply.
pub(super) struct Answer {
    pub reply: HttpReply,
    pub socket: Socket,
    pub rest: Vec<u8>,
}

impl Board<'_> {
    /// Sends a request to the firmware's own server, checks the reply, and returns its body. Time
    /// passes meanwhile. With a time-out, it asks again until the reply is right.
    #[track_caller]
    pub fn http(&mut self, request: &HttpRequest) -> Result<String> {
        self.http_reply(request).map(|reply| reply.body)
    }

    /// The same, but it returns the whole reply.
    #[track_caller]
    pub fn http_reply(&mut self, request: &HttpRequest) -> Result<HttpReply> {
        self.operation.call(Kind::Expect, |operation| {
            let first = request.prepare(&operation.testbed.rig.secrets)?;
            operation.retry(|operation, deadline| {
                let reply = request.exchange(&first, |authority, next| {
                    let answer = operation.ask_board(request, authority, next, deadline)?;
                    answer.socket.close(operation.device());
                    Ok(answer.reply)
                })?;
                request.judge(&reply).map_err(Stop::Unmet)?;
                Ok(reply)
            })
        })
    }
}

impl Operation<'_> {
    /// Makes one request on a new connection. A failure is blamed on `origin`.
    pub(super) fn ask_board(
        &mut self,
        origin: &HttpRequest,
        authority: &Authority,
        request: &Request,
        deadline: &mut Deadline,
    ) -> Outcome<Answer> {
        // The request may be one that restarts the board.
        self.testbed.rig.note_input_to_all();
        request.disclose_to(&self.testbed.rig.secrets);
        let answer = self.connect_and_ask(authority, request, deadline);
        answer.map_err(|stop| match stop {
            Stop::Unmet(Problem {
                message, details, ..
            }) => Stop::Unmet(Problem {
                details,
                ..origin.problem(message)
            }),
            other => other,
        })
    }

    fn connect_and_ask(
        &mut self,
        Authority { host, port }: &Authority,
        request: &Request,
        deadline: &mut Deadline,
    ) -> Outcome<Answer> {
        let mut host = match host {
            Some(name) => self.resolve(name, deadline).map(|()| name.clone())?,
            None => address_of(self.device())?.to_string(),
        };
        let port = port.unwrap_or(DEFAULT_PORT);
        host.extend((port != DEFAULT_PORT).then(|| format!(":{port}")));
        let mut socket = Socket::connect(self.device(), port)?;
        let mut shown = request.clone();
        shown.path = format!("http://{host}{}", request.path);
        let bytes = encode(request, host);
        let outcome = self.transfer(&mut socket, &bytes, &request.method, deadline);
        let (now, reply) = (self.now(), outcome.as_ref().ok().map(|(reply, _)| reply));
        reply.inspect(|reply| reply.disclose_to(&self.testbed.rig.secrets));
        (self.testbed.trace.iter_mut()).for_each(|it| it.note_own_request(now, &shown, reply));
        match outcome {
            Ok((reply, rest)) => Ok(Answer {
                reply,
                socket,
                rest,
            }),
            Err(stop) => {
                socket.close(self.device());
                Err(stop.map_problem(|it| it.with("the request went to", shown.path)))
            }
        }
    }

    /// Sends all, unless the reply comes earlier. Also returns what follows the reply.
    fn transfer(
        &mut self,
        socket: &mut Socket,
        bytes: &[u8],
        method: &str,
        deadline: &mut Deadline,
    ) -> Outcome<(HttpReply, Vec<u8>)> {
        let (mut sent, mut taken, mut received) = (0, 0, Vec::new());
        loop {
            let known = received.len();
            let state = socket.receive(self.device(), &mut received);
            if (received.len() > known || state == SocketState::Closed)
                && let Some(whole) = read(&mut received, method, state == SocketState::Closed)?
            {
                return Ok(whole);
            }
            let shortfall = |taken| match received.len() {
                0 if state == SocketState::Connecting => "the board did not answer".to_owned(),
                0 if taken < bytes.len() => {
                    format!(
                        "the board took only {taken} of the request's {} bytes",
                        bytes.len()
                    )
                }
                0 => "the board did not reply".to_owned(),
                some => format!("the reply, {} so far, did not end", counted(some, "byte")),
            };
            match ending(state) {
                None => sent += socket.send(self.device(), &bytes[sent..]),
                Some(why) if state == SocketState::Refused => return Problem::new(why).unmet(),
                Some(why) => {
                    return Problem::new(why)
                        .with("until then", shortfall(taken))
                        .unmet();
                }
            }
            let acknowledged = sent.saturating_sub(socket.unacknowledged(self.device()));
            if acknowledged > taken {
                taken = acknowledged;
                deadline.renew(self.now());
            }
            deadline.tick(self, || shortfall(taken))?;
        }
    }
}

fn encode(request: &Request, host: String) -> Vec<u8> {
    let mut defaults = vec![("Host", host), ("Connection", "close".to_owned())];
    let length = ("Content-Length", request.body().len().to_string());
    defaults.extend(request.has_body().then_some(length));
    let mut head = format!("{} {} HTTP/1.1\r\n", request.method, request.path);
    for (name, value) in request.headers_with(&defaults) {
        head += &format!("{name}: {value}\r\n");
    }
    [head.as_bytes(), b"\r\n", request.body()].concat()
}

/// The reply, once it is whole, and what follows it.
fn read(
    received: &mut Vec<u8>,
    method: &str,
    ended: bool,
) -> Outcome<Option<(HttpReply, Vec<u8>)>> {
    let unmet = |why: String| Stop::Unmet(Problem::new(why));
    limits::MESSAGE.check(received.len()).map_err(unmet)?;
    match http::reply(received, method, ended) {
        Parsed::Partial => Ok(None),
        Parsed::NotHttp => Problem::new("the board's answer is not HTTP")
            .with(
                "it starts with",
                String::from_iter(received.escape_ascii().take(SHOWN_CHARS).map(char::from)),
            )
            .unmet(),
        Parsed::Whole(it) => {
            let reply = HttpReply::new(it.status, it.headers, &it.body).map_err(unmet)?;
            Ok(Some((reply, received.split_off(it.length))))
        }
    }
}
