//! Translates hot code for the host, and runs it. It knows no guest's instruction set, only the
//! [`ir`] that guests lower to. Host code does the common case of an instruction, and for anything
//! else exits just before it, to the guest's interpreter.
//!
//! What a translation does depends only on its IR and on the layout of guest memory. It is never
//! patched: it finds other translations through its core's own dispatch table. So any core that has
//! the same IR at the same addresses can use it, on any thread, and its pages never become writable
//! again.

mod address_map;
mod backend;
mod blocks;
mod builder;
mod checks;
mod code_cache;
mod emit;
pub mod ir;
mod native;
mod region;
mod sampler;
#[cfg(test)]
mod tests;
mod translator;
mod versions;

pub use address_map::AddressSet;
pub use backend::{Convention, HAS_BACKEND};
pub use code_cache::CodeCache;
pub use translator::Translator;
