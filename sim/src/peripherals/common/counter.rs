//! A counter that is worked out from the time, and so needs no ticking.

use shakedown_cpu::Clock;

use crate::time::Time;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counter {
    /// The count at `since`.
    base: u64,
    since: Time,
    /// `None` while it stands still.
    tick: Option<Time>,
}

impl Counter {
    pub fn count(&self, now: Time) -> u64 {
        self.base + self.tick.map_or(0, |tick| (now - self.since).ticks(tick))
    }

    /// How it stands, and will go on.
    pub fn at(&self, now: Time) -> Clock {
        Clock {
            count: self.count(now),
            mask: u64::MAX,
            counts_down: false,
            tick: self.tick.map(|tick| tick.0),
            phase: self.tick.map_or(0, |tick| (now - self.since).0 % tick.0),
        }
    }

    pub fn load(&mut self, count: u64, now: Time) {
        (self.base, self.since) = (count, now);
    }

    #[inline]
    pub fn tick(&self) -> Option<Time> {
        self.tick
    }

    pub fn set_tick(&mut self, tick: Option<Time>, now: Time) {
        if tick != self.tick {
            self.load(self.count(now), now);
            self.tick = tick;
        }
    }

    /// When the count is first at least `target`; this may lie in the past.
    pub fn reaches(&self, target: u64) -> Time {
        match (target.saturating_sub(self.base), self.tick) {
            (0, _) => self.since,
            (ticks, Some(tick)) => self.since + tick * ticks,
            (_, None) => Time::NEVER,
        }
    }
}
