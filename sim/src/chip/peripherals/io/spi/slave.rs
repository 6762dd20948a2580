//! The slave, in full duplex.

use super::*;

/// Set in modes 1 and 2, which sample as the clock falls.
const RSCK_I_EDGE: u32 = bit(8);
const SLAVE_CS_POL: u32 = bit(23);
/// Ends the received data at `MS_DLEN`, and not with the select line.
const RX_EOF_EN: u32 = bit(21);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slave {
    selected: bool,
    clock: bool,
    /// Bits sampled and bytes fetched since it was selected.
    bits: usize,
    fetched: usize,
    sending: u8,
    receiving: u8,
    level: bool,
}

impl Slave {
    pub fn output(&self) -> Option<bool> {
        self.selected.then_some(self.level)
    }

    pub(super) fn update(&mut self, core: &mut Core, wires: &mut Wires) {
        let selected =
            wires.matrix.input(signal::FSPICS0) == core.registers.has(MISC, SLAVE_CS_POL);
        let clock = wires.matrix.input(signal::FSPICLK);
        let edge = std::mem::replace(&mut self.clock, clock) != clock;
        match (std::mem::replace(&mut self.selected, selected), selected) {
            (false, true) => {
                (self.bits, self.fetched, self.receiving) = (0, 0, 0);
                self.shift(core, wires);
            }
            (true, true) if edge && clock != core.registers.has(USER, RSCK_I_EDGE) => {
                self.sample(core, wires)
            }
            (true, true) if edge => self.shift(core, wires),
            (true, false) if self.bits > 0 => self.finish(core, wires),
            _ => {}
        }
    }

    fn shift(&mut self, core: &Core, wires: &mut Wires) {
        if self.fetched <= self.bits / 8 {
            self.sending = core.fetch(self.fetched, 1, wires)[0];
            self.fetched += 1;
        }
        self.level = self.sending << (self.bits % 8) & 0x80 != 0;
    }

    /// How many bits are kept.
    fn limit(core: &Core) -> usize {
        match core.registers.has(DMA_CONF, RX_EOF_EN) {
            true => core.registers.field(MS_DLEN, DATA_BITLEN) as usize + 1,
            false => usize::MAX,
        }
    }

    fn sample(&mut self, core: &mut Core, wires: &mut Wires) {
        let index = self.bits / 8;
        self.receiving |= u8::from(wires.matrix.input(signal::FSPID)) << (7 - self.bits % 8);
        self.bits += 1;
        let last = self.bits == Self::limit(core);
        if last || self.bits.is_multiple_of(8) && self.bits < Self::limit(core) {
            core.store(
                index,
                &mut [std::mem::take(&mut self.receiving)],
                last,
                wires,
            );
        }
    }

    fn finish(&mut self, core: &mut Core, wires: &mut Wires) {
        if self.bits < Self::limit(core) {
            let rest = usize::from(!self.bits.is_multiple_of(8));
            core.store(self.bits / 8, &mut [self.receiving][..rest], true, wires);
        }
        core.registers[SLAVE1] = DATA_BITLEN.with(self.bits as u32);
        core.finish();
    }
}
