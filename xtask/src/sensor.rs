//! `cargo xtask sensor`: the connected sensor's scenarios, again and again.

use anyhow::{Context, Result, ensure};

use crate::agree::{differences, play, require_passes};
use crate::chip::Chip;
use crate::firmware;
use crate::shell::build_host;

const FOLDER: &str = "examples/sensor";
const LAST_WILL: &str = "last-will.yaml";

pub fn check(runs: &str) -> Result<()> {
    let runs = runs.parse().ok().filter(|runs| *runs > 1);
    let runs: u32 = runs.context("give a number of runs, 2 or more")?;
    firmware::build(Chip::Esp32c3, &["sensor"])?;
    let program = build_host("shakedown")?;
    // mosquitto's keep-alive follows the wall clock.
    for (project, exempt) in [("", None), ("/mosquitto", Some(LAST_WILL))] {
        let project = format!("{FOLDER}{project}");
        let flags = ["--jobs=2", "--project", &project];
        let mut first = play(&program, &flags)?;
        require_passes(&first)?;
        first.retain(|file, _| exempt.is_none_or(|name| !file.ends_with(name)));
        let files = flags.into_iter().chain(first.keys().map(String::as_str));
        let arguments = Vec::from_iter(files);
        for number in 2..=runs {
            let found = differences(&first, &play(&program, &arguments)?);
            ensure!(
                found.is_empty(),
                "run {number} of {project} differs:\n{}",
                found.join("\n")
            );
        }
        let (scenarios, events) = (first.len(), first.values().flatten().count());
        println!("{project}: {runs} runs of {scenarios} scenarios gave the same {events} events");
    }
    Ok(())
}
