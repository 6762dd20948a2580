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
