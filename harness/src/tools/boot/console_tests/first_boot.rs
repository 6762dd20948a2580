//! Boots an image to learn its tests: it offers a menu, or it simply runs them.

use std::time::Duration;

use super::boards::{Boards, Fault, Heard};
use super::menu::{self, Item};
use super::sign::Sign;
use super::transcript::Transcript;
use super::{Runner, Setup, unity, ztest};
use crate::devices::debug::DRAIN;
use crate::diagnostics::{Exit, Outcome, Problem};
use crate::input::{duration, limits};
use crate::tools::boot::case::{Case, Judged, Verdict};
use crate::tools::shared::Stdin;

/// How long after Unity's summary the next group of tests may give its first sign.
const AFTER_A_SUMMARY: Duration = Duration::from_secs(3);

pub struct Found {
    pub menu: Vec<Item>,
    pub over: Vec<(Case, Judged)>,
    /// A failure that belongs to no test.
    pub breakdown: Option<Judged>,
}

/// The boot is over, for a bad reason or not.
type End = Result<(), Problem>;

#[derive(PartialEq)]
enum Menu {
    NotOffered,
    AskedFor,
    Printing,
}

struct Watch<'a> {
    setup: Setup<'a>,
    runner: Runner,
    boards: Boards,
    ztest: ztest::Reader,
    transcript: Transcript,
    menu: Menu,
    items: Vec<Item>,
    /// One that the firmware may yet survive.
    crash: Option<Fault>,
    reboots_left: u32,
    /// How far the transcript was at the last restart after a summary.
    progress_at_restart: usize,
    /// When the last test ended, and when the last news came.
    ended_at: Duration,
    progress_at: Duration,
}

pub fn watch(setup: Setup, runner: Runner, mut stdin: Stdin) -> Outcome<Found> {
    let mut watch = Watch {
        setup,
        runner,
        boards: Boards::start(setup, 1, runner == Runner::Automatic)?,
        ztest: ztest::Reader::default(),
        transcript: Transcript::default(),
        menu: Menu::NotOffered,
        items: Vec::new(),
        crash: None,
        reboots_left: setup.options.reboots,
        progress_at_restart: 0,
        ended_at: Duration::ZERO,
        progress_at: Duration::ZERO,
    };
    loop {
        if runner == Runner::Automatic {
            stdin.pass_on(&mut watch.boards.rig);
        }
        let heard = watch.boards.listen()?;
        if let Some(end) = watch.check_time().or_else(|| watch.hear(heard?.1)) {
            return Ok(watch.finish(end));
        }
    }
}

impl Watch<'_> {
    fn check_time(&mut self) -> Option<End> {
        let is_summed_up = self.transcript.is_summed_up() && self.menu == Menu::NotOffered;
        let limit = match () {
            () if is_summed_up && self.runner == Runner::Automatic => AFTER_A_SUMMARY,
            () if self.transcript.has_begun() && !is_summed_up => self.setup.timeout,
            () => self.setup.start_timeout(),
        };
        if self.boards.now <= self.progress_at.saturating_add(limit) {
            return None;
        }
        let missing = match () {
            () if self.crash.is_some() => return Some(self.survived()),
            () if is_summed_up => return Some(Ok(())),
            () if self.menu != Menu::NotOffered => ": the menu did not answer",
            () if self.transcript.open.is_some() => "",
            () if self.transcript.has_begun() => ": neither a result nor a summary came",
            () => ": the firmware printed no menu and no result",
        };
        let message = format!("timed out after {}{missing}", duration::show(limit));
        Some(Err(self.boards.explain_hang(0, Problem::new(message))))
    }

    fn hear(&mut self, heard: Heard) -> Option<End> {
        match heard {
            Heard::Line(line) => return self.read(&line),
            Heard::Crash(_) if self.crash.is_some() && !self.may_be_expected() => {}
            Heard::Crash(crash) => self.crash = Some(crash),
            Heard::Reset(_) if self.crash.is_some() => return Some(self.survived()),
            // Many applications restart once, to apply what their first boot has set up.
            Heard::Reset(_) if !self.transcript.has_begun() => self.menu = Menu::NotOffered,
            // The next boot may have other tests, or only repeat these.
            Heard::Reset(_) if self.transcript.is_summed_up() => {
                let progress = self.transcript.progress();
                self.progress_at = self.boards.now;
                let before = std::mem::replace(&mut self.progress_at_restart, progress);
                return (before == progress).then_some(Ok(()));
            }
            Heard::Reset(_) if self.reboots_left > 0 => {
                self.reboots_left -= 1;
                self.transcript.restart();
            }
            Heard::Reset(cause) => {
                let problem = Problem::new(format!("the chip restarted during a test: {cause}"));
                return Some(Err(
                    problem.with("help", "if it is meant to, add --reboots 1")
                ));
            }
        }
        None
    }

    fn read(&mut self, line: &str) -> Option<End> {
        match self.menu {
            Menu::NotOffered if line.contains(menu::GREETING) => {
                self.menu = Menu::AskedFor;
                self.progress_at = self.boards.now;
                self.boards.type_line(0, "");
            }
            Menu::NotOffered => return self.read_results(line),
            Menu::AskedFor if line.contains(menu::HEAD) => self.menu = Menu::Printing,
            Menu::AskedFor => {}
            Menu::Printing if line.contains(menu::FOOT) => return Some(self.survived()),
            Menu::Printing => {
                let error = menu::read(&mut self.items, line).err();
                return error.map(|why| Err(Problem::new(why)));
            }
        }
        None
    }

    fn read_results(&mut self, line: &str) -> Option<End> {
        let signs = match self.ztest.read(line) {
            Some(sign) => vec![sign],
            None if self.ztest.has_begun() => Vec::new(),
            None => unity::read(line),
        };
        for sign in signs {
            let is_last = matches!(sign, Sign::Finished(_));
            let mut crash = self.crash_behind(&sign);
            let before = self.transcript.progress();
            self.transcript.note(sign, &mut |verdict| {
                let since = std::mem::replace(&mut self.ended_at, self.boards.now);
                (self.boards).judged(crash.take().map_or(verdict, Verdict::Failed), since)
            });
            if self.transcript.progress() > before {
                self.progress_at = self.boards.now;
            }
            if is_last {
                return Some(self.survived());
            }
        }
        let error = limits::UNIT_TESTS.check(self.transcript.progress()).err();
        error.map(|why| Err(Problem::new(why)))
    }

    /// ztest goes on after a trap only if the test has announced it.
    fn may_be_expected(&self) -> bool {
        self.ztest.has_begun() && self.crash.as_ref().is_some_and(|crash| crash.is_trap)
    }

    /// The crash that a result is to be blamed for. What comes just after a crash was printed
    /// before it, by an earlier test.
    fn crash_behind(&mut self, sign: &Sign) -> Option<Problem> {
        let (is_expected, now) = (self.may_be_expected(), self.boards.now);
        let crash = self.crash.take_if(|crash| match sign {
            Sign::Ended(ending) => {
                now > crash.at + DRAIN && (ending.name.is_some() || self.transcript.open.is_some())
            }
            Sign::Finished(_) => is_expected,
            _ => false,
        });
        crash.filter(|_| !is_expected).map(|crash| crash.problem)
    }

    fn survived(&mut self) -> End {
        self.crash.take().map_or(Ok(()), |crash| Err(crash.problem))
    }

    fn finish(mut self, end: End) -> Found {
        self.boards
            .close(end.as_ref().map_or(Exit::Failed, |()| Exit::Passed));
        let mut judge = |problem| self.boards.judged(Verdict::Failed(problem), self.ended_at);
        let breakdown = match (end, self.transcript.open.take()) {
            (Ok(()), _) => self.transcript.discrepancy.take(),
            (Err(problem), Some(name)) => {
                self.transcript.add(&name, judge(problem));
                let name = name.full();
                let message = format!("the firmware stopped in `{name}`, so no later test has run");
                Some(Problem::new(message))
            }
            (Err(problem), None) => {
                let last = self.transcript.last_name().unwrap_or_default();
                Some(problem.with("the last test that ended", last))
            }
        };
        Found {
            breakdown: breakdown.map(judge),
            menu: self.items,
            over: self.transcript.over,
        }
    }
}
