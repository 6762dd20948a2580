//! All that a service has replied so far.

use super::context::SERVICE;
use super::pattern::{PatternTemplate, REGEX, TEXT};
use super::{Action, Context, StepType, Target, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Text};
use crate::input::values::request_path;
use crate::input::yaml::Node;
use crate::services::Purpose;
use crate::testbed::Kind;

pub const EXPECT_NO_REPLY: StepType = StepType::new(
    Key(
        "expect-no-reply",
        Either(&[Text, Keys(REPLY_KEYS)]),
        "No reply of the server so far has had a text.",
    ),
    Kind::Expect,
    forbid_reply,
)
.on(Target::Server);

const REPLY_KEYS: &[Key] = &[
    TEXT,
    REGEX,
    SERVICE,
    Key(
        "path",
        Text,
        "Only replies to requests whose path starts so.",
    ),
];

fn forbid_reply(node: &Node, context: &mut Context) -> Result<Action> {
    let service = context.service(node, node.get(SERVICE.name()), Purpose::Http)?;
    let template = PatternTemplate::read(node, REPLY_KEYS, context)?;
    let path = (node.optional("path", request_path)?).unwrap_or("/".to_owned());
    action(move |board, saved| {
        board
            .service(service)
            .expect_no_reply(&path, template.fill(saved)?)
    })
}
