//! Things going wrong on purpose.

use std::time::Duration;

use super::{Action, Context, Result, action};
use crate::device::CrashKind;
use crate::error::{Problem, Stop};
use crate::runner::Cadence;
use crate::yaml::Node;

const POWER_CYCLE: Duration = Duration::from_millis(100);
const RESET_POLL: Cadence = Cadence::Every(Duration::from_millis(10));

pub fn power(node: &Node, _: &mut Context) -> Result<Action> {
    let (cut, restore) = node.choice(&[
        ("cut", (true, false)),
        ("restore", (false, true)),
        ("cycle", (true, true)),
    ])?;
    action(move |session| {
        if cut {
            session.device().set_power(false)?;
        }
        if cut && restore {
            session.pass(POWER_CYCLE)?;
        }
        session.device().set_power(restore)
    })
}

pub fn wifi(node: &Node, _: &mut Context) -> Result<Action> {
    let on = node.choice(&[("drop", false), ("restore", true)])?;
    action(move |session| session.device().set_wifi(on))
}

pub fn server(node: &Node, context: &mut Context) -> Result<Action> {
    context.server(node)?;
    let (kill, start) = node.choice(&[
        ("kill", (true, false)),
        ("start", (false, true)),
        ("restart", (true, true)),
    ])?;
    action(move |session| {
        let now = session.now();
        let server = session.server();
        server.check_alive("by itself")?;
        if kill {
            server.kill();
        }
        if start && server.is_started() {
            return Err(Stop::Failed(Problem::new("the server is already running")));
        }
        if start { server.start(now) } else { Ok(()) }
    })
}

pub fn reset(node: &Node, _: &mut Context) -> Result<Action> {
    const ANY: (Option<CrashKind>, &str) = (None, "a crash or a reset");
    let kinds = [
        ("panic", (Some(CrashKind::Panic), "a panic")),
        ("exception", (Some(CrashKind::Exception), "an exception")),
        ("watchdog", (Some(CrashKind::Watchdog), "a watchdog reset")),
        ("any", ANY),
        ("true", ANY),
    ];
    let unspecified = node.is_blank() || node.entries().is_ok_and(<[_]>::is_empty);
    let (kind, expected) = if unspecified {
        ANY
    } else {
        node.choice(&kinds)?
    };
    action(move |session| {
        session.wait(RESET_POLL, |session| match session.take_crash() {
            None => Problem::new(format!("expected {expected}, and there was none")).unmet(),
            Some(crash) if kind.is_none_or(|kind| kind == crash.kind) => Ok(()),
            Some(crash) => Err(Stop::Failed(
                session.explain_crash(&crash).with("expected", expected),
            )),
        })
    })
}
