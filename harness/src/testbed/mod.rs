//! Boards, their server and a clock, with every wait and check. It knows no scenario: steps,
//! `explore`, `play` and users' own tests are all its clients.

mod ble;
mod board;
mod builder;
mod capture;
mod checkpoint;
mod config;
mod crashes;
mod error;
mod evidence;
mod fingerprint;
mod frames;
mod groups;
mod json;
mod operation;
pub mod parts;
mod pattern;
mod payload;
mod request;
mod service;
mod settings;
mod setup;
pub mod snapshot;
mod stall;
pub mod trace;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use ble::*;
pub use board::*;
pub use builder::{BoardOptions, Builder};
pub use capture::{PCAP, capture, captures};
pub use checkpoint::Checkpoint;
pub use config::{BoardConfig, On, Settings, Topology, wire, wire_end};
use crashes::Crashes;
pub use crashes::Reset;
pub use error::{Error, ErrorKind, Result};
pub use groups::Groups;
use operation::check_duration;
pub use operation::{DEFAULT_TIMEOUT, Kind, Operation, Poll, RunPolicy};
pub use pattern::Pattern;
pub use payload::ValuePattern;
pub use request::HttpRequest;
pub use service::{MqttMessage, MqttPattern, Service};
pub use setup::{Backend, Setup};
use shakedown_sim::FaultGroup;
use snapshot::Snapshots;
use stall::Stall;
use trace::Trace;

use crate::devices::{Crash, Entry, Rig};
use crate::diagnostics::Outcome;
use crate::screen::picture::Rect;
use crate::screen::text::{self, Alphabet, Reader, Reading};
use crate::services::command::Commands;
use crate::services::{Purpose, Services};

/// Who reads a testbed's advice.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Client {
    Scenario,
    Rust,
    Pytest,
}

/// Boards that share one clock, and fresh services for them.
///
/// Virtual time moves only while a method waits. A crash of any board fails the method that is
/// running, unless it is [expected](Self::expect_reset). Dropping the testbed stops the services.
pub struct Testbed {
    pub(crate) rig: Rig,
    pub(crate) services: Services,
    commands: Commands,
    pub(crate) boards: Vec<BoardConfig>,
    /// The board that a failure is about.
    pub(crate) focus: usize,
    pub(crate) crashes: Crashes,
    pub(crate) snapshots: Snapshots,
    pub(crate) trace: Option<Trace>,
    /// What has happened since a client last took this: the board, the time and the entry.
    pub(crate) log: Vec<(usize, Duration, Entry)>,
    pub(crate) seed: u64,
    /// Whether any board is physical, so that time passes unasked.
    pub(crate) has_units: bool,
    /// Whether a failure should tell what the CPU is doing.
    pub(crate) has_timed_out: bool,
    checks_probe: bool,
    pub(crate) client: Client,
    /// Whether anything has happened that new services cannot be taken through.
    has_other_traffic: bool,
    /// Whether a check has waited for something that the server did in its own time.
    has_waited_for_server: bool,
    /// By board.
    websockets: BTreeMap<usize, WebSocket>,
    stall: Stall,
    /// By board.
    pub(crate) readers: Vec<Reader>,
    /// The last reading of each display, with the revision that it is of.
    readings: HashMap<(usize, String), (u64, Alphabet, Arc<Reading>)>,
}

impl Testbed {
    /// The virtual time since power-on.
    pub fn now(&self) -> Duration {
        self.rig.now()
    }

    /// The board of this name. Where none was named, the only one is `"board"`.
    #[track_caller]
    pub fn board(&mut self, name: &str) -> Result<Board<'_>> {
        let index = config::index_of(&self.boards, name).map_err(Error::from);
        Ok(Board::new(Operation::new(self, Error::located(index)?)))
    }

    /// The service of this name, and its database.
    #[track_caller]
    pub fn service(&mut self, name: &str) -> Result<Service<'_>> {
        let index = self.services.table.choose(Some(name), Purpose::Any);
        let index = Error::located(index.map_err(Error::from))?;
        let mut service = self.server();
        service.operation.service = Some(index);
        Ok(service)
    }

    /// The service `server`, or else the only one that can do what is asked of it.
    pub fn server(&mut self) -> Service<'_> {
        let focus = self.focus;
        Service::new(Operation::new(self, focus))
    }

    /// Lets virtual time pass.
    #[track_caller]
    pub fn delay(&mut self, time: Duration) -> Result {
        let focus = self.focus;
        Operation::new(self, focus).call(Kind::Other, |operation| {
            operation.pass(check_duration(time)?)
        })
    }

    /// Ends every fault of every board, restores power and Wi-Fi, and starts the services that were
    /// killed.
    #[track_caller]
    pub fn stop_faults(&mut self) -> Result {
        let focus = self.focus;
        Operation::new(self, focus).call(Kind::Other, |it| it.testbed.end_all_faults())
    }

    pub(crate) fn end_all_faults(&mut self) -> Outcome {
        self.rig.each_simulated(|board| {
            for faults in [
                FaultGroup::Power,
                FaultGroup::Network,
                FaultGroup::Contacts,
                FaultGroup::I2c,
            ] {
                board.clear_faults(faults);
            }
            board.set_wifi(true);
            board.clear_ble_faults();
            board.restore_access_points();
        });
        (0..self.boards.len()).try_for_each(|board| self.rig.device(board).set_power(true))?;
        let now = self.now();
        for service in 0..self.services.len() {
            if !self.services[service].is_started() {
                self.services[service].start(now)?;
                self.settle()?;
            }
        }
        Ok(())
    }

    /// For after a service has been told something: all react, and the boards then hear of it.
    pub(crate) fn settle(&mut self) -> Outcome {
        if self.services.is_one_web_server() && !self.rig.bench.traffic().is_listening {
            return Ok(());
        }
        self.services.settle(self.rig.now())
    }

    /// Runs all boards towards `deadline`, or until the board `watch` prints. A crash that is not
    /// expected is an error.
    pub(crate) fn advance(&mut self, deadline: Duration, watch: Option<usize>) -> Outcome {
        let began = Instant::now();
        for (board, crash) in self.run_boards(deadline, watch)? {
            self.note_crash(board, crash)?;
        }
        let progress = self.stall.check(self.rig.now(), began.elapsed());
        progress.inspect_err(|_| self.has_timed_out = true)
    }

    /// The same, but it leaves the crashes to the caller.
    pub(crate) fn run_boards(
        &mut self,
        deadline: Duration,
        watch: Option<usize>,
    ) -> Outcome<Vec<(usize, Crash)>> {
        let crashes = self.rig.advance(deadline, watch);
        self.tend_websockets();
        self.note_exchanges();
        self.collect_log();
        crashes
    }

    /// Adds the boards' requests to the server's history.
    fn note_exchanges(&mut self) {
        for exchange in self.rig.exchanges.replace(Vec::new()).unwrap_or_default() {
            let to = exchange.server();
            // Only what went to a service's `{port}` can be replayed.
            self.has_other_traffic |= self.services.iter().all(|it| it.address() != to);
            if let Some(server) = self.services.at(to) {
                (self.trace.iter_mut()).for_each(|it| it.overhear(&exchange, &self.rig.secrets));
                server.note_exchange(exchange);
            }
        }
    }

    /// Moves what the monitors have heard into the trace and the log.
    pub(crate) fn collect_log(&mut self) {
        if let Some(trace) = &mut self.trace {
            trace.listen(&mut self.rig, &self.services);
        }
        for (board, monitor) in self.rig.monitors.iter_mut().enumerate() {
            (self.log).extend(monitor.log.drain(..).map(|(at, entry)| (board, at, entry)));
        }
    }

    /// Logs the lines that the boards have not finished.
    pub(crate) fn flush_consoles(&mut self) {
        let now = self.now();
        (self.rig.monitors.iter_mut()).for_each(|monitor| monitor.end_line(now));
        self.collect_log();
    }

    pub(crate) fn read_screen(
        &mut self,
        board: usize,
        part: &str,
        alphabet: Alphabet,
    ) -> Outcome<Arc<Reading>> {
        let device = self.rig.device(board);
        let (key, revision) = ((board, part.to_owned()), device.screen_revision(part)?);
        if let Some((seen, known, reading)) = self.readings.get(&key)
            && *seen == revision
            && (*known == alphabet || *known == Alphabet::All)
        {
            return Ok(Arc::clone(reading));
        }
        let reading = match device.screen_text(part) {
            Some(rows) => Arc::new(Reading::of_rows(&rows)),
            None => self.readers[board].read(&device.screen(part)?, alphabet),
        };
        (self.readings).insert(key, (revision, alphabet, Arc::clone(&reading)));
        Ok(reading)
    }

    /// Where a display shows what looks like text, but is in no known font.
    fn unread_text(&mut self, board: usize, part: &str) -> Outcome<Vec<Rect>> {
        if self.rig.device(board).screen_text(part).is_some() {
            return Ok(Vec::new());
        }
        let mut unread = |alphabet| {
            let reading = self.read_screen(board, part, alphabet)?;
            text::unread(&reading, || self.rig.device(board).screen(part))
        };
        match unread(Alphabet::Latin1)?.is_empty() {
            true => Ok(Vec::new()),
            false => unread(Alphabet::All),
        }
    }

    /// Advice, in the terms of whoever will read it.
    fn help<'a>(&self, for_scenario: &'a str, for_rust_test: &'a str) -> &'a str {
        if self.client == Client::Rust {
            for_rust_test
        } else {
            for_scenario
        }
    }

    /// Whether the wall clock had a say so far, so that the run may not repeat exactly.
    pub fn was_paced(&self) -> bool {
        self.rig.bench.traffic().was_paced || self.has_waited_for_server
    }

    /// How often the firmware has used each register that is not modelled.
    pub(crate) fn unmodelled(&mut self) -> BTreeMap<String, u64> {
        let mut all = BTreeMap::new();
        self.rig.each_simulated(|board| {
            for (register, accesses) in board.unmodelled() {
                *all.entry(register).or_default() += accesses;
            }
        });
        all
    }
}
