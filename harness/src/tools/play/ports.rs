//! The boards, with the ports that the project file names. These all lead to the first board.

use std::time::Duration;

use shakedown_sim::World;

use crate::devices::debug::gdb::{Debuggee, Gdb, Port};
use crate::devices::stand_in::{Cable, Socket, StandIn, UsbReset};
use crate::devices::{Bench, Device, Event};
use crate::diagnostics::{Outcome, Stop};
use crate::scenario::Scenario;
use crate::testbed::Setup;

pub struct BoardsWithPorts {
    boards: Debuggee,
    gdb: Option<Gdb>,
    serial: Option<StandIn>,
}

impl BoardsWithPorts {
    /// Also returns a line about each port. One that is taken, as by an editor, stops nothing.
    pub fn open(mut world: World, scenario: &Scenario, setup: &Setup) -> (Self, Vec<String>) {
        let (ports, mut lines) = (&setup.project.ports, Vec::new());
        let warning = |stop| match stop {
            Stop::Environment(problem) => format!("warning: {}", problem.message),
            _ => String::new(),
        };
        for forward in &ports.forwards {
            lines.push(crate::project::forward(&mut world, forward).unwrap_or_else(warning));
        }
        let gdb = ports.gdb.and_then(|number| {
            let opened = Port::open(number);
            lines.push(match &opened {
                Ok((_, address)) => format!("listening for GDB: target remote {address}"),
                Err(why) => format!("warning: {why}"),
            });
            Some(Gdb::new(opened.ok()?.0.line(), false, &setup.cancel))
        });
        let socket = Socket::of(&scenario.boards[0].hardware.diagram, UsbReset::default());
        let serial = ports.rfc2217.and_then(|number| {
            let opened = Cable::open(false, Some(number), socket);
            let opened = opened.map_err(|stop| lines.push(warning(stop))).ok()?;
            lines.push(format!("the console is at {}", opened.addresses().concat()));
            Some(StandIn::new(opened))
        });
        let recording = setup.recorder.follow(world, &scenario.topology().symbols());
        let boards = Debuggee::new(recording);
        (
            Self {
                boards,
                gdb,
                serial,
            },
            lines,
        )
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
