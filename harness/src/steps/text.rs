//! Text on a display.

use super::parts::DISPLAY;
use super::pattern::{Pattern, Wanted};
use super::{Action, Context, Result, action};
use crate::error::{Outcome, Problem};
use crate::runner::Session;
use crate::text::Alphabet;
use crate::yaml::Node;

pub fn present(node: &Node, context: &mut Context) -> Result<Action> {
    look(node, context, true)
}

pub fn absent(node: &Node, context: &mut Context) -> Result<Action> {
    look(node, context, false)
}

fn look(node: &Node, context: &Context, should_show: bool) -> Result<Action> {
    let read = |item: &Node| {
        if item.text().is_ok_and(|text| text.trim().is_empty()) {
            return Err(item.error("a blank text matches anything"));
        }
        Ok((
            Pattern::read(item, &["part"])?,
            context.chosen(item, DISPLAY)?.id.clone(),
        ))
    };
    let texts: Vec<_> = node.some_items()?.iter().map(read).collect::<Result<_>>()?;
    context.project.fonts.expect();
    action(move |session| {
        let wanted = texts
            .iter()
            .map(|(pattern, part)| Ok((pattern.wanted(&session.saved)?, part)));
        let wanted: Vec<_> = wanted.collect::<Outcome<_>>()?;
        session.wait_for_screen(&texts[0].1, |session| {
            for (text, part) in &wanted {
                if shows(session, part, text)? != should_show {
                    let verb = if should_show {
                        "does not show"
                    } else {
                        "shows"
                    };
                    return Problem::new(format!("the screen {verb} {text}")).unmet();
                }
            }
            Ok(())
        })
    })
}

fn shows(session: &mut Session, part: &str, wanted: &Wanted) -> Outcome<bool> {
    let reading = session.read_screen(part, Alphabet::covering(wanted.source()))?;
    Ok(match wanted {
        Wanted::Text(text) => reading.contains(text),
        Wanted::Regex(regex) => reading.texts().any(|text| regex.is_match(text.as_bytes())),
    })
}
