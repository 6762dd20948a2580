//! Fonts from files.

use proptest::prelude::*;

use super::encode::{self, packed};
use super::picture::{Picture, WHITE};
use super::{crisp, smooth};
use crate::face::Drawing;
use crate::{Face, parse_bdf, parse_source, parse_truetype, parse_vlw};

fn listed(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:#04x}, ")).collect()
}

/// The bitmaps of one bit, and a row for each glyph with its offset.
fn tables(drawings: &[Drawing], row: impl Fn(usize, &Drawing) -> String) -> (String, String) {
    let (mut bitmaps, mut rows) = (Vec::new(), String::new());
    for drawing in drawings {
        rows += &format!(
            "{{{}}}, // '{}'\r\n",
            row(bitmaps.len(), drawing),
            drawing.code as u8 as char
        );
        bitmaps.extend(packed(
            drawing.bitmap.alpha.iter().map(|&it| (it.into(), 1)),
        ));
    }
    (listed(&bitmaps), rows)
}

fn gfx_source(drawings: &[Drawing]) -> String {
    let (bitmaps, glyphs) = tables(
        drawings,
        |offset,
         Drawing {
             advance, bitmap, ..
         }| {
            format!(
                "{offset}, {}, {}, {advance}, {}, {}",
                bitmap.width, bitmap.height, bitmap.left, bitmap.top
            )
        },
    );
    format!(
        "#pragma once\n#include <Adafruit_GFX.h>\nconst uint8_t OwnBitmaps[] PROGMEM = {{ {bitmaps} }};
        const GFXglyph OwnGlyphs[] PROGMEM = {{ {glyphs} }};
        const GFXfont Own PROGMEM = {{ (uint8_t *)OwnBitmaps, (GFXglyph *)OwnGlyphs, 0x20, '~', 18 }};"
    )
}

fn lvgl_source(drawings: &[Drawing]) -> String {
    let (bitmaps, glyphs) = tables(
        drawings,
        |offset,
         Drawing {
             advance, bitmap, ..
         }| {
            let (width, height, x, y) =
                (bitmap.width, bitmap.height, bitmap.left, -bitmap.bottom());
            let advance = advance * 16;
            format!(
                ".bitmap_index = {offset}, .adv_w = {advance}, .box_w = {width}, .box_h = {height}, .ofs_x = {x}, .ofs_y = {y}"
            )
        },
    );
    format!(
        "#ifndef OWN\n#define OWN 1 /* on\n or off */\n#endif\n#if OWN
        static LV_ATTRIBUTE_LARGE_CONST const uint8_t glyph_bitmap[] = {{ /* \";\" */ {bitmaps} }};
        static const lv_font_fmt_txt_glyph_dsc_t glyph_dsc[] = {{ {{.bitmap_index = 0}}, {glyphs} }};
        static const lv_font_fmt_txt_cmap_t cmaps[] = {{ {{ .range_start = 32, .range_length = 95, .glyph_id_start = 1,
            .unicode_list = NULL, .list_length = 0, .type = LV_FONT_FMT_TXT_CMAP_FORMAT0_TINY }} }};
        static const lv_font_fmt_txt_kern_pair_t kern_pairs = {{ .pair_cnt = 0 }};
        #if LVGL_VERSION_MAJOR >= 8\nstatic const lv_font_fmt_txt_dsc_t font_dsc = {{
        #else\nstatic lv_font_fmt_txt_dsc_t font_dsc = {{\n#endif
            .glyph_bitmap = glyph_bitmap, .glyph_dsc = glyph_dsc, .cmaps = cmaps, .kern_dsc = &kern_pairs,
            .cmap_num = 1, .bpp = 1, .cache = &cache }};\n#endif"
    )
}

fn u8g2_source(drawings: &[Drawing]) -> String {
    let bytes = encode::u8g2(drawings);
    let line = |bytes: &[u8]| {
        format!(
            "\"{}\"\n",
            String::from_iter(bytes.iter().map(|it| format!("\\{it:o}")))
        )
    };
    let lines: String = bytes[..bytes.len() - 1].chunks(30).map(line).collect();
    format!(
        "#ifdef U8G2_USE_LARGE_FONTS\nconst uint8_t own[{}] U8G2_FONT_SECTION(\"own\") = {lines};\n#endif",
        bytes.len()
    )
}

fn tft_espi_source(drawings: &[Drawing]) -> String {
    let (mut arrays, mut names, mut widths) = (String::new(), String::new(), Vec::new());
    for Drawing {
        code,
        advance,
        bitmap,
    } in drawings
    {
        let points = (0..20).flat_map(|y| (0..*advance).map(move |x| (x, y + bitmap.top)));
        let runs = listed(&Vec::from_iter(points.map(|point| bitmap.at(point) & 0x80)));
        arrays += &format!(
            "PROGMEM const unsigned char chr_own_{code:X}[] = {{\n#ifdef OTHER\n1,\n#else\n{runs}\n#endif\n}};\n"
        );
        names += &format!("chr_own_{code:X}, ");
        widths.push(*advance as u8);
    }
    let widths = listed(&widths);
    format!(
        "PROGMEM const unsigned char widtbl_own[96] = {{ {widths} 6 }}; {arrays}
        PROGMEM const unsigned char* const chrtbl_own[96] = {{ {names} chr_own_20 }};"
    )
}

#[test]
fn the_source_file_of_each_library_is_read() {
    let drawings = crisp(1);
    for (library, source, is_kerned) in [
        ("Adafruit GFX", gfx_source(&drawings), false),
        ("LVGL", lvgl_source(&drawings), true),
        ("U8g2", u8g2_source(&drawings), false),
        ("TFT_eSPI", tft_espi_source(&drawings), false),
    ] {
        let face = Face::new(drawings.clone(), is_kerned).unwrap();
        assert!(parse_source(&source).unwrap() == [face], "{library}");
    }
}

#[test]
fn a_mistake_in_a_source_file_has_its_place() {
    for (source, place, message) in [
        ("int a = 1; /* and", Some(11..12), "this comment has no end"),
        ("char a[] = \"b;\n", Some(11..12), "this string has no end"),
        (
            "uint8_t a[] = { 0xZZ };",
            Some(16..20),
            "`0xZZ` is not a number",
        ),
        ("uint8_t a[] = { 1, 2 };", None, "has no font"),
    ] {
        let error = parse_source(source).unwrap_err();
        assert!(
            error.place == place && error.message.starts_with(message),
            "{error:?}"
        );
    }
}

#[test]
fn truetype_and_vlw_files_are_read() {
    let (file, text) = (dejavu::serif::regular(), "Ж 21.5°C, rising");
    let drawings = smooth(file, 20, 8);
    let picture = Picture::blank(200, 30).write(text, (3, 22), &drawings, WHITE);
    let lines = |face: Face| Vec::from_iter(picture.read_with(vec![face]).lines());
    assert_eq!(lines(parse_truetype(file, 20, "").unwrap()), [text]);
    assert_eq!(lines(parse_truetype(file, 21, "").unwrap()), [""; 0]);
    let count = |others| parse_truetype(file, 20, others).map(|face| face.glyphs.len());
    assert_eq!(count("→ →").unwrap(), count("").unwrap() + 1);
    assert_eq!(count("茶").unwrap_err().message, "has no `茶`");
    let vlw = encode::vlw(&drawings);
    assert_eq!(lines(parse_vlw(&vlw).unwrap()), [text]);
    assert!(parse_vlw(&vlw[..vlw.len() - 1]).is_err() && parse_truetype(&vlw, 20, "").is_err());
}

/// `F`, a narrow `i`, and a `g` that hangs below the line.
const PROPORTIONAL: &str = "STARTFONT 2.1
STARTCHAR space\nENCODING 32\nDWIDTH 3 0\nBBX 0 0 0 0\nBITMAP\nENDCHAR
STARTCHAR F\nENCODING 70\nDWIDTH 7 0\nBBX 6 7 0 0\nBITMAP\nFC\nC4\nC0\nF0\nC0\nC0\nE0\nENDCHAR
STARTCHAR g\nENCODING 103\nDWIDTH 6 0\nBBX 5 7 0 -2\nBITMAP\n78\nD8\nD8\nD8\n78\n18\nF0\nENDCHAR
STARTCHAR i\nENCODING 105\nDWIDTH 4 0\nBBX 2 7 1 0\nBITMAP\nC0\n00\nC0\nC0\nC0\nC0\nC0\nENDCHAR
ENDFONT\n";

fn fig() -> Picture {
    Picture::of_art(&[
        "######..##..........######",
        "##...#..............##...#",
        "##......##..####....##....",
        "####....##.##.##....####..",
        "##......##.##.##....##....",
        "##......##.##.##....##....",
        "###.....##..####....###...",
        "..............##..........",
        "...........####...........",
    ])
}

#[test]
fn a_proportional_bdf_font_is_read() {
    let reading = fig().read_with(vec![parse_bdf(PROPORTIONAL).unwrap()]);
    assert_eq!(reading.lines().collect::<Vec<_>>(), ["Fig F"]);
    assert!(!fig().read().contains("Fig"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_bdf_font_is_refused_or_usable(at in 0..PROPORTIONAL.len(), noise in "-?[0-9F \n]{1,5}") {
        let mut text = PROPORTIONAL.to_owned();
        text.insert_str(at, &noise);
        match parse_bdf(&text) {
            Ok(face) => prop_assert!(!fig().read_with(vec![face]).contains("Fog")),
            Err(error) => prop_assert!(error.place.is_none_or(|it| text.get(it).is_some())),
        }
    }

    #[test]
    fn a_damaged_source_file_is_refused_or_has_its_one_font(
        source in prop::sample::select(Vec::from_iter([gfx_source, lvgl_source, u8g2_source, tft_espi_source].map(|it| it(&crisp(1))))),
        damage in prop::collection::vec((any::<prop::sample::Index>(), "[-0-9x{},;.=#'\"\\\\/*é\n]{1,4}"), 1..4),
    ) {
        let mut source = source;
        for (at, noise) in damage {
            source.insert_str(source.floor_char_boundary(at.index(source.len())), &noise);
        }
        match parse_source(&source) {
            Ok(faces) => prop_assert_eq!(faces.len(), 1),
            Err(error) => prop_assert!(error.place.is_none_or(|it| source.get(it).is_some())),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

    #[test]
    fn a_damaged_truetype_font_is_refused_or_usable(
        damage in prop::collection::vec((prop_oneof![0..400_usize, 0..100_000_usize], any::<u8>()), 1..20),
    ) {
        let mut file = dejavu::sans_mono::oblique().to_vec();
        damage.iter().for_each(|&(at, byte)| file[at] = byte);
        if let Ok(face) = parse_truetype(&file, 8, "") {
            prop_assert!(face.height <= 128 && !face.glyphs.is_empty());
        }
    }
}
