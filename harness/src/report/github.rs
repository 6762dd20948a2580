//! On GitHub Actions: an annotation on each step that failed, and a summary of the job.

use std::fmt::Write as _;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, mem};

use super::{Entry, Event, Failure, Identity, Reporter, Status, Summary};
use crate::error::{cause, render_details};
use crate::source::{absolute, shown};

/// GitHub refuses a step's summary of more than 1 MiB.
const MAX_SUMMARY_BYTES: usize = 500_000;
const MAX_EXPLANATION_BYTES: usize = 20_000;

pub struct Github {
    /// Standard output carries JSON. GitHub reads standard error too.
    uses_stderr: bool,
    workspace: PathBuf,
    /// Between this and its repetition, no line is a command, whatever a firmware printed.
    token: String,
    annotations: Vec<String>,
    entries: Vec<Entry>,
}

fn is_present() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

impl Github {
    pub fn if_present(uses_stderr: bool) -> Option<Self> {
        let workspace = PathBuf::from(env::var_os("GITHUB_WORKSPACE").unwrap_or_default());
        is_present().then(|| Self {
            uses_stderr,
            workspace: workspace.canonicalize().unwrap_or(absolute(&workspace)),
            token: format!("shakedown-{:016x}", RandomState::new().hash_one(0)),
            annotations: Vec::new(),
            entries: Vec::new(),
        })
    }

    fn command(&self, line: &str) {
        _ = match self.uses_stderr {
            true => writeln!(io::stderr(), "{line}"),
            false => writeln!(io::stdout(), "{line}"),
        };
    }

    fn annotation(&self, scenario: &Identity, failure: &Failure, rerun: &str) -> String {
        let (path, line) = match &failure.place {
            Some(place) => (place.span.source.path.as_path(), place.span.line()),
            None => (Path::new(&scenario.file), 1),
        };
        let path = absolute(path);
        let path = path.strip_prefix(&self.workspace).unwrap_or(&path);
        let file = path.to_string_lossy();
        let file = file.replace(std::path::MAIN_SEPARATOR, "/");
        let mut text = failure.message.clone();
        let trail = failure.place.iter().flat_map(|it| it.trail.iter().rev());
        text.extend(trail.map(|span| format!("\n  used at {span}")));
        text.extend(failure.board.iter().map(|it| format!("\n  board: {it}")));
        text += &render_details(&failure.details);
        format!(
            "::error file={},line={line},title={}::{}",
            property(&file),
            property(&scenario.name),
            data(&format!("{text}\nto run it again: {rerun}"))
        )
    }
}

impl Reporter for Github {
    fn report(&mut self, event: &Event) {
        match event {
            Event::RunStarted { .. } => self.command(&format!("::stop-commands::{}", self.token)),
            Event::ScenarioFinished(scenario, finished) => {
                for failure in &finished.failures {
                    let annotation = self.annotation(scenario, failure, &finished.rerun);
                    self.annotations.push(annotation);
                }
                self.entries.push(Entry::new(scenario, finished));
            }
            Event::RunFinished(summary) => {
                self.command(&format!("::{}::", self.token));
                self.annotations.sort();
                for annotation in mem::take(&mut self.annotations) {
                    self.command(&annotation);
                }
                add_job_summary(summary, &mem::take(&mut self.entries));
            }
            _ => {}
        }
    }
}

fn data(text: &str) -> String {
    let text = text.replace('%', "%25");
    text.replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// A summary that cannot be written is no reason to fail a run.
pub fn add_job_summary(summary: &Summary, entries: &[Entry]) {
    let path = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| is_present() && !path.is_empty());
    let Some(path) = path.map(PathBuf::from) else {
        return;
    };
    let file = File::options().create(true).append(true).open(&path);
    let text = markdown(summary, entries);
    if let Err(error) = file.and_then(|mut file| file.write_all(text.as_bytes())) {
        let (path, why) = (shown(&path), cause(&error));
        _ = writeln!(io::stderr(), "warning: cannot write {path}: {why}");
    }
}

/// All that users wrote is inside HTML blocks, where Markdown means nothing.
fn markdown(summary: &Summary, entries: &[Entry]) -> String {
    let mut entries: Vec<_> = entries.iter().collect();
    entries.sort_by_key(|entry| (std::cmp::Reverse(entry.status), &entry.file, &entry.name));
    let mut text = format!("### shakedown: {}\n\n", summary.counts());
    let mut rows = String::new();
    for entry in entries {
        if text.len() + rows.len() > MAX_SUMMARY_BYTES {
            text += "There are more scenarios than a summary can hold.\n\n";
            break;
        }
        let sign = match entry.status {
            Status::Passed => "\u{2705}",
            Status::Failed | Status::Error => "\u{274c}",
            Status::Skipped | Status::Interrupted => "\u{2796}",
        };
        let (name, file) = (html(&entry.title()), html(&entry.file));
        let message = html(entry.message.as_deref().unwrap_or_default());
        if let Some(whole) = &entry.explanation {
            let start = html(&whole[..whole.floor_char_boundary(MAX_EXPLANATION_BYTES)]);
            _ = write!(
                text,
                "<details><summary>{sign} <b>{name}</b>: {message}</summary><pre>{start}</pre></details>\n\n"
            );
        }
        let seconds = entry.virtual_ms as f64 / 1000.0;
        _ = writeln!(
            rows,
            "<tr><td>{sign}</td><td>{name}</td><td><code>{file}</code></td><td>{seconds:.1} s</td><td>{message}</td></tr>"
        );
    }
    text + &format!(
        "<details><summary>All scenarios</summary><table>\n{rows}</table></details>\n\n"
    )
}

/// On one line, since an empty one would end the HTML block.
fn html(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '<' | '>' | '"' | '\n' => format!("&#{};", u32::from(c)),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
