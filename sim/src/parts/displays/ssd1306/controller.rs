//! The commands and the display memory of the SSD1306, and of the SH1106, which has fewer commands
//! and more columns.
//!
//! The glass is taken to be wired as the driver says it is, so that a driver for a smaller panel
//! draws at the top. Contrast, timing and the charge pump change nothing.

use crate::circuit::Screen;
use crate::time::Time;

pub const WIDTH: usize = 128;
pub const HEIGHT: usize = 64;
const PAGES: usize = HEIGHT / 8;
/// The SH1106 has so many more columns on each side of the glass.
const SH1106_MARGIN: usize = 2;

const LOWER_COLUMN: u8 = 0x00;
const HIGHER_COLUMN: u8 = 0x10;
const ADDRESSING_MODE: u8 = 0x20;
const COLUMN_ADDRESS: u8 = 0x21;
const PAGE_ADDRESS: u8 = 0x22;
const FADE: u8 = 0x23;
const SCROLL_RIGHT: u8 = 0x26;
const SCROLL_LEFT: u8 = 0x27;
const SCROLL_UP_RIGHT: u8 = 0x29;
const SCROLL_UP_LEFT: u8 = 0x2a;
const SCROLL_OFF: u8 = 0x2e;
const SCROLL_ON: u8 = 0x2f;
const START_LINE: u8 = 0x40;
const CONTRAST: u8 = 0x81;
const CHARGE_PUMP: u8 = 0x8d;
const SEGMENTS_NORMAL: u8 = 0xa0;
const SEGMENTS_REMAPPED: u8 = 0xa1;
const SCROLL_AREA: u8 = 0xa3;
const FOLLOW_RAM: u8 = 0xa4;
const ALL_ON: u8 = 0xa5;
const NORMAL: u8 = 0xa6;
const INVERSE: u8 = 0xa7;
const MULTIPLEX: u8 = 0xa8;
const IREF: u8 = 0xad;
const DISPLAY_OFF: u8 = 0xae;
const DISPLAY_ON: u8 = 0xaf;
const PAGE_START: u8 = 0xb0;
const SCAN_NORMAL: u8 = 0xc0;
const SCAN_REMAPPED: u8 = 0xc8;
const DISPLAY_OFFSET: u8 = 0xd3;
const CLOCK: u8 = 0xd5;
const ZOOM: u8 = 0xd6;
const PRECHARGE: u8 = 0xd9;
const COM_PINS: u8 = 0xda;
const VCOMH: u8 = 0xdb;

const STATUS_OFF: u8 = 0x40;
const MIN_ROWS: usize = 16;
/// At the oscillator's typical 370 kHz, and 54 clocks a row.
const ROW_TIME: Time = Time::micros(146);
const FRAMES_PER_SCROLL_STEP: [u64; 8] = [5, 64, 128, 256, 3, 4, 25, 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chip {
    Ssd1306,
    Sh1106,
}

#[derive(Clone, Copy, Default)]
enum Addressing {
    Horizontal,
    Vertical,
    #[default]
    Page,
}

#[derive(Clone, Copy, Default)]
struct Scroll {
    left: bool,
    pages: (usize, usize),
    frames: u64,
    rows_up: usize,
}

/// Whatever decides how the memory looks on the glass.
#[derive(Clone, Copy, Default, PartialEq)]
struct View {
    on: bool,
    all_on: bool,
    inverse: bool,
    scan_remapped: bool,
    zoomed: bool,
    rows: usize,
    start_line: usize,
    offset: usize,
    /// The fixed rows at the top, the rows that scroll, and how far those have gone.
    scroll_area: (usize, usize),
    scrolled: usize,
}

#[derive(Clone)]
pub struct Controller {
    chip: Chip,
    /// By page, then from the left of the glass.
    ram: [[u8; WIDTH]; PAGES],
    view: View,
    segments_remapped: bool,
    addressing: Addressing,
    /// First and last.
    columns: (usize, usize),
    pages: (usize, usize),
    column: usize,
    page: usize,
    /// A command that waits for more of its arguments.
    command: Vec<u8>,
    scroll: Option<Scroll>,
    pub next_scroll: Time,
    pub revision: u64,
}

fn is_only_the_ssd1306s(command: u8) -> bool {
    matches!(
        command,
        ADDRESSING_MODE..=SCROLL_ON | CHARGE_PUMP | SCROLL_AREA | ZOOM
    )
}

fn arguments_of(command: u8) -> usize {
    match command {
        ADDRESSING_MODE | FADE | CONTRAST | CHARGE_PUMP | MULTIPLEX | IREF => 1,
        DISPLAY_OFFSET | CLOCK | ZOOM | PRECHARGE | COM_PINS | VCOMH => 1,
        COLUMN_ADDRESS | PAGE_ADDRESS | SCROLL_AREA => 2,
        SCROLL_UP_RIGHT | SCROLL_UP_LEFT => 5,
        SCROLL_RIGHT | SCROLL_LEFT => 6,
        _ => 0,
    }
}

impl Controller {
    pub fn new(chip: Chip) -> Self {
        Self {
            chip,
            ram: [[0; WIDTH]; PAGES],
            view: View {
                rows: HEIGHT,
                scroll_area: (0, HEIGHT),
                ..View::default()
            },
            segments_remapped: false,
            addressing: Addressing::default(),
            columns: (0, WIDTH - 1),
            pages: (0, PAGES - 1),
            column: 0,
            page: 0,
            command: Vec::new(),
            scroll: None,
            next_scroll: Time::NEVER,
            revision: 0,
        }
    }

    /// Only a loss of power clears the memory.
    pub fn reset(&mut self, keeps_ram: bool) {
        *self = Self {
            ram: if keeps_ram {
                self.ram
            } else {
                Self::new(self.chip).ram
            },
            revision: self.revision + u64::from(self.view.on),
            ..Self::new(self.chip)
        };
    }

    pub fn status(&self) -> u8 {
        if self.view.on { 0 } else { STATUS_OFF }
    }

    pub fn receive(&mut self, byte: u8, is_data: bool, now: Time) {
        if is_data {
            return self.write(byte);
        }
        // The SH1106 takes the arguments of a command that it lacks for commands.
        if self.chip == Chip::Sh1106 && self.command.is_empty() && is_only_the_ssd1306s(byte) {
            return;
        }
        self.command.push(byte);
        if self.command.len() > arguments_of(self.command[0]) {
            let (command, before) = (std::mem::take(&mut self.command), self.view);
            self.execute(&command, now);
            self.revision += u64::from(self.view != before);
        }
    }

    fn execute(&mut self, command: &[u8], now: Time) {
        let argument = |index: usize, count: usize| usize::from(command[index]) % count;
        match command[0] {
            LOWER_COLUMN..HIGHER_COLUMN => self.column = self.column & 0xf0 | argument(0, 16),
            HIGHER_COLUMN..ADDRESSING_MODE => {
                let values = if self.chip == Chip::Sh1106 { 16 } else { 8 };
                self.column = self.column & 0xf | argument(0, values) << 4;
            }
            ADDRESSING_MODE => {
                self.addressing = match argument(1, 4) {
                    0 => Addressing::Horizontal,
                    1 => Addressing::Vertical,
                    _ => Addressing::Page,
                }
            }
            COLUMN_ADDRESS => {
                self.columns = (argument(1, WIDTH), argument(2, WIDTH));
                self.column = self.columns.0;
            }
            PAGE_ADDRESS => {
                self.pages = (argument(1, PAGES), argument(2, PAGES));
                self.page = self.pages.0;
            }
            kind @ (SCROLL_RIGHT | SCROLL_LEFT | SCROLL_UP_RIGHT | SCROLL_UP_LEFT) => {
                let is_diagonal = kind >= SCROLL_UP_RIGHT;
                self.scroll = Some(Scroll {
                    left: matches!(kind, SCROLL_LEFT | SCROLL_UP_LEFT),
                    pages: (argument(2, PAGES), argument(4, PAGES)),
                    frames: FRAMES_PER_SCROLL_STEP[argument(3, 8)],
                    rows_up: if is_diagonal { argument(5, HEIGHT) } else { 0 },
                });
            }
            SCROLL_OFF => (self.next_scroll, self.view.scrolled) = (Time::NEVER, 0),
            SCROLL_ON => self.next_scroll = now + self.scroll_interval(),
            SCROLL_AREA => self.view.scroll_area = (argument(1, HEIGHT), argument(2, 2 * HEIGHT)),
            START_LINE..0x80 => self.view.start_line = argument(0, HEIGHT),
            kind @ (SEGMENTS_NORMAL | SEGMENTS_REMAPPED) => {
                self.segments_remapped = kind == SEGMENTS_REMAPPED;
            }
            kind @ (FOLLOW_RAM | ALL_ON) => self.view.all_on = kind == ALL_ON,
            kind @ (NORMAL | INVERSE) => self.view.inverse = kind == INVERSE,
            MULTIPLEX => self.view.rows = MIN_ROWS.max(argument(1, HEIGHT) + 1),
            kind @ (DISPLAY_OFF | DISPLAY_ON) => self.view.on = kind == DISPLAY_ON,
            PAGE_START..0xb8 => self.page = argument(0, PAGES),
            kind @ SCAN_NORMAL..0xd0 => self.view.scan_remapped = kind >= SCAN_REMAPPED,
            DISPLAY_OFFSET => self.view.offset = argument(1, HEIGHT),
            ZOOM => self.view.zoomed = argument(1, 2) == 1,
            _ => {}
        }
    }

    fn store(&mut self, column: usize, byte: u8) {
        // The module's glass is upright with segments and scan both remapped.
        let x = match self.segments_remapped {
            true => column,
            false => WIDTH - 1 - column,
        };
        self.revision += u64::from(std::mem::replace(&mut self.ram[self.page][x], byte) != byte);
    }

    fn write(&mut self, byte: u8) {
        if self.chip == Chip::Sh1106 {
            let on_glass = self.column.checked_sub(SH1106_MARGIN);
            if let Some(column) = on_glass.filter(|&column| column < WIDTH) {
                self.store(column, byte);
            }
            self.column += usize::from(self.column < WIDTH + 2 * SH1106_MARGIN);
            return;
        }
        self.store(self.column, byte);
        // Moves a pointer on, and tells whether it went round.
        let step = |pointer: &mut usize, (first, last): (usize, usize), count: usize| {
            let wraps = *pointer == last;
            *pointer = if wraps { first } else { (*pointer + 1) % count };
            wraps
        };
        let mut column = || step(&mut self.column, self.columns, WIDTH);
        let mut page = || step(&mut self.page, self.pages, PAGES);
        _ = match self.addressing {
            Addressing::Horizontal => column() && page(),
            Addressing::Vertical => page() && column(),
            Addressing::Page => column(),
        };
    }

    fn scroll_interval(&self) -> Time {
        let frame = ROW_TIME * self.view.rows as u64;
        (self.scroll).map_or(Time::NEVER, |scroll| frame * scroll.frames)
    }

    pub fn advance(&mut self, now: Time) {
        let Some(scroll) = self.scroll.filter(|_| self.next_scroll <= now) else {
            return;
        };
        self.next_scroll += self.scroll_interval();
        let before = (self.ram, self.view);
        let (first, last) = scroll.pages;
        for page in self.ram.iter_mut().take(last + 1).skip(first) {
            page.rotate_left(if scroll.left { 1 } else { WIDTH - 1 });
        }
        self.view.scrolled = (self.view.scrolled + scroll.rows_up) % self.view.scroll_area.1.max(1);
        self.revision += u64::from((self.ram, self.view) != before);
    }

    pub fn picture(&self) -> Screen {
        let view = self.view;
        let is_lit = |x: usize, y: usize| {
            let row = if view.scan_remapped {
                y
            } else {
                view.rows - 1 - y
            };
            let row = if view.zoomed { row / 2 } else { row };
            let (fixed, moving) = view.scroll_area;
            let row = match row.checked_sub(fixed).filter(|&within| within < moving) {
                Some(within) => fixed + (within + view.scrolled) % moving,
                None => row,
            };
            let line = (row + view.start_line + view.offset) % HEIGHT;
            view.all_on || (self.ram[line / 8][x] >> (line % 8) & 1 != 0) != view.inverse
        };
        let pixel = |index: usize| {
            let (x, y) = (index % WIDTH, index / WIDTH);
            [u8::from(view.on && y < view.rows && is_lit(x, y)) * u8::MAX; 3]
        };
        Screen {
            width: WIDTH as u32,
            height: HEIGHT as u32,
            pixels: (0..WIDTH * HEIGHT).map(pixel).collect(),
            bits: [8; 3],
        }
    }
}
