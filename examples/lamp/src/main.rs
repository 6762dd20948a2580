//! A lamp: a button switches an LED, and a display says so. The lines marked `probe` let the
//! harness test it on a real board, whether its socket leads to UART0 or to the chip's own USB port.
#![no_std]
#![no_main]

use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_10X20};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::Text;
use embedded_hal_bus::spi::ExclusiveDevice;
use esp_backtrace as _;
use esp_hal::delay::Delay;
use esp_hal::gpio::{Input, InputConfig, Level, Output, OutputConfig, Pull};
use esp_hal::spi::master::{Config, Spi};
use esp_hal::time::{Instant, Rate};
use esp_hal::uart::{self, UartRx};
use esp_hal::usb::usb_serial_jtag::UsbSerialJtag;
use esp_println::{Printer, println};
use mipidsi::interface::SpiInterface;
use mipidsi::models::ILI9341Rgb565;
use mipidsi::options::{ColorOrder, Orientation};
use shakedown_probe::{Contact, Led, Mirror, Parts, Probe, Request};

esp_bootloader_esp_idf::esp_app_desc!();

/// Outlasts the button's bounce.
const SCAN_MS: u64 = 10;

static BUTTON: Contact = Contact::new("button"); // probe
static LED: Led = Led::new("led"); // probe

#[esp_hal::main]
fn main() -> ! {
    let chip = esp_hal::init(esp_hal::Config::default());
    let (mut delay, output) = (Delay::new(), OutputConfig::default());
    let button = Input::new(chip.GPIO9, InputConfig::default().with_pull(Pull::Up));
    let mut led = Output::new(chip.GPIO7, Level::Low, output);

    let bus = Spi::new(
        chip.SPI2,
        Config::default().with_frequency(Rate::from_mhz(40)),
    );
    let bus = bus.unwrap().with_sck(chip.GPIO3).with_mosi(chip.GPIO4);
    let panel = ExclusiveDevice::new_no_delay(bus, Output::new(chip.GPIO5, Level::High, output));
    let (is_data, mut buffer) = (Output::new(chip.GPIO6, Level::Low, output), [0; 512]);
    let panel = SpiInterface::new(panel.unwrap(), is_data, &mut buffer);
    let panel = mipidsi::Builder::new(ILI9341Rgb565, panel).color_order(ColorOrder::Bgr);
    let panel = panel.orientation(Orientation::new().flip_horizontal());
    let panel = panel.init(&mut delay).unwrap();

    // probe: a bit for each pixel is enough for two colours at a time.
    let mut copy = [0; 240 * 320 / 8];
    let mut display = Mirror::new(panel, &mut copy);
    let parts = Parts {
        contacts: &[&BUTTON],
        leds: &[&LED],
        display: Some("lcd"),
        ..Parts::NONE
    };
    let uart = UartRx::new(chip.UART0, uart::Config::default()).unwrap();
    let mut uart = uart.with_rx(chip.GPIO20);
    let mut usb = UsbSerialJtag::new(chip.USB_DEVICE);
    let mut receive = || {
        let mut byte = [0];
        match uart.read_buffered(&mut byte) {
            Ok(1) => Some(byte[0]),
            _ => usb.read_byte().ok(),
        }
    };
    let mut probe = Probe::new(&[("firmware", "lamp")], parts, Printer::write_bytes);

    let (mut is_on, mut was_pressed, mut next_scan) = (false, false, 0);
    draw(&mut display, is_on);
    probe.announce(); // probe
    loop {
        delay.delay_millis(1);
        let now_ms = Instant::now().duration_since_epoch().as_millis();
        // probe: it stores nothing and has no settings.
        while let Some(byte) = receive() {
            match probe.receive(byte, now_ms) {
                Some(Request::Screen) => probe.show(&display),
                Some(_) => probe.answer(Err("a lamp cannot do that")),
                None => {}
            }
        }
        if now_ms < next_scan {
            continue;
        }
        next_scan = now_ms + SCAN_MS;
        let is_pressed = button.is_low() || BUTTON.is_closed(now_ms); // probe
        if is_pressed && !was_pressed {
            is_on = !is_on;
            led.set_level(is_on.into());
            LED.set(is_on); // probe
            draw(&mut display, is_on);
        }
        was_pressed = is_pressed;
    }
}

fn draw(display: &mut impl DrawTarget<Color = Rgb565, Error: core::fmt::Debug>, is_on: bool) {
    let (text, paper, ink) = match is_on {
        true => ("The lamp is on", Rgb565::CSS_GOLD, Rgb565::BLACK),
        false => ("The lamp is off", Rgb565::BLACK, Rgb565::CSS_GOLD),
    };
    display.clear(paper).unwrap();
    let label = Text::new(
        text,
        Point::new(45, 160),
        MonoTextStyle::new(&FONT_10X20, ink),
    );
    label.draw(display).unwrap();
    println!("{text}");
}
