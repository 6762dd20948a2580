//! A chip from power-on: its program, and what the program has set up.

use wasmi::Func;

use super::gpio::Gpio;
use super::i2c::I2cBus;
use super::machine::{Machine, Progress};
use super::program::{CHIP_INIT, ChipProgram, START};
use super::spi::Spi;
use super::timers::Timer;
use super::uart::Uart;
use super::{Context, Result};
use crate::limits;
use crate::time::Time;

/// What a WASI library exports to run its constructors.
const INITIALIZE: &str = "_initialize";
/// In instructions, for each way between the program and the simulator.
const CROSSING_COST: u64 = 50;
const MAX_NESTED_CALLBACKS: u32 = 16;
/// Of each kind.
pub const MAX_HANDLES: usize = 256;

/// A function pointer, which may be null, and the `user_data` that it takes first.
#[derive(Clone, Copy)]
pub struct Callback {
    pub function: u32,
    pub user_data: u32,
}

#[derive(Clone)]
pub struct Running {
    pub machine: Machine,
    pub gpio: Gpio,
    pub timers: Vec<Timer>,
    pub i2c: Vec<I2cBus>,
    pub spi: Vec<Spi>,
    pub uarts: Vec<Uart>,
    /// What it has printed of its next line.
    pub line: Vec<u8>,
    pub due: Time,
    /// The millisecond for which it last got fuel.
    fuelled: Option<u64>,
    depth: u32,
    warned: Vec<&'static str>,
}

/// Adds an item, and returns its handle.
pub fn add<T>(all: &mut Vec<T>, item: T, what: &str) -> Result<u32> {
    if all.len() == MAX_HANDLES {
        return Err(format!("made more than {MAX_HANDLES} {what}"));
    }
    all.push(item);
    Ok(all.len() as u32 - 1)
}

pub fn by_handle<'a, T>(all: &'a mut [T], handle: u32, what: &str) -> Result<&'a mut T> {
    let item = all.get_mut(handle as usize);
    item.ok_or_else(|| format!("used the {what} {handle}, which it has not made"))
}

impl Running {
    pub fn new(program: &ChipProgram, pins: usize) -> Result<Self> {
        Ok(Self {
            machine: Machine::new(program)?,
            gpio: Gpio::new(pins),
            timers: Vec::new(),
            i2c: Vec::new(),
            spi: Vec::new(),
            uarts: Vec::new(),
            line: Vec::new(),
            due: Time::NEVER,
            fuelled: None,
            depth: 0,
            warned: Vec::new(),
        })
    }

    /// Lets the program act, and passes on what it has done.
    pub fn turn(
        &mut self,
        cx: &mut Context,
        act: impl FnOnce(&mut Self, &mut Context) -> Result,
    ) -> Result {
        let millisecond = Some(cx.pins.now.as_millis());
        if self.fuelled < millisecond {
            self.fuelled = millisecond;
            self.machine.set_fuel(limits::CHIP_INSTRUCTIONS as u64);
        }
        let acted = act(self, cx).and_then(|()| self.drive_spi(cx));
        self.end_line(cx);
        acted?;
        self.drive_uarts(cx);
        self.gpio.drive(cx.pins);
        let timers = self.timers.iter().map(|timer| timer.due);
        let events = timers.chain(self.uarts.iter().map(Uart::next_event));
        self.due = events.fold(self.gpio.next_event(cx.pins), Time::min);
        Ok(())
    }

    pub fn start(&mut self, cx: &mut Context) -> Result {
        for name in [START, INITIALIZE, CHIP_INIT] {
            if let Some(function) = self.machine.export(name) {
                let ran = self.run(function, &[], cx);
                ran.map_err(|reason| format!("{reason}, in `chip_init`"))?;
            }
        }
        self.gpio.skip_pulses();
        self.update_buses(cx)
    }

    pub fn update(&mut self, cx: &mut Context) -> Result {
        self.update_buses(cx)?;
        self.watch_pins(cx)?;
        self.fire_timers(cx)
    }

    fn update_buses(&mut self, cx: &mut Context) -> Result {
        self.update_i2c(cx)?;
        self.update_spi(cx)?;
        self.update_uarts(cx)
    }

    /// Returns nothing if the callback is null. `name` is its field's.
    pub fn call_back<const N: usize>(
        &mut self,
        name: &str,
        callback: Callback,
        arguments: [u32; N],
        cx: &mut Context,
    ) -> Result<Option<u32>> {
        if callback.function == 0 {
            return Ok(None);
        }
        if self.depth == MAX_NESTED_CALLBACKS {
            return Err(format!("seems to loop: `{name}` keeps causing itself"));
        }
        let arguments = [callback.user_data].into_iter().chain(arguments);
        let arguments = Vec::from_iter(arguments.map(f64::from));
        self.depth += 1;
        let function = self.machine.function_at(callback.function);
        let result = function.and_then(|function| self.run(function, &arguments, cx));
        self.depth -= 1;
        match result {
            Ok(value) => Ok(Some(value as i64 as u32)),
            Err(reason) if self.depth > 0 => Err(reason),
            Err(reason) => Err(format!("{reason}, in its `{name}`")),
        }
    }

    fn run(&mut self, function: Func, arguments: &[f64], cx: &mut Context) -> Result<f64> {
        let mut progress = self.machine.call(function, arguments)?;
        loop {
            self.machine.charge(CROSSING_COST)?;
            match progress {
                Progress::Returned(value) => return Ok(value),
                Progress::Calls(function, arguments, suspended) => {
                    let answer = function(self, arguments, cx)?;
                    progress = self.machine.resume(suspended, answer)?;
                }
            }
        }
    }

    /// Only the first time for each `topic`.
    pub fn warn(&mut self, topic: &'static str, text: &str, cx: &mut Context) {
        if !self.warned.contains(&topic) {
            self.warned.push(topic);
            cx.pins.warn(text);
        }
    }
}
