//! A microSD card in SPI mode. It is always in its socket, and keeps its data without power.

mod card;

use shakedown_storage::{Disk, Files};

use crate::circuit::bus::spi::SpiTarget;
use crate::circuit::{Branch, Part, Pins, SerialPort};
use crate::parts::PartType;
use card::Card;

pub const TYPE: PartType = PartType {
    names: &["wokwi-microsd-card"],
    pins: &["VCC", "GND", "CS", "SCK", "DI", "DO", "CD"],
    power_pins: &["VCC", "GND"],
    build: |_| {
        Ok(Box::new(SdCard {
            bus: IDLE_BUS,
            card: Card::new(
                Disk::formatted(&Files::new(), Disk::USUAL_SIZE).expect("it has room for no files"),
            ),
        }))
    },
};

const VCC: usize = 0;
const GND: usize = 1;
const CS: usize = 2;
const SCK: usize = 3;
const DI: usize = 4;
const DO: usize = 5;
const PULL_UP_OHMS: u32 = 10_000;
const IDLE_BUS: SpiTarget = SpiTarget::new(SCK, DI, DO);

#[derive(Clone)]
struct SdCard {
    bus: SpiTarget,
    card: Card,
}

impl Part for SdCard {
    /// Before each command, ESP-IDF waits up to 40 ms for `DO` to be high with no card selected.
    fn branches(&self) -> Vec<Branch> {
        vec![Branch::resistor(DO, VCC, PULL_UP_OHMS)]
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VCC, GND);
        if !powered {
            self.bus = IDLE_BUS;
            self.card.lose_power();
        }
        self.bus
            .update(powered && pins.is_low(CS), &mut self.card, pins);
    }

    fn disk(&self) -> Option<&Disk> {
        Some(&self.card.disk)
    }

    fn set_disk(&mut self, disk: &Disk) {
        self.card.disk = disk.clone();
    }

    fn serial_port(&self) -> Option<SerialPort> {
        self.bus.port()
    }
}
