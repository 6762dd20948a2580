//! The modules that are sold: a controller, and a glass that shows all or part of its frame memory.

use crate::parts::Attributes;

pub const MADCTL_MY: u8 = 0x80;
pub const MADCTL_MX: u8 = 0x40;
pub const MADCTL_MV: u8 = 0x20;
pub const MADCTL_BGR: u8 = 0x08;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Gc9a01,
    Ili9341,
    Ili9342,
    St7735,
    St7789,
}

#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub family: Family,
    /// The frame memory's width and height.
    pub memory: (usize, usize),
    pub glass: (usize, usize),
    /// Where the upright glass begins in the frame memory.
    pub origin: (usize, usize),
    /// The MADCTL under which the picture is upright, and its colours true.
    pub upright: u8,
}

impl Model {
    pub const ILI9341: Self = Self {
        family: Family::Ili9341,
        upright: MADCTL_MX | MADCTL_BGR,
        ..Self::st7789((240, 320), (0, 0))
    };

    /// Its glass is round.
    pub const GC9A01: Self = Self {
        family: Family::Gc9a01,
        memory: (240, 240),
        glass: (240, 240),
        ..Self::ILI9341
    };

    /// The ILI9341's sibling for a wide glass, whose modules only listen.
    pub const fn ili9342(upright: u8) -> Self {
        Self {
            family: Family::Ili9342,
            memory: (320, 240),
            glass: (320, 240),
            origin: (0, 0),
            upright: upright | MADCTL_BGR,
        }
    }

    /// The first size is the default.
    pub const ST7789: [(&str, Self); 6] = [
        ("240x240", Self::st7789((240, 240), (0, 0))),
        ("240x320", Self::st7789((240, 320), (0, 0))),
        ("240x280", Self::st7789((240, 280), (0, 20))),
        ("172x320", Self::st7789((172, 320), (34, 0))),
        ("170x320", Self::st7789((170, 320), (35, 0))),
        ("135x240", Self::st7789((135, 240), (52, 40))),
    ];

    /// The module's maker chooses the size of the frame memory, by strapping pins.
    pub const ST7735: [(&str, Self); 3] = [
        ("128x160", Self::st7735((128, 160), (128, 160), (0, 0), 0)),
        (
            "128x128",
            Self::st7735((132, 132), (128, 128), (2, 3), MADCTL_BGR),
        ),
        (
            "80x160",
            Self::st7735((132, 162), (80, 160), (26, 1), MADCTL_BGR),
        ),
    ];

    const fn st7789(glass: (usize, usize), origin: (usize, usize)) -> Self {
        Self {
            family: Family::St7789,
            memory: (240, 320),
            glass,
            origin,
            upright: 0,
        }
    }

    const fn st7735(
        memory: (usize, usize),
        glass: (usize, usize),
        origin: (usize, usize),
        order: u8,
    ) -> Self {
        Self {
            family: Family::St7735,
            memory,
            glass,
            origin,
            upright: MADCTL_MX | MADCTL_MY | order,
        }
    }

    pub fn choose(sizes: &[(&str, Self)], attributes: &Attributes) -> Result<Self, String> {
        let mut model = attributes.choice("size", sizes)?;
        if attributes.given("colorOrder").is_some() {
            let order = attributes.choice("colorOrder", &[("rgb", 0), ("bgr", MADCTL_BGR)])?;
            model.upright = model.upright & !MADCTL_BGR | order;
        }
        Ok(model)
    }
}
