//! Builds the parts that a diagram lists, and joins their pins into nets.

use std::collections::HashMap;

use super::boards::{self, BOARDS, BoardType};
use super::file::{End, File, PartEntry};
use super::{Diagram, DiagramIssue, PartInfo, access_points, signal_name};
use crate::chip::{PADS, Port};
use crate::circuit::{GROUND, Mounted, SUPPLY, group};
use crate::parts::{Attributes, PartType, Role, TYPES};

/// Wokwi's default.
const MAC: [u8; 6] = [0x24, 0x0a, 0xc4, 0x00, 0x01, 0x10];
/// The console is always attached, so wires to this change nothing.
const SERIAL_MONITOR: &str = "$serialMonitor";
const BREADBOARD: &str = "wokwi-breadboard";
const ALIKE: f64 = 0.85;

struct Builder {
    diagram: Diagram,
    by_id: HashMap<String, usize>,
    /// By terminal.
    names: Vec<String>,
}

pub fn build(file: &File) -> Result<Diagram, DiagramIssue> {
    let (board, board_type) = find_board(file)?;
    let mut builder = Builder::new(board, board_type)?;
    for entry in &file.parts {
        builder.add_part(entry, board_type)?;
    }
    let wires: Vec<_> = file
        .wires
        .iter()
        .filter_map(|ends| builder.wire(ends))
        .collect();
    builder.diagram.netlist.net_of = group(builder.names.len(), wires);
    builder.check_power(file, board);
    builder.diagram.netlist.names = builder.names.into();
    Ok(builder.diagram)
}

fn find_board(file: &File) -> Result<(&PartEntry, &'static BoardType), DiagramIssue> {
    let known = |entry: &PartEntry| BOARDS.iter().find(|board| board.name == entry.kind);
    let mut found = file
        .parts
        .iter()
        .filter_map(|entry| Some((entry, known(entry)?)));
    let other = file
        .parts
        .iter()
        .find(|entry| boards::is_other_board(&entry.kind));
    let issue = match (found.next(), found.next(), other) {
        (Some(board), None, _) => return Ok(board),
        (_, Some((second, _)), _) => {
            let issue = DiagramIssue::new("a diagram has one board", second.span.clone());
            return Err(issue.help("give a scenario several boards with `boards`"));
        }
        (_, _, Some(entry)) => {
            let message = format!(
                "`{}` is not one of the ESP32-C3 boards that can be simulated",
                entry.kind
            );
            DiagramIssue::new(message, entry.span.clone())
        }
        _ => DiagramIssue::new("the diagram has no ESP32-C3 board", 0..0),
    };
    let names: Vec<_> = BOARDS.iter().map(|board| board.name).collect();
    Err(issue.help(format!("the boards are {}", names.join(", "))))
}

fn attributes(entry: &PartEntry) -> Attributes<'_> {
    Attributes {
        values: &entry.attrs,
        degrees: entry.rotate,
    }
}

pub fn parse_mac(text: &str) -> Option<[u8; 6]> {
    let bytes = text
        .split(':')
        .map(|byte| u8::from_str_radix(byte, 16).ok());
    bytes.collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The likely spelling if there is one, or else the whole choice.
fn advice<'a>(wrong: &str, what: &str, choices: impl Iterator<Item = &'a str>) -> String {
    let choices: Vec<_> = choices.collect();
    let likeness = |choice: &str| {
        let plain = |text: &str| text.to_lowercase().replace("wokwi-", "").replace('/', "");
        strsim::jaro_winkler(&plain(wrong), &plain(choice))
    };
    match choices
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        Some(best) if likeness(best) >= ALIKE => format!("did you mean `{best}`?"),
        _ => format!("{what} are {}", choices.join(", ")),
    }
}

impl Builder {
    fn new(board: &PartEntry, board_type: &BoardType) -> Result<Self, DiagramIssue> {
        let attributes = attributes(board);
        let on_usb = attributes
            .text("serialInterface")
            .map(|name| name == "USB_SERIAL_JTAG");
        let mac = attributes
            .text("macAddress")
            .map_or(Some(MAC), |text| parse_mac(&text));
        let mac = mac.ok_or_else(|| {
            DiagramIssue::new(
                "`macAddress` looks like \"24:0a:c4:00:01:10\"",
                board.span.clone(),
            )
        })?;
        let mut names: Vec<_> = (0..PADS).map(|pad| format!("GPIO{pad}")).collect();
        names.extend(["GND".to_owned(), "3V3".to_owned()]);
        let diagram = Diagram {
            parts: Vec::new(),
            warnings: Vec::new(),
            signals: Vec::new(),
            netlist: Default::default(),
            hosts: if on_usb.unwrap_or(board_type.native_usb) {
                &[Port::Usb]
            } else {
                &[Port::Uart0]
            },
            only_port: None,
            mac,
            access_points: Vec::new(),
        };
        Ok(Self {
            diagram,
            by_id: HashMap::new(),
            names,
        })
    }

    fn warn(&mut self, message: String, span: &std::ops::Range<usize>, help: String) {
        self.diagram
            .warnings
            .push(DiagramIssue::new(message, span.clone()).help(help));
    }

    fn new_terminal(&mut self, part: &str, signal: &str) -> usize {
        self.names.push(format!("{part}:{signal}"));
        self.names.len() - 1
    }

    fn add_part(&mut self, entry: &PartEntry, board: &BoardType) -> Result<(), DiagramIssue> {
        let PartEntry { id, kind, span, .. } = entry;
        if self.by_id.contains_key(id) {
            let help = "this one is left out; give it an id of its own".to_owned();
            self.warn(format!("there is already a part called `{id}`"), span, help);
            return Ok(());
        }
        self.by_id.insert(id.clone(), self.diagram.parts.len());
        if let Some(part_type) = TYPES
            .iter()
            .find(|known| known.names.contains(&kind.as_str()))
        {
            return self.mount(entry, part_type);
        }
        let (role, signals) = match kind.as_str() {
            _ if kind == board.name => (Role::Board, board.pins().collect()),
            access_points::TYPE => {
                let added = access_points::read(&attributes(entry), &self.diagram.access_points);
                let blame = |reason| DiagramIssue::new(format!("`{id}`: {reason}"), span.clone());
                self.diagram.access_points.push(added.map_err(blame)?);
                (Role::Other, Vec::new())
            }
            "wokwi-gnd" => (Role::Other, vec![("GND".to_owned(), Some(GROUND))]),
            "wokwi-vcc" => (Role::Other, vec![("VCC".to_owned(), Some(SUPPLY))]),
            _ if kind == "wokwi-text" || kind.starts_with(BREADBOARD) => (Role::Other, Vec::new()),
            _ => {
                let known = TYPES.iter().flat_map(|known| known.names).copied();
                let help = advice(kind, "the simulated parts", known);
                self.warn(
                    format!("`{id}` is a `{kind}`, which is not simulated"),
                    span,
                    help,
                );
                (Role::Unsupported, Vec::new())
            }
        };
        let simulated = signals.iter().filter(|(_, terminal)| terminal.is_some());
        let pins = simulated.map(|(name, _)| name.clone()).collect();
        self.diagram.parts.push(PartInfo {
            id: id.clone(),
            kind: kind.clone(),
            role,
            pins,
            controls: Vec::new(),
            limits: Vec::new(),
        });
        self.diagram.signals.push(signals);
        Ok(())
    }

    fn mount(&mut self, entry: &PartEntry, part_type: &PartType) -> Result<(), DiagramIssue> {
        let id = entry.id.clone();
        let part = (part_type.build)(&attributes(entry))
            .map_err(|reason| DiagramIssue::new(format!("`{id}`: {reason}"), entry.span.clone()))?;
        let mut signals: Vec<_> = part_type.pins.iter().map(|pin| signal_name(pin)).collect();
        signals.dedup();
        let terminals = self.names.len()..self.names.len() + signals.len();
        let terminal = |signal: &str| (signal.to_owned(), Some(self.new_terminal(&id, signal)));
        let signals = signals.into_iter().map(terminal).collect();
        self.diagram.signals.push(signals);
        self.diagram.parts.push(PartInfo {
            id: id.clone(),
            kind: entry.kind.clone(),
            role: part.role(),
            pins: part_type.pins.iter().map(|&pin| pin.to_owned()).collect(),
            controls: part
                .controls()
                .into_iter()
                .map(|control| control.name)
                .collect(),
            limits: part.controls(),
        });
        self.diagram.netlist.parts.push(Mounted {
            id,
            part,
            terminals,
        });
        Ok(())
    }

    fn wire(&mut self, ends: &[End; 2]) -> Option<[usize; 2]> {
        let [from, to] = ends.each_ref().map(|end| self.terminal(end));
        Some([from?, to?])
    }

    fn terminal(&mut self, End { part, pin, span }: &End) -> Option<usize> {
        let Some(&index) = self.by_id.get(part) else {
            if part != SERIAL_MONITOR {
                let help = advice(
                    part,
                    "the parts",
                    self.diagram.parts.iter().map(|info| info.id.as_str()),
                );
                self.warn(format!("there is no part called `{part}`"), span, help);
            }
            return None;
        };
        let (info, signal) = (&self.diagram.parts[index], signal_name(pin));
        match self.diagram.signals[index]
            .iter()
            .find(|(name, _)| name == signal)
        {
            Some(&(_, Some(terminal))) => return Some(terminal),
            Some(_) => {
                let help = "this wire does nothing".to_owned();
                self.warn(
                    format!("pin `{pin}` of `{part}` is not simulated"),
                    span,
                    help,
                );
            }
            // Wires still meet at a breadboard's strip, or at a pin of a part that does nothing.
            None if info.role == Role::Unsupported || info.kind.starts_with(BREADBOARD) => {
                let terminal = self.new_terminal(part, signal);
                self.diagram.signals[index].push((signal.to_owned(), Some(terminal)));
                return Some(terminal);
            }
            None => {
                let help = advice(pin, "its pins", info.pins.iter().map(String::as_str));
                self.warn(format!("`{part}` has no pin `{pin}`"), span, help);
            }
        }
        None
    }

    fn check_power(&mut self, file: &File, board: &PartEntry) {
        let net_of = self.diagram.netlist.net_of.clone();
        if net_of[GROUND] == net_of[SUPPLY] {
            let help = "no part gets any power".to_owned();
            self.warn(
                "the supply is wired straight to ground".to_owned(),
                &board.span,
                help,
            );
        }
        let mut sizes = vec![0; net_of.len()];
        net_of.iter().for_each(|&net| sizes[net] += 1);
        for entry in &file.parts {
            let part_type = TYPES
                .iter()
                .find(|known| known.names.contains(&entry.kind.as_str()));
            for pin in part_type.map_or(&[][..], |known| known.power_pins) {
                if self
                    .diagram
                    .terminal(&entry.id, pin)
                    .is_some_and(|terminal| sizes[net_of[terminal]] == 1)
                {
                    let help = "as on a desk, the part does nothing without power".to_owned();
                    self.warn(
                        format!("pin `{pin}` of `{}` is not wired", entry.id),
                        &entry.span,
                        help,
                    );
                }
            }
        }
    }
}
