//! The low-power system, which stays on in sleep and through most resets. Its blocks do the work of
//! the other chips' RTC_CNTL, and it has a core of its own.

mod always_on;
mod brown_out;
mod clocks;
mod core;
mod io;
mod peri;
mod pmu;
mod timer;
mod watchdog;

pub use self::core::LpCore;
pub use always_on::AlwaysOn;
pub use brown_out::BrownOutDetector;
pub use clocks::Clocks;
pub use io::Io;
pub use peri::Peri;
pub use pmu::Pmu;
pub use timer::Timer;
pub use watchdog::Watchdog;

use crate::interconnect::Context;
use crate::peripherals::common::RC_SLOW;
use crate::time::Time;

/// For a block whose first peer is the low-power core: something may wake that, or interrupt it.
pub fn alert_core(cx: &mut Context) {
    cx.request_peer_update(0);
}

/// For a block to which [`Clocks`] gives the slow clock.
fn slow_period(cx: &Context) -> Time {
    cx.function_clock_or(RC_SLOW)
}
