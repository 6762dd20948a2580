//! The 74HC595: Q0 to Q3 light the LEDs, and Q4 to Q7 drive the keypad's rows.
//!
//! Everything sent to the panel runs through it too, but its outputs change only when latched.

use core::convert::Infallible;

use embedded_hal::digital::OutputPin;
use embedded_hal_async::spi::SpiBus;

const LEDS: u8 = 0x0f;
const ROWS: u8 = 0xf0;
const FIRST_ROW: u8 = 0x10;

pub struct ShiftRegister<P> {
    latch: P,
    leds: u8,
}

impl<P: OutputPin<Error = Infallible>> ShiftRegister<P> {
    /// `latch` starts low. The outputs are unknown until the first call.
    pub fn new(latch: P) -> Self {
        Self { latch, leds: 0 }
    }

    /// Lights the LEDs whose bits are set, and leaves the rows at rest.
    pub async fn set_leds<B: SpiBus>(&mut self, bus: &mut B, leds: u8) -> Result<(), B::Error> {
        self.leds = leds & LEDS;
        self.rest_rows(bus).await
    }

    /// Takes every row low, so that any key pulls its column down and interrupts.
    pub(crate) async fn rest_rows<B: SpiBus>(&mut self, bus: &mut B) -> Result<(), B::Error> {
        self.write(bus, self.leds).await
    }

    /// Takes this row low and the others high.
    pub(crate) async fn select_row<B: SpiBus>(
        &mut self,
        bus: &mut B,
        row: usize,
    ) -> Result<(), B::Error> {
        let rows = ROWS & !(FIRST_ROW << row);
        self.write(bus, rows | self.leds).await
    }

    async fn write<B: SpiBus>(&mut self, bus: &mut B, outputs: u8) -> Result<(), B::Error> {
        bus.write(&[outputs]).await?;
        bus.flush().await?;
        // The DevKit's own RGB LED is on this pin too. A line that rests low sends it no colour.
        let Ok(()) = self.latch.set_high();
        let Ok(()) = self.latch.set_low();
        Ok(())
    }
}
