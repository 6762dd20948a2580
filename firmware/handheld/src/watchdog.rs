//! Restarts the chip if the app, or the panel that it waits for, stops answering.

use embassy_time::{Duration, Instant};
use esp_hal::peripherals::TIMG1;
use esp_hal::timer::timg::{MwdtStage, TimerGroup, Wdt};

pub struct Watchdog(Wdt<TIMG1<'static>>);

impl Watchdog {
    const BITE_SECONDS: u64 = 8;

    pub fn start(timers: TIMG1<'static>) -> Self {
        let mut watchdog = TimerGroup::new(timers).wdt;
        let timeout = esp_hal::time::Duration::from_secs(Self::BITE_SECONDS);
        watchdog.set_timeout(MwdtStage::Stage0, timeout);
        watchdog.enable();
        Self(watchdog)
    }

    /// Gives the time by which to feed it again.
    pub fn feed(&mut self) -> Instant {
        self.0.feed();
        Instant::now() + Duration::from_secs(Self::BITE_SECONDS / 2)
    }
}
