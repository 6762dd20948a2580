//! How one trial departs from its scenario as written: by its timing, or by a power cut.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use shakedown_sim::{Fault, FaultGroup, Random};

use super::Session;
use crate::devices::Switch;
use crate::diagnostics::{Outcome, Problem, Stop, counted};
use crate::scenario::{Loop, Step};
use crate::testbed::snapshot::Mode;
use crate::testbed::{Kind, POWER_CYCLE, Testbed};

/// The longest pause before an input, and the greatest latency of a board's network.
const MAX_PAUSE_MICROS: u64 = 20_000;
const MAX_LATENCY_MICROS: u64 = 20_000;

#[derive(Clone, Copy, Default)]
pub struct Variation {
    pub jitters: bool,
    /// Marked steps must write to flash.
    pub sweeps: bool,
    pub cut: Option<Cut>,
}

/// At which flash operation of which marked step the power goes, both counted from 1.
#[derive(Clone, Copy)]
pub struct Cut {
    pub mark: usize,
    pub at: u64,
}

#[derive(Default)]
pub(super) struct Sweep {
    phase: Phase,
    /// The flash operations of each marked step so far.
    pub marks: Vec<u64>,
}

/// How far a session has come with its cut.
#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Before,
    /// Within a marked step whose cut this is not. Marks inside it count for nothing.
    Counting,
    /// The cut waits for an operation of this board's flash.
    Armed(usize),
    /// It has come, and the marked steps are being left.
    Struck,
    Recovering,
    /// The steps that are left are not performed.
    Over,
}

impl FromStr for Cut {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (mark, at) = text.split_once(':').unwrap_or_default();
        match (mark.parse(), at.parse()) {
            (Ok(mark @ 1..), Ok(at @ 1..)) => Ok(Self { mark, at }),
            _ => Err("expected a marked step's number and an operation's, such as 1:3"),
        }
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.mark, self.at)
    }
}

impl Sweep {
    pub fn is_over(&self) -> bool {
        self.phase == Phase::Over
    }

    /// Ends the marked steps once their cut has come.
    pub fn notice_cut(&mut self, testbed: &mut Testbed) -> Outcome {
        let Phase::Armed(board) = self.phase else {
            return Ok(());
        };
        if (testbed.rig.simulated(board)).is_none_or(|board| board.awaits_power_cut()) {
            return Ok(());
        }
        self.phase = Phase::Struck;
        Err(Stop::Failed(Problem::new("the power was cut")))
    }
}

fn failure(message: impl Into<String>, help: &str) -> Outcome {
    Err(Stop::Failed(Problem::new(message).with("help", help)))
}

impl<'a> Session<'a> {
    pub(super) fn vary_network(&mut self) {
        if self.variation.jitters {
            let mut random = Random::new(self.testbed.seed);
            self.testbed.rig.each_simulated(|board| {
                let latency = Duration::from_micros(random.between(0, MAX_LATENCY_MICROS));
                _ = board.inject(&Fault::BaseLatency(latency));
            });
        }
    }

    /// Hesitates as a person would, between looking or pressing and the next input. What follows a
    /// `delay` or a `hold` is timed on purpose.
    pub(super) fn hesitate(&mut self, done: &Step, next: Option<&Step>) -> Outcome {
        let is_free = (done.step_type()).is_some_and(|it| it.kind == Kind::Wait || it.is_by_hand);
        let jitters = self.variation.jitters && !self.progress.sweep.is_over();
        if !jitters || !is_free || next.and_then(Step::kind) != Some(Kind::Input) {
            return Ok(());
        }
        let mut random = Random::new(self.testbed.seed ^ self.testbed.now().as_nanos() as u64);
        let pause = Duration::from_micros(random.between(0, MAX_PAUSE_MICROS));
        self.operation(done.board).pass(pause)
    }

    /// Performs marked steps. If the cut is theirs, the recovery follows and ends the scenario.
    pub(super) fn marked(
        &mut self,
        step: &'a Step,
        marked: &'a Loop,
        after: Option<&'a Step>,
    ) -> Outcome {
        let (sweep, steps) = (&mut self.progress.sweep, &marked.rounds[0]);
        if !self.variation.sweeps || sweep.phase != Phase::Before || self.scenario.inherits(step) {
            return self.perform(steps, after);
        }
        sweep.marks.push(0);
        let mark = sweep.marks.len();
        if let Some(cut) = self.variation.cut.filter(|cut| cut.mark == mark) {
            self.cut_short(step, steps, cut)?;
            self.perform(&marked.recovery, None)?;
            self.progress.sweep.phase = Phase::Over;
            return Ok(());
        }
        sweep.phase = Phase::Counting;
        let before = self.flash_operations(step.board);
        self.perform(steps, after)?;
        let count = self.flash_operations(step.board) - before;
        let sweep = &mut self.progress.sweep;
        (sweep.phase, sweep.marks[mark - 1]) = (Phase::Before, count);
        if count > 0 {
            return Ok(());
        }
        self.turn_to(step);
        failure(
            "there is nothing to sweep: these steps wrote nothing to flash",
            "end them with a step that waits for the save",
        )
    }

    /// Performs `steps` until the power fails at an operation, or after the last; and restores it.
    fn cut_short(&mut self, step: &'a Step, steps: &'a [Step], cut: Cut) -> Outcome {
        let (index, before) = (step.board, self.flash_operations(step.board));
        self.board(index)?.inject(&Fault::PowerCut {
            operation: cut.at,
            back_after: None,
        })?;
        self.progress.sweep.phase = Phase::Armed(index);
        let rounds = self.rounds.len();
        let outcome = self.perform(steps, None);
        if self.progress.sweep.phase != Phase::Struck {
            outcome?;
            let count = self.flash_operations(index) - before;
            // A sweep's own cuts follow from its count, from which paced traffic may stray.
            let is_rehearsal = self.snapshots == Mode::Compare;
            if (count == 0 || cut.at > count + 1) && !is_rehearsal {
                self.turn_to(step);
                let count = counted(count as usize, "flash operation");
                return failure(
                    format!("--cut {cut} never came: these steps made {count}"),
                    "name one of those, or the next number for a cut just after them",
                );
            }
        }
        self.rounds.truncate(rounds);
        (self.testbed.focus, self.progress.sweep.phase) = (index, Phase::Recovering);
        self.board(index)?.set_power(false);
        // The cut may have come in the middle of a press.
        for Switch { part, control } in Switch::all(self.scenario.boards[index].parts()) {
            self.board(index)?.set_control(&part, &control, 0.0)?;
        }
        self.operation(index).pass(POWER_CYCLE)?;
        self.board(index)?.clear_faults(FaultGroup::Power);
        self.board(index).map(|board| board.set_power(true))
    }

    /// A `--cut` or a sweep that never came must not pass for one that was survived.
    pub(super) fn check_cut_came(&self) -> Outcome {
        let Sweep { phase, marks } = &self.progress.sweep;
        match self.variation.cut {
            None if self.variation.sweeps && marks.is_empty() => failure(
                "there is nothing to sweep: no `sweep` step was reached",
                "move it out of the loop that passes it by",
            ),
            Some(cut @ Cut { mark, .. }) if *phase == Phase::Before => failure(
                format!("--cut {cut} never came: the scenario has no marked step number {mark}"),
                "",
            ),
            _ => Ok(()),
        }
    }

    fn board(&mut self, index: usize) -> Outcome<&mut shakedown_sim::Board> {
        let skip = || Stop::Skipped(Problem::new(crate::testbed::NO_FLASH_CUTS_ON_UNITS));
        self.testbed.rig.simulated(index).ok_or_else(skip)
    }

    fn flash_operations(&mut self, index: usize) -> u64 {
        self.board(index)
            .map_or(0, |board| board.flash_operations())
    }
}
