//! All of a board but its chip.

use super::console::Console;
use super::faults::Brownout;
use crate::circuit::{Burst, Circuit, Connectivity, Drive, Level, PadSet, SUPPLY_MILLIVOLTS};
use crate::event::{Event, EventKind};
use crate::flash::operation::Operation;
use crate::interconnect::{Outside, Port};
use crate::meter::Meter;
use crate::net::Link;
use crate::radio::ble::Air;
use crate::radio::{Sent, medium};
use crate::random::Random;
use crate::time::Time;

/// A crashing handler traps at every instruction. Until events are taken, the first tell it all.
const MAX_FAULTS: usize = 16;

#[derive(Clone)]
pub struct Environment {
    pub circuit: Circuit,
    pub console: Console,
    pub link: Link,
    pub air: Air,
    pub brownout: Brownout,
    pub meter: Meter,
    /// If set, what the chip prints on its other port goes nowhere.
    pub only_port: Option<Port>,
    /// How often the firmware has used that other port since it last printed on this one.
    unheard: usize,
    pub supply_millivolts: u32,
    pub monitor_pads: [Option<usize>; 2],
    /// The pads that the serial adapter pulls low.
    pub held_low: PadSet,
    pub frames_sent: u64,
    events: Vec<Event>,
    /// Resets, exceptions and other signs of a crash among `events`.
    pub faults: usize,
}

impl Environment {
    pub fn new(circuit: Circuit, link: Link, meter: Meter) -> Self {
        Self {
            circuit,
            console: Console::default(),
            link,
            air: Air::new(Random::default()),
            meter,
            brownout: Brownout::new(Random::default()),
            only_port: None,
            unheard: 0,
            supply_millivolts: SUPPLY_MILLIVOLTS,
            monitor_pads: [None; 2],
            held_low: PadSet::EMPTY,
            frames_sent: 0,
            events: Vec::new(),
            faults: 0,
        }
    }

    pub fn next_event(&self) -> Time {
        self.circuit
            .next_event()
            .min(self.console.next_event())
            .min(self.link.next_event())
            .min(self.air.next_event())
            .min(self.brownout.due)
    }

    /// The ROM prints on both ports, so the end of a line is no sign.
    pub fn is_unheard(&self) -> bool {
        self.unheard > "\r\n".len()
    }

    pub fn note(&mut self, now: Time, kind: EventKind) {
        let at = now.into();
        self.events.push(Event { at, kind });
    }

    /// Turns the bytes that have arrived into events, and tells whether there were any.
    pub fn drain_console(&mut self, now: Time) -> bool {
        let bytes: Vec<u8> = std::iter::from_fn(|| self.console.read(now)).collect();
        let any = !bytes.is_empty();
        if any {
            self.note(now, EventKind::Console(bytes));
        }
        any
    }

    /// In the order of their times. Each line of the console is one event, timed by its last byte.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.faults = 0;
        let mut events = std::mem::take(&mut self.events);
        events.append(&mut self.circuit.events);
        events.append(self.link.events());
        events.sort_by_key(|event| event.at);
        events.dedup_by(|next, line| match (&mut line.kind, &next.kind) {
            (EventKind::Console(start), EventKind::Console(more)) if !start.ends_with(b"\n") => {
                start.extend(more);
                line.at = next.at;
                true
            }
            _ => false,
        });
        events
    }
}

impl Outside for Environment {
    fn set_pads(&mut self, now: Time, pads: &[Drive], changed: PadSet) {
        self.circuit.set_pads(now, pads, changed);
    }

    fn pad_levels(&self) -> PadSet {
        self.circuit.pad_levels() & !self.held_low
    }

    fn floating_pads(&self) -> PadSet {
        self.circuit.floating_pads() & !self.held_low
    }

    fn on_floating_read(&mut self, now: Time, pad: usize) {
        let part = self.circuit.contact_on(pad).unwrap_or_default();
        let warning = format!("GPIO{pad} was read while it floated: `{part}` has no pull");
        self.note(now, EventKind::Warning(warning));
    }

    fn supply_millivolts(&self) -> u32 {
        self.supply_millivolts
    }

    fn pad_millivolts(&self, now: Time, pad: usize) -> f64 {
        self.circuit.millivolts(now, pad)
    }

    fn pad_level(&self, pad: usize) -> Level {
        self.circuit.level(pad)
    }

    fn wave_pads(&self) -> PadSet {
        self.circuit.wave_pads()
    }

    fn connectivity(&self) -> Connectivity {
        Connectivity {
            monitor: self.monitor_pads,
            ..self.circuit.connectivity()
        }
    }

    fn clock_burst(&mut self, now: Time, burst: &mut Burst) {
        self.circuit.clock_burst(now, burst);
    }

    fn takes_i2c_burst(&mut self, pads: [usize; 2]) -> bool {
        !self.held_low.intersects(PadSet::of(&pads)) && self.circuit.takes_i2c_burst(pads)
    }

    fn send_i2c_burst(&mut self, scl: usize, byte: u8) {
        self.circuit.send_i2c_burst(scl, byte);
    }

    fn print(&mut self, port: Port, byte: u8, arrives: Time) {
        if self.only_port.is_some_and(|only| only != port) {
            return self.on_unheard_use();
        }
        self.unheard = 0;
        self.console.write(port, byte, arrives);
    }

    fn on_unheard_use(&mut self) {
        self.unheard += 1;
    }

    fn print_packet(&mut self, now: Time, text: &[u8]) {
        match self.only_port {
            None => self.console.packets.add(text, now),
            Some(Port::Usb) => {
                self.unheard = 0;
                self.console.insert(text, now);
            }
            Some(Port::Uart0) => self.unheard += text.len(),
        }
    }

    fn print_from_probe(&mut self, now: Time, text: &[u8]) {
        self.console.insert(text, now);
    }

    fn transmit(&mut self, now: Time, channel: u8, frame: &[u8]) -> Sent {
        self.frames_sent += 1;
        self.meter.send(now, medium::airtime(frame));
        self.link.transmit(now, channel, frame)
    }

    fn signal_dbm(&self) -> i8 {
        self.link.signal()
    }

    fn expect_frames(&mut self, now: Time) {
        self.link.radio.start_short_turns(now);
    }

    fn air(&mut self) -> Option<&mut Air> {
        Some(&mut self.air)
    }

    fn on_flash_write(&mut self, now: Time, operation: &Operation) -> Option<Random> {
        let random = self.brownout.count_operation(now)?;
        let warning = format!("a fault cut the power during {operation} in flash");
        self.note(now, EventKind::Warning(warning));
        Some(random)
    }

    fn meter(&mut self) -> Option<&mut Meter> {
        Some(&mut self.meter)
    }

    fn report(&mut self, now: Time, kind: EventKind) {
        self.faults += 1;
        if self.faults <= MAX_FAULTS || matches!(kind, EventKind::Reset { .. }) {
            self.note(now, kind);
        }
    }
}
