//! Runs one item of ESP-IDF's menu on fresh boards, by typing what a person would.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::boards::{Boards, Heard};
use super::menu::{AFTER_A_TEST, GREETING, Item};
use super::sign::{Ending, Mark, Sign, pattern};
use super::{Setup, unity};
use crate::diagnostics::{Exit, Outcome, Problem, printable};
use crate::input::duration;
use crate::tools::boot::case::{Judged, Verdict};

/// How the devices of one test wait for each other. The host carries a signal and its parameter.
static SIGNAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(Send|Waiting for) signal: \[(.*?)(?:\]\[(.*?))?\]!"));

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Booting,
    /// The item's number is typed, and the runner has not confirmed it.
    Choosing,
    /// The runner lists the item's functions.
    Listing,
    Running,
    Over,
}

#[derive(Default)]
struct Device {
    phase: Phase,
    /// The stage that it is at, or its role among the devices.
    function: usize,
    /// What the function that is running has said of itself, and how many tests Unity has counted.
    ending: Option<Ending>,
    counted: usize,
    /// Signals from the others that it has not waited for yet, with their parameters.
    inbox: Vec<(String, String)>,
    awaited: Option<String>,
}

struct Run<'a> {
    item: &'a Item,
    boards: Boards,
    devices: Vec<Device>,
    started_at: Option<Duration>,
    /// The last crash that ended a stage.
    crash: Option<Problem>,
}

pub fn run(setup: Setup, item: &Item) -> Outcome<Judged> {
    let count = match item.is_for_several_devices() {
        true => item.functions.len(),
        false => 1,
    };
    let device = |function| Device {
        function,
        ..Device::default()
    };
    let mut run = Run {
        item,
        boards: Boards::start(setup, count, true)?,
        devices: (0..count).map(device).collect(),
        started_at: None,
        crash: None,
    };
    let verdict = run.judge(setup)?;
    run.boards.close(match verdict {
        Verdict::Failed(_) => Exit::Failed,
        _ => Exit::Passed,
    });
    let since = run.started_at.unwrap_or_default();
    Ok(run.boards.judged(verdict, since))
}

impl Run<'_> {
    fn judge(&mut self, setup: Setup) -> Outcome<Verdict> {
        let timeout = self.item.timeout().unwrap_or(setup.timeout);
        while let Some(busy) = self.devices.iter().position(|it| it.phase != Phase::Over) {
            let heard = self.boards.listen()?;
            let (since, limit) = match self.started_at {
                Some(at) => (at, timeout),
                None => (Duration::ZERO, setup.start_timeout()),
            };
            if self.boards.now > since.saturating_add(limit) {
                return Ok(self.timed_out(busy, limit));
            }
            if let Some((board, heard)) = heard
                && let Err(problem) = self.hear(board, heard)
            {
                return Ok(self.failed(board, problem));
            }
        }
        let mut endings = self.devices.iter().filter_map(|it| it.ending.as_ref());
        Ok(match endings.find(|it| it.mark == Mark::Ignore) {
            Some(ending) => ending.verdict(),
            None => Verdict::Passed,
        })
    }

    fn hear(&mut self, board: usize, heard: Heard) -> Result<(), Problem> {
        let has_stages = !self.item.is_for_several_devices();
        let device = &mut self.devices[board];
        let is_running = matches!(device.phase, Phase::Listing | Phase::Running);
        // A stage usually ends in a restart or a crash, which may come after its result.
        let may_restart = has_stages
            && match is_running {
                true => device.function + 1 < self.item.functions.len(),
                false => device.function > 0,
            };
        match heard {
            _ if device.phase == Phase::Over => {}
            Heard::Line(line) => return self.read(board, &line),
            Heard::Crash(crash) if may_restart => self.crash = Some(crash.problem),
            Heard::Crash(crash) => return Err(crash.problem),
            Heard::Reset(_) if !is_running => device.phase = Phase::Booting,
            Heard::Reset(_) if may_restart => {
                device.check()?;
                device.next_stage();
            }
            Heard::Reset(cause) => {
                let message = format!("the chip restarted during the test: {cause}");
                return Err(Problem::new(message));
            }
        }
        Ok(())
    }

    fn read(&mut self, board: usize, line: &str) -> Result<(), Problem> {
        let (item, device) = (self.item, &mut self.devices[board]);
        match device.phase {
            Phase::Booting if line.contains(GREETING) => self.choose(board),
            // A restart may have cut the line of a failure short, so that it ends only now.
            Phase::Booting if device.function > 0 && !item.is_for_several_devices() => {
                let is_own = |it: &Ending| it.name.as_ref().is_some_and(|it| it.test == item.name);
                if let [Sign::Ended(ending)] = &unity::read(line)[..]
                    && ending.mark == Mark::Fail
                    && is_own(ending)
                {
                    device.function -= 1;
                    return Err(Problem::new(printable(ending.message.as_bytes())));
                }
            }
            Phase::Choosing if line.contains(&format!("Running {}...", item.name)) => {
                device.phase = match item.functions.is_empty() {
                    true => Phase::Running,
                    false => Phase::Listing,
                };
                if self.started_at.is_none() {
                    self.started_at = Some(self.boards.now);
                    self.boards.capture.take();
                }
            }
            Phase::Listing if item.is_last_function(line) => {
                device.phase = Phase::Running;
                self.boards.type_line(board, device.function + 1);
            }
            Phase::Running if line.contains(AFTER_A_TEST) => {
                device.check()?;
                if device.counted == 0 {
                    return Err(Problem::new("the test ended, and Unity counted no result"));
                }
                if item.is_for_several_devices() || device.function + 1 >= item.functions.len() {
                    device.phase = Phase::Over;
                } else {
                    device.next_stage();
                    self.choose(board);
                }
            }
            Phase::Running => {
                unity::read(line).into_iter().for_each(|it| device.note(it));
                self.carry_signals(board, line);
            }
            _ => {}
        }
        Ok(())
    }

    fn choose(&mut self, board: usize) {
        self.devices[board].phase = Phase::Choosing;
        self.boards.type_line(board, self.item.number);
    }

    fn carry_signals(&mut self, from: usize, line: &str) {
        let Some(signal) = SIGNAL.captures(line) else {
            return;
        };
        let (is_sent, name) = (&signal[1] == "Send", &signal[2]);
        let parameter = signal.get(3).map_or("", |it| it.as_str());
        for (board, device) in self.devices.iter_mut().enumerate() {
            match (is_sent, board == from) {
                (true, false) => device.inbox.push((name.into(), parameter.into())),
                (false, true) => device.awaited = Some(name.into()),
                _ => continue,
            }
            let is_awaited = |(name, _): &(String, String)| Some(name) == device.awaited.as_ref();
            if let Some(index) = device.inbox.iter().position(is_awaited) {
                device.awaited = None;
                self.boards.type_line(board, device.inbox.remove(index).1);
            }
        }
    }

    fn timed_out(&mut self, busy: usize, limit: Duration) -> Verdict {
        // A device that waits for a signal is rarely the cause.
        let is_stuck = |it: &Device| it.phase != Phase::Over && it.awaited.is_none();
        let board = self.devices.iter().position(is_stuck).unwrap_or(busy);
        let device = &self.devices[board];
        let state = match (device.phase, &device.awaited) {
            (Phase::Booting, _) => ": the menu's prompt did not come".to_owned(),
            (Phase::Choosing | Phase::Listing, _) => ": the menu did not start the test".to_owned(),
            (_, Some(signal)) => format!(": no other device sent the signal `{signal}`"),
            _ => String::new(),
        };
        let mut problem = Problem::new(format!("timed out after {}{state}", duration::show(limit)));
        if let Some(crash) = self.crash.take() {
            problem = problem.with("before that", crash.message);
        }
        let problem = self.boards.explain_hang(board, problem);
        self.failed(board, problem)
    }

    /// Says where it happened. A failed check comes first, as the likely cause of what followed.
    fn failed(&self, board: usize, mut problem: Problem) -> Verdict {
        let device = &self.devices[board];
        if let Err(check) = device.check()
            && check.message != problem.message
        {
            let details = std::mem::take(&mut problem.details);
            problem = check.with("after that", problem.message);
            problem.details.extend(details);
        }
        if let Some(name) = self.item.functions.get(device.function) {
            let kind = match self.item.is_for_several_devices() {
                true => "device",
                false => "stage",
            };
            let number = device.function + 1;
            problem.message = format!("{kind} {number} ({name}): {}", problem.message);
        }
        Verdict::Failed(problem)
    }
}

impl Device {
    fn note(&mut self, sign: Sign) {
        let ending = match sign {
            Sign::Ended(ending) => ending,
            Sign::Totals(totals) => {
                self.counted += totals.tests;
                match (totals.failures, totals.ignored) {
                    (1.., _) => Ending::bare(Mark::Fail, "Unity counted a failure"),
                    (0, 1..) => Ending::bare(Mark::Ignore, ""),
                    (0, 0) => return,
                }
            }
            _ => return,
        };
        if self
            .ending
            .as_ref()
            .is_none_or(|it| it.mark != Mark::Fail && it.mark != ending.mark)
        {
            self.ending = Some(ending);
        }
    }

    fn check(&self) -> Result<(), Problem> {
        match self.ending.as_ref().map(Ending::verdict) {
            Some(Verdict::Failed(problem)) => Err(problem),
            _ => Ok(()),
        }
    }

    fn next_stage(&mut self) {
        *self = Self {
            function: self.function + 1,
            ..Self::default()
        };
    }
}
