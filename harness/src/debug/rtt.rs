//! Reads SEGGER's RTT: rings in the firmware's RAM that a probe empties.
//!
//! A real probe polls. This one watches the control block and empties the rings after each store
//! to it, in no virtual time. So nothing is lost, and logging never makes the firmware wait.

use std::sync::Arc;

use object::{Object, ObjectSymbol};
use shakedown_sim::{Debugger, Touch, Watch};

use super::defmt::{Frames, Table};

const SYMBOL: &str = "_SEGGER_RTT";
const ID: &[u8] = b"SEGGER RTT\0";
const UP_COUNT: u32 = 16;
const CHANNELS: u32 = 24;
const CHANNEL_SIZE: u32 = 24;
const READ_OFFSET: u32 = 16;
const MAX_CHANNELS: u32 = 16;
/// More than all the chip's RAM.
const MAX_RING: u32 = 1 << 19;

/// The firmware's control block, if it has one.
pub fn find(file: &object::File) -> Option<Watch> {
    let symbol = file.symbol_by_name(SYMBOL)?;
    let largest = CHANNELS + MAX_CHANNELS * CHANNEL_SIZE;
    let address: u32 = symbol.address().try_into().ok()?;
    address.checked_add(largest)?;
    Some(Watch {
        touch: Touch::Store,
        address,
        size: symbol.size().min(largest.into()) as u32,
    })
}

enum Channel {
    Text,
    Defmt(Frames),
}

pub struct Rtt {
    pub block: Watch,
    table: Option<Arc<Table>>,
    /// Those that have been found since the last reset.
    channels: [Option<Channel>; MAX_CHANNELS as usize],
}

impl Rtt {
    pub fn new(block: Watch, table: Option<Arc<Table>>) -> Self {
        Self {
            block,
            table,
            channels: Default::default(),
        }
    }

    pub fn forget(&mut self) {
        self.channels = Default::default();
    }

    /// Moves what the rings hold to the console. A block that makes no sense is not ready yet.
    pub fn drain(&mut self, debugger: &mut Debugger) {
        if holds(debugger, self.block.address, ID)
            && let Some([count]) = debugger.read_words(self.block.address + UP_COUNT)
        {
            for index in 0..count.min(MAX_CHANNELS) {
                self.drain_channel(index, debugger);
            }
        }
    }

    fn drain_channel(&mut self, index: u32, debugger: &mut Debugger) -> Option<()> {
        let descriptor = self.block.address + CHANNELS + index * CHANNEL_SIZE;
        let [name, ring, size, written, read] = debugger.read_words(descriptor)?;
        let channel = &mut self.channels[index as usize];
        // After a reset the old offsets linger, and start-up code replaces them one at a time.
        let is_stale = channel.is_none() && read != 0;
        if written == read || written.max(read) >= size || size > MAX_RING || is_stale {
            return None;
        }
        let mut bytes = vec![0; ((written + size - read) % size) as usize];
        let to_end = bytes.len().min((size - read) as usize);
        debugger.read(ring.checked_add(read)?, &mut bytes[..to_end])?;
        debugger.read(ring, &mut bytes[to_end..])?;
        debugger.write(descriptor + READ_OFFSET, &written.to_le_bytes())?;
        let channel = channel.get_or_insert_with(|| match &self.table {
            Some(table) if holds(debugger, name, b"defmt\0") => {
                Channel::Defmt(Frames::new(Arc::clone(table)))
            }
            _ => Channel::Text,
        });
        debugger.print(&match channel {
            Channel::Text => bytes,
            Channel::Defmt(frames) => frames.decode(&bytes),
        });
        Some(())
    }
}

fn holds(debugger: &mut Debugger, address: u32, text: &[u8]) -> bool {
    let mut found = vec![0; text.len()];
    debugger.read(address, &mut found).is_some() && found == text
}
