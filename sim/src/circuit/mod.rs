//! The parts of a board and the wires between them. It knows the chip only as a row of pads.

mod analog;
mod burst;
pub mod bus;
mod connectivity;
mod external;
mod faults;
mod i2c_burst;
mod nets;
mod part;
mod pins;
mod signal;
#[cfg(test)]
mod tests;
pub mod timing;

use std::sync::Arc;

use crate::bits::BitSet;
use crate::event::{Event, EventKind};
use crate::random::Random;
use crate::time::Time;
pub use analog::SUPPLY_MILLIVOLTS;
pub use burst::Burst;
pub use connectivity::Connectivity;
pub use external::DriveChange;
use external::ExternalPins;
use faults::PartFaults;
use nets::Nets;
pub use nets::{Branch, group};
pub use part::{Control, Dots, Part, Rgb, Role, Screen, SerialPort};
pub use pins::Pins;
pub use signal::{Drive, Level, Wave};

pub type PadSet = BitSet;

/// No chip has more.
pub const MAX_PADS: usize = PadSet::CAPACITY;
/// Terminals are numbered from the pads, through these two, to the parts' pins.
pub const GROUND: usize = MAX_PADS;
pub const SUPPLY: usize = MAX_PADS + 1;
/// Parts that still change each other after a round for each, and this many more, are oscillating.
const SPARE_ROUNDS: usize = 100;

/// A part in its place.
#[derive(Clone)]
pub struct Mounted {
    pub id: String,
    pub part: Box<dyn Part>,
    pub terminals: std::ops::Range<usize>,
}

/// A circuit as drawn.
#[derive(Clone, Default)]
pub struct Netlist {
    /// How many the chip has.
    pub pads: usize,
    pub parts: Vec<Mounted>,
    /// By terminal: its net, and its name in the diagram.
    pub net_of: Vec<usize>,
    pub names: Arc<[String]>,
    /// How many of the last terminals lead to other boards.
    pub external_pins: usize,
}

#[derive(Clone)]
pub struct Circuit {
    pads: usize,
    parts: Vec<Mounted>,
    /// By part.
    first_branches: Vec<usize>,
    faults: Vec<PartFaults>,
    /// By terminal.
    owners: Vec<Option<usize>>,
    names: Arc<[String]>,
    nets: Nets,
    external: ExternalPins,
    /// Parts whose pins have changed.
    dirty: Vec<usize>,
    pad_levels: PadSet,
    floating_pads: PadSet,
    wave_pads: PadSet,
    contact_pads: PadSet,
    /// The pads to which nothing is wired.
    lone_pads: PadSet,
    next_event: Time,
    reported_shorts: usize,
    random: Random,
    pub events: Vec<Event>,
    /// Why the first part that had to be stopped was.
    pub failure: Option<String>,
}

impl Circuit {
    pub fn new(netlist: Netlist, random: Random) -> Self {
        let (mut branches, mut first_branches) = (Vec::new(), Vec::new());
        let mut owners = vec![None; netlist.net_of.len()];
        for (index, mounted) in netlist.parts.iter().enumerate() {
            owners[mounted.terminals.clone()].fill(Some(index));
            first_branches.push(branches.len());
            branches.extend(mounted.part.branches().into_iter().map(|branch| Branch {
                ends: branch.ends.map(|pin| mounted.terminals.start + pin),
                ..branch
            }));
        }
        let mut circuit = Self {
            external: ExternalPins::of(&netlist),
            faults: vec![PartFaults::default(); netlist.parts.len()],
            pads: netlist.pads,
            parts: netlist.parts,
            first_branches,
            owners,
            names: netlist.names,
            nets: Nets::new(netlist.net_of, branches),
            dirty: Vec::new(),
            pad_levels: PadSet::EMPTY,
            floating_pads: PadSet::below(netlist.pads),
            wave_pads: PadSet::EMPTY,
            contact_pads: PadSet::EMPTY,
            lone_pads: PadSet::EMPTY,
            next_event: Time::NEVER,
            reported_shorts: 0,
            random,
            events: Vec::new(),
            failure: None,
        };
        let has_contact = |&pad: &usize| circuit.contact_on(pad).is_some();
        circuit.contact_pads = (0..circuit.pads).filter(has_contact).collect();
        let is_alone = |&pad: &usize| circuit.nets.is_alone(pad);
        circuit.lone_pads = (0..circuit.pads).filter(is_alone).collect();
        circuit
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.parts.iter().position(|mounted| mounted.id == id)
    }

    pub fn part(&self, index: usize) -> &dyn Part {
        &*self.parts[index].part
    }

    pub fn level(&self, terminal: usize) -> Level {
        self.nets.signal(terminal).level
    }

    /// One that floats has none.
    pub fn millivolts(&self, now: Time, terminal: usize) -> f64 {
        self.nets.millivolts(now, terminal)
    }

    /// The pads that are high.
    pub fn pad_levels(&self) -> PadSet {
        self.pad_levels
    }

    pub fn floating_pads(&self) -> PadSet {
        self.floating_pads
    }

    pub fn wave_pads(&self) -> PadSet {
        self.wave_pads
    }

    pub fn next_event(&self) -> Time {
        self.next_event
    }

    pub fn set_supply(&mut self, now: Time, on: bool) {
        self.nets.set_supply(on);
        self.release_pads(now);
        for index in 0..self.parts.len() {
            self.with_part(now, index, |part, pins| part.set_supply(on, pins));
        }
        self.settle(now);
    }

    /// The chip drives none of its pads any more.
    pub fn release_pads(&mut self, now: Time) {
        self.set_pads(now, &[Drive::Open; MAX_PADS], PadSet::below(self.pads));
    }

    /// Looks only at those in `changed`.
    pub fn set_pads(&mut self, now: Time, pads: &[Drive], changed: PadSet) {
        for pad in (changed & self.lone_pads).iter() {
            self.nets.drive_alone(pad, pads[pad]);
            self.follow_level(now, pad);
        }
        for pad in (changed & !self.lone_pads).iter() {
            self.nets.set_drive(pad, pads[pad]);
        }
        self.settle(now);
    }

    pub fn set_control(&mut self, now: Time, part: usize, control: usize, value: f64) {
        if !self.faults[part].follows(control, value) {
            return;
        }
        self.with_part(now, part, |part, pins| {
            part.set_control(control, value, pins)
        });
        self.settle(now);
    }

    pub fn send(&mut self, now: Time, part: usize, bytes: &[u8]) {
        self.with_part(now, part, |part, pins| part.send(bytes, pins));
    }

    /// Lets the parts do what has come due.
    pub fn advance(&mut self, now: Time) {
        for index in 0..self.parts.len() {
            if self.parts[index].part.next_event() <= now {
                self.with_part(now, index, |part, pins| part.update(pins));
            }
        }
        self.settle(now);
    }

    fn with_part(&mut self, now: Time, index: usize, act: impl FnOnce(&mut dyn Part, &mut Pins)) {
        let mounted = &mut self.parts[index];
        let mut pins = Pins {
            now,
            random: &mut self.random,
            faults: &self.faults[index],
            id: &mounted.id,
            first_terminal: mounted.terminals.start,
            first_branch: self.first_branches[index],
            nets: &mut self.nets,
            events: &mut self.events,
            failure: &mut self.failure,
        };
        let planned = mounted.part.next_event();
        act(&mut *mounted.part, &mut pins);
        if mounted.part.next_event() != planned {
            let events = self.parts.iter().map(|mounted| mounted.part.next_event());
            self.next_event = events.fold(Time::NEVER, Time::min);
        }
    }

    /// Spreads changes until nothing moves. All parts in a round see the same levels, so a chain
    /// of shift registers on one clock moves by one place.
    #[inline]
    fn settle(&mut self, now: Time) {
        if !self.nets.is_solved() {
            self.spread(now);
            self.watch_external_pins(now);
        }
        if self.reported_shorts < self.nets.shorted.len() {
            self.report_shorts(now);
        }
    }

    fn spread(&mut self, now: Time) {
        for _ in 0..self.parts.len() + SPARE_ROUNDS {
            if self.nets.is_solved() {
                break;
            }
            let mut pads = PadSet::EMPTY;
            self.nets.solve(|terminal| match self.owners[terminal] {
                Some(part) if !self.dirty.contains(&part) => self.dirty.push(part),
                None if terminal < MAX_PADS => pads.insert(terminal),
                _ => {}
            });
            for pad in pads.iter() {
                self.follow_level(now, pad);
            }
            while let Some(part) = self.dirty.pop() {
                self.with_part(now, part, |part, pins| part.update(pins));
            }
        }
    }

    #[inline]
    fn follow_level(&mut self, now: Time, pad: usize) {
        let level = self.level(pad);
        self.wave_pads.set(pad, matches!(level, Level::Wave(_)));
        let level = level.at(now);
        self.pad_levels.set(pad, level == Some(true));
        self.floating_pads.set(pad, level.is_none());
    }

    #[cold]
    fn report_shorts(&mut self, now: Time) {
        for &net in &self.nets.shorted[self.reported_shorts..] {
            let names = self
                .nets
                .terminals(net)
                .iter()
                .map(|&terminal| self.names[terminal].as_str());
            let names: Vec<_> = names.collect();
            let text = format!("short circuit: two outputs fight over {}", names.join(", "));
            self.events.push(Event {
                at: now.into(),
                kind: EventKind::Warning(text),
            });
        }
        self.reported_shorts = self.nets.shorted.len();
    }
}
