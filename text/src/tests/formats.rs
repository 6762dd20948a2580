//! Finding fonts in a firmware.

use std::sync::LazyLock;

use embedded_graphics::mono_font::ascii::FONT_5X8;
use proptest::prelude::*;

use super::encode::{self, BASE, Image, Lvgl};
use super::picture::{Picture, WHITE};
use super::{crisp, smooth};
use crate::face::Drawing;
use crate::formats::columns::{CLASSIC, FRAMEBUF};
use crate::{Face, find_faces};

fn sans(depth: u32) -> Vec<Drawing> {
    smooth(dejavu::sans::regular(), 16, depth)
}

fn found(image: Image) -> Vec<Face> {
    find_faces(vec![(BASE, image.0)])
}

fn is_just(image: Image, drawings: &[Drawing], is_kerned: bool) -> bool {
    found(image) == [Face::new(drawings.to_vec(), is_kerned).unwrap()]
}

#[test]
fn each_layout_of_lvgl_is_found() {
    let usual = Lvgl::USUAL;
    for options in [
        usual,
        Lvgl { depth: 1, ..usual },
        Lvgl { depth: 2, ..usual },
        Lvgl { depth: 8, ..usual },
        Lvgl { format: 1, ..usual },
        Lvgl { format: 2, ..usual },
        Lvgl {
            format: 1,
            depth: 3,
            ..usual
        },
        Lvgl {
            map_size: 24,
            ..usual
        },
        Lvgl {
            is_large: true,
            ..usual
        },
        Lvgl {
            stride: 4,
            map_size: 24,
            ..usual
        },
    ] {
        let drawings = sans(options.depth);
        assert!(
            is_just(Image::new().lvgl(&drawings, options), &drawings, true),
            "{options:?}"
        );
    }
}

#[test]
fn the_gfx_fonts_of_both_libraries_are_found() {
    let drawings = &sans(1)[..95];
    for offset_size in [2, 4] {
        assert!(
            is_just(Image::new().gfx(drawings, offset_size), drawings, false),
            "{offset_size}"
        );
    }
}

#[test]
fn u8g2_and_vlw_fonts_are_found_at_any_address() {
    assert!(is_just(
        Image::new().with(&encode::u8g2(&sans(1))),
        &sans(1),
        false
    ));
    assert!(is_just(
        Image::new().with(&encode::vlw(&sans(8))),
        &sans(8),
        false
    ));
    // Its count then looks like its version.
    let eleven = encode::vlw(&sans(8)[16..27]);
    assert_eq!(found(Image::new().with(&eleven))[0].glyphs.len(), 11);
}

#[test]
fn u8g2s_icons_are_not_the_letters_whose_codes_they_have() {
    let squared = |it: &Drawing| Drawing {
        advance: 15,
        ..it.clone()
    };
    let icons = Vec::from_iter(
        sans(1)
            .iter()
            .filter(|it| "AMOVX".contains(it.code as u8 as char))
            .map(squared),
    );
    let picture = Picture::blank(70, 20).write("AMOX", (2, 15), &icons, WHITE);
    let reading = picture.read_with(found(Image::new().with(&encode::u8g2(&icons))));
    assert!(!reading.contains("A") && reading.unread(&picture.canvas()).is_empty());
}

#[test]
fn the_numbered_fonts_of_tft_espi_are_found() {
    let (mut drawings, grave) = (crisp(1), usize::from(b'`' - b' '));
    assert!(is_just(
        Image::new().tft_espi(&drawings, 26),
        &drawings,
        false
    ));
    drawings[grave] = Drawing {
        code: '°'.into(),
        ..drawings[usize::from(b'o' - b' ')].clone()
    };
    assert!(is_just(
        Image::new().tft_espi(&drawings, 16),
        &drawings,
        false
    ));
}

#[test]
fn the_arrays_of_adafruit_gfx_and_of_micropython_are_found() {
    let columns = |width: u32, c: u8| {
        let cell = Picture::blank(8, 8).text(&char::from(c).to_string(), (0, 0), &FONT_5X8);
        (0..width)
            .map(move |x| (0..8).fold(0, |bits, y| bits | u8::from(cell.at(x, y) == WHITE) << y))
    };
    let mut classic: Vec<_> = (0..128).flat_map(|c| columns(5, c)).collect();
    classic[5..15].copy_from_slice(&[0x3e, 0x5b, 0x4f, 0x5b, 0x3e, 0x3e, 0x6b, 0x4f, 0x6b, 0x3e]);
    let mut framebuf: Vec<_> = (32..128).flat_map(|c| columns(8, c)).collect();
    framebuf[8..24].copy_from_slice(&[0, 0, 0, 0x4f, 0x4f, 0, 0, 0, 0, 7, 7, 0, 0, 7, 7, 0]);
    for (array, advance) in [(classic, 6), (framebuf, 8)] {
        let letters = (0..).zip("Speed 42".chars());
        let draw = |picture: Picture, (place, c): (i32, char)| {
            picture.text(&c.to_string(), (2 + place * advance, 2), &FONT_5X8)
        };
        let picture = letters.fold(Picture::blank(80, 12), draw);
        let lines: Vec<_> = picture
            .read_with(found(Image::new().with(&array)))
            .lines()
            .collect();
        assert_eq!(lines, ["Speed 42"]);
    }
}

#[test]
fn a_font_may_lie_across_segments() {
    let drawings = crisp(1);
    let mut first = Image::new().gfx(&drawings, 2).0;
    let (font, middle) = (first.split_off(first.len() - 16), first.split_off(500));
    let faces = find_faces(vec![
        (0x3fc8_0000, font),
        (BASE + 500, middle),
        (BASE, first),
    ]);
    assert!(faces == [Face::new(drawings, false).unwrap()]);
}

#[test]
fn tables_that_share_their_glyphs_cannot_multiply_the_work() {
    let mut image = Image::new().lvgl(&sans(4), Lvgl::USUAL);
    let font = image.0[image.0.len() - 24..].to_vec();
    image.add(&font.repeat(2000));
    // What comes after them is no longer looked at.
    assert!(is_just(image.gfx(&crisp(1), 2), &sans(4), true));
}

/// Each format, with few glyphs.
static ALL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let small = |depth| smooth(dejavu::sans::regular(), 8, depth);
    let image = Image::new().lvgl(
        &small(2),
        Lvgl {
            format: 1,
            depth: 2,
            ..Lvgl::USUAL
        },
    );
    let image = image.gfx(&small(1)[..95], 2).tft_espi(&crisp(1), 16);
    image
        .with(&encode::u8g2(&small(1)[30..40]))
        .with(&encode::vlw(&small(8)[30..40]))
        .0
});

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, ..crate::seeded() })]

    #[test]
    fn a_damaged_image_has_no_more_fonts_and_shows_no_text(
        damage in prop::collection::vec((0..ALL.len(), any::<u8>()), 0..200),
    ) {
        let mut bytes = ALL.clone();
        damage.iter().for_each(|&(at, byte)| bytes[at] = byte);
        let faces = found(Image(bytes));
        prop_assert!(faces.len() <= 5);
        let picture = Picture::blank(60, 24).write("Hey", (2, 14), &crisp(1), WHITE);
        prop_assert!(!picture.read_with(faces).contains("Bye"));
    }

    #[test]
    fn a_damaged_array_of_columns_is_at_most_one_small_font(
        is_classic: bool,
        mut bytes in prop::collection::vec(any::<u8>(), 24..1000),
    ) {
        let (layout, needed) = if is_classic { (CLASSIC, 127 * 5) } else { (FRAMEBUF, 95 * 8) };
        let (offset, signature) = layout.signature;
        bytes[offset..][..signature.len()].copy_from_slice(signature);
        let is_whole = bytes.len() >= needed;
        let faces = found(Image(bytes));
        prop_assert!(faces.len() == 1 || faces.is_empty() && !is_whole);
        prop_assert!(faces.iter().flat_map(|face| &face.glyphs).all(|it| it.bitmap.height <= 8));
    }

    #[test]
    fn pointers_and_small_numbers_are_no_font(
        words in prop::collection::vec(prop_oneof![BASE..BASE + 4000, 0..300_u32, Just(0), any::<u32>()], 1000),
    ) {
        prop_assert!(found(Image(words.into_iter().flat_map(u32::to_le_bytes).collect())).is_empty());
    }
}
