//! The instructions at which host code has lately left. They are few, so that the host's cache
//! keeps them, where it would not keep the interpreter's blocks.

use crate::decode::Op;

const COUNT: usize = 512;
/// No instruction is at an odd address.
const VACANT: (u32, (Op, u32)) = (1, (Op::ILLEGAL, 0));

/// By address: the instruction, and the address after it.
#[derive(Clone)]
pub struct Stops(Box<[(u32, (Op, u32)); COUNT]>);

impl Default for Stops {
    fn default() -> Self {
        Self(Box::new([VACANT; COUNT]))
    }
}

#[inline(always)]
fn index(pc: u32) -> usize {
    (pc >> 1 ^ pc >> 10) as usize % COUNT
}

impl Stops {
    pub fn clear(&mut self) {
        self.0.fill(VACANT);
    }

    #[inline]
    pub fn add(&mut self, pc: u32, stop: (Op, u32)) {
        self.0[index(pc)] = (pc, stop);
    }

    #[inline(always)]
    pub fn find(&self, pc: u32) -> Option<(Op, u32)> {
        let (at, stop) = self.0[index(pc)];
        (at == pc).then_some(stop)
    }
}
