//! All that a part can sense and do.

use super::faults::PartFaults;
use super::nets::Nets;
use super::{Drive, Level};
use crate::event::{Event, EventKind};
use crate::random::Random;
use crate::time::Time;

/// A part's view of the circuit. Pins and branches are numbered as the part lists them.
pub struct Pins<'a> {
    pub now: Time,
    pub random: &'a mut Random,
    pub faults: &'a PartFaults,
    pub(super) id: &'a str,
    pub(super) first_terminal: usize,
    pub(super) first_branch: usize,
    pub(super) nets: &'a mut Nets,
    pub(super) events: &'a mut Vec<Event>,
    pub(super) failure: &'a mut Option<String>,
}

impl<'a> Pins<'a> {
    pub fn id(&self) -> &'a str {
        self.id
    }

    #[inline]
    pub fn level(&self, pin: usize) -> Level {
        self.nets.signal(self.first_terminal + pin).level
    }

    /// What the level would be with this drive.
    pub fn level_with(&mut self, pin: usize, drive: Drive) -> Level {
        let terminal = self.first_terminal + pin;
        self.nets.signal_with(terminal, drive).level
    }

    /// Whether the level has followed the last drive.
    pub fn has_settled(&self, pin: usize) -> bool {
        self.nets.is_solved_at(self.first_terminal + pin)
    }

    pub fn millivolts(&self, pin: usize) -> f64 {
        self.nets.millivolts(self.now, self.first_terminal + pin)
    }

    /// The level, unless only a pin's own pull is behind it.
    pub fn powered_level(&self, pin: usize) -> Level {
        self.nets.signal(self.first_terminal + pin).powered()
    }

    #[inline]
    pub fn is_high(&self, pin: usize) -> bool {
        self.level(pin).at(self.now) == Some(true)
    }

    #[inline]
    pub fn is_low(&self, pin: usize) -> bool {
        self.level(pin).at(self.now) == Some(false)
    }

    #[inline]
    pub fn has_power(&self, supply: usize, ground: usize) -> bool {
        (self.powered_level(supply), self.powered_level(ground)) == (Level::High, Level::Low)
    }

    /// Whether anything else is on the pin's net, so that its edges are worth making.
    pub fn is_wired(&self, pin: usize) -> bool {
        self.nets.is_wired(self.first_terminal + pin)
    }

    #[inline]
    pub fn drive(&mut self, pin: usize, drive: Drive) {
        self.nets.set_drive(self.first_terminal + pin, drive);
    }

    pub fn set_branch(&mut self, branch: usize, closed: bool) {
        self.nets.set_branch(self.first_branch + branch, closed);
    }

    pub fn set_ohms(&mut self, branch: usize, ohms: u32) {
        self.nets.set_ohms(self.first_branch + branch, ohms);
    }

    pub fn report(&mut self, kind: EventKind) {
        let at = self.now.into();
        self.events.push(Event { at, kind });
    }

    pub fn warn(&mut self, text: &str) {
        self.report(EventKind::Warning(format!("`{}`: {text}", self.id)));
    }

    /// The part cannot go on, and so nor can the run.
    pub fn fail(&mut self, text: &str) {
        self.failure.get_or_insert_with(|| text.to_owned());
    }

    pub fn print(&mut self, line: &str) {
        let (part, line) = (self.id.to_owned(), line.to_owned());
        self.report(EventKind::ChipOutput { part, line });
    }

    pub fn report_tone(&mut self, hertz: Option<f64>) {
        let part = self.id.to_owned();
        self.report(EventKind::Tone { part, hertz });
    }
}
