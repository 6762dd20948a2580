//! A WebSocket to the server in a board's firmware.

use super::fields::{Pointers, bytes, expectation, nothing};
use super::pattern::{PatternTemplate, REGEX, TEXT};
use super::request::{HEADERS, PATH, PORT, RequestTemplate};
use super::{Action, Context, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Any, Count, Either, Keys, List, Named, Nothing, Text};
use crate::input::yaml::Node;
use crate::testbed::Kind;

pub const OPEN: StepType = StepType::new(
    Key(
        "ws-open",
        Either(&[Text, Keys(OPEN_KEYS)]),
        "Opens a WebSocket to the server in the board.",
    ),
    Kind::Input,
    open,
);
pub const SEND: StepType = StepType::new(
    Key(
        "ws-send",
        Either(&[Text, List(&Count), Keys(SEND_KEYS)]),
        "Sends a text, bytes or JSON on the board's WebSocket.",
    ),
    Kind::Input,
    send,
);
pub const WAIT: StepType = StepType::new(
    Key(
        "wait-ws",
        Either(&[Text, Keys(WAIT_KEYS)]),
        "Waits for a message on the board's WebSocket, after the last match.",
    ),
    Kind::Wait,
    wait,
);
pub const CLOSE: StepType = StepType::new(
    Key("ws-close", Nothing, "Closes the board's WebSocket."),
    Kind::Input,
    |node, _| nothing(node).and(action(|board, _| board.ws_close())),
);

const OPEN_KEYS: &[Key] = &[
    PATH,
    Key("to", Text, "A host name that leads to the board."),
    PORT,
    HEADERS,
];
const SEND_KEYS: &[Key] = &[Key("json!", Any, "Sent as a text message.")];
#[rustfmt::skip]
const WAIT_KEYS: &[Key] = &[
    TEXT,
    REGEX,
    Key("json", Any, "What the message's JSON must have."),
    Key("save", Named(&Text), "Names for the values at JSON pointers, to be used as ${name}."),
];

fn open(node: &Node, _: &mut Context) -> Result<Action> {
    let template = RequestTemplate::read(node, OPEN_KEYS, true)?;
    action(move |board, saved| board.ws_open(&template.fill("GET", saved)?))
}

fn send(node: &Node, context: &mut Context) -> Result<Action> {
    if node.list().is_ok() {
        let bytes = bytes(node)?;
        return action(move |board, _| board.ws_send_bytes(&bytes));
    }
    if node.is_map() {
        let json = node.main(SEND_KEYS)?.clone();
        json.refuse_cut_texts()?;
        return action(move |board, saved| board.ws_send(&json.to_json(saved).to_string()));
    }
    let text = context.free_text(node)?;
    action(move |board, saved| board.ws_send(&text.render(saved)))
}

fn wait(node: &Node, context: &mut Context) -> Result<Action> {
    let pointers = Pointers::read(node, context)?;
    let Some(json) = node.optional("json", expectation)? else {
        let pattern = PatternTemplate::read(node, WAIT_KEYS, context)?;
        return action(move |board, saved| {
            let message = board.wait_ws(pattern.fill(saved)?)?;
            Ok(pointers.save("message", &message, saved)?)
        });
    };
    node.allow(WAIT_KEYS)?;
    if let Some(other) = node.get("text").or(node.get("regex")) {
        return Err(other.error("give only one of `text`, `regex` and `json`"));
    }
    action(move |board, saved| {
        let message = board.wait_ws_json(json.to_json(saved))?;
        Ok(pointers.save("message", &message, saved)?)
    })
}
