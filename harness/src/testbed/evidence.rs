//! Gathers what a person needs to understand a failure.

use std::time::Duration;

use super::Testbed;
use crate::devices::Role;
use crate::diagnostics::{Problem, Reason, Stop};
use crate::input::duration;
use crate::screen::picture::{BLACK, hex};
use crate::screen::text::Alphabet;
use crate::services;

const CONSOLE_LINES: usize = 10;

impl Testbed {
    /// When the failure happened: a crash began some time before it was known.
    pub(crate) fn time_of_failure(&self) -> Duration {
        self.crashes.fatal.map_or(self.now(), |(at, _)| at)
    }

    /// The name of the board that the failure is about, where there are several.
    pub(crate) fn board_of_failure(&self) -> Option<String> {
        (self.boards.len() > 1).then(|| self.boards[self.focus].name.clone())
    }

    /// For a user's own test, which has no runner to do this.
    pub(crate) fn explain(&mut self, stop: Stop) -> Stop {
        let stop = self.add_evidence(stop).map_problem(|problem| {
            let problem = problem.with("board", self.board_of_failure().unwrap_or_default());
            problem.with("virtual time", duration::show(self.time_of_failure()))
        });
        self.crashes.fatal = None;
        stop.hiding(&self.rig.secrets)
    }

    pub(crate) fn add_evidence(&mut self, stop: Stop) -> Stop {
        if let Some((board, _)) = self.rig.part_failure() {
            self.focus = board;
        }
        match stop {
            Stop::Failed(ref problem) if problem.reason == Reason::MissingSnapshot => stop,
            Stop::Unmet(_) | Stop::Failed(_) => stop.map_problem(|problem| {
                let problem = self.add_screens(problem);
                self.add_history(problem, false)
            }),
            Stop::Environment(problem) => Stop::Environment(self.add_history(problem, true)),
            _ => stop,
        }
    }

    fn add_history(&mut self, mut problem: Problem, is_of_environment: bool) -> Problem {
        if self.has_timed_out {
            problem = self.rig.explain_hang(self.focus, problem);
        }
        let monitor = &self.rig.monitors[self.focus];
        let end = (self.crashes.fatal).map_or(monitor.console.end(), |(_, offset)| offset);
        let console = monitor.console.last_lines(end, CONSOLE_LINES);
        problem = problem
            .with_lines("warnings", monitor.warnings.iter().cloned())
            .with_lines("the last requests", monitor.requests.iter().cloned())
            .with_lines("the console's last lines", console);
        for (part, port) in &monitor.ports {
            let lines = port.lines.iter().cloned();
            problem = problem.with_lines(&format!("the last lines of `{part}`"), lines);
        }
        let has_server_error = monitor.requests.iter().any(|line| line.contains(" -> 5"));
        let traffic = self.rig.bench.traffic();
        let is_listening = traffic.is_listening && self.services.have_programs();
        if !is_of_environment && self.services.is_one_web_server() {
            problem = services::note_own_timers(problem, traffic);
        }
        match is_of_environment || has_server_error || is_listening {
            true => self.services.add_output(problem),
            false => problem,
        }
    }

    fn add_screens(&mut self, mut problem: Problem) -> Problem {
        let diagram = self.boards[self.focus].hardware.diagram.clone();
        for part in diagram.parts() {
            let device = self.rig.device(self.focus);
            let shows_text = match part.role {
                Role::Lights { .. } => device.screen_text(&part.id).is_some(),
                _ => matches!(part.role, Role::Display { .. }),
            };
            if shows_text {
                let unread = self.unread_text(self.focus, &part.id).unwrap_or_default();
                let title = format!("what looks like text on `{}`, but cannot be read", part.id);
                problem = self.add_screen(problem, &part.id);
                problem = problem.with_lines(&title, unread.iter().map(ToString::to_string));
            }
        }
        problem
    }

    fn add_screen(&mut self, problem: Problem, part: &str) -> Problem {
        let title = format!("the text on `{part}`");
        let reading = self.read_screen(self.focus, part, Alphabet::Latin1);
        let lines: Vec<_> = reading.iter().flat_map(|reading| reading.lines()).collect();
        if !lines.is_empty() {
            return problem.with_lines(&title, lines);
        }
        let Ok(picture) = self.rig.device(self.focus).screen(part) else {
            return problem;
        };
        let remark = match picture.only_color() {
            Some(BLACK) => "; the whole screen is black, as when it is off or wired wrongly".into(),
            Some(color) => format!("; the whole screen is {}", hex(color)),
            None => " in a known font".into(),
        };
        problem.with(&title, format!("none{remark}"))
    }
}
