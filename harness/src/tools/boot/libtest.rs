//! Chooses among tests and prints their results as libtest does, which cargo, nextest and editors
//! expect of a test binary.

use std::collections::BTreeSet;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use serde_json::json;

use super::case::{Case, Judged, Verdict};
use crate::diagnostics::{Diagnostic, Exit, counted};
use crate::host::files;
use crate::host::terminal::{has_color, say};
use crate::host::threads::cores;

pub struct TestOptions {
    pub filters: Vec<String>,
    pub skip: Vec<String>,
    pub tag: Vec<String>,
    pub skip_tag: Vec<String>,
    pub exact: bool,
    pub list: bool,
    pub ignored: bool,
    pub include_ignored: bool,
    pub exclude_should_panic: bool,
    pub nocapture: bool,
    pub show_output: bool,
    pub test_threads: Option<NonZeroUsize>,
    pub reboots: u32,
    pub format: TestFormat,
    pub color: Option<bool>,
    pub is_benchmark: bool,
    pub junit: Option<PathBuf>,
    pub unit_tests: bool,
    pub console: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TestFormat {
    Pretty,
    Terse,
    Json,
}

impl TestOptions {
    /// Whether a flag makes no sense unless tests are run.
    pub fn are_asked_for(&self) -> bool {
        let lists = [&self.filters, &self.skip, &self.tag, &self.skip_tag];
        lists.iter().any(|list| !list.is_empty())
            || self.exact
            || self.ignored
            || self.list
            || self.unit_tests
            || self.junit.is_some()
    }

    pub fn wants(&self, test: &Case) -> bool {
        let matches = |filter: &String| match self.exact {
            true => test.name == *filter,
            false => test.name.contains(filter),
        };
        (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.skip.iter().any(matches)
            && (self.tag.is_empty() || self.tag.iter().any(|tag| test.has_tag(tag)))
            && !self.skip_tag.iter().any(|tag| test.has_tag(tag))
            && (test.ignored || !self.ignored)
            && !(test.should_panic && self.exclude_should_panic)
    }

    /// A misspelt tag would leave tests out unnoticed.
    pub fn check_tags<T>(&self, tests: &[(Case, T)]) -> Result<(), Diagnostic> {
        let is_unknown = |tag: &&String| !tests.iter().any(|(test, _)| test.has_tag(tag));
        let Some(tag) = self.tag.iter().find(is_unknown) else {
            return Ok(());
        };
        let known = BTreeSet::from_iter(tests.iter().flat_map(|(test, _)| &test.tags));
        let error = Diagnostic::new(format!("no test has the tag `{tag}`"));
        Err(error.suggest(tag, &Vec::from_iter(known)))
    }

    pub fn ignores(&self, test: &Case) -> bool {
        test.ignored && !self.ignored && !self.include_ignored || self.is_benchmark
    }

    pub fn threads(&self) -> usize {
        let variable = || std::env::var("RUST_TEST_THREADS").ok()?.parse().ok();
        match self.nocapture {
            true => 1,
            false => self
                .test_threads
                .or_else(variable)
                .map_or_else(cores, usize::from),
        }
    }

    pub fn show_list<T>(&self, tests: &[(Case, T)]) -> Exit {
        for (test, _) in tests {
            say(&format!("{}: test", test.name));
        }
        if self.format != TestFormat::Terse {
            let gap = if tests.is_empty() { "" } else { "\n" };
            say(&format!(
                "{gap}{}, 0 benchmarks",
                counted(tests.len(), "test")
            ));
        }
        Exit::Passed
    }

    fn paint(&self, text: &str, color: AnsiColor) -> String {
        let has_color = self.color.unwrap_or_else(|| has_color(&io::stdout()));
        let style = if has_color {
            color.on_default()
        } else {
            Style::new()
        };
        format!("{style}{text}{style:#}")
    }
}

pub struct Report<'a> {
    options: &'a TestOptions,
    /// Names, and what the tests printed.
    passed: Vec<(String, String)>,
    failed: Vec<(String, String)>,
    ignored: usize,
}

impl<'a> Report<'a> {
    pub fn new(options: &'a TestOptions) -> Self {
        Self {
            options,
            passed: Vec::new(),
            failed: Vec::new(),
            ignored: 0,
        }
    }

    pub fn begin(&self, tests: usize) {
        say(&match self.options.format {
            TestFormat::Json => {
                json!({"type": "suite", "event": "started", "test_count": tests}).to_string()
            }
            _ => format!("\nrunning {}", counted(tests, "test")),
        });
    }

    pub fn has_a_verdict(&self) -> bool {
        !self.passed.is_empty() || !self.failed.is_empty()
    }

    /// Begins the test's line, which [`conclude`](Self::conclude) ends.
    pub fn announce(&self, test: &Case) {
        let remark = match test.should_panic && !self.options.ignores(test) {
            true => " - should panic",
            false => "",
        };
        match self.options.format {
            TestFormat::Pretty => _ = files::print(format!("test {}{remark} ... ", test.name)),
            TestFormat::Terse => {}
            TestFormat::Json => {
                say(&json!({"type": "test", "event": "started", "name": test.name}).to_string());
            }
        }
    }

    pub fn conclude(&mut self, test: &Case, judged: &Judged) {
        let (word, mark, color) = match judged.verdict {
            Verdict::Ignored(_) => ("ignored", "i", AnsiColor::Yellow),
            Verdict::Passed => ("ok", ".", AnsiColor::Green),
            Verdict::Failed(_) => ("FAILED", "F", AnsiColor::Red),
        };
        let mut event = json!({"type": "test", "name": test.name, "event": word.to_lowercase()});
        let mut remark = String::new();
        match &judged.verdict {
            Verdict::Ignored(reason) => {
                self.ignored += 1;
                if let Some(reason) = reason {
                    event["message"] = json!(reason);
                    remark = format!(", {reason}");
                }
            }
            Verdict::Passed if self.options.show_output => {
                event["stdout"] = json!(judged.printed);
                self.passed.push((test.name.clone(), judged.account()));
            }
            Verdict::Passed => self.passed.push((test.name.clone(), String::new())),
            Verdict::Failed(_) => {
                event["stdout"] = json!(judged.account());
                self.failed.push((test.name.clone(), judged.account()));
            }
        }
        match self.options.format {
            TestFormat::Pretty => say(&(self.options.paint(word, color) + &remark)),
            TestFormat::Terse => _ = files::print(self.options.paint(mark, color)),
            TestFormat::Json => say(&event.to_string()),
        }
    }

    pub fn end(&self, filtered_out: usize, took: Duration) -> Exit {
        let (passed, failed, ignored) = (self.passed.len(), self.failed.len(), self.ignored);
        let (exit, word, color) = match failed {
            0 => (Exit::Passed, "ok", AnsiColor::Green),
            _ => (Exit::Failed, "FAILED", AnsiColor::Red),
        };
        if self.options.format == TestFormat::Json {
            let event = json!({
                "type": "suite", "event": word.to_lowercase(), "passed": passed, "failed": failed,
                "ignored": ignored, "measured": 0, "filtered_out": filtered_out,
                "exec_time": took.as_secs_f64(),
            });
            say(&event.to_string());
            return exit;
        }
        if self.options.show_output {
            show_outputs("successes", &self.passed);
        }
        if failed > 0 {
            show_outputs("failures", &self.failed);
        }
        say(&format!(
            "\ntest result: {}. {passed} passed; {failed} failed; {ignored} ignored; 0 measured; \
             {filtered_out} filtered out; finished in {:.2}s\n",
            self.options.paint(word, color),
            took.as_secs_f64()
        ));
        exit
    }
}

fn show_outputs(title: &str, tests: &[(String, String)]) {
    say(&format!("\n{title}:\n"));
    for (name, text) in tests.iter().filter(|(_, text)| !text.is_empty()) {
        say(&format!("---- {name} stdout ----\n{}\n", text.trim_end()));
    }
    say(&format!("{title}:"));
    for (name, _) in tests {
        say(&format!("    {name}"));
    }
}
