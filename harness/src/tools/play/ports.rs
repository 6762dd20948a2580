//! The boards, with the ports that the project file names. These all lead to the first board.

use shakedown_sim::World;

use crate::devices::debug::BoardsWithPorts;
use crate::devices::debug::gdb::{Gdb, Port};
use crate::devices::stand_in::{Cable, Socket, StandIn, UsbReset};
use crate::diagnostics::Stop;
use crate::scenario::Scenario;
use crate::testbed::Setup;

/// Also returns a line about each port. One that is taken, as by an editor, stops nothing.
pub fn open(
    mut world: World,
    scenario: &Scenario,
    setup: &Setup,
) -> (BoardsWithPorts, Vec<String>) {
    let (ports, mut lines) = (&setup.project.ports, Vec::new());
    let warning = |stop| match stop {
        Stop::Environment(problem) => format!("warning: {}", problem.message),
        _ => String::new(),
    };
    for forward in &ports.forwards {
        lines.push(crate::project::forward(&mut world, forward).unwrap_or_else(warning));
    }
    let port = Port::for_run(None, ports.gdb, |line| lines.push(line.to_owned()));
    let gdb = (port.ok().flatten()).map(|port| Gdb::new(port.line(), false, &setup.cancel));
    let socket = Socket::of(&scenario.boards[0].hardware.diagram, UsbReset::default());
    let serial = ports.rfc2217.and_then(|number| {
        let opened = Cable::open(false, Some(number), socket);
        let opened = opened.map_err(|stop| lines.push(warning(stop))).ok()?;
        lines.push(format!("the console is at {}", opened.addresses().concat()));
        Some(StandIn::new(opened))
    });
    let recording = setup.recorder.follow(world, &scenario.topology().symbols());
    (BoardsWithPorts::new(recording, gdb, serial), lines)
}
