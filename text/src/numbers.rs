//! Statistics of lists and of grids.

/// The lower one, where two are in the middle.
pub fn median(mut numbers: Vec<i32>) -> Option<i32> {
    numbers.sort_unstable();
    numbers.get(numbers.len().checked_sub(1)? / 2).copied()
}

/// Each value becomes the pick of a square, from itself to `reach` further down and to the right.
pub fn filtered<T: Copy>(
    mut values: Vec<T>,
    stride: usize,
    reach: usize,
    pick: impl Fn(T, T) -> T,
) -> Vec<T> {
    let mut next = Vec::with_capacity(values.len());
    for step in [1, stride] {
        let mut covered = 0;
        while covered < reach {
            let shift = (covered + 1).min(reach - covered);
            next.clear();
            next.extend(
                values
                    .iter()
                    .zip(&values[shift * step..])
                    .map(|(&a, &b)| pick(a, b)),
            );
            std::mem::swap(&mut values, &mut next);
            covered += shift;
        }
    }
    values
}
