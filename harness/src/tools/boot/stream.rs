//! Streams a board's console, and watches it for text and for crashes.

use std::thread;
use std::time::{Duration, Instant};

use super::console_tests::reports_failure;
use super::{Launcher, Options};
use crate::devices::debug::wokwi_server::WokwiServer;
use crate::devices::debug::{Cause, DRAIN, Ending, Semihosting, Target};
use crate::devices::hci::HciPort;
use crate::devices::stand_in::StandIn;
use crate::devices::{Bench, Entry, Rig};
use crate::diagnostics::{Exit, Outcome, Problem, Stop};
use crate::host::{files, terminal};
use crate::input::duration;
use crate::project::Project;
use crate::tools::shared::Stdin;

const TIMEOUT_FOR_TEXT: Duration = Duration::from_secs(30);
const SLICE: Duration = Duration::from_millis(10);
/// A board that has fallen further behind the wall clock, as under GDB, does not race to catch up.
const MAX_LAG: Duration = Duration::from_millis(200);

pub fn run(
    launcher: &Launcher,
    project: Option<&Project>,
    stand_in: Option<StandIn>,
    stdin: Stdin,
    has_tests: bool,
    options: &Options,
) -> Outcome<Exit> {
    let fail_on = project.map_or(&[][..], |project| &project.fail_on);
    let mut stream = Stream {
        rig: launcher.start(Semihosting::default(), fail_on)?,

        expected: options.expect_text.clone(),
        forbidden: options.fail_text.clone(),
        searched: 0,
        shown: 0,
        hides_secrets: launcher.secrets.is_some(),
        relay: launcher.tools.server.clone(),
        is_served: stand_in.is_some(),
        hci: None,
    };
    stream.rig.bench.stand_in = stand_in;
    stream.rig.secrets = launcher.secrets.clone().unwrap_or_default();
    options
        .network
        .with(project)
        .open(stream.rig.bench.world())?;
    stream.hci = options
        .network
        .open_hci(stream.rig.bench.world(), launcher)?;
    let limit = options
        .timeout
        .or(stream.expected.as_ref().map(|_| TIMEOUT_FOR_TEXT));
    let outcome = stream.run(limit.filter(|limit| !limit.is_zero()), stdin);
    let outcome = outcome.and_then(|exit| match has_tests {
        true => stream.check_tests().map(|()| exit),
        false => Ok(exit),
    });
    let outcome = outcome.map_err(|stop| stop.hiding(&stream.rig.secrets));
    stream.show(stream.rig.monitors[0].console.end());
    stream
        .rig
        .bench
        .close(*outcome.as_ref().unwrap_or(&Exit::Failed));
    if let (Some(path), Some(board)) = (&options.save_flash, stream.rig.simulated(0)) {
        super::SAVED_FLASH.write(path, &board.flash())?;
    }
    outcome
}

struct Stream {
    rig: Rig<Target>,

    expected: Option<String>,
    forbidden: Option<String>,
    /// How much of the console has been searched, and copied to standard output.
    searched: usize,
    shown: usize,
    /// Without a server there are none, and the console is passed on byte for byte.
    hides_secrets: bool,
    /// Gets the console too.
    relay: Option<WokwiServer>,
    /// As a unit on a desk, it keeps its own pace, takes input from its port, and outlives a crash.
    is_served: bool,
    hci: Option<HciPort>,
}

impl Stream {
    fn run(&mut self, limit: Option<Duration>, stdin: Stdin) -> Outcome<Exit> {
        let (mut input, mut began) = ((!self.is_served).then_some(stdin), Instant::now());
        while limit.is_none_or(|limit| self.rig.now() < limit) {
            let now = self.rig.now();
            if let Some(input) = &mut input {
                input.pass_on(&mut self.rig);
            }
            if let Some((port, board)) = self.hci.as_mut().zip(self.rig.simulated(0))
                && let Some(why) = port.serve(board, now)
            {
                terminal::remark(&format!(
                    "warning: the host on the HCI port is dropped: {why}"
                ));
            }
            if let Some(exit) = self.advance(limit.unwrap_or(Duration::MAX).min(now + SLICE))? {
                return Ok(exit);
            }
            if let Some(ending) = self.rig.bench.ending().cloned() {
                while self.rig.now() < ending.at + DRAIN {
                    if let Some(exit) = self.advance(ending.at + DRAIN)? {
                        return Ok(exit);
                    }
                }
                return self.judge(ending);
            }
            // With no end in sight someone is watching, and wants to see it at its real speed.
            let is_watched = limit.is_none() && self.expected.is_none() && !self.is_served;
            if is_watched || self.hci.is_some() {
                began += began.elapsed().saturating_sub(self.rig.now() + MAX_LAG);
                thread::sleep(self.rig.now().saturating_sub(began.elapsed()));
            }
        }
        let Some(text) = &self.expected else {
            return Ok(Exit::Passed);
        };
        let limit = duration::show(limit.unwrap_or_default());
        let problem = Problem::new(format!(
            "timed out after {limit}: the console did not print {text:?}"
        ));
        let problem = crate::services::note_own_timers(problem, self.rig.bench.traffic());
        Err(Stop::Failed(self.rig.explain_hang(0, problem)))
    }

    /// Running out of time is no pass if tests have failed, unless a text or a client is the judge.
    fn check_tests(&self) -> Outcome {
        let mut output = self.rig.monitors[0].console.pieces();
        match self.expected.is_none() && !self.is_served && output.any(|it| reports_failure(&it)) {
            true => Err(Stop::Failed(Problem::new(
                "the console reports failed tests",
            ))),
            false => Ok(()),
        }
    }

    fn judge(&self, ending: Ending) -> Outcome<Exit> {
        let problem = match (&ending.cause, &self.expected) {
            (Cause::Exit(0) | Cause::Killed, None) => return Ok(Exit::Passed),
            (Cause::Exit(0), Some(text)) => Problem::new(format!(
                "the firmware exited, and the console did not print {text:?}"
            )),
            _ => ending.explain(&self.rig.symbols[0]),
        };
        Err(Stop::Failed(problem))
    }

    /// Tells whether standard output took it.
    fn show(&mut self, end: usize) -> bool {
        let new = self.rig.monitors[0].console.slice(self.shown..end);
        self.shown = self.shown.max(end);
        let hidden = self
            .hides_secrets
            .then(|| self.rig.secrets.hidden_bytes(new));
        let new = hidden.as_deref().unwrap_or(new);
        self.relay.iter().for_each(|relay| relay.print(new));
        files::print(new)
    }

    fn advance(&mut self, deadline: Duration) -> Outcome<Option<Exit>> {
        let crashes = self.rig.advance(deadline, None);
        let end = self.rig.monitors[0].console.end();
        let searched = std::mem::replace(&mut self.searched, end);
        let settled = self.hides_secrets.then(|| self.rig.settled_output(0));
        if !self.show(settled.unwrap_or(end)) && !self.is_served {
            return Err(Stop::Interrupted);
        }
        let monitor = &mut self.rig.monitors[0];
        for (_, entry) in monitor.log.drain(..) {
            match entry {
                Entry::Warning(text) => terminal::remark(&format!("warning: {text}")),
                Entry::Part(text) => terminal::remark(&self.rig.secrets.hidden(&text)),
                _ => {}
            }
        }
        let find =
            |text: &Option<String>| monitor.console.find(text.as_ref()?.as_bytes(), 0, searched);
        let (expected_at, forbidden_at) = (find(&self.expected), find(&self.forbidden));
        let mut crashed = false;
        for (_, crash) in crashes?.iter().filter(|(_, crash)| crash.is_fault()) {
            terminal::problem(&self.rig.explain_crash(0, crash).hiding(&self.rig.secrets));
            crashed = true;
        }
        let crashed = crashed && !self.rig.bench.break_in();
        match (&self.forbidden, forbidden_at) {
            (Some(text), Some(at)) if expected_at.is_none_or(|expected_at| at <= expected_at) => {
                Err(Stop::Failed(Problem::new(format!(
                    "the console printed {text:?}"
                ))))
            }
            _ if expected_at.is_some() => Ok(Some(Exit::Passed)),
            // What is expected may be what the firmware says after its crash.
            _ => {
                Ok((crashed && self.expected.is_none() && !self.is_served).then_some(Exit::Failed))
            }
        }
    }
}
