//! The most that a diagram or a firmware may have. Anything larger is refused.

/// Levels of lists and objects inside one another.
pub const NESTING: usize = 64;
/// Parts in a diagram.
pub const PARTS: usize = 2000;
/// Connections in a diagram.
pub const CONNECTIONS: usize = 10_000;
/// Bytes of a firmware's file. An ELF's debug information takes most of them.
pub const IMAGE_FILE: usize = 512 << 20;
/// Bytes of flash: all that the chip can address.
pub const FLASH: usize = 16 << 20;
/// Bytes of a custom chip's memory, and of its `.wasm` file.
pub const CHIP_MEMORY: usize = 64 << 20;
/// Instructions of a custom chip within a virtual millisecond.
pub const CHIP_INSTRUCTIONS: usize = 100_000_000;
/// Pins of a custom chip, and its controls.
pub const CHIP_PINS: usize = 256;
/// Pixels along a side of a custom chip's display.
pub const CHIP_DISPLAY_SIDE: usize = 2048;
