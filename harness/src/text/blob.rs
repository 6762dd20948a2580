//! Patches of touching pixels of one colour.

use super::canvas::{Canvas, Point, Zoom};

const MAX_ZOOM: i32 = 10;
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
    let divides = (1..=MAX_ZOOM).filter(|factor| distance % factor == 0);
    divides.map(|factor| 1 << factor).sum()
}

/// A set of points, known by a hash that does not depend on where it lies.
pub struct Shape {
    pub key: u64,
    pub corner: Point,
    pub width: i32,
    pub height: i32,
    pub is_rectangle: bool,
}

impl Shape {
    pub fn of(points: impl Iterator<Item = Point> + Clone) -> Self {
        let bounds = points.clone().fold(Bounds::EMPTY, Bounds::with);
        let (mut key, mut count) = (0u64, 0);
        for (x, y) in points {
            key = key.wrapping_add(scramble((x - bounds.left, y - bounds.top)));
            count += 1;
        }
        Self {
            key,
            corner: (bounds.left, bounds.top),
            width: bounds.width(),
            height: bounds.height(),
            is_rectangle: count == bounds.width() * bounds.height(),
        }
    }
}

/// Spreads a point over 64 bits, so that sums over different shapes differ.
fn scramble((x, y): Point) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = ((x as u64) << 16 | (y as u64 + 1)).wrapping_mul(GOLDEN_RATIO);
    (mixed ^ mixed >> 31)
        .wrapping_mul(GOLDEN_RATIO)
        .rotate_left(29)
}

#[derive(Clone, Copy)]
struct Bounds {
    left: i32,
    top: i32,
    right: i32,
    bottom: i32,
}

impl Bounds {
    const FAR: i32 = i16::MAX as i32;
    const EMPTY: Self = Self {
        left: Self::FAR,
        top: Self::FAR,
        right: -Self::FAR,
        bottom: -Self::FAR,
    };

    fn with(self, (x, y): Point) -> Self {
        Self {
            left: self.left.min(x),
            top: self.top.min(y),
            right: self.right.max(x),
            bottom: self.bottom.max(y),
        }
    }

    fn width(self) -> i32 {
        (self.right - self.left + 1).max(0)
    }

    fn height(self) -> i32 {
        (self.bottom - self.top + 1).max(0)
    }
}

/// Pixels of one colour side by side, from `start` up to `end`.
struct Stretch {
    y: i32,
    start: i32,
    end: i32,
    color: u32,
    /// An earlier stretch of the same blob, or itself for the first.
    parent: usize,
}

/// Lettering never fills this much of a box as large as several glyphs; panels and bars do.
const MAX_FILL_PERCENT: i32 = 80;

/// The blobs that could be lettering no taller than `max_size` dots, from the top down.
pub fn find(canvas: &Canvas, max_size: i32) -> Vec<Blob> {
    let mut stretches = stretches(canvas);
    let mut extents = vec![(Bounds::EMPTY, 0, u32::MAX); stretches.len()];
    for index in 0..stretches.len() {
        let first = root(&mut stretches, index);
        let Stretch { y, start, end, .. } = stretches[index];
        stretches[index].parent = first;
        let (bounds, area, factors) = &mut extents[first];
        *bounds = bounds.with((start, y)).with((end - 1, y));
        *area += end - start;
        if *factors > ONLY_ONE {
            *factors &= factors_of(end - start) & factors_of(start - stretches[first].start);
        }
    }
    let mut blobs = Vec::new();
    let mut blob_of = vec![None; stretches.len()];
    for (index, stretch) in stretches.iter().enumerate() {
        let (bounds, area, factors) = extents[index];
        let max_size = max_size * factors.ilog2() as i32;
        if stretch.parent == index && could_be_lettering(bounds, area, max_size) {
            blob_of[index] = Some(blobs.len());
            let (color, points) = (stretch.color, Vec::with_capacity(area as usize));
            blobs.push(Blob {
                color,
                points,
                factors,
            });
        }
        if let Some(blob) = blob_of[stretch.parent] {
            let points = (stretch.start..stretch.end).map(|x| (x, stretch.y));
            blobs[blob].points.extend(points);
        }
    }
    blobs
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
    for (y, row) in (0..).zip(canvas.colors.chunks(canvas.width as usize)) {
        let row_start = all.len();
        let mut end = 0;
        for same in row.chunk_by(|a, b| a == b) {
            let (start, color, parent) = (end, same[0], all.len());
            end += same.len() as i32;
            all.push(Stretch {
                y,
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

fn root(stretches: &mut [Stretch], mut index: usize) -> usize {
    while stretches[index].parent != index {
        let grandparent = stretches[stretches[index].parent].parent;
        stretches[index].parent = grandparent;
        index = grandparent;
    }
    index
}
