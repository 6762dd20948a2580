//! The canvas against embedded-graphics' own pixel-by-pixel drawing.

use battleship_rules::Rng;
use embedded_graphics::mono_font::{MonoTextStyle, ascii};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Baseline, Text};
use handheld_app::canvas::{Font, Rect, wrap};
use handheld_app::theme::Color;
use handheld_app::{Canvas, HEIGHT, Region, WIDTH};

const COLORS: [Color; 4] = [Color::Night, Color::Sea, Color::Gold, Color::Foam];

fn same(a: &Canvas, b: &Canvas) -> bool {
    (0..HEIGHT).all(|y| a.row(y) == b.row(y))
}

/// Often partly off the screen.
fn any_rect(rng: &mut Rng) -> Rect {
    let mut below = |bound| rng.below(bound) as i32;
    Rect::new(below(280) - 30, below(360) - 30, below(60), below(60))
}

fn changes(canvas: &mut Canvas) -> Vec<Region> {
    std::iter::from_fn(|| canvas.next_change()).collect()
}

#[test]
fn fills_match_single_pixels() {
    let (mut fast, mut slow, mut rng) = (Canvas::new(), Canvas::new(), Rng::new(1));
    for _ in 0..500 {
        let (area, color) = (any_rect(&mut rng), rng.choose(COLORS).unwrap());
        fast.fill(area, color);
        let size = Size::new(area.width as u32, area.height as u32);
        let points = Rectangle::new(Point::new(area.x, area.y), size).points();
        slow.draw_iter(points.map(|at| Pixel(at, color))).unwrap();
        assert!(same(&fast, &slow), "{area:?}");
    }
}

#[test]
fn text_matches_the_librarys_fonts() {
    let (mut fast, mut slow, mut rng) = (Canvas::new(), Canvas::new(), Rng::new(2));
    for (font, original) in [
        (Font::Small, ascii::FONT_6X10),
        (Font::Body, ascii::FONT_7X13),
        (Font::Bold, ascii::FONT_7X13_BOLD),
        (Font::Heading, ascii::FONT_9X15_BOLD),
        (Font::Large, ascii::FONT_10X20),
    ] {
        for c in (' '..='~').chain(['\u{e9}']) {
            let (Rect { x, y, .. }, text) = (any_rect(&mut rng), format!("{c}W{c}"));
            let color = rng.choose(COLORS).unwrap();
            fast.text(x, y, &text, font, color);
            let style = MonoTextStyle::new(&original, color);
            let text = Text::with_baseline(&text, Point::new(x, y), style, Baseline::Top);
            text.draw(&mut slow).unwrap();
            assert!(same(&fast, &slow), "{c:?} in {font:?} at {x},{y}");
        }
    }
}

#[test]
fn a_panel_that_gets_the_changes_shows_the_canvas() {
    let (mut canvas, mut rng) = (Canvas::new(), Rng::new(3));
    let mut panel = vec![[u8::MAX; WIDTH]; HEIGHT];
    for _ in 0..100 {
        for _ in 0..3 {
            canvas.fill(any_rect(&mut rng), rng.choose(COLORS).unwrap());
        }
        for region in changes(&mut canvas) {
            for y in (region.y..region.y + region.height).map(usize::from) {
                for x in (region.x..region.x + region.width).map(usize::from) {
                    panel[y][x] = canvas.pixel(x, y);
                }
            }
        }
        assert!((0..HEIGHT).all(|y| (0..WIDTH).all(|x| panel[y][x] == canvas.pixel(x, y))));
    }
}

#[test]
fn painting_the_same_picture_again_changes_nothing() {
    let region = |x, y, width, height| Region {
        x,
        y,
        width,
        height,
    };
    let paint = |canvas: &mut Canvas, text| {
        canvas.fill(Rect::new(0, 0, 240, 320), Color::Sea);
        canvas.text(0, 32, text, Font::Body, Color::White);
        changes(canvas)
    };
    let mut canvas = Canvas::new();
    assert_eq!(paint(&mut canvas, "Row 1"), [region(0, 0, 240, 320)]);
    assert_eq!(paint(&mut canvas, "Row 1"), []);
    assert_eq!(paint(&mut canvas, "Row  1"), [region(16, 32, 32, 16)]);
    canvas.invalidate();
    assert_eq!(changes(&mut canvas), [region(0, 0, 240, 320)]);
}

#[test]
fn h4_text_wraps_between_words() {
    let lines = |text| wrap(text, 7).collect::<Vec<_>>();
    assert_eq!(
        lines("all the ships at sea"),
        ["all the", "ships", "at sea"]
    );
    assert_eq!(lines("a\n\nb"), ["a", "", "b"]);
    assert_eq!(lines("a battleship"), ["a", "battles", "hip"]);
}

#[test]
fn h4_wrapping_loses_nothing_and_fits() {
    let mut rng = Rng::new(4);
    for columns in (1..12).cycle().take(1000) {
        let text: String = (0..30)
            .filter_map(|_| rng.choose("ab\u{e9}  \n".chars()))
            .collect();
        let lines: Vec<_> = wrap(&text, columns).collect();
        assert!(lines.iter().all(|line| line.chars().count() <= columns));
        let ink = |text: &str| text.replace([' ', '\n'], "");
        assert_eq!(ink(&lines.concat()), ink(&text));
    }
}
