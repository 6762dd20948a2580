//! From the voltage on a pad to a converter's count. There is no noise.

use super::MAX_COUNT;
use crate::circuit::SUPPLY_MILLIVOLTS;
use crate::interconnect::Context;
use crate::strictness::Strictness;

/// Counts and their millivolts, from 0 to the highest, with straight lines between them.
type Curve = &'static [(u32, u32)];

const WIDEST: u32 = 3;
const WIDEST_IN_WOKWI: Curve = &[(0, 0), (MAX_COUNT, SUPPLY_MILLIVOLTS)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AdcInputs {
    /// For each converter, the pads of its channels.
    pub pads: [&'static [usize]; 2],
    /// By attenuation.
    pub ranges: [Curve; 4],
}

fn count_on(curve: Curve, millivolts: f64) -> u32 {
    let mut lines = curve.array_windows();
    let Some(&[(low, from), (high, to)]) = lines.find(|[_, end]| millivolts < end.1.into()) else {
        return MAX_COUNT;
    };
    let share = (millivolts - f64::from(from)) / f64::from(to - from);
    low + (share * f64::from(high - low)).round() as u32
}

impl AdcInputs {
    pub fn convert(&self, unit: u32, channel: u32, attenuation: u32, cx: &Context) -> u32 {
        let Some(&pad) = self.pads[unit as usize].get(channel as usize) else {
            return 0;
        };
        let curve = match (attenuation, cx.strictness()) {
            (WIDEST, Strictness::Wokwi) => WIDEST_IN_WOKWI,
            _ => self.ranges[attenuation as usize],
        };
        count_on(curve, cx.outside.pad_millivolts(cx.now, pad))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_follows_the_curve_and_stops_at_its_ends() {
        let curve = &[(0, 100), (2000, 1100), (MAX_COUNT, 1500)];
        let counts = [0.0, 100.0, 600.0, 1100.0, 1499.9, 3300.0].map(|it| count_on(curve, it));
        assert_eq!(counts, [0, 0, 1000, 2000, 4094, MAX_COUNT]);
    }
}
