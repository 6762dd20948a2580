//! One simulated board with a debug probe on it.

use std::path::Path;
use std::time::Duration;

use shakedown_sim::World;

use super::semihosting::{self, Semihosting};
use crate::device::{Bench, Device, Event};
use crate::error::{Outcome, Problem};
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
        });
        problem.with_lines("backtrace", symbols::backtrace(elf, &self.backtrace))
    }
}

pub struct Target {
    pub world: World,
    pub host: Semihosting,
    /// Serves its console as a serial port.
    pub stand_in: Option<StandIn>,
    ending: Option<Ending>,
}

impl Target {
    pub fn new(mut world: World, host: Semihosting) -> Self {
        world.board_mut(0).debugger().halt_at_ebreak(true);
        Self {
            world,
            host,
            stand_in: None,
            ending: None,
        }
    }

    /// Once there is one, time goes on but the CPU does not.
    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    fn serve_halt(&mut self) {
        let at = self.world.now();
        let mut debugger = self.world.board_mut(0).debugger();
        let served = if semihosting::is_call(&mut debugger) {
            self.host.serve(&mut debugger, at)
        } else if self.host.is_for_test() {
            Err(Cause::Fault("the test stopped at a breakpoint".into()))
        } else {
            return debugger.resume_into_trap();
        };
        match served {
            Ok(()) => debugger.resume(),
            Err(cause) => {
                let backtrace = debugger.backtrace();
                self.ending = Some(Ending {
                    cause,
                    at,
                    backtrace,
                });
                debugger.park();
            }
        }
    }
}

impl Bench for Target {
    fn now(&self) -> Duration {
        self.world.now()
    }

    /// Also returns early at a call to the host.
    fn run_until(&mut self, deadline: Duration, watch: Option<usize>) -> Outcome {
        match &mut self.stand_in {
            Some(stand_in) => stand_in.step(&mut self.world, deadline)?,
            None => Bench::run_until(&mut self.world, deadline, watch)?,
        }
        if self.world.board_mut(0).debugger().halted().is_some() {
            self.serve_halt();
        }
        Ok(())
    }

    fn device(&mut self, index: usize) -> &mut dyn Device {
        self.world.device(index)
    }

    fn take_events(&mut self, index: usize) -> Vec<Event> {
        let carried = self.stand_in.as_mut().map(StandIn::take_events);
        carried.unwrap_or_else(|| self.world.take_events(index))
    }

    fn was_paced(&self) -> bool {
        self.world.was_paced()
    }
}
