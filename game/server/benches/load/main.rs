//! Plays 1,000 four-player rooms at once against the real server, over loopback.
//!
//! Each player sends one request a second, on a new connection as the handheld does, and moves as
//! soon as it may. A request's latency runs from when it was due, not from when it was sent, so
//! a stall cannot hide by holding back the load. The server is killed under load, and every turn
//! that it acknowledged must then be in its database.

mod player;

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use battleship_rules::armada::{MAX_PLAYERS, wire::Turn};
use rusqlite::Connection;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use crate::player::Player;

const ROOMS: usize = 1000;
const PLAYERS: usize = ROOMS * MAX_PLAYERS;
const SECONDS: u32 = 30;
const PERIOD: Duration = Duration::from_secs(1);
const P99_LIMIT: Duration = Duration::from_millis(50);

/// Kills the server when dropped.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    // The system's temporary folder may be in memory, where a sync costs nothing.
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let db = dir.path().join("load.db");
    let (mut latencies, turns) = play(&db).await?;

    // Whatever got no answer before the kill counts as slower than all the rest.
    let (due, answered) = (PLAYERS * SECONDS as usize, latencies.len());
    latencies.sort();
    let percentile = |p: usize| latencies.get((due * p).div_ceil(100) - 1).copied();
    let show =
        |time: Option<Duration>| time.map_or("unanswered".into(), |time| format!("{time:.1?}"));
    println!(
        "{ROOMS} rooms of {MAX_PLAYERS} for {SECONDS} s: {due} requests due, {answered} answered"
    );
    let [p50, p99, slowest] = [percentile(50), percentile(99), latencies.last().copied()].map(show);
    println!("latency: median {p50}, 99th percentile {p99}, slowest answer {slowest}");

    let db = Connection::open(&db)?;
    let lost = turns
        .iter()
        .filter(|turn| !is_stored(&db, turn).unwrap_or(false))
        .count();
    let (rooms, least): (u32, u32) =
        db.query_row("SELECT count(*), min(round) - 1 FROM rooms", [], |row| {
            row.try_into()
        })?;
    println!(
        "turns: {} acknowledged, {lost} lost; every room resolved at least {least} rounds",
        turns.len()
    );

    ensure!(
        rooms as usize == ROOMS && least > 0,
        "not all of {ROOMS} rooms played"
    );
    ensure!(lost == 0, "acknowledged turns were lost");
    ensure!(
        percentile(99).is_some_and(|p99| p99 < P99_LIMIT),
        "the 99th percentile is over {P99_LIMIT:?}"
    );
    Ok(())
}

/// Gives the latency of every answered request, and every acknowledged turn.
async fn play(db: &Path) -> Result<(Vec<Duration>, Vec<Turn>)> {
    let (server, address) = start(db)?;
    let start = Instant::now() + PERIOD;
    let end = start + PERIOD * SECONDS;
    let mut players = JoinSet::new();
    for number in 0..PLAYERS {
        let first = start + PERIOD * number as u32 / PLAYERS as u32;
        players.spawn(keep_pace(Player::new(number, address)?, first, end));
    }
    sleep_until(end).await;
    drop(server);

    let (mut latencies, mut turns) = (Vec::new(), Vec::new());
    for result in timeout(PERIOD * SECONDS, players.join_all()).await? {
        let (player, times) = result?;
        latencies.extend(times);
        turns.extend(player.acknowledged);
    }
    Ok((latencies, turns))
}

async fn keep_pace(
    mut player: Player,
    first: Instant,
    end: Instant,
) -> Result<(Player, Vec<Duration>)> {
    let mut latencies = Vec::new();
    for due in (0..SECONDS).map(|second| first + PERIOD * second) {
        sleep_until(due).await;
        match player.act().await {
            Ok(()) => latencies.push(due.elapsed()),
            Err(_) if Instant::now() >= end => break,
            Err(error) => return Err(error),
        }
    }
    Ok((player, latencies))
}

fn start(db: &Path) -> Result<(Server, SocketAddr)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_battleship-server"));
    // All the players share one address.
    command
        .args(["--port", "0", "--rate-limit", "100000", "--db"])
        .arg(db);
    let mut server = Server(command.stdout(Stdio::piped()).spawn()?);
    let mut line = String::new();
    BufReader::new(server.0.stdout.take().context("no output")?).read_line(&mut line)?;
    let (_, address) = line
        .trim()
        .split_once("//")
        .context("the server did not start")?;
    Ok((server, address.parse()?))
}

fn is_stored(db: &Connection, turn: &Turn) -> Result<bool> {
    let sql = "SELECT target, x, y FROM users JOIN turn_updates USING (room, name)
               WHERE name = ? AND round = ? ORDER BY number";
    let mut statement = db.prepare_cached(sql)?;
    let rows = statement.query_map((turn.user.as_str(), turn.round), |row| row.try_into())?;
    let stored: Vec<(String, u8, u8)> = rows.collect::<Result<_, _>>()?;
    let aims = turn.moves.iter().filter_map(|one| one.aim());
    Ok(!stored.is_empty()
        && aims
            .map(|(name, at)| (name.to_string(), at.x, at.y))
            .eq(stored))
}
