//! What a chip says of its devices, for as long as nothing happens.

/// `None` rules a skip out.
pub trait Predictor {
    /// How long a cycle takes, in the unit of the clocks.
    fn cycle(&self) -> u64;
    fn clock(&self, source: ClockSource) -> Option<Clock>;
    /// A register that is no clock, and that reading does not change.
    fn load(&self, address: u32, size: u32) -> Option<u32>;
    /// Of a word.
    fn store(&self, address: u32, value: u32) -> Option<Effect>;
    fn last_latch(&self) -> Option<LatchStore>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClockSource {
    SystemRegister(u32),
    /// It shows the low word as it runs.
    Register(u32),
    /// A store of this value to this address copies it.
    Latch(u32, u32),
}

/// All that a store does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Nothing,
    /// The register reads as that value from now on.
    Kept,
    /// It copies a count into the words at these addresses, and then holds up the core.
    Latch {
        low: u32,
        high: u32,
        cycles: u64,
    },
}

/// A store with [`Effect::Latch`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LatchStore {
    pub address: u32,
    pub value: u32,
    /// Since it took the count.
    pub cycles_ago: u64,
}

/// A count that goes by one at each tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    pub count: u64,
    /// The bits that it has.
    pub mask: u64,
    pub counts_down: bool,
    /// `None` while it stands still.
    pub tick: Option<u64>,
    /// The time since the last tick.
    pub phase: u64,
}

impl Clock {
    /// How far it is from the present count after this time, which may be negative.
    #[inline(always)]
    pub(super) fn moves_in(&self, time: i64) -> i64 {
        let ticks = |tick| (self.phase as i64 + time).div_euclid(tick as i64);
        self.directed(self.tick.map_or(0, ticks))
    }

    /// The least and the most that it moves in this time, whatever its phase.
    pub(super) fn may_move_in(&self, time: i64) -> (i64, i64) {
        let time = self.directed(time);
        self.tick.map_or((0, 0), |tick| {
            let tick = tick as i64;
            (time.div_euclid(tick), (time + tick - 1).div_euclid(tick))
        })
    }

    #[inline(always)]
    pub(super) fn after(&self, moved: i64) -> u64 {
        self.count.wrapping_add_signed(moved) & self.mask
    }

    /// Whether it goes up by one in each cycle.
    #[inline(always)]
    pub(super) fn counts_cycles(&self, cycle: u64) -> bool {
        self.tick == Some(cycle) && !self.counts_down
    }

    #[inline(always)]
    fn directed(&self, ticks: i64) -> i64 {
        if self.counts_down { -ticks } else { ticks }
    }
}
