//! A review on a page.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{mem, thread};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Decision, Pending};
use crate::error::{Outcome, Stop};
use crate::process::{check_interrupt, lock};
use crate::project::Project;
use crate::source::shown;
use crate::web::{Reply, Request, Site};

macro_rules! files {
    ($($file:literal),*) => {
        [$((concat!("/", $file), include_str!(concat!("../../web/", $file)))),*]
    };
}

const PAGE: &str = "/review/index.html";
const FILES: &[(&str, &str)] = &files!(
    "review/index.html",
    "review/main.js",
    "review/review.css",
    "shared/base.css",
    "shared/compare.css",
    "shared/dom.js",
    "shared/film.js",
    "shared/pictures.js",
    "shared/rows.js"
);
const POLL: Duration = Duration::from_millis(50);
/// For the reply to the page's last request to get out.
const TIME_TO_REPLY: Duration = Duration::from_millis(200);

struct Desk {
    project: Project,
    all: Mutex<Vec<Pending>>,
    unused: Vec<String>,
    is_over: AtomicBool,
}

#[derive(Deserialize)]
struct Order {
    /// By their places in the list.
    snapshots: Vec<usize>,
    decision: Decision,
}

/// Serves the page until it says that the review is over, or until Ctrl-C.
pub fn review(site: Site, project: Project, all: Vec<Pending>, unused: &[PathBuf]) -> Vec<Pending> {
    let desk = Arc::new(Desk {
        project,
        all: Mutex::new(all),
        unused: unused.iter().map(|file| shown(file)).collect(),
        is_over: AtomicBool::new(false),
    });
    let shared = Arc::clone(&desk);
    let serving = site.serve(move |request| shared.answer(request));
    while !desk.is_over.load(Ordering::SeqCst) && check_interrupt().is_ok() {
        thread::sleep(POLL);
    }
    thread::sleep(TIME_TO_REPLY);
    drop(serving);
    mem::take(&mut lock(&desk.all))
}

impl Desk {
    fn answer(&self, request: &Request) -> Reply {
        let reply = |outcome: Outcome<Value>| match outcome {
            Ok(value) => Reply::json(&value),
            Err(stop) => Reply::refuse(409, &reason(stop)),
        };
        match (request.method.as_str(), request.path.as_str()) {
            ("GET", "/") => file(PAGE),
            ("GET", "/snapshots") => Reply::json(&self.list()),
            ("GET", path) if let Some(number) = path.strip_prefix("/snapshots/") => {
                let mut all = lock(&self.all);
                match number.parse().ok().and_then(|at: usize| all.get_mut(at)) {
                    Some(pending) => reply(self.change(pending)),
                    None => Reply::not_found(),
                }
            }
            ("GET", path) => file(path),
            ("POST", "/decisions") => match serde_json::from_slice(&request.body) {
                Ok(order) => reply(self.carry_out(&order).map(|()| self.list())),
                Err(error) => Reply::refuse(400, &format!("this is no decision: {error}")),
            },
            ("POST", "/finish") => {
                self.is_over.store(true, Ordering::SeqCst);
                Reply::json(&self.list())
            }
            _ => Reply::not_found(),
        }
    }

    fn list(&self) -> Value {
        let item = |pending: &Pending| {
            let accepted = &pending.snapshot.accepted;
            json!({ "path": shown(accepted), "isNew": !accepted.exists(), "decision": pending.decision })
        };
        let snapshots: Vec<_> = lock(&self.all).iter().map(item).collect();
        json!({ "snapshots": snapshots, "unused": self.unused })
    }

    fn change(&self, pending: &mut Pending) -> Outcome<Value> {
        let (change, mismatch) = pending.show(&self.project)?;
        let text = change.details.iter().find(|detail| detail.title == "text");
        let text = text.map(|detail| &detail.text);
        Ok(json!({ "message": change.message, "text": text, "mismatch": mismatch }))
    }

    fn carry_out(&self, order: &Order) -> Outcome {
        let mut all = lock(&self.all);
        for &at in &order.snapshots {
            if let Some(pending) = all.get_mut(at).filter(|it| it.decision.is_none()) {
                pending.decide(order.decision)?;
            }
        }
        Ok(())
    }
}

fn file(path: &str) -> Reply {
    let found = FILES.iter().find(|(name, _)| *name == path);
    found.map_or_else(Reply::not_found, |(name, text)| Reply::file(name, *text))
}

fn reason(stop: Stop) -> String {
    match stop {
        Stop::BadInput(errors) => errors.iter().map(|error| error.message()).collect(),
        Stop::Unmet(it) | Stop::Failed(it) | Stop::Skipped(it) | Stop::Environment(it) => {
            it.message
        }
        Stop::Interrupted => "the review was interrupted".to_owned(),
    }
}
