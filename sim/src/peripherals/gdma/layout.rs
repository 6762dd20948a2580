//! The ways in which chips arrange the registers of the channels.

use super::half::{PERI_SEL, PRI};
use super::{IN, OUT};

pub const INT_STRIDE: u32 = 0x10;
/// Each channel's receiving half, then its sending half; the two are laid out alike.
pub const HALVES: u32 = 0x70;
pub const HALF_STRIDE: u32 = 0x60;

/// For each bit of an interrupt's registers, the number of the channel's flag that it shows.
pub type View = &'static [u32];

const BOTH_HALVES: View = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
const OF_HALF: [View; 2] = [
    &[0, 1, 2, 5, 7, 13, 9, 10, 14, 15],
    &[3, 4, 6, 8, 11, 12, 16, 17],
];

const OF_PLAIN_HALF: [View; 2] = [&[0, 1, 2, 5, 7, 9, 10], &[3, 4, 6, 8, 11, 12]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GdmaLayout {
    /// Three channels, with one interrupt each. Those have their registers before all others.
    Joint,
    /// The same, but each half has its own interrupt. The receiving halves' come first.
    JointWithSplitInterrupts,
    /// Five channels. Each half has its own interrupt, and holds the registers of that.
    Split,
}

/// One of a channel's. Each comes with its offset, counted as in the joint layout.
pub enum Register {
    Interrupt(View, u32),
    Half(usize, u32),
}

impl GdmaLayout {
    pub fn channels(self) -> usize {
        match self {
            Self::Joint | Self::JointWithSplitInterrupts => 3,
            Self::Split => 5,
        }
    }

    /// Each is one interrupt of every channel.
    pub fn views(self) -> &'static [View] {
        match self {
            Self::Joint => &[BOTH_HALVES],
            Self::JointWithSplitInterrupts => &OF_PLAIN_HALF,
            Self::Split => &OF_HALF,
        }
    }

    /// The bits of `FIFO_STATUS` while all its stages are empty.
    pub fn fifo_empty(self) -> u32 {
        match self {
            Self::Joint | Self::JointWithSplitInterrupts => 0b10,
            Self::Split => 0b10_1010,
        }
    }

    /// The channel at an offset, and its register.
    pub fn locate(self, offset: u32) -> Option<(usize, Register)> {
        let in_half = |offset: u32| {
            let index = (offset / HALF_STRIDE) as usize;
            (index / 2, [IN, OUT][index % 2], offset % HALF_STRIDE)
        };
        let (channel, register) = match self {
            Self::Joint if offset < HALVES => {
                let register = Register::Interrupt(BOTH_HALVES, offset % INT_STRIDE);
                ((offset / INT_STRIDE) as usize, register)
            }
            Self::JointWithSplitInterrupts if offset < HALVES => {
                let index = (offset / INT_STRIDE) as usize;
                let view = OF_PLAIN_HALF.get(index / self.channels())?;
                (
                    index % self.channels(),
                    Register::Interrupt(view, offset % INT_STRIDE),
                )
            }
            Self::Joint | Self::JointWithSplitInterrupts => {
                let (channel, half, offset) = in_half(offset - HALVES);
                (channel, Register::Half(half, offset))
            }
            Self::Split => {
                let (channel, half, offset) = in_half(offset);
                let register = match offset {
                    0x00..0x08 => Register::Half(half, offset),
                    0x08..0x18 => Register::Interrupt(OF_HALF[half], offset - 0x08),
                    0x18..0x3c => Register::Half(half, offset - INT_STRIDE),
                    0x44 => Register::Half(half, PRI),
                    0x48 => Register::Half(half, PERI_SEL),
                    _ => return None,
                };
                (channel, register)
            }
        };
        (channel < self.channels()).then_some((channel, register))
    }
}
