//! Fonts in the Bitmap Distribution Format, mono or proportional.

use super::FontError;
use crate::face::{self, Bitmap, Face, MAX_SIZE, OPAQUE};

/// Far beyond any real glyph, and small enough for sums not to overflow.
const MAX_METRIC: i32 = 10_000;

#[derive(Default)]
struct Drawing {
    code: i32,
    advance: i32,
    /// Width, height, and the lower left corner's offset from the pen.
    frame: [i32; 4],
    rows: Vec<Vec<u8>>,
}

pub fn parse_bdf(text: &str) -> Result<Face, FontError> {
    if !text.trim_start().starts_with("STARTFONT") {
        return Err(FontError::of_file(
            "is not a BDF font: it does not begin with STARTFONT",
        ));
    }
    let drawings = drawings(text)?;
    if drawings
        .iter()
        .any(|it| it.frame[0].max(it.frame[1]) > MAX_SIZE)
    {
        return Err(FontError::of_file(format!(
            "has glyphs larger than {MAX_SIZE} pixels"
        )));
    }
    let face = Face::new(
        drawings.iter().filter_map(Drawing::unpacked).collect(),
        false,
    );
    face.ok_or_else(|| FontError::of_file("has no glyphs"))
}

impl Drawing {
    /// It is no larger than the rows that it has.
    fn unpacked(&self) -> Option<face::Drawing> {
        let [width, height, left, bottom] = self.frame;
        let rows = &self.rows[..self.rows.len().min(height.try_into().ok()?)];
        let digits = rows.iter().map(Vec::len).max().unwrap_or(0);
        let width = usize::try_from(width).ok()?.min(digits * 4);
        let is_set = |row: &[u8], x: usize| {
            row.get(x / 4)
                .is_some_and(|digit| digit & 8 >> (x % 4) != 0)
        };
        let pixels = rows
            .iter()
            .flat_map(|row| (0..width).map(move |x| is_set(row, x)));
        Some(face::Drawing {
            code: self.code.try_into().ok()?,
            advance: self.advance,
            bitmap: Bitmap {
                left,
                top: -bottom - height,
                width: width as i32,
                height: rows.len() as i32,
                alpha: pixels.map(|is_set| u8::from(is_set) * OPAQUE).collect(),
            },
        })
    }
}

fn drawings(text: &str) -> Result<Vec<Drawing>, FontError> {
    let (mut done, mut current) = (Vec::new(), Drawing::default());
    let (mut offset, mut in_bitmap) = (0, false);
    for line in text.split_inclusive('\n') {
        let malformed = || FontError::at(offset..offset + line.len(), "this is not valid BDF");
        let (keyword, rest) = line
            .trim()
            .split_once([' ', '\t'])
            .unwrap_or((line.trim(), ""));
        match keyword {
            "ENCODING" => [current.code] = numbers(rest, char::MAX as i32).ok_or_else(malformed)?,
            "DWIDTH" => [current.advance] = numbers(rest, MAX_METRIC).ok_or_else(malformed)?,
            "BBX" => current.frame = numbers(rest, MAX_METRIC).ok_or_else(malformed)?,
            "BITMAP" => in_bitmap = true,
            "ENDCHAR" => {
                done.push(std::mem::take(&mut current));
                in_bitmap = false;
            }
            "ENDFONT" => return Ok(done),
            digits if in_bitmap && !digits.is_empty() => {
                let digits = digits.chars().map(|digit| Some(digit.to_digit(16)? as u8));
                current
                    .rows
                    .push(digits.collect::<Option<_>>().ok_or_else(malformed)?);
            }
            _ => {}
        }
        offset += line.len();
    }
    Err(FontError::at(
        offset..offset,
        "the font ends without ENDFONT",
    ))
}

fn numbers<const N: usize>(text: &str, limit: i32) -> Option<[i32; N]> {
    let number = |word: &str| word.parse().ok().filter(|n| (-limit..=limit).contains(n));
    let numbers: Option<Vec<_>> = text.split_whitespace().take(N).map(number).collect();
    numbers?.try_into().ok()
}
