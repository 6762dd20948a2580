//! An ILI9341, upright, in 16-bit colour.

use core::convert::Infallible;

use embedded_hal::digital::OutputPin;
use embedded_hal_async::delay::DelayNs;
use embedded_hal_async::spi::SpiBus;

use crate::strip::Strip;

const SOFTWARE_RESET: u8 = 0x01;
const SLEEP_OUT: u8 = 0x11;
const DISPLAY_ON: u8 = 0x29;
const COLUMN_ADDRESS_SET: u8 = 0x2a;
const PAGE_ADDRESS_SET: u8 = 0x2b;
const MEMORY_WRITE: u8 = 0x2c;
const MEMORY_ACCESS_CONTROL: u8 = 0x36;
const PIXEL_FORMAT_SET: u8 = 0x3a;

const MIRROR_COLUMNS: u8 = 0x40;
const BGR_FILTER: u8 = 0x08;
const RGB565: u8 = 0x55;

/// A panel that was awake, as it is when only the chip restarts, needs this long after a reset.
const RESET_MS: u32 = 120;
const SLEEP_OUT_MS: u32 = 5;

pub struct Panel<P> {
    chip_select: P,
    data_command: P,
}

impl<P: OutputPin<Error = Infallible>> Panel<P> {
    pub fn new(chip_select: P, data_command: P) -> Self {
        Self {
            chip_select,
            data_command,
        }
    }

    /// Wakes the panel but leaves it blank, since its memory holds noise until it is drawn on.
    pub async fn start<B: SpiBus>(
        &mut self,
        bus: &mut B,
        delay: &mut impl DelayNs,
    ) -> Result<(), B::Error> {
        self.command(bus, SOFTWARE_RESET, &[]).await?;
        delay.delay_ms(RESET_MS).await;
        self.command(bus, SLEEP_OUT, &[]).await?;
        delay.delay_ms(SLEEP_OUT_MS).await;
        let upright = [MIRROR_COLUMNS | BGR_FILTER];
        self.command(bus, MEMORY_ACCESS_CONTROL, &upright).await?;
        self.command(bus, PIXEL_FORMAT_SET, &[RGB565]).await
    }

    /// Shows what has been drawn, and from then on what is drawn.
    pub async fn show<B: SpiBus>(&mut self, bus: &mut B) -> Result<(), B::Error> {
        self.command(bus, DISPLAY_ON, &[]).await
    }

    pub async fn draw<B: SpiBus>(&mut self, bus: &mut B, strip: &Strip) -> Result<(), B::Error> {
        let area = strip.area();
        let (columns, rows) = (span(area.x, area.width), span(area.y, area.height));
        self.command(bus, COLUMN_ADDRESS_SET, &columns).await?;
        self.command(bus, PAGE_ADDRESS_SET, &rows).await?;
        self.command(bus, MEMORY_WRITE, strip.bytes()).await
    }

    async fn command<B: SpiBus>(
        &mut self,
        bus: &mut B,
        command: u8,
        data: &[u8],
    ) -> Result<(), B::Error> {
        let Ok(()) = self.chip_select.set_low();
        let sent = async {
            let Ok(()) = self.data_command.set_low();
            bus.write(&[command]).await?;
            bus.flush().await?;
            // Left high also when there is no data: the pin is a strapping pin.
            let Ok(()) = self.data_command.set_high();
            if !data.is_empty() {
                bus.write(data).await?;
                bus.flush().await?;
            }
            Ok(())
        };
        let sent = sent.await;
        let Ok(()) = self.chip_select.set_high();
        sent
    }
}

/// The first and the last address of a window.
fn span(first: u16, length: u16) -> [u8; 4] {
    let ([a, b], [c, d]) = (first.to_be_bytes(), (first + length - 1).to_be_bytes());
    [a, b, c, d]
}
