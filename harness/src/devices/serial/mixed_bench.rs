//! The boards of one scenario, of which some are physical.

use std::thread;
use std::time::Duration;

use shakedown_sim::{BoardSpec, Network, World};

use super::client::Secured;
use super::live::Live;
use super::pool::Allocation;
use super::proxy::Upstream;
use crate::devices::{Bench, Device, Simulator};
use crate::diagnostics::Outcome;
use crate::host::threads::map_in_parallel;
use crate::services::Services;
use crate::services::server::Server;

/// The longest between two looks at a unit, which leaves its firmware time for its own work.
const LOOK_PAUSE: Duration = Duration::from_millis(20);

/// The scenario's clock moves only as far as every unit's has, and simulated boards follow it.
pub struct MixedBench {
    now: Duration,
    units: Vec<Live>,
    world: World,
    /// For each board: whether it is a unit, and its index among its kind.
    places: Vec<(bool, usize)>,
}

impl MixedBench {
    /// Each board comes with the path of its image.
    pub fn new(
        boards: impl Iterator<Item = (String, BoardSpec)>,
        Allocation {
            is_physical,
            leases,
        }: Allocation,
        services: &Services,
        simulator: Simulator,
        network: Network,
    ) -> Outcome<Self> {
        let exposed = services.iter().filter(|it| it.config.is_exposed());
        let upstream = |it: &Server| {
            let secured = Secured::of(&it.config);
            Upstream::new(
                it.address(),
                it.route_options(),
                secured,
                services.settler(),
            )
        };
        let upstreams = || Vec::from_iter(exposed.clone().map(upstream));
        let is_shared = leases.iter().any(|lease| lease.pool.is_single_file);
        let shared = is_shared.then(upstreams);
        let upstreams = Vec::from_iter(
            leases
                .iter()
                .map(|_| shared.clone().unwrap_or_else(upstreams)),
        );
        let (mut physical, mut simulated, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for ((key, spec), is_physical) in boards.zip(is_physical) {
            if is_physical {
                places.push((true, physical.len()));
                physical.push((leases[0].pool.layout(&key, &spec.firmware), spec.diagram));
            } else {
                places.push((false, simulated.len()));
                simulated.push(spec);
            }
        }
        let physical = (physical.iter()).map(|(image, diagram)| (image, diagram));
        let start = |((lease, board), upstreams)| Live::start(lease, board, upstreams);
        let mut bench = Self {
            now: Duration::ZERO,
            units: map_in_parallel(leases.into_iter().zip(physical).zip(upstreams), start)?,
            world: simulator.world(&simulated, &[], network)?,
            places,
        };
        bench.look()?;
        bench
            .units
            .iter_mut()
            .for_each(|unit| unit.lead = Duration::ZERO);
        Ok(bench)
    }

    fn look(&mut self) -> Outcome {
        self.units.iter_mut().try_for_each(Live::look)
    }

    fn least_lead(&self) -> Duration {
        self.units
            .iter()
            .map(|unit| unit.lead)
            .min()
            .unwrap_or_default()
    }

    fn advance(&mut self, step: Duration) -> Outcome {
        self.now += step;
        for unit in &mut self.units {
            unit.lead -= step;
            unit.set_now(self.now);
        }
        while self.world.now() < self.now {
            Bench::run_until(&mut self.world, self.now, None)?;
        }
        Ok(())
    }
}

impl Bench for MixedBench {
    fn now(&self) -> Duration {
        self.now
    }

    /// It never runs past the deadline, so that a press on a simulated board is exact.
    fn run_until(&mut self, deadline: Duration, _: Option<usize>) -> Outcome {
        while self.now < deadline {
            let left = deadline - self.now;
            if self.least_lead() < left {
                thread::sleep((left - self.least_lead()).min(LOOK_PAUSE));
                self.look()?;
            }
            self.advance(left.min(self.least_lead()))?;
        }
        Ok(())
    }

    /// Afterwards no unit has a lead, so time that passes next has really passed on each.
    fn catch_up(&mut self) -> Outcome {
        self.look()?;
        self.advance(self.least_lead())?;
        self.units
            .iter_mut()
            .for_each(|unit| unit.lead = Duration::ZERO);
        Ok(())
    }

    fn device(&mut self, index: usize) -> &mut dyn Device {
        match self.places[index] {
            (true, index) => &mut self.units[index],
            (false, index) => self.world.board_mut(index),
        }
    }

    fn take_exchanges(&mut self) -> Vec<shakedown_sim::Exchange> {
        let of_units = self.units.iter_mut().flat_map(Live::take_exchanges);
        of_units.chain(self.world.take_exchanges()).collect()
    }

    fn traffic(&self) -> shakedown_sim::Traffic {
        shakedown_sim::Traffic {
            was_paced: true,
            ..Default::default()
        }
    }
}
