//! The ILI9341's commands and its frame memory. Gamma, power and timing commands are ignored.

use crate::parts::Screen;

pub const WIDTH: usize = 240;
pub const HEIGHT: usize = 320;

const SWRESET: u8 = 0x01;
const SLPIN: u8 = 0x10;
const SLPOUT: u8 = 0x11;
const NORON: u8 = 0x13;
const DINVOFF: u8 = 0x20;
const DINVON: u8 = 0x21;
const DISPOFF: u8 = 0x28;
const DISPON: u8 = 0x29;
const CASET: u8 = 0x2a;
const PASET: u8 = 0x2b;
const RAMWR: u8 = 0x2c;
const VSCRDEF: u8 = 0x33;
const MADCTL: u8 = 0x36;
const VSCRSADD: u8 = 0x37;
const PIXSET: u8 = 0x3a;
const WRITE_CONTINUE: u8 = 0x3c;

const MADCTL_MY: u8 = 0x80;
const MADCTL_MX: u8 = 0x40;
const MADCTL_MV: u8 = 0x20;
const MADCTL_BGR: u8 = 0x08;
const PIXSET_MCU: u8 = 0x07;
const PIXSET_16_BITS: u8 = 0x05;
const LONGEST_ARGUMENT: usize = 6;

type Pixel = [u8; 3];

/// Whatever decides how the frame memory looks on the glass.
#[derive(Clone, Copy, Default, PartialEq)]
struct View {
    awake: bool,
    on: bool,
    inverted: bool,
    sixteen_bits: bool,
    /// The lines that scroll, and the one shown first among them.
    scroll_area: Option<(usize, usize)>,
    scroll_start: Option<usize>,
}

/// What a reset restores.
#[derive(Clone, Default)]
struct Registers {
    view: View,
    madctl: u8,
    /// First and last; `None` for all.
    columns: Option<(usize, usize)>,
    pages: Option<(usize, usize)>,
    /// Column and page.
    cursor: (usize, usize),
    command: u8,
    argument: [u8; LONGEST_ARGUMENT],
    received: usize,
}

#[derive(Clone)]
pub struct Controller {
    registers: Registers,
    /// As seen on the upright glass.
    frame: Vec<Pixel>,
    backlit: bool,
    pub revision: u64,
}

impl Default for Controller {
    fn default() -> Self {
        Self {
            registers: Registers::default(),
            frame: vec![Pixel::default(); WIDTH * HEIGHT],
            backlit: true,
            revision: 0,
        }
    }
}

impl Controller {
    pub fn reset(&mut self) {
        self.watching_view(|registers| *registers = Registers::default());
    }

    pub fn lose_power(&mut self) {
        self.reset();
        self.frame.fill(Pixel::default());
    }

    pub fn set_backlight(&mut self, lit: bool) {
        self.revision += u64::from(std::mem::replace(&mut self.backlit, lit) != lit);
    }

    pub fn receive(&mut self, bytes: &[u8], is_data: bool) {
        if is_data && matches!(self.registers.command, RAMWR | WRITE_CONTINUE) {
            return self.write_pixels(bytes);
        }
        let take = if is_data {
            Registers::take_argument
        } else {
            Registers::take_command
        };
        self.watching_view(|registers| bytes.iter().for_each(|&byte| take(registers, byte)));
    }

    /// A panel that shows nothing is black.
    pub fn picture(&self) -> Screen {
        let view = self.registers.view;
        let bits = if view.sixteen_bits {
            [5, 6, 5]
        } else {
            [6, 6, 6]
        };
        let mut pixels = self.frame.clone();
        if !(view.awake && view.on && self.backlit) {
            pixels.fill(Pixel::default());
        } else if view.inverted {
            let invert =
                |pixel: Pixel| [0, 1, 2].map(|part| !pixel[part] & u8::MAX << (8 - bits[part]));
            pixels.iter_mut().for_each(|pixel| *pixel = invert(*pixel));
        }
        let (top, lines) = view.scroll_area.unwrap_or((0, HEIGHT));
        let shift = view
            .scroll_start
            .and_then(|start| start.checked_sub(top)?.checked_rem(lines));
        if let (Some(shift), Some(area)) =
            (shift, pixels.get_mut(top * WIDTH..(top + lines) * WIDTH))
        {
            area.rotate_left(shift * WIDTH);
        }
        Screen {
            width: WIDTH as u32,
            height: HEIGHT as u32,
            pixels,
            bits,
        }
    }

    fn watching_view(&mut self, change: impl FnOnce(&mut Registers)) {
        let before = self.registers.view;
        change(&mut self.registers);
        self.revision += u64::from(self.registers.view != before);
    }

    fn write_pixels(&mut self, bytes: &[u8]) {
        let registers = &mut self.registers;
        let mut changed = false;
        for &byte in bytes {
            let Some(pixel) = registers.assemble_pixel(byte) else {
                continue;
            };
            if let Some(index) = registers.next_place() {
                changed |= std::mem::replace(&mut self.frame[index], pixel) != pixel;
            }
        }
        self.revision += u64::from(changed);
    }
}

impl Registers {
    fn take_command(&mut self, command: u8) {
        (self.command, self.received) = (command, 0);
        match command {
            SWRESET => *self = Self::default(),
            SLPIN | SLPOUT => self.view.awake = command == SLPOUT,
            DINVOFF | DINVON => self.view.inverted = command == DINVON,
            DISPOFF | DISPON => self.view.on = command == DISPON,
            NORON => self.view.scroll_start = None,
            RAMWR => self.cursor = (self.window().0.0, self.window().1.0),
            _ => {}
        }
    }

    fn take_argument(&mut self, byte: u8) {
        let Some(slot) = self.argument.get_mut(self.received) else {
            return;
        };
        *slot = byte;
        self.received += 1;
        let word = |index: usize| u16::from_be_bytes(self.argument.as_chunks().0[index]).into();
        match (self.command, self.received) {
            (CASET, 4) => self.columns = Some((word(0), word(1))),
            (PASET, 4) => self.pages = Some((word(0), word(1))),
            (VSCRDEF, 6) => self.view.scroll_area = Some((word(0), word(1))),
            (VSCRSADD, 2) => self.view.scroll_start = Some(word(0)),
            (MADCTL, 1) => self.madctl = byte,
            (PIXSET, 1) => self.view.sixteen_bits = byte & PIXSET_MCU == PIXSET_16_BITS,
            _ => {}
        }
    }

    /// The first and last column, and the first and last page.
    fn window(&self) -> ((usize, usize), (usize, usize)) {
        let (columns, pages) = if self.madctl & MADCTL_MV == 0 {
            (WIDTH, HEIGHT)
        } else {
            (HEIGHT, WIDTH)
        };
        (
            self.columns.unwrap_or((0, columns - 1)),
            self.pages.unwrap_or((0, pages - 1)),
        )
    }

    fn assemble_pixel(&mut self, byte: u8) -> Option<Pixel> {
        self.argument[self.received] = byte;
        self.received += 1;
        let [a, b, c, ..] = self.argument;
        let [first, green, last] = match (self.view.sixteen_bits, self.received) {
            (true, 2) => [a & 0xf8, (a << 5 | b >> 3) & 0xfc, b << 3],
            (false, 3) => [a & 0xfc, b & 0xfc, c & 0xfc],
            _ => return None,
        };
        self.received = 0;
        // The module's glass has its colours in BGR order.
        Some(if self.madctl & MADCTL_BGR != 0 {
            [first, green, last]
        } else {
            [last, green, first]
        })
    }

    /// Moves the cursor on, and returns where in the frame it was, unless that is off the glass.
    fn next_place(&mut self) -> Option<usize> {
        let ((left, right), (top, bottom)) = self.window();
        let (column, page) = self.cursor;
        self.cursor = match (column < right, page < bottom) {
            (true, _) => (column + 1, page),
            (false, true) => (left, page + 1),
            (false, false) => (left, top),
        };
        let (x, y) = if self.madctl & MADCTL_MV == 0 {
            (column, page)
        } else {
            (page, column)
        };
        if x >= WIDTH || y >= HEIGHT {
            return None;
        }
        // The glass is wired from right to left, so MX is what makes it read normally.
        let x = if self.madctl & MADCTL_MX != 0 {
            x
        } else {
            WIDTH - 1 - x
        };
        let y = if self.madctl & MADCTL_MY == 0 {
            y
        } else {
            HEIGHT - 1 - y
        };
        Some(y * WIDTH + x)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RED: [u8; 2] = [0xf8, 0x00];

    fn after(commands: &[(u8, &[u8])]) -> Controller {
        let mut panel = Controller::default();
        let start: [(u8, &[u8]); 4] = [
            (SLPOUT, &[]),
            (DISPON, &[]),
            (PIXSET, &[0x55]),
            (MADCTL, &[0x48]),
        ];
        for (command, argument) in start.iter().chain(commands) {
            panel.receive(&[*command], false);
            panel.receive(argument, true);
        }
        panel
    }

    fn lit(panel: &Controller) -> Vec<(usize, usize, Pixel)> {
        let pixels = panel.picture().pixels.into_iter().enumerate();
        let lit = pixels.filter(|(_, pixel)| *pixel != [0; 3]);
        lit.map(|(index, pixel)| (index % WIDTH, index / WIDTH, pixel))
            .collect()
    }

    #[test]
    fn madctl_turns_the_picture_and_orders_the_colours() {
        let red = [0xf8, 0, 0];
        for (madctl, expected) in [
            (0x48, (2, 1, red)),
            (0x28, (238, 2, red)),
            (0x88, (237, 318, red)),
            (0xe8, (1, 317, red)),
            (0x00, (237, 1, [0, 0, 0xf8])),
        ] {
            let panel = after(&[
                (MADCTL, &[madctl]),
                (CASET, &[0, 2, 0, 2]),
                (PASET, &[0, 1, 0, 1]),
                (RAMWR, &RED),
            ]);
            assert_eq!(lit(&panel), [expected], "MADCTL {madctl:#x}");
        }
    }

    #[test]
    fn pixels_fill_the_window_row_by_row_and_white_is_not_widened() {
        let panel = after(&[
            (CASET, &[0, 5, 0, 6]),
            (RAMWR, &[0xff; 4]),
            (WRITE_CONTINUE, &[0x07, 0xe0]),
        ]);
        let white = [0xf8, 0xfc, 0xf8];
        assert_eq!(
            lit(&panel),
            [(5, 0, white), (6, 0, white), (5, 1, [0, 0xfc, 0])]
        );
    }

    #[test]
    fn scrolling_moves_lines_up_within_its_area() {
        let panel = after(&[
            (PASET, &[0, 10, 0, 10]),
            (RAMWR, &RED),
            (VSCRDEF, &[0, 10, 0, 100, 0, 210]),
            (VSCRSADD, &[0, 13]),
        ]);
        assert_eq!(lit(&panel), [(0, 107, [0xf8, 0, 0])]);
    }

    #[test]
    fn redrawing_the_same_pixel_is_no_revision() {
        let once = after(&[(RAMWR, &RED)]);
        assert_eq!(
            after(&[(RAMWR, &RED), (RAMWR, &RED)]).revision,
            once.revision
        );
        assert!(after(&[(RAMWR, &RED), (RAMWR, &[0, 1])]).revision > once.revision);
    }

    #[test]
    fn sleeping_panel_shows_nothing() {
        assert_eq!(lit(&after(&[(RAMWR, &RED), (SLPIN, &[])])), []);
    }
}
