//! `shakedown report`.

use std::fs;
use std::path::{Path, PathBuf};

use super::output;
use crate::diagnostic::{Diagnostic, counted};
use crate::error::{Exit, Outcome};
use crate::files;
use crate::report::{Index, Junit, Site, add_job_summary};
use crate::source::{absolute, shown};

/// How far below a given folder reports are looked for.
const MAX_DEPTH: usize = 3;
const EXAMPLES: &str = "Examples:
  shakedown report merge shard-1 shard-2 --out report --junit results.xml
  shakedown report merge artifacts";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Join the reports of several shards into one, and into one JUnit file
    #[command(after_help = EXAMPLES)]
    Merge(Merge),
}

#[derive(clap::Args)]
struct Merge {
    /// Folders that `run --report` wrote, or folders that hold such
    #[arg(value_name = "DIR", required = true)]
    reports: Vec<PathBuf>,

    /// Where the joined report goes
    #[arg(long, short, value_name = "DIR", default_value = "report")]
    out: PathBuf,

    /// Where the joined JUnit XML goes [default: junit.xml in the joined report]
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

/// Failed scenarios have failed their own jobs already, and do not fail this one.
pub fn report(arguments: &Arguments) -> Outcome<Exit> {
    let Command::Merge(merge) = &arguments.command;
    let folders = merge.folders()?;
    let read = |folder: &PathBuf| Ok((shown(folder), Index::read(folder)?));
    let reports: Vec<_> = folders.iter().map(read).collect::<Outcome<_>>()?;
    let site = Site::create(&merge.out)?;
    for (folder, (_, index)) in folders.iter().zip(&reports) {
        let mut recordings = index.scenarios.iter().filter_map(|it| it.trace.as_ref());
        recordings.try_for_each(|id| site.copy_recording(folder, id))?;
    }
    let index = Index::join(reports);
    site.write_index(&index)?;
    let summary = index.summary();
    let junit = merge.junit.clone().unwrap_or(merge.out.join("junit.xml"));
    files::write(&junit, &Junit::of(&index.scenarios, summary.wall).to_xml())?;
    add_job_summary(&summary, &index.scenarios);
    let missing = index.missing_shards();
    if !missing.is_empty() {
        let message = format!("no report is of the shard {}", missing.join(" or "));
        output::diagnostics(&[Diagnostic::new(message).warning()]);
    }
    output::say(&format!(
        "merged {}: {}\nreport: {}\nJUnit: {}",
        counted(folders.len(), "report"),
        summary.counts(),
        shown(&site.page()),
        shown(&junit)
    ));
    Ok(Exit::Passed)
}

impl Merge {
    fn folders(&self) -> Outcome<Vec<PathBuf>> {
        let mut all = Vec::new();
        for given in &self.reports {
            let whole = absolute(given);
            let folder = whole.parent().filter(|_| whole.ends_with("index.html"));
            let found = self.find(folder.unwrap_or(&whole), 0);
            if found.is_empty() {
                let message = match given.exists() {
                    true => format!("there is no report in {}", shown(given)),
                    false => format!("there is no folder {}", shown(given)),
                };
                let help = "name folders that `shakedown run --report DIR` wrote";
                return Err(Diagnostic::new(message).help(help).into());
            }
            all.extend(found);
        }
        all.sort();
        all.dedup();
        Ok(all)
    }

    /// What an earlier merge left among the shards would count each scenario twice.
    fn find(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        if depth > MAX_DEPTH || depth > 0 && folder == absolute(&self.out) {
            return Vec::new();
        }
        if Site::is_in(folder) {
            return vec![folder.to_owned()];
        }
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        (entries.flat_map(|entry| self.find(&entry.path(), depth + 1))).collect()
    }
}
