//! Two resistors in a row, as two links of a part, with its output between them.

use crate::circuit::{Link, Pins};

/// The track of a potentiometer, and the fixed resistor of a sensor module.
pub const TEN_KILOHMS: f64 = 10e3;

/// The resistances above and below the output.
#[derive(Clone, Copy)]
pub struct Divider(pub [f64; 2]);

impl Divider {
    /// A wiper, from 0 at ground to 1 at the supply.
    pub fn wiper(position: f64) -> Self {
        Self([1.0 - position, position].map(|share| share * TEN_KILOHMS))
    }

    /// A sensor to ground, below a fixed resistor.
    pub fn sensor(ohms: f64) -> Self {
        Self([TEN_KILOHMS, ohms])
    }

    /// The output as a share of the supply, with no load.
    pub fn ratio(self) -> f64 {
        let [upper, lower] = self.0;
        lower / (upper + lower)
    }

    pub fn links(self, supply: usize, output: usize, ground: usize) -> Vec<Link> {
        let [upper, lower] = self.ohms();
        vec![
            Link::resistor(supply, output, upper),
            Link::resistor(output, ground, lower),
        ]
    }

    pub fn apply(self, first_link: usize, pins: &mut Pins) {
        for (link, ohms) in (first_link..).zip(self.ohms()) {
            pins.set_ohms(link, ohms);
        }
    }

    fn ohms(self) -> [u32; 2] {
        self.0.map(|ohms| ohms.round() as u32)
    }
}
