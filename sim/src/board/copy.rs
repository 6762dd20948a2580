//! A copy of a board, to try things on without disturbing a run.

use std::time::Duration;

use super::Board;
use super::environment::Environment;
use crate::net::{Link, Network};

impl Board {
    /// The board as it is now, but with a network that never answers.
    pub fn isolated_copy(&self) -> Self {
        let mut link = Link::new(0, &Network::default(), &[], 0);
        link.set_in_range(false, self.now());
        let (circuit, meter) = (self.outside.circuit.clone(), self.outside.meter.clone());
        let mut outside = Environment::new(circuit, link, meter);
        outside.console = self.outside.console.clone();
        Self {
            soc: self.soc.clone(),
            outside,
            diagram: self.diagram.clone(),
            ..*self
        }
    }

    /// How many 802.11 frames it has sent, or a copy has since it was made.
    pub fn frames_sent(&self) -> u64 {
        self.outside.frames_sent
    }

    /// Lets time pass for an [isolated copy](Self::isolated_copy), which belongs to no world.
    pub fn run_alone(&mut self, time: Duration) {
        self.run_until(self.now() + time.into(), false);
    }
}
