//! The MFRC522 card reader on SPI, and Wokwi's six cards. Those keep what is written to them.

mod card;
mod reader;
#[cfg(test)]
mod tests;

use crate::circuit::bus::spi::{SpiDevice, SpiTarget};
use crate::circuit::{Control, Drive, Part, Pins, SerialPort};
use crate::parts::{Attributes, PartType};
use crate::time::Time;
use card::{Card, Kind};
use reader::Reader;

pub const TYPE: PartType = PartType {
    names: &["board-mfrc522"],
    pins: &["3.3V", "GND", "SDA", "SCK", "MOSI", "MISO", "RST", "IRQ"],
    power_pins: &["3.3V", "GND"],
    build,
};

const SUPPLY: usize = 0;
const GND: usize = 1;
const SELECT: usize = 2;
const SCK: usize = 3;
const MOSI: usize = 4;
const MISO: usize = 5;
const RST: usize = 6;
const IRQ: usize = 7;

/// In an address byte, which has the register's number above its lowest bit.
const READS: u8 = 0x80;

const CARDS: [(Kind, &[u8]); 6] = [
    (Kind::Classic1k, &[0x01, 0x02, 0x03, 0x04]),
    (Kind::Classic1k, &[0x11, 0x22, 0x33, 0x44]),
    (Kind::Classic1k, &[0x55, 0x66, 0x77, 0x88]),
    (Kind::Classic1k, &[0xaa, 0xbb, 0xcc, 0xdd]),
    (
        Kind::Ultralight,
        &[0x04, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66],
    ),
    (Kind::Mini, &[0xc0, 0xff, 0xee, 0x99]),
];

#[derive(Clone)]
struct Mfrc522 {
    bus: SpiTarget,
    chip: Device,
}

#[derive(Clone)]
struct Device {
    reader: Reader,
    cards: [Card; 6],
    chosen: usize,
    is_present: bool,
    /// The first byte since it was selected.
    address: Option<u8>,
    now: Time,
}

fn own_card(uid: &str) -> Result<Card, String> {
    let byte = |digits: &str| {
        let is_pair = digits.len() == 2 && digits.bytes().all(|it| it.is_ascii_hexdigit());
        u8::from_str_radix(digits, 16).ok().filter(|_| is_pair)
    };
    match uid.split(':').map(byte).collect::<Option<Vec<_>>>() {
        Some(bytes) if bytes.len() == 4 => Ok(Card::new(Kind::Classic1k, &bytes)),
        Some(bytes) if bytes.len() == 7 => Ok(Card::new(Kind::Ultralight, &bytes)),
        _ => Err(format!(
            "`uid` is 4 or 7 bytes, like \"DE:AD:BE:EF\", not \"{uid}\""
        )),
    }
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    let mut cards = CARDS.map(|(kind, uid)| Card::new(kind, uid));
    if let Some(uid) = attributes.given("uid") {
        cards[0] = own_card(&uid)?;
    }
    Ok(Box::new(Mfrc522 {
        bus: SpiTarget::new(SCK, MOSI, MISO),
        chip: Device {
            reader: Reader::default(),
            cards,
            chosen: 0,
            is_present: false,
            address: None,
            now: Time::ZERO,
        },
    }))
}

impl SpiDevice for Device {
    /// In a read, each byte names a register. In a write, all go to the first one's.
    fn exchange(&mut self, byte: u8) -> u8 {
        let register = |address: u8| usize::from((address & !READS) >> 1);
        let is_first = self.address.is_none();
        let address = *self.address.get_or_insert(byte);
        if address & READS != 0 {
            return self.reader.read(register(byte));
        }
        if !is_first {
            let card = self.is_present.then_some(&mut self.cards[self.chosen]);
            self.reader.write(register(address), byte, card, self.now);
        }
        0
    }
}

impl Part for Mfrc522 {
    fn controls(&self) -> Vec<Control> {
        let last = (CARDS.len() - 1) as f64;
        vec![
            Control::whole("card", 0.0..=last),
            Control::switch("tagPresent"),
        ]
    }

    fn set_control(&mut self, control: usize, value: f64, _: &mut Pins) {
        let chip = &mut self.chip;
        let before = (chip.chosen, chip.is_present);
        match control {
            0 => chip.chosen = value as usize,
            _ => chip.is_present = value != 0.0,
        }
        if (chip.chosen, chip.is_present) != before {
            chip.cards[before.0].leave_field();
        }
    }

    fn update(&mut self, pins: &mut Pins) {
        let (chip, powered) = (&mut self.chip, pins.has_power(SUPPLY, GND));
        let runs = powered && !pins.is_low(RST);
        let selected = runs && pins.is_low(SELECT);
        if !runs {
            chip.reader = Reader::default();
        }
        chip.address.take_if(|_| !selected);
        chip.now = pins.now;
        chip.reader.advance(pins.now);
        self.bus.update(selected, chip, pins);
        if !chip.reader.has_field() {
            chip.cards[chip.chosen].leave_field();
        }
        pins.drive(RST, Drive::PULL_UP_RESISTOR.when(powered));
        pins.drive(
            IRQ,
            chip.reader.irq_level().map_or(Drive::Open, Drive::Push),
        );
    }

    fn next_event(&self) -> Time {
        self.chip.reader.next_event()
    }

    fn serial_port(&self) -> Option<SerialPort> {
        self.bus.port()
    }
}
