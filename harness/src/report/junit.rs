//! JUnit XML, with a suite for each folder.

use std::collections::BTreeMap;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Event, Finished, Identity, Reporter, Status};

#[derive(Default)]
pub struct Junit {
    /// By folder and file, so that the order does not depend on which finished first.
    suites: BTreeMap<String, BTreeMap<String, TestCase>>,
    wall: Duration,
}

impl Reporter for Junit {
    fn report(&mut self, event: &Event) {
        match event {
            Event::ScenarioFinished(scenario, finished) => {
                let (folder, _) = scenario.file.rsplit_once(['/', '\\']).unwrap_or((".", ""));
                let suite = self.suites.entry(folder.to_owned()).or_default();
                suite.insert(scenario.file.clone(), case(scenario, finished));
            }
            Event::RunFinished(summary) => self.wall = summary.wall,
            _ => {}
        }
    }
}

fn case(scenario: &Identity, finished: &Finished) -> TestCase {
    let mut status = match finished.status {
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Skipped | Status::Interrupted => TestCaseStatus::skipped(),
    };
    if let Some(first) = finished.failures.first() {
        status
            .set_message(first.message.as_str())
            .set_description(finished.explanation(false));
    }
    if let Some(reason) = &finished.reason {
        status.set_message(reason.as_str());
    }
    let mut case = TestCase::new(scenario.name.as_str(), status);
    case.set_classname(scenario.file.as_str())
        .set_time(finished.wall)
        .add_property(("virtual_ms", finished.time.as_millis().to_string().as_str()));
    case
}

impl Junit {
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
