//! The ways out of and into the board's network that `boot` can open.

use std::path::PathBuf;

use shakedown_sim::World;

use super::Launcher;
use crate::devices::hci::HciPort;
use crate::diagnostics::Outcome;
use crate::host::files::Outputs;
use crate::host::terminal;
use crate::project::{Forward, Project};

#[derive(Clone)]
pub struct NetworkOptions {
    pub pcap: Option<PathBuf>,
    pub forward: Vec<Forward>,
    pub hci: Option<u16>,
}

impl NetworkOptions {
    pub fn are_asked_for(&self) -> bool {
        self.pcap.is_some() || !self.forward.is_empty() || self.hci.is_some()
    }

    pub fn claim(&self, outputs: &mut Outputs) -> Outcome {
        (self.pcap.iter()).try_for_each(|path| outputs.claim("--pcap", path, &crate::testbed::PCAP))
    }

    /// These, and the ports that the project forwards unless one of these has their place.
    pub fn with(&self, project: Option<&Project>) -> Self {
        let mut all = self.clone();
        let is_free = |other: &&Forward| self.forward.iter().all(|own| own.port != other.port);
        let listed = project.iter().flat_map(|project| &project.ports.forwards);
        all.forward.extend(listed.filter(is_free).cloned());
        all
    }

    pub fn open_hci(&self, world: &mut World, launcher: &Launcher) -> Outcome<Option<HciPort>> {
        let Some(port) = self.hci else {
            return Ok(None);
        };
        crate::testbed::check_bluetooth(launcher.symbols.chip)?;
        let port = HciPort::open(port, world.board_mut(0), launcher.simulator.seed)?;
        terminal::remark(&format!("HCI is at {}", port.address));
        Ok(Some(port))
    }

    pub fn open(&self, world: &mut World) -> Outcome {
        for forward in &self.forward {
            terminal::remark(&crate::project::forward(world, forward)?);
        }
        self.pcap
            .as_ref()
            .map_or(Ok(()), |path| crate::testbed::capture(world, path))
    }
}
