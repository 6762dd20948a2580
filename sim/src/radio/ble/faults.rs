//! What keeps packets from a chip.

use crate::radio::USUAL_SIGNAL;
use crate::random::Random;

#[derive(Clone)]
pub struct Faults {
    /// Of all that the chip sends and receives, in dBm.
    pub signal: i8,
    /// Of the packets that the chip would receive: so many of the next, and then this share.
    pub to_miss: u32,
    pub loss: f64,
    random: Random,
}

impl Faults {
    pub fn new(random: Random) -> Self {
        Self {
            signal: USUAL_SIGNAL,
            to_miss: 0,
            loss: 0.0,
            random,
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.random.clone());
    }

    pub fn takes_packet(&mut self) -> bool {
        let is_counted = self.to_miss > 0;
        self.to_miss -= u32::from(is_counted);
        is_counted || self.loss > 0.0 && self.random.chance(self.loss)
    }
}
