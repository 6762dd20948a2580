//! The table of cells: each load, through each way in that suits it, on each chip, in both sizes.

mod clients;
mod programs;
mod ways;

use anyhow::{Result, ensure};

use self::programs::Programs;
use self::ways::{Cell, WAYS};
use super::loads::{self, FEATURES, Load, Size};
use super::options::Options;
use super::stopwatch::Speed;

const MARKED: usize = 20;

struct Row {
    name: String,
    speed: Speed,
    command: String,
}

pub fn table(options: &Options) -> Result<()> {
    loads::build_for_other_chips()?;
    println!("whole commands, one run each; * marks the {MARKED} slowest");
    let (programs, mut rows, mut failed) = (Programs::find()?, Vec::new(), Vec::new());
    for load in Load::all(FEATURES)? {
        for size in [Size::Small, Size::Large] {
            let name = |way: &str| format!("{}/{way}/{}/{}", load.name, load.chip, size.name());
            let ways = Vec::from_iter(WAYS.iter().filter(|way| options.selects(&name(way.name))));
            if ways.is_empty() {
                continue;
            }
            let Some(project) = load.project(size, options)? else {
                continue;
            };
            let cell = match Cell::new(&load, size, &project, &programs, options.clock) {
                Ok(cell) => cell,
                Err(error) => {
                    println!("  failed: {load}: {error:#}");
                    failed.push(load.to_string());
                    continue;
                }
            };
            for way in ways {
                let (name, Some(command)) = (name(way.name), (way.command)(&cell)) else {
                    continue;
                };
                let line = format!("{command:?}");
                match (way.measure)(&cell, command) {
                    Ok(speed) => rows.push(Row {
                        name,
                        speed,
                        command: line,
                    }),
                    Err(error) => {
                        println!("  failed: {name}: {line}\n{error:#}");
                        failed.push(name);
                    }
                }
            }
        }
    }
    rows.sort_by(|a, b| f64::total_cmp(&a.speed.times_real_time(), &b.speed.times_real_time()));
    for (rank, row) in rows.iter().enumerate() {
        let mark = if rank < MARKED { '*' } else { ' ' };
        println!("{mark} {}  {}", row.speed, row.name);
        if options.shows_commands {
            println!("      {}", row.command);
        }
    }
    ensure!(failed.is_empty(), "these failed: {}", failed.join(", "));
    ensure!(!rows.is_empty(), "no cell is selected");
    Ok(())
}
