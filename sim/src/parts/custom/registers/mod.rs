//! A part on I2C or SPI that is only a table of registers. Each register is also a control.

mod bank;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::circuit::bus::i2c::{I2cDevice, I2cTarget};
use crate::circuit::bus::spi::{SpiDevice, SpiTarget};
use crate::circuit::{Control, Level, Part, Pins, Role, SerialPort};
use crate::parts::Attributes;
use bank::Bank;
pub use table::{Register, RegisterBus, RegisterTable};

const VCC: usize = 0;
const GND: usize = 1;
const SCL: usize = 2;
const SDA: usize = 3;
const SCK: usize = 2;
const MOSI: usize = 3;
const MISO: usize = 4;
const CS: usize = 5;

/// For addresses that the table lacks.
const MAX_WARNINGS: usize = 5;

pub fn pins(table: &RegisterTable) -> &'static [&'static str] {
    match table.bus {
        RegisterBus::I2c { .. } => &["VCC", "GND", "SCL", "SDA"],
        RegisterBus::Spi { .. } => &["VCC", "GND", "SCK", "MOSI", "MISO", "CS"],
    }
}

#[derive(Clone)]
enum Port {
    I2c(I2cTarget, u8),
    Spi(SpiTarget, (u8, bool)),
}

#[derive(Clone)]
struct Tabled {
    port: Port,
    bank: Bank,
    is_supplied: bool,
    is_on: bool,
    strays: Vec<u32>,
}

pub fn build(table: &Arc<RegisterTable>, attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    let mut table = Arc::clone(table);
    if !table.registers.is_sorted_by_key(|it| table.place_of(it)) {
        let mut registers = table.registers.clone();
        registers.sort_by_key(|it| table.place_of(it));
        Arc::make_mut(&mut table).registers = registers;
    }
    let initial = |register: &Register| {
        let given = attributes.any_number(&register.name)?;
        Ok(register.encode(register.check(given.unwrap_or(register.value))?))
    };
    let initial = table.registers.iter().map(initial);
    let initial = initial.collect::<Result<_, String>>()?;
    let port = match table.bus {
        RegisterBus::I2c { address } => {
            Port::I2c(I2cTarget::new(SCL, SDA), attributes.i2c_address(address)?)
        }
        RegisterBus::Spi { mode, direction } => {
            Port::Spi(SpiTarget::new(SCK, MOSI, MISO).in_mode(mode), direction)
        }
    };
    Ok(Box::new(Tabled {
        port,
        bank: Bank::new(table, initial),
        is_supplied: false,
        is_on: false,
        strays: Vec::new(),
    }))
}

struct OnI2c<'a>(&'a mut Bank, u8);

impl I2cDevice for OnI2c<'_> {
    fn start(&mut self, address: u8, _: bool, _: &mut Pins) -> bool {
        self.0.end_transfer();
        address == self.1
    }

    fn write(&mut self, byte: u8, _: &mut Pins) -> bool {
        match self.0.awaits_address() {
            true => self.0.take_address(byte),
            false => self.0.write(byte),
        }
        true
    }

    fn read(&mut self, _: &mut Pins) -> u8 {
        self.0.read()
    }

    fn stop(&mut self, _: &mut Pins) {
        self.0.end_transfer();
    }
}

struct OnSpi<'a>(&'a mut Bank, (u8, bool));

impl SpiDevice for OnSpi<'_> {
    fn exchange(&mut self, byte: u8) -> u8 {
        let Self(bank, (bit, is_set_for_read)) = self;
        let reads = (bank.first_byte().unwrap_or(byte) & *bit != 0) == *is_set_for_read;
        match (bank.awaits_address(), reads) {
            (true, _) => bank.take_address(byte),
            (false, true) => _ = bank.read(),
            (false, false) => bank.write(byte),
        }
        match reads && !bank.awaits_address() {
            true => bank.peek(),
            false => 0,
        }
    }
}

impl Part for Tabled {
    fn role(&self) -> Role {
        Role::Registers
    }

    fn controls(&self) -> Vec<Control> {
        let registers = self.bank.table.registers.iter();
        registers.map(Register::control).collect()
    }

    /// What the firmware cannot change is what the part senses, and that outlasts a power cut.
    fn set_control(&mut self, control: usize, value: f64, _: &mut Pins) {
        let register = &self.bank.table.registers[control];
        self.bank.bits[control] = register.encode(value);
        let sensed = register.read_only & !register.clear_on_read;
        let initial = &mut self.bank.initial[control];
        *initial = *initial & !sensed | self.bank.bits[control] & sensed;
    }

    fn states(&self) -> Vec<f64> {
        let registers = self.bank.table.registers.iter().zip(&self.bank.bits);
        registers.map(|(it, &bits)| it.decode(bits)).collect()
    }

    fn set_supply(&mut self, on: bool, pins: &mut Pins) {
        self.is_supplied = on;
        self.update(pins);
    }

    fn update(&mut self, pins: &mut Pins) {
        let is_powered = |pin, level| !pins.is_wired(pin) || pins.powered_level(pin) == level;
        let is_on = self.is_supplied && is_powered(VCC, Level::High) && is_powered(GND, Level::Low);
        if std::mem::replace(&mut self.is_on, is_on) && !is_on {
            self.bank.reset();
        }
        match &mut self.port {
            Port::I2c(target, address) => {
                target.update(is_on, &mut OnI2c(&mut self.bank, *address), pins);
            }
            Port::Spi(target, direction) => {
                let is_selected = is_on && pins.is_low(CS);
                target.update(is_selected, &mut OnSpi(&mut self.bank, *direction), pins);
                if !is_selected {
                    target.load(0);
                    self.bank.end_transfer();
                }
            }
        }
        if let Some(address) = self.bank.stray.take()
            && self.strays.len() < MAX_WARNINGS
            && !self.strays.contains(&address)
        {
            self.strays.push(address);
            pins.warn(&format!(
                "the firmware uses the register {address:#04x}, which its table lacks"
            ));
        }
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        match &mut self.port {
            Port::I2c(target, _) => Some(target),
            Port::Spi(..) => None,
        }
    }

    fn serial_port(&self) -> Option<SerialPort> {
        match &self.port {
            Port::Spi(target, _) => target.port(),
            Port::I2c(..) => None,
        }
    }
}
