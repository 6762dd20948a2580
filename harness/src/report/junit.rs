//! JUnit XML, with a suite for each folder.

use std::collections::BTreeMap;
use std::time::Duration;

use memchr::memmem;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Entry, Index};
use crate::diagnostics::counted;
use crate::host::files::Kind;
use crate::runner::{Event, Reporter, Status, Summary};

const NAME: &str = "shakedown";
const ROOT: &str = r#"<testsuites name="shakedown""#;
const SHARD_COMMENT: &str = "<!-- shard ";

pub const JUNIT: Kind = Kind {
    name: "a JUnit file",
    recognises: |head| head.starts_with(b"<?xml") && memmem::find(head, ROOT.as_bytes()).is_some(),
};

#[derive(Default)]
pub struct Junit {
    /// By folder and file, so that the order does not depend on which finished first.
    suites: BTreeMap<String, BTreeMap<(String, String), TestCase>>,
    /// Errors of the run as a whole. Without them, a part of a suite would read as a pass.
    gaps: Vec<TestCase>,
    pub wall: Duration,
    /// As K and N.
    shard: Option<(usize, usize)>,
}

impl Reporter for Junit {
    fn report(&mut self, event: &Event) {
        match event {
            Event::ScenarioFinished(scenario, finished) => {
                self.add(&Entry::new(scenario, finished))
            }
            Event::RunFinished(summary) => self.finish(summary),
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
    pub fn new(shard: Option<(usize, usize)>) -> Self {
        Self {
            shard,
            ..Self::default()
        }
    }

    pub fn of(index: &Index) -> Self {
        let mut junit = Self::default();
        index.scenarios.iter().for_each(|entry| junit.add(entry));
        for shard in index.missing_shards() {
            junit.add_gap(&format!("shard {shard}"), "it has left no report");
        }
        junit.finish(&index.summary());
        junit
    }

    /// The shard that wrote a file which starts so, as `K/N`.
    pub fn shard_in(head: &[u8]) -> Option<String> {
        let text = String::from_utf8_lossy(head);
        let (_, rest) = text.split_once(ROOT)?.0.split_once(SHARD_COMMENT)?;
        rest.split(' ').next().map(str::to_owned)
    }

    fn finish(&mut self, summary: &Summary) {
        self.wall = summary.wall;
        if summary.not_run > 0 {
            let count = counted(summary.not_run, "scenario");
            self.add_gap("the run", &format!("it ended early, with {count} not run"));
        }
        if summary.is_all_skipped() {
            self.add_gap("the run", "every scenario was skipped");
        }
    }

    pub fn add_gap(&mut self, name: &str, message: &str) {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(message);
        let mut case = TestCase::new(name, status);
        case.set_classname(NAME);
        self.gaps.push(case);
    }

    pub fn add(&mut self, entry: &Entry) {
        let (folder, _) = entry.file.rsplit_once(['/', '\\']).unwrap_or((".", ""));
        let suite = self.suites.entry(folder.to_owned()).or_default();
        suite.insert((entry.file.clone(), entry.title()), case(entry));
    }

    pub fn to_xml(&self) -> Vec<u8> {
        let mut report = Report::new(NAME);
        report.set_time(self.wall);
        for (folder, cases) in &self.suites {
            let mut suite = TestSuite::new(folder.as_str());
            suite.add_test_cases(cases.values().cloned());
            report.add_test_suite(suite);
        }
        if !self.gaps.is_empty() {
            let mut suite = TestSuite::new(NAME);
            suite.add_test_cases(self.gaps.iter().cloned());
            report.add_test_suite(suite);
        }
        let mut xml = report.to_string().expect("memory takes any write");
        if let Some((number, count @ 2..)) = self.shard {
            xml = xml.replacen(
                ROOT,
                &format!("{SHARD_COMMENT}{number}/{count} -->\n{ROOT}"),
                1,
            );
        }
        // XML forbids these two as it does control characters, and the library drops only those.
        xml.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
            .into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_gives_well_formed_xml(
            text in r#"([\x00-\x20\x7f-\x9f\x{fffc}-\x{10001}<>&"'a\[\]]|\]\]>|-->|.){0,40}"#,
        ) {
            let entry = json!({
                "name": text, "file": format!("{text}/a"), "message": text, "explanation": text,
                "status": "failed", "virtual_ms": 0, "wall_ms": 0, "paced": false,
                "physical": false, "rerun": "",
            });
            let mut junit = Junit::new(Some((2, 3)));
            junit.add(&serde_json::from_value(entry).unwrap());
            let xml = String::from_utf8(junit.to_xml()).unwrap();
            let document = roxmltree::Document::parse(&xml).unwrap();
            let failures = document.descendants().filter(|it| it.has_tag_name("failure"));
            prop_assert_eq!(failures.count(), 1);
            prop_assert_eq!(Junit::shard_in(xml.as_bytes()), Some("2/3".to_owned()));
        }
    }
}
