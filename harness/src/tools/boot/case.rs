//! A test of any framework, and how it ended.

use std::time::Duration;

use crate::diagnostics::Problem;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Case {
    pub name: String,
    pub tags: Vec<String>,
    pub ignored: bool,
    pub should_panic: bool,
}

impl Case {
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own.eq_ignore_ascii_case(tag))
    }
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// With the reason, if the test gave one.
    Ignored(Option<String>),
    Passed,
    Failed(Problem),
}

#[derive(Clone, Debug)]
pub struct Judged {
    pub verdict: Verdict,
    pub printed: String,
    /// In virtual time.
    pub took: Duration,
}

impl From<Verdict> for Judged {
    fn from(verdict: Verdict) -> Self {
        Self {
            verdict,
            printed: String::new(),
            took: Duration::ZERO,
        }
    }
}

impl Judged {
    /// For a failure that is told outside a report.
    pub fn into_problem(self) -> Option<Problem> {
        match self.verdict {
            Verdict::Failed(problem) => Some(problem.with("it printed", self.printed)),
            _ => None,
        }
    }

    /// What the test printed, and then why it failed.
    pub fn account(&self) -> String {
        match &self.verdict {
            Verdict::Failed(problem) => self.printed.clone() + &problem.render(false),
            _ => self.printed.clone(),
        }
    }
}
