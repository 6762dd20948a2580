//! Depending on this crate selects the chip, so `--target` is all that a build has to say. Its
//! macros take from esp-hal's `Peripherals` what has another name on each chip.
#![no_std]

macro_rules! names {
    (console: $receive:ident, $send:ident; spi2_dma: $dma:ident; spare: $first:ident, $second:ident) => {
        pub type Spi2Dma = esp_hal::peripherals::$dma<'static>;

        #[macro_export]
        macro_rules! spi2_dma {
            ($all:ident) => {
                $all.$dma
            };
        }

        /// UART0's RX pin.
        #[macro_export]
        macro_rules! console_rx {
            ($all:ident) => {
                $all.$receive
            };
        }

        /// UART0's TX pin.
        #[macro_export]
        macro_rules! console_tx {
            ($all:ident) => {
                $all.$send
            };
        }

        /// GPIO6 and GPIO7, or two others where the flash has those.
        #[macro_export]
        macro_rules! spare_pins {
            ($all:ident) => {
                ($all.$first, $all.$second)
            };
        }
    };
}

#[cfg(chip = "esp32")]
names!(console: GPIO3, GPIO1; spi2_dma: DMA_SPI2; spare: GPIO18, GPIO19);
#[cfg(chip = "esp32c3")]
names!(console: GPIO20, GPIO21; spi2_dma: DMA_CH0; spare: GPIO6, GPIO7);
#[cfg(chip = "esp32c6")]
names!(console: GPIO17, GPIO16; spi2_dma: DMA_CH0; spare: GPIO6, GPIO7);
#[cfg(chip = "esp32s3")]
names!(console: GPIO44, GPIO43; spi2_dma: DMA_CH0; spare: GPIO6, GPIO7);
