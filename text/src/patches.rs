//! Patches that are brighter, or darker, than what is around them, whatever the background.

use crate::canvas::{Area, Canvas, Point};
use crate::numbers::filtered;

/// A stroke is told from the paper within this many pixels.
const REACH: usize = 3;
const MIN_CONTRAST: u8 = 24;
/// No letter is larger both ways.
pub const MAX_SIZE: i32 = 160;
pub const MIN_SIZE: i32 = 5;

/// Its shades are inverted if it is a dark one, so its ink is always the brighter.
pub struct Patch {
    pub area: Area,
    pub paper: u8,
    pub ink: u8,
}

/// Low, so that thin anti-aliased strokes do not fall apart.
pub fn is_ink(shade: u8, paper: u8, ink: u8) -> bool {
    u16::from(shade.saturating_sub(paper)) * 5 > u16::from(ink - paper) * 2
}

/// A picture's brightness. All its grids have one stride, and a border of `REACH` pixels.
pub struct Shades {
    stride: usize,
    values: Vec<u8>,
    darkest: Vec<u8>,
    brightest: Vec<u8>,
    /// 1 in the places of the glyphs that have been read.
    known: Vec<u8>,
}

impl Shades {
    pub fn new(canvas: &Canvas, known: &[Area]) -> Self {
        let (width, height) = (canvas.width as usize, canvas.height as usize);
        let stride = width + 2 * REACH;
        let mut values = vec![0; stride * (height + 2 * REACH)];
        for (y, row) in values.chunks_mut(stride).enumerate() {
            let pixels = &canvas.pixels[y.saturating_sub(REACH).min(height - 1) * width..][..width];
            for (value, &[red, green, blue]) in row[REACH..].iter_mut().zip(pixels) {
                *value =
                    ((3 * u16::from(red) + 4 * u16::from(green) + 2 * u16::from(blue)) / 9) as u8;
            }
            let (first, last) = (row[REACH], row[REACH + width - 1]);
            row[..REACH].fill(first);
            row[REACH + width..].fill(last);
        }
        // A filter's square begins at its pixel, and is to be around it.
        let centred = |grid: Vec<u8>| [&vec![0; REACH * stride + REACH][..], &grid].concat();
        let mut shades = Self {
            stride,
            darkest: centred(filtered(values.clone(), stride, 2 * REACH, u8::min)),
            brightest: centred(filtered(values.clone(), stride, 2 * REACH, u8::max)),
            known: vec![0; values.len()],
            values,
        };
        for area in known {
            let width = (area.width as usize).min(width.saturating_sub(area.x as usize));
            for y in (area.y..area.y + area.height).filter(|&y| (y as usize) < height && width > 0)
            {
                let start = shades.index((area.x as i32, y as i32));
                shades.known[start..][..width].fill(1);
            }
        }
        shades
    }

    fn index(&self, (x, y): Point) -> usize {
        (y + REACH as i32) as usize * self.stride + (x + REACH as i32) as usize
    }

    /// `inversion` is 0, or 255 for dark patches.
    pub fn at(&self, point: Point, inversion: u8) -> u8 {
        self.values[self.index(point)] ^ inversion
    }

    /// Those that could be letters or words by their size, and have not been read.
    pub fn patches(&self, inversion: u8) -> Vec<Patch> {
        let (papers, inks) = match inversion {
            0 => (&self.darkest, &self.brightest),
            _ => (&self.brightest, &self.darkest),
        };
        let (stride, mut left) = (self.stride, vec![0_u8; self.values.len()]);
        for start in (REACH * stride + REACH..papers.len()).step_by(stride) {
            let row = start..start + stride - 2 * REACH;
            let around = papers[row.clone()].iter().zip(&inks[row.clone()]);
            let pixels = self.values[row.clone()].iter().zip(around);
            for (left, (shade, (paper, ink))) in left[row].iter_mut().zip(pixels) {
                let (shade, paper, ink) = (shade ^ inversion, paper ^ inversion, ink ^ inversion);
                *left = u8::from((ink - paper >= MIN_CONTRAST) & is_ink(shade, paper, ink));
            }
        }
        let (mut patches, mut open, mut first) = (Vec::new(), Vec::new(), 0);
        while let Some(offset) = memchr::memchr(1, &left[first..]) {
            first += offset;
            let (mut columns, mut last, mut paper, mut ink) = ((stride, 0), first, u8::MAX, 0);
            open.push(first);
            while let Some(at) = open.pop() {
                if left[at] == 0 {
                    continue;
                }
                let start = at - left[..at].iter().rev().take_while(|&&it| it != 0).count();
                let end = at + left[at..].iter().take_while(|&&it| it != 0).count();
                left[start..end].fill(0);
                let column = start % stride;
                (columns, last) = (
                    (columns.0.min(column), columns.1.max(column + end - start)),
                    last.max(at),
                );
                ink =
                    (self.values[start..end].iter()).fold(ink, |most, it| most.max(it ^ inversion));
                paper =
                    (papers[start..end].iter()).fold(paper, |least, it| least.min(it ^ inversion));
                // Corners that touch count, as in a diagonal stroke.
                for beside in [start - 1 - stride, start - 1 + stride] {
                    let mut was_ink = false;
                    for (at, &it) in (beside..).zip(&left[beside..][..end - start + 2]) {
                        if !std::mem::replace(&mut was_ink, it != 0) && it != 0 {
                            open.push(at);
                        }
                    }
                }
            }
            let corner =
                |column: usize, at: usize| ((column - REACH) as i32, (at / stride - REACH) as i32);
            let area = Area::between(corner(columns.0, first), corner(columns.1 - 1, last));
            let (short, long) = (area.width.min(area.height), area.width.max(area.height));
            if long as i32 >= MIN_SIZE && short as i32 <= MAX_SIZE && self.is_new(area) {
                patches.push(Patch { area, paper, ink });
            }
        }
        patches
    }

    /// The paper between glyphs that were read makes patches too, which reach beyond them.
    fn is_new(&self, area: Area) -> bool {
        let row =
            |y: u32| &self.known[self.index((area.x as i32, y as i32))..][..area.width as usize];
        let known = (area.y..area.y + area.height)
            .map(|y| row(y).iter().map(|&it| u32::from(it)).sum::<u32>());
        known.sum::<u32>() * 4 <= area.width * area.height
    }
}
