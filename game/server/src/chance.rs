//! The one source of chance: the system's, or a seed.

use battleship_rules::Rng;

use crate::error::Result;

/// With a seed, each answer depends on the seed and a label alone, not on what was asked before.
pub struct Chance(Option<Rng>);

impl Chance {
    pub fn new(seed: Option<u64>) -> Self {
        Self(seed.map(Rng::new))
    }

    /// A generator to deal fleets from.
    pub fn rng(&self, label: &str) -> Result<Rng> {
        Ok(Rng::new(self.number("fleet", label)?))
    }

    /// 128 bits, as hexadecimal digits.
    pub fn token(&self, label: &str) -> Result<String> {
        let (high, low) = (
            self.number("token high", label)?,
            self.number("token low", label)?,
        );
        Ok(format!("{high:016x}{low:016x}"))
    }

    fn number(&self, purpose: &str, label: &str) -> Result<u64> {
        match &self.0 {
            Some(seed) => Ok(seed
                .keyed(purpose.as_bytes())
                .keyed(label.as_bytes())
                .next_u64()),
            None => Ok(getrandom::u64().map_err(anyhow::Error::from)?),
        }
    }
}
