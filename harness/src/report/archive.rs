//! Keeps each scenario's recording: in a report, as a video, or both.

use std::sync::Mutex;

use super::site::{Index, Site};
use super::{Entry, site};
use crate::diagnostics::{Outcome, Stop};
use crate::lock;
use crate::report::video::Videos;
use crate::runner::{Finished, Identity, Summary};
use crate::scenario::Scenario;

pub struct Archive {
    pub site: Option<Site>,
    pub videos: Option<Videos>,
    index: Mutex<Index>,
    /// The first file that could not be written. It fails the run, but no scenario.
    trouble: Mutex<Option<Stop>>,
}

impl Archive {
    pub fn new(site: Option<Site>, videos: Option<Videos>, index: Index) -> Self {
        Self {
            site,
            videos,
            index: Mutex::new(index),
            trouble: Mutex::default(),
        }
    }

    fn keep<T>(&self, outcome: Outcome<T>) -> Option<T> {
        let remember = |stop| _ = lock(&self.trouble).get_or_insert(stop);
        outcome.map_err(remember).ok()
    }

    /// For a test that was refused before it had boards.
    pub fn add_unplayed(&self, identity: &Identity, finished: &Finished) {
        (lock(&self.index).scenarios).push(Entry::new(identity, finished));
    }

    pub fn close(&self, summary: &Summary) -> Outcome {
        let mut index = lock(&self.index);
        index.sort();
        index.wall_ms = summary.wall.as_millis() as u64;
        index.unstarted = summary.not_run.saturating_sub(index.summary().not_run);
        if let Some(site) = &self.site {
            site.finish(&index)?;
        }
        lock(&self.trouble).take().map_or(Ok(()), Err)
    }
}

impl crate::runner::Recordings for Archive {
    fn add(&self, scenario: &Scenario, identity: &Identity, finished: &Finished) {
        let mut entry = Entry::new(identity, finished);
        if let Some((site, timeline)) = self.site.as_ref().zip(finished.timeline.as_ref()) {
            let packed = site::pack(scenario, finished, timeline);
            entry.trace = self.keep(site.add_recording(&packed));
        }
        if let Some((videos, timeline)) = self.videos.as_ref().zip(finished.timeline.as_ref()) {
            self.keep(videos.write(scenario, finished, timeline));
        }
        lock(&self.index).scenarios.push(entry);
    }
}
