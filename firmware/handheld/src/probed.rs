//! The handheld's parts as the probe knows them, by their ids in `diagram.json`.

use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use handheld_app::{HEIGHT, PALETTE, WIDTH};
use handheld_drivers::keys;
use shakedown_probe::{Buzzer, Contact, Led, Parts, Screen};

use crate::screen::Picture;

const BITS_PER_PIXEL: usize = 4;
const PIXELS_PER_WORD: usize = 8;
const KEYPAD: &str = "123456789*0#";

/// The two buttons, and then the keys in the order of [`KEYPAD`].
static CONTACTS: [Contact; 14] = [
    Contact::new("next"),
    Contact::new("ok"),
    Contact::new("keypad:1"),
    Contact::new("keypad:2"),
    Contact::new("keypad:3"),
    Contact::new("keypad:4"),
    Contact::new("keypad:5"),
    Contact::new("keypad:6"),
    Contact::new("keypad:7"),
    Contact::new("keypad:8"),
    Contact::new("keypad:9"),
    Contact::new("keypad:*"),
    Contact::new("keypad:0"),
    Contact::new("keypad:#"),
];
static LEDS: [Led; 4] = [
    Led::new("led0"),
    Led::new("led1"),
    Led::new("led2"),
    Led::new("led3"),
];
static BUZZER: Buzzer = Buzzer::new("buzzer");

pub static PARTS: Parts = Parts {
    contacts: &CONTACTS.each_ref(),
    leds: &LEDS.each_ref(),
    buzzer: Some(&BUZZER),
    display: Some("lcd"),
};

/// The host has moved a contact, which wakes the scanning as a pin would.
pub static TOUCHED: Signal<CriticalSectionRawMutex, ()> = Signal::new();

pub async fn touched() {
    TOUCHED.wait().await;
}

pub fn is_closed(contact: keys::Contact, now_ms: u64) -> bool {
    let [next, ok, keys @ ..] = &CONTACTS;
    let contact = match contact {
        keys::Contact::Next => Some(next),
        keys::Contact::Ok => Some(ok),
        keys::Contact::Key(label) => KEYPAD.find(label).map(|at| &keys[at]),
    };
    contact.is_some_and(|contact| contact.is_closed(now_ms))
}

pub fn set_leds(leds: u8) {
    for (bit, led) in LEDS.iter().enumerate() {
        led.set(leds >> bit & 1 == 1);
    }
}

pub fn play(hertz: Option<u16>) {
    BUZZER.play(hertz);
}

impl Screen for Picture {
    fn size(&self) -> (u16, u16) {
        (WIDTH as u16, HEIGHT as u16)
    }

    fn read(&self, x: usize, y: usize, pixels: &mut [u16]) {
        let words = &self.canvas.row(y)[x / PIXELS_PER_WORD..];
        for (pixels, word) in pixels.as_chunks_mut().0.iter_mut().zip(words) {
            let color = |at| PALETTE[(word >> (at * BITS_PER_PIXEL)) as usize % PALETTE.len()];
            *pixels = core::array::from_fn::<_, PIXELS_PER_WORD, _>(color);
        }
    }

    fn revision(&self) -> Option<u32> {
        Some(self.revision)
    }
}
