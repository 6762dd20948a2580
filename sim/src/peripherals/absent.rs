//! Stands for a block that has no model, and tells the user when firmware first writes to it.

use crate::event::EventKind;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};

pub fn warning(name: &str) -> EventKind {
    EventKind::Warning(format!("the firmware uses {name}, which is not modelled"))
}

#[derive(Clone, Debug)]
pub struct Absent {
    /// Such as "the SD/MMC host".
    name: &'static str,
    has_warned: bool,
}

impl Absent {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            has_warned: false,
        }
    }

    /// Only the first call does so, however often the firmware starts.
    pub fn warn(&mut self, cx: &mut Context) {
        if !std::mem::replace(&mut self.has_warned, true) {
            cx.outside.report(cx.now, warning(self.name));
        }
    }
}

impl Peripheral for Absent {
    fn read(&mut self, _: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Err(Unmodelled)
    }

    fn write(&mut self, _: u32, _: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        self.warn(cx);
        Err(Unmodelled)
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {}
}
