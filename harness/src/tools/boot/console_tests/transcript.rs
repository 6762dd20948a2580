//! The results of tests that run by themselves, checked against the framework's own summary.

use std::collections::{HashMap, HashSet};

use super::sign::{Ending, Mark, Name, Sign, Totals};
use crate::diagnostics::{Problem, counted};
use crate::tools::boot::case::{Case, Judged, Verdict};

/// Unless they are verbose, Unity's fixtures print only a dot for a test that passes.
const UNNAMED: &str = "tests that print no name";

#[derive(Default)]
pub struct Transcript {
    /// In the order of their first results. A test that runs again keeps its worst.
    pub over: Vec<(Case, Judged)>,
    places: HashMap<String, usize>,
    /// The test that has started and not ended, if the framework tells of starts.
    pub open: Option<Name>,
    /// What was read since the last summary.
    unsummed: Totals,
    summaries: HashSet<Totals>,
    /// Grows with each new test and each new summary, but not if the firmware repeats itself.
    progress: usize,
    /// A summary that the results do not bear out.
    pub discrepancy: Option<Problem>,
}

impl Transcript {
    pub fn progress(&self) -> usize {
        self.progress
    }

    /// Whether a summary has come, and no test since.
    pub fn is_summed_up(&self) -> bool {
        !self.summaries.is_empty() && self.unsummed.tests == 0 && self.open.is_none()
    }

    pub fn has_begun(&self) -> bool {
        self.progress > 0 || self.open.is_some()
    }

    pub fn last_name(&self) -> Option<&str> {
        self.over.last().map(|(case, _)| case.name.as_str())
    }

    /// After a restart that was allowed, Unity counts from zero.
    pub fn restart(&mut self) {
        self.unsummed = Totals::default();
    }

    /// `judge` completes a verdict with the test's output and time.
    pub fn note(&mut self, sign: Sign, judge: &mut impl FnMut(Verdict) -> Judged) {
        match sign {
            Sign::Started(name) => {
                self.abandon_unless(Some(&name), judge);
                self.open = Some(name);
            }
            Sign::Ended(ending) => {
                if let Some(name) = ending.name.clone().or(self.open.clone()) {
                    self.open.take_if(|open| *open == name);
                    self.count(ending.mark);
                    self.add(&name, judge(ending.verdict()));
                }
            }
            Sign::Totals(totals) => {
                self.abandon_unless(None, judge);
                self.sum_up(totals, judge);
            }
            Sign::Finished(is_success) => {
                self.abandon_unless(None, judge);
                let has_failed = |(_, it): &(Case, Judged)| mark(&it.verdict) == Mark::Fail;
                if !is_success && !self.over.iter().any(has_failed) {
                    let message = "the firmware reports a failure, but of none of its tests";
                    self.discrepancy = Some(Problem::new(message));
                }
            }
        }
    }

    pub fn add(&mut self, name: &Name, judged: Judged) {
        let place = *self.places.entry(name.full()).or_insert(self.over.len());
        match self.over.get_mut(place) {
            Some((_, old)) if mark(&judged.verdict) > mark(&old.verdict) => *old = judged,
            Some(_) => {}
            None => {
                let mut case = Case::named(name.full());
                case.tags.extend(name.group.clone());
                self.over.push((case, judged));
                self.progress += 1;
            }
        }
    }

    fn count(&mut self, mark: Mark) {
        self.unsummed.tests += 1;
        self.unsummed.failures += usize::from(mark == Mark::Fail);
        self.unsummed.ignored += usize::from(mark == Mark::Ignore);
    }

    /// Fails the open test, unless it is only starting again.
    fn abandon_unless(&mut self, next: Option<&Name>, judge: &mut impl FnMut(Verdict) -> Judged) {
        if self.open.is_some() && self.open.as_ref() != next {
            let ending = Ending::bare(Mark::Fail, "the test started, and printed no result");
            self.note(Sign::Ended(ending), judge);
        }
    }

    fn sum_up(&mut self, totals: Totals, judge: &mut impl FnMut(Verdict) -> Judged) {
        let read = std::mem::take(&mut self.unsummed);
        self.progress += usize::from(self.summaries.insert(totals));
        if totals.failures > read.failures {
            let (failures, read) = (counted(totals.failures, "failure"), read.failures);
            let message = format!("Unity counted {failures}, and the console shows {read}");
            self.discrepancy = Some(Problem::new(message));
        }
        let passes = |it: Totals| it.tests.saturating_sub(it.failures + it.ignored);
        let verdict = match () {
            () if passes(totals) > passes(read) => Verdict::Passed,
            () if totals.ignored > read.ignored => Verdict::Ignored(None),
            () => return,
        };
        let test = UNNAMED.to_owned();
        self.add(&Name { group: None, test }, judge(verdict));
    }
}

fn mark(verdict: &Verdict) -> Mark {
    match verdict {
        Verdict::Ignored(_) => Mark::Ignore,
        Verdict::Passed => Mark::Pass,
        Verdict::Failed(_) => Mark::Fail,
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::super::unity;
    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_failure_shows_even_if_lines_are_lost_and_names_repeat(
            tests in vec(("[a-c]", 0..3_usize, prop::bool::weighted(0.2), any::<bool>()), 0..8),
        ) {
            const WORDS: [&str; 3] = ["PASS", "FAIL", "IGNORE"];
            let mut lines = Vec::new();
            for (name, word, _, is_fixture) in tests.iter().filter(|(_, _, is_lost, _)| !is_lost) {
                lines.push(match (is_fixture, WORDS[*word]) {
                    (true, "PASS") => format!("TEST(g, {name}) PASS"),
                    (true, word) => format!("TEST(g, {name})a.c:1::{word}"),
                    (false, word) => format!("a.c:1:{name}:{word}"),
                });
            }
            let [failures, ignored] = [1, 2].map(|word| tests.iter().filter(|it| it.1 == word).count());
            let mut transcript = Transcript::default();
            let mut read = |line: &str| {
                unity::read(line).into_iter().for_each(|it| transcript.note(it, &mut Judged::from));
                transcript.is_summed_up()
            };
            prop_assert!(!lines.iter().any(|line| read(line)));
            let summary = format!("{} Tests {failures} Failures {ignored} Ignored ", tests.len());
            prop_assert!(read(&summary));
            let has = |wanted| transcript.over.iter().any(|(_, it)| mark(&it.verdict) == wanted);
            prop_assert_eq!(has(Mark::Fail) || transcript.discrepancy.is_some(), failures > 0);
            prop_assert!(failures > 0 || has(Mark::Pass) == (tests.len() > ignored));
        }
    }
}
