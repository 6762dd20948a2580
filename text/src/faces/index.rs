//! Says which glyphs could have a given pixel as their peak.
//!
//! A peak is a pixel that has more ink than its neighbours before it, and no less than those after
//! it. That holds whatever the colours are, so peaks are found in a picture with no font in mind.
//! Each of a few dozen pixels around one is near to its colour or far from it, and each answer
//! rules out a set of glyphs.

use crate::canvas::{Point, Rotation};
use crate::face::{Face, Glyph, OPAQUE};

/// The neighbours that come before a pixel, row by row. Their opposites come after it.
pub const BEFORE: [Point; 4] = [(-1, 0), (0, -1), (-1, -1), (1, -1)];

/// Each is probed in all four rotations.
#[rustfmt::skip]
const QUADRANT: [Point; GROUPS] = [
    (1, 0), (1, 1), (2, 0), (2, 1), (1, 2), (2, 2), (3, 0), (3, 2),
    (1, 4), (4, 1), (4, 4), (6, 0), (2, 6), (7, 3), (3, 10), (13, 4),
];
const GROUPS: usize = 16;
/// The first groups are the pixels within two of the peak, of which some is paper.
pub const CLOSE_GROUPS: usize = 6;
const ANSWERS: usize = 1 << Rotation::ALL.len();
const BLOCK: usize = u64::BITS as usize;
const SAMPLES: usize = 40;
/// Less than this is a speck.
const MIN_INK: u32 = 5;
const SIGNS: &str = "#$%&*+<>?@£¥€←↑→↓";

pub type Probes<T> = [[T; 4]; GROUPS];

pub fn probes<T>(mut probe: impl FnMut(Point) -> T) -> Probes<T> {
    std::array::from_fn(|group| Rotation::ALL.map(|turn| probe(turn.to_picture(QUADRANT[group]))))
}

/// A glyph in one rotation.
pub struct Anchor {
    pub face: usize,
    pub glyph: usize,
    pub rotation: Rotation,
    /// From the pen.
    pub peak: Point,
    /// More pixels to probe, from the peak, each with whether it is near to the peak's colour.
    pub samples: Box<[([i8; 2], bool)]>,
}

#[derive(Default)]
pub struct Index {
    anchors: Vec<Anchor>,
    /// For a block of anchors, a group of probes and their answers: the anchors that remain.
    blocks: Vec<[[u64; ANSWERS]; GROUPS]>,
}

impl Index {
    pub fn new(faces: &[Face], is_smooth: bool) -> Self {
        let mut index = Self::default();
        let faces = faces.iter().enumerate();
        for (number, face) in faces.filter(|(_, face)| face.is_smooth == is_smooth) {
            let glyphs = face.glyphs.iter().enumerate();
            for (at, glyph) in glyphs.filter(|(_, glyph)| can_begin(glyph)) {
                let outline = Outline::of(glyph);
                for rotation in Rotation::ALL {
                    if let Some(peak) = peak(glyph, rotation, is_smooth) {
                        index.add((number, at), &outline, rotation, peak);
                    }
                }
            }
        }
        index
    }

    fn add(
        &mut self,
        (face, glyph): (usize, usize),
        outline: &Outline,
        rotation: Rotation,
        peak: Point,
    ) {
        let (block, bit) = (self.anchors.len() / BLOCK, self.anchors.len() % BLOCK);
        self.blocks.resize(block + 1, [[0; ANSWERS]; GROUPS]);
        let expected = probes(|offset| {
            let (x, y) = rotation.to_text(offset);
            outline.is_near((peak.0 + x, peak.1 + y), peak)
        });
        for (remaining, expected) in self.blocks[block].iter_mut().zip(expected) {
            let [near, far] =
                [true, false].map(|answer| bits(expected.map(|it| it == Some(answer))));
            for answers in (0..ANSWERS).filter(|it| it & near == near && it & far == 0) {
                remaining[answers] |= 1 << bit;
            }
        }
        let samples = outline.samples(peak).collect();
        self.anchors.push(Anchor {
            face,
            glyph,
            rotation,
            peak,
            samples,
        });
    }

    pub fn is_empty(&self) -> bool {
        self.anchors.is_empty()
    }

    pub fn matching(&self, are_near: Probes<bool>) -> impl Iterator<Item = &Anchor> {
        let answers = are_near.map(bits);
        (self.blocks.iter().zip(self.anchors.chunks(BLOCK))).flat_map(move |(block, anchors)| {
            let mut remaining = (0..GROUPS).fold(u64::MAX, |it, group| {
                it & block[group][answers[group] % ANSWERS]
            });
            std::iter::from_fn(move || {
                let anchor = anchors.get(remaining.trailing_zeros() as usize)?;
                remaining &= remaining - 1;
                Some(anchor)
            })
        })
    }
}

/// Dots, bars and brackets are everywhere; they are read only beside other glyphs.
fn can_begin(glyph: &Glyph) -> bool {
    let is_sign = !glyph.is_plain && (glyph.is_icon() || SIGNS.contains(glyph.chars[0]));
    (glyph.is_telling() || is_sign) && glyph.ink >= MIN_INK
}

fn bits(flags: [bool; 4]) -> usize {
    flags
        .into_iter()
        .fold(0, |bits, flag| bits << 1 | usize::from(flag))
}

/// The one that is likeliest to stay a peak on a display with few colours, and beside other glyphs.
fn peak(glyph: &Glyph, rotation: Rotation, is_smooth: bool) -> Option<Point> {
    /// A greater step is no safer.
    const SAFE_STEP: u8 = 48;
    let bitmap = &glyph.bitmap;
    let (most, before) = (
        *bitmap.alpha.iter().max()?,
        BEFORE.map(|it| rotation.to_text(it)),
    );
    let rank = |((x, y), alpha): (Point, u8)| {
        let earlier = before.map(|(dx, dy)| bitmap.at((x + dx, y + dy)));
        let step = alpha
            .checked_sub(earlier.into_iter().max()?)
            .filter(|&it| it > 0)?;
        let later = before.map(|(dx, dy)| bitmap.at((x - dx, y - dy)));
        let next = alpha.checked_sub(later.into_iter().max()?)?;
        let step = if alpha == OPAQUE {
            step
        } else {
            step.min(next)
        };
        let inset = (x - bitmap.left).min(bitmap.right() - 1 - x);
        (is_smooth || next == 0).then_some(((step.min(SAFE_STEP), alpha, inset), (x, y)))
    };
    let high = bitmap.ink().filter(|&(_, alpha)| alpha >= most - most / 4);
    Some(high.filter_map(rank).max()?.1)
}

/// A glyph, with the paper that its neighbours leave alone.
struct Outline<'a> {
    glyph: &'a Glyph,
    /// The columns that are its own, for each row from the one above it to the one below.
    spans: Vec<std::ops::Range<i32>>,
}

impl<'a> Outline<'a> {
    fn of(glyph: &'a Glyph) -> Self {
        let bitmap = &glyph.bitmap;
        let mut spans = vec![
            std::ops::Range {
                start: glyph.advance,
                end: 0
            };
            bitmap.height as usize + 2
        ];
        for ((x, y), _) in bitmap.ink() {
            for span in &mut spans[(y - bitmap.top) as usize..][..3] {
                *span = span.start.min(x - 1).max(0)..span.end.max(x + 2).min(glyph.advance);
            }
        }
        Self { glyph, spans }
    }

    /// `None` if it may be either.
    fn is_near(&self, (x, y): Point, peak: Point) -> Option<bool> {
        let bitmap = &self.glyph.bitmap;
        let span = self.spans.get((y - bitmap.top + 1) as usize)?;
        match u32::from(bitmap.at((x, y))) * 100 / u32::from(bitmap.at(peak)) {
            70.. => Some(true),
            ..30 if span.contains(&x) => Some(false),
            _ => None,
        }
    }

    /// Spread over the whole glyph, so that a wrong one soon fails.
    fn samples(&self, peak: Point) -> impl Iterator<Item = ([i8; 2], bool)> {
        /// A prime larger than any glyph's area, so that no pixel comes twice.
        const STRIDE: usize = 40_507;
        let bitmap = &self.glyph.bitmap;
        let (width, height) = (bitmap.width as usize + 2, bitmap.height as usize + 2);
        let places = (0..width * height).map(move |step| step * STRIDE % (width * height));
        let sample = move |place: usize| {
            let (x, y) = (
                bitmap.left - 1 + (place % width) as i32,
                bitmap.top - 1 + (place / width) as i32,
            );
            let offset = [(x - peak.0).try_into().ok()?, (y - peak.1).try_into().ok()?];
            Some((offset, self.is_near((x, y), peak)?))
        };
        places.filter_map(sample).take(SAMPLES)
    }
}
