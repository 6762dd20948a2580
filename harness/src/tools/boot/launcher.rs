//! Switches the board on, as often as needed.

use shakedown_sim::{BoardSpec, Network, WireEnd};

use super::debug_tools::DebugTools;
use crate::devices::debug::{Semihosting, Target};
use crate::devices::{Rig, Simulator, Symbols};
use crate::diagnostics::Outcome;
use crate::diagnostics::secrets::Secrets;
use crate::host::Cancel;

pub struct Launcher {
    pub simulator: Simulator,
    pub cancel: Cancel,
    pub board: BoardSpec,
    /// A second board, and the wires between the two.
    pub fixture: Option<(BoardSpec, Vec<[WireEnd; 2]>)>,
    pub network: Network,
    pub symbols: Symbols,
    /// Without a server there are none.
    pub secrets: Option<Secrets>,
    pub tools: DebugTools,
}

impl Launcher {
    pub fn start(&self, host: Semihosting, fail_on: &[String]) -> Outcome<Rig<Target>> {
        let is_for_gdb = !host.is_for_listing();
        self.start_several(1, host, fail_on, is_for_gdb)
    }

    /// The boards share the air and the network. The probe is on the first, which waits for GDB
    /// only if `is_for_gdb`.
    pub fn start_several(
        &self,
        count: usize,
        mut host: Semihosting,
        fail_on: &[String],
        is_for_gdb: bool,
    ) -> Outcome<Rig<Target>> {
        host.start_time = self.network.start_time;
        let (fixture, wires) = self.fixture.clone().unzip();
        let mut boards = vec![self.board.clone(); count];
        boards.extend(fixture);
        let world =
            self.simulator
                .world(&boards, &wires.unwrap_or_default(), self.network.clone())?;
        let target = self
            .tools
            .attach(world, count, host, is_for_gdb, &self.cancel);
        Ok(Rig::new(
            Box::new(target),
            vec![self.symbols.clone(); count],
            fail_on,
            self.cancel.clone(),
        ))
    }
}
