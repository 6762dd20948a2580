//! The peripherals that several chips have. Registers and bits have the reference manual's names.
//!
//! Each is a [`Peripheral`](crate::interconnect::Peripheral), and knows no address, interrupt
//! source, signal or DMA id: those are in its row of a chip's table.

pub mod absent;
pub mod adc;
pub mod analog;
pub mod assist_debug;
pub mod bluetooth;
pub mod cache;
pub mod common;
pub mod crypto;
pub mod dedicated_gpio;
pub mod efuse;
pub mod flash_spi;
pub mod gdma;
pub mod gpio;
pub mod i2c;
pub mod i2s;
pub mod interrupt_matrix;
pub mod interrupt_priorities;
pub mod io_mux;
pub mod ledc;
pub mod mcpwm;
pub mod mmu;
pub mod pcnt;
pub mod pdma;
pub mod rmt;
pub mod rng;
pub mod rtc;
pub mod rtc_io;
pub mod sd_host;
pub mod sdm;
pub mod spi;
pub mod system;
pub mod systimer;
pub mod timer_group;
pub mod twai;
pub mod uart;
pub mod uhci;
pub mod usb_serial;
pub mod wifi_mac;
