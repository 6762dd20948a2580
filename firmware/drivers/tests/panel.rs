use std::cell::RefCell;
use std::convert::Infallible;

use embassy_futures::block_on;
use embedded_hal::digital::{ErrorType, OutputPin};
use embedded_hal_mock::eh1::delay::{CheckedDelay, Transaction as Wait};
use embedded_hal_mock::eh1::spi::{Mock as Spi, Transaction};
use handheld_drivers::panel::Panel;
use handheld_drivers::strip::{Area, Colours, Strip};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Colour `n` is `0xan0n`.
fn colours() -> Colours {
    Colours::new(&std::array::from_fn(|n| 0xa000 + 0x0101 * n as u16))
}

/// One of the panel's two pins. Its changes go into the bus's script as one-byte writes, so that
/// the order of pins and bytes is checked too.
struct Pin<'a>(&'a RefCell<Spi<u8>>, u8);

const CHIP_SELECT: u8 = 0xc0;
const DATA_COMMAND: u8 = 0xd0;

impl ErrorType for Pin<'_> {
    type Error = Infallible;
}

impl Pin<'_> {
    fn set(&mut self, level: u8) -> Result<(), Infallible> {
        let bus = &mut *self.0.borrow_mut();
        embedded_hal::spi::SpiBus::write(bus, &[self.1, level]).unwrap();
        Ok(())
    }
}

impl OutputPin for Pin<'_> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.set(0)
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.set(1)
    }
}

/// Runs `act` against a bus that expects exactly these commands.
fn expect(commands: &[(u8, &[u8])], act: impl AsyncFnOnce(&mut Panel<Pin>, &mut Spi<u8>)) {
    let pin = |pin, level| Transaction::write_vec(vec![pin, level]);
    let bytes = |bytes: &[u8]| [Transaction::write_vec(bytes.into()), Transaction::flush()];
    let mut script = Vec::new();
    for &(command, data) in commands {
        script.extend([pin(CHIP_SELECT, 0), pin(DATA_COMMAND, 0)]);
        script.extend(bytes(&[command]));
        script.push(pin(DATA_COMMAND, 1));
        if !data.is_empty() {
            script.extend(bytes(data));
        }
        script.push(pin(CHIP_SELECT, 1));
    }
    let mut bus = Spi::new(&script);
    let pins = RefCell::new(bus.clone());
    let mut panel = Panel::new(Pin(&pins, CHIP_SELECT), Pin(&pins, DATA_COMMAND));
    block_on(act(&mut panel, &mut bus));
    bus.done();
}

#[test]
fn h1_the_panel_starts_upright_and_stays_blank_until_shown() {
    let mut delay = CheckedDelay::new(&[Wait::async_delay_ms(120), Wait::async_delay_ms(5)]);
    let start: [(_, &[_]); _] = [(0x01, &[]), (0x11, &[]), (0x36, &[0x48]), (0x3a, &[0x55])];
    expect(&start, async |panel, bus| {
        panel.start(bus, &mut delay).await.unwrap();
    });
    delay.done();
    expect(&[(0x29, &[])], async |panel, bus| {
        panel.show(bus).await.unwrap();
    });
}

#[test]
fn a_strip_goes_to_its_own_window() {
    let band = Area {
        x: 8,
        y: 300,
        width: 8,
        height: 1,
    };
    let mut strip = Strip::EMPTY;
    strip.fill(band, &colours(), |_| &[0, 0xf654_3210, 0]);
    let pixels = [0, 1, 2, 3, 4, 5, 6, 15].map(|n| [0xa0 + n, n]);
    let commands: [(_, &[_]); _] = [
        (0x2a, &[0, 8, 0, 15]),
        (0x2b, &[1, 44, 1, 44]),
        (0x2c, pixels.as_flattened()),
    ];
    expect(&commands, async |panel, bus| {
        panel.draw(bus, &strip).await.unwrap();
    });
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn the_strips_of_an_area_hold_its_pixels_in_order(
        (left, words) in (0..30_u16).prop_flat_map(|left| (Just(left), 0..=30 - left)),
        (y, height) in (0..320_u16).prop_flat_map(|y| (Just(y), 0..=320 - y)),
    ) {
        let word = |x: usize, y: usize| ((y * 30 + x) as u32).wrapping_mul(0x9e37_79b9);
        let canvas: Vec<[u32; 30]> = (0..320).map(|y| std::array::from_fn(|x| word(x, y))).collect();
        let area = Area { x: left * 8, y, width: words * 8, height };

        let (mut strip, mut sent, mut top) = (Strip::EMPTY, Vec::<u8>::new(), y);
        for band in area.bands() {
            prop_assert_eq!(band, Area { y: top, height: band.height, ..area });
            top += band.height;
            strip.fill(band, &colours(), |y| &canvas[y]);
            sent.extend(strip.bytes());
        }

        let mut expected = Vec::new();
        for y in usize::from(y)..usize::from(y + height) {
            for x in usize::from(area.x)..usize::from(area.x + area.width) {
                let colour = (word(x / 8, y) >> (x % 8 * 4)) as u8 & 15;
                expected.extend([0xa0 + colour, colour]);
            }
        }
        prop_assert!(sent == expected);
    }
}
