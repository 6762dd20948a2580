//! What several commands use.

mod pace;
mod ports;
mod preview;
mod progress;
pub mod results;
mod shard;
mod stdin;
mod suite;

pub use pace::Pace;
pub use ports::UnitPorts;
pub use preview::{Preview, displays};
pub use progress::{Bars, flashed};
pub use shard::Shard;
pub use stdin::Stdin;
pub use suite::{Location, Suite, folder_of_project};

/// What standard output carries.
#[derive(Clone, Copy, Default)]
pub enum Format {
    #[default]
    Text,
    Json,
}
