//! What must not have been said so far, on the console or by the server.

use super::pattern::{Pattern, Wanted};
use super::{Action, Context, Result, action};
use crate::error::{Problem, Stop, printable};
use crate::yaml::Node;

/// How much is shown on either side of a match.
const CONTEXT: usize = 120;

pub fn serial(node: &Node, _: &mut Context) -> Result<Action> {
    let pattern = Pattern::read(node, &[])?;
    action(move |session| {
        let wanted = pattern.wanted(&session.saved)?;
        match excerpt(session.monitor().console.since(0), &wanted) {
            None => Ok(()),
            Some(line) => (Problem::new(format!("the console printed {wanted}")))
                .with("it printed", line)
                .unmet(),
        }
    })
}

pub fn reply(node: &Node, context: &mut Context) -> Result<Action> {
    context.server(node)?;
    let pattern = Pattern::read(node, &["path"])?;
    let path = node.optional("path", Node::text)?.unwrap_or_default();
    action(move |session| {
        let wanted = pattern.wanted(&session.saved)?;
        let too_many = || Stop::Failed(Problem::new("the server's replies are too many to search"));
        for (asked, reply) in session.server().replies().ok_or_else(too_many)? {
            if asked.starts_with(path.as_bytes())
                && let Some(line) = excerpt(reply, &wanted)
            {
                return Problem::new(format!("a reply of the server has {wanted}"))
                    .with("asked for", printable(asked))
                    .with("in the reply", line)
                    .unmet();
            }
        }
        Ok(())
    })
}

/// The first match, within its line.
fn excerpt(bytes: &[u8], wanted: &Wanted) -> Option<String> {
    let start = match wanted {
        Wanted::Text(text) => memchr::memmem::find(bytes, text.as_bytes())?,
        Wanted::Regex(regex) => regex.find(bytes)?.start(),
    };
    let line = memchr::memrchr(b'\n', &bytes[..start]).map_or(0, |end| end + 1);
    let end = memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |end| start + end);
    let shown = line.max(start.saturating_sub(CONTEXT))..end.min(start + 2 * CONTEXT);
    Some(printable(&bytes[shown]))
}
