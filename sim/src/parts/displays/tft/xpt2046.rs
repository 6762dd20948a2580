//! The XPT2046 and its resistive panel, under one finger. It has no noise, and its inputs for
//! temperature and voltages read 0.

use super::finger::Finger;
use crate::circuit::bus::four_wire::Receiver;
use crate::circuit::{Drive, Pins};
use crate::parts::Attributes;
use crate::time::Time;

/// From its first pin on.
const CLK: usize = 0;
const CS: usize = 1;
const DIN: usize = 2;
const DOUT: usize = 3;
const PENIRQ: usize = 4;

const CHANNEL_SHIFT: u8 = 4;
const CHANNEL: u8 = 0x07;
const Y_POSITION: u8 = 1;
const Z1_POSITION: u8 = 3;
const Z2_POSITION: u8 = 4;
const X_POSITION: u8 = 5;
const EIGHT_BITS: u8 = 0x08;
/// It keeps the converter on, and `PENIRQ` off.
const PD0: u8 = 0x01;

const FULL_SCALE: f64 = 4095.0;
/// The next control byte may overlap so many of a result's last bits.
const OVERLAP: u32 = 5;
const X_PLATE_OHMS: f64 = 300.0;
const Y_PLATE_OHMS: f64 = 500.0;
const TOUCH_OHMS: f64 = 200.0;
/// The readings at the edges, in the direction of the finger's coordinates. The defaults are those
/// that firmware for the ESP32-2432S028R commonly assumes.
const EDGES: [[(&str, f64); 2]; 2] = [
    [("touchRight", 240.0), ("touchLeft", 3800.0)],
    [("touchBottom", 3700.0), ("touchTop", 200.0)],
];

#[derive(Clone)]
pub struct Xpt2046 {
    pub finger: Finger,
    first_pin: usize,
    glass: [usize; 2],
    edges: [[f64; 2]; 2],
    receiver: Receiver,
    is_selected: bool,
    has_pen_interrupt: bool,
    /// The clocks before it looks for a start bit again.
    converting: u32,
    /// The bits that are still to go out, from the top, and the one that is out.
    result: u16,
    output: bool,
    pub next_event: Time,
}

impl Xpt2046 {
    pub fn new(
        first_pin: usize,
        glass: (usize, usize),
        attributes: &Attributes,
    ) -> Result<Self, String> {
        let mut edges = [[0.0; 2]; 2];
        for (edge, (name, default)) in edges.iter_mut().flatten().zip(EDGES.concat()) {
            *edge = attributes.number(name, default, 0.0..=FULL_SCALE)?;
        }
        Ok(Self {
            finger: Finger::default(),
            first_pin,
            glass: glass.into(),
            edges,
            receiver: Receiver::default(),
            is_selected: false,
            has_pen_interrupt: true,
            converting: 0,
            result: 0,
            output: false,
            next_event: Time::NEVER,
        })
    }

    pub fn ignores(&self, pin: usize) -> bool {
        !self.is_selected && [CLK, DIN].map(|it| self.first_pin + it).contains(&pin)
    }

    pub fn update(&mut self, powered: bool, pins: &mut Pins) {
        let [clk, cs, din, dout, penirq] =
            [CLK, CS, DIN, DOUT, PENIRQ].map(|it| self.first_pin + it);
        let is_touched = pins.now < self.finger.lifts_at;
        self.next_event = if is_touched {
            self.finger.lifts_at
        } else {
            Time::NEVER
        };
        self.is_selected = powered && pins.is_low(cs);
        self.has_pen_interrupt |= !powered;
        match self.receiver.edge(pins.is_high(clk)) {
            _ if !self.is_selected => {
                self.receiver.restart();
                (self.converting, self.result, self.output) = (0, 0, false);
            }
            Some(true) => self.take_bit(pins.is_high(din), is_touched),
            Some(false) => (self.output, self.result) = (self.result >> 15 != 0, self.result << 1),
            None => {}
        }
        pins.drive(dout, Drive::Push(self.output).when(self.is_selected));
        let interrupts = is_touched && self.has_pen_interrupt;
        pins.drive(penirq, Drive::open_drain(!interrupts).when(powered));
    }

    /// A control byte begins with the first high bit, wherever in the host's bytes that is.
    fn take_bit(&mut self, high: bool, is_touched: bool) {
        if self.converting > 0 {
            self.converting -= 1;
        } else if (high || !self.receiver.is_between_bytes())
            && let Some(control) = self.receiver.take_bit(high)
        {
            let bits = if control & EIGHT_BITS == 0 { 12 } else { 8 };
            let value = self.convert(control >> CHANNEL_SHIFT & CHANNEL, is_touched);
            // One clock passes before the highest bit.
            self.result = value >> (12 - bits) << (15 - bits);
            self.converting = bits - OVERLAP;
            self.has_pen_interrupt = control & PD0 == 0;
        }
    }

    fn convert(&self, channel: u8, is_touched: bool) -> u16 {
        let [x, y] = [0, 1].map(|axis| {
            let [first, last] = self.edges[axis];
            let along = (f64::from(self.finger.point[axis]) + 0.5) / self.glass[axis] as f64;
            (first + (last - first) * along) / FULL_SCALE
        });
        // For the pressure, current flows from Y+ through the touch to X-.
        let below = X_PLATE_OHMS * x;
        let whole = below + TOUCH_OHMS + Y_PLATE_OHMS * (1.0 - y);
        let share = match (channel, is_touched) {
            (X_POSITION, true) => x,
            (Y_POSITION, true) => y,
            (Z1_POSITION, true) => below / whole,
            (Z2_POSITION, true) => (below + TOUCH_OHMS) / whole,
            (Y_POSITION | Z2_POSITION, false) => 1.0,
            _ => 0.0,
        };
        (share * FULL_SCALE).round() as u16
    }
}
