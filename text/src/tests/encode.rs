//! Writes fonts as each library's converter does.

use crate::face::Drawing;

pub const BASE: u32 = 0x3c02_0000;

/// The constants of a program.
pub struct Image(pub Vec<u8>);

impl Image {
    pub fn new() -> Self {
        Self(b"Not a font, nor a multiple of four".to_vec())
    }

    /// Returns its address.
    pub fn add(&mut self, bytes: &[u8]) -> [u8; 4] {
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        self.0.extend(bytes);
        (BASE + (self.0.len() - bytes.len()) as u32).to_le_bytes()
    }

    pub fn with(mut self, bytes: &[u8]) -> Self {
        self.0.extend(bytes);
        self.0.extend(b"And something else");
        self
    }

    /// `offset_size` is 2 for Adafruit GFX, and 4 for TFT_eSPI.
    pub fn gfx(mut self, drawings: &[Drawing], offset_size: usize) -> Self {
        let (mut bitmaps, mut table) = (Vec::new(), Vec::new());
        for Drawing {
            advance, bitmap, ..
        } in drawings
        {
            table.extend(&bitmaps.len().to_le_bytes()[..offset_size]);
            table.extend(
                [
                    bitmap.width,
                    bitmap.height,
                    *advance,
                    bitmap.left,
                    bitmap.top,
                ]
                .map(|it| it as u8),
            );
            table.resize(table.len().next_multiple_of(offset_size), 0);
            bitmaps.extend(packed(bitmap.alpha.iter().map(|&it| (it.into(), 1))));
        }
        let pointers = [
            self.add(&bitmaps),
            self.add(&table),
            [b' ', 0, b'~', 0],
            [18, 0, 0, 0],
        ];
        self.add(pointers.as_flattened());
        self
    }

    /// The codes after ASCII get a map of their own.
    pub fn lvgl(mut self, drawings: &[Drawing], options: Lvgl) -> Self {
        let mut table = vec![0; if options.is_large { 16 } else { 8 }];
        let mut bitmaps = Vec::new();
        for Drawing {
            advance, bitmap, ..
        } in drawings
        {
            let (offset, advance) = (bitmaps.len() as u32, *advance as u32 * 16 - 3);
            let frame = [bitmap.width, bitmap.height, bitmap.left, -bitmap.bottom()];
            if options.is_large {
                table.extend([offset, advance].map(u32::to_le_bytes).as_flattened());
                table.extend(frame.map(|it| (it as u16).to_le_bytes()).as_flattened());
            } else {
                table.extend((offset | advance << 20).to_le_bytes());
                table.extend(frame.map(|it| it as u8));
            }
            let values: Vec<_> = bitmap
                .alpha
                .iter()
                .map(|&it| u32::from(it) >> (8 - options.depth))
                .collect();
            bitmaps.extend(options.pixels(&values, bitmap.width as usize));
        }
        let others: Vec<_> = drawings[95..]
            .iter()
            .map(|it| (it.code as u16 - 0xb0).to_le_bytes())
            .collect();
        let list = self.add(others.as_flattened());
        let mut maps = [32, 0, 0, 0, 95, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0].to_vec();
        maps.resize(options.map_size, 2);
        maps.extend(
            [
                [0xb0, 0, 0, 0],
                [0, 4, 96, 0],
                list,
                [0; 4],
                [others.len() as u8, 0, 3, 0],
                [3, 0, 0, 0],
            ]
            .as_flattened(),
        );
        let flags = (2 | options.depth << 9 | options.format << 14) << 16;
        let (bitmaps, table, maps) = (self.add(&bitmaps), self.add(&table), self.add(&maps));
        self.add(
            [
                bitmaps,
                table,
                maps,
                table,
                flags.to_le_bytes(),
                [options.stride as u8, 0, 0, 0],
            ]
            .as_flattened(),
        );
        self
    }

    /// The font 2 if they are 16 pixels high, and else one of those that are coded as runs.
    pub fn tft_espi(mut self, drawings: &[Drawing], height: i32) -> Self {
        let (mut pointers, mut widths) = (Vec::new(), Vec::new());
        for Drawing {
            advance, bitmap, ..
        } in drawings.iter().chain(&drawings[..1])
        {
            let width = if height == 16 {
                (advance + 6) / 8 * 8
            } else {
                *advance
            };
            let points = (0..height).flat_map(|y| (0..width).map(move |x| (x, y + bitmap.top)));
            let pixels: Vec<_> = points.map(|point| bitmap.at(point)).collect();
            let runs = pixels.chunk_by(u8::eq).flat_map(|run| run.chunks(128));
            pointers.push(
                self.add(&match height {
                    16 => packed(pixels.iter().map(|&it| (it.into(), 1))),
                    _ => runs
                        .map(|run| run[0] & 0x80 | (run.len() - 1) as u8)
                        .collect(),
                }),
            );
            widths.push(*advance as u8);
        }
        let row = [
            self.add(pointers.as_flattened()),
            self.add(&widths),
            [height as u8, 12, 0, 0],
        ];
        self.add(row.as_flattened());
        self
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Lvgl {
    pub depth: u32,
    pub format: u32,
    pub map_size: usize,
    pub is_large: bool,
    pub stride: usize,
}

impl Lvgl {
    pub const USUAL: Self = Self {
        depth: 4,
        format: 0,
        map_size: 20,
        is_large: false,
        stride: 0,
    };

    fn pixels(self, values: &[u32], width: usize) -> Vec<u8> {
        let plain = |values: &[u32]| packed(values.iter().map(|&it| (it, self.depth)));
        let padded = |row: &[u32]| {
            let mut bytes = plain(row);
            bytes.resize(bytes.len().next_multiple_of(self.stride), 0);
            bytes
        };
        let above = |index: usize| index.checked_sub(width).map_or(0, |index| values[index]);
        match (self.format, self.stride) {
            (0, 0) => plain(values),
            (0, _) => values.chunks(width.max(1)).flat_map(padded).collect(),
            (1, _) => self.compressed(&Vec::from_iter(
                (0..values.len()).map(|it| values[it] ^ above(it)),
            )),
            _ => self.compressed(values),
        }
    }

    fn compressed(self, values: &[u32]) -> Vec<u8> {
        let mut fields = Vec::new();
        for run in values
            .chunk_by(u32::eq)
            .flat_map(|run| run.chunks(2 + 10 + 63))
        {
            fields.extend(run.iter().take(2).map(|&value| (value, self.depth)));
            match run.len() as u32 {
                1 => {}
                length @ ..=12 => fields.push((u32::MAX << 1, length - 1)),
                length => fields.extend([(u32::MAX, 11), (length - 12, 6)]),
            }
        }
        packed(fields.into_iter())
    }
}

/// Each is a value and how many of its bits count. The highest comes first.
pub fn packed(fields: impl Iterator<Item = (u32, u32)>) -> Vec<u8> {
    let bits =
        fields.flat_map(|(value, count)| (0..count).rev().map(move |bit| (value >> bit & 1) as u8));
    let byte = |bits: &[u8]| bits.iter().fold(0, |byte, bit| byte << 1 | bit) << (8 - bits.len());
    Vec::from_iter(bits).chunks(8).map(byte).collect()
}

pub fn u8g2(drawings: &[Drawing]) -> Vec<u8> {
    let glyph = |Drawing {
                     code,
                     advance,
                     bitmap,
                 }: &Drawing| {
        let metrics = [
            bitmap.width,
            bitmap.height,
            bitmap.left + 16,
            16 - bitmap.bottom(),
            advance + 32,
        ];
        let mut fields: Vec<_> = metrics
            .into_iter()
            .map(|it| it as u32)
            .zip([5, 5, 5, 5, 6])
            .collect();
        let (mut pixels, mut last) = (bitmap.alpha.iter().peekable(), None);
        while pixels.peek().is_some() {
            let mut run = |is_ink, most| {
                std::iter::from_fn(|| pixels.next_if(|&&it| (it > 0) == is_ink))
                    .take(most)
                    .count() as u32
            };
            let pair = [(run(false, 15), 4), (run(true, 7), 3)];
            fields.extend(last.map(|last| (u32::from(last == pair), 1)));
            fields.extend(pair.into_iter().filter(|_| last != Some(pair)));
            last = Some(pair);
        }
        fields.push((0, 1));
        // Here the lowest bit comes first.
        let mirrored = fields
            .into_iter()
            .map(|(value, count)| (value.reverse_bits() >> (32 - count), count));
        let data: Vec<_> = packed(mirrored).into_iter().map(u8::reverse_bits).collect();
        let code = &code.to_be_bytes()[if *code < 256 { 3 } else { 2 }..];
        [code, &[(code.len() + 1 + data.len()) as u8], &data].concat()
    };
    let (latin, others): (Vec<_>, Vec<_>) = drawings.iter().partition(|it| it.code < 256);
    let [latin, others] =
        [latin, others].map(|it| Vec::from_iter(it.into_iter().flat_map(glyph).chain([0, 0])));
    let mut header = vec![drawings.len() as u8, 0, 4, 3, 5, 5, 5, 5, 6, 20, 20];
    header.resize(21, 0);
    [
        &header[..],
        &(latin.len() as u16).to_be_bytes(),
        &latin,
        &[0, 4, 0xff, 0xff],
        &others,
    ]
    .concat()
}

/// Its ascent and descent make a space of five pixels.
pub fn vlw(drawings: &[Drawing]) -> Vec<u8> {
    let mut numbers = vec![drawings.len() as i32, 11, 16, 0, 14, 4];
    for Drawing {
        code,
        advance,
        bitmap,
    } in drawings
    {
        numbers.extend([
            *code as i32,
            bitmap.height,
            bitmap.width,
            *advance,
            -bitmap.top,
            bitmap.left,
            0,
        ]);
    }
    let pixels = drawings
        .iter()
        .flat_map(|it| it.bitmap.alpha.iter().copied());
    numbers
        .into_iter()
        .flat_map(i32::to_be_bytes)
        .chain(pixels)
        .collect()
}
