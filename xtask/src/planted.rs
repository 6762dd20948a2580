//! Plants known bugs in the handheld and its server, one at a time, and sees what finds them.
//!
//! Each is a patch in `xtask/planted/`. It is applied to a copy of the sources with a target folder
//! of its own, so that no bug can get into a real build.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::program::Shakedown;
use crate::shell::{cargo, json_lines, output, root, run};

const PATCHES: &str = "xtask/planted";
const COPY: &str = "target/planted";
const EXPLORING: &str = "5min";
const MOST_STEPS: u64 = 15;
/// How many of all the bugs `explore` may miss.
const MOST_MISSED: usize = 2;
const FAILED: i32 = 1;

/// `words` are bugs, and perhaps `--no-suite`, then `--` and flags for `explore`.
pub fn measure(words: &[&str]) -> Result<()> {
    let mut halves = words.splitn(2, |word| *word == "--");
    let (own, flags) = (halves.next().unwrap_or_default(), halves.next());
    let has_suite = !own.contains(&"--no-suite");
    let named: Vec<_> = own.iter().filter(|word| **word != "--no-suite").collect();
    let mut bugs = bugs()?;
    if let Some(unknown) = named
        .iter()
        .find(|name| !bugs.iter().any(|bug| bug == **name))
    {
        bail!("no such bug: `{unknown}`; they are {}", bugs.join(", "));
    }
    bugs.retain(|bug| named.is_empty() || named.iter().any(|name| bug == *name));
    let shakedown = Shakedown::find()?;
    let (mut missed, mut uncaught) = (Vec::new(), Vec::new());
    for bug in &bugs {
        plant(bug)?;
        let by_explore = explore(&shakedown, bug, flags.unwrap_or(&["--for", EXPLORING]))?;
        let by_suite = has_suite.then(|| suite(&shakedown)).transpose()?;
        let or_missed = |found: Option<&str>| found.unwrap_or("missed").to_owned();
        println!("{bug}");
        println!(
            "  explore: {}",
            or_missed(by_explore.as_ref().map(|it| &*it.0))
        );
        (by_suite.iter()).for_each(|found| println!("  suite:   {}", or_missed(found.as_deref())));
        if by_explore.is_none() && by_suite == Some(None) {
            uncaught.push(bug.as_str());
        }
        if by_explore.is_none_or(|(_, steps)| steps > MOST_STEPS) {
            missed.push(bug.as_str());
        }
    }
    let found = bugs.len() - missed.len();
    println!(
        "explore found {found} of {} in at most {MOST_STEPS} steps",
        bugs.len()
    );
    ensure!(
        uncaught.is_empty(),
        "nothing caught {}",
        uncaught.join(", ")
    );
    ensure!(
        missed.len() <= MOST_MISSED,
        "explore missed {}",
        missed.join(", ")
    );
    Ok(())
}

fn bugs() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root().join(PATCHES))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        names.extend(name.strip_suffix(".patch").map(String::from));
    }
    names.sort();
    Ok(names)
}

fn copy() -> PathBuf {
    root().join(COPY)
}

fn git(words: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(root()).args(words);
    git
}

fn patch(bug: &str) -> String {
    format!("{PATCHES}/{bug}.patch")
}

/// Fails if the sources have moved from under a patch.
pub fn check() -> Result<()> {
    (bugs()?.iter()).try_for_each(|bug| run(&mut git(&["apply", "--check", &patch(bug)])))
}

fn plant(bug: &str) -> Result<()> {
    // A scenario that has been removed must not stay in the copy.
    _ = fs::remove_dir_all(copy().join("scenarios"));
    let files = output(&mut git(&[
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ]))?;
    for file in files.split('\0').filter(|file| root().join(file).is_file()) {
        refresh(&root().join(file), &copy().join(file)).context(format!("cannot copy {file}"))?;
    }
    run(&mut git(&["apply", "--directory", COPY, &patch(bug)]))?;
    run(cargo(&copy())
        .args(["xtask", "build"])
        .env_remove("CARGO_TARGET_DIR"))
}

/// A file that is as it should be keeps its time, so that cargo builds only what a patch touches.
fn refresh(from: &Path, to: &Path) -> std::io::Result<()> {
    let bytes = fs::read(from)?;
    if fs::read(to).is_ok_and(|there| there == bytes) {
        return Ok(());
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(to, bytes)
}

/// The events of a command on the copy, which may find something but must not be in trouble.
fn events(shakedown: &Shakedown, words: &[&str]) -> Result<Vec<Value>> {
    let mut command = shakedown.command();
    command.current_dir(copy()).args(words);
    command
        .args(["--no-build", "--format=json"])
        .stderr(Stdio::inherit());
    let ended = command.output().context("cannot start shakedown")?;
    let code = ended.status.code();
    ensure!(
        matches!(code, Some(0 | FAILED)),
        "`shakedown {}` ended with {}",
        words.join(" "),
        ended.status
    );
    Ok(json_lines(&String::from_utf8_lossy(&ended.stdout)).collect())
}

fn seconds(event: &Value) -> f64 {
    event["wall_ms"].as_f64().unwrap_or_default() / 1000.0
}

/// What was found and how fast, and in how many steps.
fn explore(shakedown: &Shakedown, bug: &str, flags: &[&str]) -> Result<Option<(String, u64)>> {
    let out = format!("findings/{bug}");
    let events = events(shakedown, &[&["explore", "--out", &out], flags].concat())?;
    let first = |name: &str| events.iter().find(|event| event["event"] == name);
    let shrunk = first("shrunk").filter(|shrunk| shrunk["repeats"] == true);
    Ok(first("found").zip(shrunk).map(|(found, shrunk)| {
        let steps = shrunk["steps"].as_u64().unwrap_or(u64::MAX);
        let text = format!(
            "{} after {:.0} s, and in {steps} steps after {:.0} s ({COPY}/{})",
            shrunk["title"],
            seconds(found),
            seconds(shrunk),
            shrunk["file"].as_str().unwrap_or_default(),
        );
        (text, steps)
    }))
}

/// The scenarios as they are, and if those pass, their sweeps.
fn suite(shakedown: &Shakedown) -> Result<Option<String>> {
    for words in [&["run"][..], &["run", "--sweep", "power"]] {
        let events = events(shakedown, words)?;
        let is_failure =
            |it: &&Value| it["event"] == "scenario-finished" && it["status"] == "failed";
        let failed: Vec<_> = events.iter().filter(is_failure).collect();
        if let (Some(first), Some(end)) = (failed.first(), events.last()) {
            let (file, count) = (first["file"].as_str().unwrap_or_default(), failed.len());
            let (command, time) = (words.join(" "), seconds(end));
            return Ok(Some(format!(
                "`{command}` fails {count} in {time:.0} s, such as {file}"
            )));
        }
    }
    Ok(None)
}
