//! Lines for people, under a progress bar where there is a terminal.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IsTerminal};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::turns::Turns;
use crate::diagnostics::{counted, printable};
use crate::host::files;
use crate::runner::{
    Event, Finished, Identity, Reporter, ScenarioEvent, Status, Summary, SweepPlan,
};

const LONG_SWEEP_SECONDS: u64 = 300;
const TICK: Duration = Duration::from_millis(200);
const BAR: &str = "{elapsed:>5} [{bar:24}] {pos}/{len} {wide_msg}";

pub struct Human {
    color: bool,
    verbose: bool,
    bar: ProgressBar,
    running: BTreeMap<Identity, String>,
    unsuccessful: BTreeSet<String>,
    unmodelled: BTreeSet<String>,
    turns: Turns,
}

impl Human {
    pub fn new(color: bool, verbose: bool) -> Self {
        Self {
            color,
            verbose,
            bar: ProgressBar::hidden(),
            running: BTreeMap::new(),
            unsuccessful: BTreeSet::new(),
            unmodelled: BTreeSet::new(),
            turns: Turns::default(),
        }
    }

    fn print(&self, text: &str) {
        self.bar.suspend(|| files::print(format!("{text}\n")));
    }

    fn label(&self, word: &str, color: AnsiColor) -> String {
        let style = if self.color {
            color.on_default().bold()
        } else {
            Style::new()
        };
        format!("{style}{word:>5}{style:#}")
    }

    fn start(&mut self, scenarios: usize, seed: u64) {
        self.print(&format!(
            "running {} with seed {seed}",
            counted(scenarios, "scenario")
        ));
        if io::stdout().is_terminal() && std::env::var_os("CI").is_none() {
            let style = ProgressStyle::with_template(BAR).expect("a valid template");
            self.bar =
                ProgressBar::with_draw_target(Some(scenarios as u64), ProgressDrawTarget::stdout());
            self.bar.set_style(style.progress_chars("=> "));
            self.bar.enable_steady_tick(TICK);
        }
    }

    fn announce(&self, scenario: &Identity, plan: SweepPlan) {
        let seconds = plan.expected_wall_ms.div_ceil(1000);
        let time = match seconds {
            ..120 => format!("{seconds}s"),
            _ => format!("{}min", seconds / 60),
        };
        let is_long = plan.cuts == plan.possible_cuts && seconds > LONG_SWEEP_SECONDS;
        let hint = if is_long {
            "; --sample N makes fewer"
        } else {
            ""
        };
        self.print(&format!(
            "sweeping {}: {}, in about {time}{hint}",
            scenario.file,
            plan.describe()
        ));
    }

    fn show_running(&self) {
        let names: Vec<_> = self.running.values().map(String::as_str).collect();
        self.bar.set_message(names.join(", "));
    }

    fn during(&self, scenario: &Identity, board: &str, time: Duration, what: &ScenarioEvent) {
        let (mark, text) = match what {
            ScenarioEvent::SnapshotUpdated { text } => {
                return self.print(&format!("{} {text}", self.label("wrote", AnsiColor::Cyan)));
            }
            _ if !self.verbose => return,
            ScenarioEvent::StepStarted { text, .. } => ("-", text),
            ScenarioEvent::ProbeChecked { text, .. } | ScenarioEvent::Fingerprint { text } => {
                ("=", text)
            }
            ScenarioEvent::Console { text } => ("|", text),
            ScenarioEvent::Part { text } => (":", text),
            ScenarioEvent::Request { text } => (">", text),
            ScenarioEvent::Reset { text } | ScenarioEvent::Warning { text } => ("!", text),
        };
        let whose = if self.running.len() > 1 {
            let target = scenario.target.iter().map(|name| format!("[{name}] "));
            format!("{} {}", scenario.file, String::from_iter(target))
        } else {
            String::new()
        };
        let (seconds, text) = (time.as_secs_f64(), printable(text.as_bytes()));
        self.print(&format!("{whose}{seconds:9.3} {board} {mark} {text}"));
    }

    fn result(&mut self, scenario: &Identity, finished: &Finished) -> String {
        let label = match finished.status {
            Status::Passed => self.label("PASS", AnsiColor::Green),
            Status::Skipped => self.label("SKIP", AnsiColor::Yellow),
            Status::Failed => self.label("FAIL", AnsiColor::Red),
            Status::Error => self.label("ERROR", AnsiColor::Red),
            Status::Interrupted => self.label("STOP", AnsiColor::Yellow),
        };
        let (time, wall) = (finished.time.as_secs_f64(), finished.wall.as_secs_f64());
        let line = format!(
            "{label} {} ({})",
            printable(scenario.name.as_bytes()),
            scenario.file
        );
        if let Some(reason) = &finished.reason {
            return format!("{line}\n      {}", printable(reason.as_bytes()));
        }
        let clock = if finished.physical {
            "on units"
        } else {
            "virtual"
        };
        let mut text = format!("{line} {time:.1}s {clock} in {wall:.2}s");
        if let Some(trials) = &finished.trials {
            text += &format!("\n      {trials}");
        }
        if finished.paced && !finished.physical {
            text += "\n      the wall clock had a say in it, so it may not repeat exactly";
        }
        if !finished.failures.is_empty() {
            text += &format!("\n\n{}\n", finished.explanation(self.color));
            self.unsuccessful.insert(line);
        }
        self.unmodelled.extend(finished.unmodelled.keys().cloned());
        text
    }

    fn sum_up(&self, summary: &Summary) {
        self.bar.finish_and_clear();
        if self.verbose && !self.unmodelled.is_empty() {
            let count = counted(self.unmodelled.len(), "register");
            self.print(&format!(
                "{count} used but not modelled; --format json lists them"
            ));
        }
        let counts = summary.counts();
        self.print(&format!("{counts} in {:.2}s", summary.wall.as_secs_f64()));
        if summary.passed + summary.failed + summary.errors > 1 {
            self.unsuccessful.iter().for_each(|line| self.print(line));
        }
    }
}

impl Reporter for Human {
    fn shows_happenings(&self) -> bool {
        self.verbose
    }

    fn report(&mut self, event: &Event) {
        match event {
            Event::RunStarted { scenarios, seed } => self.start(*scenarios, *seed),
            Event::SweepPlanned(scenario, plan) => self.announce(scenario, *plan),
            Event::ScenarioStarted(scenario) => {
                self.running.insert(
                    Identity::clone(scenario),
                    printable(scenario.name.as_bytes()),
                );
                self.show_running();
            }
            Event::During {
                scenario,
                board,
                time,
                what,
            } => self.during(scenario, board, *time, what),
            Event::ScenarioFinished(scenario, finished) => {
                self.running.remove(*scenario);
                self.show_running();
                self.bar.inc(1);
                let result = self.result(scenario, finished);
                let due = self.turns.add(&scenario.file, result);
                due.iter().for_each(|text| self.print(text));
            }
            Event::RunFinished(summary) => {
                self.turns.rest().iter().for_each(|text| self.print(text));
                self.sum_up(summary);
            }
        }
    }

    /// A result stays with the steps that led to it, if those are shown.
    fn expect(&mut self, files: &[String]) {
        self.turns = Turns::new(if self.verbose { &[] } else { files });
    }
}
