//! Starts testbeds.

use std::collections::HashMap;
use std::sync::Arc;

use shakedown_sim::{BoardSpec, Network, Route, RouteOptions, WorkerPool, World};

use super::snapshot::{Proposals, Snapshots};
use super::stall::Stall;
use super::trace::Trace;
use super::{BoardConfig, Client, Testbed, Topology};
use crate::devices::debug::Recorder;
use crate::devices::serial::{Allocation, MixedBench, Pool};
use crate::devices::{Bench, Rig, Simulator};
use crate::diagnostics::Outcome;
use crate::diagnostics::secrets::Secrets;
use crate::host::Cancel;
use crate::project::{Allowed, Images, Project};
use crate::screen::text::Reader;
use crate::services::Services;
use crate::services::server::{DEFAULT_NAME, Server};

/// What the testbeds of one command have in common.
#[derive(Clone)]
pub struct Setup<'a> {
    pub project: &'a Project,
    /// Has the image of each board.
    pub images: &'a Images,
    pub simulator: Simulator,
    pub cancel: Cancel,
    pub recorder: Arc<Recorder>,
    /// Threads that help to run busy boards.
    pub workers: Arc<WorkerPool>,
    pub pool: Option<Arc<Pool>>,
    /// At each snapshot of a simulated screen, the probe must send the same.
    pub checks_probe: bool,
    pub is_traced: bool,
    /// For a run in which several testbeds take the same snapshots.
    pub proposals: Option<Arc<Proposals>>,
}

/// Fresh services, and the network through which boards reach them.
pub struct Backend {
    pub services: Services,
    pub network: Network,
}

impl Backend {
    /// `allowed` is what else the firmware may reach.
    pub fn new(services: Services, allowed: &[Allowed]) -> Outcome<Self> {
        let mut network = services.network();
        // A server that the project only allows is treated as its own, but cannot be watched.
        let usual = services.iter().find(|it| it.config.name == DEFAULT_NAME);
        let options = RouteOptions {
            title: RouteOptions::default().title,
            in_lock_step: false,
            is_mqtt: false,
            ..usual.map(Server::route_options).unwrap_or_default()
        };
        for place in allowed {
            let options = options.clone();
            network.routes.push(Route {
                options,
                ..place.route()?
            });
        }
        Ok(Self { services, network })
    }
}

impl<'a> Setup<'a> {
    /// For simulated boards, with nothing recorded.
    pub fn new(
        project: &'a Project,
        images: &'a Images,
        simulator: Simulator,
        cancel: &Cancel,
    ) -> Self {
        Self {
            project,
            images,
            simulator,
            cancel: cancel.clone(),
            recorder: Arc::default(),
            workers: Arc::default(),
            pool: None,
            checks_probe: false,
            is_traced: false,
            proposals: None,
        }
    }

    pub fn launch(&self, topology: Topology) -> Outcome<Backend> {
        let (seed, start_time) = (self.simulator.seed, topology.start_time);
        let services = self.project.launch(seed, start_time, &self.cancel)?;
        Backend::new(services, &self.project.allow)
    }

    /// A testbed at power-on. The boards that `units` does not name are simulated.
    pub fn start(
        &self,
        backend: Backend,
        topology: Topology,
        units: Allocation,
    ) -> Outcome<Testbed> {
        if units.is_empty() {
            return self.start_with(backend, topology, |world| self.simulate(world, topology));
        }
        let firmware = |board: &'_ BoardConfig| board.hardware.key();
        let boards = (topology.boards.iter().map(firmware)).zip(self.specs(topology));
        let Backend { services, network } = backend;
        let bench = MixedBench::new(boards, units, &services, self.simulator, network)?;
        let mut testbed = self.assemble(self.rig(Box::new(bench), topology), services, topology);
        testbed.has_units = true;
        Ok(testbed)
    }

    /// With simulated boards, which `wrap` makes into a bench.
    pub fn start_with(
        &self,
        backend: Backend,
        topology: Topology,
        wrap: impl FnOnce(World) -> Box<dyn Bench>,
    ) -> Outcome<Testbed> {
        let specs = self.specs(topology);
        let mut world = (self.simulator).world(&specs, topology.wires, backend.network)?;
        if let Some(path) = topology.capture {
            super::capture(&mut world, path)?;
        }
        Ok(self.assemble(self.rig(wrap(world), topology), backend.services, topology))
    }

    /// Of the text on a board's displays.
    pub fn reader(&self, board: &BoardConfig) -> Reader {
        (self.project.fonts).reader(self.images.board(&board.hardware).firmware)
    }

    fn specs(&self, topology: Topology) -> Vec<BoardSpec> {
        let spec = |board: &BoardConfig| self.images.board(&board.hardware);
        topology.boards.iter().map(spec).collect()
    }

    pub(super) fn simulate(&self, mut world: World, topology: Topology) -> Box<dyn Bench> {
        world.use_pool(Arc::clone(&self.workers));
        Box::new(self.recorder.follow(world, &topology.symbols()))
    }

    fn rig(&self, bench: Box<dyn Bench>, topology: Topology) -> Rig {
        let fail_on = &self.project.fail_on;
        Rig::new(bench, topology.symbols(), fail_on, self.cancel.clone())
    }

    /// Those that are known before any server has started.
    pub fn secrets(&self) -> Secrets {
        let secrets = Secrets::from_environment();
        secrets.restore(&self.images.secrets.save());
        (self.pool.iter()).for_each(|pool| secrets.add(&pool.password));
        secrets
    }

    pub(super) fn assemble(
        &self,
        mut rig: Rig,
        services: Services,
        Topology { boards, .. }: Topology,
    ) -> Testbed {
        rig.exchanges = Some(Vec::new());
        rig.secrets = services.secrets().clone();
        rig.secrets.restore(&self.secrets().save());
        let settings = boards.iter().flat_map(|board| &board.settings);
        for (name, value) in settings.flat_map(|settings| &settings.pairs) {
            rig.secrets.add_if_credential(name, value);
        }
        Testbed {
            trace: self
                .is_traced
                .then(|| Trace::new(boards, &mut rig, &services)),
            rig,
            services,
            commands: self.project.commands.clone(),
            boards: boards.to_vec(),
            focus: 0,
            crashes: Default::default(),
            snapshots: Snapshots {
                proposals: self.proposals.clone(),
                ..Snapshots::default()
            },
            log: Vec::new(),
            seed: self.simulator.seed,
            has_units: false,
            has_timed_out: false,
            checks_probe: self.checks_probe,
            client: Client::Scenario,
            has_other_traffic: false,
            websockets: Default::default(),
            has_waited_for_server: false,
            stall: Stall::new(self.project.stall_timeout * boards.len() as u32),
            readers: boards.iter().map(|board| self.reader(board)).collect(),
            readings: HashMap::new(),
        }
    }
}
