//! Reading fonts that are not built in.

use std::sync::LazyLock;

use proptest::prelude::*;

use super::picture::{Picture, WHITE};
use super::{crisp, smooth};
use crate::face::Drawing;
use crate::{Area, Face, Faces};

/// The last two overlap: one is slanted, and the other's letters all touch.
static FONTS: LazyLock<[Vec<Drawing>; 5]> = LazyLock::new(|| {
    let (sans, italic) = (dejavu::sans::regular(), dejavu::serif::italic());
    [
        smooth(sans, 14, 4),
        smooth(sans, 30, 8),
        crisp(1),
        smooth(italic, 20, 4),
        crisp(0),
    ]
});
static ALL: LazyLock<Faces> =
    LazyLock::new(|| Faces::new(FONTS.iter().map(|it| face(it)).collect()));

fn face(drawings: &[Drawing]) -> Face {
    Face::new(drawings.to_vec(), true).unwrap()
}

fn lines(picture: &Picture) -> Vec<String> {
    picture.read_among(&ALL).lines().collect()
}

#[test]
fn every_character_of_every_font_is_read_in_every_rotation() {
    let all: Vec<char> = ('!'..='~').collect();
    for (number, font) in FONTS.iter().enumerate() {
        for group in all.chunks(19) {
            let text = format!("Abe{}", String::from_iter(group));
            let mut picture = Picture::blank(560, 44).write(&text, (4, 32), font, WHITE);
            for turns in 0..4 {
                let reading = picture.read_among(&ALL);
                assert!(
                    reading.contains(&text),
                    "{text} in {number} after {turns} turns: {:?}",
                    lines(&picture)
                );
                picture = picture.turned();
            }
        }
    }
}

#[test]
fn kerned_and_spaced_letters_are_one_word() {
    for (font, shift, text) in [
        (1, -2, "AVAYA To"),
        (0, 2, "Living room"),
        (2, 2, "Living room"),
    ] {
        let mut moved = FONTS[font].clone();
        moved.iter_mut().for_each(|it| it.advance += shift);
        assert_eq!(
            lines(&Picture::blank(200, 44).write(text, (4, 32), &moved, WHITE)),
            [text]
        );
    }
}

#[test]
fn a_glyph_may_paint_its_background_over_the_one_before() {
    let font = smooth(dejavu::serif::italic(), 20, 1);
    let (mut picture, mut pen) = (Picture::blank(120, 30), 8);
    for c in "fly".chars() {
        let mut solid = font[c as usize - 32].clone();
        solid.bitmap.alpha.fill(u8::MAX);
        let (text, paper) = (c.to_string(), picture.at(0, 0));
        picture = picture.write(&text, (pen, 20), std::slice::from_ref(&solid), paper);
        picture = picture.write(&text, (pen, 20), &font, WHITE);
        pen += solid.advance;
    }
    assert_eq!(
        Vec::from_iter(picture.read_with(vec![face(&font)]).lines()),
        ["fly"]
    );
}

#[test]
fn enlarged_text_is_read_and_wraps() {
    let small = Picture::blank(110, 36).write("Waiting for", (2, 12), &FONTS[2], WHITE);
    let small = small.write("a player", (2, 29), &FONTS[2], WHITE);
    for factor in [2, 3, 7] {
        let picture = small.enlarged(factor).turned();
        assert_eq!(lines(&picture), ["Waiting for", "a player"]);
        assert!(picture.read_among(&ALL).shows("for a player"));
    }
}

#[test]
fn anti_aliased_lines_on_a_gradient_wrap() {
    let picture = Picture::gradient((120, 44), [0, 40, 160], [90, 0, 20], false);
    let picture = picture.write("Waiting for", (4, 16), &FONTS[0], WHITE);
    let picture = picture
        .write("a player", (4, 33), &FONTS[0], WHITE)
        .in_16_bits();
    assert!(picture.read_among(&ALL).shows("for a player"));
}

#[test]
fn a_large_digit_stands_alone() {
    for digit in "0123456789".split_inclusive(|_| true) {
        assert_eq!(
            lines(&Picture::blank(40, 44).write(digit, (8, 32), &FONTS[1], WHITE)),
            [digit]
        );
    }
}

#[test]
fn an_underline_and_the_screens_edge_hide_nothing() {
    let mut picture = Picture::blank(120, 40).write("Play again", (4, 14), &FONTS[2], WHITE);
    picture.pixels[16 * 120..17 * 120].fill(WHITE);
    let picture = picture.write("Stop it", (4, 38), &FONTS[2], WHITE);
    assert_eq!(lines(&picture), ["Play again", "Stop it"]);
}

#[test]
fn a_fonts_symbols_are_not_text() {
    let mut font = FONTS[0].clone();
    font[usize::from(b'@' - b' ')].code = 0xf1eb;
    let picture = Picture::blank(120, 24).write(
        "\u{f1eb} Home \u{f1eb}\u{f1eb}\u{f1eb}",
        (4, 16),
        &font,
        WHITE,
    );
    let reading = picture.read_with(vec![face(&font)]);
    assert_eq!(Vec::from_iter(reading.lines()), ["Home"]);
    assert_eq!(reading.unread(&picture.canvas()), []);
}

#[test]
fn another_size_or_weight_is_not_read() {
    let (sans, bold) = (dejavu::sans::regular(), dejavu::sans::bold());
    for font in [
        smooth(sans, 13, 4),
        smooth(sans, 15, 4),
        smooth(sans, 29, 8),
        smooth(bold, 14, 4),
    ] {
        let picture =
            Picture::blank(420, 44).write("The quick brown fox: 1234", (4, 32), &font, WHITE);
        assert_eq!(lines(&picture), [""; 0]);
    }
}

#[test]
fn a_text_has_its_place_in_the_picture() {
    let picture = Picture::blank(120, 30).write("No Yes", (10, 20), &FONTS[2], WHITE);
    let [
        Area {
            x,
            y,
            width,
            height,
        },
    ] = picture.read_among(&ALL).places("Yes")[..]
    else {
        panic!("{:?}", lines(&picture));
    };
    let word = Picture::blank(120, 30).write("Yes", (x as i32, 20), &FONTS[2], WHITE);
    for (index, _) in (0..).zip(&word.pixels).filter(|it| *it.1 == WHITE) {
        let at = (index % 120, index / 120);
        assert!(picture.at(at.0, at.1) == WHITE && at.0 - x < width && at.1 - y < height);
    }
    let turned = Area {
        x: 30 - y - height,
        y: x,
        width: height,
        height: width,
    };
    assert_eq!(picture.turned().read_among(&ALL).places("Yes"), [turned]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_words_are_read_on_any_gradient(
        text in "[A-Z][a-z]{2,6}( [A-Za-z0-9#%:?-]{1,5}){0,2}",
        (font, turns, is_across, is_dark) in (0..4_usize, 0..4, any::<bool>(), any::<bool>()),
        colors in any::<[[u8; 3]; 3]>(),
    ) {
        let shade = |color: [u8; 3], is_dark| color.map(|it| it / 3 + if is_dark { 0 } else { 170 });
        let picture = Picture::gradient((460, 48), shade(colors[0], is_dark), shade(colors[1], is_dark), is_across);
        let picture = picture.write(&text, (6, 34), &FONTS[font], shade(colors[2], !is_dark)).in_16_bits();
        let picture = (0..turns).fold(picture, |picture, _| picture.turned());
        let reading = picture.read_among(&ALL);
        prop_assert!(reading.shows(&text) && reading.lines().count() == 1, "read {:?}", lines(&picture));
    }
}
