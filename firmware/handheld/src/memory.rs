//! How much of the heap and of the main thread's stack has never been used.
//!
//! The stack is painted at start-up, and whatever still has the paint has not been reached.
#![expect(unsafe_code, reason = "the unused stack belongs to no Rust object")]

use esp_println::println;

const PAINT: u32 = 0x5afe_57ac;
/// The lowest bytes of the stack hold esp-hal's overflow guard, which must not be touched.
const GUARD_BYTES: usize = 256;
/// Room for what `paint_stack` itself keeps below its local variable.
const FRAME_BYTES: usize = 256;

unsafe extern "C" {
    /// The linker's name for the stack's lowest address.
    static mut _stack_end: u32;
    static _stack_start: u32;
}

/// The stack's words from the bottom up to `end`.
fn words_below(end: usize) -> impl Iterator<Item = *mut u32> {
    let bottom = (&raw mut _stack_end).wrapping_byte_add(GUARD_BYTES);
    let count = (end - bottom.addr()) / size_of::<u32>();
    (0..count).map(move |index| bottom.wrapping_add(index))
}

/// Call it first, before any interrupt is enabled.
#[inline(never)]
pub fn paint_stack() {
    let local = 0_u32;
    let here = core::hint::black_box(&raw const local).addr();
    for word in words_below(here - FRAME_BYTES) {
        // SAFETY: the word is aligned, in the stack, and below every live frame.
        unsafe { word.write_volatile(PAINT) };
    }
}

pub fn report() {
    let heap = esp_alloc::HEAP.stats();
    let heap = (heap.size - heap.max_usage) / 1024;
    let painted = words_below((&raw const _stack_start).addr()).take_while(|word| {
        // SAFETY: the word is aligned and was painted, since reading stops at the first change.
        unsafe { word.read_volatile() == PAINT }
    });
    let stack = painted.count() * size_of::<u32>() / 1024;
    println!("memory: {heap} KB of heap and {stack} KB of stack never used");
}
