//! Patches of touching pixels of one colour.

use super::shape::Bounds;
use crate::canvas::{Canvas, MAX_ZOOM, Point, Rgb, Zoom, packed};

const ONLY_ONE: u32 = 1 << 1;

pub struct Blob {
    pub color: u32,
    pub points: Vec<Point>,
    /// A bit for each factor that divides all its distances from left to right.
    factors: u32,
}

impl Blob {
    /// Each way to see it as made of square dots, the largest first, with those dots.
    pub fn enlargements(&self) -> impl Iterator<Item = (Zoom, Vec<Point>)> {
        let origin = self.points[0];
        let factors = (2..=MAX_ZOOM).rev();
        let possible = factors.filter(|factor| self.factors >> factor & 1 != 0);
        possible.filter_map(move |factor| {
            let dot = |&(x, y): &Point| {
                let (x, y) = (x - origin.0, y - origin.1);
                (x.div_euclid(factor), y.div_euclid(factor))
            };
            let mut dots: Vec<_> = self.points.iter().map(dot).collect();
            dots.sort_unstable();
            dots.dedup();
            let whole = dots.len() * (factor * factor) as usize == self.points.len();
            whole.then_some((Zoom { factor, origin }, dots))
        })
    }
}

/// A bit for each factor that divides a distance.
fn factors_of(distance: i32) -> u32 {
    /// The least number that all the factors divide.
    const PERIOD: usize = 2520;
    static FACTORS: [u16; PERIOD] = {
        let (mut table, mut factor) = ([0; PERIOD], 1);
        while factor <= MAX_ZOOM as usize {
            assert!(PERIOD.is_multiple_of(factor));
            let mut multiple = 0;
            while multiple < PERIOD {
                table[multiple] |= 1 << factor;
                multiple += factor;
            }
            factor += 1;
        }
        table
    };
    FACTORS[distance.unsigned_abs() as usize % PERIOD].into()
}

/// Pixels of one colour side by side, from `start` up to `end`, in each of several equal rows.
struct Stretch {
    y: i32,
    rows: i32,
    start: i32,
    end: i32,
    color: u32,
    /// An earlier stretch of the same blob, or itself for the first.
    parent: usize,
}

/// Lettering never fills this much of a box as large as several glyphs; panels and bars do.
const MAX_FILL_PERCENT: i32 = 80;
/// Anti-aliased edges and photographs are full of blobs up to this size, among other colours.
const MAX_SHADE: i32 = 8;

/// The blobs that could be lettering no taller than `max_size` dots, from the top down.
pub fn find(canvas: &Canvas, max_size: i32, explained: &[bool]) -> Vec<Blob> {
    let mut stretches = stretches(canvas);
    let mut extents = vec![(Bounds::EMPTY, 0, u32::MAX); stretches.len()];
    for index in 0..stretches.len() {
        let Stretch {
            y,
            rows,
            start,
            end,
            ..
        } = stretches[index];
        // Its parent came earlier, and so leads straight to the first.
        let first = stretches[stretches[index].parent].parent;
        stretches[index].parent = first;
        let (bounds, area, factors) = &mut extents[first];
        *bounds = bounds.with((start, y)).with((end - 1, y + rows - 1));
        *area += (end - start) * rows;
        if *factors > ONLY_ONE {
            *factors &= factors_of(end - start) & factors_of(start - stretches[first].start);
        }
    }
    let mut blobs = Vec::new();
    let mut blob_of = vec![None; stretches.len()];
    for (index, stretch) in stretches.iter().enumerate() {
        let (bounds, area, factors) = extents[index];
        let max_size = || max_size * factors.ilog2() as i32;
        let is_new = || !explained[canvas.index((stretch.start, stretch.y))];
        let is_shade = || area <= MAX_SHADE && !has_plain_paper(canvas, (stretch.start, stretch.y));
        if stretch.parent == index
            && is_new()
            && !is_shade()
            && could_be_lettering(bounds, area, max_size())
        {
            blob_of[index] = Some(blobs.len());
            let (color, points) = (stretch.color, Vec::with_capacity(area as usize));
            blobs.push(Blob {
                color,
                points,
                factors,
            });
        }
        if let Some(blob) = blob_of[stretch.parent] {
            for y in stretch.y..stretch.y + stretch.rows {
                let points = (stretch.start..stretch.end).map(|x| (x, y));
                blobs[blob].points.extend(points);
            }
        }
    }
    blobs
}

fn has_plain_paper(canvas: &Canvas, (x, y): Point) -> bool {
    let papers = canvas.get((x - 1, y)).zip(canvas.get((x, y - 1)));
    papers.is_none_or(|(left, above)| left == above)
}

fn could_be_lettering(bounds: Bounds, area: i32, max_size: i32) -> bool {
    let (width, height) = (bounds.width(), bounds.height());
    let filled = area * 100 > width * height * MAX_FILL_PERCENT;
    let panel = filled && width * height > max_size * max_size / 2;
    width.min(height) <= max_size && area < width * height && !panel
}

fn stretches(canvas: &Canvas) -> Vec<Stretch> {
    let mut all = Vec::<Stretch>::new();
    let mut above = 0..0;
    let mut rows = (0..)
        .zip(canvas.pixels.chunks(canvas.width as usize))
        .peekable();
    while let Some((y, row)) = rows.next() {
        let repeats = std::iter::from_fn(|| rows.next_if(|(_, next)| *next == row));
        let rows = 1 + repeats.count() as i32;
        let row_start = all.len();
        let mut end = 0;
        while let rest @ [first, ..] = &row[end as usize..] {
            let (start, color, parent) = (end, packed(*first), all.len());
            end += alike(rest) as i32;
            all.push(Stretch {
                y,
                rows,
                start,
                end,
                color,
                parent,
            });
            // Corners that touch count, as in a diagonal stroke.
            while above.start < above.end && all[above.start].end < start {
                above.start += 1;
            }
            for other in above.clone() {
                if all[other].start > end {
                    break;
                }
                if all[other].color == color {
                    let (a, b) = (root(&mut all, other), root(&mut all, parent));
                    all[a.max(b)].parent = a.min(b);
                }
            }
        }
        above = row_start..all.len();
    }
    all
}

/// How many pixels at the start have one colour. So far, each byte equals that of the pixel before.
fn alike(pixels: &[Rgb]) -> usize {
    const PIXEL: usize = size_of::<Rgb>();
    let (bytes, mut same) = (pixels.as_flattened(), 0);
    while let Some(next) = bytes[same + PIXEL..].first_chunk()
        && let Some(here) = bytes[same..].first_chunk()
    {
        let difference = u128::from_le_bytes(*here) ^ u128::from_le_bytes(*next);
        if difference != 0 {
            return (same + difference.trailing_zeros() as usize / 8) / PIXEL + 1;
        }
        same += here.len();
    }
    while same + PIXEL < bytes.len() && bytes[same] == bytes[same + PIXEL] {
        same += 1;
    }
    same / PIXEL + 1
}

fn root(stretches: &mut [Stretch], mut index: usize) -> usize {
    while stretches[index].parent != index {
        let grandparent = stretches[stretches[index].parent].parent;
        stretches[index].parent = grandparent;
        index = grandparent;
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_ends_at_any_place_where_any_part_of_the_colour_changes() {
        for length in 1..40 {
            let row = vec![[7; 3]; length];
            assert_eq!(alike(&row), length);
            for (at, part) in (1..length).flat_map(|at| [0, 1, 2].map(|part| (at, part))) {
                let mut row = row.clone();
                row[at][part] = 8;
                assert_eq!(alike(&row), at);
            }
        }
    }
}
