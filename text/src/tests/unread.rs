//! Text in a font that is not known.

use embedded_graphics::mono_font::ascii::FONT_6X10;

use super::built_in::grid_and_sprites;
use super::picture::{Picture, WHITE};
use super::{crisp, smooth};
use crate::{Area, Face};

fn unread(picture: &Picture) -> Vec<Area> {
    picture.read().unread(&picture.canvas()).to_vec()
}

#[test]
fn it_is_found_beside_text_that_is_read_in_any_rotation() {
    let (sans, serif) = (dejavu::sans::regular(), dejavu::serif::bold());
    for font in [
        crisp(1),
        crisp(0),
        smooth(sans, 12, 4),
        smooth(serif, 36, 8),
        smooth(sans, 16, 1),
    ] {
        for (text, ink) in [("Error", WHITE), ("12:45", [0; 3]), ("No signal", WHITE)] {
            let picture = Picture::gradient((220, 70), [90, 120, 160], [140, 100, 90], false);
            let mut picture =
                picture
                    .text("Status", (4, 2), &FONT_6X10)
                    .write(text, (10, 56), &font, ink);
            let areas = unread(&picture);
            assert!(
                areas.iter().all(|it| it.y > 20 && it.y + it.height > 52),
                "{areas:?}"
            );
            for turns in 0..4 {
                assert!(
                    !unread(&picture).is_empty(),
                    "{text} after {turns} turns, {:?}",
                    font[1].bitmap.height
                );
                picture = picture.turned();
            }
            let reading = picture.read_with(vec![Face::new(font.clone(), false).unwrap()]);
            assert_eq!(reading.unread(&picture.canvas()), []);
        }
    }
}

#[test]
fn a_letter_that_the_font_lacks_is_found_in_its_word() {
    let font = crisp(1);
    let picture = Picture::blank(120, 24).write("Kitchen", (4, 16), &font, WHITE);
    let others = font
        .into_iter()
        .filter(|it| it.code != 'h'.into())
        .collect();
    let reading = picture.read_with(vec![Face::new(others, false).unwrap()]);
    assert_eq!(Vec::from_iter(reading.lines()), ["Kitc en"]);
    assert_eq!(reading.unread(&picture.canvas()).len(), 1);
}

#[test]
fn grids_icons_and_noise_are_not_text() {
    assert_eq!(unread(&grid_and_sprites()), []);
    let status_bar = Picture::of_art(&[
        "..#####.......##...........#....#########.",
        ".#.....#.....####........#.#....#.......##",
        "#..###..#....####......#.#.#....#.###...##",
        "..#...#......####......#.#.#....#.###...##",
        "............######...#.#.#.#....#.......##",
        "....#.........##.....#.#.#.#....#########.",
    ]);
    assert_eq!(unread(&status_bar), []);
    assert_eq!(unread(&status_bar.enlarged(3)), []);
    let ship = Picture::of_art(&[
        ".#########################....",
        "############################..",
        "####...###........###...#####.",
        "##.......#......#.#.......####",
        "####...###........###...#####.",
        "############################..",
        ".#########################....",
    ]);
    assert_eq!(unread(&ship.enlarged(2)), []);
    let (mut noise, mut state) = (Picture::blank(120, 120), 1_u32);
    noise.pixels.fill_with(|| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        [if state >> 30 == 0 { 255 } else { 0 }; 3]
    });
    assert_eq!(unread(&noise), []);
}

#[test]
fn two_pieces_of_a_grid_are_not_two_letters() {
    let piece = |(x, y): (u32, u32), (left, width, top): (u32, u32, u32)| {
        let (x, y) = (x.wrapping_sub(left), y.wrapping_sub(top));
        // A corner is missing, so that it is not symmetric.
        let is_inside = x <= width && y <= 104 - (top - 8) && (x > 20 || y > 20);
        is_inside && (x % 13 == 0 || y % 13 == 0)
    };
    let mut picture = Picture::blank(150, 120);
    for (index, pixel) in (0..).zip(&mut picture.pixels) {
        let at = (index % 150, index / 150);
        if piece(at, (8, 78, 8)) || piece(at, (92, 39, 34)) {
            *pixel = WHITE;
        }
    }
    assert_eq!(unread(&picture), []);
}
