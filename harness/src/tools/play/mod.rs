//! `shakedown play`: boards live in a browser.
//!
//! One thread runs the `live` session. It takes `requests` from the pages, keeps pace with the wall clock,
//! and leaves what there is to see in the `view`. All the while a `journal` is kept, which
//! `record` makes a scenario of.

mod checks;
mod command;
mod compose;
mod halt;
mod host;
mod input_queue;
mod journal;
mod launcher;
mod live;
mod opening;
mod played;
mod ports;
mod record;
mod requests;
mod show;
mod unroll;
mod view;

use std::time::Duration;

pub use command::{Options, play};
use compose::Title;
use launcher::Launcher;
use opening::Opening;
use played::Played;
use serde_json::{Value, json};
use view::View;

use crate::devices::Entry;
use crate::diagnostics::Stop;

fn why(stop: Stop) -> String {
    match stop {
        Stop::Unmet(it) | Stop::Failed(it) | Stop::Skipped(it) | Stop::Environment(it) => {
            it.message
        }
        Stop::BadInput(errors) => {
            let errors = errors.iter().filter(|error| !error.is_warning());
            errors.map(|error| error.render(false) + "\n").collect()
        }
        Stop::Interrupted => "shakedown was interrupted".to_owned(),
    }
}

fn log_line(board: usize, at: Duration, entry: &Entry) -> Value {
    let (kind, text) = match entry {
        Entry::Console(text) => ("console", text.as_str()),
        Entry::Part(text) => ("printed", text.as_str()),
        Entry::Request(text) => ("request", text.as_str()),
        Entry::Reset(text) => ("reset", text.as_str()),
        Entry::Warning(text) => ("warning", text.as_str()),
        // Playing asks for none of the others.
        _ => ("other", ""),
    };
    json!({ "board": board, "at": show::millis(at), "kind": kind, "text": text })
}
