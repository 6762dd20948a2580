use std::convert::Infallible;

use embassy_futures::{block_on, poll_once};
use embedded_hal::digital::{ErrorType, InputPin, OutputPin};
use embedded_hal_async::digital::Wait;
use embedded_hal_mock::eh1::delay::NoopDelay;
use embedded_hal_mock::eh1::digital::{Mock, State, Transaction};
use embedded_hal_mock::eh1::spi::{Mock as Spi, Transaction as Transfer};
use handheld_drivers::keys::{Closed, Contact, Keys};
use handheld_drivers::shift_register::ShiftRegister;

/// A mock pin that cannot fail, like the chip's.
struct Pin(Mock);

/// Forwards methods to the mock, or forbids them.
macro_rules! forward {
    ($($name:ident -> $output:ty),*) => {$(
        fn $name(&mut self) -> Result<$output, Infallible> {
            Ok(self.0.$name().unwrap())
        }
    )*};
    (forbid $($name:ident),*) => {$(
        async fn $name(&mut self) -> Result<(), Infallible> {
            unreachable!("only a low level is sure not to be missed")
        }
    )*};
}

impl ErrorType for Pin {
    type Error = Infallible;
}

impl InputPin for Pin {
    forward!(is_high -> bool, is_low -> bool);
}

impl OutputPin for Pin {
    forward!(set_high -> (), set_low -> ());
}

impl Wait for Pin {
    forward!(forbid wait_for_high, wait_for_rising_edge, wait_for_falling_edge, wait_for_any_edge);

    async fn wait_for_low(&mut self) -> Result<(), Infallible> {
        if self.is_high()? {
            std::future::pending::<()>().await;
        }
        Ok(())
    }
}

/// A pin that reads `_` as low and `-` as high.
fn input(readings: &str) -> Mock {
    let reading = |mark| match mark {
        '_' => Some(Transaction::get(State::Low)),
        '-' => Some(Transaction::get(State::High)),
        _ => None,
    };
    Mock::new(&readings.chars().filter_map(reading).collect::<Vec<_>>())
}

/// The bytes that select rows 1 to 4 and then rest them, with the LEDs dark.
const SWEEP: [u8; 5] = [0xe0, 0xd0, 0xb0, 0x70, 0x00];

/// Sets the LEDs and scans `count` times. `readings` are what next, OK and the three columns
/// read, in order; `latched` is what the shift register must be given after the LEDs.
fn scan(leds: u8, readings: [&str; 5], latched: &[u8], count: usize) -> Vec<Closed> {
    let pins = readings.map(input);
    let latched = [&[leds], latched].concat();
    let transfer = |&byte| [Transfer::write_vec(vec![byte]), Transfer::flush()];
    let mut bus = Spi::new(&latched.iter().flat_map(transfer).collect::<Vec<_>>());
    let pulse = [State::High, State::Low].map(Transaction::set);
    let mut latch = Mock::new(latched.iter().flat_map(|_| &pulse));

    let [next, ok, columns @ ..] = pins.clone().map(Pin);
    let mut keys = Keys::new(next, ok, columns);
    let mut register = ShiftRegister::new(Pin(latch.clone()));
    block_on(register.set_leds(&mut bus, leds)).unwrap();
    let scan = |_| block_on(keys.scan(&mut bus, &mut register, &mut NoopDelay)).unwrap();
    let scans = (0..count).map(scan).collect();

    bus.done();
    latch.done();
    pins.into_iter().for_each(|mut pin| pin.done());
    scans
}

fn labels(closed: &Closed) -> String {
    let is_down = |label: &char| closed.contains(Contact::Key(*label));
    "123456789*0#".chars().filter(is_down).collect()
}

#[test]
fn h1_a_button_is_read_without_the_bus() {
    let scans = scan(0, ["_-", "-_", "--", "--", "--"], &[], 2);
    let buttons = |closed: &Closed| [Contact::Next, Contact::Ok].map(|one| closed.contains(one));
    assert_eq!(buttons(&scans[0]), [true, false]);
    assert_eq!(buttons(&scans[1]), [false, true]);
    assert_eq!(labels(&scans[0]), "");
}

#[test]
fn h1_each_key_is_found_at_its_row_and_column() {
    let rows = ["_ _---", "_ -_--", "_ --_-", "_ ---_"];
    for (index, label) in "123456789*0#".chars().enumerate() {
        let mut readings = ["-", "-", "- ----", "- ----", "- ----"];
        readings[2 + index % 3] = rows[index / 3];
        assert_eq!(labels(&scan(0, readings, &SWEEP, 1)[0]), label.to_string());
    }
}

#[test]
fn h1_a_scan_leaves_the_leds_lit_and_the_rows_low() {
    let latched = [0xe5, 0xd5, 0xb5, 0x75, 0x05];
    let scans = scan(5, ["-", "-", "_ _---", "- ----", "_ ---_"], &latched, 1);
    assert_eq!(labels(&scans[0]), "1#");
}

#[test]
fn h3_rolling_onto_a_key_in_the_same_column_gives_each_key_once() {
    let middle = "_ _---  _ ----  _ __--  _ -_--  -";
    let other = "- ----  - ----  - ----  - ----  -";
    let readings = ["-----", "-----", other, middle, other];
    let scans = scan(0, readings, &SWEEP.repeat(4), 5);
    let labels: Vec<_> = scans.iter().map(labels).collect();
    assert_eq!(labels, ["2", "2", "2", "5", ""]);
}

/// Whether the sleep ends, when the five pins give these readings.
fn wakes(readings: [&str; 5]) -> bool {
    let pins = readings.map(input);
    let [next, ok, columns @ ..] = pins.clone().map(Pin);
    let woke = poll_once(Keys::new(next, ok, columns).touched()).is_ready();
    pins.into_iter().for_each(|mut pin| pin.done());
    woke
}

#[test]
fn h1_any_of_the_five_pins_ends_the_sleep() {
    assert!(!wakes(["--"; 5]));
    for pin in 0..5 {
        let mut readings = ["-"; 5];
        readings[..pin].fill("--");
        readings[pin] = "-_";
        assert!(wakes(readings));
    }
}

#[test]
fn a_contact_that_is_closed_already_is_not_waited_for() {
    assert!(wakes(["-", "-", "-", "_", ""]));
}
