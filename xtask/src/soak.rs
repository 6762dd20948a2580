//! The real handheld and server under long explorations, and a power cut in every save.

use anyhow::{Result, bail};

use crate::chip::Chip;
use crate::firmware;
use crate::program::Shakedown;
use crate::shell::run;

const SAVES: &str = "saves";
const GAMES: [&str; 5] = ["armada", "duel", "classic", "space", "riddleship"];
const VIRTUAL_TIME: &str = "24h";

/// `words` are games or `saves`, then `--` and flags for `explore` in place of its usual bound.
pub fn soak(words: &[&str]) -> Result<()> {
    let mut halves = words.splitn(2, |word| *word == "--");
    let (named, flags) = (halves.next().unwrap_or_default(), halves.next());
    let all = [&[SAVES][..], &GAMES].concat();
    if let Some(unknown) = named.iter().find(|name| !all.contains(name)) {
        bail!("cannot soak `{unknown}`; choose from {}", all.join(", "));
    }
    firmware::build(Chip::Esp32c3, &[firmware::HANDHELD])?;
    crate::build_server()?;
    let shakedown = Shakedown::find()?;
    for &name in if named.is_empty() { &all } else { named } {
        let mut command = shakedown.command();
        if name == SAVES {
            command.args(["run", "--sweep", "power"]);
        } else {
            command.args(["explore", &format!("scenarios/explore/{name}.yaml")]);
            command.args(flags.unwrap_or(&["--virtual", VIRTUAL_TIME]));
        }
        run(command.arg("--no-build"))?;
    }
    Ok(())
}
