//! The serial console.

use std::time::Duration;

use super::pattern::{Pattern, Wanted};
use super::{Action, Context, Result, action};
use crate::device::Monitor;
use crate::error::Problem;
use crate::runner::Cadence;
use crate::yaml::{Node, Value};

/// After this long without output, an unfinished line such as a prompt counts as complete.
const PAUSE: Duration = Duration::from_millis(10);

pub fn wait(node: &Node, _: &mut Context) -> Result<Action> {
    let pattern = Pattern::read(node, &[])?;
    action(move |session| {
        let wanted = pattern.wanted(&session.saved)?;
        let missing = Problem::new(format!("the console did not print {wanted}"));
        let mut searched = None;
        session.wait(Cadence::Console(PAUSE), |session| {
            let now = session.now();
            let monitor = session.monitor();
            match search(monitor, &wanted, &mut searched, now) {
                Some(end) => monitor.matched = end,
                None => return missing.clone().unmet(),
            }
            Ok(())
        })?;
        session.remark(&format!("Expected text matched: \"{}\"", wanted.source()));
        Ok(())
    })
}

/// `searched` says how far earlier calls have looked.
fn search(
    monitor: &Monitor,
    wanted: &Wanted,
    searched: &mut Option<usize>,
    now: Duration,
) -> Option<usize> {
    let (console, start) = (&monitor.console, monitor.matched);
    match wanted {
        Wanted::Text(_) if *searched == Some(console.end()) => None,
        Wanted::Text(text) => console.find(
            text.as_bytes(),
            start,
            searched.replace(console.end()).unwrap_or(0),
        ),
        Wanted::Regex(regex) => {
            // `1$` must not match while `12` is on its way.
            let paused = now >= monitor.last_output + PAUSE;
            let end = if paused {
                console.end()
            } else {
                monitor.line_start
            };
            let before = *searched;
            *searched = before.max(Some(end));
            if end <= start || before == Some(end) {
                return None;
            }
            console.find_regex(regex, start..end, before.unwrap_or(0))
        }
    }
}

pub fn write(node: &Node, _: &mut Context) -> Result<Action> {
    if let Value::List(_) = node.value {
        // Wokwi takes any whole number, modulo 256.
        let byte = |item: &Node| Ok(item.integer()? as u8);
        let bytes: Vec<_> = node.some_items()?.iter().map(byte).collect::<Result<_>>()?;
        return action(move |session| {
            session.device().write_console(&bytes);
            Ok(())
        });
    }
    let text = node.template()?.clone();
    action(move |session| {
        let text = text.render(&session.saved);
        session.device().write_console(text.as_bytes());
        Ok(())
    })
}
