//! The `server` step: a service's process is killed or started.

use super::{Action, Context, StepType, Target, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Text, Words};
use crate::input::yaml::{Entry, Node};
use crate::services::Purpose;
use crate::testbed::Kind;

pub const SERVER: StepType = StepType::new(
    Key(
        "server",
        Either(&[Words(&["kill", "start", "restart"]), Keys(KEYS)]),
        "Kills or starts a service.",
    ),
    Kind::Other,
    switch,
)
.on(Target::Server);

const KEYS: &[Key] = &[
    Key("kill", Text, "The service to kill."),
    Key("start", Text, "The service to start again."),
    Key("restart", Text, "The service to kill and start."),
];

fn switch(node: &Node, context: &mut Context) -> Result<Action> {
    let (verb, name) = match node.entries() {
        Err(_) => (node, None),
        Ok([Entry { key, value }]) => (key, Some(value)),
        Ok(_) => return Err(node.mismatch("one action, such as { kill: broker }")),
    };
    let service = context.service(node, name, Purpose::Any)?;
    let (kills, starts) = verb.choice(&[
        ("kill", (true, false)),
        ("start", (false, true)),
        ("restart", (true, true)),
    ])?;
    action(move |board, _| {
        let mut service = board.service(service);
        if kills {
            service.kill()?;
        }
        if starts { service.start() } else { Ok(()) }
    })
}
