//! A stand-in for the board: presses keys, keeps the time and reads the screen.
#![allow(dead_code, reason = "each game's tests use a part of it")]

use std::fs::{self, File};
use std::path::Path;

use handheld_app::canvas::Font;
use handheld_app::theme::Color;
use handheld_app::{
    App, Canvas, Contact, Effect, Event, HEIGHT, HttpError, MAX_SAVED, Network, PALETTE, Request,
    Response, WIDTH, Wifi,
};

const PRESS_MS: u64 = 50;
const HOLD_MS: u64 = 600;

pub struct Rig {
    pub app: App,
    pub canvas: Box<Canvas>,
    pub now: u64,
    /// What is in the flash.
    pub saved: Option<Vec<u8>>,
    pub leds: u8,
    /// Every change of the buzzer so far.
    pub tones: Vec<Option<u16>>,
    pub network: Option<Network>,
    /// The request that waits for [`Rig::reply`] or [`Rig::fail`].
    pub request: Option<Request>,
}

impl Rig {
    /// A new device, at the picker, with Wi-Fi up.
    pub fn new() -> Self {
        Self::boot(None, 1)
    }

    pub fn boot(saved: Option<Vec<u8>>, entropy: u64) -> Self {
        let mut rig = Self {
            app: App::new(saved.as_deref(), entropy),
            canvas: Box::default(),
            now: 0,
            saved,
            leds: 0,
            tones: Vec::new(),
            network: None,
            request: None,
        };
        rig.send(Event::Wifi(Wifi::Up));
        rig
    }

    /// A device whose flash holds these bytes, written in hexadecimal.
    pub fn from_flash(hex: &str) -> Self {
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).expect("hexadecimal");
        Self::boot(Some((0..hex.len()).step_by(2).map(byte).collect()), 0)
    }

    /// Cuts the power and restores it.
    pub fn power_cycle(&mut self) -> &mut Self {
        *self = Self::boot(self.saved.take(), self.now);
        self
    }

    pub fn set(&mut self, key: &str, value: &str) -> &mut Self {
        self.app.set(key, value).expect("a valid setting");
        self.settle()
    }

    /// Opens a game, or the settings, from a picker that is at its first row.
    pub fn open(&mut self, name: &str) -> &mut Self {
        let rows = [
            "Armada",
            "Duel",
            "Classic",
            "Space",
            "RiddleShip",
            "Settings",
        ];
        let row = rows.iter().position(|&row| row == name).expect("a game");
        self.keys(&"8".repeat(row)).keys("#")
    }

    /// Presses keypad keys; `n` and `o` press NEXT and OK, `N` and `O` hold them. Spaces are skipped.
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars().filter(|key| !key.is_whitespace()) {
            let contact = match key {
                'n' | 'N' => Contact::Next,
                'o' | 'O' => Contact::Ok,
                _ => Contact::Key(key),
            };
            let down = if key.is_uppercase() {
                HOLD_MS
            } else {
                PRESS_MS
            };
            self.send(Event::Down(contact)).wait(down);
            self.send(Event::Up(contact)).wait(PRESS_MS);
        }
        self
    }

    /// Lets time pass, waking the app whenever it asks.
    pub fn wait(&mut self, ms: u64) -> &mut Self {
        let end = self.now + ms;
        while let Some(at) = self.app.wake_at().filter(|&at| at <= end) {
            assert!(at > self.now, "the app asks to be woken in the past");
            self.now = at;
            self.send(Event::Wake);
        }
        self.now = end;
        self
    }

    /// Answers the waiting request.
    pub fn reply(&mut self, status: u16, body: &impl serde::Serialize) -> &mut Self {
        let body = serde_json::to_vec(body).expect("plain data");
        self.answer(Ok(Response { status, body }))
    }

    pub fn fail(&mut self, error: HttpError) -> &mut Self {
        self.answer(Err(error))
    }

    pub fn answer(&mut self, result: Result<Response, HttpError>) -> &mut Self {
        self.request.take().expect("a request is waiting");
        self.send(Event::Http(result))
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        self.app.handle(self.now, event);
        self.settle()
    }

    fn settle(&mut self) -> &mut Self {
        self.app.draw(&mut self.canvas);
        while let Some(effect) = self.app.next_effect() {
            match effect {
                Effect::Network(network) => self.network = Some(network),
                Effect::Http(request) => assert_eq!(self.request.replace(request), None),
                Effect::Save(bytes) => {
                    assert!(bytes.len() <= MAX_SAVED);
                    self.saved = Some(bytes);
                }
                Effect::Leds(leds) => self.leds = leds,
                Effect::Tone(tone) => self.tones.push(tone),
            }
        }
        self
    }

    /// Whether the pixels show `text` on one line, in any font and colour.
    pub fn shows(&self, text: &str) -> bool {
        [
            Font::Body,
            Font::Small,
            Font::Bold,
            Font::Heading,
            Font::Large,
        ]
        .into_iter()
        .any(|font| find(&self.canvas, text, font))
    }

    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        if !self.shows(text) {
            panic!("the screen lacks {text:?}: see {}", self.picture("failure"));
        }
        self
    }

    #[track_caller]
    pub fn expect_no(&mut self, text: &str) -> &mut Self {
        if self.shows(text) {
            panic!("the screen shows {text:?}: see {}", self.picture("failure"));
        }
        self
    }

    /// Every pixel, for comparing screens.
    pub fn pixels(&self) -> Vec<u8> {
        let row = |y| (0..WIDTH).map(move |x| self.canvas.pixel(x, y));
        (0..HEIGHT).flat_map(row).collect()
    }

    /// Writes the screen to a PNG under cargo's folder for tests' files, and gives its path.
    pub fn picture(&self, name: &str) -> String {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screens");
        fs::create_dir_all(&folder).expect("a folder for pictures");
        let path = folder.join(format!("{name}.png"));
        let file = File::create(&path).expect("a file for the picture");
        let mut encoder = png::Encoder::new(file, WIDTH as u32, HEIGHT as u32);
        let rgb = |color: u16| [color >> 11 << 3, color >> 5 << 2, color << 3].map(|c| c as u8);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(PALETTE.map(rgb).concat());
        let mut writer = encoder.write_header().expect("a PNG header");
        writer.write_image_data(&self.pixels()).expect("PNG data");
        path.display().to_string()
    }
}

/// Looks for a place where one colour lies exactly where the text's ink does.
fn find(canvas: &Canvas, text: &str, font: Font) -> bool {
    let (width, height) = (font.measure(text) as usize, font.height() as usize);
    if width > WIDTH {
        return false;
    }
    let mut sample = Box::<Canvas>::default();
    sample.text(0, 0, text, font, Color::White);
    let (ink, paper): (Vec<_>, Vec<_>) = (0..height)
        .flat_map(|y| (0..width).map(move |x| (x, y)))
        .partition(|&(x, y)| sample.pixel(x, y) == Color::White as u8);
    let matches = |left: usize, top: usize| {
        let at = |&(x, y): &(usize, usize)| canvas.pixel(left + x, top + y);
        let color = at(&ink[0]);
        at(&paper[0]) != color
            && ink.iter().all(|point| at(point) == color)
            && paper.iter().all(|point| at(point) != color)
    };
    (0..=HEIGHT - height).any(|top| (0..=WIDTH - width).any(|left| matches(left, top)))
}
