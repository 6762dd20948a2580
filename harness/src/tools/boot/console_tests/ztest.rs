//! The lines that Zephyr's ztest prints.

use std::sync::LazyLock;

use regex::Regex;

use super::sign::{Ending, Mark, Name, Sign, pattern};

static SUITE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"Running (?:TESTSUITE|test suite) (\S+)$"));
static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"START - (\S+)$"));
static RESULT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(PASS|FAIL|SKIP) - (\w[^\s@]*)(?: in [0-9.]+ seconds)?$"));
/// A row of the summary, which is all that a build without verbose output says of a test.
static ROW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r" - (PASS|FAIL|SKIP|FLAKY) - \[(\w+)\.(\S+)\] "));
static ASSERTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:Assertion|Expectation|Assumption) failed at (.*)"));
static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"PROJECT EXECUTION (SUCCESSFUL|FAILED)"));

#[derive(Default)]
pub struct Reader {
    /// Until one begins, lines that look like ztest's are somebody else's.
    suite: Option<String>,
    /// The first that has failed in the test that is running.
    assertion: Option<String>,
}

impl Reader {
    pub fn has_begun(&self) -> bool {
        self.suite.is_some()
    }

    pub fn read(&mut self, line: &str) -> Option<Sign> {
        if let Some(end) = END.captures(line) {
            return Some(Sign::Finished(&end[1] == "SUCCESSFUL"));
        }
        if let Some(suite) = SUITE.captures(line) {
            self.suite = Some(suite[1].to_owned());
        }
        let suite = self.suite.as_ref()?;
        if let Some(assertion) = ASSERTION.captures(line) {
            self.assertion.get_or_insert(assertion[1].to_owned());
            return None;
        }
        if let Some(start) = START.captures(line) {
            self.assertion = None;
            return Some(Sign::Started(Name::in_group(suite, &start[1])));
        }
        let (word, name, assertion) = match ROW.captures(line).map(|row| row.extract()) {
            Some((_, [word, suite, test])) => (word, Name::in_group(suite, test), None),
            None => {
                let (_, [word, test]) = RESULT.captures(line)?.extract();
                (word, Name::in_group(suite, test), self.assertion.take())
            }
        };
        let (mark, message) = match word {
            "PASS" => (Mark::Pass, String::new()),
            "SKIP" => (Mark::Ignore, assertion.unwrap_or_default()),
            _ => (Mark::Fail, assertion.unwrap_or("the test failed".into())),
        };
        Some(Sign::Ended(Ending {
            name: Some(name),
            mark,
            message,
        }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_suite_has_tests_and_an_error_in_one_is_not_its_result() {
        let mut reader = Reader::default();
        assert_eq!(reader.read("START - motor"), None);
        assert_eq!(reader.read("Running test suite old"), None);
        assert_eq!(reader.read("FAIL - helper@12."), None);
        let started = Sign::Started(Name::in_group("old", "motor"));
        assert_eq!(reader.read("START - motor"), Some(started));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_result_and_its_row_in_the_summary_agree(
            suite in "[a-z_0-9]{1,9}",
            test in r"[a-z_][a-z_0-9]{0,9}(\[[a-z]/[0-9]\])?",
            unfinished in "[a-zé .-]{0,9}",
            (word, mark) in prop::sample::select(
                &[("PASS", Mark::Pass), ("FAIL", Mark::Fail), ("SKIP", Mark::Ignore)][..],
            ),
        ) {
            let mut reader = Reader::default();
            reader.read(&format!("Running TESTSUITE {suite}"));
            for line in [
                format!("{unfinished} {word} - {test} in 0.002 seconds"),
                format!(" - {word} - [{suite}.{test}] duration = 0.002 seconds"),
            ] {
                let Some(Sign::Ended(ending)) = reader.read(&line) else { panic!("{line}") };
                let name = Name::in_group(&suite, &test);
                prop_assert_eq!((ending.name, ending.mark), (Some(name), mark));
            }
        }
    }
}
