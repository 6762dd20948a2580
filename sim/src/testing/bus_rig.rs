//! Lets a test act on a chip's bus as firmware would. Each pad sees only its own drive.

use super::block_rig::{Recorder, memory};
use crate::bits::{bit, word_bytes};
use crate::chips::Chip;
use crate::circuit::Drive;
use crate::interconnect::{BlockSpec, Env, Instance, Location, Memory, Outside, Port};
use crate::reset::ResetCause;
use crate::soc::Bus;
use crate::time::Time;

const MUX_GPIO_PULLED_UP: u32 = 0x1300;

pub struct BusRig {
    pub bus: Bus,
    pub now: Time,
    pub outside: Recorder,
    /// The one under test, to which offsets and lines belong.
    pub block: &'static BlockSpec,
    chip: Chip,
    memory: Memory,
}

fn row(chip: Chip, name: &str) -> &'static BlockSpec {
    let mut rows = chip.spec().blocks.iter();
    rows.find(|row| row.name == name).unwrap()
}

fn address(block: &BlockSpec, offset: u32) -> u32 {
    let Location::Bus { base, .. } = block.location else {
        panic!("{} is not on the bus", block.name);
    };
    base + offset
}

impl BusRig {
    /// On the ESP32-C3.
    pub fn new(block: &str) -> Self {
        Self::on(Chip::Esp32c3, block)
    }

    /// The bus runs at 80 MHz, every block has its clock, and a USB host is plugged in.
    pub fn on(chip: Chip, block: &str) -> Self {
        let instance = Instance {
            has_usb_host: true,
            ..Instance::default()
        };
        let mut rig = Self {
            bus: Bus::new(chip.spec(), &instance),
            now: Time::ZERO,
            outside: Recorder::default(),
            block: row(chip, block),
            chip,
            memory: memory(chip),
        };
        rig.with(|bus, env| bus.reset(ResetCause::PowerOn, env));
        let (block, offset, pll) = match chip {
            Chip::Esp32 => ("RTC_CNTL", 0x70, bit(27)),
            Chip::Esp32c3 => ("SYSTEM", 0x58, bit(10)),
            Chip::Esp32c6 => ("PCR", 0x110, bit(16)),
            Chip::Esp32s3 => ("SYSTEM", 0x60, bit(10)),
        };
        rig.write_to(block, offset, pll);
        let (block, clock_enables, reset_lines) = match chip {
            Chip::Esp32 => ("DPORT", [0xc0, 0x1c], 0x20),
            Chip::Esp32c3 => ("SYSTEM", [0x10, 0x14], 0x1c),
            // Its blocks start with their clocks on.
            Chip::Esp32c6 => return rig,
            Chip::Esp32s3 => ("SYSTEM", [0x18, 0x1c], 0x24),
        };
        for offset in clock_enables {
            rig.write_to(block, offset, u32::MAX);
        }
        rig.write_to(block, reset_lines, 0);
        rig
    }

    /// Then the blocks do what is due.
    fn with<T>(&mut self, act: impl FnOnce(&mut Bus, &mut Env) -> T) -> T {
        let mut env = Env {
            now: self.now,
            memory: &mut self.memory,
            outside: &mut self.outside,
        };
        let result = act(&mut self.bus, &mut env);
        self.bus.advance(&mut env);
        result
    }

    pub fn read(&mut self, offset: u32) -> u32 {
        let access = self.bus.map.access(address(self.block, offset), 4).unwrap();
        self.with(|bus, env| bus.load(access, env).0)
    }

    pub fn write(&mut self, offset: u32, value: u32) {
        self.write_to(self.block.name, offset, value);
    }

    pub fn write_to(&mut self, block: &str, offset: u32, value: u32) {
        let access = self
            .bus
            .map
            .access(address(row(self.chip, block), offset), 4)
            .unwrap();
        self.with(|bus, env| bus.store(access, value, env));
    }

    pub fn poke(&mut self, address: u32, words: &[u32]) {
        let bytes: Vec<u8> = word_bytes(words).collect();
        self.memory.write(address, &bytes).unwrap();
    }

    pub fn peek(&self, address: u32) -> Option<u32> {
        self.memory.load_slowly(address, 4)
    }

    pub fn wait(&mut self, span: Time) {
        self.now += span;
        self.with(|_, _| {});
    }

    pub fn type_in(&mut self, bytes: &[u8]) {
        self.with(|bus, env| bus.type_into(Port::Uart0, bytes, env));
    }

    pub fn type_on_usb(&mut self, bytes: &[u8]) {
        self.with(|bus, env| bus.type_into(Port::Usb, bytes, env));
    }

    /// The offsets of `FUNC0_IN_SEL_CFG` and `FUNC0_OUT_SEL_CFG`.
    fn matrix(&self) -> (u32, u32) {
        match self.chip {
            Chip::Esp32 => (0x130, 0x530),
            _ => (0x154, 0x554),
        }
    }

    /// For a pad that starts with another function. It keeps its pull-up.
    pub fn hand_to_matrix(&mut self, pad: u32) {
        self.write_to("IO_MUX", 4 + 4 * pad, MUX_GPIO_PULLED_UP);
    }

    pub fn connect_output(&mut self, line: u32, pad: u32) {
        let signal = self.block.outputs[line as usize];
        self.write_to("GPIO", self.matrix().1 + 4 * pad, signal);
    }

    pub fn connect_inverted_output(&mut self, line: u32, pad: u32) {
        let signal = self.block.outputs[line as usize];
        let out_inv_sel = 2 * self.chip.spec().pads.gpio_signal;
        self.write_to("GPIO", self.matrix().1 + 4 * pad, signal | out_inv_sel);
    }

    pub fn connect_input(&mut self, pad: u32, line: u32) {
        let signal = self.block.inputs[line as usize];
        let sig_in_sel = 1 << if self.chip == Chip::Esp32c3 { 6 } else { 7 };
        self.write_to("GPIO", self.matrix().0 + 4 * signal, sig_in_sel | pad);
    }

    /// As an open-drain output on the pad's net would.
    pub fn pull_low(&mut self, pad: u32, low: bool) {
        self.outside.held_low.set(pad as usize, low);
        self.with(Bus::sense_pads);
    }

    pub fn is_high(&self, pad: u32) -> bool {
        self.outside.pad_levels().contains(pad as usize)
    }

    pub fn drive(&self, pad: usize) -> Drive {
        self.outside.pads[pad]
    }
}
