//! A review by questions and answers.

use std::io::{self, Write};

use super::{Decision, Pending, sketch};
use crate::error::{Outcome, render_details};
use crate::project::Project;
use crate::source::shown;
use crate::trace::Mismatch;

const QUESTION: &str = "  (a)ccept, (r)eject, (s)kip; accept (all), reject all (none), or (q)uit? ";

enum Answer {
    One(Option<Decision>),
    Rest(Decision),
    Quit,
}

/// Pictures are drawn only in `color`, and only for someone who is asked.
pub fn review(
    project: &Project,
    all: &mut [Pending],
    mut for_the_rest: Option<Decision>,
    color: bool,
) -> Outcome {
    let count = all.len();
    for (number, pending) in (1..).zip(all) {
        let path = shown(&pending.snapshot.accepted);
        say(&format!("[{number}/{count}] {path}\n"));
        let (mut change, mismatch) = pending.show(project)?;
        let mut drawing = String::new();
        if let Mismatch::Screen {
            expected, actual, ..
        } = &mismatch
        {
            let difference = pending.snapshot.difference().filter(|file| file.exists());
            let difference = difference.map(|file| shown(&file)).unwrap_or_default();
            change = change.with("new picture", shown(&pending.snapshot.pending()));
            change = change.with("difference", difference);
            if color && for_the_rest.is_none() {
                drawing = sketch::compare(expected.as_ref(), actual);
            }
        }
        let details = render_details(&change.details);
        say(&format!("{drawing}  {}{details}\n", change.message));
        let decision = match for_the_rest.map_or_else(ask, Answer::Rest) {
            Answer::One(decision) => decision,
            Answer::Rest(decision) => Some(*for_the_rest.insert(decision)),
            Answer::Quit => break,
        };
        decision.map_or(Ok(()), |decision| pending.decide(decision))?;
        say("\n");
    }
    Ok(())
}

fn say(text: &str) {
    let mut output = io::stdout();
    _ = (output.write_all(text.as_bytes())).and_then(|()| output.flush());
}

/// At the end of the input, as without a terminal, everything is shown and nothing decided.
fn ask() -> Answer {
    loop {
        say(QUESTION);
        let mut answer = String::new();
        _ = io::stdin().read_line(&mut answer);
        return match answer.trim().to_lowercase().as_str() {
            "a" | "accept" | "y" | "yes" => Answer::One(Some(Decision::Accept)),
            "r" | "reject" | "n" | "no" => Answer::One(Some(Decision::Reject)),
            "s" | "skip" | "" => Answer::One(None),
            "all" => Answer::Rest(Decision::Accept),
            "none" => Answer::Rest(Decision::Reject),
            "q" | "quit" => Answer::Quit,
            _ => continue,
        };
    }
}
