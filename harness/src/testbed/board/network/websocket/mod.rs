//! A WebSocket to the server in a board's firmware.

mod codec;

use std::collections::VecDeque;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value as Json;
use shakedown_http::SWITCHING_PROTOCOLS;
use tungstenite::handshake::derive_accept_key;
use tungstenite::protocol::frame::coding::Data;

use super::TICK;
use super::socket::{Socket, ending};
use crate::devices::Device;
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Diagnostic, Outcome, Problem, Stop, counted, printable};
use crate::input::limits;
use crate::screen::text::words;
use crate::testbed::json::fits;
use crate::testbed::operation::Poll;
use crate::testbed::pattern::Needle;
use crate::testbed::{Board, HttpRequest, Kind, Operation, Pattern, Result, Testbed};
use codec::Codec;

/// Sixteen bytes in Base64. They are always the same, so that a run repeats.
const KEY: &str = "c2hha2Vkb3duIGNsaWVudA==";
/// How long a board has to agree that the WebSocket is closed.
const CLOSING: Duration = Duration::from_secs(1);
const SHOWN_MESSAGES: usize = 5;

pub struct WebSocket {
    /// Until it has ended.
    socket: Option<Socket>,
    codec: Codec,
    /// Those since the last match.
    messages: VecDeque<Vec<u8>>,
    /// How many have come before those.
    passed: usize,
}

impl WebSocket {
    /// Passes on what is waiting, either way.
    fn tend(&mut self, device: &mut dyn Device, secrets: &Secrets) {
        let Some(mut socket) = self.socket.take() else {
            return;
        };
        let mut received = Vec::new();
        let state = socket.receive(device, &mut received);
        self.take_in(&received, secrets);
        let sent = socket.send(device, &self.codec.outgoing);
        self.codec.outgoing.drain(..sent);
        match &mut self.codec.ending {
            why @ None => (*why, self.socket) = (ending(state).map(String::from), Some(socket)),
            Some(_) if ending(state).is_none() && socket.unacknowledged(device) > 0 => {
                self.socket = Some(socket)
            }
            Some(_) => socket.close(device),
        }
    }

    fn take_in(&mut self, bytes: &[u8], secrets: &Secrets) {
        for message in self.codec.receive(bytes) {
            secrets.overhear(&message);
            self.messages.push_back(message);
        }
        self.pass_over((self.messages.len()).saturating_sub(limits::UNREAD_MESSAGES.most));
    }

    fn pass_over(&mut self, count: usize) {
        self.messages.drain(..count);
        self.passed += count;
    }
}

impl Testbed {
    /// So that pings are answered, whatever the test is doing.
    pub(in crate::testbed) fn tend_websockets(&mut self) {
        for (board, websocket) in &mut self.websockets {
            websocket.tend(self.rig.bench.device(*board), &self.rig.secrets);
        }
    }
}

impl Board<'_> {
    /// Opens a WebSocket to the firmware's server, with the path, host, port and headers of
    /// `request`. It tries until its time-out. One that was open is closed.
    #[track_caller]
    pub fn ws_open(&mut self, request: &HttpRequest) -> Result {
        self.operation.call(Kind::Input, |operation| {
            let request = (request.clone())
                .header("Connection", "Upgrade")
                .header("Upgrade", "websocket")
                .header("Sec-WebSocket-Version", "13")
                .header("Sec-WebSocket-Key", KEY)
                .expect_status(SWITCHING_PROTOCOLS)
                .expect_header("Sec-WebSocket-Accept", &derive_accept_key(KEY.as_bytes()));
            let upgrade = request.prepare(&operation.testbed.rig.secrets)?;
            if operation.websocket().is_ok() {
                operation.ws_close()?;
            }
            let answer = operation.retry(|operation, deadline| {
                let answer =
                    operation.ask_board(&request, &request.authority, &upgrade, deadline)?;
                let Err(problem) = request.judge(&answer.reply) else {
                    return Ok(answer);
                };
                answer.socket.close(operation.device());
                problem.unmet()
            })?;
            let mut websocket = WebSocket {
                socket: Some(answer.socket),
                codec: Codec::new(),
                messages: VecDeque::new(),
                passed: 0,
            };
            websocket.take_in(&answer.rest, &operation.testbed.rig.secrets);
            (operation.testbed.websockets).insert(operation.board, websocket);
            Ok(())
        })
    }

    /// Sends a text message on that WebSocket.
    #[track_caller]
    pub fn ws_send(&mut self, text: &str) -> Result {
        (self.operation).call(Kind::Input, |it| {
            it.send_message(Data::Text, text.as_bytes())
        })
    }

    /// Sends a binary message on that WebSocket.
    #[track_caller]
    pub fn ws_send_bytes(&mut self, bytes: &[u8]) -> Result {
        (self.operation).call(Kind::Input, |it| it.send_message(Data::Binary, bytes))
    }

    /// Waits for a message that has this, after the last one that matched, and returns it.
    #[track_caller]
    pub fn wait_ws(&mut self, pattern: impl Into<Pattern>) -> Result<String> {
        self.operation.call(Kind::Wait, |operation| {
            let pattern = pattern.into();
            pattern.check()?;
            operation.wait_for_message(&pattern, |message| match &pattern.0 {
                Needle::Text(text) => words::find(message, text, 0, true).is_some(),
                Needle::Regex(regex) => regex.is_match(message),
            })
        })
    }

    /// The same for a message that is JSON and has all of this, as in
    /// [`expect_json`](HttpRequest::expect_json).
    #[track_caller]
    pub fn wait_ws_json(&mut self, expected: impl Serialize) -> Result<String> {
        self.operation.call(Kind::Wait, |operation| {
            let expected = serde_json::to_value(expected);
            let expected = expected.map_err(|why| Diagnostic::new(why.to_string()))?;
            if expected == Json::Object(Default::default()) {
                return Err(
                    Diagnostic::new("any JSON object has an empty one: give it a key").into(),
                );
            }
            operation.wait_for_message(&expected, |message| {
                serde_json::from_slice(message)
                    .is_ok_and(|it| fits(&expected, Some(&it), "").is_ok())
            })
        })
    }

    /// Closes that WebSocket, and gives the board a moment to agree.
    #[track_caller]
    pub fn ws_close(&mut self) -> Result {
        (self.operation).call(Kind::Input, |it| it.ws_close())
    }
}

impl Operation<'_> {
    fn websocket(&mut self) -> Outcome<&mut WebSocket> {
        self.testbed.tend_websockets();
        let websocket = self.testbed.websockets.get_mut(&self.board);
        websocket.ok_or_else(|| Stop::Failed(Problem::new("no WebSocket to the board is open")))
    }

    fn send_message(&mut self, data: Data, payload: &[u8]) -> Outcome {
        limits::MESSAGE
            .check(payload.len())
            .map_err(Diagnostic::new)?;
        self.testbed.rig.secrets.overhear(payload);
        self.testbed.rig.note_input_to_all();
        self.websocket()?.codec.send(data, payload);
        self.wait(Poll::Every(TICK), |operation| {
            let codec = &operation.websocket()?.codec;
            match &codec.ending {
                Some(why) => Err(Stop::Failed(Problem::new(format!("cannot send: {why}")))),
                None if codec.outgoing.is_empty() => Ok(()),
                None => Problem::new("the board did not take the whole message").unmet(),
            }
        })
    }

    fn wait_for_message(
        &mut self,
        wanted: &dyn std::fmt::Display,
        matches: impl Fn(&[u8]) -> bool,
    ) -> Outcome<String> {
        let (mut found, mut searched) = (String::new(), 0_usize);
        self.wait(Poll::Every(TICK), |operation| {
            let websocket = operation.websocket()?;
            let (messages, passed) = (&websocket.messages, websocket.passed);
            let start = std::mem::replace(&mut searched, passed + messages.len());
            let mut new = messages
                .iter()
                .enumerate()
                .skip(start.saturating_sub(passed));
            if let Some((index, message)) = new.find(|(_, message)| matches(message)) {
                found = String::from_utf8_lossy(message).into_owned();
                websocket.pass_over(index + 1);
                return Ok(());
            }
            let last = messages
                .iter()
                .skip(messages.len().saturating_sub(SHOWN_MESSAGES));
            let title = format!(
                "the last of {} since a match",
                counted(messages.len(), "message")
            );
            let mut problem =
                Problem::new(format!("the WebSocket brought no message with {wanted}"))
                    .with_lines(&title, last.map(|it| printable(it)));
            let Some(why) = &websocket.codec.ending else {
                return problem.unmet();
            };
            problem.message += &format!(": {why}");
            Err(Stop::Failed(problem))
        })?;
        Ok(found)
    }

    fn ws_close(&mut self) -> Outcome {
        self.websocket()?.codec.close();
        let deadline = self.now() + CLOSING;
        while self.websocket()?.socket.is_some() && self.now() < deadline {
            self.pass(TICK)?;
        }
        let websocket = self.testbed.websockets.remove(&self.board);
        (websocket.and_then(|it| it.socket).into_iter()).for_each(|it| it.close(self.device()));
        Ok(())
    }
}
