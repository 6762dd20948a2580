//! The first seven bits of a byte that an I2C master writes. A target only shifts them in, so where
//! nothing else is on the lines they need no edges. The last bit and the answer keep theirs.

use super::{Circuit, Drive, Level};

impl Circuit {
    /// Whether the pads of SCL and SDA are pulled up, and have only targets that await a byte.
    pub fn takes_i2c_burst(&mut self, pads: [usize; 2]) -> bool {
        let nets = pads.map(|pad| self.nets.net_of(pad));
        for pad in pads {
            if self.nets.signal_with(pad, Drive::Open).level != Level::High {
                return false;
            }
            for &terminal in self.nets.terminals(self.nets.net_of(pad)) {
                let is_target = self.owners[terminal].is_some_and(|index| {
                    let mounted = &mut self.parts[index];
                    mounted.part.i2c_target().is_some_and(|target| {
                        let ends = target.pins().map(|pin| mounted.terminals.start + pin);
                        target.awaits_byte()
                            && ends.contains(&terminal)
                            && ends.map(|end| self.nets.net_of(end)) == nets
                    })
                });
                if !(terminal == pad || is_target || self.nets.is_pull_resistor(terminal)) {
                    return false;
                }
            }
        }
        true
    }

    /// For lines that [take it](Self::takes_i2c_burst).
    pub fn send_i2c_burst(&mut self, scl: usize, byte: u8) {
        for &terminal in self.nets.terminals(self.nets.net_of(scl)) {
            let owner = self.owners[terminal].map(|index| &mut self.parts[index].part);
            if let Some(target) = owner.and_then(|part| part.i2c_target()) {
                target.take_first_bits(byte);
            }
        }
    }
}
