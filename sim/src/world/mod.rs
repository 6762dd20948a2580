//! Several boards on one clock and one network.

mod ble;
mod gateway;
mod pool;
mod saved;
mod silence;
mod wires;

use std::io::{self, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use crate::board::{Board, BoardSpec, PartError};
use crate::net::{Exchange, Gateway, GatewayError, LATENCY, Network, Traffic};
use crate::radio::{Capture, medium};
use crate::random::Random;
use crate::time::Time;
use pool::Scheduler;
pub use pool::WorkerPool;
pub use saved::SavedWorld;
pub use wires::WireEnd;
use wires::Wires;

/// Boards run apart for a few milliseconds, and then synchronize at the gateway. How a caller cuts
/// the run into calls changes nothing in it, and nor does the number of threads.
pub struct World {
    now: Time,
    /// Boxed, to be handed to other threads cheaply.
    boards: Vec<Box<Board>>,
    wires: Wires,
    gateway: Gateway,
    capture: Option<Capture>,
    exchanges: Option<Vec<Exchange>>,
    scheduler: Scheduler,
}

impl World {
    /// Switches the boards on. All that is random in the run follows from `seed`.
    pub fn new(seed: u64, boards: &[BoardSpec], network: Network) -> Self {
        let (gateway, mut random) = (Gateway::new(network), Random::new(seed));
        let board = |(index, spec)| Board::new(spec, index, gateway.network(), random.fork());
        let mut boards: Vec<_> = boards.iter().enumerate().map(board).map(Box::new).collect();
        if boards.len() > 1 {
            (boards.iter_mut()).for_each(|board| board.air().share_with_other_boards());
        }
        Self {
            now: Time::ZERO,
            boards,
            wires: Wires::default(),
            gateway,
            capture: None,
            exchanges: None,
            scheduler: Scheduler::default(),
        }
    }

    /// The same, with wires between the boards. Fails if one ends at a pin that is not there.
    pub fn wired(
        seed: u64,
        boards: &[BoardSpec],
        wires: &[[WireEnd; 2]],
        network: Network,
    ) -> Result<Self, PartError> {
        let mut boards = boards.to_vec();
        let wires = Wires::new(&mut boards, wires)?;
        Ok(Self {
            wires,
            ..Self::new(seed, &boards, network)
        })
    }

    /// This changes the speed, and nothing else.
    pub fn with_engine(mut self, engine: crate::Engine) -> Self {
        (self.boards.iter_mut()).for_each(|board| board.set_engine(engine));
        self
    }

    /// From now on, writes every Wi-Fi frame and Bluetooth packet to `file`, in pcap's format.
    pub fn capture(&mut self, file: impl Write + Send + 'static) -> io::Result<()> {
        self.capture = Some(Capture::new(Box::new(file), self.start_time())?);
        for board in &mut self.boards {
            board.link().recording = Some(Vec::new());
            board.air().log.for_capture = Some(Vec::new());
        }
        Ok(())
    }

    /// Carries each connection that `listener` accepts to a port of a board. As one may come at any
    /// time, virtual time follows the wall clock from now on.
    pub fn forward(&mut self, listener: TcpListener, board: usize, port: u16) -> io::Result<()> {
        self.gateway.forward(listener, board, port)
    }

    /// From now on, boards that are busy at the same time may run on the threads of `pool`.
    pub fn use_pool(&mut self, pool: Arc<WorkerPool>) {
        self.scheduler = Scheduler::with(pool, self.boards.len());
    }

    pub fn now(&self) -> Duration {
        self.now.into()
    }

    /// The date when virtual time was zero, since 1970.
    pub fn start_time(&self) -> Duration {
        self.gateway.network().start_time
    }

    /// Whether traffic followed the wall clock, so that the run may not repeat exactly.
    pub fn was_paced(&self) -> bool {
        self.traffic().was_paced
    }

    pub fn traffic(&self) -> Traffic {
        self.gateway.traffic()
    }

    pub fn board(&self, index: usize) -> &Board {
        &self.boards[index]
    }

    pub fn board_mut(&mut self, index: usize) -> &mut Board {
        &mut self.boards[index]
    }

    /// Runs to `deadline`. It returns early right at a console byte of the board `watch`, and
    /// within 5 ms of a reset or an exception on any board. It goes no further than a halted one.
    pub fn run_until(
        &mut self,
        deadline: Duration,
        watch: Option<usize>,
    ) -> Result<(), GatewayError> {
        let faults = |world: &Self| world.boards.iter().map(|it| it.faults()).sum::<usize>();
        let (deadline, known_faults) = (Time::from(deadline).min(Time::LAST), faults(self));
        self.look_at_host()?;
        while self.now < deadline && faults(self) == known_faults {
            let horizon = (self.quiet_until() + LATENCY).min(self.gateway.next_timer());
            let stopped = self.run_boards(deadline.min(horizon), watch);
            self.write_capture()?;
            self.synchronize()?;
            if stopped {
                break;
            }
        }
        Ok(())
    }

    /// Before this time, nothing passes between boards or to the gateway. It is later than now only
    /// while all of them sleep, and the host has no way to wake one.
    fn quiet_until(&self) -> Time {
        if !self.wires.is_empty() || self.gateway.may_pace() {
            return self.now;
        }
        let boards = self.boards.iter().map(|board| board.silent_until());
        boards.fold(Time::LAST, Time::min).max(self.now)
    }

    /// Runs to `horizon`, in turns as short as the boards' own frames need. Tells whether it
    /// stopped short, at a console byte of the board `watch` or at a halt.
    fn run_boards(&mut self, horizon: Time, watch: Option<usize>) -> bool {
        while self.now < horizon {
            let mut end =
                medium::exchange(&mut self.boards, |board| &mut board.link().radio, self.now);
            if end < horizon {
                end = end.max(self.quiet_until() + medium::TURN);
            }
            let end = end.min(horizon);
            self.exchange_packets();
            let printed_at = watch.and_then(|board| match self.wires.joins(board) {
                true => self.wires.run(&mut self.boards, end, watch),
                false => self.boards[board].run_until(end, true),
            });
            // It may be waiting for packets. No other board is to pass it before it prints.
            let waits = self.boards.iter().any(|board| board.waits_for_packets());
            let reached = (watch.filter(|_| waits)).map(|board| self.boards[board].now());
            self.now = printed_at.or(reached).map_or(end, |at| at.min(end));
            self.catch_up();
            let halted_at = self.boards.iter().filter_map(|it| it.halted_at()).min();
            self.now = self.now.min(halted_at.unwrap_or(Time::NEVER));
            if printed_at.or(halted_at).is_some() {
                return true;
            }
        }
        false
    }

    fn write_capture(&mut self) -> Result<(), GatewayError> {
        let Some(capture) = &mut self.capture else {
            return Ok(());
        };
        for (index, board) in self.boards.iter_mut().enumerate() {
            let frames = board
                .link()
                .recording
                .iter_mut()
                .flat_map(|frames| frames.drain(..));
            capture.add_frames(index, frames);
            let packets = board.air().log.for_capture.iter_mut();
            capture.add_packets(index, packets.flat_map(|packets| packets.drain(..)));
        }
        let written = capture.write_until(self.now);
        written.map_err(|error| GatewayError::Capture(error.to_string()))
    }
}
