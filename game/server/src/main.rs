//! The server for the handheld's online games, Armada and Duel.
//!
//! A request flows one way: `http` checks its form, `games` decides who is asking and applies
//! `battleship_rules`, and `store` commits the result before `http` replies.

mod chance;
mod clock;
mod error;
mod games;
mod http;
mod stop;
mod store;
mod worker;

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use battleship_rules::armada::PATIENCE_MS;
use clap::Parser;

use crate::chance::Chance;
use crate::clock::Clock;

/// Serves the handheld's online games, Armada and Duel.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The address to listen on; 0.0.0.0 serves the whole network
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// The SQLite file, which is created or upgraded as needed
    #[arg(long, value_name = "FILE", default_value = "battleship.db")]
    db: PathBuf,
    /// Requests a second, and open connections, from one address; a burst may be ten times as many requests
    #[arg(long, value_name = "N", default_value = "100")]
    rate_limit: NonZeroU32,
    /// For tests: derive tokens and fleets from this number, which makes them guessable
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// For tests: take the time from each request's X-Virtual-Time-Ms header
    #[arg(long)]
    test_clock: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match run(Options::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            error::log(error);
            ExitCode::FAILURE
        }
    }
}

async fn run(options: Options) -> anyhow::Result<()> {
    let stop = stop::signal().context("cannot watch for signals")?;
    let address = SocketAddr::new(options.bind, options.port);
    let listener = http::listen(address).with_context(|| format!("cannot listen on {address}"))?;

    let clock = Clock::new(options.test_clock);
    let db = store::open(&options.db)
        .with_context(|| format!("cannot use the database {}", options.db.display()))?;
    if !options.test_clock {
        // Nobody should lose a turn or a word to the time for which the server was down.
        store::postpone_deadlines(&db, clock.now() + PATIENCE_MS)?;
    }
    let (worker, thread) = worker::start(db, Chance::new(options.seed));

    // Nobody need be reading this.
    let _ = writeln!(
        std::io::stdout(),
        "listening on http://{}",
        listener.local_addr()?
    );
    http::serve(listener, worker, clock, options.rate_limit, stop).await;
    thread.join().ok().context("the database thread failed")
}
