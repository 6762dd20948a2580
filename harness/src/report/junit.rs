//! JUnit XML, with a suite for each folder.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Entry, Event, Reporter, Status};

#[derive(Default)]
pub struct Junit {
    /// By folder and file, so that the order does not depend on which finished first.
    suites: BTreeMap<String, BTreeMap<(String, String), TestCase>>,
    wall: Duration,
}

impl Reporter for Junit {
    fn report(&mut self, event: &Event) {
        match event {
            Event::ScenarioFinished(scenario, finished) => {
                self.add(&Entry::new(scenario, finished))
            }
            Event::RunFinished(summary) => self.wall = summary.wall,
            _ => {}
        }
    }
}

fn case(entry: &Entry) -> TestCase {
    let mut status = match entry.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Skipped | Status::Interrupted => TestCaseStatus::skipped(),
    };
    if let Some(message) = &entry.message {
        status.set_message(message.as_str());
    }
    if let Some(explanation) = &entry.explanation {
        status.set_description(explanation.as_str());
    }
    let mut case = TestCase::new(entry.title(), status);
    case.set_classname(entry.file.as_str())
        .set_time(Duration::from_millis(entry.wall_ms))
        .add_property(("virtual_ms", entry.virtual_ms.to_string().as_str()));
    case
}

impl Junit {
    pub fn of(entries: &[Entry], wall: Duration) -> Self {
        let suites = BTreeMap::new();
        let mut junit = Self { suites, wall };
        entries.iter().for_each(|entry| junit.add(entry));
        junit
    }

    fn add(&mut self, entry: &Entry) {
        let (folder, _) = entry.file.rsplit_once(['/', '\\']).unwrap_or((".", ""));
        let suite = self.suites.entry(folder.to_owned()).or_default();
        suite.insert((entry.file.clone(), entry.title()), case(entry));
    }

    pub fn to_xml(&self) -> Vec<u8> {
        let mut report = Report::new("shakedown");
        report.set_time(self.wall);
        for (folder, cases) in &self.suites {
            let mut suite = TestSuite::new(folder.as_str());
            suite.add_test_cases(cases.values().cloned());
            report.add_test_suite(suite);
        }
        let mut xml = Vec::new();
        report.serialize(&mut xml).expect("memory takes any write");
        xml
    }
}
