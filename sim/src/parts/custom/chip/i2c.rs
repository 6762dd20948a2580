//! A chip's I2C devices. Several may share a pair of pins, each with its own address.

use super::machine::Arguments;
use super::running::{Callback, Running, add};
use super::{Context, Package, Result};
use crate::circuit::Pins;
use crate::circuit::bus::i2c::{I2cDevice, I2cTarget};

const ANY_ADDRESS: u32 = 0;

#[derive(Clone, Copy)]
struct Device {
    address: u32,
    connect: Callback,
    read: Callback,
    write: Callback,
    disconnect: Callback,
}

#[derive(Clone)]
pub struct I2cBus {
    /// `SCL` and `SDA`.
    lines: [usize; 2],
    target: I2cTarget,
    devices: Vec<Device>,
    /// Until the stop.
    connected: Option<usize>,
}

/// One bus of a running chip.
struct Listener<'a> {
    chip: &'a mut Running,
    package: &'a mut Package,
    bus: usize,
    outcome: Result,
}

impl Listener<'_> {
    /// Calls the connected device, if it has that callback.
    fn call<const N: usize>(
        &mut self,
        name: &str,
        callback: fn(&Device) -> Callback,
        arguments: [u32; N],
        pins: &mut Pins,
    ) -> Option<u32> {
        self.outcome.as_ref().ok()?;
        let (bus, package) = (&self.chip.i2c[self.bus], &mut *self.package);
        let callback = callback(&bus.devices[bus.connected?]);
        let answer =
            (self.chip).call_back(name, callback, arguments, &mut Context { package, pins });
        answer.map_err(|reason| self.outcome = Err(reason)).ok()?
    }
}

impl I2cDevice for Listener<'_> {
    fn start(&mut self, address: u8, read: bool, pins: &mut Pins) -> bool {
        let (bus, address) = (&self.chip.i2c[self.bus], u32::from(address));
        let at = |address| bus.devices.iter().position(|it| it.address == address);
        let device = at(address).or_else(|| at(ANY_ADDRESS));
        if device != bus.connected {
            self.stop(pins);
        }
        self.chip.i2c[self.bus].connected = device;
        let answer = self.call("connect", |it| it.connect, [address, read.into()], pins);
        let connected = &mut self.chip.i2c[self.bus].connected;
        connected.take_if(|_| answer == Some(0));
        connected.is_some()
    }

    fn write(&mut self, byte: u8, pins: &mut Pins) -> bool {
        self.call("write", |it| it.write, [byte.into()], pins) != Some(0)
    }

    fn read(&mut self, pins: &mut Pins) -> u8 {
        let byte = self.call("read", |it| it.read, [], pins);
        byte.map_or(u8::MAX, |byte| byte as u8)
    }

    fn stop(&mut self, pins: &mut Pins) {
        self.call("disconnect", |it| it.disconnect, [], pins);
        self.chip.i2c[self.bus].connected = None;
    }
}

impl Running {
    pub(super) fn update_i2c(&mut self, cx: &mut Context) -> Result {
        for bus in 0..self.i2c.len() {
            let mut target = self.i2c[bus].target.clone();
            let mut listener = Listener {
                chip: self,
                package: cx.package,
                bus,
                outcome: Ok(()),
            };
            target.update(true, &mut listener, cx.pins);
            listener.outcome?;
            self.i2c[bus].target = target;
        }
        Ok(())
    }
}

pub fn init(chip: &mut Running, given: Arguments, _: &mut Context) -> Result<f64> {
    let [user_data, address, scl, sda, callbacks @ ..] = chip.machine.words::<8>(given.word(0))?;
    let [connect, read, write, disconnect] = callbacks.map(|function| Callback {
        function,
        user_data,
    });
    let device = Device {
        address,
        connect,
        read,
        write,
        disconnect,
    };
    let [Some(scl), Some(sda)] = [scl, sda].map(|pin| chip.gpio.find(pin)) else {
        return Err("gave `i2c_init` a pin that its .json file lacks".into());
    };
    let lines = [scl, sda];
    lines.into_iter().for_each(|pin| chip.gpio.lend(pin));
    let bus = I2cBus {
        lines,
        target: I2cTarget::new(scl, sda),
        devices: Vec::new(),
        connected: None,
    };
    let bus = match chip.i2c.iter().position(|bus| bus.lines == lines) {
        Some(known) => known,
        None => add(&mut chip.i2c, bus, "I2C buses")? as usize,
    };
    add(&mut chip.i2c[bus].devices, device, "I2C devices").map(f64::from)
}
