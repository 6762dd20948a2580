//! Instruments: a recorder of pulses, a stopwatch, and plain pins.

use esp_hal::delay::Delay;
use esp_hal::gpio::interconnect::PeripheralInput;
use esp_hal::gpio::{Input, InputConfig, InputPin, Level, Output, OutputConfig, OutputPin};
use esp_hal::peripherals::RMT;
use esp_hal::rmt::{PulseCode, Rmt, RxChannelConfig, RxChannelCreator};
use esp_hal::time::{Instant, Rate};

/// What a pin did, from its first edge to its last.
pub struct Trace([PulseCode; 96]);

impl Trace {
    /// Records in tenths of a microsecond, until the pin has been still for 2 ms.
    pub fn record<'d>(rmt: RMT<'d>, pin: impl PeripheralInput<'d>, act: impl FnOnce()) -> Self {
        let config = RxChannelConfig::default()
            .with_clk_divider(8)
            .with_memsize(2)
            .with_idle_threshold(20_000);
        let rmt = Rmt::new(rmt, Rate::from_mhz(80)).unwrap();
        let channel = rmt.channel2.configure_rx(&config).unwrap().with_pin(pin);
        let mut codes = [PulseCode::end_marker(); 96];
        let recording = channel.receive(&mut codes).unwrap();
        act();
        recording.wait().unwrap();
        Self(codes)
    }

    /// Each level, and how long it lasted.
    pub fn pulses(&self) -> impl Iterator<Item = (bool, u32)> {
        let halves = |code: &PulseCode| {
            [
                (code.level1(), code.length1()),
                (code.level2(), code.length2()),
            ]
        };
        let pulses = self
            .0
            .iter()
            .flat_map(halves)
            .take_while(|pulse| pulse.1 > 0);
        pulses.map(|(level, length)| (level.into(), length.into()))
    }

    /// Checks that the trace begins with these bits, each of this length; spaces don't count.
    #[track_caller]
    pub fn assert_begins(&self, bits: &str, length: u32) {
        let mut seen = self.pulses().flat_map(|(level, lasted)| {
            assert!((lasted + 1) % length <= 2, "a pulse of {lasted}");
            core::iter::repeat_n(level, ((lasted + 1) / length) as usize)
        });
        for (place, bit) in bits.char_indices().filter(|bit| bit.1 != ' ') {
            assert_eq!(seen.next(), Some(bit == '1'), "at {place} of {bits}");
        }
    }
}

pub fn micros_of(act: impl FnOnce()) -> u32 {
    let start = Instant::now();
    act();
    start.elapsed().as_micros() as u32
}

pub fn wait_micros(micros: u32) {
    Delay::new().delay_micros(micros);
}

#[track_caller]
pub fn assert_near(value: u32, expected: u32, tolerance: u32) {
    assert!(
        value.abs_diff(expected) <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}

pub fn input<'d>(pin: impl InputPin + 'd) -> Input<'d> {
    Input::new(pin, InputConfig::default())
}

pub fn output<'d>(pin: impl OutputPin + 'd, high: bool) -> Output<'d> {
    Output::new(pin, Level::from(high), OutputConfig::default())
}

/// Plays bits of equal length on a pin; spaces don't count.
pub fn play(pin: &mut Output, bits: &str, micros: u64) {
    let start = Instant::now();
    for (count, bit) in (1..).zip(bits.chars().filter(|&bit| bit != ' ')) {
        pin.set_level((bit == '1').into());
        while start.elapsed().as_micros() < count * micros {}
    }
}

/// Retries until a driver has its answer.
pub fn poll<T, E>(mut attempt: impl FnMut() -> Result<T, E>) -> T {
    loop {
        if let Ok(value) = attempt() {
            return value;
        }
    }
}
