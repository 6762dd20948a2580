//! `shakedown serve`: Wokwi's WebSocket API, on loopback.
//!
//! Each `client` has a thread, its `uploads` and one `simulation`. The names that it sends are
//! only ever keys to its uploads, so none of them reaches the host's file system.

mod cards;
mod client;
mod feed;
mod launch;
mod link;
mod parts;
mod pauses;
mod protocol;
mod simulation;
mod uploads;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use client::Client;

use crate::diagnostics::{Diagnostic, Exit, Outcome};
use crate::host::web::{Listener, Reply};
use crate::host::{Cancel, terminal};

/// How long anything waits before it looks for Ctrl-C again.
const IDLE: Duration = Duration::from_millis(50);

pub struct Options {
    pub port: u16,
}

/// Until Ctrl-C.
pub fn serve(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    let listener = Listener::bind(options.port)?;
    let url = listener.url().replacen("http", "ws", 1);
    let (count, shared) = (AtomicUsize::new(0), cancel.clone());
    let _server = listener.serve(move |request| {
        let number = count.fetch_add(1, Ordering::Relaxed) + 1;
        let cancel = shared.clone();
        Reply::upgrade(request, move |socket| {
            Client::new(number, socket, cancel).serve();
        })
    });
    terminal::say(&format!(
        "serving at {url} (Ctrl-C ends it)\n\
         give clients WOKWI_CLI_SERVER={url} and WOKWI_CLI_TOKEN=any"
    ));
    while !cancel.is_cancelled() {
        thread::sleep(IDLE);
    }
    Ok(Exit::Interrupted)
}

fn refuse<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Diagnostic::new(message).into())
}
