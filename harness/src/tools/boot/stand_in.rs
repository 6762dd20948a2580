//! Serves the board as a serial port.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use shakedown_sim::{BoardSpec, Chip, Diagram, Firmware, MacAddress, WireEnd};

use super::Launcher;
use crate::devices::serial::{board_pin, parse_gpio};
use crate::devices::stand_in::{
    Cable, FIXTURE, Lock, PowerSwitch, Socket, StandIn, UNIT, UsbReset,
};
use crate::diagnostics::{Diagnostic, Named, Outcome};
use crate::host::terminal;
use crate::project::{Project, check_chip, load_firmware};

pub struct StandInOptions {
    pub pty: bool,
    pub rfc2217: Option<u16>,
    pub blank: bool,
    pub mac: Option<[u8; 6]>,
    pub lock: Vec<Lock>,
    pub usb_reset: Option<UsbReset>,
    pub in_loader: bool,
    pub power_file: Option<PathBuf>,
    pub fixture: Option<PathBuf>,
    pub wires: Vec<Wire>,
}

/// A GPIO of the fixture, and where its wire ends.
#[derive(Clone)]
pub struct Wire(u8, End);

#[derive(Clone)]
enum End {
    Pin(String),
    /// A switch that cuts the power at this level.
    PowerSwitch(bool),
}

impl FromStr for Wire {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (gpio, end) = text
            .split_once('=')
            .ok_or("expected GPIO=PIN, such as 4=5")?;
        let end = match end {
            "cut-low" => End::PowerSwitch(false),
            "cut-high" => End::PowerSwitch(true),
            pin => End::Pin(pin.to_owned()),
        };
        Ok(Self(parse_gpio(gpio)?, end))
    }
}

impl StandInOptions {
    pub fn is_asked_for(&self) -> bool {
        self.pty
            || self.rfc2217.is_some()
            || self.mac.is_some()
            || self.flag_that_needs_a_port().is_some()
    }

    fn flag_that_needs_a_port(&self) -> Option<&'static str> {
        let flags = [
            ("--lock", !self.lock.is_empty()),
            ("--usb-reset", self.usb_reset.is_some()),
            ("--in-loader", self.in_loader),
            ("--power-file", self.power_file.is_some()),
            ("--fixture", self.fixture.is_some()),
        ];
        Some(flags.into_iter().find(|(_, is_given)| *is_given)?.0)
    }

    /// An erased flash, if that is asked for; to a stand-in, an empty file asks for it too.
    pub fn blank_flash(&self, file: &Path) -> Option<Firmware> {
        let is_empty = || std::fs::metadata(file).is_ok_and(|it| it.len() == 0 && !it.is_dir());
        let is_served = self.pty || self.rfc2217.is_some();
        (self.blank || is_served && is_empty()).then(Firmware::blank)
    }

    /// Opens the ports, if any, and leaves the board as a host sees it through them.
    pub(super) fn open(
        &self,
        launcher: &mut Launcher,
        project: Option<&Project>,
    ) -> Outcome<Option<StandIn>> {
        let board = &mut launcher.board;
        if let Some(mac) = self.mac {
            board.diagram = board.diagram.clone().with_mac(MacAddress(mac));
        }
        let rfc2217 = self
            .rfc2217
            .or(project.and_then(|project| project.ports.rfc2217));
        if !self.pty && rfc2217.is_none() {
            return self.flag_that_needs_a_port().map_or(Ok(None), |flag| {
                let error =
                    Diagnostic::new(format!("{flag} is for a board that is served as a port"));
                Err(error.help("add --pty or --rfc2217").into())
            });
        }
        let chip = board.diagram.chip();
        let efuses = self
            .lock
            .iter()
            .map(|lock| lock.efuse(chip))
            .collect::<Option<_>>();
        let efuses = efuses
            .ok_or_else(|| Diagnostic::new(format!("the {chip} has no secure download mode")))?;
        board.diagram = board.diagram.clone().with_one_console();
        let socket = Socket::of(&board.diagram, self.usb_reset.unwrap_or_default());
        if socket == Socket::Adapter && self.usb_reset.is_some() {
            let error = "--usb-reset is for a board whose socket leads to the chip's own USB port";
            return Err(Diagnostic::new(error).into());
        }
        let mut power_switch = self.power_file.clone().map(PowerSwitch::file);
        let fixture = self
            .fixture
            .as_ref()
            .map(|file| self.fixture(file, &board.diagram, &mut power_switch));
        launcher.fixture = fixture.transpose()?;

        let cable = Cable::open(self.pty, rfc2217, socket)?;
        let next_port = rfc2217.map(|port| if port == 0 { 0 } else { port.wrapping_add(1) });
        let fixture =
            (launcher.fixture.as_ref()).map(|_| Cable::open(self.pty, next_port, Socket::Adapter));
        let fixture = fixture.transpose()?;
        cable.addresses().iter().for_each(|it| terminal::say(it));
        for address in fixture.iter().flat_map(Cable::addresses) {
            terminal::say(&format!("fixture: {address}"));
        }
        let mut stand_in = StandIn::new(cable);
        (stand_in.efuses, stand_in.starts_in_loader) = (efuses, self.in_loader);
        (stand_in.fixture, stand_in.power_switch) = (fixture, power_switch);
        Ok(Some(stand_in))
    }

    /// The fixture's board, and its wires to the unit's pins.
    fn fixture(
        &self,
        file: &Path,
        unit: &Diagram,
        power_switch: &mut Option<PowerSwitch>,
    ) -> Outcome<(BoardSpec, Vec<[WireEnd; 2]>)> {
        let spec = BoardSpec {
            firmware: load_firmware(&Named::unplaced(file))?,
            diagram: Diagram::bare_for(Chip::Esp32c3).with_one_console(),
        };
        check_chip(&spec, file)?;
        let end = |board, diagram, pin: &str| {
            let (part, pin) = (board_pin(diagram, pin)?.0.to_owned(), pin.to_owned());
            Outcome::Ok(WireEnd { board, part, pin })
        };
        let mut wires = Vec::new();
        for Wire(gpio, far_end) in &self.wires {
            let own = end(FIXTURE, &spec.diagram, &gpio.to_string())?;
            match *far_end {
                End::Pin(ref pin) => wires.push([own, end(UNIT, unit, pin)?]),
                End::PowerSwitch(_) if power_switch.is_some() => {
                    return Err(Diagnostic::new("a stand-in has only one power switch").into());
                }
                End::PowerSwitch(cut_level) => {
                    let (board, pin) = (own.part, own.pin);
                    *power_switch = Some(PowerSwitch::Fixture {
                        board,
                        pin,
                        cut_level,
                    });
                }
            }
        }
        Ok((spec, wires))
    }
}
