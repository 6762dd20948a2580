//! A register-level simulator of ESP32, ESP32-S3 and ESP32-C3 boards, their parts and their Wi-Fi.
//!
//! It boots the real mask ROM, the real bootloader and an unmodified image. Time is virtual, and a
//! run depends only on its inputs and its seed.
//!
//! A [`World`] has boards, each made of a [`Firmware`] and a [`Diagram`]. [`Firmware::load`] reads an
//! ELF or an image. This one is four instructions, which print `~`:
//!
//! ```
//! use std::time::Duration;
//! use shakedown_sim::{BoardSpec, Diagram, EventKind, Firmware, Network, World};
//!
//! let image: [u32; 6] = [
//!     0xaedb_041d, 0xaedb_041d, // The ROM starts what follows these, with no bootloader.
//!     0x6000_0537,              // lui a0, UART0
//!     0x07e0_0593,              // li  a1, '~'
//!     0x00b5_2023,              // sw  a1, (a0)
//!     0x0000_006f,              // j   .
//! ];
//! let bytes = image.into_iter().flat_map(u32::to_le_bytes).collect();
//! let firmware = Firmware::from_pieces("example".as_ref(), &[(0, bytes)])?;
//!
//! let board = BoardSpec { firmware, diagram: Diagram::bare() };
//! let mut world = World::new(1, &[board], Network::default());
//! world.run_until(Duration::from_millis(100), None)?;
//!
//! let mut console = Vec::new();
//! for event in world.board_mut(0).take_events() {
//!     if let EventKind::Console(bytes) = event.kind {
//!         console.extend(bytes);
//!     }
//! }
//! assert!(console.starts_with(b"ESP-ROM:esp32c3") && console.ends_with(b"~"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Parts come from Wokwi's `diagram.json`, and a [`Board`] knows them by their ids. Here a button
//! lights an LED, with no help from the chip:
//!
//! ```
//! use std::time::Duration;
//! use shakedown_sim::{BoardSpec, Diagram, Firmware, Network, World};
//!
//! let diagram = Diagram::parse(r#"{
//!     "parts": [
//!         { "id": "esp", "type": "board-esp32-c3-devkitm-1" },
//!         { "id": "button", "type": "wokwi-pushbutton" },
//!         { "id": "led", "type": "wokwi-led" }
//!     ],
//!     "connections": [["esp:3V3.1", "button:1.l"], ["button:2.l", "led:A"], ["led:C", "esp:GND.1"]]
//! }"#)?;
//! let board = BoardSpec { firmware: Firmware::blank(), diagram };
//! let mut world = World::new(1, &[board], Network::default());
//! assert!(!world.board(0).led("led")?);
//!
//! world.board_mut(0).set_control("button", "pressed", 1.0)?;
//! world.run_until(Duration::from_millis(50), None)?;
//! assert!(world.board(0).led("led")?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A macro that the test of a chip's table uses asks for a feature of its own crate.
#![cfg_attr(test, allow(unexpected_cfgs))]

mod bits;
mod board;
mod chips;
mod circuit;
mod diagram;
mod event;
mod fault;
mod flash;
mod image;
mod interconnect;
pub mod limits;
mod mac;
mod meter;
mod net;
mod parts;
mod peripherals;
mod radio;
mod random;
mod reset;
mod soc;
mod strictness;
#[cfg(test)]
mod testing;
mod time;
mod world;

pub use board::{Board, BoardSpec, ChipMismatch, Debugger, PartError};
pub use chips::Chip;
pub use circuit::{Role, Screen};
pub use diagram::{Diagram, DiagramIssue, PartInfo};
pub use event::{Activity, CrashSign, Event, EventKind, FlashRefusal, MqttMessage};
pub use fault::{Affected, Fault, FaultGroup, I2cFault, MessageFault, RequestFault};
pub use image::{AppDescription, Firmware, ImageError, LoadOptions, Partition, PartitionTable};
pub use mac::{MacAddress, ParseMacError};
pub use meter::{Consumption, PowerState};
pub use net::{AccessPointChange, JoinState, Phone, SocketId, SocketState};
pub use net::{Caller, Exchange, GatewayError, Host, Network, Route, RouteOptions, Traffic};
pub use parts::{ChipDescription, ChipProgram, CustomPart, CustomParts, dot_font};
pub use parts::{Register, RegisterBus, RegisterTable};
pub use radio::WEAKEST_SIGNAL;
pub use radio::ble::{BleDeviceId, BlePacket, BleSender};
pub use radio::wifi::{AccessPointSpec, DisconnectReason, MAX_SSID};
pub use random::Random;
pub use reset::ResetCause;
pub use shakedown_cpu::{AccessKind, Engine, Exception, Halt, Watch};
pub use shakedown_tls::CertificateFault;
pub use soc::{Architecture, DebugProbe, DefmtDecoder, Function};
pub use strictness::Strictness;
pub use world::{SavedWorld, WireEnd, WorkerPool, World};
