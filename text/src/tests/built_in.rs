//! Reading the built-in fonts, and arranging what is read.

use embedded_graphics::mono_font::ascii::{
    FONT_5X8, FONT_6X10, FONT_7X13_BOLD, FONT_9X15, FONT_10X20,
};
use embedded_graphics::mono_font::{MonoTextStyle, MonoTextStyleBuilder, iso_8859_5};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{
    Circle, Line, PrimitiveStyle, Rectangle, RoundedRectangle, Triangle,
};
use proptest::prelude::*;

use super::picture::Picture;
use crate::cells::builtin;
use crate::{Alphabet, BuiltIn, Faces, Reading};

const WHITE: Rgb888 = Rgb888::WHITE;

#[test]
fn every_character_of_every_font_is_read_in_every_rotation() {
    let all: Vec<char> = ('!'..='~').collect();
    for font in &builtin::LATIN_1 {
        for group in all.chunks(19) {
            let text = format!("Abe{}", String::from_iter(group));
            let mut picture = Picture::blank(230, 24).text(&text, (1, 1), font);
            for turns in 0..4 {
                let size = font.character_size;
                assert!(
                    picture.read().contains(&text),
                    "{text} in {size} after {turns} turns: {:?}",
                    picture.lines()
                );
                picture = picture.turned();
            }
        }
    }
}

#[test]
fn bold_letters_that_all_touch_are_read() {
    for font in builtin::LATIN_1
        .iter()
        .filter(|font| font.character_size.height > 8)
    {
        for word in ["WM", "MMW", "AWAY", "ww", "OK"] {
            let picture = Picture::blank(60, 24).text(word, (2, 2), font);
            assert!(
                picture.read().contains(word),
                "{word} in {}",
                font.character_size
            );
        }
    }
}

#[test]
fn enlarged_text_is_read_in_every_rotation_and_wraps() {
    let small = Picture::blank(70, 24).text("Speed: 42\nkm/h left", (1, 1), &FONT_6X10);
    for factor in [2, 3, 4, 8] {
        let mut picture = small.enlarged(factor);
        for _ in 0..4 {
            assert_eq!(picture.lines(), ["Speed: 42", "km/h left"], "{factor}");
            assert!(picture.read().contains("42 km/h"));
            picture = picture.turned();
        }
    }
}

#[test]
fn only_a_full_row_of_characters_goes_on_within_a_word() {
    let read = |rows: [&str; 2]| Reading::of_rows(&rows.map(String::from));
    assert!(read(["a  bc", "de   "]).contains("a bcde"));
    assert!(read(["a  bc", "de   "]).contains("bc de"));
    assert!(!read(["a bc ", "de   "]).contains("bcde"));
    assert!(!read(["a  bc", " de  "]).contains("bcde"));
}

#[test]
fn mirrored_text_is_not_read() {
    let mut picture = Picture::blank(120, 30).text("Ready 25", (4, 4), &FONT_10X20);
    picture.pixels.chunks_mut(120).for_each(<[_]>::reverse);
    for _ in 0..4 {
        assert!(!picture.read().contains("Ready") && !picture.read().contains("25"));
        picture = picture.turned();
    }
}

#[test]
fn a_wrapped_line_is_one_text_whatever_stands_beside_it() {
    let reading = Picture::blank(240, 60)
        .text(
            "Waiting for the\nother players to\nmove, or other\nwise to pass",
            (4, 4),
            &FONT_6X10,
        )
        .text("1\n2\n3\n4", (200, 4), &FONT_6X10)
        .read();
    assert!(reading.contains("Waiting for the other   players to move"));
    assert!(reading.contains("or otherwise to pass"));
    assert!(reading.contains("for the 1"));
    assert!(!reading.contains("12"));
    assert!(
        reading
            .texts()
            .any(|text| text.starts_with("Waiting for the other players"))
    );
}

#[test]
fn a_wrapped_line_is_one_text_between_labels_of_another_look() {
    let dim = MonoTextStyle::new(&FONT_6X10, Rgb888::CSS_GRAY);
    let reading = Picture::blank(240, 60)
        .styled("H4\nJ5", (2, 6), dim)
        .text("You destroyed the\nwhole fleet.", (22, 4), &FONT_7X13_BOLD)
        .read();
    assert!(reading.contains("You destroyed the whole fleet."));
}

#[test]
fn colours_and_fonts_may_change_within_a_line() {
    let inverse = MonoTextStyleBuilder::new()
        .font(&FONT_6X10)
        .text_color(Rgb888::BLACK)
        .background_color(WHITE);
    let picture = Picture::blank(200, 24)
        .text("Name: J N", (2, 6), &FONT_6X10)
        .styled("A", (44, 6), inverse.build())
        .styled(
            "$13",
            (120, 3),
            MonoTextStyle::new(&FONT_9X15, Rgb888::YELLOW),
        );
    assert_eq!(picture.lines(), ["Name: JAN $13"]);
}

#[test]
fn underlined_and_tightly_set_lines_are_read() {
    let underlined = MonoTextStyleBuilder::new()
        .font(&FONT_9X15)
        .text_color(WHITE)
        .underline();
    let picture = Picture::blank(200, 70)
        .styled("Play again", (2, 2), underlined.build())
        .text("Top row", (2, 22), &FONT_10X20)
        .text("Lower Half", (2, 40), &FONT_10X20);
    assert_eq!(picture.lines(), ["Play again", "Top row", "Lower Half"]);
}

#[test]
fn the_screens_other_text_says_whether_a_digit_is_six_or_nine() {
    let mut picture = Picture::blank(100, 60)
        .text("Round", (2, 2), &FONT_7X13_BOLD)
        .text("6", (70, 40), &FONT_7X13_BOLD);
    for _ in 0..4 {
        assert_eq!(picture.lines(), ["Round", "6"]);
        picture = picture.turned();
    }
}

pub fn grid_and_sprites() -> Picture {
    let (outline, filled) = (
        PrimitiveStyle::with_stroke(WHITE, 1),
        PrimitiveStyle::with_fill(WHITE),
    );
    let mut picture = Picture::blank(240, 320)
        .text("Your shot", (4, 2), &FONT_10X20)
        .text("# fire  * back", (4, 306), &FONT_6X10);
    for i in 0..10 {
        let (edge, size) = (20 + i * 20, 3 + i as u32);
        let (corner, far) = (
            |row: i32| Point::new(edge + 3, 43 + row * 20),
            Point::new(i + 2, i + 2),
        );
        picture = picture
            .text(&i.to_string(), (edge + 8, 30), &FONT_5X8)
            .with(Line::new(Point::new(edge, 40), Point::new(edge, 240)).into_styled(outline))
            .with(
                Line::new(Point::new(20, edge + 20), Point::new(220, edge + 20))
                    .into_styled(outline),
            )
            .with(Circle::new(corner(0), size).into_styled(outline))
            .with(Circle::new(corner(1), size).into_styled(filled))
            .with(Rectangle::new(corner(2), Size::new(size / 2 + 2, size)).into_styled(outline))
            .with(Line::new(corner(3), corner(3) + far).into_styled(outline))
            .with(
                Line::new(corner(3) + far.y_axis(), corner(3) + far.x_axis()).into_styled(outline),
            )
            .with(Line::new(corner(4), corner(4) + far.y_axis()).into_styled(outline))
            .with(Line::new(corner(4) + far.y_axis(), corner(4) + far).into_styled(outline))
            .with(
                Triangle::new(corner(5), corner(5) + far, corner(5) + far.y_axis())
                    .into_styled(filled),
            )
            .with(
                RoundedRectangle::with_equal_corners(
                    Rectangle::new(corner(6), Size::new(5, size)),
                    Size::new(2, 2),
                )
                .into_styled(outline),
            )
            .with(Pixel(corner(7), WHITE));
    }
    picture
}

#[test]
fn grids_and_sprites_in_the_texts_own_colour_add_no_junk() {
    assert_eq!(
        grid_and_sprites().lines(),
        ["Your shot", "0 1 2 3 4 5 6 7 8 9", "# fire * back"]
    );
}

#[test]
fn letters_beyond_latin_1_are_read_when_a_step_asks_for_them() {
    let text = "Морской бой";
    let picture = Picture::blank(120, 20).text(text, (2, 2), &iso_8859_5::FONT_9X15);
    let fonts = BuiltIn::new(Alphabet::covering(text), &[]);
    assert!(crate::read(&picture.canvas(), &Faces::new(Vec::new()), &fonts).contains(text));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_words_are_read_on_any_background(
        text in "[A-Z][a-z]{2,6}( [A-Za-z0-9#*:.,!?-]{1,5}){0,2}",
        font in prop::sample::select(&builtin::LATIN_1[..]),
        (x, y, turns) in (0..9, 0..9, 0..4),
        stripe in 1..40usize,
    ) {
        let mut picture = Picture::blank(200, 30);
        picture.pixels.chunks_mut(stripe).step_by(2).for_each(|band| band.fill([0, 90, 0]));
        let picture = (0..turns).fold(picture.text(&text, (x, y), &font), |picture, _| picture.turned());
        prop_assert!(picture.read().contains(&text), "read {:?}", picture.lines());
    }
}
