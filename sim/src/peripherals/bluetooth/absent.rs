//! For a chip whose controller is not modelled. This tells the user so, and keeps the controller's
//! clock going, without which its driver would hang and the rest of the firmware with it.

use super::clock::Stamp;
use super::registers::{CLKNCNT, FINETIMECNT, REQUESTS, RWBLECNTL, SAMP, VERSION};
use crate::event::EventKind;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};

const WARNING: &str = "the firmware is starting Bluetooth, which is not modelled: \
    nothing is sent or received";

/// The user is warned once, however often the firmware starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Warning {
    is_given: bool,
}

impl Warning {
    pub fn give(&mut self, cx: &mut Context) {
        if !std::mem::replace(&mut self.is_given, true) {
            let warning = EventKind::Warning(WARNING.to_owned());
            cx.outside.report(cx.now, warning);
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Absent {
    version: u32,
    warning: Warning,
    control: u32,
    sample: Stamp,
}

impl Absent {
    /// The driver asserts that the core has this version.
    pub fn new(version: u32) -> Self {
        Self {
            version,
            warning: Warning::default(),
            control: 0,
            sample: Stamp::default(),
        }
    }
}

impl Peripheral for Absent {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            RWBLECNTL => self.control,
            VERSION => self.version,
            CLKNCNT => self.sample.half_slots,
            FINETIMECNT => self.sample.fine,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            RWBLECNTL => self.control = value & !REQUESTS.mask(),
            // Wi-Fi's driver may write other registers here, but only Bluetooth's asks the time.
            CLKNCNT if value & SAMP != 0 => {
                self.sample = Stamp::at(cx.now);
                self.warning.give(cx);
            }
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {}
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::BlockRig;
    use crate::time::Time;

    #[test]
    fn the_driver_gets_the_time_and_the_user_one_warning() {
        let mut rig = BlockRig::new(Absent::new(0));
        rig.write(RWBLECNTL, REQUESTS.mask());
        assert_eq!(rig.outside.events, []);
        rig.write(CLKNCNT, SAMP);
        rig.now = Time::micros(1000);
        rig.write(CLKNCNT, SAMP);
        // Three half slots of 312.5 microseconds, and 125 ticks.
        assert_eq!(
            [RWBLECNTL, CLKNCNT, FINETIMECNT].map(|at| rig.read(at)),
            [0, 3, 624 - 125]
        );
        assert_eq!(rig.outside.events, [EventKind::Warning(WARNING.to_owned())]);
    }
}
