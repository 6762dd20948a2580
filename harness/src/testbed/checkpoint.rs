//! A testbed between two operations, from which any number of others can go on.

use shakedown_sim::SavedWorld;

use super::snapshot::Taken;
use super::trace::{SavedTrace, Trace};
use super::{Backend, Setup, Testbed, Topology};
use crate::devices::{Crash, Monitor, Rig};
use crate::diagnostics::Outcome;
use crate::diagnostics::secrets::Values;
use crate::services::server::History;

pub struct Checkpoint {
    world: SavedWorld,
    monitors: Vec<Monitor>,
    unclaimed: Vec<(usize, Crash)>,
    snapshots: Taken,
    history: History,
    secrets: Values,
    trace: Option<SavedTrace>,
}

impl Checkpoint {
    pub fn boards(&self) -> usize {
        self.monitors.len()
    }

    /// Whether going on from here takes a server that replies as the first did.
    pub fn needs_replay(&self) -> bool {
        !self.history.is_empty()
    }
}

impl Testbed {
    /// `None` while a connection is open. Also with a physical unit or a capture, and once traffic
    /// has been paced or has reached anything but the server.
    pub(crate) fn checkpoint(&self) -> Option<Checkpoint> {
        if self.has_other_traffic || self.has_waited_for_server || !self.websockets.is_empty() {
            return None;
        }
        Some(Checkpoint {
            history: self.services.history()?,
            world: self.rig.bench.save()?,
            secrets: self.rig.secrets.save(),
            monitors: self.rig.monitors.clone(),
            unclaimed: self.crashes.unclaimed.clone(),
            snapshots: self.snapshots.taken.clone(),
            trace: self.trace.as_ref().map(Trace::save),
        })
    }
}

impl Setup<'_> {
    /// A testbed at `checkpoint`, whose boards `topology` must have. If the new server does not
    /// reply as the first did, that is said instead.
    pub fn resume(
        &self,
        mut backend: Backend,
        topology: Topology,
        checkpoint: &Checkpoint,
    ) -> Outcome<Result<Testbed, String>> {
        if let Err(difference) = backend.services.replay(&checkpoint.history)? {
            return Ok(Err(difference));
        }
        let bench = self.simulate(checkpoint.world.restore(backend.network), topology);
        let rig = Rig::with_monitors(
            bench,
            checkpoint.monitors.clone(),
            topology.symbols(),
            self.cancel.clone(),
        );
        let mut testbed = self.assemble(rig, backend.services, topology);
        testbed.rig.secrets.restore(&checkpoint.secrets);
        testbed.crashes.unclaimed.clone_from(&checkpoint.unclaimed);
        testbed.snapshots.taken.clone_from(&checkpoint.snapshots);
        if let Some((trace, saved)) = testbed.trace.as_mut().zip(checkpoint.trace.as_ref()) {
            trace.restore(saved, &testbed.services);
        }
        Ok(Ok(testbed))
    }
}
