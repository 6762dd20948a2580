//! One wire to the unit. It floats, except while the host closes one of its contacts.

use esp_hal::gpio::{AnyPin, DriveStrength, Event, Flex, InputConfig, Level, OutputConfig, Pull};
use shakedown_probe::{Contact, Led};

/// The weakest drive charges the usual 1 µF on EN in less than a tick.
const TICKS_TO_FOLLOW: u8 = 3;

/// What the host sees of a pin.
pub struct Signals {
    pub gpio: &'static str,
    pub drive_low: Contact,
    pub drive_high: Contact,
    pub was_low: Led,
    pub was_high: Led,
    /// The pin did not follow its drive, and was let go.
    pub has_conflict: Led,
}

pub struct Pin {
    pad: Flex<'static>,
    pub signals: &'static Signals,
    pub is_sensed: bool,
    wanted: Option<Level>,
    /// For how many ticks in a row the pad has had another level than `wanted`.
    resisted: u8,
}

impl Pin {
    pub fn new(pad: AnyPin<'static>, signals: &'static Signals) -> Self {
        let mut pad = Flex::new(pad);
        pad.apply_output_config(&OutputConfig::default().with_drive_strength(DriveStrength::_5mA));
        pad.set_input_enable(true);
        Self {
            pad,
            signals,
            is_sensed: false,
            wanted: None,
            resisted: 0,
        }
    }

    pub fn follow_contacts(&mut self, now_ms: u64) {
        let is_low = self.signals.drive_low.is_closed(now_ms);
        let is_high = self.signals.drive_high.is_closed(now_ms);
        let wanted = (is_low != is_high).then_some(Level::from(is_high));
        if core::mem::replace(&mut self.wanted, wanted) != wanted {
            self.resisted = 0;
            self.pad.set_level(Level::from(is_high));
            self.pad.set_output_enable(wanted.is_some());
        } else if let Some(level) = wanted.filter(|_| self.resisted < TICKS_TO_FOLLOW) {
            let is_resisting = self.pad.level() != level;
            self.resisted = if is_resisting { self.resisted + 1 } else { 0 };
            if self.resisted == TICKS_TO_FOLLOW {
                self.pad.set_output_enable(false);
                self.signals.has_conflict.set(true);
            }
        }
    }

    pub fn pull_against(&mut self, level: Level) {
        self.pull(match level {
            _ if !self.is_sensed => Pull::None,
            Level::Low => Pull::Up,
            Level::High => Pull::Down,
        });
    }

    /// The interrupt's status keeps even the shortest pulse.
    pub fn watch_for(&mut self, level: Level) {
        self.pad.clear_interrupt();
        if self.is_sensed {
            self.pad.listen(match level {
                Level::Low => Event::LowLevel,
                Level::High => Event::HighLevel,
            });
        }
    }

    pub fn report(&mut self, level: Level) {
        let signal = match level {
            Level::Low => &self.signals.was_low,
            Level::High => &self.signals.was_high,
        };
        signal.set(self.is_sensed && self.pad.is_interrupt_set());
        self.pad.unlisten();
        self.pull(Pull::None);
    }

    fn pull(&mut self, pull: Pull) {
        (self.pad).apply_input_config(&InputConfig::default().with_pull(pull));
    }
}
