//! One simulated board with a debug probe on it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use shakedown_sim::{Halt, Watch, World};

use super::Recording;
use super::defmt::{SharedConsole, Table};
use super::gdb::{Debuggee, Gdb};
use super::rtt::{self, Rtt};
use super::semihosting::{self, Semihosting};
use super::unwind::Unwinder;
use crate::device::{Bench, Device, Event, EventKind};
use crate::error::{Exit, Outcome, Problem};
use crate::stand_in::StandIn;
use crate::symbols;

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
    pub fn explain(&self, elf: &Path) -> Problem {
        let problem = Problem::new(match &self.cause {
            Cause::Exit(code) => format!("the firmware exited with code {code}"),
            Cause::Fault(message) => message.clone(),
            Cause::Killed => "the debugger ended the run".to_owned(),
        });
        let frames = symbols::backtrace(elf, &self.backtrace).into_iter();
        problem.with_lines(
            "backtrace",
            frames.skip_while(|frame| frame.contains(" semihosting::")),
        )
    }
}

/// What a probe learns from the firmware's ELF.
#[derive(Default)]
pub struct Knowledge {
    elf: Vec<u8>,
    table: Option<Arc<Table>>,
    rtt: Option<Watch>,
    pub warning: Option<String>,
}

impl Knowledge {
    /// Nothing, if these bytes are not an ELF.
    pub fn new(elf: Vec<u8>) -> Self {
        let Ok(file) = object::File::parse(&*elf) else {
            return Self::default();
        };
        let table = Table::read(&file);
        Self {
            warning: table.as_ref().err().cloned(),
            table: table.ok().flatten().map(Arc::new),
            rtt: rtt::find(&file),
            elf,
        }
    }
}

pub struct Target {
    board: Debuggee,
    knowledge: Arc<Knowledge>,
    pub host: Semihosting,
    /// Serves its console as a serial port.
    pub stand_in: Option<StandIn>,
    console: Option<SharedConsole>,
    rtt: Option<Rtt>,
    /// RTT's watch is off for one instruction, to let a store through.
    passes_store: bool,
    gdb: Option<Gdb>,
    events: Vec<Event>,
    ending: Option<Ending>,
}

impl Target {
    pub fn new(
        bench: Recording,
        knowledge: Arc<Knowledge>,
        host: Semihosting,
        gdb: Option<Gdb>,
    ) -> Self {
        let mut board = Debuggee::new(bench);
        board.debugger().halt_at_ebreak(true);
        let rtt = knowledge.rtt.map(|block| {
            board.debugger().add_watch(block);
            Rtt::new(block, knowledge.table.clone())
        });
        Self {
            board,
            host,
            stand_in: None,
            console: knowledge.table.clone().map(SharedConsole::new),
            knowledge,
            rtt,
            passes_store: false,
            gdb,
            events: Vec::new(),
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

    fn collect_events(&mut self) {
        let carried = self.stand_in.as_mut().map(StandIn::take_events);
        for mut event in carried.unwrap_or_else(|| self.board.bench.take_events(0)) {
            match (&mut event.kind, &mut self.console) {
                (EventKind::Console(bytes), Some(console)) => *bytes = console.decode(bytes),
                (EventKind::Reset { .. }, _) => self.rtt.iter_mut().for_each(Rtt::forget),
                _ => {}
            }
            self.events.push(event);
        }
    }

    /// Resumes the CPU, unless it is for GDB to do so.
    fn serve_halt(&mut self, halt: Halt) {
        let (now, is_debugged, is_stepping) =
            (self.now(), self.is_debugged(), self.board.is_stepping);
        let mut debugger = self.board.debugger();
        match (halt, &mut self.rtt) {
            (_, Some(rtt)) if std::mem::take(&mut self.passes_store) => {
                debugger.add_watch(rtt.block);
                rtt.drain(&mut debugger);
                if halt != Halt::Step {
                    return;
                }
            }
            (Halt::Watch(watch), Some(rtt)) if watch == rtt.block => {
                self.passes_store = debugger.remove_watch(watch);
                return debugger.step();
            }
            (Halt::Ebreak, _) if semihosting::is_call(&mut debugger) => {
                if let Err(cause) = self.host.serve(&mut debugger, now) {
                    return self.end(cause);
                }
            }
            _ if is_debugged => return,
            (Halt::Ebreak, _) if self.host.is_for_test() => {
                return self.end(Cause::Fault("the test stopped at a breakpoint".into()));
            }
            (Halt::Ebreak, _) => debugger.resume_into_trap(),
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
            _ => Unwinder::new(&self.knowledge.elf).backtrace(&mut debugger),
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
            && !self.passes_store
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
        self.collect_events();
        if let Some(halt) = self.board.debugger().halted() {
            self.serve_halt(halt);
        }
        ran
    }

    fn take_events(&mut self, _: usize) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    fn device(&mut self, index: usize) -> &mut dyn Device {
        self.board.bench.device(index)
    }

    fn was_paced(&self) -> bool {
        self.board.bench.was_paced()
    }
}
