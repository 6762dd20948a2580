//! The fixture of a bench. To the host it is a probe whose contacts and LEDs are its own pins;
//! `docs/fixture.md` has the protocol.
#![no_std]
#![no_main]

mod pin;
mod tick;

use core::cell::Cell;

use esp_backtrace as _;
use esp_hal::gpio::{AnyPin, Level};
use esp_hal::time::Instant;
use esp_hal::uart::{Config, Uart};
use esp_hal::usb::usb_serial_jtag::UsbSerialJtag;
use esp_println::Printer;
use pin::{Pin, Signals};
use shakedown_probe::{Contact, Led, Pairs, Parts, Probe, Request};

esp_bootloader_esp_idf::esp_app_desc!();

const PROTOCOL_VERSION: &str = "1";
const LAST_BYTE_OF_A_FRAME: u8 = b'\\';
/// A whole period of PWM at 250 Hz.
const SENSING_TICKS: usize = 4;

macro_rules! signals {
    ($($gpio:literal),*) => {[$(Signals {
        gpio: $gpio,
        drive_low: Contact::new(concat!($gpio, ":low")),
        drive_high: Contact::new(concat!($gpio, ":high")),
        was_low: Led::new(concat!($gpio, ":low")),
        was_high: Led::new(concat!($gpio, ":high")),
        has_conflict: Led::new(concat!($gpio, ":conflict")),
    }),*]};
}

/// All but the strapping pins and those of the flash and the consoles.
static SIGNALS: [Signals; 8] = signals!("0", "1", "3", "4", "5", "6", "7", "10");

#[esp_hal::main]
fn main() -> ! {
    let chip = esp_hal::init(esp_hal::Config::default());
    let pads: [AnyPin; 8] = [
        chip.GPIO0.into(),
        chip.GPIO1.into(),
        chip.GPIO3.into(),
        chip.GPIO4.into(),
        chip.GPIO5.into(),
        chip.GPIO6.into(),
        chip.GPIO7.into(),
        chip.GPIO10.into(),
    ];
    let pins = pads
        .into_iter()
        .zip(&SIGNALS)
        .map(|(pad, it)| Pin::new(pad, it));
    let mut pins: heapless::Vec<_, 8> = pins.collect();
    tick::start(chip.TIMG0);

    let uart = Uart::new(chip.UART0, Config::default()).expect("the default is 115200 baud");
    let (mut rx, mut tx) = uart.with_rx(chip.GPIO20).with_tx(chip.GPIO21).split();
    let mut usb = UsbSerialJtag::new(chip.USB_DEVICE);
    let is_host_on_uart = Cell::new(false);
    let mut receive = || {
        let mut byte = [0];
        let is_from_uart = rx.read_buffered(&mut byte) == Ok(1);
        let byte = if is_from_uart {
            byte[0]
        } else {
            usb.read_byte().ok()?
        };
        is_host_on_uart.set(is_from_uart);
        Some(byte)
    };
    // The printer would wait until the UART has sent all, and so stretch a press.
    let send = |mut bytes: &[u8]| {
        if !is_host_on_uart.get() {
            return Printer::write_bytes(bytes);
        }
        while !bytes.is_empty() {
            match tx.write_ready() {
                true => bytes = &bytes[tx.write(bytes).unwrap_or(bytes.len())..],
                false => tick::wait(),
            }
        }
    };

    let mac = heapless::format!(17; "{}", esp_hal::efuse::base_mac_address()).unwrap_or_default();
    let identity = [
        ("firmware", env!("CARGO_PKG_NAME")),
        ("version", env!("CARGO_PKG_VERSION")),
        ("fixture", PROTOCOL_VERSION),
        ("mac", &mac),
    ];
    let contacts = SIGNALS.each_ref().map(|it| [&it.drive_low, &it.drive_high]);
    let leds = (SIGNALS.each_ref()).map(|it| [&it.was_low, &it.was_high, &it.has_conflict]);
    let parts = Parts {
        contacts: contacts.as_flattened(),
        leds: leds.as_flattened(),
        ..Parts::NONE
    };
    let mut probe = Probe::new(&identity, parts, send);
    probe.announce();
    loop {
        pass_tick(&mut pins);
        while let Some(byte) = receive() {
            // So that a reply never tells of a time before its request.
            if byte == LAST_BYTE_OF_A_FRAME {
                sense(&mut pins);
            }
            match probe.receive(byte, now_ms()) {
                None | Some(Request::Touched) => {}
                Some(Request::Settings(settings)) => {
                    let verdict = configure(&mut pins, settings);
                    probe.answer(verdict);
                }
                Some(_) => probe.answer(Err("a fixture has no screen and stores nothing")),
            }
        }
    }
}

fn now_ms() -> u64 {
    Instant::now().duration_since_epoch().as_millis()
}

fn pass_tick(pins: &mut [Pin]) {
    tick::wait();
    let now_ms = now_ms();
    pins.iter_mut().for_each(|pin| pin.follow_contacts(now_ms));
}

/// Looks for each level against a weak pull to the other, so a wire that floats shows neither.
fn sense(pins: &mut [Pin]) {
    if !pins.iter().any(|pin| pin.is_sensed) {
        return;
    }
    for level in [Level::Low, Level::High] {
        pins.iter_mut().for_each(|pin| pin.pull_against(level));
        // The first tick may be nearly over, and the pull needs a whole one to settle.
        (0..2).for_each(|_| pass_tick(pins));
        pins.iter_mut().for_each(|pin| pin.watch_for(level));
        (0..SENSING_TICKS).for_each(|_| pass_tick(pins));
        pins.iter_mut().for_each(|pin| pin.report(level));
    }
}

/// The only setting is `sense`: the numbers of the pins to read, with spaces between them.
fn configure(pins: &mut [Pin], settings: Pairs) -> Result<(), &'static str> {
    let sensed = settings.get("sense").unwrap_or_default().split_whitespace();
    let is_known = |gpio| SIGNALS.iter().any(|it| it.gpio == gpio);
    if settings.iter().any(|(key, _)| key != "sense") || !sensed.clone().all(is_known) {
        return Err("a fixture's only setting is `sense`, a list of its pins");
    }
    for pin in pins {
        pin.is_sensed = sensed.clone().any(|gpio| gpio == pin.signals.gpio);
        pin.signals.has_conflict.set(false);
    }
    Ok(())
}
