//! The command behind the pytest plugin. One process serves a whole session, with all its workers,
//! so that they share one build, one pool of units and one report.

mod host;
mod protocol;
mod test;

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use host::Host;
use protocol::Connection;
use serde_json::json;

use super::run::Options;
use crate::diagnostics::{Exit, Outcome, Problem, Stop, cause};
use crate::host::files::Outputs;
use crate::host::threads::{catch_panic, cores};
use crate::host::{Cancel, terminal};
use crate::lock;

/// For the last test's result to be recorded.
const GRACE_MS: u32 = 500;

/// The first line of standard input is the token of the session, and the next one ends it.
pub fn serve(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    let mut outputs = Outputs::default();
    let site = options.files.claim(&mut outputs, None);
    let (site, ()) = (site?, options.record.claim(&mut outputs)?);
    let trouble = |error: io::Error| {
        Stop::Environment(Problem::new(format!(
            "cannot serve pytest: {}",
            cause(&error)
        )))
    };
    let mut lines = io::stdin().lines();
    let token = lines.next().transpose().map_err(trouble)?;
    let token = token.filter(|it| !it.is_empty());
    let token = token.ok_or_else(|| trouble(io::Error::other("this is run by the plugin")))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(trouble)?;
    let address = listener.local_addr().map_err(trouble)?;
    let version = env!("CARGO_PKG_VERSION");
    terminal::say(&json!({ "port": address.port(), "version": version }).to_string());

    let host = Host::new(options, cancel, site);
    // `None` once the session is over.
    let open = Mutex::new(Some(HashMap::new()));
    let converse = |number: usize, stream: TcpStream| {
        // After a panic, too, the connection must end: the plugin waits on it.
        if let Some(connection) = Connection::accept(stream, &token) {
            _ = catch_panic(|| {
                host.answer(connection);
                Ok(())
            });
        }
        lock(&open).as_mut().map(|open| open.remove(&number));
    };
    thread::scope(|scope| {
        for _ in 1..options.jobs.map_or_else(cores, usize::from) {
            scope.spawn(|| host.workers.work());
        }
        scope.spawn(|| {
            for (number, stream) in listener.incoming().flatten().enumerate() {
                let Some(open) = &mut *lock(&open) else { break };
                open.extend(stream.try_clone().map(|handle| (number, handle)));
                scope.spawn(move || converse(number, stream));
            }
        });
        lines.next();
        // Only a session that was cut short still has tests, or a build.
        let is_busy = || lock(&open).as_ref().is_some_and(|open| !open.is_empty());
        if (0..GRACE_MS).all(|_| {
            thread::sleep(Duration::from_millis(1));
            is_busy()
        }) {
            cancel.cancel();
        }
        for stream in lock(&open)
            .take()
            .into_iter()
            .flat_map(HashMap::into_values)
        {
            _ = stream.shutdown(Shutdown::Both);
        }
        host.workers.shut_down();
        // This wakes the listener.
        _ = TcpStream::connect(address);
    });
    host.close()
}
