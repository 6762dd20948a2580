//! The linked descriptors through which both GDMA and the Wi-Fi MAC find their buffers.

use crate::bits::{Field, bit, when};
use crate::interconnect::Memory;

/// How registers hold a descriptor's address: only its low bits.
pub const LINK_ADDRESS: Field = Field(19, 0);

/// How many bits the size has, and the length above it.
pub const USUAL_WIDTH: u32 = 12;
const SUC_EOF: u32 = bit(30);
const OWNER_DMA: u32 = bit(31);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Descriptor {
    pub address: u32,
    flags: u32,
    width: u32,
    pub buffer: u32,
    pub next: u32,
}

pub fn linked(register: u32, memory: &Memory) -> u32 {
    memory.dma_base() + LINK_ADDRESS.of(register)
}

impl Descriptor {
    pub fn read(memory: &Memory, address: u32) -> Option<Self> {
        Self::read_with_width(memory, address, USUAL_WIDTH)
    }

    pub fn read_with_width(memory: &Memory, address: u32, width: u32) -> Option<Self> {
        let words = memory.read(address, 12)?.as_chunks().0;
        let [flags, buffer, next] = [0, 1, 2].map(|index| u32::from_le_bytes(words[index]));
        Some(Self {
            address,
            flags,
            width,
            buffer,
            next,
        })
    }

    /// The room in the buffer.
    pub fn size(&self) -> usize {
        Field(self.width - 1, 0).of(self.flags) as usize
    }

    fn length(&self) -> Field {
        Field(2 * self.width - 1, self.width)
    }

    pub fn data<'a>(&self, memory: &'a Memory) -> Option<&'a [u8]> {
        match self.length().of(self.flags) {
            0 => Some(&[]),
            length => memory.read(self.buffer, length as usize),
        }
    }

    pub fn is_last(&self) -> bool {
        self.flags & SUC_EOF != 0
    }

    pub fn is_owned_by_dma(&self) -> bool {
        self.flags & OWNER_DMA != 0
    }

    pub fn filled(mut self, length: usize, last: bool) -> Self {
        self.flags &= !(self.length().mask() | SUC_EOF);
        self.flags |= self.length().with(length as u32) | when(last, SUC_EOF);
        self
    }

    pub fn released(mut self) -> Self {
        self.flags &= !OWNER_DMA;
        self
    }

    pub fn write_back(self, memory: &mut Memory) -> Option<()> {
        memory.write(self.address, &self.flags.to_le_bytes())
    }
}
