//! Finds the callers of the running function, by following frame pointers.

use super::memory::{self, Memory};
use crate::cpu::{Memory as _, Snapshot};

const MAX_FRAMES: usize = 16;
/// This far before a return address is within the call, whichever length that has.
const INTO_CALL: u32 = 2;

/// The program counter, then an address within each call that led there.
pub fn walk(hart: &Snapshot, memory: &Memory) -> Vec<u32> {
    let mut frame = hart.frame_pointer();
    let chain = std::iter::from_fn(|| {
        let caller = memory.load::<4>(frame.checked_sub(4)?)?;
        let outer = memory.load::<4>(frame.checked_sub(8)?)?;
        frame = if outer > frame { outer } else { 0 };
        memory::is_code(caller).then_some(caller)
    });
    let mut returns: Vec<u32> = chain.take(MAX_FRAMES).collect();
    // The ROM keeps no frame pointer, nor does most C code; `ra` is then the best guess.
    let has_frame = !returns.is_empty() && !memory::is_rom(hart.pc);
    if !has_frame && memory::is_code(hart.return_address()) {
        returns.insert(0, hart.return_address());
    }
    let calls = returns.into_iter().map(|address| address - INTO_CALL);
    std::iter::once(hart.pc).chain(calls).collect()
}
