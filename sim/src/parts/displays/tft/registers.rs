//! The commands that the colour controllers share, and the few in which they differ.
//! Gamma, power and timing commands are ignored.

use super::controller::Pixel;
use super::model::{Family, MADCTL_BGR, MADCTL_MV, MADCTL_MX, MADCTL_MY, Model};

pub const SWRESET: u8 = 0x01;
pub const RDDID: u8 = 0x04;
pub const RDDST: u8 = 0x09;
pub const RDDPM: u8 = 0x0a;
pub const RDDMADCTL: u8 = 0x0b;
pub const RDDCOLMOD: u8 = 0x0c;
pub const RDDIM: u8 = 0x0d;
pub const RDDSM: u8 = 0x0e;
pub const RDDSDR: u8 = 0x0f;
pub const SLPIN: u8 = 0x10;
pub const SLPOUT: u8 = 0x11;
pub const PTLON: u8 = 0x12;
pub const NORON: u8 = 0x13;
pub const DINVOFF: u8 = 0x20;
pub const DINVON: u8 = 0x21;
pub const DISPOFF: u8 = 0x28;
pub const DISPON: u8 = 0x29;
pub const CASET: u8 = 0x2a;
pub const PASET: u8 = 0x2b;
pub const RAMWR: u8 = 0x2c;
pub const RAMRD: u8 = 0x2e;
pub const PTLAR: u8 = 0x30;
pub const VSCRDEF: u8 = 0x33;
pub const MADCTL: u8 = 0x36;
pub const VSCRSADD: u8 = 0x37;
pub const IDMOFF: u8 = 0x38;
pub const IDMON: u8 = 0x39;
pub const PIXSET: u8 = 0x3a;
pub const WRITE_CONTINUE: u8 = 0x3c;
pub const READ_CONTINUE: u8 = 0x3e;
/// The ST7789's.
pub const RAMCTRL: u8 = 0xb0;
/// The ILI9341's and the GC9A01's.
pub const DISCTRL: u8 = 0xb6;
pub const RDID4: u8 = 0xd3;
/// Chooses which byte of a longer answer the next read gives.
pub const READ_INDEX: u8 = 0xd9;
pub const RDID1: u8 = 0xda;
pub const RDID3: u8 = 0xdc;

const PIXSET_MCU: u8 = 0x07;
const PIXSET_12_BITS: u8 = 0x03;
const PIXSET_16_BITS: u8 = 0x05;
const PIXSET_18_BITS: u8 = 0x06;
const RAMCTRL_ENDIAN: u8 = 0x08;
const DISCTRL_GS: u8 = 0x40;
const DISCTRL_SS: u8 = 0x20;
const INDEX_ENABLE: u8 = 0x10;
const SELF_TEST_PASSED: u8 = 0xc0;
const ILI9341_ID: [u8; 4] = [0, 0, 0x93, 0x41];
const LONGEST_ARGUMENT: usize = 6;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    Twelve,
    Sixteen,
    #[default]
    Eighteen,
}

/// Whatever decides how the frame memory looks on the glass.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct View {
    pub awake: bool,
    pub on: bool,
    pub inverted: bool,
    pub idle: bool,
    pub partial: bool,
    pub format: Format,
    /// Across, and down.
    pub reversed: [bool; 2],
    /// The first and last line of partial mode.
    pub partial_area: Option<(usize, usize)>,
    /// The lines that scroll, and the one shown first among them.
    pub scroll_area: Option<(usize, usize)>,
    pub scroll_start: Option<usize>,
}

/// What a reset restores.
#[derive(Clone)]
pub struct Registers {
    pub model: Model,
    pub view: View,
    pub command: u8,
    madctl: u8,
    pixset: u8,
    little_endian: bool,
    read_index: Option<usize>,
    /// First and last; `None` for all.
    columns: Option<(usize, usize)>,
    pages: Option<(usize, usize)>,
    /// Column and page.
    cursor: (usize, usize),
    argument: [u8; LONGEST_ARGUMENT],
    received: usize,
}

impl Registers {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            view: View::default(),
            command: 0,
            madctl: 0,
            pixset: PIXSET_18_BITS,
            little_endian: false,
            read_index: None,
            columns: None,
            pages: None,
            cursor: (0, 0),
            argument: [0; LONGEST_ARGUMENT],
            received: 0,
        }
    }

    pub fn take_command(&mut self, command: u8) {
        (self.command, self.received) = (command, 0);
        match command {
            SWRESET => {
                let kept = (self.madctl, self.pixset, self.view.format);
                *self = Self::new(self.model);
                (self.madctl, self.pixset, self.view.format) = kept;
            }
            SLPIN | SLPOUT => self.view.awake = command == SLPOUT,
            DINVOFF | DINVON => self.view.inverted = command == DINVON,
            DISPOFF | DISPON => self.view.on = command == DISPON,
            IDMOFF | IDMON => self.view.idle = command == IDMON,
            PTLON | NORON => (self.view.partial, self.view.scroll_start) = (command == PTLON, None),
            RAMWR | RAMRD => self.cursor = (self.window().0.0, self.window().1.0),
            _ => {}
        }
    }

    pub fn take_argument(&mut self, byte: u8) {
        let Some(slot) = self.argument.get_mut(self.received) else {
            return;
        };
        *slot = byte;
        self.received += 1;
        let word = |index: usize| u16::from_be_bytes(self.argument.as_chunks().0[index]).into();
        let family = self.model.family;
        let is_ilitek = matches!(family, Family::Ili9341 | Family::Ili9342);
        match (self.command, self.received) {
            (CASET, 4) => self.columns = Some((word(0), word(1))),
            (PASET, 4) => self.pages = Some((word(0), word(1))),
            (PTLAR, 4) => self.view.partial_area = Some((word(0), word(1))),
            (VSCRDEF, 6) => self.view.scroll_area = Some((word(0), word(1))),
            (VSCRSADD, 2) => self.view.scroll_start = Some(word(0)),
            (MADCTL, 1) => self.madctl = byte,
            (PIXSET, 1) => {
                self.pixset = byte;
                self.view.format = match byte & PIXSET_MCU {
                    PIXSET_12_BITS if !is_ilitek => Format::Twelve,
                    PIXSET_16_BITS => Format::Sixteen,
                    _ => Format::Eighteen,
                };
            }
            (RAMCTRL, 2) if family == Family::St7789 => {
                self.little_endian = byte & RAMCTRL_ENDIAN != 0
            }
            (DISCTRL, 2) if is_ilitek || family == Family::Gc9a01 => {
                self.view.reversed = [DISCTRL_SS, DISCTRL_GS].map(|bit| byte & bit != 0);
            }
            (READ_INDEX, 1) => {
                self.read_index = (byte & INDEX_ENABLE != 0).then_some(usize::from(byte & 0xf));
            }
            _ => {}
        }
    }

    /// The bits that the last command answers with, and how many. Over SPI an answer of several
    /// bytes begins with one clock that carries nothing.
    pub fn answer(&mut self) -> Option<(u64, u32)> {
        let View {
            awake,
            on,
            inverted,
            idle,
            partial,
            ..
        } = self.view;
        let bits = |flags: &[bool]| flags.iter().fold(0, |bits, &set| bits << 1 | u8::from(set));
        let modes = bits(&[idle, partial, awake, !partial]);
        let scrolls = self.view.scroll_start.is_some();
        let bytes = match self.command {
            RDDST => [
                u8::from(awake) << 7 | self.madctl >> 1 & 0x7e,
                (self.pixset & PIXSET_MCU) << 4 | modes,
                bits(&[scrolls, false, inverted, false, false, on, false, false]),
                0,
            ]
            .to_vec(),
            RDDPM => vec![u8::from(awake) << 7 | modes << 3 | u8::from(on) << 2],
            RDDMADCTL => vec![self.madctl],
            RDDCOLMOD => vec![self.pixset & PIXSET_MCU],
            RDDIM => vec![u8::from(scrolls) << 7 | u8::from(inverted) << 5],
            RDDSDR => vec![if awake { SELF_TEST_PASSED } else { 0 }],
            RDDID => vec![0; 3],
            RDID4 => ILI9341_ID[1..].to_vec(),
            RDDSM | RDID1..=RDID3 => vec![0],
            _ => return None,
        };
        let indexed = |index: usize| bytes.get(index.saturating_sub(1)).copied().unwrap_or(0);
        Some(match (self.read_index.take(), &bytes[..]) {
            (Some(index), _) => (indexed(index).into(), u8::BITS),
            (None, &[byte]) => (byte.into(), u8::BITS),
            (None, _) => (
                (bytes.iter()).fold(0, |all, &byte| all << 8 | u64::from(byte)),
                bytes.len() as u32 * u8::BITS + 1,
            ),
        })
    }

    /// The first and last column, and the first and last page.
    fn window(&self) -> ((usize, usize), (usize, usize)) {
        let (width, height) = self.model.memory;
        let (columns, pages) = if self.madctl & MADCTL_MV == 0 {
            (width, height)
        } else {
            (height, width)
        };
        (
            self.columns.unwrap_or((0, columns - 1)),
            self.pages.unwrap_or((0, pages - 1)),
        )
    }

    /// The bits of MADCTL that differ from those that suit the module's glass.
    fn orientation(&self) -> u8 {
        self.madctl ^ self.model.upright
    }

    /// How often the glass must be turned clockwise for the firmware's top to be up.
    pub fn turns_to_upright(&self) -> Option<u32> {
        let turns = [
            0,
            MADCTL_MV | MADCTL_MY,
            MADCTL_MX | MADCTL_MY,
            MADCTL_MV | MADCTL_MX,
        ];
        let [across, down] = self.view.reversed.map(u8::from);
        let reversed = (across * MADCTL_MX) | (down * MADCTL_MY);
        let orientation = (self.orientation() ^ reversed) & (MADCTL_MV | MADCTL_MX | MADCTL_MY);
        (0..)
            .zip(turns)
            .find_map(|(count, bits)| (bits == orientation).then_some(count))
    }

    /// From the order on the wire to the order on the glass, and back.
    pub fn reordered(&self, [first, green, last]: Pixel) -> Pixel {
        match self.orientation() & MADCTL_BGR {
            0 => [first, green, last],
            _ => [last, green, first],
        }
    }

    #[inline]
    pub fn assemble_pixel(&mut self, byte: u8) -> Option<Pixel> {
        self.argument[self.received] = byte;
        self.received += 1;
        let [a, b, c, ..] = self.argument;
        let pixel = match (self.view.format, self.received) {
            (Format::Sixteen, 2) => widened([a, b], self.little_endian),
            (Format::Eighteen, 3) => [a & 0xfc, b & 0xfc, c & 0xfc],
            // Three bytes hold two pixels.
            (Format::Twelve, 2) => return Some(self.reordered([a & 0xf0, a << 4, b & 0xf0])),
            (Format::Twelve, 3) => [b << 4, c & 0xf0, c << 4],
            _ => return None,
        };
        self.received = 0;
        Some(self.reordered(pixel))
    }

    /// Puts 16-bit pixels into the cursor's row, all but its last, as one at a time would.
    /// Returns how many bytes that took, and whether the frame has changed.
    pub fn write_in_row(&mut self, bytes: &[u8], frame: &mut [Pixel]) -> (usize, bool) {
        let ((_, right), _) = self.window();
        let (column, page) = self.cursor;
        let count = right.saturating_sub(column).min(bytes.len() / 2);
        let is_plain = self.view.format == Format::Sixteen && self.received == 0 && count > 0;
        let ends = [column, column + count].map(|column| self.place(column, page));
        let (true, [Some(first), Some(end)]) = (is_plain, ends) else {
            return (0, false);
        };
        let stride = (end as isize - first as isize) / count as isize;
        let (mut index, mut differences) = (first, 0);
        for &pair in &bytes.as_chunks().0[..count] {
            let pixel = self.reordered(widened(pair, self.little_endian));
            let old = std::mem::replace(&mut frame[index], pixel);
            differences |= (old[0] ^ pixel[0]) | (old[1] ^ pixel[1]) | (old[2] ^ pixel[2]);
            index = index.wrapping_add_signed(stride);
        }
        self.cursor.0 += count;
        (2 * count, differences != 0)
    }

    /// Moves the cursor on, and returns where in the frame it was, unless that is outside.
    #[inline]
    pub fn next_place(&mut self) -> Option<usize> {
        let ((left, right), (top, bottom)) = self.window();
        let (column, page) = self.cursor;
        self.cursor = match (column < right, page < bottom) {
            (true, _) => (column + 1, page),
            (false, true) => (left, page + 1),
            (false, false) => (left, top),
        };
        self.place(column, page)
    }

    #[inline]
    fn place(&self, column: usize, page: usize) -> Option<usize> {
        let (width, height) = self.model.memory;
        let is_set = |bit| self.orientation() & bit != 0;
        let (x, y) = if is_set(MADCTL_MV) {
            (page, column)
        } else {
            (column, page)
        };
        if x >= width || y >= height {
            return None;
        }
        let x = if is_set(MADCTL_MX) { width - 1 - x } else { x };
        let y = if is_set(MADCTL_MY) { height - 1 - y } else { y };
        Some(y * width + x)
    }
}

#[inline]
fn widened([a, b]: [u8; 2], little_endian: bool) -> Pixel {
    let (a, b) = if little_endian { (b, a) } else { (a, b) };
    [a & 0xf8, (a << 5 | b >> 3) & 0xfc, b << 3]
}
