//! The list of a report's scenarios.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::error::Outcome;
use crate::files;
use crate::report::{Entry, Summary};
use crate::source::shown;

/// Of the index and the recordings. It goes up if a key changes its meaning; new keys and new kinds
/// of record may appear at any time.
const FORMAT: u32 = 1;
pub const FILE: &str = "data/index.js";
/// A page opened from a file may load scripts, but not fetch JSON.
const BEFORE: &str = "shakedown.index(";
const AFTER: &str = ");\n";

#[derive(Serialize, Deserialize)]
pub struct Index {
    format: u32,
    /// The name of the project's folder.
    pub project: String,
    /// In seconds since 1970.
    pub started: u64,
    pub wall_ms: u64,
    /// Scenarios that never started.
    pub unstarted: usize,
    /// Each as K and N.
    pub shards: Vec<(usize, usize)>,
    pub scenarios: Vec<Entry>,
}

impl Index {
    pub fn new(project: String, started: u64) -> Self {
        Self {
            format: FORMAT,
            project,
            started,
            wall_ms: 0,
            unstarted: 0,
            shards: Vec::new(),
            scenarios: Vec::new(),
        }
    }

    pub fn read(folder: &Path) -> Outcome<Self> {
        #[derive(Deserialize)]
        struct Head {
            format: u32,
        }
        let path = folder.join(FILE);
        let refuse = |why: &str| Diagnostic::new(format!("cannot read {}: {why}", shown(&path)));
        let damaged = |error: serde_json::Error| refuse(&format!("it is damaged ({error})"));
        let bytes = files::read_if_present(&path)?.unwrap_or_default();
        let json = (bytes.strip_prefix(BEFORE.as_bytes()))
            .and_then(|rest| rest.trim_ascii_end().strip_suffix(AFTER.trim().as_bytes()))
            .ok_or_else(|| refuse("it is cut short, or is no report's"))?;
        let Head { format } = serde_json::from_slice(json).map_err(damaged)?;
        if format != FORMAT {
            let why = format!("its format is {format}, and this shakedown reads {FORMAT}");
            let help = "merge with the release that made the reports";
            return Err(refuse(&why).help(help).into());
        }
        Ok(serde_json::from_slice(json).map_err(damaged)?)
    }

    pub fn to_script(&self) -> String {
        let json = serde_json::to_string(self).expect("plain data");
        format!("{BEFORE}{json}{AFTER}")
    }

    /// Of reports that ran side by side, each with a name.
    pub fn join(reports: Vec<(String, Self)>) -> Self {
        let mut origins = BTreeMap::<_, BTreeSet<_>>::new();
        for (origin, index) in &reports {
            for entry in &index.scenarios {
                let known = origins.entry((entry.file.clone(), entry.title()));
                known.or_default().insert(origin.clone());
            }
        }
        let mut projects: Vec<_> = reports.iter().map(|(_, it)| it.project.as_str()).collect();
        projects.sort_unstable();
        projects.dedup();
        let started = reports.iter().map(|(_, index)| index.started).min();
        let mut all = Self::new(projects.join(", "), started.unwrap_or_default());
        for (origin, index) in reports {
            all.wall_ms = all.wall_ms.max(index.wall_ms);
            all.unstarted = all.unstarted.saturating_add(index.unstarted);
            all.shards.extend(index.shards);
            for mut entry in index.scenarios {
                if origins[&(entry.file.clone(), entry.title())].len() > 1 {
                    let inner = entry.origin.iter().map(|inner| format!("/{inner}"));
                    entry.origin = Some(origin.clone() + &inner.collect::<String>());
                }
                all.scenarios.push(entry);
            }
        }
        all.sort();
        all
    }

    pub fn sort(&mut self) {
        self.shards.sort_unstable();
        (self.scenarios).sort_by_cached_key(|entry| (entry.file.clone(), entry.title()));
    }

    /// The first few, as `K/N`.
    pub fn missing_shards(&self) -> Vec<String> {
        const MOST: usize = 20;
        let counts: BTreeSet<_> = self.shards.iter().map(|&(_, count)| count).collect();
        let all = (counts.into_iter()).flat_map(|count| (1..=count).map(move |at| (at, count)));
        let missing = all.filter(|shard| !self.shards.contains(shard)).take(MOST);
        missing.map(|(at, count)| format!("{at}/{count}")).collect()
    }

    pub fn summary(&self) -> Summary {
        let mut summary = Summary::new(self.scenarios.len().saturating_add(self.unstarted));
        (self.scenarios.iter()).for_each(|entry| summary.count(entry.status));
        summary.wall = std::time::Duration::from_millis(self.wall_ms);
        summary
    }
}
