//! Boards, each with a monitor on it.

use std::collections::HashMap;
use std::time::Duration;

use shakedown_sim::{Board, Exchange};

use super::debug_info::DebugInfo;
use super::{Activity, Bench, Crash, Device, EventKind, Monitor, Symbols};
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Outcome, Problem, Stop};
use crate::host::Cancel;

/// The longest that boards run without anyone looking for a panic or for Ctrl-C.
const SLICE: Duration = Duration::from_millis(100);
const SLICE_WHILE_CRASHING: Duration = Duration::from_millis(10);
const MAX_FRAMES_OF_A_HANG: usize = 6;
/// So many resets may be the reason for a time-out.
const MANY_RESETS: usize = 3;

pub struct Rig<B: ?Sized = dyn Bench> {
    pub bench: Box<B>,
    pub monitors: Vec<Monitor>,
    pub symbols: Vec<Symbols>,
    /// It learns those that the boards send and receive.
    pub secrets: Secrets,
    /// If set, their traffic is left here for the caller.
    pub exchanges: Option<Vec<Exchange>>,
    pub cancel: Cancel,
}

impl<B: Bench + ?Sized> Rig<B> {
    pub fn new(
        mut bench: Box<B>,
        symbols: Vec<Symbols>,
        fail_on: &[String],
        cancel: Cancel,
    ) -> Self {
        let (mut monitors, mut read) = (Vec::new(), HashMap::new());
        for (index, Symbols { elf, chip }) in symbols.iter().enumerate() {
            let info = read.entry(elf).or_insert_with(|| DebugInfo::read(elf));
            if let Some(board) = bench.device(index).simulated() {
                board.debugger().attach(info.probe.clone());
            }
            monitors.push(Monitor::new(info, *chip, fail_on));
        }
        Self::with_monitors(bench, monitors, symbols, cancel)
    }

    pub fn with_monitors(
        bench: Box<B>,
        monitors: Vec<Monitor>,
        symbols: Vec<Symbols>,
        cancel: Cancel,
    ) -> Self {
        Self {
            bench,
            monitors,
            symbols,
            secrets: Secrets::default(),
            exchanges: None,
            cancel,
        }
    }

    pub fn now(&self) -> Duration {
        self.bench.now()
    }

    pub fn device(&mut self, board: usize) -> &mut dyn Device {
        self.bench.device(board)
    }

    pub fn simulated(&mut self, board: usize) -> Option<&mut Board> {
        self.device(board).simulated()
    }

    pub fn each_simulated(&mut self, mut act: impl FnMut(&mut Board)) {
        for board in 0..self.monitors.len() {
            self.simulated(board).map(&mut act);
        }
    }

    /// What a simulated board's CPU is doing.
    pub fn activity(&mut self, board: usize) -> Option<Activity> {
        self.simulated(board).map(|board| board.activity())
    }

    /// Restarts that follow are then no boot loop.
    pub fn note_input_to_all(&mut self) {
        (self.monitors.iter_mut()).for_each(|monitor| monitor.detector.note_input());
    }

    /// Runs towards `deadline`, though perhaps not as far; and past it to hear a crash out.
    pub fn advance(
        &mut self,
        deadline: Duration,
        watch: Option<usize>,
    ) -> Outcome<Vec<(usize, Crash)>> {
        let mut crashes = Vec::new();
        self.run(deadline.min(self.now() + SLICE), watch, &mut crashes)?;
        while crashes.is_empty() && self.monitors.iter().any(|it| it.detector.is_crashing()) {
            self.run(self.now() + SLICE_WHILE_CRASHING, None, &mut crashes)?;
        }
        Ok(crashes)
    }

    fn run(
        &mut self,
        deadline: Duration,
        watch: Option<usize>,
        crashes: &mut Vec<(usize, Crash)>,
    ) -> Outcome {
        let ran = self.bench.run_until(deadline, watch);
        self.listen();
        self.cancel.check()?;
        let now = self.now();
        for (index, monitor) in self.monitors.iter_mut().enumerate() {
            if let Some(board) = self.bench.device(index).simulated()
                && board.is_locked_up()
                && monitor.detector.has_not_crashed()
            {
                let backtrace = board.debugger().backtrace();
                (monitor.detector).note_lockup(now, backtrace, &monitor.console);
            }
            crashes.extend(
                monitor
                    .take_crashes(now)
                    .into_iter()
                    .map(|crash| (index, crash)),
            );
        }
        ran.and_then(|()| self.check_parts())
    }

    /// The first board on which a part has had to be stopped, and why.
    pub fn part_failure(&mut self) -> Option<(usize, String)> {
        let boards = self.monitors.len();
        let on = |board| Some((board, self.simulated(board)?.part_failure()?.to_owned()));
        (0..boards).find_map(on)
    }

    pub fn check_parts(&mut self) -> Outcome {
        let Some((_, failure)) = self.part_failure() else {
            return Ok(());
        };
        self.listen();
        Err(Stop::Failed(Problem::new(failure)))
    }

    pub fn listen(&mut self) {
        let exchanges = self.bench.take_exchanges();
        if !exchanges.is_empty() {
            let messages = exchanges.iter().flat_map(Exchange::messages);
            messages.for_each(|message| self.secrets.overhear(message));
            self.secrets.refresh(false);
        }
        self.exchanges
            .iter_mut()
            .zip([exchanges])
            .for_each(|(all, new)| all.extend(new));
        for (index, monitor) in self.monitors.iter_mut().enumerate() {
            for event in self.bench.take_events(index) {
                match &event.kind {
                    EventKind::MqttPassword(it) => self.secrets.add(&String::from_utf8_lossy(it)),
                    EventKind::MqttMessage(it) => self.secrets.overhear(&it.payload),
                    _ => {}
                }
                monitor.hear(event);
            }
        }
    }

    /// How much of a board's console can be passed on without cutting a secret in two.
    pub fn settled_output(&self, board: usize) -> usize {
        match &self.monitors[board] {
            monitor if monitor.has_paused(self.now()) => monitor.console.end(),
            monitor => monitor.line_start,
        }
    }

    pub fn explain_crash(&self, board: usize, crash: &Crash) -> Problem {
        crash.explain(&self.symbols[board])
    }

    /// Adds what a board's CPU is doing to the report of a time-out.
    pub fn explain_hang(&mut self, board: usize, mut problem: Problem) -> Problem {
        if let resets @ MANY_RESETS.. = self.monitors[board].resets {
            problem = problem.with("the board", format!("has restarted {resets} times"));
        }
        if let Some(board) = self.device(board).simulated().filter(|it| it.is_unheard()) {
            let (used, heard, attribute) = match board.has_usb_console() {
                true => ("UART0", "the USB port", "UART0"),
                false => ("the USB port", "UART0", "USB_SERIAL_JTAG"),
            };
            let lines = [
                format!("the firmware uses {used}, but this board's socket leads to {heard}"),
                format!(
                    r#"if yours is otherwise, give the board "serialInterface": "{attribute}""#
                ),
            ];
            problem = problem.with_lines("the console", lines);
        }
        let (state, backtrace) = match self.activity(board) {
            Some(Activity::Off) => return problem.with("the CPU", "has no power"),
            Some(Activity::Idle) => return problem.with("the CPU", "is waiting for an interrupt"),
            Some(Activity::Asleep { deep }) => {
                let depth = if deep { "deep" } else { "light" };
                return problem.with("the chip", format!("is in {depth} sleep"));
            }
            Some(Activity::Running { backtrace }) => ("the CPU is running".to_owned(), backtrace),
            Some(Activity::Polling {
                register,
                modelled,
                backtrace,
            }) => {
                let remark = if modelled {
                    ""
                } else {
                    ", which is not modelled,"
                };
                (format!("the CPU is polling {register}{remark}"), backtrace)
            }
            _ => return problem,
        };
        let frames =
            self.symbols[board].backtrace(&backtrace[..backtrace.len().min(MAX_FRAMES_OF_A_HANG)]);
        problem.with_lines(&format!("{state} in"), frames)
    }
}
