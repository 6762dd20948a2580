//! Wokwi's `diagram.json`: which parts a board has, and how they are wired.

mod access_points;
mod boards;
mod chip_file;
mod file;
mod finish;
mod lenient;
mod polarity;
mod settings;
mod spelling;
#[cfg(test)]
mod tests;
mod wiring;

use std::ops::Range;

use crate::chips::Chip;
use crate::circuit::{Control, Netlist, Role};
use crate::interconnect::{Port, PsramSpec};
use crate::mac::MacAddress;
use crate::parts::{ChipProgram, CustomPart, CustomParts};
use crate::radio::wifi::AccessPointSpec;
use crate::strictness::Strictness;

pub(crate) use boards::ENABLE;

#[derive(Clone)]
pub struct Diagram {
    chip: Chip,
    parts: Vec<PartInfo>,
    warnings: Vec<DiagramIssue>,
    /// For each of `parts`: its signals' names, with their terminals if they are simulated.
    signals: Vec<Vec<(String, Option<usize>)>>,
    pub(crate) netlist: Netlist,
    /// The ports on which a host is plugged in.
    pub(crate) hosts: &'static [Port],
    /// Wokwi gives some boards a serial adapter that they do not have.
    hosts_in_wokwi: &'static [Port],
    /// Those on the serial monitor's `RX` and `TX`.
    pub(crate) monitor_pads: [Option<usize>; 2],
    pub(crate) mac: [u8; 6],
    pub(crate) access_points: Vec<AccessPointSpec>,
    /// In bytes.
    pub(crate) flash_size: usize,
    pub(crate) psram: Option<PsramSpec>,
    pub(crate) strictness: Strictness,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartInfo {
    pub id: String,
    /// The `type` in the diagram.
    pub kind: String,
    pub role: Role,
    pub pins: Vec<String>,
    pub controls: Vec<String>,
    /// Soldered to the board, and not drawn in the diagram.
    pub on_board: bool,
    /// Whether it runs a program of the user's.
    pub is_custom_chip: bool,
    /// Its `top`, `left`, `rotate`, `hide` and `attrs` in the diagram, as a JSON object.
    pub drawing: String,
    /// Its `rotate`, to the nearest quarter.
    pub quarter_turns: u32,
    limits: Vec<Control>,
}

impl PartInfo {
    /// Whether it is of the [custom type](CustomParts) with this name.
    pub fn is_custom(&self, name: &str) -> bool {
        !self.on_board && self.kind.strip_prefix(CustomPart::PREFIX) == Some(name)
    }

    /// Fails with the reason if a control of this name cannot take the value.
    pub fn check_control(&self, name: &str, value: f64) -> Result<(), String> {
        let control = self.limits.iter().find(|control| control.name == name);
        control.map_or(Ok(()), |control| control.check(value).map(drop))
    }

    /// The lowest and the highest value of a control.
    pub fn control_range(&self, name: &str) -> Option<std::ops::RangeInclusive<f64>> {
        let control = self.limits.iter().find(|control| control.name == name)?;
        Some(control.range.clone())
    }

    /// A control's first value, unless an attribute gives another.
    pub fn control_default(&self, name: &str) -> Option<f64> {
        Some(self.limits.iter().find(|it| it.name == name)?.default)
    }
}

/// An error in a diagram, or a warning about it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct DiagramIssue {
    pub message: String,
    /// In bytes.
    pub span: Range<usize>,
    pub help: Option<String>,
}

impl DiagramIssue {
    fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self {
            message: message.into(),
            span,
            help: None,
        }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }
}

impl Diagram {
    /// Comments and trailing commas are allowed.
    /// As in Wokwi, an unknown part or pin is only a [warning](Self::warnings).
    pub fn parse(text: &str) -> Result<Self, DiagramIssue> {
        Self::parse_with(text, &CustomParts::new())
    }

    /// The same, with a project's own types of part.
    pub fn parse_with(text: &str, custom: &CustomParts) -> Result<Self, DiagramIssue> {
        let file = file::parse(text)?;
        wiring::build(&file, Some(settings::find_board(&file)?), custom)
    }

    /// All of a diagram but its board, to check the rest of one whose board is refused.
    pub fn parse_without_board(text: &str, custom: &CustomParts) -> Result<Self, DiagramIssue> {
        wiring::build(&file::parse(text)?, None, custom)
    }

    /// The same, with this program in each custom chip of this name. Without one, a chip
    /// [fails](crate::Board::part_failure) at power-on.
    pub fn with_program(mut self, name: &str, program: &ChipProgram) -> Self {
        for info in self.parts.iter().filter(|it| it.is_custom(name)) {
            let mounted = self.netlist.parts.iter_mut().find(|it| it.id == info.id);
            mounted.into_iter().for_each(|it| it.part.load(program));
        }
        self
    }

    /// A DevKitM-1 called `esp`, with nothing on it and a host on both of its consoles.
    pub fn bare() -> Self {
        Self::bare_for(Chip::Esp32c3)
    }

    /// As [`bare`](Self::bare), with this chip's [development board](Chip::devkit).
    pub fn bare_for(chip: Chip) -> Self {
        let name = chip.devkit();
        let text = format!(r#"{{ "parts": [{{ "type": "{name}", "id": "esp" }}] }}"#);
        let diagram = Self::parse(&text).expect("the bare diagram is valid");
        Self {
            hosts: &[Port::Uart0, Port::Usb],
            ..diagram
        }
    }

    /// The same, as a host sees it through one cable: the console is only the port that the
    /// board's socket leads to, and not both.
    pub fn with_one_console(self) -> Self {
        Self {
            hosts: &self.hosts[..1],
            ..self
        }
    }

    /// Whether the board's socket leads to the chip's own USB port, and not to an adapter on UART0.
    pub fn has_usb_console(&self) -> bool {
        self.hosts[0] == Port::Usb
    }

    /// The same, with a chip that has this address.
    pub fn with_mac(self, MacAddress(mac): MacAddress) -> Self {
        Self { mac, ..self }
    }

    pub fn with_strictness(self, strictness: Strictness) -> Self {
        let hosts = match strictness {
            Strictness::Hardware => self.hosts,
            Strictness::Wokwi => self.hosts_in_wokwi,
        };
        Self {
            strictness,
            hosts,
            ..self
        }
    }

    /// The port that the console shows, unless it shows both.
    pub(crate) fn only_port(&self) -> Option<Port> {
        match (self.hosts, self.strictness) {
            (&[port], Strictness::Hardware) => Some(port),
            _ => None,
        }
    }

    /// The chip on its board.
    pub fn chip(&self) -> Chip {
        self.chip
    }

    pub fn parts(&self) -> &[PartInfo] {
        &self.parts
    }

    pub fn warnings(&self) -> &[DiagramIssue] {
        &self.warnings
    }

    /// Whether a part has this pin, under any of the names of its legs.
    pub fn has_pin(&self, part: &str, pin: &str) -> bool {
        self.terminal(part, pin).is_some()
    }

    /// A number that all pins which are wired together have in common.
    pub fn net(&self, part: &str, pin: &str) -> Option<usize> {
        Some(self.netlist.net_of[self.terminal(part, pin)?])
    }

    /// The [nets](Self::net) of the chip's boot pin and of its EN.
    pub fn boot_and_enable_nets(&self) -> [usize; 2] {
        [self.chip.spec().pads.straps.boot_pad, ENABLE].map(|it| self.netlist.net_of[it])
    }

    pub(crate) fn terminal(&self, part: &str, pin: &str) -> Option<usize> {
        let index = self.parts.iter().position(|info| info.id == part)?;
        self.signal(index, pin)?
    }

    /// `Some(None)` for a pin that leads nowhere.
    fn signal(&self, part: usize, pin: &str) -> Option<Option<usize>> {
        let named = |wanted| self.signals[part].iter().find(|(name, _)| name == wanted);
        // A board's `3.3V` is a slip, and no leg of GPIO3.
        let is_gpio =
            self.parts[part].role == Role::Board && signal_name(pin).parse::<u8>().is_ok();
        let leg_of = || named(signal_name(pin)).filter(|_| !is_gpio);
        Some(named(pin).or_else(leg_of)?.1)
    }
}

/// `GND.2` and `1.l` are further legs of `GND` and `1`.
fn signal_name(pin: &str) -> &str {
    pin.split_once('.').map_or(pin, |(signal, _)| signal)
}
