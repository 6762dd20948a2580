//! Holds the short cuts to their promise: neither the translator nor the cache changes a result.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::chip::Chip;
use crate::firmware;
use crate::shell::{build_host, given, json_lines, root};

/// The flags of each run that is held against the usual one.
const LONG_WAYS: [&[&str]; 2] = [&["--no-cache"], &["--engine=interpret"]];

/// Each scenario's events by its file, without their wall times.
pub type Accounts = BTreeMap<String, Vec<Value>>;

/// `selection` is passed on to `shakedown run`.
pub fn check(selection: &[&str]) -> Result<()> {
    let program = match given() {
        Some(path) => std::path::absolute(path)?,
        None => {
            firmware::build(Chip::Esp32c3, &[firmware::HANDHELD])?;
            crate::build_server()?;
            build_host("shakedown")?
        }
    };
    let usual = play(&program, selection)?;
    let events = || usual.values().flatten();
    let fingerprints = events().filter(|it| it["event"] == "fingerprint").count();
    ensure!(fingerprints > 0, "no pixels or rows were reported");
    println!(
        "{} scenarios: {} events, {fingerprints} of them fingerprints of pixels and rows",
        usual.len(),
        events().count()
    );
    let mut agrees = true;
    for flags in LONG_WAYS {
        let found = differences(&usual, &play(&program, &[selection, flags].concat())?);
        let verdict = match found.is_empty() {
            true => "all are the same".to_owned(),
            false => format!("{} differ\n{}", found.len(), found.join("\n")),
        };
        println!("with {}: {verdict}", flags.join(" "));
        agrees &= found.is_empty();
    }
    ensure!(agrees, "the runs do not agree");
    require_passes(&usual)
}

pub fn require_passes(accounts: &Accounts) -> Result<()> {
    ensure!(!accounts.is_empty(), "no scenario has run");
    let ends = accounts.iter().map(|(file, events)| {
        let end = events.iter().find(|it| it["event"] == "scenario-finished");
        (file, end.unwrap_or(&Value::Null))
    });
    let failed = ends.filter(|(_, end)| end["status"] != "passed");
    let failed = Vec::from_iter(failed.map(|(file, end)| format!("{file}: {}", end["failures"])));
    ensure!(failed.is_empty(), "these fail:\n{}", failed.join("\n"));
    Ok(())
}

pub fn play(program: &Path, arguments: &[&str]) -> Result<Accounts> {
    let mut command = Command::new(program);
    command.args(["run", "--no-build", "--format=json", "--fingerprint"]);
    command.args(arguments).current_dir(root());
    // A scenario that fails has events too, and they tell more than the exit code.
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {}", program.display()))?;
    Ok(accounts(&String::from_utf8_lossy(&output.stdout)))
}

fn accounts(lines: &str) -> Accounts {
    let mut accounts = Accounts::new();
    for mut event in json_lines(lines) {
        event.get_mut("wall_ms").map(Value::take);
        if let Some(file) = event["file"].as_str() {
            accounts.entry(file.to_owned()).or_default().push(event);
        }
    }
    accounts
}

/// The first event in which each scenario differs.
pub fn differences(usual: &Accounts, other: &Accounts) -> Vec<String> {
    let difference = |(file, usual): (&String, &Vec<Value>)| {
        let other = other.get(file).map_or(&[][..], Vec::as_slice);
        let pairs = (0..usual.len().max(other.len())).map(|at| [usual.get(at), other.get(at)]);
        let pair = pairs.into_iter().find(|[a, b]| a != b)?;
        let [a, b] = pair.map(|event| event.map_or("nothing".to_owned(), Value::to_string));
        Some(format!("  {file}\n    - {a}\n    + {b}"))
    };
    usual.iter().filter_map(difference).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: &str = r#"{"file":"a","text":"1"}"#;
    const B: &str = r#"{"file":"b","virtual_ms":5,"wall_ms":7}"#;

    fn compare(other: &[&str]) -> Vec<String> {
        differences(&accounts(&[A, B].join("\n")), &accounts(&other.join("\n")))
    }

    #[test]
    fn only_wall_times_and_the_order_of_scenarios_may_differ() {
        assert!(compare(&[&B.replace('7', "8"), A]).is_empty());
        let late = B.replace('5', "6");
        for other in [&[A, &late][..], &[A], &[A, B, B]] {
            let found = compare(other);
            assert!(
                found.len() == 1 && found[0].starts_with("  b\n"),
                "{found:?}"
            );
        }
    }
}
