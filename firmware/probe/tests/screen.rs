use std::cell::RefCell;
use std::convert::Infallible;

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::pixelcolor::raw::RawU16;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shakedown_probe::{
    Decoder, Frame, Item, MAX_FRAME, Message, Mirror, Parts, Probe, Screen, digest,
};

#[derive(Clone, Debug, PartialEq)]
struct Panel {
    width: usize,
    pixels: Vec<u16>,
}

impl Panel {
    fn black(width: usize, height: usize) -> Self {
        let pixels = vec![0; width * height];
        Self { width, pixels }
    }

    fn of(screen: &impl Screen) -> Self {
        let (width, height) = screen.size();
        let mut panel = Self::black(width.into(), height.into());
        for (y, row) in panel.pixels.chunks_mut(width.into()).enumerate() {
            screen.read(0, y, row);
        }
        panel
    }
}

impl Screen for Panel {
    fn size(&self) -> (u16, u16) {
        (self.width as u16, (self.pixels.len() / self.width) as u16)
    }

    fn read(&self, x: usize, y: usize, pixels: &mut [u16]) {
        pixels.copy_from_slice(&self.pixels[y * self.width + x..][..pixels.len()]);
    }
}

impl OriginDimensions for Panel {
    fn size(&self) -> Size {
        let (width, height) = Screen::size(self);
        Size::new(width.into(), height.into())
    }
}

impl DrawTarget for Panel {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, pixels: I) -> Result<(), Infallible>
    where
        I: IntoIterator<Item = Pixel<Rgb565>>,
    {
        for Pixel(point, color) in pixels {
            if self.bounding_box().contains(point) {
                self.pixels[point.y as usize * self.width + point.x as usize] =
                    color.into_storage();
            }
        }
        Ok(())
    }
}

fn color(raw: u16) -> Rgb565 {
    RawU16::new(raw).into()
}

/// Fetches each picture in turn, and returns the frames that each took.
fn transfer(pictures: &[Panel]) -> Vec<Vec<Vec<u8>>> {
    let reply = RefCell::new(Vec::new());
    let mut probe = Probe::new(&[], Parts::NONE, |frame| {
        drop(reply.replace(frame.to_vec()))
    });
    let (mut copy, mut since, mut decoder) = (pictures[0].clone(), 0, Decoder::new());
    copy.pixels.fill(0x5a5a);
    let fetch = |picture: &Panel| {
        let (mut frames, mut from) = (Vec::new(), 0);
        loop {
            let (sequence, message) = (1, Message::Fetch { since, from });
            let mut buffer = [0; MAX_FRAME];
            for &byte in (Frame { sequence, message }).encode(&mut buffer).unwrap() {
                probe.receive(byte, 0);
            }
            probe.show(picture);
            frames.push(reply.take());
            let (last, start) = frames.last().unwrap().split_last().unwrap();
            start.iter().for_each(|&byte| _ = decoder.push(byte));
            let Some(Item::Frame(Frame {
                message: Message::Pixels(pixels),
                ..
            })) = decoder.push(*last)
            else {
                panic!("no pixels came");
            };
            pixels.decode(from, |x, y, row| {
                copy.pixels[y * copy.width + x..][..row.len()].copy_from_slice(row);
            });
            assert!(pixels.next > from);
            from = pixels.next;
            if pixels.is_last() {
                assert!(copy == *picture);
                assert_eq!(pixels.digest, digest(&copy));
                since = pixels.generation + 1;
                return frames;
            }
        }
    };
    pictures.iter().map(fetch).collect()
}

fn stripes(width: usize, height: usize) -> Panel {
    let stripe = |at: usize| [0x001f, 0xffff, 0xf800][(at % width / 3 + at / width / 5) % 3];
    let pixels = (0..width * height).map(stripe).collect();
    Panel { width, pixels }
}

/// Firmware in the field sends these bytes for this picture, so every release must read them so.
#[test]
fn a_released_picture_keeps_its_bytes() {
    let frames = transfer(&[stripes(20, 18)]).concat().concat();
    assert_eq!(
        String::from_utf8(frames).unwrap(),
        "\x1b_SAQoBFAASAAEAAABpK6zlQAAAAGD/1iFUWIyxwDgpwbjJFDXxhtqM8t+mofBTf3Q8AHAa/Xs\x1b\\"
    );
}

#[test]
fn only_what_changed_is_sent_again() {
    // The second is too large for each tile to have its own slot.
    for first in [stripes(240, 320), stripes(480, 320)] {
        let mut second = first.clone();
        second.pixels[12_345] ^= 1;
        let bytes = transfer(&[first, second.clone(), second]);
        let [whole, one_pixel, nothing] = [0, 1, 2].map(|at| bytes[at].concat().len());
        assert!(
            nothing < 60 && one_pixel < 250 && whole > 2000,
            "{nothing} {one_pixel} {whole}"
        );
    }
}

#[test]
fn a_mirror_owns_up_to_too_many_colours_until_it_is_cleared() {
    let mut buffer = [0; 2];
    let mut mirror = Mirror::new(Panel::black(4, 4), &mut buffer);
    Pixel(Point::new(0, 0), color(1)).draw(&mut mirror).unwrap();
    Pixel(Point::new(0, 0), color(2)).draw(&mut mirror).unwrap();
    assert_eq!(mirror.flaw(), None);
    Pixel(Point::new(1, 0), color(3)).draw(&mut mirror).unwrap();
    assert!(mirror.flaw().is_some());
    mirror.clear(color(4)).unwrap();
    assert_eq!(
        (mirror.flaw(), Panel::of(&mirror).pixels),
        (None, vec![4; 16])
    );
}

/// Rectangles that may stick out, each with a few colours to repeat.
fn strokes(colors: u16) -> impl Strategy<Value = Vec<(Rectangle, Vec<u16>)>> {
    let area = (-8..60, -8..60, 0..50_u32, 0..50_u32);
    let area = area.prop_map(|(x, y, w, h)| Rectangle::new(Point::new(x, y), Size::new(w, h)));
    vec((area, vec(0..=colors - 1, 1..40)), 1..8)
}

fn paint(target: &mut impl DrawTarget<Color = Rgb565>, (area, colors): &(Rectangle, Vec<u16>)) {
    let cycle = colors.iter().copied().map(color).cycle();
    let _ = match colors.len() % 3 {
        0 => target.fill_solid(area, color(colors[0])),
        1 => target.fill_contiguous(area, cycle),
        _ => target.draw_iter(area.points().zip(cycle).map(|(at, color)| Pixel(at, color))),
    };
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_pictures_arrive_exactly(
        (width, height) in (1..70_usize, 1..70_usize),
        strokes in prop_oneof![strokes(3), strokes(u16::MAX)],
    ) {
        let mut panel = Panel::black(width, height);
        let pictures = strokes.iter().map(|stroke| {
            paint(&mut panel, stroke);
            panel.clone()
        });
        transfer(&pictures.collect::<Vec<_>>());
    }

    #[test]
    fn a_mirror_shows_what_its_display_does(
        (bits, strokes) in prop_oneof![Just(1), Just(2), Just(4), Just(8), Just(16)]
            .prop_flat_map(|bits: usize| (Just(bits), strokes((1 << bits).min(0xffff_u32) as u16))),
    ) {
        let mut buffer = vec![0xff; (50 * 45 * bits).div_ceil(8)];
        let mut mirror = Mirror::new(Panel::black(50, 45), &mut buffer);
        for stroke in &strokes {
            let (before, revision) = (mirror.display.clone(), mirror.revision());
            paint(&mut mirror, stroke);
            prop_assert_eq!(mirror.flaw(), None);
            prop_assert!(Panel::of(&mirror) == mirror.display);
            prop_assert!(mirror.revision() != revision || before == mirror.display);
        }
    }
}
