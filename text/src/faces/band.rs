//! The rows of one line of text, as how much of each pixel one ink covers.

use crate::canvas::{View, distance, packed, unpacked};
use crate::face::{Column, FAINT, Face, OPAQUE, STRONG};
use crate::numbers::filtered;

/// Columns are measured this many at a time, when first needed.
const CHUNK: usize = 32;

/// Its columns count from the picture's edge, and its rows from the line's margin.
pub struct Band<'a> {
    pub view: View<'a>,
    pub face: &'a Face,
    /// The view's dot at the first column, on the baseline.
    pub left: i32,
    pub baseline: i32,
    pub width: i32,
    /// The rows that are beyond the picture's edge.
    pub hidden: Column,
    /// How far the ink is from the paper where the line was found.
    pub contrast: i32,
    chunks: Vec<Option<Box<Chunk>>>,
}

struct Chunk {
    coverage: Vec<u8>,
    /// The pixels that may have a glyph's strong ink, and those that do have strong ink.
    masks: [(Column, Column); CHUNK],
}

impl<'a> Band<'a> {
    pub fn new(view: View<'a>, face: &'a Face, baseline: i32, contrast: i32) -> Self {
        let (columns, rows) = view.extent();
        let hidden = (0..face.height).filter(|row| !rows.contains(&(baseline + face.top + row)));
        Self {
            view,
            face,
            left: columns.start,
            baseline,
            width: columns.len() as i32,
            hidden: hidden.fold(0, |rows, row| rows | 1 << row),
            contrast,
            chunks: (0..columns.len().div_ceil(CHUNK)).map(|_| None).collect(),
        }
    }

    /// Until then, these columns are blank.
    pub fn measure(&mut self, start: i32, end: i32) {
        let (start, end) = (start.max(0) as usize, end.clamp(0, self.width) as usize);
        for index in start / CHUNK..end.div_ceil(CHUNK) {
            if self.chunks[index].is_none() {
                self.chunks[index] = Some(self.chunk(self.left + (index * CHUNK) as i32));
            }
        }
    }

    fn find(&self, x: i32) -> Option<(&Chunk, usize)> {
        let chunk = self.chunks.get(x as usize / CHUNK)?.as_ref()?;
        (x < self.width).then_some((chunk, x as usize % CHUNK))
    }

    pub fn masks(&self, x: i32) -> (Column, Column) {
        self.find(x).map_or((0, 0), |(chunk, x)| chunk.masks[x])
    }

    pub fn column(&self, x: i32) -> &[u8] {
        let height = self.face.height as usize;
        let blank = &[0; Column::BITS as usize][..height];
        self.find(x)
            .map_or(blank, |(chunk, x)| &chunk.coverage[x * height..][..height])
    }

    fn chunk(&self, left: i32) -> Box<Chunk> {
        let mut coverage = match self.face.is_smooth {
            true => self.blended(left),
            false => self.exact(left),
        };
        let mut masks = [(0, 0); CHUNK];
        for (masks, column) in masks
            .iter_mut()
            .zip(coverage.chunks_mut(self.face.height as usize))
        {
            for (row, coverage) in column.iter_mut().enumerate().filter(|it| *it.1 > 0) {
                *coverage *= u8::from(self.hidden >> row & 1 == 0);
                masks.0 |= Column::from(*coverage >= FAINT) << row;
                masks.1 |= Column::from(*coverage >= STRONG) << row;
            }
        }
        Box::new(Chunk { coverage, masks })
    }

    /// Ink is one colour, and everything else is paper. A dot that is only partly ink is neither.
    fn exact(&self, left: i32) -> Vec<u8> {
        let (top, view) = (self.baseline + self.face.top, &self.view);
        let mut coverage = Vec::with_capacity(CHUNK * self.face.height as usize);
        for x in left..left + CHUNK as i32 {
            coverage.extend((top..top + self.face.height).map(|y| {
                match view.corners((x, y)).map(|color| packed(color) == view.ink) {
                    [true, true] => OPAQUE,
                    [false, false] => 0,
                    _ => OPAQUE / 2,
                }
            }));
        }
        coverage
    }

    /// A pixel lies between the paper's colour and the ink's. The paper under the strokes is the
    /// morphological closing of the distances from the ink, which keeps gradients and edges.
    fn blended(&self, left: i32) -> Vec<u8> {
        let (ink, reach) = (unpacked(self.view.ink), self.face.thickness + 1);
        let (top, height) = (self.baseline + self.face.top, self.face.height as usize);
        let stride = height + 2 * reach as usize;
        let mut distances = Vec::with_capacity(stride * (CHUNK + 2 * reach as usize));
        for x in left - reach..left + CHUNK as i32 + reach {
            let rows = top - reach..top + self.face.height + reach;
            distances.extend(rows.map(|y| distance(self.view.nearest((x, y)), ink) as i16));
        }
        let reach = reach as usize;
        let paper = filtered(
            filtered(distances.clone(), stride, reach, i16::max),
            stride,
            reach,
            i16::min,
        );
        let mut coverage = Vec::with_capacity(CHUNK * height);
        for x in 0..CHUNK {
            let distances = &distances[(x + reach) * stride + reach..][..height];
            coverage.extend(distances.iter().zip(&paper[x * stride..]).map(
                |(&distance, &paper)| {
                    // Ink that is thicker than any letter's hides the paper.
                    let paper = if i32::from(paper) * 3 < self.contrast {
                        self.contrast as i16
                    } else {
                        paper
                    };
                    (f32::from(paper - distance) * f32::from(OPAQUE) / f32::from(paper)) as u8
                },
            ));
        }
        coverage
    }
}
