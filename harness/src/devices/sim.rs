//! Simulated boards.

use std::time::Duration;

use shakedown_sim::{Board, BoardSpec, Engine, Exchange, GatewayError, Network, WireEnd, World};

use super::{Bench, Device, Event};
use crate::diagnostics::{Outcome, Problem, Stop};
use crate::screen::picture::Picture;
use crate::services;

/// How boards are simulated.
#[derive(Clone, Copy)]
pub struct Simulator {
    pub seed: u64,
    pub engine: Engine,
}

impl Default for Simulator {
    fn default() -> Self {
        Self::with_seed(Self::DEFAULT_SEED)
    }
}

impl Simulator {
    pub const DEFAULT_SEED: u64 = 1;

    pub fn with_seed(seed: u64) -> Self {
        let engine = Engine::default();
        Self { seed, engine }
    }

    /// Every world begins here.
    pub fn world(
        self,
        boards: &[BoardSpec],
        wires: &[[WireEnd; 2]],
        network: Network,
    ) -> Outcome<World> {
        let mut world = World::wired(self.seed, boards, wires, network)?.with_engine(self.engine);
        world.keep_exchanges();
        Ok(world)
    }
}

impl Bench for World {
    fn now(&self) -> Duration {
        World::now(self)
    }

    fn run_until(&mut self, deadline: Duration, watch: Option<usize>) -> Outcome {
        World::run_until(self, deadline, watch).map_err(|error| {
            let help = "raise `reply-timeout`, or list a long poll's path under `paced`";
            Stop::Environment(match error {
                GatewayError::Capture(_) => Problem::new(error.to_string()),
                GatewayError::Restless(why) => services::restless(why),
                _ => Problem::new(error.to_string()).with("help", help),
            })
        })
    }

    fn device(&mut self, index: usize) -> &mut dyn Device {
        self.board_mut(index)
    }

    fn take_exchanges(&mut self) -> Vec<Exchange> {
        World::take_exchanges(self)
    }

    fn traffic(&self) -> shakedown_sim::Traffic {
        World::traffic(self)
    }
}

pub fn picture(screen: shakedown_sim::Screen) -> Picture {
    Picture {
        width: screen.width,
        height: screen.height,
        pixels: screen.pixels,
        depth: screen.bits,
    }
}

impl Device for Board {
    fn take_events(&mut self) -> Vec<Event> {
        Board::take_events(self)
    }

    fn write_console(&mut self, bytes: &[u8]) {
        Board::write_console(self, bytes);
    }

    fn set_control(&mut self, part: &str, control: &str, value: f64) -> Outcome {
        Board::set_control(self, part, control, value).map_err(Stop::from)
    }

    fn led(&mut self, part: &str) -> Outcome<bool> {
        Board::led(self, part).map_err(Stop::from)
    }

    fn pin(&mut self, part: &str, pin: &str) -> Outcome<Option<bool>> {
        Board::pin(self, part, pin).map_err(Stop::from)
    }

    fn set_power(&mut self, on: bool) -> Outcome {
        Board::set_power(self, on);
        Ok(())
    }

    fn tone(&mut self, part: &str) -> Outcome<Option<f64>> {
        Board::tone(self, part).map_err(Stop::from)
    }

    fn screen(&mut self, part: &str) -> Outcome<Picture> {
        Board::screen(self, part).map(picture).map_err(Stop::from)
    }

    fn screen_text(&mut self, part: &str) -> Option<Vec<String>> {
        Board::screen_text(self, part)
    }

    fn screen_revision(&mut self, part: &str) -> Outcome<u64> {
        Board::screen_revision(self, part).map_err(Stop::from)
    }

    fn simulated(&mut self) -> Option<&mut Board> {
        Some(self)
    }
}
