//! The BME280's calibration, and the raw values that its data sheet's arithmetic turns into a
//! temperature, a pressure and a humidity.

use crate::parts::sensors::calibration::invert;

/// `dig_T1` to `dig_T3` and `dig_P1` to `dig_P9` are those of Bosch's worked example.
const DIG_T: [i32; 3] = [27504, 26435, -1000];
const DIG_P: [i32; 9] = [36477, -10685, 3024, 2855, 140, -7, 15500, -14600, 6000];
const DIG_H: [i32; 6] = [75, 362, 0, 313, 50, 30];

const RAW_BITS: u32 = 20;
const T_FINE_PER_DEGREE: f64 = 5120.0;

/// The registers `calib00` to `calib25`.
pub fn first_block() -> Vec<u8> {
    let words = DIG_T.into_iter().chain(DIG_P);
    let bytes = words.flat_map(|word| (word as u16).to_le_bytes());
    bytes.chain([0, DIG_H[0] as u8]).collect()
}

/// The registers `calib26` to `calib32`.
pub fn second_block() -> [u8; 7] {
    let [_, h2, h3, h4, h5, h6] = DIG_H;
    [h2, h2 >> 8, h3, h4 >> 4, h5 << 4 | h4 & 0xf, h5 >> 4, h6].map(|byte| byte as u8)
}

fn t_fine(raw: i64) -> f64 {
    let [t1, t2, t3] = DIG_T.map(f64::from);
    let above = raw as f64 / 16384.0 - t1 / 1024.0;
    above * t2 + above * above / 64.0 * t3
}

fn pascals(raw: i64, t_fine: f64) -> f64 {
    let [p1, p2, p3, p4, p5, p6, p7, p8, p9] = DIG_P.map(f64::from);
    let warmth = t_fine / 2.0 - 64000.0;
    let offset = (warmth * warmth * p6 / 32768.0 + warmth * p5 * 2.0) / 4.0 + p4 * 65536.0;
    let drift = (p3 * warmth * warmth / 524_288.0 + p2 * warmth) / 524_288.0;
    let sensitivity = (1.0 + drift / 32768.0) * p1;
    let p = (1_048_576.0 - raw as f64 - offset / 4096.0) * 6250.0 / sensitivity;
    p + (p9 * p * p / 2_147_483_648.0 + p * p8 / 32768.0 + p7) / 16.0
}

fn percent(raw: i64, t_fine: f64) -> f64 {
    let [h1, h2, h3, h4, h5, h6] = DIG_H.map(f64::from);
    let warmth = t_fine - 76800.0;
    let per_degree = |digit: f64| digit / 67_108_864.0 * warmth;
    let gain = h2 / 65536.0 * (1.0 + per_degree(h6) * (1.0 + per_degree(h3)));
    let h = (raw as f64 - (h4 * 64.0 + h5 / 16384.0 * warmth)) * gain;
    h * (1.0 - h1 * h / 524_288.0)
}

/// Temperature, pressure and humidity. The first two have only their highest `bits`.
pub fn raw_values([celsius, pressure, humidity]: [f64; 3], bits: [u32; 2]) -> [u32; 3] {
    let nearest = |bits: u32, wanted: f64, function: &dyn Fn(i64) -> f64| {
        let unused = RAW_BITS - bits;
        invert(0, (1 << bits) - 1, wanted, |raw| function(raw << unused)) << unused
    };
    let raw_t = nearest(bits[0], celsius * T_FINE_PER_DEGREE, &t_fine);
    let t_fine = t_fine(raw_t);
    // The raw value falls as the pressure rises.
    let raw_p = nearest(bits[1], -pressure, &|raw| -pascals(raw, t_fine));
    let raw_h = invert(0, u16::MAX.into(), humidity, |raw| percent(raw, t_fine));
    [raw_t, raw_p, raw_h].map(|raw| raw as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arithmetic_is_that_of_boschs_example() {
        let t_fine = t_fine(519_888);
        assert_eq!(t_fine as i32, 128_422);
        assert!((pascals(415_148, t_fine) - 100_653.27).abs() < 0.02);
    }

    #[test]
    fn raw_values_come_back_as_the_controls_over_the_whole_range() {
        for step in 0..=100 {
            for (celsius, rising) in [(-40.0, true), (24.0, false), (85.0, true), (85.0, false)] {
                let humidity = f64::from(if rising { step } else { 100 - step });
                let pressure = 30_000.0 + 800.0 * f64::from(step);
                let [t, p, h] = raw_values([celsius, pressure, humidity], [16; 2]).map(i64::from);
                assert!((t_fine(t) / T_FINE_PER_DEGREE - celsius).abs() < 0.003);
                assert!((pascals(p, t_fine(t)) - pressure).abs() < 2.0);
                assert!((percent(h, t_fine(t)) - humidity).abs() < 0.01);
            }
        }
    }
}
