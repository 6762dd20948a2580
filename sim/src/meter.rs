//! How long a chip spends in each state, and the charge that its data sheet gives for that.
//!
//! The meter is told of changes and is never polled. It counts in whole numbers, so how often it
//! is read changes nothing.

use std::time::Duration;

use crate::radio::wifi::BEACON_INTERVAL;
use crate::time::Time;

/// The charge is counted in microamperes times picoseconds.
const PER_MILLIAMP_HOUR: f64 = 1e3 * 3600e12;
/// How long a dozing station listens for each beacon. With this, the ESP32-C3 draws about what
/// Espressif has measured in modem sleep.
const BEACON_WINDOW: Time = Time::micros(1500);

/// What decides a chip's current. A chip that has power is in exactly one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PowerState {
    /// The radio is off, and a core runs.
    Running,
    /// The radio is off, and every core waits for an interrupt.
    Idle,
    /// Light sleep.
    LightSleep,
    /// Deep sleep.
    DeepSleep,
    /// The radio listens, whatever the cores do.
    Receiving,
    /// The radio sends, whatever the cores do.
    Sending,
}

const STATES: usize = PowerState::ALL.len();

impl PowerState {
    /// Every state.
    pub const ALL: [Self; 6] = [
        Self::Running,
        Self::Idle,
        Self::LightSleep,
        Self::DeepSleep,
        Self::Receiving,
        Self::Sending,
    ];

    /// As the manual has it, such as `light sleep`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Idle => "idle",
            Self::LightSleep => "light sleep",
            Self::DeepSleep => "deep sleep",
            Self::Receiving => "receiving",
            Self::Sending => "sending",
        }
    }
}

/// A data sheet's typical currents, in microamperes.
pub struct CurrentSpec {
    /// From the slowest clock up: its MHz, the current while running, and that while idle.
    pub cpu: &'static [(u64, u32, u32)],
    pub light_sleep: u32,
    pub deep_sleep: u32,
    pub receiving: u32,
    pub sending: u32,
}

/// A chip's time in each state, and an estimate of the charge that it drew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Consumption {
    times: [Time; STATES],
    charges: [u128; STATES],
}

impl Consumption {
    /// The time in one state.
    pub fn time_in(&self, state: PowerState) -> Duration {
        self.times[state as usize].into()
    }

    /// The charge drawn in one state, in mAh.
    pub fn charge_in(&self, state: PowerState) -> f64 {
        self.charges[state as usize] as f64 / PER_MILLIAMP_HOUR
    }

    /// The time for which the chip had power.
    pub fn time(&self) -> Duration {
        Time(self.picoseconds()).into()
    }

    /// In mAh.
    pub fn charge(&self) -> f64 {
        self.charges.iter().sum::<u128>() as f64 / PER_MILLIAMP_HOUR
    }

    /// In mA, over the time for which the chip had power. `None` if there was none.
    pub fn average_current(&self) -> Option<f64> {
        let charge = self.charges.iter().sum::<u128>() * 1000;
        let nanoamps = charge.checked_div(self.picoseconds().into())?;
        Some(nanoamps as f64 / 1e6)
    }

    /// What has been added since an earlier reading of the same board.
    pub fn since(&self, earlier: &Self) -> Self {
        Self {
            times: std::array::from_fn(|at| self.times[at] - earlier.times[at]),
            charges: std::array::from_fn(|at| self.charges[at].saturating_sub(earlier.charges[at])),
        }
    }

    fn picoseconds(&self) -> u64 {
        self.times.iter().map(|time| time.0).sum()
    }

    fn add(&mut self, state: PowerState, time: Time, microamps: u32) {
        self.times[state as usize] += time;
        self.charges[state as usize] += u128::from(time.0) * u128::from(microamps);
    }
}

/// What the chip does, apart from its radio.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PowerMode {
    Off,
    Awake { cpu_period: Time },
    Asleep { deep: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RadioMode {
    Off,
    /// It listens only for beacons.
    Dozing,
    Listening,
}

#[derive(Clone)]
pub struct Meter {
    currents: &'static CurrentSpec,
    /// Up to `since`. The mode and the radio have not changed after that.
    counted: Consumption,
    since: Time,
    mode: PowerMode,
    radio: RadioMode,
    /// Whether a Bluetooth event has the radio.
    bluetooth: bool,
    /// How much of the time after `since` the chip was idle.
    idle: Time,
    /// When the frames that it has sent are off the air.
    sends_until: Time,
}

impl Meter {
    pub fn new(currents: &'static CurrentSpec) -> Self {
        Self {
            currents,
            counted: Consumption::default(),
            since: Time::ZERO,
            mode: PowerMode::Off,
            radio: RadioMode::Off,
            bluetooth: false,
            idle: Time::ZERO,
            sends_until: Time::ZERO,
        }
    }

    pub fn set_mode(&mut self, now: Time, mode: PowerMode) {
        if self.mode != mode {
            self.count_until(now);
            self.mode = mode;
        }
    }

    pub fn set_radio(&mut self, now: Time, radio: RadioMode) {
        if self.radio != radio {
            self.count_until(now);
            self.radio = radio;
        }
    }

    pub fn set_bluetooth(&mut self, now: Time, is_on: bool) {
        if self.bluetooth != is_on {
            self.count_until(now);
            self.bluetooth = is_on;
        }
    }

    /// No core has run between these times.
    pub fn add_idle(&mut self, from: Time, to: Time) {
        let [sending, receiving] = self.on_air(from, to);
        self.idle += to - from - sending - receiving;
    }

    /// A frame follows those that are still on the air.
    pub fn send(&mut self, now: Time, airtime: Time) {
        self.count_until(now);
        self.sends_until = self.sends_until.max(now) + airtime;
    }

    pub fn read(&self, now: Time) -> Consumption {
        let (mut all, currents, span) = (self.counted, self.currents, now - self.since);
        match self.mode {
            PowerMode::Off => {}
            PowerMode::Asleep { deep: true } => {
                all.add(PowerState::DeepSleep, span, currents.deep_sleep);
            }
            PowerMode::Asleep { deep: false } => {
                all.add(PowerState::LightSleep, span, currents.light_sleep);
            }
            PowerMode::Awake { cpu_period } => {
                // A clock that the data sheet does not list counts as the next faster one.
                let megahertz = Time::micros(1).ticks(cpu_period);
                let slower = currents.cpu.partition_point(|row| row.0 < megahertz);
                let (_, running, idle) = currents.cpu[slower.min(currents.cpu.len() - 1)];
                let [sending, receiving] = self.on_air(self.since, now);
                let rest = span - sending - receiving;
                all.add(PowerState::Sending, sending, currents.sending);
                all.add(PowerState::Receiving, receiving, currents.receiving);
                all.add(PowerState::Idle, self.idle.min(rest), idle);
                all.add(PowerState::Running, rest - self.idle, running);
            }
        }
        all
    }

    /// For how long the radio sends between these times, and for how long it receives.
    fn on_air(&self, from: Time, to: Time) -> [Time; 2] {
        let sent = self.sends_until.min(to).max(from);
        let windows_until = |time: Time| {
            let beacons = time.ticks(BEACON_INTERVAL);
            BEACON_WINDOW * beacons + BEACON_WINDOW.min(time - BEACON_INTERVAL * beacons)
        };
        let receiving = match self.radio {
            _ if self.bluetooth => to - sent,
            RadioMode::Off => Time::ZERO,
            RadioMode::Dozing => windows_until(to) - windows_until(sent),
            RadioMode::Listening => to - sent,
        };
        [sent - from, receiving]
    }

    fn count_until(&mut self, now: Time) {
        (self.counted, self.since, self.idle) = (self.read(now), now, Time::ZERO);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CURRENTS: CurrentSpec = CurrentSpec {
        cpu: &[(80, 20_000, 10_000), (240, 40_000, 30_000)],
        light_sleep: 100,
        deep_sleep: 5,
        receiving: 80_000,
        sending: 300_000,
    };

    fn awake(megahertz: u64) -> PowerMode {
        let cpu_period = Time::hertz(megahertz * 1_000_000);
        PowerMode::Awake { cpu_period }
    }

    #[test]
    fn each_instant_with_power_counts_once() {
        let (mut meter, at) = (Meter::new(&CURRENTS), Time::millis);
        assert_eq!(meter.read(at(1000)).average_current(), None);
        meter.set_mode(at(1000), awake(80));
        meter.add_idle(at(1010), at(1040));
        meter.set_radio(at(1100), RadioMode::Listening);
        meter.send(at(1110), at(2));
        meter.send(at(1111), at(3));
        meter.set_mode(at(1200), PowerMode::Asleep { deep: false });
        let earlier = meter.read(at(1300));
        meter.set_mode(at(1500), PowerMode::Asleep { deep: true });
        meter.set_mode(at(2000), PowerMode::Off);
        let all = meter.read(at(9000));
        let times = PowerState::ALL.map(|state| all.time_in(state).as_millis());
        assert_eq!(times, [70, 30, 300, 500, 95, 5]);
        // 1400 + 300 + 30 + 2.5 + 7600 + 1500 microcoulombs, in one second.
        assert_eq!(all.average_current(), Some(10.8325));
        assert!((all.charge() * 3600.0 - 10.8325).abs() < 1e-9);
        assert_eq!(all.since(&earlier).time(), Duration::from_millis(700));
    }

    #[test]
    fn a_dozing_radio_takes_its_windows_out_of_whatever_the_cores_do() {
        let mut meter = Meter::new(&CURRENTS);
        meter.set_mode(Time::ZERO, awake(80));
        meter.set_radio(Time::ZERO, RadioMode::Dozing);
        meter.add_idle(Time::micros(500), BEACON_INTERVAL * 9);
        let all = meter.read(BEACON_INTERVAL * 10);
        let micros = PowerState::ALL.map(|state| all.time_in(state).as_micros());
        assert_eq!(micros, [100_900, 9 * 100_900, 0, 0, 15_000, 0]);
    }

    #[test]
    fn a_clock_that_is_not_listed_counts_as_the_next_faster_one() {
        for (megahertz, expected) in [
            (40, 20.0),
            (80, 20.0),
            (160, 40.0),
            (240, 40.0),
            (480, 40.0),
        ] {
            let mut meter = Meter::new(&CURRENTS);
            meter.set_mode(Time::ZERO, awake(megahertz));
            let current = meter.read(Time::millis(1)).average_current();
            assert_eq!(current, Some(expected), "{megahertz}");
        }
    }
}
