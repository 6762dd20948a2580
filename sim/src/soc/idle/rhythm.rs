//! Finds the period of a loop from the times at which it comes back to one access.

/// Visits to let pass after a try that failed, or found the end near.
const MIN_BACKOFF: u32 = 8;
const MAX_BACKOFF: u32 = 1 << 10;

#[derive(Clone, Copy, Debug, Default)]
pub struct Backoff {
    left: u32,
    /// After the last try, if that failed.
    length: u32,
}

impl Backoff {
    #[inline(always)]
    fn has_passed(&mut self) -> bool {
        self.left = self.left.saturating_sub(1);
        self.left == 0
    }

    /// `None` for a try that failed, or else whether the loop is about to end.
    pub fn follow(&mut self, is_ending: Option<bool>) {
        (self.left, self.length) = match is_ending {
            Some(true) => (MIN_BACKOFF, 0),
            Some(false) => (0, 0),
            None => [(2 * self.length).clamp(MIN_BACKOFF, MAX_BACKOFF); 2].into(),
        };
    }

    /// The loop has been entered anew.
    #[inline(always)]
    fn restart(&mut self) {
        self.left = self.left.min(self.length);
    }
}

/// An access may be in an inner loop, whose visits are evenly spaced. If a longer gap comes again
/// and again, there is an outer loop around that.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rhythm {
    pub key: u32,
    epoch: u32,
    gap: u64,
    /// The longest gap since the last disturbance, and the cycle at which it last ended.
    longest: (u64, u64),
    /// That gap and the outer loop's period, as last seen.
    outer: (u64, u64),
    /// For the inner loop and the outer one.
    pub backoffs: [Backoff; 2],
}

impl Rhythm {
    pub fn new(key: u32) -> Self {
        Self {
            key,
            ..Self::default()
        }
    }

    /// Notes a visit that nothing has disturbed since the one before. If a try is due, returns the
    /// period, and the index of its backoff.
    #[inline(always)]
    pub fn visit(&mut self, cycle: u64, gap: u64, epoch: u32) -> Option<(u64, usize)> {
        let before = std::mem::replace(&mut self.gap, gap);
        if std::mem::replace(&mut self.epoch, epoch) != epoch {
            self.longest = (0, 0);
            self.backoffs.iter_mut().for_each(Backoff::restart);
        }
        if gap == before {
            return self.backoffs[0].has_passed().then_some((gap, 0));
        }
        self.backoffs[0].restart();
        if gap < before || gap < self.longest.0 {
            return None;
        }
        let (longest, ended) = std::mem::replace(&mut self.longest, (gap, cycle));
        let outer = (
            gap,
            if gap == longest {
                cycle - ended
            } else {
                self.outer.1
            },
        );
        let is_steady = self.outer == outer;
        if gap == longest {
            self.outer = outer;
        }
        (is_steady && self.backoffs[1].has_passed()).then_some((outer.1, 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_an_inner_loop_and_the_one_around_it() {
        let (mut rhythm, mut cycle) = (Rhythm::new(0), 0);
        let mut round = |epoch| {
            [5, 5, 5, 40].map(|gap| {
                cycle += gap;
                rhythm.visit(cycle, gap, epoch).map(|(period, _)| period)
            })
        };
        assert_eq!([round(1)[3], round(1)[3]], [None; 2]);
        for epoch in [1, 2] {
            assert_eq!(round(epoch), [None, Some(5), Some(5), Some(55)]);
        }
    }
}
