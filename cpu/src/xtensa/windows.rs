//! The register windows. `WINDOWBASE` and `WINDOWSTART` count in groups of four registers.

use super::registers::{CALLINC, FRAMES, PS, UNAVAILABLE, a, needs};
use super::status::{self, BASE, CALL_INCREMENT, OWB};
use crate::bits::{Field, bit, when};
use crate::jit::ir::{BankIndex, Slot, Slots};

/// In a return address: by how many groups the call has rotated the window.
pub const INCREMENT: Field = Field(31, 30);
pub const GROUPS: u32 = 16;
/// In [`FRAMES`]: the window's own frame. A product with this is in both halves.
pub const OWN_FRAME: u32 = bit(GROUPS) | 1;
/// In [`FRAMES`]: where the caller's frame may start.
pub const CALLERS: u32 = Field(15, 13).mask();

/// `WINDOWBASE`.
#[inline(always)]
pub fn base(slots: &Slots) -> u32 {
    BASE.of(slots[UNAVAILABLE])
}

/// The row of the bank for the group that is this far above `WINDOWBASE`.
#[inline(always)]
pub fn row(group: u32) -> BankIndex {
    BankIndex {
        base: UNAVAILABLE,
        offset: (group % GROUPS) as u8,
    }
}

#[inline(always)]
fn copy_row(slots: &mut Slots, to: Slot, from: Slot) {
    let from = usize::from(from.0);
    (slots.0).copy_within(from..from + usize::from(Slot::ROW_LENGTH), to.0.into());
}

/// `ar0` to `ar63`.
#[inline]
pub fn register_file(slots: &Slots) -> [u32; 4 * GROUPS as usize] {
    let mut all = std::array::from_fn(|number| slots[Slot(Slot::BANK.start).plus(number as u32)]);
    for group in 0..4 {
        let rows = all.as_chunks_mut().0;
        rows[((base(slots) + group) % GROUPS) as usize] = a(4 * group).row().map(|it| slots[it]);
    }
    all
}

#[inline]
pub fn rotate(slots: &mut Slots, by: u32) {
    for group in 0..4 {
        copy_row(slots, row(group).resolve(slots[UNAVAILABLE]), a(4 * group));
    }
    slots[UNAVAILABLE] = slots[UNAVAILABLE].wrapping_add(by << BankIndex::SHIFT);
    slots[FRAMES] = slots[FRAMES].rotate_right(by);
    for group in 0..4 {
        copy_row(slots, a(4 * group), row(group).resolve(slots[UNAVAILABLE]));
    }
    status::update_availability(slots);
}

/// Where one of `ar0` to `ar63` is now.
pub fn slot_of(slots: &Slots, number: u32) -> Slot {
    match number.wrapping_sub(4 * base(slots)) % (4 * GROUPS) {
        in_window @ 0..16 => a(in_window),
        _ => Slot(Slot::BANK.start).plus(number % (4 * GROUPS)),
    }
}

/// `WINDOWSTART`.
pub fn start(slots: &Slots) -> u32 {
    (slots[FRAMES] as u16).rotate_left(base(slots)).into()
}

pub fn set_start(slots: &mut Slots, value: u32) {
    slots[FRAMES] = (u32::from(value as u16) * OWN_FRAME).rotate_right(base(slots));
    status::update_availability(slots);
}

/// `entry`, unless the window would overflow.
#[inline]
pub fn enter(slots: &mut Slots, pointer: Slot, frame_size: u32) -> Option<()> {
    let increment = CALL_INCREMENT.of(slots[CALLINC]);
    (slots[UNAVAILABLE] & needs::register(4 * increment) == 0).then_some(())?;
    slots[pointer.plus(4 * increment)] = slots[pointer].wrapping_sub(frame_size);
    slots[FRAMES] |= OWN_FRAME << increment;
    rotate(slots, increment);
    Some(())
}

/// How many groups below the nearest live frame starts, if it can be the caller's.
#[inline]
pub fn distance_to_caller(slots: &Slots) -> Option<u32> {
    Some(GROUPS - (slots[FRAMES] & CALLERS).checked_ilog2()?)
}

/// `retw`, unless the caller's frame is not live. Returns the low bits of where it goes.
#[inline]
pub fn leave(slots: &mut Slots) -> Option<u32> {
    let address = slots[a(0)];
    let increment = distance_to_caller(slots).filter(|&it| it == INCREMENT.of(address))?;
    slots[FRAMES] &= !OWN_FRAME;
    slots[CALLINC] = CALL_INCREMENT.with(increment);
    rotate(slots, increment.wrapping_neg());
    Some(address & !INCREMENT.mask())
}

/// Rotates to a frame that a handler is to spill or to fill.
pub fn rotate_for_handler(slots: &mut Slots, by: u32) {
    status::write_field(slots, OWB, base(slots));
    rotate(slots, by);
}

/// Rotates back from there, and notes whether that frame is now live.
pub fn rotate_back(slots: &mut Slots, is_live: bool) {
    slots[FRAMES] = slots[FRAMES] & !OWN_FRAME | when(is_live, OWN_FRAME);
    rotate(slots, OWB.of(slots[PS]).wrapping_sub(base(slots)));
}
