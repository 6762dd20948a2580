//! Parts that show pixels, characters or digits.

mod digits;
mod epaper;
mod lcd;
mod max7219;
mod mounting;
mod seven_segment;
mod ssd1306;
mod tft;
mod tm1637;

use super::PartType;
pub use lcd::{dot_font, on_i2c};
pub use mounting::Mounting;

pub const TYPES: &[PartType] = &[
    epaper::TYPE,
    lcd::LARGE,
    lcd::TYPE,
    max7219::TYPE,
    seven_segment::TYPE,
    ssd1306::SH1106,
    ssd1306::SH1106_ON_SPI,
    ssd1306::TYPE,
    ssd1306::WITH_SPI_PINS,
    tft::parallel::ST7789,
    tft::parallel::WITH_TOUCH,
    tft::spi::GC9A01,
    tft::spi::ILI9341,
    tft::spi::ILI9342,
    tft::spi::ILI9342_TURNED,
    tft::spi::ST7735,
    tft::spi::ST7789,
    tft::spi::WITH_RESISTIVE_TOUCH,
    tft::spi::WITH_TOUCH,
    tm1637::TYPE,
];
