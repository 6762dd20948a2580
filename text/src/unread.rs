//! Finds what looks like text, with no font: shapes of one shade and about one height, close
//! together on one line, made of strokes and unlike each other. Grids repeat one shape, and icons
//! are as wide as they are high and stand further apart.

use std::cell::OnceCell;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::canvas::{Area, Canvas, Point};
use crate::face::Bitmap;
use crate::numbers::median;
use crate::patches::{MAX_SIZE, MIN_SIZE, Patch, Shades, is_ink};

/// Up to this height, an anti-aliased letter may have no pixel in its ink's full colour.
const THIN: i32 = 16;
/// Up to this height, a letter may be a square.
const MAX_BOXY: i32 = 10;
/// With more strokes than this both across and down, a shape is a grid, or a piece of one.
const MAX_STROKES: i32 = 5;

/// From the top down. `known` are the places of the glyphs that have been read.
pub fn find(canvas: &Canvas, known: &[Area]) -> Vec<Area> {
    let mut found = Vec::<Area>::new();
    if canvas.pixels.is_empty() {
        return found;
    }
    let shades = &Shades::new(canvas, known);
    let patches = [0, u8::MAX].map(|inversion| (inversion, shades.patches(inversion)));
    for (&(inversion, ref patches), is_turned) in
        patches.iter().flat_map(|it| [(it, false), (it, true)])
    {
        let plane = Plane {
            shades,
            inversion,
            is_turned,
        };
        let known: Vec<_> = known.iter().map(|it| plane.frame(it)).collect();
        let mut shapes: Vec<_> = patches.iter().map(|it| Shape::new(&plane, it)).collect();
        shapes.retain(|it| (MIN_SIZE..=MAX_SIZE).contains(&it.frame.height()));
        shapes.sort_by_key(|shape| shape.frame.left);
        let words = rows(&shapes).into_iter().filter(|row| is_text(&plane, row));
        let frames = words.filter_map(|row| around(&row));
        let holes = shapes.iter().filter(|shape| is_in_word(shape, &known));
        for frame in frames.chain(holes.map(|shape| shape.frame)) {
            let mut area = plane.area(frame);
            while let Some(index) = found.iter().position(|other| other.overlaps(area)) {
                area = area.union(found.swap_remove(index));
            }
            found.push(area);
        }
    }
    found.sort_unstable();
    found
}

/// `right` and `bottom` are just outside it.
#[derive(Clone, Copy)]
struct Frame {
    left: i32,
    top: i32,
    right: i32,
    bottom: i32,
}

impl Frame {
    fn pixel((left, top): Point) -> Self {
        Self {
            left,
            top,
            right: left + 1,
            bottom: top + 1,
        }
    }

    fn width(self) -> i32 {
        self.right - self.left
    }

    fn height(self) -> i32 {
        self.bottom - self.top
    }

    fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    fn shared_rows(self, other: Self) -> i32 {
        self.bottom.min(other.bottom) - self.top.max(other.top)
    }
}

/// The picture's brightness, turned and inverted so that the text sought is bright and level.
struct Plane<'a> {
    shades: &'a Shades,
    inversion: u8,
    is_turned: bool,
}

impl Plane<'_> {
    fn swap(&self, (x, y): Point) -> Point {
        if self.is_turned { (y, x) } else { (x, y) }
    }

    fn frame(&self, area: &Area) -> Frame {
        let (x, y) = (area.x as i32, area.y as i32);
        let far = (x + area.width as i32 - 1, y + area.height as i32 - 1);
        Frame::pixel(self.swap((x, y))).union(Frame::pixel(self.swap(far)))
    }

    fn area(&self, frame: Frame) -> Area {
        Area::between(
            self.swap((frame.left, frame.top)),
            self.swap((frame.right - 1, frame.bottom - 1)),
        )
    }

    fn at(&self, point: Point) -> u8 {
        self.shades.at(self.swap(point), self.inversion)
    }
}

struct Shape<'a> {
    plane: &'a Plane<'a>,
    frame: Frame,
    paper: i16,
    ink: i16,
    /// Most shapes are ruled out by their frames alone.
    form: OnceCell<Form>,
}

struct Form {
    /// The same for shapes with the same pixels.
    look: u64,
    /// How many letters it could be. Those that touch are one shape.
    letters: i32,
    is_symmetric: bool,
}

impl Form {
    fn new(plane: &Plane, frame: Frame, paper: u8, ink: u8) -> Self {
        let column =
            |x| (frame.top..frame.bottom).map(move |y| is_ink(plane.at((x, y)), paper, ink));
        let columns: Vec<Vec<_>> = (frame.left..frame.right)
            .map(|x| column(x).collect())
            .collect();
        let (width, height) = (frame.width(), frame.height());
        let across = (0..height as usize).map(|y| strokes(columns.iter().map(|column| column[y])));
        let across = across.max().unwrap_or(0);
        let down = columns
            .iter()
            .map(|column| strokes(column.iter().copied()))
            .max()
            .unwrap_or(0);
        let percent =
            columns.iter().flatten().filter(|&&it| it).count() as i32 * 100 / (width * height);
        let is_edge =
            |y: usize| columns.iter().filter(|column| column[y]).count() * 10 >= columns.len() * 7;
        let is_frame =
            width >= height && is_edge(1) && is_edge(height as usize - 2) && height > MAX_BOXY;
        let alpha = columns.iter().flatten().map(|&it| u8::from(it)).collect();
        let turned = Bitmap {
            width: height,
            height: width,
            alpha,
            ..Bitmap::default()
        };
        let is_grid = across.min(down) > MAX_STROKES;
        let letters = if is_frame || is_grid || turned.thickness() * 2 > height {
            0
        } else if width * 3 <= height * 4 {
            let is_hollow = percent
                < if across.max(down) > 1 && height <= THIN {
                    85
                } else {
                    70
                };
            i32::from(is_hollow && width * 10 >= height * 3)
        } else {
            let is_word = (20..75).contains(&percent) && down > 1 && across * height >= width;
            let is_varied = distinct(columns.iter()) * 4 >= width;
            let above = notches(
                columns.iter().map(|it| it.iter().position(|&it| it)),
                height,
            );
            let below = notches(
                columns.iter().map(|it| it.iter().rev().position(|&it| it)),
                height,
            );
            i32::from(is_word && is_varied && above + below >= (width / height).max(2))
                * (width / height).max(2)
        };
        let is_symmetric = columns.iter().eq(columns.iter().rev());
        Self {
            look: FxBuildHasher.hash_one(&columns),
            letters,
            is_symmetric,
        }
    }
}

impl<'a> Shape<'a> {
    fn new(plane: &'a Plane, patch: &Patch) -> Self {
        let (paper, ink) = (patch.paper.into(), patch.ink.into());
        Self {
            plane,
            frame: plane.frame(&patch.area),
            paper,
            ink,
            form: OnceCell::new(),
        }
    }

    fn form(&self) -> &Form {
        (self.form)
            .get_or_init(|| Form::new(self.plane, self.frame, self.paper as u8, self.ink as u8))
    }

    fn leads_to(&self, next: &Self) -> bool {
        let (a, b) = (self.frame, next.frame);
        let (low, high) = (a.height().min(b.height()), a.height().max(b.height()));
        (-high / 3..=high).contains(&(b.left - a.right))
            && low * 2 >= high
            && a.shared_rows(b) * 3 >= low * 2
            && (self.ink - next.ink).abs() * (if low > THIN { 10 } else { 3 })
                <= self.ink - self.paper
    }
}

fn strokes(pixels: impl Iterator<Item = bool>) -> i32 {
    pixels
        .fold((0, false), |(count, was), is| {
            (count + i32::from(is && !was), is)
        })
        .0
}

/// How often an outline dips, as it does between letters that touch. It has a depth for each column.
fn notches(depths: impl Iterator<Item = Option<usize>>, height: i32) -> i32 {
    let depths: Vec<_> = depths.map(|it| it.map_or(height, |it| it as i32)).collect();
    let level = median(depths.clone()).unwrap_or(0) + (height / 5).max(1);
    strokes(depths.into_iter().map(|depth| depth <= level)) - 1
}

fn distinct(items: impl Iterator<Item = impl Hash + Eq>) -> i32 {
    items.collect::<FxHashSet<_>>().len() as i32
}

fn around(row: &[&Shape]) -> Option<Frame> {
    row.iter().map(|shape| shape.frame).reduce(Frame::union)
}

/// The shapes are in order from the left.
fn rows<'a>(shapes: &'a [Shape]) -> Vec<Vec<&'a Shape<'a>>> {
    let (mut rows, mut open) = (Vec::new(), Vec::<Vec<&Shape>>::new());
    for shape in shapes {
        let is_past = |row: &mut Vec<&Shape>| {
            row.last()
                .is_some_and(|it| it.frame.right + 2 * it.frame.height() < shape.frame.left)
        };
        rows.extend(open.extract_if(.., is_past));
        match open
            .iter_mut()
            .find(|row| row[row.len() - 1].leads_to(shape))
        {
            Some(row) => row.push(shape),
            None => open.push(vec![shape]),
        }
    }
    rows.extend(open);
    rows
}

fn is_text(plane: &Plane, row: &[&Shape]) -> bool {
    let usual = |measure: fn(Frame) -> i32| {
        median(row.iter().map(|it| measure(it.frame)).collect()).unwrap_or(0)
    };
    let count = |test: &dyn Fn(&Shape) -> bool| row.iter().filter(|it| test(it)).count();
    let height = row.iter().map(|it| it.frame.height()).max().unwrap_or(0);
    let gaps = row
        .array_windows()
        .map(|[a, b]| b.frame.left - a.frame.right);
    // The line may be upside down.
    let is_level = |edge: fn(Frame) -> i32| {
        let line = usual(edge);
        count(&|it| (edge(it.frame) - line).abs() <= height / 12) * 5 >= row.len() * 3
    };
    // Icons and the cells of a grid are about square.
    let is_narrow = |it: &Shape| it.frame.width() * 10 <= height * 9;
    let is_wide = |it: &Shape| it.frame.width() * 3 > it.frame.height() * 4;
    let is_in_line = (row.len() > 1 || is_wide(row[0]))
        && count(&|it| is_narrow(it) || is_wide(it)) * 3 > row.len()
        && median(gaps.collect()).is_none_or(|gap| gap * 5 <= height * 3)
        && (is_level(|it| it.bottom) || is_level(|it| it.top));
    if !is_in_line || !has_calm_paper(plane, row) {
        return false;
    }
    let letters = |it: &Shape| it.form().letters;
    // Two icons side by side are common, so two letters must be closer, and alike in their strokes.
    let is_pair = matches!(row, [a, b] if letters(a) == 1 && letters(b) == 1
        && (b.frame.left - a.frame.right) * 3 <= height && (a.ink - b.ink).abs() * 8 <= a.ink - a.paper);
    (is_pair || row.iter().map(|it| letters(it).max(1)).sum::<i32>() > 2)
        && (distinct(row.iter().map(|it| it.form().look)) > 1 || letters(row[0]) > 1)
        && count(&|it| letters(it) > 0) * 2 > row.len()
        && count(&|it| letters(it) > 1 || is_narrow(it)) * 3 > row.len()
        && count(&|it| letters(it) > 0 && !it.form().is_symmetric) > 0
}

/// In a photograph or a pattern, the rows above and below are as busy as the line itself.
fn has_calm_paper(plane: &Plane, row: &[&Shape]) -> bool {
    let (Some(frame), &Shape { paper, ink, .. }) = (around(row), row[0]) else {
        return false;
    };
    let calm = |y: i32| {
        let is_calm = |&x: &i32| {
            let [here, next] = [x, x + 1].map(|x| i16::from(plane.at((x, y))));
            (ink - here) * 2 > ink - paper && (here - next).abs() * 4 < ink - paper
        };
        (frame.left..frame.right).filter(is_calm).count() as i32 * 100 / frame.width()
    };
    let sides = [
        [frame.top - 1, frame.top - 2],
        [frame.bottom, frame.bottom + 1],
    ]
    .map(|rows| rows.map(calm));
    // Another line or a frame may be close on one side.
    sides.iter().all(|&[near, far]| near.max(far) >= 85)
        && sides.iter().any(|&[near, far]| near.min(far) >= 90)
}

/// Whether it fills a gap in a word that has been read.
fn is_in_word(shape: &Shape, known: &[Frame]) -> bool {
    let own = shape.frame;
    let is_beside = |glyph: &Frame, gap: i32| {
        gap.abs() <= glyph.height() / 8 + 1
            && glyph.shared_rows(own) == own.height()
            && own.height() * 5 >= glyph.height() * 2
    };
    own.width() > 2
        && known.iter().any(|it| is_beside(it, own.left - it.right))
        && known.iter().any(|it| is_beside(it, it.left - own.right))
        && shape.form().letters > 0
}
