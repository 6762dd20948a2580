//! What differs between the chips' I2C controllers.

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Generation {
    /// The ESP32's. It runs on the bus's clock, counts its time-out in cycles, and can neither clear
    /// a stuck bus nor stretch the clock. Further commands lie where the registers for those are.
    First,
    Later,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opcode {
    Start,
    Write,
    Read,
    Stop,
    End,
}

#[derive(Debug, PartialEq)]
pub struct Layout {
    pub(super) generation: Generation,
    pub(super) has_slave: bool,
    /// Of its registers.
    pub(super) end: u32,
    pub(super) reset_values: &'static [(u32, u32)],
    pub(super) commands: u32,
    /// By their numbers.
    pub(super) opcodes: &'static [Option<Opcode>],
    /// The bits that hold the cycles, in a register of timing.
    pub(super) cycles: u32,
    /// The flags that it has.
    pub(super) interrupts: u32,
}

impl Layout {
    pub const FIRST: Self = Self {
        generation: Generation::First,
        has_slave: true,
        end: COMD0 + 4 * 16,
        reset_values: &[
            (CTR, 0x3),
            (FIFO_CONF, 0x0155_408b),
            (SCL_START_HOLD, 8),
            (SCL_RSTART_SETUP, 8),
        ],
        commands: 16,
        opcodes: &[
            Some(Opcode::Start),
            Some(Opcode::Write),
            Some(Opcode::Read),
            Some(Opcode::Stop),
            Some(Opcode::End),
        ],
        cycles: Field(13, 0).mask(),
        interrupts: Field(10, 0).mask() & !MST_TXFIFO_UDF_INT,
    };

    pub const LATER: Self = Self {
        generation: Generation::Later,
        has_slave: true,
        end: SCL_STRETCH_CONF + 4,
        reset_values: &[
            (CTR, 0x20b),
            (SR, 0xc000),
            (TO, 0x10),
            (FIFO_CONF, 0x408b),
            (SCL_START_HOLD, 8),
            (SCL_RSTART_SETUP, 8),
            (SCL_STOP_HOLD, 8),
            (SCL_STOP_SETUP, 8),
            (FILTER_CFG, 0x300),
            (CLK_CONF, 0x20_0000),
            (SCL_ST_TIME_OUT, 0x10),
            (SCL_MAIN_ST_TIME_OUT, 0x10),
        ],
        commands: 8,
        opcodes: &[
            None,
            Some(Opcode::Write),
            Some(Opcode::Stop),
            Some(Opcode::Read),
            Some(Opcode::End),
            None,
            Some(Opcode::Start),
        ],
        cycles: Field(8, 0).mask(),
        interrupts: u32::MAX,
    };

    pub const LOW_POWER: Self = Self {
        has_slave: false,
        end: SCL_STRETCH_CONF,
        ..Self::LATER
    };
}
