//! What `explore` says: lines and a spinner for people, or events for programs.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::{Value, json};

use super::{Finding, Script, Statistics};
use crate::diagnostics::{counted, printable, shown};
use crate::host::terminal;
use crate::lock;
use crate::runner::{Finished, Status};
use crate::scenario::Scenario;
use crate::tools::shared::Format;

const VERSION: u32 = 1;
const TICK: Duration = Duration::from_millis(200);
/// Where there is no terminal, progress is a line this often.
const LOG_PERIOD: Duration = Duration::from_secs(15);

pub struct Shrunk<'a> {
    pub title: &'a str,
    pub file: String,
    pub script: &'a Script,
    /// Whether every cut was tried.
    pub is_minimal: bool,
    pub replay: Finished,
}

pub struct ProgressReporter {
    format: Format,
    bar: ProgressBar,
    began: Instant,
    /// When the scenario at hand began, and when progress was last logged.
    times: Mutex<(Instant, Instant)>,
    findings: AtomicUsize,
}

impl ProgressReporter {
    pub fn new(format: Format) -> Self {
        let (mut bar, began) = (ProgressBar::hidden(), Instant::now());
        if io::stderr().is_terminal() && std::env::var_os("CI").is_none() {
            bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
            let style = ProgressStyle::with_template("{elapsed_precise} {wide_msg}");
            bar.set_style(style.expect("a valid template"));
            bar.enable_steady_tick(TICK);
        }
        Self {
            format,
            bar,
            began,
            times: Mutex::new((began, began)),
            findings: AtomicUsize::new(0),
        }
    }

    fn say(&self, text: &str, mut event: Value) {
        event["wall_ms"] = json!(self.began.elapsed().as_millis() as u64);
        self.bar.suspend(|| match self.format {
            Format::Text => terminal::say(text),
            Format::Json => terminal::say(&event.to_string()),
        });
    }

    fn show(&self, progress: String) {
        let (_, logged) = &mut *lock(&self.times);
        if !self.bar.is_hidden() {
            self.bar.set_message(progress);
        } else if logged.elapsed() >= LOG_PERIOD {
            *logged = Instant::now();
            terminal::remark(&format!(
                "{:>5}s {progress}",
                self.began.elapsed().as_secs()
            ));
        }
    }

    fn seconds(&self) -> f64 {
        lock(&self.times).0.elapsed().as_secs_f64()
    }

    pub fn start(&self, scenario: &Scenario, seed: u64, jobs: usize) {
        lock(&self.times).0 = Instant::now();
        let (file, threads) = (shown(&scenario.path), counted(jobs, "thread"));
        self.say(
            &format!("exploring from {file} with seed {seed}, on {threads}"),
            json!({
                "event": "exploration-started", "version": VERSION,
                "name": scenario.name, "file": file, "seed": seed,
            }),
        );
    }

    pub fn cannot_start(&self, finished: &Finished) {
        let explanation = finished.explanation(terminal::has_color(&io::stdout()));
        self.say(
            &format!("the scenario itself fails:\n\n{explanation}\n"),
            json!({ "event": "start-failed", "failures": finished.failures }),
        );
    }

    pub fn progress(&self, statistics: &Statistics) {
        self.show(format!(
            "{}, {} virtual, {}, {}",
            counted(statistics.runs, "run"),
            clock(statistics.virtual_time),
            counted(statistics.screens, "screen"),
            counted(statistics.instructions, "instruction"),
        ));
    }

    pub fn found(&self, finding: &Finding, runs: usize) {
        let (title, moves) = (printable(finding.title.as_bytes()), finding.path.len());
        let (seconds, depth) = (self.seconds(), counted(moves, "move"));
        self.say(
            &format!("FOUND {title}\n      in run {runs}, after {seconds:.1}s and {depth}"),
            json!({ "event": "found", "title": finding.title, "run": runs, "moves": moves }),
        );
        self.shrinking(moves);
    }

    pub fn shrinking(&self, moves: usize) {
        self.show(format!("shrinking: {}", counted(moves, "move")));
    }

    pub fn shrunk(&self, shrunk: &Shrunk) {
        let Shrunk {
            file,
            script,
            replay,
            ..
        } = shrunk;
        self.findings.fetch_add(1, Ordering::Relaxed);
        let how = if shrunk.is_minimal {
            "shrunk"
        } else {
            "not fully shrunk,"
        };
        let mut text = format!(
            "      {how} to {}: {file}\n\n",
            counted(script.steps, "step")
        );
        text.extend(script.text.lines().map(|line| format!("    {line}\n")));
        text += "\n";
        text += &match replay.status {
            Status::Passed => "warning: this file passed when it was run. Something does not \
                repeat: paced traffic, or a server with a clock or random numbers of its own"
                .to_owned(),
            _ => replay.explanation(terminal::has_color(&io::stdout())),
        };
        self.say(
            &(text + "\n"),
            json!({
                "event": "shrunk", "title": shrunk.title, "file": file, "steps": script.steps,
                "complete": shrunk.is_minimal, "repeats": !replay.failures.is_empty(),
                "failures": replay.failures, "rerun": replay.rerun,
            }),
        );
    }

    pub fn sum_up(&self, statistics: &Statistics, difference: Option<&String>) {
        let faults = statistics
            .faults
            .iter()
            .map(|(kind, count)| (kind.name(), *count));
        let listed: Vec<_> = faults
            .clone()
            .map(|(kind, count)| format!("{count} {kind}"))
            .collect();
        let mut lines = vec![
            format!(
                "{} in {:.1}s: {} of virtual time, {}, at most {} deep",
                counted(statistics.runs, "run"),
                self.seconds(),
                clock(statistics.virtual_time),
                counted(statistics.moves, "move"),
                statistics.depth,
            ),
            format!(
                "  faults: {}",
                if listed.is_empty() {
                    "none".into()
                } else {
                    listed.join(", ")
                }
            ),
            format!(
                "  seen: {} of {}, {} of request",
                counted(statistics.screens, "screen"),
                counted(statistics.kinds_of_screen, "kind"),
                counted(statistics.kinds_of_request, "kind"),
            ),
            format!(
                "  code: {}, {}",
                counted(statistics.instructions, "instruction"),
                match statistics.last_new_code {
                    0 => "none that the scenario had not reached".to_owned(),
                    run => format!("the last new one in run {run}"),
                },
            ),
        ];
        lines.extend(difference.map(|why| format!("  note: {why}, so runs began at power-on")));
        if statistics.was_paced {
            lines.push("  note: the wall clock had a say, so this may not repeat".into());
        }
        let faults: Value = faults.collect();
        self.say(
            &lines.join("\n"),
            json!({
                "event": "exploration-finished", "runs": statistics.runs, "moves": statistics.moves,
                "virtual_ms": statistics.virtual_time.as_millis() as u64, "depth": statistics.depth,
                "faults": faults, "screens": statistics.screens,
                "kinds_of_screen": statistics.kinds_of_screen, "kinds_of_request": statistics.kinds_of_request,
                "instructions": statistics.instructions, "paced": statistics.was_paced,
            }),
        );
    }

    /// `lines` are those of the firmware's own that were reached, and all of them.
    pub fn finish(&self, (reached, lines): (usize, usize)) {
        self.bar.finish_and_clear();
        let findings = self.findings.load(Ordering::Relaxed);
        let mut text = counted(findings, "finding");
        if lines > 0 {
            let share = 100.0 * reached as f64 / lines as f64;
            text += &format!("; reached {reached} of the firmware's {lines} lines ({share:.1}%)");
        }
        self.say(
            &text,
            json!({ "event": "finished", "findings": findings, "lines_reached": reached, "lines": lines }),
        );
    }
}

fn clock(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}min {}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {}min", seconds / 3600, seconds / 60 % 60),
    }
}
