//! Parts on a breadboard, with a test in the place of the chip.

use serde_json::json;

use crate::circuit::Drive::{Open, Push};
use crate::circuit::{Burst, Circuit, Drive, MAX_PADS, PadSet, Part};
use crate::diagram::Diagram;
use crate::event::EventKind;
use crate::random::Random;
use crate::time::Time;

#[derive(Clone)]
pub struct Breadboard {
    pub circuit: Circuit,
    pads: [Drive; MAX_PADS],
    pub now: Time,
}

impl Breadboard {
    /// Parts are `id=type` or `id=type,attribute=value`, and wires are `from-to`.
    pub fn new(parts: &str, wires: &str) -> Self {
        Self::with(parts, wires, |text| Diagram::parse(text).unwrap())
    }

    /// The same, with the diagram that `read` makes of its text.
    pub fn with(parts: &str, wires: &str, read: impl FnOnce(&str) -> Diagram) -> Self {
        let part = |text: &str| {
            let mut pairs = text.split(',').map(|pair| pair.split_once('=').unwrap());
            let (id, kind) = pairs.next().unwrap();
            let attrs: serde_json::Value = pairs.collect();
            let prefix = if kind.starts_with("board-") || kind.starts_with("chip-") {
                ""
            } else {
                "wokwi-"
            };
            json!({ "id": id, "type": format!("{prefix}{kind}"), "attrs": attrs })
        };
        let mut parts: Vec<_> = parts.split_whitespace().map(part).collect();
        parts.push(json!({ "id": "esp", "type": "board-esp32-c3-devkitm-1" }));
        let wires: Vec<_> = wires
            .split_whitespace()
            .map(|wire| wire.rsplit_once('-'))
            .collect();
        let text = json!({ "parts": parts, "connections": wires }).to_string();
        let diagram = read(&text);
        assert_eq!(diagram.warnings(), []);
        let mut circuit = Circuit::new(diagram.netlist, Random::new(1));
        circuit.set_supply(Time::ZERO, true);
        Self {
            circuit,
            pads: [Open; MAX_PADS],
            now: Time::ZERO,
        }
    }

    pub fn set(&mut self, pad: usize, drive: Drive) -> &mut Self {
        self.pads[pad] = drive;
        self.circuit
            .set_pads(self.now, &self.pads, PadSet::below(MAX_PADS));
        self
    }

    pub fn pulse(&mut self, pad: usize) {
        self.set(pad, Push(true)).set(pad, Push(false));
    }

    pub fn level(&self, pad: usize) -> Option<bool> {
        self.circuit.level(pad).at(self.now)
    }

    pub fn part(&self, id: &str) -> &dyn Part {
        self.circuit.part(self.circuit.find(id).unwrap())
    }

    pub fn control(&mut self, id: &str, name: &str, value: f64) {
        let control = self
            .part(id)
            .controls()
            .iter()
            .position(|known| known.name == name);
        let index = self.circuit.find(id).unwrap();
        self.circuit
            .set_control(self.now, index, control.unwrap(), value);
    }

    /// Lets time pass until nothing is due, and returns the levels that the pad went through.
    pub fn watch(&mut self, pad: usize) -> Vec<Option<bool>> {
        let mut levels = vec![self.level(pad)];
        while self.circuit.next_event() != Time::NEVER {
            self.now = self.circuit.next_event();
            self.circuit.advance(self.now);
            levels.push(self.level(pad));
        }
        levels
    }

    pub fn pass(&mut self, time: Time) -> &mut Self {
        let end = self.now + time;
        while self.circuit.next_event() <= end {
            self.now = self.circuit.next_event();
            self.circuit.advance(self.now);
        }
        self.now = end;
        self
    }

    pub fn millivolts(&self, pad: usize) -> f64 {
        self.circuit.millivolts(self.now, pad)
    }

    /// SPI mode 0, with the clock on GPIO6 and the data on GPIO7.
    pub fn send(&mut self, bytes: &[u8], by_edges: bool) {
        self.set(6, Push(false)).set(7, Push(false));
        let mut burst = Burst {
            clock: Some(6),
            data_out: Some(7),
            data_in: None,
            clock_idles_high: false,
            valid_on_rising_edge: true,
            bits: 8 * bytes.len(),
            bytes: &mut bytes.to_vec(),
        };
        match by_edges {
            true => self.circuit.clock_edges(self.now, &mut burst),
            false => self.circuit.clock_burst(self.now, &mut burst),
        }
    }

    pub fn events(&mut self) -> Vec<EventKind> {
        self.circuit
            .events
            .drain(..)
            .map(|event| event.kind)
            .collect()
    }
}
