//! Serves a simulated board as a serial port, so that it can stand in for a physical unit.

mod cable;
mod circuit;
mod efuse;
mod listener;
mod pty;
mod supply;

use std::thread;
use std::time::{Duration, Instant};

pub use cable::Cable;
pub use circuit::{Socket, UsbReset};
pub use efuse::{Efuse, Lock};
use shakedown_sim::{Event, World};
pub use supply::PowerSwitch;

use crate::devices::Bench;
use crate::diagnostics::Outcome;

/// The boards' places in their world.
pub const UNIT: usize = 0;
pub const FIXTURE: usize = 1;

/// How long the board runs between two looks at the ports.
const STEP: Duration = Duration::from_millis(1);
const FIXTURE_START: Duration = Duration::from_millis(300);
/// A host that cannot keep up makes the board slow, rather than make it hurry afterwards.
const MAX_LAG: Duration = Duration::from_millis(100);

/// What a host does to a port.
#[derive(Debug, PartialEq)]
enum Input {
    Data(Vec<u8>),
    Dtr(bool),
    Rts(bool),
    /// Where there are no lines: a reset into the ROM's loader, or out of it.
    WantLoader(bool),
}

trait Port {
    fn address(&self) -> String;

    /// Never waits.
    fn poll(&mut self) -> Vec<Input>;

    /// Is told whether the board's supply is up. Returns what that does to the lines.
    fn follow_supply(&mut self, _is_up: bool) -> Vec<Input> {
        Vec::new()
    }

    /// Output that nobody reads is lost, as on a real line.
    fn write(&mut self, bytes: &[u8]);
}

pub struct StandIn {
    unit: Cable,
    pub fixture: Option<Cable>,
    pub power_switch: Option<PowerSwitch>,
    /// These two are done to the board at its first step.
    pub efuses: Vec<Efuse>,
    pub starts_in_loader: bool,
    events: Vec<Event>,
    /// An instant on the wall clock and in virtual time, from which the two keep step.
    origin: (Instant, Duration),
}

impl StandIn {
    pub fn new(unit: Cable) -> Self {
        Self {
            unit,
            fixture: None,
            power_switch: None,
            efuses: Vec::new(),
            starts_in_loader: false,
            events: Vec::new(),
            origin: (Instant::now(), Duration::ZERO),
        }
    }

    /// Runs a world a little way towards `deadline`, in step with the wall clock.
    pub fn step(&mut self, world: &mut World, deadline: Duration) -> Outcome {
        self.pace(world.now());
        self.step_unpaced(world, deadline, None)
    }

    /// The same for a caller that keeps the pace.
    pub fn step_unpaced(
        &mut self,
        world: &mut World,
        deadline: Duration,
        watch: Option<usize>,
    ) -> Outcome {
        if self.fixture.is_some() && world.now().is_zero() {
            self.start_fixture(world)?;
        }
        let (now, board) = (world.now(), world.board_mut(UNIT));
        self.efuses.drain(..).for_each(|efuse| efuse.burn(board));
        if std::mem::take(&mut self.starts_in_loader) {
            self.unit.press_reset(board, true);
        }
        self.unit.pump(board, now);
        // After the input, so that nothing which was sent after a cut is answered.
        if let Some(on) = self.power_switch.as_mut().map(|it| it.is_on(world)) {
            self.unit.set_power(world.board_mut(UNIT), on, now);
        }
        if let Some(fixture) = &mut self.fixture {
            fixture.pump(world.board_mut(FIXTURE), now);
        }
        let ran = Bench::run_until(world, deadline.min(now + STEP), watch);
        (self.events).extend(self.unit.carry(world.board_mut(UNIT).take_events()));
        if let Some(fixture) = &mut self.fixture {
            fixture.carry(world.board_mut(FIXTURE).take_events());
        }
        ran
    }

    /// Before the unit, since two boards that are wired together are slow while both are busy.
    fn start_fixture(&mut self, world: &mut World) -> Outcome {
        world.board_mut(UNIT).set_power(false);
        while world.now() < FIXTURE_START {
            Bench::run_until(world, FIXTURE_START, None)?;
        }
        world.board_mut(UNIT).set_power(true);
        self.origin = (Instant::now(), world.now());
        Ok(())
    }

    /// All that has happened to the unit, but for the loader's packets.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// A download runs as fast as it can: nothing in it depends on the time.
    fn pace(&mut self, now: Duration) {
        let (due, elapsed) = (now - self.origin.1, self.origin.0.elapsed());
        if elapsed > due + MAX_LAG || self.unit.is_downloading(now) {
            self.origin = (Instant::now(), now);
        } else {
            thread::sleep(due.saturating_sub(elapsed));
        }
    }
}
