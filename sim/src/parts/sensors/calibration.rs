//! For sensors whose raw values a driver must compensate.

/// The raw value at which a rising function comes closest to `wanted`.
pub fn invert(mut low: i64, mut high: i64, wanted: f64, function: impl Fn(i64) -> f64) -> i64 {
    while high - low > 1 {
        let middle = low.midpoint(high);
        *if function(middle) < wanted {
            &mut low
        } else {
            &mut high
        } = middle;
    }
    let error = |raw| (function(raw) - wanted).abs();
    if error(low) < error(high) { low } else { high }
}
