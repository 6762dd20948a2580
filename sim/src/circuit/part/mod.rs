//! What the circuit needs of a part, and what an observer can see of one.

mod control;
mod dots;
mod role;
mod screen;

use super::bus::i2c::I2cTarget;
use super::{Branch, Pins};
use crate::time::Time;
pub use control::Control;
pub use dots::{Dots, Rgb};
pub use role::Role;
pub use screen::Screen;

/// The pins of a part that takes a bit at each rising edge of a clock.
pub struct SerialPort {
    pub clock: usize,
    pub data: usize,
    /// A pin that changes as bits go in.
    pub output: Option<usize>,
}

pub trait Part: dyn_clone::DynClone + Send + Sync {
    fn role(&self) -> Role {
        self.dots().map_or(Role::Other, |dots| dots.role())
    }

    fn is_custom_chip(&self) -> bool {
        false
    }

    /// The resistors and switches inside it.
    fn branches(&self) -> Vec<Branch> {
        Vec::new()
    }

    fn controls(&self) -> Vec<Control> {
        Vec::new()
    }

    fn set_control(&mut self, _control: usize, _value: f64, _pins: &mut Pins) {}

    /// For [`Role::SerialPeer`].
    fn send(&mut self, _bytes: &[u8], _pins: &mut Pins) {}

    /// Before anything else, a clock is told the date, since 1970.
    fn set_date(&mut self, _date: std::time::Duration) {}

    /// Before that, a part may be given what a file holds, such as its program.
    fn load(&mut self, _contents: &dyn std::any::Any) {}

    /// The board's power has come or gone. Only a part that ignores its supply pins needs this.
    fn set_supply(&mut self, _on: bool, _pins: &mut Pins) {}

    /// A pin has changed, or [`Part::next_event`] has come.
    fn update(&mut self, _pins: &mut Pins) {}

    fn next_event(&self) -> Time {
        Time::NEVER
    }

    fn serial_port(&self) -> Option<SerialPort> {
        None
    }

    /// Whether edges on a pin mean nothing to it for now, as on a second port that is not selected.
    fn ignores(&self, _pin: usize) -> bool {
        false
    }

    /// Does what `update` would if these bytes came edge by edge over the serial port.
    fn shift_in(&mut self, _bytes: &[u8], _pins: &mut Pins) {}

    /// Its end of an I2C bus, if nothing else in it looks at those two pins.
    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        None
    }

    fn is_lit(&self) -> Option<bool> {
        Some(self.dots()?.leds.iter().any(|&led| led != Rgb::default()))
    }

    /// A part made of LEDs needs only this: its role, its light and its screen follow.
    fn dots(&self) -> Option<Dots> {
        None
    }

    /// In the order of [`Role::Actuator`]'s names, or of the controls of [`Role::Registers`].
    fn states(&self) -> Vec<f64> {
        Vec::new()
    }

    fn tone(&self) -> Option<Option<f64>> {
        None
    }

    fn screen(&self) -> Option<Screen> {
        Some(self.dots()?.screen())
    }

    /// The picture as Wokwi saves it: upright to the firmware, however the part is mounted.
    fn framebuffer(&self) -> Option<Screen> {
        None
    }

    /// Stays the same for as long as the screen does.
    fn screen_revision(&self) -> Option<u64> {
        Some(self.dots()?.revision())
    }

    /// The lines on a display that knows its own characters.
    fn text(&self) -> Option<Vec<String>> {
        None
    }

    /// What an SD card holds.
    fn disk(&self) -> Option<&shakedown_storage::Disk> {
        None
    }

    fn set_disk(&mut self, _disk: &shakedown_storage::Disk) {}

    /// What a logic analyzer has seen until now, as a value change dump.
    fn recording(&self, _now: Time) -> Option<String> {
        None
    }
}

dyn_clone::clone_trait_object!(Part);
