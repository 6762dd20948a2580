//! The peripherals that face the pins. Expected values are those of the reference manual, or of the
//! bus's standard.
//!
//! Wires join GPIO2 and 3, 6 and 7, 8 and 10, and 18 and 19. A BMP180 is on GPIO4 and 5.
#![no_std]
#![no_main]

mod adc;
mod dma;
mod gpio;
mod i2c;
mod i2s;
mod pwm;
mod rmt;
mod scope;
mod spi;
mod twai;
mod uart;
