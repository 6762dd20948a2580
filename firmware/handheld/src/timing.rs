//! The longest that anything has taken to reach the panel, since power-on.

use core::cell::Cell;

use embassy_sync::blocking_mutex::CriticalSectionMutex;
use embassy_time::{Duration, Instant};

/// Why the screen is changing, and since when.
#[derive(Clone, Copy)]
pub enum Cause {
    /// The first screen, which waits for the panel to wake.
    Start,
    Key(Instant),
    /// A timer, a reply or a setting. A key that comes meanwhile may have to wait for it.
    Other(Instant),
}

type Longest = CriticalSectionMutex<Cell<Duration>>;

static KEY: Longest = Longest::new(Cell::new(Duration::MIN));
static OTHER: Longest = Longest::new(Cell::new(Duration::MIN));

impl Cause {
    /// Call it whenever pixels that it changed have gone to the panel.
    pub fn shown(self) {
        let (longest, since) = match self {
            Self::Start => return,
            Self::Key(since) => (&KEY, since),
            Self::Other(since) => (&OTHER, since),
        };
        longest.lock(|longest| longest.update(|longest| longest.max(since.elapsed())));
    }
}

#[cfg(feature = "probe")]
pub fn report() {
    let [key, other] = [&KEY, &OTHER].map(|time| time.lock(Cell::get).as_micros().div_ceil(1000));
    esp_println::println!(
        "screen: at most {key} ms after a key and {other} ms after anything else"
    );
}
