//! The step `expect-responsive`: some key must still change the screen.

use std::time::Duration;

use super::input::Contact;
use super::{Action, Context, Result, action};
use crate::device::{PartInfo, Role};
use crate::error::{Outcome, Problem};
use crate::picture::Rgb;
use crate::runner::Session;
use crate::yaml::Node;

/// The keys are tried in turn with each of these.
const HOLDS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(1100)];

pub fn expect(node: &Node, context: &mut Context) -> Result<Action> {
    if !node.is_blank() {
        node.choice(&[("true", ())])?;
    }
    let is_display = |part: &&PartInfo| matches!(part.role, Role::Display { .. });
    let displays = context.parts.iter().filter(is_display);
    let displays: Vec<_> = displays.map(|part| part.id.clone()).collect();
    let contacts = Contact::all(context.parts);
    if displays.is_empty() || contacts.is_empty() {
        return Err(node.error("this step needs a display, and a button or a keypad"));
    }
    action(move |session| {
        let before = pixels(session, &displays)?;
        let deadline = session.now() + session.timeout();
        let presses = HOLDS.map(|hold| contacts.iter().map(move |contact| (contact, hold)));
        // Each key gets its turn, and then a slow screen the rest of the time.
        for (done, (contact, hold)) in presses.into_iter().flatten().cycle().enumerate() {
            if done >= HOLDS.len() * contacts.len() && session.now() >= deadline {
                break;
            }
            contact.press(session, hold)?;
            if pixels(session, &displays)? != before {
                return Ok(());
            }
        }
        session.note_hang();
        Problem::new("the screen has stopped answering: no button or key changes it").unmet()
    })
}

fn pixels(session: &mut Session, displays: &[String]) -> Outcome<Vec<Vec<Rgb>>> {
    let of = |part: &String| Ok(session.device().screen(part)?.pixels);
    displays.iter().map(of).collect()
}
