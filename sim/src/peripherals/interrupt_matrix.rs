//! The interrupt matrix of the chips with Xtensa cores: for each core, it joins every source to one
//! of the lines. Priorities and masks are the cores' own.

use shakedown_cpu::xtensa::EXTERNAL_LINES;

use super::common::word_index;
use crate::bits::{Field, bit};
use crate::interconnect::{
    Context, Interface, InterruptController, Lines, MAX_CORES, Peripheral, Reset, Sources,
    Unmodelled, raised,
};

const LINE: Field = Field(4, 0);
/// That of a timer, which no source can drive.
const LINE_AT_RESET: u8 = 16;

#[derive(Clone, Copy, Debug)]
pub struct MatrixLayout {
    pub sources: u32,
    /// For each core, the offset of the first source's `MAP`, and of the first `INTR_STATUS`.
    pub maps: [u32; MAX_CORES],
    pub statuses: [u32; MAX_CORES],
    /// Each source that means something else to the second core, and the number beyond all others
    /// by which that is raised.
    pub second_core_sources: &'static [(u32, u32)],
}

#[derive(Clone, Debug)]
pub struct InterruptMatrix {
    layout: MatrixLayout,
    line_of: [[u8; Sources::BITS as usize]; MAX_CORES],
    sources: [Sources; MAX_CORES],
}

/// The core in whose array of `words` an offset lies, and its index there.
fn locate(offset: u32, arrays: [u32; MAX_CORES], words: u32) -> Result<(usize, usize), Unmodelled> {
    let holds = |&first: &u32| (first..first + 4 * words).contains(&offset);
    let core = arrays.iter().position(holds).ok_or(Unmodelled)?;
    Ok((core, word_index(offset, arrays[core])))
}

impl InterruptMatrix {
    pub fn new(layout: MatrixLayout) -> Self {
        Self {
            layout,
            line_of: [[LINE_AT_RESET; _]; _],
            sources: [0; _],
        }
    }
}

impl Peripheral for InterruptMatrix {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        let layout = &self.layout;
        if let Ok((core, source)) = locate(offset, layout.maps, layout.sources) {
            return Ok(self.line_of[core][source].into());
        }
        let (core, word) = locate(offset, layout.statuses, layout.sources.div_ceil(32))?;
        Ok((self.sources[core] >> (32 * word)) as u32)
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        let (core, source) = locate(offset, self.layout.maps, self.layout.sources)?;
        self.line_of[core][source] = LINE.of(value) as u8;
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::new(self.layout);
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        Some(Interface::Interrupts(self))
    }
}

impl InterruptController for InterruptMatrix {
    fn route(&mut self, sources: Sources) -> Lines {
        self.sources = [sources & ((1 << self.layout.sources) - 1); _];
        for &(source, raised_by) in self.layout.second_core_sources {
            self.sources[1] &= !(1 << source);
            self.sources[1] |= (sources >> raised_by & 1) << source;
        }
        std::array::from_fn(|core| {
            let (line_of, sources) = (&self.line_of[core], self.sources[core]);
            raised(sources).fold(0, |lines, source| lines | bit(line_of[source].into()))
                & EXTERNAL_LINES
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::BlockRig;

    #[test]
    fn each_core_has_its_own_map_and_no_source_reaches_an_internal_line() {
        let mut rig = BlockRig::new(InterruptMatrix::new(MatrixLayout {
            sources: 99,
            maps: [0, 0x800],
            statuses: [0x18c, 0x98c],
            second_core_sources: &[],
        }));
        for (offset, line) in [
            (4 * 96, 3),
            (0x800 + 4 * 96, 23),
            (4 * 2, 6),
            (0x800 + 4 * 2, 1),
        ] {
            rig.write(offset, line);
        }
        let lines = rig.block.route(1 << 96 | 1 << 5 | 1 << 2);
        assert_eq!(lines, [bit(3), bit(23) | bit(1)]);
        assert_eq!([0x18c, 0x198, 0x998].map(|at| rig.read(at)), [0x24, 1, 1]);
    }
}
