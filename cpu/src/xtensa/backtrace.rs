//! Finds the callers of the running function, by the register windows. A frame that is not live has
//! its `a0` and `a1` on the stack, below the frame of the function that it has called.

use super::exceptions::LEVEL_2_VECTOR;
use super::registers::{CALLINC, EPC1, PS, VECBASE};
use super::status::{CALL_INCREMENT, EXCM, OWB};
use super::windows::{self, GROUPS, INCREMENT};
use crate::bits::bit;
use crate::core::Snapshot;
use crate::jit::ir::Slots;
use crate::memory::GuestMemory;

const MAX_FRAMES: usize = 16;
const CALL_LENGTH: u32 = 3;
/// The first byte of `entry`.
const ENTRY: u32 = 0x36;
/// How far below its callee's stack pointer a frame is spilled.
const SAVE_AREA: u32 = 16;

/// What a backtrace needs of a [`Processor`](super::Processor). In the handler of a window exception,
/// it is of the program that has caused that.
#[derive(Clone, Debug, PartialEq)]
pub struct Registers {
    pc: u32,
    file: [u32; 4 * GROUPS as usize],
    window_base: u32,
    window_start: u32,
    call_increment: u32,
}

impl Default for Registers {
    fn default() -> Self {
        Self::new(0, &Slots::default())
    }
}

struct Frame {
    return_address: u32,
    stack_pointer: u32,
    /// If it is live, how many groups below the window its registers start.
    depth: Option<u32>,
}

impl Registers {
    #[inline]
    pub(super) fn new(pc: u32, slots: &Slots) -> Self {
        let is_in_vector = pc.wrapping_sub(slots[VECBASE]) < LEVEL_2_VECTOR;
        let (pc, window_base) = match is_in_vector && slots[PS] & EXCM != 0 {
            true => (slots[EPC1], OWB.of(slots[PS])),
            false => (pc, windows::base(slots)),
        };
        Self {
            pc,
            file: windows::register_file(slots),
            window_base,
            window_start: windows::start(slots),
            call_increment: CALL_INCREMENT.of(slots[CALLINC]),
        }
    }

    fn group_at(&self, depth: u32) -> u32 {
        self.window_base.wrapping_sub(depth) % GROUPS
    }

    fn live_frame(&self, depth: u32) -> Frame {
        let first = 4 * self.group_at(depth) as usize;
        Frame {
            return_address: self.file[first],
            stack_pointer: self.file[first + 1],
            depth: Some(depth),
        }
    }

    fn caller(&self, frame: &Frame, memory: &GuestMemory) -> Option<Frame> {
        let increment = Some(INCREMENT.of(frame.return_address)).filter(|&it| it != 0)?;
        if let Some(depth) = frame.depth.map(|depth| depth + increment)
            && depth < GROUPS
            && self.window_start & bit(self.group_at(depth)) != 0
        {
            return Some(self.live_frame(depth));
        }
        let saved = frame.stack_pointer.checked_sub(SAVE_AREA)?;
        Some(Frame {
            return_address: memory.load(saved, 4)?,
            stack_pointer: memory
                .load(saved + 4, 4)
                .filter(|&it| it > frame.stack_pointer)?,
            depth: None,
        })
    }
}

impl Snapshot for Registers {
    fn backtrace(&self, memory: &GuestMemory) -> Vec<u32> {
        let pc = self.pc;
        // Before its `entry`, a function still has its caller's window.
        let is_entering = memory.fetch(pc, 1) == Some(ENTRY);
        let latest = is_entering.then(|| self.live_frame(GROUPS - self.call_increment));
        let frames = std::iter::successors(Some(self.live_frame(0)), |it| self.caller(it, memory));
        let calls = latest.into_iter().chain(frames).map_while(|frame| {
            let address = frame.return_address & !INCREMENT.mask() | pc & INCREMENT.mask();
            let is_code = frame.return_address != 0 && memory.is_return_address(address);
            is_code.then(|| address.wrapping_sub(CALL_LENGTH))
        });
        std::iter::once(pc).chain(calls.take(MAX_FRAMES)).collect()
    }

    fn callers_at_entry(&self, memory: &GuestMemory) -> Vec<u32> {
        self.backtrace(memory).split_off(1)
    }
}
