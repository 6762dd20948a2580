//! An eight-channel logic analyzer, which writes what it saw as a value change dump.

use std::fmt::Write;

use crate::circuit::{Part, Pins};
use crate::parts::{Attributes, PartType};
use crate::time::Time;

pub const TYPE: PartType = PartType {
    names: &["wokwi-logic-analyzer"],
    pins: &["D0", "D1", "D2", "D3", "D4", "D5", "D6", "D7", "GND"],
    power_pins: &[],
    build,
};

const CHANNELS: usize = 8;
const DEFAULT_SAMPLES: f64 = 1e6;
const MAX_SAMPLES: f64 = 1e8;
/// A dump knows each channel by one character, from this one on.
const FIRST_CODE: u8 = b'!';

#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    Off,
    Edge,
    Level,
}

#[derive(Clone)]
struct Analyzer {
    names: Vec<String>,
    capacity: usize,
    trigger: Trigger,
    trigger_channel: usize,
    trigger_level: bool,
    /// A bit for each channel that is high, as last seen.
    state: Option<u8>,
    recording: bool,
    samples: Vec<(Time, u8)>,
    /// Of a square wave.
    next_edge: Time,
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    let channels = &TYPE.pins[..CHANNELS];
    let given = attributes.given("channelNames").unwrap_or_default();
    let mut given = given.split(',');
    // A blank would end the name, and a `$` begin a keyword.
    let plain = |c: char| {
        if c.is_ascii_graphic() && c != '$' {
            c
        } else {
            '_'
        }
    };
    let name = |pin: &&str| {
        let name = given.next().map(str::trim).filter(|name| !name.is_empty());
        name.unwrap_or(pin).chars().map(plain).collect()
    };
    let modes = [
        ("off", Trigger::Off),
        ("edge", Trigger::Edge),
        ("level", Trigger::Level),
    ];
    let pins: Vec<_> = channels.iter().copied().zip(0..CHANNELS).rev().collect();
    Ok(Box::new(Analyzer {
        names: channels.iter().map(name).collect(),
        capacity: attributes.number("bufferSize", DEFAULT_SAMPLES, 0.0..=MAX_SAMPLES)? as usize,
        trigger: attributes.choice("triggerMode", &modes)?,
        trigger_channel: attributes.choice("triggerPin", &pins)?,
        trigger_level: attributes.choice("triggerLevel", &[("high", true), ("low", false)])?,
        state: None,
        recording: false,
        samples: Vec::new(),
        next_edge: Time::NEVER,
    }))
}

impl Analyzer {
    fn is_full(&self) -> bool {
        self.samples.len() >= self.capacity
    }

    fn see(&mut self, now: Time, state: u8) {
        let before = self.state.replace(state);
        let triggers = |state: u8| (state >> self.trigger_channel & 1 != 0) == self.trigger_level;
        let was_recording = self.recording;
        self.recording = match self.trigger {
            Trigger::Off => true,
            Trigger::Level => triggers(state),
            Trigger::Edge => {
                was_recording || triggers(state) && before.is_some_and(|b| !triggers(b))
            }
        };
        // The change that ends a recording is its last sample.
        if (self.recording || was_recording) && before != Some(state) && !self.is_full() {
            self.samples.pop_if(|(at, _)| nanos(*at) == nanos(now));
            if self.samples.last().is_none_or(|&(_, last)| last != state) {
                self.samples.push((now, state));
            }
        }
    }
}

fn nanos(time: Time) -> u128 {
    std::time::Duration::from(time).as_nanos()
}

impl Part for Analyzer {
    fn update(&mut self, pins: &mut Pins) {
        let now = pins.now;
        let bit = |channel: usize| u8::from(pins.is_high(channel)) << channel;
        self.see(now, (0..CHANNELS).map(bit).sum());
        let edges = (0..CHANNELS).filter_map(|channel| pins.level(channel).next_edge(now));
        self.next_edge = edges
            .min()
            .filter(|_| !self.is_full())
            .unwrap_or(Time::NEVER);
    }

    fn next_event(&self) -> Time {
        self.next_edge
    }

    fn recording(&self, now: Time) -> Option<String> {
        let &(last, _) = self.samples.last()?;
        let code = |channel: usize| char::from(FIRST_CODE + channel as u8);
        let mut vcd = "$version shakedown $end\n$timescale 1ns $end\n".to_owned();
        vcd += "$scope module logic $end\n";
        for (channel, name) in self.names.iter().enumerate() {
            _ = writeln!(vcd, "$var wire 1 {} {name} $end", code(channel));
        }
        vcd += "$upscope $end\n$enddefinitions $end\n";
        let mut before = !self.samples[0].1;
        for &(at, state) in &self.samples {
            _ = writeln!(vcd, "#{}", nanos(at));
            for channel in crate::bits::ones((before ^ state).into()) {
                _ = writeln!(vcd, "{}{}", state >> channel & 1, code(channel));
            }
            before = state;
        }
        // A viewer shows the last levels only up to the last time.
        if !self.is_full() && nanos(now) > nanos(last) {
            _ = writeln!(vcd, "#{}", nanos(now));
        }
        Some(vcd)
    }
}
