//! The ports at which units may be.

use std::path::PathBuf;

use serialport::{SerialPortType, UsbPortInfo};

/// Espressif, and the makers of the adapters on its boards: Silicon Labs, WCH and FTDI.
const USUAL_VENDORS: [u16; 4] = [0x303a, 0x10c4, 0x1a86, 0x0403];

/// The product id of the chips' own USB port.
pub const USB_SERIAL_JTAG: u16 = 0x1001;

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub port: String,
    pub usb: Option<UsbPortInfo>,
}

impl Candidate {
    pub fn at(port: &str) -> Self {
        let real = |port: &str| std::fs::canonicalize(port).unwrap_or_else(|_| port.into());
        let known = usb_ports()
            .into_iter()
            .find(|it| real(&it.port) == real(port));
        Self {
            port: port.to_owned(),
            usb: known.and_then(|known| known.usb),
        }
    }

    pub fn usb_serial(&self) -> Option<&str> {
        self.usb.as_ref()?.serial_number.as_deref()
    }

    /// Finding out what is at a port resets it, which other devices should be spared.
    pub fn may_be_a_unit(&self) -> bool {
        self.usb
            .as_ref()
            .is_none_or(|usb| USUAL_VENDORS.contains(&usb.vid))
    }
}

/// All that is in these folders, or without any, the system's USB serial ports.
pub fn candidates(folders: &[PathBuf]) -> Vec<Candidate> {
    let entries = folders
        .iter()
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten();
    let mut found: Vec<_> = match folders {
        [] => usb_ports(),
        _ => entries
            .map(|it| Candidate::at(&it.path().to_string_lossy()))
            .collect(),
    };
    found.sort_by(|a, b| a.port.cmp(&b.port));
    found
}

fn usb_ports() -> Vec<Candidate> {
    let ports = crate::host::system::serial_ports().into_iter();
    let on_usb = ports.filter_map(|port| match port.port_type {
        SerialPortType::UsbPort(usb) => Some(Candidate {
            port: port.port_name,
            usb: Some(usb),
        }),
        _ => None,
    });
    on_usb.collect()
}
