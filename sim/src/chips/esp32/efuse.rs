//! The ESP32's eFuses. Bits can only be set, and they outlast resets and power cuts.

use std::ops::Range;

use crc::{CRC_8_MAXIM_DOW, Crc};

use crate::bits::{Field, bit, fill_words, when};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::{InterruptFlags, word_index};
use crate::time::Time;

pub const BLK0_RDATA0: u32 = 0x000;
const BLK0_WDATA0: u32 = 0x01c;
pub const BLK1_RDATA0: u32 = 0x038;
pub const BLK1_WDATA0: u32 = 0x098;
const CLK: u32 = 0x0f8;
pub const CONF: u32 = 0x0fc;
pub const CMD: u32 = 0x104;
const INT_RAW: u32 = 0x108;
const INT_ST: u32 = 0x10c;
const INT_ENA: u32 = 0x110;
const INT_CLR: u32 = 0x114;

const OP_CODE: Field = Field(15, 0);
pub const WRITE_OP_CODE: u32 = 0x5a5a;
pub const READ_OP_CODE: u32 = 0x5aa5;
/// Also the interrupts that tell of their ends.
pub const READ_CMD: u32 = bit(0);
pub const PGM_CMD: u32 = bit(1);
/// The ROM takes a command that is done at once for a glitch, and resets the chip.
pub const COMMAND_TIME: Time = Time::micros(10);

/// Block 0 has seven words, and the other three have eight.
const BLOCK0_WORDS: usize = 7;
const WORDS: usize = BLOCK0_WORDS + 3 * 8;
/// Of the first word: the bits that lock block 1, and hide it. The later blocks' follow them.
const WR_DIS_BLOCK1: u32 = bit(7);
const RD_DIS_BLOCK1: u32 = bit(16);
const MAC: usize = 1;

/// Each is in a word, counted from the first of block 0, and a field.
const FACTORY_FUSES: &[(usize, Field, u32)] = &[
    (3, Field(11, 9), 1),  // CHIP_PACKAGE: D0WD
    (3, Field(13, 13), 1), // CHIP_CPU_FREQ_RATED: 240 MHz
    (3, Field(15, 15), 1), // CHIP_VER_REV1
    (5, Field(20, 20), 1), // CHIP_VER_REV2
    (6, Field(2, 2), 1),   // CONSOLE_DEBUG_DISABLE
    // 1100 mV. It has its sign bit, since a field of zeros counts as not burnt.
    (4, Field(12, 8), 0x10), // ADC_VREF
];

#[derive(Clone, Debug, PartialEq)]
pub struct Efuse {
    burnt: [u32; WORDS],
    /// What the chip goes by: `burnt`, as of the last reset or read command.
    loaded: [u32; WORDS],
    to_burn: [u32; WORDS],
    conf: u32,
    /// The one under way, and when it ends.
    command: Option<(u32, Time)>,
    flags: InterruptFlags,
}

/// Of the registers that read the fuses, or of those that take what is to be burnt.
fn word_at(offset: u32, block0: u32, block1: u32) -> Option<usize> {
    let within = |first: u32, words: Range<usize>| {
        let word = words.start + word_index(offset.checked_sub(first)?, 0);
        words.contains(&word).then_some(word)
    };
    within(block0, 0..BLOCK0_WORDS).or(within(block1, BLOCK0_WORDS..WORDS))
}

impl Efuse {
    /// As the factory leaves them.
    pub fn new(mac: [u8; 6]) -> Self {
        let mut burnt = [0; WORDS];
        let ([a, b, c, d, e, f], check) = (mac, Crc::<u8>::new(&CRC_8_MAXIM_DOW).checksum(&mac));
        fill_words(&mut burnt[MAC..], &[f, e, d, c, b, a, check]);
        for &(word, field, value) in FACTORY_FUSES {
            burnt[word] |= field.with(value);
        }
        Self::holding(burnt)
    }

    fn holding(burnt: [u32; WORDS]) -> Self {
        Self {
            burnt,
            loaded: burnt,
            to_burn: [0; WORDS],
            conf: 0x1_0000,
            command: None,
            flags: InterruptFlags::default(),
        }
    }

    /// Fuses burn as the command starts, so neither a later command nor a reset undoes that.
    fn start(&mut self, command: u32, now: Time) {
        self.command = Some((command, now + COMMAND_TIME));
        if command & PGM_CMD != 0 && OP_CODE.of(self.conf) == WRITE_OP_CODE {
            for word in 0..WORDS {
                self.burnt[word] |=
                    when(!self.is_protected(word, WR_DIS_BLOCK1), self.to_burn[word]);
            }
        }
    }

    /// Whether a word is in one of the blocks 1 to 3 for which such a bit is set.
    fn is_protected(&self, word: usize, for_block1: u32) -> bool {
        let later_words = word.checked_sub(BLOCK0_WORDS);
        later_words.is_some_and(|words| self.loaded[0] & for_block1 << (words / 8) != 0)
    }
}

impl Peripheral for Efuse {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            ..CLK if let Some(word) = word_at(offset, BLK0_RDATA0, BLK1_RDATA0) => {
                when(!self.is_protected(word, RD_DIS_BLOCK1), self.loaded[word])
            }
            ..CLK => self.to_burn[word_at(offset, BLK0_WDATA0, BLK1_WDATA0).ok_or(Unmodelled)?],
            CONF => self.conf,
            CMD => self.command.map_or(0, |(command, _)| command),
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            INT_ENA => self.flags.enabled,
            INT_CLR => 0,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            ..CLK if let Some(word) = word_at(offset, BLK0_WDATA0, BLK1_WDATA0) => {
                self.to_burn[word] = value
            }
            ..CLK => {}
            CONF => self.conf = value,
            CMD => self.start(value & (READ_CMD | PGM_CMD), cx.now),
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn update(&mut self, cx: &mut Context) {
        let Some((command, _)) = self.command.take_if(|(_, ends)| *ends <= cx.now) else {
            return;
        };
        match OP_CODE.of(self.conf) {
            WRITE_OP_CODE if command & PGM_CMD != 0 => {}
            READ_OP_CODE if command & READ_CMD != 0 => self.loaded = self.burnt,
            _ => return,
        }
        self.flags.raw |= command;
    }

    fn next_event(&self) -> Time {
        self.command.map_or(Time::NEVER, |(_, ends)| ends)
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::holding(self.burnt);
    }
}
