//! Simulated boards, of which the first may be served to GDB and as a serial port.

use std::time::Duration;

use super::Recording;
use super::gdb::{Debuggee, Gdb};
use crate::devices::stand_in::StandIn;
use crate::devices::{Bench, Device, Event};
use crate::diagnostics::{Outcome, Stop};

pub struct BoardsWithPorts {
    boards: Debuggee,
    gdb: Option<Gdb>,
    serial: Option<StandIn>,
}

impl BoardsWithPorts {
    pub fn new(boards: Recording, gdb: Option<Gdb>, serial: Option<StandIn>) -> Self {
        Self {
            boards: Debuggee::new(boards),
            gdb,
            serial,
        }
    }
}

impl Bench for BoardsWithPorts {
    fn now(&self) -> Duration {
        self.boards.bench.now()
    }

    /// Blocks for as long as GDB has the CPU.
    fn run_until(&mut self, deadline: Duration, watch: Option<usize>) -> Outcome {
        if let Some(gdb) = &mut self.gdb {
            if !gdb.attend(&mut self.boards)? {
                return Err(Stop::Interrupted);
            }
            let is_attached = gdb.is_attached();
            self.boards.debugger().halt_at_ebreak(is_attached);
        }
        match &mut self.serial {
            Some(serial) => serial.step_unpaced(&mut self.boards.bench.world, deadline, watch),
            None => self.boards.bench.run_until(deadline, watch),
        }
    }

    fn say_goodbye(&mut self, code: u8) {
        if let Some(gdb) = &mut self.gdb {
            gdb.say_goodbye(code, &mut self.boards);
        }
    }

    fn device(&mut self, index: usize) -> &mut dyn Device {
        self.boards.bench.device(index)
    }

    fn take_events(&mut self, index: usize) -> Vec<Event> {
        match &mut self.serial {
            Some(serial) if index == 0 => serial.take_events(),
            _ => self.device(index).take_events(),
        }
    }

    fn take_exchanges(&mut self) -> Vec<shakedown_sim::Exchange> {
        self.boards.bench.take_exchanges()
    }

    fn traffic(&self) -> shakedown_sim::Traffic {
        self.boards.bench.traffic()
    }
}
