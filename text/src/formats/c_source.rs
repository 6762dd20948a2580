//! Lays out the data of a font's source file as a compiler would, so that it is found there just
//! as in a firmware.

use rustc_hash::FxHashMap;

use super::c_tokens::{Spanned, Token, tokens};
use super::{FontError, find_faces, tft_espi};
use crate::face::Face;

const BASE: u32 = 0x1000;

/// The name and the bits of each.
type Fields = &'static [(&'static str, usize)];

const POINTER: Fields = &[("", 32)];
#[rustfmt::skip]
const TYPES: [(&str, Fields); 8] = [
    ("char", &[("", 8)]),
    ("uint8_t", &[("", 8)]),
    ("uint16_t", &[("", 16)]),
    ("GFXglyph", &[("bitmapOffset", 32), ("width", 8), ("height", 8), ("xAdvance", 8), ("xOffset", 8), ("yOffset", 32)]),
    ("GFXfont", &[("bitmap", 32), ("glyph", 32), ("first", 16), ("last", 16), ("yAdvance", 32)]),
    ("lv_font_fmt_txt_glyph_dsc_t", &[("bitmap_index", 32), ("adv_w", 32), ("box_w", 16), ("box_h", 16), ("ofs_x", 16), ("ofs_y", 16)]),
    ("lv_font_fmt_txt_cmap_t", &[("range_start", 32), ("range_length", 16), ("glyph_id_start", 16), ("unicode_list", 32),
        ("glyph_id_ofs_list", 32), ("list_length", 32)]),
    ("lv_font_fmt_txt_dsc_t", &[("glyph_bitmap", 32), ("glyph_dsc", 32), ("cmaps", 32), ("kern_dsc", 32), ("kern_scale", 16),
        ("cmap_num", 9), ("bpp", 4), ("kern_classes", 1), ("bitmap_format", 2), ("stride", 32)]),
];

/// The fonts in a C file of LVGL, Adafruit GFX, U8g2, TFT_eSPI or MicroPython.
pub fn parse_source(source: &str) -> Result<Vec<Face>, FontError> {
    let mut program = Program::default();
    for statement in tokens(source)?.split(|it| it.0 == Token::Mark(';')) {
        if let Some(equals) = statement.iter().position(|it| it.0 == Token::Mark('=')) {
            program.define(&statement[..equals], &statement[equals + 1..])?;
        }
    }
    program.add_numbered_fonts();
    let faces = find_faces(vec![(BASE, program.bytes)]);
    match faces.is_empty() {
        true => Err(FontError::of_file(
            "has no font of LVGL, Adafruit GFX, U8g2, TFT_eSPI or MicroPython",
        )),
        false => Ok(faces),
    }
}

#[derive(Default)]
struct Program<'a> {
    bytes: Vec<u8>,
    /// The offset and the size of each.
    variables: FxHashMap<&'a str, (usize, usize)>,
}

impl<'a> Program<'a> {
    fn define(&mut self, head: &[Spanned<'a>], value: &[Spanned<'a>]) -> Result<(), FontError> {
        let word = |it: &Spanned<'a>| match it.0 {
            Token::Word(word) => Some(word),
            _ => None,
        };
        // The name comes before any brackets, and before macros such as `PROGMEM`.
        let head = head
            .split(|it| it.0 == Token::Mark('['))
            .next()
            .unwrap_or_default();
        let Some(name) = head.iter().filter_map(word).rfind(|&it| it != "PROGMEM") else {
            return Ok(());
        };
        let known = |word| TYPES.iter().find(|it| it.0 == word).map(|it| it.1);
        let is_pointer = head.iter().any(|it| it.0 == Token::Mark('*'));
        let start = self.align();
        match head.iter().filter_map(word).find_map(known) {
            _ if is_pointer => self.add_values(POINTER, value)?,
            Some(fields) => self.add_values(fields, value)?,
            None => {}
        }
        self.variables
            .insert(name, (start, self.bytes.len() - start));
        // A string ends with a zero, and what is of no interest still needs an address.
        self.bytes.push(0);
        Ok(())
    }

    fn align(&mut self) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.bytes.len()
    }

    fn add_values(&mut self, fields: Fields, tokens: &[Spanned]) -> Result<(), FontError> {
        let (mut record, mut next) = (vec![0; fields.len()], 0);
        for item in tokens.split_inclusive(|it| matches!(it.0, Token::Mark(',' | '{' | '}'))) {
            let mut value = item;
            if let [(Token::Mark('.'), _), (Token::Word(name), _), rest @ ..] = item {
                (next, value) = (
                    fields
                        .iter()
                        .position(|it| it.0 == *name)
                        .unwrap_or(fields.len()),
                    rest,
                );
            }
            if let Some(number) = self.evaluate(value, fields.len() == 1)? {
                record
                    .get_mut(next)
                    .into_iter()
                    .for_each(|field| *field = number);
                next += 1;
            }
            if next > 0 && (fields.len() == 1 || matches!(item, [.., (Token::Mark('}'), _)])) {
                self.add_record(fields, &record);
                record.fill(0);
                next = 0;
            }
        }
        Ok(())
    }

    /// The last number or name, since only a cast or a sign comes before it. Strings are added at
    /// once. A structure may name what is defined elsewhere, but an array may not.
    fn evaluate(&mut self, tokens: &[Spanned], is_array: bool) -> Result<Option<i64>, FontError> {
        let (mut value, mut sign) = (None, 1);
        for (token, place) in tokens {
            match token {
                Token::Text(bytes) => self.bytes.extend(bytes),
                Token::Mark('-') => sign = -sign,
                Token::Mark(')') if matches!(value, Some(Err(_))) => value = None,
                Token::Mark(_) => {}
                Token::Number(number) => value = Some(Ok(sign * number)),
                Token::Word(name) => value = Some(self.address(name).ok_or((name, place))),
            }
        }
        value
            .transpose()
            .or_else(|(name, place)| match is_array && *name != "NULL" {
                true => Err(FontError::at(
                    place.clone(),
                    format!("`{name}` is not a number or an earlier array"),
                )),
                false => Ok(Some(0)),
            })
    }

    fn address(&self, name: &str) -> Option<i64> {
        Some(i64::from(BASE) + self.variables.get(name)?.0 as i64)
    }

    fn add_record(&mut self, fields: Fields, values: &[i64]) {
        let (mut pending, mut count) = (0_i64, 0);
        for (&(_, bits), value) in fields.iter().zip(values) {
            (pending, count) = (pending | (value & ((1 << bits) - 1)) << count, count + bits);
            while count >= 8 {
                self.bytes.push(pending as u8);
                (pending, count) = (pending >> 8, count - 8);
            }
        }
    }

    /// TFT_eSPI joins a font's two tables, and gives its height, in other files.
    fn add_numbered_fonts(&mut self) {
        const ROW: Fields = &[
            ("chartbl", 32),
            ("widthtbl", 32),
            ("height", 8),
            ("baseline", 24),
        ];
        let mut fonts: Vec<_> = self
            .variables
            .keys()
            .filter_map(|name| name.strip_prefix("chrtbl_"))
            .collect();
        fonts.sort_unstable();
        for font in fonts {
            if let Some(row) = self.numbered_font(font) {
                self.align();
                self.add_record(ROW, &row);
            }
        }
    }

    fn numbered_font(&self, font: &str) -> Option<[i64; 4]> {
        let bytes = |name: &str| {
            self.variables
                .get(name)
                .map(|&(start, size)| &self.bytes[start..][..size])
        };
        let (bitmaps, widths) = (format!("chrtbl_{font}"), format!("widtbl_{font}"));
        let height =
            tft_espi::height(bytes(&format!("chr_{font}_20"))?, *bytes(&widths)?.first()?)?;
        Some([
            self.address(&bitmaps)?,
            self.address(&widths)?,
            height.into(),
            height.into(),
        ])
    }
}
