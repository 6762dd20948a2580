//! The list of buffers into which the MAC puts what it receives.

use super::{FCS, Layout};
use crate::bits::{Field, bit, word_bytes};
use crate::interconnect::Context;
use crate::peripherals::common::descriptor::{self, Descriptor, LINK_ADDRESS};

/// Counted from the first.
pub const CONTROL: u32 = 0x0;
pub const BASE: u32 = 0x4;
pub const NEXT: u32 = 0x8;
pub const LAST: u32 = 0xc;

const RELOAD: u32 = bit(0);
pub const ENABLE: u32 = bit(31);

/// The fields of the header that precedes a frame.
const RSSI: Field = Field(7, 0);
const INTERFACES: Field = Field(31, 28);
const CHANNEL: Field = Field(3, 0);
const NOISE_FLOOR: Field = Field(7, 0);
const NOISE_DBM: i32 = -96;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Receiver {
    control: u32,
    base: u32,
    /// The low bits of descriptors' addresses; zero for none.
    next: u32,
    last: u32,
}

impl Receiver {
    pub fn is_enabled(&self) -> bool {
        self.control & ENABLE != 0
    }

    pub fn read(&self, offset: u32, link_base: u32) -> u32 {
        match offset {
            CONTROL => self.control,
            BASE => self.base,
            NEXT => link_base | self.next,
            _ => link_base | self.last,
        }
    }

    pub fn write(&mut self, offset: u32, value: u32) {
        match offset {
            CONTROL => self.control = value & !RELOAD,
            BASE => (self.base, self.next) = (value, LINK_ADDRESS.of(value)),
            _ => {}
        }
    }

    /// Fails if the driver has too few buffers ready.
    pub fn store(
        &mut self,
        layout: &Layout,
        interfaces: u32,
        channel: u8,
        frame: &[u8],
        cx: &mut Context,
    ) -> Option<()> {
        let (width, layout) = (layout.descriptor_width, &layout.header);
        let rssi = i32::from(cx.outside.signal_dbm())
            - if layout.is_rssi_relative {
                NOISE_DBM
            } else {
                0
            };
        let mut header = vec![0; layout.words];
        header[0] = INTERFACES.with(interfaces) | RSSI.with(rssi as u32);
        header[layout.channel.0] = CHANNEL.with(channel.into()) << layout.channel.1;
        header[3] = cx.now.as_micros() as u32;
        header[layout.noise_floor.0] |= NOISE_FLOOR.with(NOISE_DBM as u32) << layout.noise_floor.1;
        let ((word, fields), length) = (layout.length, (frame.len() + FCS.len()) as u32);
        header[word] = fields.iter().map(|field| field.with(length)).sum();
        let bytes: Vec<u8> = word_bytes(&header)
            .chain(frame.iter().copied())
            .chain(FCS)
            .collect();

        let (mut pieces, mut rest, mut link) = (Vec::new(), &bytes[..], self.next);
        while !rest.is_empty() {
            let address = descriptor::linked(link, cx.memory);
            let descriptor = Descriptor::read_with_width(cx.memory, address, width)
                .filter(|descriptor| link != 0 && descriptor.size() > 0)?;
            let piece = rest.split_off(..descriptor.size().min(rest.len()))?;
            pieces.push((descriptor.filled(piece.len(), rest.is_empty()), piece));
            link = LINK_ADDRESS.of(descriptor.next);
        }
        for (descriptor, piece) in pieces {
            cx.memory.write(descriptor.buffer, piece)?;
            descriptor.write_back(cx.memory)?;
            self.last = LINK_ADDRESS.of(descriptor.address);
        }
        self.next = link;
        Some(())
    }
}
