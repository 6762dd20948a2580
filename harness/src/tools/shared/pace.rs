//! Keeps virtual time in step with the wall clock, as far as the host can.

use std::time::{Duration, Instant};

/// A host that falls further behind runs slower, rather than hurrying afterwards.
const MAX_DEBT: Duration = Duration::from_millis(100);
const MEASURING: Duration = Duration::from_secs(1);
const MIN_SPEED: f64 = 0.01;
const MAX_SPEED: f64 = 1000.0;
const CLOSE_ENOUGH: f64 = 0.85;

pub struct Pace {
    pub is_paused: bool,
    /// With none, as fast as the host can.
    speed: Option<f64>,
    /// Virtual time that is due, as of that instant.
    owed: (Duration, Instant),
    /// Since that instant: the virtual time that was asked for, and that passed.
    tally: (Instant, Duration, Duration),
    /// The speed over the last second, and whether that was less than asked for.
    pub measured: Option<(f64, bool)>,
}

impl Pace {
    pub fn new(wall: Instant) -> Self {
        Self {
            is_paused: false,
            speed: Some(1.0),
            owed: (Duration::ZERO, wall),
            tally: (wall, Duration::ZERO, Duration::ZERO),
            measured: None,
        }
    }

    pub fn speed(&self) -> Option<f64> {
        self.speed
    }

    pub fn set_speed(&mut self, speed: Option<f64>) {
        self.speed = speed.map(|speed| speed.clamp(MIN_SPEED, MAX_SPEED));
        self.measured = None;
    }

    /// Whether `slice` is to be run now. While the player `is_pressing`, time goes no faster than
    /// theirs, or every click would be a long press.
    pub fn grant(&mut self, wall: Instant, slice: Duration, is_pressing: bool) -> bool {
        let speed = match self.speed {
            _ if self.is_paused => Some(0.0),
            speed if is_pressing => Some(speed.unwrap_or(1.0).min(1.0)),
            speed => speed,
        };
        let earned = (wall - self.owed.1).mul_f64(speed.unwrap_or(0.0));
        let most = MAX_DEBT.mul_f64(speed.unwrap_or(0.0)).max(slice);
        let owed = (self.owed.0 + earned).min(most);
        let is_granted = !self.is_paused && (speed.is_none() || owed >= slice);
        let run = if is_granted { slice } else { Duration::ZERO };
        self.owed = (owed.saturating_sub(run), wall);
        let (since, asked, passed) = self.tally;
        self.tally = (since, asked + earned, passed + run);
        if wall - since >= MEASURING {
            let is_behind = passed + slice < (asked + earned).mul_f64(CLOSE_ENOUGH);
            let measured = (passed.div_duration_f64(wall - since), is_behind);
            self.measured = Some(measured).filter(|_| !self.is_paused);
            self.tally = (wall, Duration::ZERO, run);
        }
        is_granted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLICE: Duration = Duration::from_millis(10);

    /// Two seconds on a host that takes `cost` for a slice: tenths of a second run, and its excuse.
    fn run(speed: Option<f64>, cost_ms: u64, is_pressing: bool) -> (u32, bool) {
        let began = Instant::now();
        let (mut pace, mut wall, mut slices) = (Pace::new(began), began, 0);
        pace.set_speed(speed);
        while wall - began <= Duration::from_secs(2) {
            let is_granted = pace.grant(wall, SLICE, is_pressing);
            slices += u32::from(is_granted);
            wall += Duration::from_millis(if is_granted { cost_ms } else { 1 });
        }
        ((slices + 5) / 10, pace.measured.unwrap().1)
    }

    #[test]
    fn time_follows_the_speed_until_the_host_cannot_and_then_says_so() {
        assert_eq!(run(Some(1.0), 2, false), (20, false));
        assert_eq!(run(Some(4.0), 2, false), (80, false));
        assert_eq!(run(None, 2, false), (100, false));
        assert_eq!(run(Some(1.0), 20, false), (10, true));
    }

    #[test]
    fn a_press_lasts_no_longer_than_the_players() {
        assert_eq!(run(Some(4.0), 2, true), (20, false));
        assert_eq!(run(None, 2, true), (20, false));
    }
}
