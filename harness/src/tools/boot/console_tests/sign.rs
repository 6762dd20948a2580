//! What a line of the console says about tests, in any framework.

use regex::Regex;

use crate::diagnostics::{Problem, printable};
use crate::tools::boot::case::Verdict;

/// In the order in which they outweigh each other, for a test that runs more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Ignore,
    Pass,
    Fail,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// A group of Unity's fixtures, or a suite of ztest's.
    pub group: Option<String>,
    pub test: String,
}

impl Name {
    pub fn in_group(group: &str, test: &str) -> Self {
        Self {
            group: Some(group.to_owned()),
            test: test.to_owned(),
        }
    }

    pub fn full(&self) -> String {
        match &self.group {
            Some(group) => format!("{group}::{}", self.test),
            None => self.test.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    /// Without one, it is of the test that last started.
    pub name: Option<Name>,
    pub mark: Mark,
    /// The place and the reason, as far as the line has them.
    pub message: String,
}

impl Ending {
    pub fn bare(mark: Mark, message: &str) -> Self {
        Self {
            name: None,
            mark,
            message: message.to_owned(),
        }
    }

    pub fn verdict(&self) -> Verdict {
        let message = printable(self.message.as_bytes());
        match self.mark {
            Mark::Ignore => Verdict::Ignored(Some(message).filter(|it| !it.is_empty())),
            Mark::Pass => Verdict::Passed,
            Mark::Fail => Verdict::Failed(Problem::new(message)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Totals {
    pub tests: usize,
    pub failures: usize,
    pub ignored: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sign {
    Started(Name),
    Ended(Ending),
    /// Unity's summary. More tests may follow it.
    Totals(Totals),
    /// ztest's last line, and whether it tells of success.
    Finished(bool),
}

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}
