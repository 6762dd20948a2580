//! What moves with the number of channels. The other files count offsets as if there were eight of
//! each kind.

use super::*;

#[derive(Clone, Copy)]
pub enum Flag {
    End,
    Error,
    Threshold,
    Loop,
}

#[derive(Debug)]
pub struct RmtLayout {
    /// Of each kind.
    pub(super) channels: u32,
    /// Each channel has a block of the RAM, and the transmitters' come first.
    pub(super) block_words: u32,
    pub(super) first_receiver_block: u32,
    /// The first transmitter's and the first receiver's bit for each flag, if it has one.
    flags: [[u32; 4]; 2],
    /// For each flag, how far the next channel's lies above.
    flag_strides: [u32; 4],
    pub(super) tx_state: Field,
    pub(super) tx_mem_empty: u32,
    pub(super) rx_mem_size: Field,
    /// Whether a transmitter can end its loops itself.
    pub(super) ends_loops: bool,
    /// Whether the last channel of each kind has DMA.
    pub(super) has_dma: bool,
}

/// The runs of registers: where each starts, and its bytes for a channel, if it grows with them.
const RUNS: [(u32, Option<u32>); 11] = [
    (TX_DATA, Some(4)),
    (RX_DATA, Some(4)),
    (TX_CONF0, Some(4)),
    (RX_CONF0, Some(8)),
    (TX_STATUS, Some(4)),
    (RX_STATUS, Some(4)),
    (INT_RAW, None),
    (CARRIER_DUTY, Some(4)),
    (RX_CARRIER_RM, Some(4)),
    (TX_LIM, Some(4)),
    (RX_LIM, Some(4)),
];

impl RmtLayout {
    pub const TWO_EACH: Self = Self {
        channels: 2,
        block_words: 48,
        first_receiver_block: 2,
        flags: [
            [bit(0), bit(4), bit(8), bit(12)],
            [bit(2), bit(6), bit(10), 0],
        ],
        flag_strides: [1; 4],
        tx_state: Field(11, 9),
        tx_mem_empty: bit(22),
        rx_mem_size: Field(25, 23),
        ends_loops: false,
        has_dma: false,
    };

    pub const TWO_THAT_END_LOOPS: Self = Self {
        ends_loops: true,
        ..Self::TWO_EACH
    };

    pub const FOUR_EACH: Self = Self {
        channels: 4,
        block_words: 48,
        first_receiver_block: 4,
        flags: [
            [bit(0), bit(4), bit(8), bit(12)],
            [bit(16), bit(20), bit(24), 0],
        ],
        flag_strides: [1; 4],
        tx_state: Field(24, 22),
        tx_mem_empty: bit(25),
        rx_mem_size: Field(27, 24),
        ends_loops: true,
        has_dma: true,
    };

    /// The ESP32's, where a transmitter and a receiver are one channel, with one block.
    pub const EIGHT_PAIRS: Self = Self {
        channels: 8,
        block_words: 64,
        first_receiver_block: 0,
        flags: [[bit(0), bit(2), bit(24), 0], [bit(1), bit(2), 0, 0]],
        flag_strides: [3, 3, 1, 1],
        tx_state: Field(26, 24),
        tx_mem_empty: bit(29),
        rx_mem_size: Field(27, 24),
        ends_loops: false,
        has_dma: false,
    };

    pub(super) fn flag(&self, flag: Flag, is_receiver: bool, index: u32) -> u32 {
        self.flags[usize::from(is_receiver)][flag as usize]
            << (self.flag_strides[flag as usize] * index)
    }

    pub(super) fn ram_words(&self) -> u32 {
        (self.first_receiver_block + self.channels) * self.block_words
    }

    /// The word of the RAM at an offset.
    pub(super) fn ram_index(&self, offset: u32) -> Option<usize> {
        let index = offset.checked_sub(RAM_OFFSET_PER_CHANNEL * self.channels)? / 4;
        (index < self.ram_words()).then_some(index as usize)
    }

    /// Where the register at an offset would lie among eight channels of each kind.
    pub(super) fn among_eight(&self, mut offset: u32) -> u32 {
        for (first, each) in RUNS {
            let size = each.map_or(CARRIER_DUTY - INT_RAW, |each| each * self.channels);
            if offset < size {
                return first + offset;
            }
            offset -= size;
        }
        SYS_CONF + offset
    }
}
