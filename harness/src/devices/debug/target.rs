//! One simulated board with a debug probe on it.

use std::sync::Arc;
use std::time::Duration;

use shakedown_sim::{Halt, World};

use super::Recording;
use super::gdb::{Debuggee, Gdb};
use super::semihosting::{self, Semihosting};
use super::unwind::Unwinder;
use crate::devices::stand_in::StandIn;
use crate::devices::{Bench, Device, Event, Symbols};
use crate::diagnostics::{Exit, Outcome, Problem};

/// After the firmware's end, this is time enough for a full FIFO to leave the UART.
pub const DRAIN: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The firmware exited through semihosting, with this code.
    Exit(i32),
    /// It did something after which a probe cannot go on.
    Fault(String),
    /// Whoever was debugging it has ended the run.
    Killed,
}

#[derive(Clone)]
pub struct Ending {
    pub cause: Cause,
    pub at: Duration,
    backtrace: Vec<u32>,
}

impl Ending {
    pub fn explain(&self, symbols: &Symbols) -> Problem {
        let problem = Problem::new(match &self.cause {
            Cause::Exit(code) => format!("the firmware exited with code {code}"),
            Cause::Fault(message) => message.clone(),
            Cause::Killed => "the debugger ended the run".to_owned(),
        });
        let frames = symbols.backtrace(&self.backtrace).into_iter();
        problem.with_lines(
            "backtrace",
            frames.skip_while(|frame| frame.contains(" semihosting::")),
        )
    }
}

pub struct Target {
    board: Debuggee,
    /// The bytes of the firmware's ELF.
    elf: Arc<[u8]>,
    pub host: Semihosting,
    /// Serves its console as a serial port.
    pub stand_in: Option<StandIn>,
    gdb: Option<Gdb>,
    ending: Option<Ending>,
}

impl Target {
    pub fn new(bench: Recording, elf: Arc<[u8]>, host: Semihosting, gdb: Option<Gdb>) -> Self {
        let mut board = Debuggee::new(bench);
        board.debugger().halt_at_ebreak(true);
        Self {
            board,
            elf,
            host,
            stand_in: None,
            gdb,
            ending: None,
        }
    }

    pub fn world(&mut self) -> &mut World {
        &mut self.board.bench.world
    }

    /// Once there is one, time goes on but the CPU does not.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// Hands the CPU to GDB, if that is attached.
    pub fn break_in(&mut self) -> bool {
        let is_debugged = self.is_debugged();
        if is_debugged {
            self.board.debugger().halt();
        }
        is_debugged
    }

    /// Tells GDB how the run ended.
    pub fn close(&mut self, exit: Exit) {
        if let Some(mut gdb) = self.gdb.take() {
            gdb.say_goodbye(exit as u8, &mut self.board);
        }
    }

    fn is_debugged(&self) -> bool {
        self.ending.is_none() && self.gdb.as_ref().is_some_and(Gdb::is_attached)
    }

    /// Resumes the CPU, unless it is for GDB to do so.
    fn serve_halt(&mut self, halt: Halt) {
        let (now, is_debugged, is_stepping) =
            (self.now(), self.is_debugged(), self.board.is_stepping);
        let mut debugger = self.board.debugger();
        match halt {
            Halt::Breakpoint if semihosting::is_call(&mut debugger) => {
                if let Err(cause) = self.host.serve(&mut debugger, now) {
                    return self.end(cause);
                }
            }
            _ if is_debugged => return,
            Halt::Breakpoint if self.host.is_for_test() => {
                return self.end(Cause::Fault("the test stopped at a breakpoint".into()));
            }
            Halt::Breakpoint => debugger.resume_into_trap(),
            _ => {}
        }
        if !is_stepping {
            debugger.resume();
        }
    }

    fn end(&mut self, cause: Cause) {
        let at = self.now();
        let mut debugger = self.board.debugger();
        let backtrace = match cause {
            Cause::Exit(0) | Cause::Killed => Vec::new(),
            _ => Unwinder::new(&self.elf, debugger.chip()).backtrace(&mut debugger),
        };
        debugger.park();
        self.ending = Some(Ending {
            cause,
            at,
            backtrace,
        });
    }
}

impl Bench for Target {
    fn now(&self) -> Duration {
        self.board.bench.now()
    }

    /// Also returns early whenever the CPU halts. If GDB is to have it, the next call blocks.
    fn run_until(&mut self, deadline: Duration, watch: Option<usize>) -> Outcome {
        if self.ending.is_none()
            && let Some(gdb) = &mut self.gdb
            && !gdb.attend(&mut self.board)?
        {
            self.end(Cause::Killed);
        }
        let bench = &mut self.board.bench;
        let ran = match &mut self.stand_in {
            Some(stand_in) => bench.advance(deadline, |world, until| stand_in.step(world, until)),
            None => bench.run_until(deadline, watch),
        };
        if let Some(halt) = self.board.debugger().halted() {
            self.serve_halt(halt);
        }
        ran
    }

    fn take_events(&mut self, index: usize) -> Vec<Event> {
        let carried = self.stand_in.as_mut().map(StandIn::take_events);
        carried.unwrap_or_else(|| self.board.bench.take_events(index))
    }

    fn device(&mut self, index: usize) -> &mut dyn Device {
        self.board.bench.device(index)
    }

    fn take_exchanges(&mut self) -> Vec<shakedown_sim::Exchange> {
        self.board.bench.take_exchanges()
    }

    fn traffic(&self) -> shakedown_sim::Traffic {
        self.board.bench.traffic()
    }
}
