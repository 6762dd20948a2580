//! Making things go wrong on a board, and right again.

use super::soc::with_soc;
use super::{Board, PartError, lacks};
use crate::circuit::{Role, SUPPLY_MILLIVOLTS};
use crate::diagram::PartInfo;
use crate::event::EventKind;
use crate::fault::{Fault, FaultGroup};
use crate::random::Random;
use crate::time::Time;

/// A power cut that waits for a flash operation.
#[derive(Clone, Debug)]
pub struct Brownout {
    /// Writes and erases so far.
    operations: u64,
    /// The operation to tear, and how long the power then stays away.
    armed: Option<(u64, Time)>,
    /// When the supply next changes, and for how long if it goes.
    pub due: Time,
    outage: Option<Time>,
    random: Random,
}

impl Brownout {
    pub fn new(random: Random) -> Self {
        Self {
            operations: 0,
            armed: None,
            due: Time::NEVER,
            outage: None,
            random,
        }
    }

    /// Counts an operation. If it is the one to tear, gives the random numbers for that.
    pub fn count_operation(&mut self, now: Time) -> Option<Random> {
        self.operations += 1;
        let (_, outage) = self.armed.take_if(|(at, _)| *at <= self.operations)?;
        (self.due, self.outage) = (now, Some(outage));
        Some(self.random.fork())
    }
}

impl PartInfo {
    /// Whether it is a target on an I2C bus.
    pub fn is_on_i2c(&self) -> bool {
        let has = |name: &str| self.pins.iter().any(|pin| pin == name);
        // Some SPI panels call their clock and data SCL and SDA, and one OLED does the reverse.
        let by_pins = has("SCL") && has("SDA") && !has("DC");
        !matches!(self.role, Role::Board | Role::Unsupported)
            && (by_pins || self.kind.ends_with("ssd1306"))
    }
}

impl Board {
    /// Fails if the fault names a part or a control that the board lacks.
    pub fn inject(&mut self, fault: &Fault) -> Result<(), PartError> {
        let now = self.now();
        match fault {
            Fault::PowerCut {
                operation,
                back_after,
            } => {
                let brownout = &mut self.outside.brownout;
                let outage = back_after.map_or(Time::NEVER, Time::from);
                brownout.armed = Some((brownout.operations.saturating_add(*operation), outage));
            }
            Fault::Supply { millivolts } => self.set_supply(*millivolts),
            Fault::Bounce { part, time } => {
                let index = self.find(part)?;
                self.outside.circuit.set_bounce(index, time.map(Time::from));
            }
            Fault::Stuck {
                part,
                control,
                closed,
            } => {
                let index = self.find(part)?;
                let controls = self.outside.circuit.part(index).controls();
                let number = controls.iter().position(|known| known.name == *control);
                let number = number.ok_or_else(|| lacks(part, format!("contact `{control}`")))?;
                self.outside.circuit.set_stuck(now, index, number, *closed);
                self.sense_pads();
            }
            Fault::I2c { part, fault } => {
                let index = self.find(part)?;
                self.outside.circuit.set_i2c_fault(now, index, *fault);
                self.sense_pads();
            }
            of_the_network => self.outside.link.inject(of_the_network),
        }
        Ok(())
    }

    /// Ends every fault of a group. What one has done to a packet or a request is not undone.
    pub fn clear_faults(&mut self, faults: FaultGroup) {
        match faults {
            FaultGroup::Power => {
                self.outside.brownout.armed = None;
                self.set_supply(SUPPLY_MILLIVOLTS);
            }
            FaultGroup::Network => self.outside.link.clear_faults(),
            FaultGroup::Contacts | FaultGroup::I2c => {
                let now = self.now();
                if self.outside.circuit.clear_faults(now, faults) {
                    self.sense_pads();
                }
            }
        }
    }

    /// How many writes and erases the flash has begun. A write is at most 64 bytes.
    pub fn flash_operations(&self) -> u64 {
        self.outside.brownout.operations
    }

    /// Whether a [`Fault::PowerCut`] still waits for its operation.
    pub fn awaits_power_cut(&self) -> bool {
        self.outside.brownout.armed.is_some()
    }

    fn set_supply(&mut self, millivolts: u32) {
        let old = std::mem::replace(&mut self.outside.supply_millivolts, millivolts);
        if old != millivolts && self.off_at.is_none() {
            self.outside.note(self.now(), EventKind::Input);
            with_soc!(&mut self.soc, soc => soc.sense_supply(&mut self.outside));
        }
    }

    /// The supply goes, maybe in the middle of a write or an erase.
    pub(super) fn interrupt_flash(&mut self) {
        let now = self.now();
        let memory = with_soc!(&mut self.soc, soc => soc.memory_mut());
        let torn = memory.flash_operation(now).map(|operation| {
            let warning = format!("the power was cut during {operation} in flash");
            self.outside.note(now, EventKind::Warning(warning));
            self.outside.brownout.random.fork()
        });
        memory.end_flash_operation(torn);
    }

    pub(super) fn follow_brownout(&mut self, now: Time) {
        let outage = self.outside.brownout.outage.take();
        self.set_power(outage.is_none());
        self.outside.brownout.due = outage.map_or(Time::NEVER, |outage| now + outage);
    }
}
