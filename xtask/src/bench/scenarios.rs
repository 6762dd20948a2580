//! Whole scenarios against the wall clock.

use std::fmt;

use anyhow::{Context, Result, ensure};

use super::program::{Shakedown, median};

const FIRST_ROUND: &str = "scenarios/armada/first-round.yaml";
const LEAST_FIRST_ROUND: f64 = 5.0;
const RUNS: usize = 5;

/// A scenario's virtual time and wall time, the start of its server included.
struct Pace {
    virtual_ms: f64,
    wall_ms: f64,
}

impl Pace {
    fn of(shakedown: &Shakedown, arguments: &[&str], runs: usize) -> Result<Self> {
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
