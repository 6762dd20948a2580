//! What travels by radio: the medium that boards share, and the protocols on it.

pub mod ble;
mod capture;
pub mod medium;
pub mod wifi;

use crate::time::Time;
pub use capture::Capture;

/// In dBm, unless a test sets another.
pub const USUAL_SIGNAL: i8 = -50;
/// The weakest that a chip receives, in dBm.
pub const WEAKEST_SIGNAL: i8 = -95;

/// What became of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sent {
    Acknowledged,
    #[default]
    Unanswered,
    /// It is on its way to other boards, whose acknowledgement would come as a frame by this time.
    Until(Time),
}
