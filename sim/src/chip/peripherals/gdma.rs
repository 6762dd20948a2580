//! GDMA: three channels that move a peripheral's data to and from lists of descriptors.
//! The peripheral asks for the bytes when it needs them.

use super::descriptor::{self, Descriptor, LINK_ADDRESS};
use super::{Context, Flags, Peripheral, Unmodelled};
use crate::bits::{Field, bit, when};
use crate::chip::memory::Memory;
use crate::time::Time;

const INT_STRIDE: u32 = 0x10;
const INT_END: u32 = 3 * INT_STRIDE;
const INT_RAW: u32 = 0x0;
const INT_ST: u32 = 0x4;
const INT_ENA: u32 = 0x8;

/// Each channel's receiving half, then its sending half; the two are laid out alike.
const HALVES: u32 = 0x70;
const HALF_STRIDE: u32 = 0x60;
const HALVES_END: u32 = HALVES + 6 * HALF_STRIDE;
const CONF0: u32 = 0x00;
const CONF1: u32 = 0x04;
const FIFO_STATUS: u32 = 0x08;
const LINK: u32 = 0x10;
const EOF_DES_ADDR: u32 = 0x18;
const DSCR: u32 = 0x20;
const PERI_SEL: u32 = 0x30;

const RST: u32 = bit(0);
const OUT_AUTO_WRBACK: u32 = bit(2);
const CHECK_OWNER: u32 = bit(12);
const FIFO_EMPTY: u32 = bit(1);
const PERIPHERAL: Field = Field(5, 0);
/// Of `OUT_LINK`. In `IN_LINK` they lie one bit higher.
const LINK_STOP: u32 = bit(20);
const LINK_START: u32 = bit(21);
const LINK_RESTART: u32 = bit(22);
const LINK_PARK: u32 = bit(23);

const IN_DONE: u32 = bit(0);
const IN_SUC_EOF: u32 = bit(1);
const OUT_DONE: u32 = bit(3);
const OUT_EOF: u32 = bit(4);
const IN_DSCR_ERR: u32 = bit(5);
const OUT_DSCR_ERR: u32 = bit(6);
const IN_DSCR_EMPTY: u32 = bit(7);
const OUT_TOTAL_EOF: u32 = bit(8);

const IN: usize = 0;
const OUT: usize = 1;
/// Ends a ring of descriptors that hold nothing.
const MAX_DESCRIPTORS: usize = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq)]
struct Half {
    conf0: u32,
    conf1: u32,
    link: u32,
    peripheral: Option<u32>,
    /// The descriptor in work, or zero, and how much of its buffer is done.
    current: u32,
    position: usize,
    finished: u32,
    last_eof: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Channel {
    halves: [Half; 2],
    flags: Flags,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gdma {
    channels: [Channel; 3],
}

impl Half {
    fn descriptor(&self, memory: &Memory) -> Option<Descriptor> {
        let usable = |found: &Descriptor| self.conf1 & CHECK_OWNER == 0 || found.is_owned_by_dma();
        Descriptor::read(memory, self.current).filter(usable)
    }

    fn move_past(&mut self, descriptor: Descriptor) {
        (self.finished, self.current, self.position) = (descriptor.address, descriptor.next, 0);
        if descriptor.is_last() {
            self.last_eof = descriptor.address;
        }
    }

    fn control(&mut self, link: u32, controls: u32, memory: &Memory) {
        self.link = link & LINK_ADDRESS.mask();
        if controls & LINK_START != 0 {
            (self.current, self.position) = (descriptor::linked(link), 0);
        } else if controls & LINK_STOP != 0 {
            self.current = 0;
        } else if controls & LINK_RESTART != 0 && self.current == 0 {
            self.current = Descriptor::read(memory, self.finished).map_or(0, |last| last.next);
        }
    }
}

impl Channel {
    /// Takes from the current descriptor; `None` if it is unusable.
    fn pull_once(&mut self, bytes: &mut Vec<u8>, wanted: usize, memory: &mut Memory) -> Option<()> {
        let half = &mut self.halves[OUT];
        let descriptor = half.descriptor(memory)?;
        let rest = descriptor.data(memory)?.get(half.position..)?;
        let taken = rest.len().min(wanted - bytes.len());
        bytes.extend_from_slice(&rest[..taken]);
        half.position += taken;
        if taken == rest.len() {
            half.move_past(descriptor);
            self.flags.raw |= OUT_DONE
                | when(descriptor.is_last(), OUT_EOF)
                | when(descriptor.next == 0, OUT_TOTAL_EOF);
            if half.conf0 & OUT_AUTO_WRBACK != 0 {
                descriptor.released().write_back(memory)?;
            }
        }
        Some(())
    }

    /// Fills the current descriptor and returns what is left; `None` if it is unusable.
    fn push_once<'a>(&mut self, bytes: &'a [u8], memory: &mut Memory) -> Option<&'a [u8]> {
        let half = &mut self.halves[IN];
        let descriptor = half.descriptor(memory).filter(|found| found.size() > 0)?;
        let (now, rest) = bytes.split_at(bytes.len().min(descriptor.size()));
        memory.write(descriptor.buffer, now)?;
        let descriptor = descriptor.filled(now.len(), rest.is_empty()).released();
        descriptor.write_back(memory)?;
        half.move_past(descriptor);
        self.flags.raw |= IN_DONE | when(rest.is_empty(), IN_SUC_EOF);
        Some(rest)
    }

    fn fail(&mut self, half: usize, flag: u32) {
        self.halves[half].current = 0;
        self.flags.raw |= flag;
    }
}

impl Gdma {
    pub fn interrupts(&self) -> u32 {
        let channels = self.channels.iter().enumerate();
        channels
            .map(|(index, channel)| channel.flags.any() << index)
            .sum()
    }

    /// Up to `wanted` bytes for a peripheral to send.
    pub fn pull(&mut self, peripheral: u32, wanted: usize, memory: &mut Memory) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(wanted);
        if let Some(channel) = self.serving(peripheral, OUT) {
            for _ in 0..MAX_DESCRIPTORS {
                if bytes.len() == wanted || channel.halves[OUT].current == 0 {
                    break;
                }
                if channel.pull_once(&mut bytes, wanted, memory).is_none() {
                    channel.fail(OUT, OUT_DSCR_ERR);
                }
            }
        }
        bytes
    }

    /// Stores the whole of what a peripheral has received.
    pub fn push(&mut self, peripheral: u32, mut bytes: &[u8], memory: &mut Memory) {
        let Some(channel) = self.serving(peripheral, IN) else {
            return;
        };
        while !bytes.is_empty() {
            if channel.halves[IN].current == 0 {
                return channel.fail(IN, IN_DSCR_EMPTY);
            }
            match channel.push_once(bytes, memory) {
                Some(rest) => bytes = rest,
                None => return channel.fail(IN, IN_DSCR_ERR),
            }
        }
    }

    fn serving(&mut self, peripheral: u32, half: usize) -> Option<&mut Channel> {
        let serves = |half: &Half| half.peripheral == Some(peripheral) && half.current != 0;
        self.channels
            .iter_mut()
            .find(|channel| serves(&channel.halves[half]))
    }

    /// The half at an offset, the shift of its link's control bits, and the offset within it.
    fn half(&mut self, offset: u32) -> Result<(&mut Half, u32, u32), Unmodelled> {
        if !(HALVES..HALVES_END).contains(&offset) {
            return Err(Unmodelled);
        }
        let index = ((offset - HALVES) / HALF_STRIDE) as usize;
        let half = &mut self.channels[index / 2].halves[index % 2];
        Ok((
            half,
            (index % 2 == IN).into(),
            (offset - HALVES) % HALF_STRIDE,
        ))
    }
}

impl Peripheral for Gdma {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        if offset < INT_END {
            let flags = &self.channels[(offset / INT_STRIDE) as usize].flags;
            return Ok(match offset % INT_STRIDE {
                INT_RAW => flags.raw,
                INT_ST => flags.status(),
                INT_ENA => flags.enabled,
                _ => 0,
            });
        }
        let (half, shift, offset) = self.half(offset)?;
        Ok(match offset {
            CONF0 => half.conf0,
            CONF1 => half.conf1,
            FIFO_STATUS => when(half.current == 0 || shift != 0, FIFO_EMPTY),
            LINK => half.link | when(half.current == 0, LINK_PARK << shift),
            EOF_DES_ADDR => half.last_eof,
            DSCR => half.current,
            PERI_SEL => half.peripheral.unwrap_or(PERIPHERAL.mask()),
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        if offset < INT_END {
            let flags = &mut self.channels[(offset / INT_STRIDE) as usize].flags;
            match offset % INT_STRIDE {
                INT_ENA => flags.enabled = value,
                INT_ST => {}
                _ => flags.raw &= !value,
            }
            return Ok(());
        }
        let (half, shift, offset) = self.half(offset)?;
        match offset {
            CONF0 if value & RST != 0 => (half.conf0, half.current) = (value, 0),
            CONF0 => half.conf0 = value,
            CONF1 => half.conf1 = value,
            LINK => half.control(value, value >> shift, cx.memory),
            PERI_SEL => half.peripheral = Some(PERIPHERAL.of(value)),
            _ => return Err(Unmodelled),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::rig::{RAM, Rig};
    use super::*;

    const OWNED: u32 = bit(31);
    const LAST: u32 = bit(30);
    const DATA: u32 = RAM + 0x100;

    /// Starts one half of channel 1, for peripheral 0, on the descriptors at `RAM`.
    fn started(half: usize, descriptors: &[u32]) -> Rig<Gdma> {
        let mut rig = Rig::new(Gdma::default());
        let base = HALVES + HALF_STRIDE * (2 + half as u32);
        rig.poke(RAM, descriptors);
        rig.write(base + PERI_SEL, 0);
        rig.write(base + CONF1, CHECK_OWNER);
        rig.write(
            base + LINK,
            LINK_ADDRESS.of(RAM) | LINK_START << u32::from(half == IN),
        );
        rig
    }

    #[test]
    fn sending_follows_the_list_across_transfers() {
        let mut rig = started(
            OUT,
            &[
                OWNED | 2 << 12,
                DATA,
                RAM + 12,
                OWNED | LAST | 3 << 12,
                DATA + 4,
                0,
            ],
        );
        rig.memory.write(DATA, b"ab..cde").unwrap();
        assert_eq!(rig.block.pull(0, 3, &mut rig.memory), b"abc");
        assert_eq!(rig.read(INT_STRIDE + INT_RAW), OUT_DONE);
        assert_eq!(rig.block.pull(0, 9, &mut rig.memory), b"de");
        assert_eq!(
            rig.read(INT_STRIDE + INT_RAW),
            OUT_DONE | OUT_EOF | OUT_TOTAL_EOF
        );
    }

    #[test]
    fn receiving_fills_and_hands_back_descriptors() {
        let mut rig = started(IN, &[OWNED | 4, DATA, RAM + 12, OWNED | 4, DATA + 4, 0]);
        rig.block.push(0, b"abcdef", &mut rig.memory);
        assert_eq!(rig.memory.read(DATA, 6).unwrap(), b"abcdef");
        assert_eq!(
            [rig.peek(RAM), rig.peek(RAM + 12)],
            [4 << 12 | 4, LAST | 2 << 12 | 4]
        );
    }

    #[test]
    fn descriptor_that_the_cpu_owns_is_an_error() {
        let mut rig = started(OUT, &[2 << 12, DATA, 0]);
        assert_eq!(rig.block.pull(0, 2, &mut rig.memory), b"");
        assert_eq!(rig.read(INT_STRIDE + INT_RAW), OUT_DSCR_ERR);
    }

    #[test]
    fn ring_of_empty_descriptors_ends() {
        let mut rig = started(OUT, &[OWNED, DATA, RAM]);
        assert_eq!(rig.block.pull(0, 2, &mut rig.memory), b"");
    }
}
