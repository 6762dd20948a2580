//! A chip's pins.
//!
//! The circuit settles only after a callback has returned. Changes of several pins are then seen at
//! once. If one pin has changed twice, they are played one by one, so that no pulse is lost.

use std::collections::VecDeque;

use super::api::VOID;
use super::machine::Arguments;
use super::running::{Callback, Running};
use super::{Context, Result};
use crate::circuit::{Drive, Pins, SUPPLY_MILLIVOLTS};
use crate::time::Time;

const NO_PIN: f64 = -1.0;

const INPUT: u32 = 0;
const OUTPUT: u32 = 1;
const INPUT_PULLUP: u32 = 2;
const INPUT_PULLDOWN: u32 = 3;
const ANALOG: u32 = 4;
const OUTPUT_LOW: u32 = 16;
const OUTPUT_HIGH: u32 = 17;

const RISING: u32 = 1;
const FALLING: u32 = 2;

/// To Wokwi's chips the supply is 5 V, whatever the board.
const MILLIVOLTS_PER_VOLT: f64 = SUPPLY_MILLIVOLTS as f64 / 5.0;
const DAC_OHMS: u32 = 1;
/// In instructions. The circuit has to settle after a change, and to be solved for a voltage.
const CIRCUIT_COST: u64 = 200;

#[derive(Clone, Copy)]
struct Watch {
    edges: u32,
    callback: Callback,
    was_high: bool,
}

#[derive(Clone, Default)]
struct Pin {
    mode: u32,
    is_high: bool,
    millivolts: Option<u32>,
    watch: Option<Watch>,
    /// Whether it is among the changes that wait.
    has_changed: bool,
    /// Whether a bus drives it, in place of its mode.
    is_lent: bool,
}

impl Pin {
    fn drive(&self) -> Drive {
        match (self.mode, self.millivolts) {
            (OUTPUT, _) => Drive::Push(self.is_high),
            (INPUT_PULLUP, _) => Drive::Pull(true),
            (INPUT_PULLDOWN, _) => Drive::Pull(false),
            (ANALOG, Some(millivolts)) => Drive::Source {
                millivolts,
                ohms: DAC_OHMS,
            },
            _ => Drive::Open,
        }
    }
}

#[derive(Clone)]
pub struct Gpio {
    pins: Vec<Pin>,
    changes: VecDeque<(usize, Drive)>,
    has_pulse: bool,
    last_driven: usize,
}

impl Gpio {
    pub fn new(count: usize) -> Self {
        Self {
            pins: vec![Pin::default(); count],
            changes: VecDeque::new(),
            has_pulse: false,
            last_driven: 0,
        }
    }

    /// Nothing for `NO_PIN`.
    pub fn find(&self, handle: u32) -> Option<usize> {
        Some(handle as usize).filter(|&pin| pin < self.pins.len())
    }

    pub fn is_watched(&self, pin: usize) -> bool {
        self.pins[pin].watch.is_some()
    }

    /// From now on a bus drives the pin.
    pub fn lend(&mut self, pin: usize) {
        self.pins[pin].is_lent = true;
    }

    pub fn take_back(&mut self, pin: usize, pins: &mut Pins) {
        if std::mem::take(&mut self.pins[pin].is_lent) {
            pins.drive(pin, self.pins[pin].drive());
        }
    }

    /// The changes that wait are seen only as they end.
    pub fn skip_pulses(&mut self) {
        self.has_pulse = false;
    }

    /// Passes on the changes that the circuit is ready for.
    pub fn drive(&mut self, pins: &mut Pins) {
        while (!self.has_pulse || pins.has_settled(self.last_driven))
            && let Some((pin, drive)) = self.changes.pop_front()
        {
            if !self.pins[pin].is_lent {
                pins.drive(pin, drive);
            }
            self.last_driven = pin;
            if self.changes.is_empty() {
                self.has_pulse = false;
                self.pins.iter_mut().for_each(|it| it.has_changed = false);
            }
        }
    }

    pub fn next_event(&self, pins: &Pins) -> Time {
        if !self.changes.is_empty() {
            return pins.now;
        }
        let watched = (0..self.pins.len()).filter(|&pin| self.is_watched(pin));
        let edges = watched.filter_map(|pin| pins.level(pin).next_edge(pins.now));
        edges.fold(Time::NEVER, Time::min)
    }

    fn is_high(&self, pin: usize, pins: &mut Pins) -> bool {
        match &self.pins[pin] {
            own if own.has_changed && !own.is_lent => {
                pins.level_with(pin, own.drive()).at(pins.now) == Some(true)
            }
            _ => pins.is_high(pin),
        }
    }
}

impl Running {
    fn change_pin(
        &mut self,
        handle: u32,
        cx: &mut Context,
        change: impl FnOnce(&mut Pin),
    ) -> Result<f64> {
        let Some(index) = self.gpio.find(handle) else {
            return VOID;
        };
        let pin = &mut self.gpio.pins[index];
        let before = pin.drive();
        change(pin);
        if pin.drive() != before {
            self.gpio.has_pulse |= std::mem::replace(&mut pin.has_changed, true);
            self.gpio.changes.push_back((index, pin.drive()));
            self.machine.charge(CIRCUIT_COST)?;
            // Chips count on hearing of their own change before the call returns.
            self.watch_pin(index, cx)?;
        }
        VOID
    }

    fn set_pin_mode(&mut self, handle: u32, mode: u32, cx: &mut Context) -> Result<f64> {
        self.change_pin(handle, cx, |pin| match mode {
            OUTPUT_LOW | OUTPUT_HIGH => (pin.mode, pin.is_high) = (OUTPUT, mode == OUTPUT_HIGH),
            INPUT..=ANALOG => pin.mode = mode,
            _ => pin.mode = INPUT,
        })
    }

    pub(super) fn watch_pins(&mut self, cx: &mut Context) -> Result {
        (0..self.gpio.pins.len()).try_for_each(|pin| self.watch_pin(pin, cx))
    }

    fn watch_pin(&mut self, pin: usize, cx: &mut Context) -> Result {
        let Some(watch) = self.gpio.pins[pin].watch else {
            return Ok(());
        };
        let is_high = self.gpio.is_high(pin, cx.pins);
        self.gpio.pins[pin].watch = Some(Watch {
            was_high: is_high,
            ..watch
        });
        let edge = if is_high { RISING } else { FALLING };
        if is_high != watch.was_high && watch.edges & edge != 0 {
            let arguments = [pin as u32, is_high.into()];
            self.call_back("pin_change", watch.callback, arguments, cx)?;
        }
        Ok(())
    }
}

pub fn init(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let name = chip.machine.string(given.word(0))?;
    let names = &cx.package.description.pins;
    let Some(pin) = names.iter().position(|known| *known == name) else {
        let name = name.escape_debug();
        let text = format!("its program uses the pin `{name}`, which its .json file lacks");
        chip.warn("pin", &text, cx);
        return Ok(NO_PIN);
    };
    chip.set_pin_mode(pin as u32, given.word(1), cx)?;
    Ok(pin as f64)
}

pub fn set_mode(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    chip.set_pin_mode(given.word(0), given.word(1), cx)
}

pub fn read(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let pin = chip.gpio.find(given.word(0));
    Ok(pin
        .is_some_and(|pin| chip.gpio.is_high(pin, cx.pins))
        .into())
}

pub fn write(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    chip.change_pin(given.word(0), cx, |pin| pin.is_high = given.word(1) != 0)
}

pub fn watch(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let [user_data, edges, function] = chip.machine.words(given.word(1))?;
    let pin = chip.gpio.find(given.word(0));
    let Some(pin) = pin.filter(|&pin| !chip.gpio.is_watched(pin)) else {
        return Ok(false.into());
    };
    chip.gpio.pins[pin].watch = Some(Watch {
        edges,
        callback: Callback {
            function,
            user_data,
        },
        was_high: chip.gpio.is_high(pin, cx.pins),
    });
    Ok(true.into())
}

pub fn stop_watching(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    chip.change_pin(given.word(0), cx, |pin| pin.watch = None)
}

pub fn read_voltage(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    chip.machine.charge(CIRCUIT_COST)?;
    let pin = chip.gpio.find(given.word(0));
    Ok(pin.map_or(0.0, |pin| cx.pins.millivolts(pin) / MILLIVOLTS_PER_VOLT))
}

pub fn write_voltage(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let millivolts = (given.number(1) * MILLIVOLTS_PER_VOLT).round() as u32;
    chip.change_pin(given.word(0), cx, |pin| {
        pin.millivolts = Some(millivolts.min(SUPPLY_MILLIVOLTS));
    })
}
