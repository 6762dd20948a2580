//! No short cut may change a result: every load gives the same events the long way.

use anyhow::{Context, Result, ensure};

use super::loads::{self, FEATURES, IMAGES, Load, Size};
use super::options::Options;
use crate::agree::{Accounts, differences, play, require_passes};
use crate::program::Shakedown;

const LONG_WAYS: [&str; 2] = ["--engine=interpret", "--engine=reference"];

pub fn check(options: &Options) -> Result<()> {
    loads::build_for_other_chips()?;
    let (shakedown, mut differing) = (Shakedown::find()?, Vec::new());
    println!(
        "each small load against the same with {}",
        LONG_WAYS.join(", and with ")
    );
    let mut loads = Load::selected(FEATURES, options)?;
    loads.extend(Load::selected(IMAGES, options)?);
    ensure!(!loads.is_empty(), "nothing is selected");
    for load in loads {
        let Some(project) = load.project(Size::Small, options)? else {
            continue;
        };
        let folder = format!("--project={}", project.folder.display());
        let with = |flag| play(&shakedown.0, &[&folder, flag]).map(without_counts);
        // The first run leaves the snapshots, and has events of its own for that.
        with("--update")?;
        let usual = with("--no-cache")?;
        require_passes(&usual).with_context(|| load.to_string())?;
        for flag in LONG_WAYS {
            let found = differences(&usual, &with(flag)?);
            match found.is_empty() {
                true => println!(
                    "  {load} {flag}: the same {} events",
                    usual.values().flatten().count()
                ),
                false => println!("  {load} {flag}: differs\n{}", found.join("\n")),
            }
            differing.extend((!found.is_empty()).then(|| format!("{load} {flag}")));
        }
    }
    ensure!(
        differing.is_empty(),
        "these differ: {}",
        differing.join(", ")
    );
    Ok(())
}

/// A skipped wait does not count its reads of a register that is not modelled.
fn without_counts(mut accounts: Accounts) -> Accounts {
    let events = accounts.values_mut().flatten();
    for registers in events.filter_map(|it| it.get_mut("unmodelled")?.as_object_mut()) {
        registers.values_mut().for_each(|count| drop(count.take()));
    }
    accounts
}
