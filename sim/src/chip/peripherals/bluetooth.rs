//! The Bluetooth controller is not modelled. This only tells the user so.

use super::{Context, Peripheral, Unmodelled};
use crate::event::EventKind;
use crate::time::Time;

const WARNING: &str = "the firmware is starting Bluetooth, which is not modelled: \
    nothing is sent or received";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bluetooth {
    has_warned: bool,
}

impl Peripheral for Bluetooth {
    fn read(&mut self, _: u32, _: Time) -> Result<u32, Unmodelled> {
        Err(Unmodelled)
    }

    fn write(&mut self, _: u32, _: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        if !std::mem::replace(&mut self.has_warned, true) {
            let warning = EventKind::Warning(WARNING.to_owned());
            cx.outside.report(cx.now, warning);
        }
        Err(Unmodelled)
    }
}
