//! Switches the board on, as often as needed.

use shakedown_sim::{BoardSpec, Network, WireEnd};

use super::debug_tools::DebugTools;
use crate::devices::debug::{Semihosting, Target};
use crate::devices::{Rig, Simulator, Symbols};
use crate::diagnostics::Outcome;
use crate::host::Cancel;

pub struct Launcher {
    pub simulator: Simulator,
    pub cancel: Cancel,
    pub board: BoardSpec,
    /// A second board, and the wires between the two.
    pub fixture: Option<(BoardSpec, Vec<[WireEnd; 2]>)>,
    pub network: Network,
    pub symbols: Symbols,
    pub tools: DebugTools,
}

impl Launcher {
    pub fn start(&self, mut host: Semihosting, fail_on: &[String]) -> Outcome<Rig<Target>> {
        host.start_time = self.network.start_time;
        let (fixture, wires) = self.fixture.clone().unzip();
        let boards = Vec::from_iter([self.board.clone()].into_iter().chain(fixture));
        let world =
            self.simulator
                .world(&boards, &wires.unwrap_or_default(), self.network.clone())?;
        let target = Box::new(self.tools.attach(world, host, &self.cancel));
        Ok(Rig::new(
            target,
            vec![self.symbols.clone()],
            fail_on,
            self.cancel.clone(),
        ))
    }
}
