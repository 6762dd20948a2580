//! What a board holds in its flash and on its SD cards, before it starts and while it runs.

use std::ops::Range;

use shakedown_storage::Disk;

use super::soc::with_soc;
use super::{Board, BoardSpec};
use crate::diagram::Diagram;

impl BoardSpec {
    /// The whole flash at power-on, in the size that the board has.
    pub fn flash(&self) -> Vec<u8> {
        self.firmware.flash_of(self.diagram.flash_size).to_bytes()
    }

    /// Erases a part of [that flash](Self::flash), and writes as many of these bytes as it holds.
    pub fn write_flash(&mut self, range: Range<usize>, bytes: &[u8]) {
        (self.firmware).replace(self.diagram.flash_size, range, bytes);
    }
}

impl Diagram {
    /// Their ids.
    pub fn sd_cards(&self) -> Vec<String> {
        let cards = self
            .netlist
            .parts
            .iter()
            .filter(|it| it.part.disk().is_some());
        cards.map(|it| it.id.to_string()).collect()
    }

    pub fn insert_sd_card(&mut self, id: &str, disk: &Disk) {
        let named = self.netlist.parts.iter_mut().filter(|it| *it.id == *id);
        named.for_each(|it| it.part.set_disk(disk));
    }
}

impl Board {
    /// The whole flash as it is now. A write that is under way is not in it.
    pub fn flash(&mut self) -> Vec<u8> {
        let now = self.now();
        let memory = with_soc!(&mut self.soc, soc => soc.memory_mut());
        memory.flash_at(now).to_bytes()
    }

    pub fn sd_card(&self, id: &str) -> Option<&Disk> {
        self.outside.circuit.part(self.find(id).ok()?).disk()
    }
}
