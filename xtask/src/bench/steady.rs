//! The speed of a load's rounds alone, without the start of the command and of the firmware.

use std::path::Path;

use anyhow::{Result, ensure};

use super::loads::{self, BEGIN, END, FEATURES, IMAGES, Load, Project, Size};
use super::options::Options;
use super::stopwatch::{Clock, Speed, Stopwatch, number};
use super::support::median;
use crate::program::Shakedown;

pub const RUNS: usize = 3;
const LEAST_WAITING: f64 = 100.0;
const LEAST_WIRED: f64 = 1.0;

pub fn speed(program: &Path, project: &Project, clock: Clock) -> Result<Speed> {
    let command = project.command(program, &["run", "--format=json", "--no-cache"]);
    let mut watch = Stopwatch::start(command, clock)?;
    let mut times_at = |step| {
        let virtual_us = number(&watch.wait_for_event(step)?, "virtual_us")?;
        anyhow::Ok((virtual_us / 1e6, watch.seconds()?))
    };
    let (begin, end) = (times_at(BEGIN)?, times_at(END)?);
    watch.finish()?;
    Ok(Speed {
        virtual_seconds: end.0 - begin.0,
        seconds: end.1 - begin.1,
    })
}

pub fn waiting_images(options: &Options) -> Result<()> {
    println!(
        "other people's firmware while it waits for input, median of {RUNS} runs  (at least {LEAST_WAITING})"
    );
    all_reach(LEAST_WAITING, &Load::selected(IMAGES, options)?, options)
}

pub fn wired_boards(options: &Options) -> Result<()> {
    loads::build_for_other_chips()?;
    println!(
        "two busy boards with a wire between them, median of {RUNS} runs  (at least {LEAST_WIRED})"
    );
    let mut loads = Load::selected(FEATURES, options)?;
    loads.retain(|load| load.name == "wired-busy");
    all_reach(LEAST_WIRED, &loads, options)
}

pub fn idle_links(options: &Options) -> Result<()> {
    println!("an idle Bluetooth LE connection, median of {RUNS} runs  (at least {LEAST_WAITING})");
    let mut loads = Load::selected(FEATURES, options)?;
    loads.retain(|load| load.name.starts_with("ble-idle"));
    all_reach(LEAST_WAITING, &loads, options)
}

fn all_reach(least: f64, loads: &[Load], options: &Options) -> Result<()> {
    let (shakedown, mut missed) = (Shakedown::find()?, Vec::new());
    ensure!(!loads.is_empty(), "nothing is selected");
    for load in loads {
        let Some(project) = load.project(Size::Large, options)? else {
            continue;
        };
        let once = || speed(&shakedown.0, &project, options.clock);
        let speed = median(RUNS, once, Speed::times_real_time);
        match &speed {
            Ok(speed) => println!("  {speed}  {load}"),
            Err(error) => println!("  failed: {load}: {error:#}"),
        }
        if !speed.is_ok_and(|it| it.times_real_time() >= least) {
            missed.push(load.to_string());
        }
    }
    ensure!(missed.is_empty(), "missed by {}", missed.join(", "));
    Ok(())
}
