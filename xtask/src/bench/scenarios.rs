//! Whole scenarios against the wall clock.

use std::fmt;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::support::{median, scratch};
use crate::program::Shakedown;

const FIRST_ROUND: &str = "scenarios/armada/first-round.yaml";
const LEAST_FIRST_ROUND: f64 = 5.0;
pub const FOUR_PLAYERS: &str = "scenarios/armada/four-players.yaml";
const LEAST_FOUR_PLAYERS: f64 = 50.0;
const LEAST_SECOND_JOB: f64 = 1.7;
const LEAST_IDLE: f64 = 1000.0;
const SLOWEST_START_MS: f64 = 150.0;
pub const RUNS: usize = 5;

/// A scenario's virtual time and wall time, the start of its server included.
pub struct Pace {
    virtual_ms: f64,
    pub wall_ms: f64,
}

impl Pace {
    pub fn of(shakedown: &Shakedown, arguments: &[&str], runs: usize) -> Result<Self> {
        let play = || {
            let events = shakedown.events(arguments)?;
            let end = events.iter().find(|it| it["event"] == "scenario-finished");
            let time = |key| end?[key].as_f64();
            let times = time("virtual_ms").zip(time("wall_ms"));
            let (virtual_ms, wall_ms) = times.context("the scenario did not report its times")?;
            Ok(Self {
                virtual_ms,
                wall_ms,
            })
        };
        median(runs, play, |pace| pace.wall_ms)
    }

    fn speed_up(&self) -> f64 {
        self.virtual_ms / self.wall_ms
    }
}

impl fmt::Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{:.0} ms of virtual time in {:.0} ms: {:.1} times real time",
            self.virtual_ms,
            self.wall_ms,
            self.speed_up()
        )
    }
}

pub fn first_round() -> Result<()> {
    let pace = Pace::of(&Shakedown::find()?, &[FIRST_ROUND], RUNS)?;
    println!("{FIRST_ROUND}, median of {RUNS} runs");
    println!("  {pace}  (at least {LEAST_FIRST_ROUND})");
    ensure!(pace.speed_up() >= LEAST_FIRST_ROUND, "too slow");
    Ok(())
}

pub fn four_players() -> Result<()> {
    let shakedown = Shakedown::find()?;
    let pace = Pace::of(&shakedown, &[FOUR_PLAYERS], RUNS)?;
    println!("{FOUR_PLAYERS}, median of {RUNS} runs");
    println!("  {pace}  (at least {LEAST_FOUR_PLAYERS})");
    for (flag, runs) in [("--jobs=1", RUNS), ("--engine=interpret", 1)] {
        let peer = Pace::of(&shakedown, &[FOUR_PLAYERS, flag], runs)?;
        println!("  with {flag}: {peer}");
    }
    ensure!(pace.speed_up() >= LEAST_FOUR_PLAYERS, "too slow");
    Ok(())
}

/// From the start of the command to its end, in milliseconds.
fn command_ms(shakedown: &Shakedown, arguments: &[&str]) -> Result<f64> {
    let began = Instant::now();
    shakedown.events(arguments)?;
    Ok(began.elapsed().as_secs_f64() * 1000.0)
}

pub fn suite() -> Result<()> {
    let shakedown = Shakedown::find()?;
    let seconds = |arguments: &[&str]| command_ms(&shakedown, arguments).map(|ms| ms / 1000.0);
    let (one, two) = (seconds(&["--jobs=1"])?, seconds(&["--jobs=2"])?);
    let (uncached, gain) = (seconds(&["--jobs=2", "--no-cache"])?, one / two);
    println!("the whole suite, one run each");
    println!(
        "  {two:.1} s with two jobs, {one:.1} s with one: {gain:.2} times as fast  (at least {LEAST_SECOND_JOB})"
    );
    println!("  with two jobs and --no-cache: {uncached:.1} s");
    ensure!(gain >= LEAST_SECOND_JOB, "the second job gains too little");
    Ok(())
}

pub fn idle() -> Result<()> {
    let board = r#"{ "parts": [{ "type": "board-esp32-c3-devkitm-1", "id": "esp" }] }"#;
    scratch("bare.json", board)?;
    let scenario = "boards: { idler: { firmware: ../idle.elf, diagram: bare.json } }
steps: [{ wait-serial: 'minute 60: online true', timeout: 61min }]";
    let scenario = scratch("idle.yaml", scenario)?;
    let pace = Pace::of(&Shakedown::find()?, &[&scenario], RUNS)?;
    println!("an hour of a minimal firmware that idles on Wi-Fi, median of {RUNS} runs");
    println!("  {pace}  (at least {LEAST_IDLE})");
    ensure!(pace.speed_up() >= LEAST_IDLE, "too slow");
    Ok(())
}

pub fn start() -> Result<()> {
    const RUNS: usize = 21;
    let shakedown = Shakedown::find()?;
    let time = |name, steps| {
        let scenario = scratch(name, steps)?;
        median(RUNS, || command_ms(&shakedown, &[&scenario]), |ms| *ms)
    };
    let first = time("first-screen.yaml", "steps: [wait-text: Battleship]")?;
    let empty = time("no-time.yaml", "steps: [delay: 0ms]")?;
    println!("a whole command that waits for the handheld's first screen, median of {RUNS} runs");
    println!("  {first:.0} ms  (at most {SLOWEST_START_MS})");
    println!(
        "  one that loads the image and starts the server, and lets no time pass: {empty:.0} ms"
    );
    ensure!(first <= SLOWEST_START_MS, "too slow");
    Ok(())
}
