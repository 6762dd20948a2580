//! The SSD1680's commands, its two memories, and the ink that a refresh moves.
//! Waveforms and voltages change nothing, so there is no ghosting and no grey.

use crate::circuit::{Rgb, Screen};
use crate::time::Time;

pub const WIDTH: usize = 128;
pub const HEIGHT: usize = 296;
/// In bytes. The controller has more columns than the glass.
const RAM_WIDTH: usize = 22;

const DRIVER_OUTPUT: u8 = 0x01;
const DEEP_SLEEP: u8 = 0x10;
const DATA_ENTRY_MODE: u8 = 0x11;
const SW_RESET: u8 = 0x12;
const MASTER_ACTIVATION: u8 = 0x20;
const UPDATE_CONTROL_1: u8 = 0x21;
const UPDATE_CONTROL_2: u8 = 0x22;
const WRITE_BW_RAM: u8 = 0x24;
const WRITE_RED_RAM: u8 = 0x26;
const RAM_X_RANGE: u8 = 0x44;
const RAM_Y_RANGE: u8 = 0x45;
const FILL_RED_RAM: u8 = 0x46;
const FILL_BW_RAM: u8 = 0x47;
const RAM_X_COUNTER: u8 = 0x4e;
const RAM_Y_COUNTER: u8 = 0x4f;
/// Drivers send these during a refresh, to end the command before.
const NOP: [u8; 2] = [0x7f, 0xff];

const SCANS_UPWARDS: u8 = 0x01;
const SLEEP_MODE: u8 = 0x03;
const SLEEP_LOSES_RAM: u8 = 0x03;
/// In the data entry mode: for X and for Y, and then which of them moves first.
const INCREMENTS: [u8; 2] = [0x01, 0x02];
const Y_FIRST: u8 = 0x04;
/// In each half of the first update control.
const RAM_AS_ZERO: u8 = 0x04;
const RAM_INVERSE: u8 = 0x08;
/// In the second.
const DISPLAY: u8 = 0x04;
const DISPLAY_MODE_2: u8 = 0x08;
/// The masks of an X address and a Y address.
const ADDRESS_MASKS: [usize; 2] = [0x3f, 0x1ff];
const LONGEST_ARGUMENT: usize = 4;

/// The times of Waveshare's modules.
const FULL_REFRESH: Time = Time::millis(3000);
const PARTIAL_REFRESH: Time = Time::millis(300);
const COLOR_REFRESH: Time = Time::millis(15_000);
/// For a reset, and for whatever else moves no ink.
const SHORT_WORK: Time = Time::millis(2);

const WHITE: Rgb = [255; 3];
const BLACK: Rgb = [0; 3];

/// What a reset restores.
#[derive(Clone)]
struct Registers {
    command: u8,
    arguments: Vec<u8>,
    scans_upwards: bool,
    entry_mode: u8,
    /// For X and for Y: the start and the end.
    window: [[usize; 2]; 2],
    counter: [usize; 2],
    ram_options: u8,
    sequence: u8,
    is_asleep: bool,
}

impl Default for Registers {
    fn default() -> Self {
        Self {
            command: NOP[0],
            arguments: Vec::new(),
            scans_upwards: false,
            entry_mode: INCREMENTS[0] | INCREMENTS[1],
            window: [[0, RAM_WIDTH - 1], [0, HEIGHT - 1]],
            counter: [0; 2],
            ram_options: 0,
            sequence: u8::MAX,
            is_asleep: false,
        }
    }
}

#[derive(Clone)]
pub struct Controller {
    registers: Registers,
    /// Black and white, then red. A panel with no third colour has its last picture in the second.
    ram: [Vec<u8>; 2],
    third_color: Option<Rgb>,
    ink: Vec<Rgb>,
    /// When it is no longer busy, and whether the ink has then moved.
    work: Option<(Time, bool)>,
    pub revision: u64,
}

fn blank_ram() -> [Vec<u8>; 2] {
    [0; 2].map(|byte| vec![byte; RAM_WIDTH * HEIGHT])
}

impl Controller {
    pub fn new(third_color: Option<Rgb>) -> Self {
        Self {
            registers: Registers::default(),
            ram: blank_ram(),
            third_color,
            ink: vec![WHITE; WIDTH * HEIGHT],
            work: None,
            revision: 0,
        }
    }

    /// A refresh that is cut short leaves the old picture.
    pub fn reset(&mut self) {
        (self.registers, self.work) = (Registers::default(), None);
    }

    pub fn lose_power(&mut self) {
        self.reset();
        self.ram = blank_ram();
    }

    pub fn is_busy(&self) -> bool {
        self.work.is_some() || self.registers.is_asleep
    }

    pub fn next_event(&self) -> Time {
        self.work.map_or(Time::NEVER, |(ends, _)| ends)
    }

    pub fn advance(&mut self, now: Time) {
        if let Some((_, true)) = self.work.take_if(|(ends, _)| *ends <= now) {
            let ink = (0..WIDTH * HEIGHT).map(|at| self.pixel(at % WIDTH, at / WIDTH));
            let ink: Vec<_> = ink.collect();
            self.revision += u64::from(ink != self.ink);
            self.ink = ink;
        }
    }

    /// Fails with the reason if the byte is lost.
    pub fn receive(&mut self, byte: u8, is_data: bool, now: Time) -> Result<(), &'static str> {
        match is_data {
            false if NOP.contains(&byte) => self.registers.command = byte,
            _ if self.registers.is_asleep => {
                return Err("it ignores what is sent in deep sleep, which only `RST` ends");
            }
            _ if self.work.is_some() => return Err("it ignores what is sent while `BUSY` is high"),
            false => self.take_command(byte, now),
            true => match self.registers.command {
                WRITE_BW_RAM => self.write(0, byte),
                WRITE_RED_RAM => self.write(1, byte),
                _ => self.take_argument(byte),
            },
        }
        Ok(())
    }

    fn take_command(&mut self, command: u8, now: Time) {
        self.registers.command = command;
        self.registers.arguments.clear();
        let sequence = self.registers.sequence;
        let (time, refreshes) = match command {
            SW_RESET => {
                self.reset();
                (SHORT_WORK, false)
            }
            MASTER_ACTIVATION if sequence & DISPLAY == 0 => (SHORT_WORK, false),
            MASTER_ACTIVATION if sequence & DISPLAY_MODE_2 != 0 => (PARTIAL_REFRESH, true),
            MASTER_ACTIVATION if self.third_color.is_some() => (COLOR_REFRESH, true),
            MASTER_ACTIVATION => (FULL_REFRESH, true),
            _ => return,
        };
        self.work = Some((now + time, refreshes));
    }

    fn take_argument(&mut self, byte: u8) {
        let registers = &mut self.registers;
        if registers.arguments.len() == LONGEST_ARGUMENT {
            return;
        }
        registers.arguments.push(byte);
        let x = |byte: u8| usize::from(byte) & ADDRESS_MASKS[0];
        let y = |low, high| usize::from(u16::from_le_bytes([low, high])) & ADDRESS_MASKS[1];
        match (registers.command, &registers.arguments[..]) {
            (DRIVER_OUTPUT, &[_, _, scan]) => registers.scans_upwards = scan & SCANS_UPWARDS != 0,
            (DEEP_SLEEP, &[mode]) => {
                registers.is_asleep = mode & SLEEP_MODE != 0;
                if mode & SLEEP_MODE == SLEEP_LOSES_RAM {
                    self.ram = blank_ram();
                }
            }
            (DATA_ENTRY_MODE, &[mode]) => registers.entry_mode = mode,
            (UPDATE_CONTROL_1, &[options]) => registers.ram_options = options,
            (UPDATE_CONTROL_2, &[sequence]) => registers.sequence = sequence,
            (RAM_X_RANGE, &[start, end]) => registers.window[0] = [x(start), x(end)],
            (RAM_Y_RANGE, &[a, b, c, d]) => registers.window[1] = [y(a, b), y(c, d)],
            (RAM_X_COUNTER, &[at]) => registers.counter[0] = x(at),
            (RAM_Y_COUNTER, &[low]) => registers.counter[1] = y(low, 0),
            (RAM_Y_COUNTER, &[low, high]) => registers.counter[1] = y(low, high),
            (FILL_BW_RAM, &[pattern]) => fill(&mut self.ram[0], pattern),
            (FILL_RED_RAM, &[pattern]) => fill(&mut self.ram[1], pattern),
            _ => {}
        }
    }

    fn write(&mut self, ram: usize, byte: u8) {
        let registers = &mut self.registers;
        let ([x, y], mode) = (registers.counter, registers.entry_mode);
        if x < RAM_WIDTH && y < HEIGHT {
            self.ram[ram][y * RAM_WIDTH + x] = byte;
        }
        for axis in if mode & Y_FIRST == 0 { [0, 1] } else { [1, 0] } {
            let ([start, end], at) = (registers.window[axis], &mut registers.counter[axis]);
            if *at != end {
                let way = if mode & INCREMENTS[axis] == 0 { -1 } else { 1 };
                *at = at.wrapping_add_signed(way) & ADDRESS_MASKS[axis];
                break;
            }
            *at = start;
        }
    }

    fn pixel(&self, x: usize, y: usize) -> Rgb {
        let registers = &self.registers;
        let line = if registers.scans_upwards {
            HEIGHT - 1 - y
        } else {
            y
        };
        let is_set = |ram: usize| {
            let options = registers.ram_options >> (4 * ram);
            let stored = self.ram[ram][line * RAM_WIDTH + x / 8] << (x % 8) & 0x80 != 0;
            options & RAM_AS_ZERO == 0 && stored != (options & RAM_INVERSE != 0)
        };
        match self.third_color {
            Some(color) if is_set(1) => color,
            _ if is_set(0) => WHITE,
            _ => BLACK,
        }
    }

    pub fn picture(&self) -> Screen {
        Screen {
            width: WIDTH as u32,
            height: HEIGHT as u32,
            pixels: self.ink.clone(),
            bits: [8; 3],
        }
    }
}

/// A chequered pattern: the first square's value, and its height and width as powers of two.
fn fill(ram: &mut [u8], pattern: u8) {
    let (first, lines, bytes) = (pattern >> 7, 8 << (pattern >> 4 & 7), 1 << (pattern & 7));
    for (at, byte) in ram.iter_mut().enumerate() {
        let square = at / RAM_WIDTH / lines + at % RAM_WIDTH / bytes;
        *byte = (first ^ (square % 2) as u8) * u8::MAX;
    }
}
