//! Builds the parts that a diagram lists, and joins their pins into nets.

use std::collections::HashMap;
use std::ops::Range;

use super::boards::{BOARDS, BoardType, is_other_board};
use super::file::{End, File, PartEntry};
use super::settings::Settings;
use super::spelling::advice;
use super::{Diagram, DiagramIssue, PartInfo, access_points, signal_name};
use crate::chips::Chip;
use crate::circuit::{GROUND, MAX_PADS, Mounted, Netlist, Part, Role, SUPPLY, group};
use crate::parts::{CustomPart, CustomParts, PartType, types};

const SERIAL_MONITOR: &str = "$serialMonitor";
const BREADBOARD: &str = "wokwi-breadboard";
const JUNCTION: &str = "wokwi-junction";
const DECORATIONS: [&str; 2] = ["wokwi-text", "wokwi-logo"];

pub struct Builder {
    pub diagram: Diagram,
    pub by_id: HashMap<String, usize>,
    pub wires: Vec<[usize; 2]>,
    /// The serial monitor's pin at the end of a wire, the terminal at its other end, and the place.
    pub monitor_ends: Vec<(String, usize, Range<usize>)>,
    /// By terminal.
    names: Vec<String>,
}

pub fn build(
    file: &File,
    board: Option<(&PartEntry, &BoardType)>,
    custom: &CustomParts,
) -> Result<Diagram, DiagramIssue> {
    let placeholder = PartEntry::default();
    let (entry, board_type) = board.unwrap_or((&placeholder, &BOARDS[0]));
    let settings = Settings::read(&entry.attributes(), board_type)
        .map_err(|reason| DiagramIssue::new(reason, entry.span.clone()))?;
    let mut builder = Builder::new(board_type.chip, settings);
    for entry in &file.parts {
        builder.add_part(entry, board.map(|(_, board_type)| board_type), custom)?;
    }
    file.wires.iter().for_each(|ends| builder.wire(ends));
    if board.is_some() {
        builder.check_polarity(&file.parts);
        builder.supply(&file.parts, entry);
        builder.attach_monitor();
        builder.fit(entry, board_type)?;
    }
    builder.diagram.netlist.net_of = builder.nets();
    builder.diagram.netlist.names = builder.names.into();
    Ok(builder.diagram)
}

/// `12t.c` in a strip, or `bn.7` on a rail.
fn is_hole(pin: &str) -> bool {
    let number = |text: &str, last| text.parse().is_ok_and(|n: u8| (1..=last).contains(&n));
    match pin.split_once('.') {
        Some(("tp" | "tn" | "bp" | "bn", hole)) => number(hole, 50),
        Some((strip, row)) => {
            let is_strip = strip
                .strip_suffix(['t', 'b'])
                .is_some_and(|n| number(n, 63));
            is_strip && matches!(row.as_bytes(), [b'a'..=b'j'])
        }
        None => false,
    }
}

impl Builder {
    fn new(chip: Chip, settings: Settings) -> Self {
        let mut names: Vec<_> = (0..MAX_PADS).map(|pad| format!("GPIO{pad}")).collect();
        names.extend(["GND", "3V3", "EN"].map(String::from));
        let diagram = Diagram {
            chip,
            parts: Vec::new(),
            warnings: Vec::new(),
            signals: Vec::new(),
            netlist: Netlist {
                pads: chip.spec().pads.count,
                ..Netlist::default()
            },
            hosts: settings.hosts,
            hosts_in_wokwi: settings.hosts_in_wokwi,
            strictness: Default::default(),
            monitor_pads: [None; 2],
            mac: settings.mac,
            flash_size: settings.flash_size,
            psram: settings.psram,
            access_points: Vec::new(),
        };
        Self {
            diagram,
            by_id: HashMap::new(),
            wires: Vec::new(),
            monitor_ends: Vec::new(),
            names,
        }
    }

    pub fn warn(&mut self, message: String, span: &Range<usize>, help: String) {
        self.diagram
            .warnings
            .push(DiagramIssue::new(message, span.clone()).help(help));
    }

    /// Each terminal's net, as wired so far.
    pub fn nets(&self) -> Vec<usize> {
        group(self.names.len(), self.wires.iter().copied())
    }

    fn new_terminal(&mut self, part: &str, signal: &str) -> usize {
        self.names.push(format!("{part}:{signal}"));
        self.names.len() - 1
    }

    fn add_part(
        &mut self,
        entry: &PartEntry,
        board: Option<&BoardType>,
        custom: &CustomParts,
    ) -> Result<(), DiagramIssue> {
        let PartEntry { id, kind, span, .. } = entry;
        if self.by_id.contains_key(id) {
            let help = "this one is left out; give it an id of its own".to_owned();
            self.warn(format!("there is already a part called `{id}`"), span, help);
            return Ok(());
        }
        let custom_name = kind.strip_prefix(CustomPart::PREFIX);
        if let Some(own) = custom_name.and_then(|name| custom.get(name)) {
            let pins = own.pins();
            return self.place(entry, own.build(&entry.attributes()), &pins, &pins, false);
        }
        if let Some(part_type) = entry.part_type() {
            return self.mount(entry, &part_type, false);
        }
        self.by_id.insert(id.clone(), self.diagram.parts.len());
        let (role, signals) = match (kind.as_str(), board) {
            (_, Some(board)) if kind == board.name => (Role::Board, board.pins()),
            (_, None) if is_other_board(kind) => (Role::Unsupported, Vec::new()),
            (access_points::TYPE, _) => {
                let added =
                    access_points::read(id, &entry.attributes(), &self.diagram.access_points);
                let blame = |reason| DiagramIssue::new(format!("`{id}`: {reason}"), span.clone());
                self.diagram.access_points.push(added.map_err(blame)?);
                (Role::Other, Vec::new())
            }
            ("wokwi-gnd", _) => (Role::Other, vec![("GND".to_owned(), Some(GROUND))]),
            ("wokwi-vcc", _) => (Role::Other, vec![("VCC".to_owned(), Some(SUPPLY))]),
            (JUNCTION, _) => (
                Role::Other,
                vec![("J".to_owned(), Some(self.new_terminal(id, "J")))],
            ),
            _ if DECORATIONS.contains(&&**kind) || kind.starts_with(BREADBOARD) => {
                (Role::Other, Vec::new())
            }
            _ => {
                let known = types().flat_map(|known| known.names).copied();
                let help = match custom_name {
                    Some(name) => format!(
                        "its pins are left open; wokwi.toml has no `{name}` in a [[chip]] or in [shakedown.parts]"
                    ),
                    None => advice(kind, "the simulated parts", known),
                };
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
            on_board: false,
            is_custom_chip: false,
            drawing: entry.drawing(),
            quarter_turns: entry.attributes().quarter_turns(),
            limits: Vec::new(),
        });
        self.diagram.signals.push(signals);
        Ok(())
    }

    pub fn mount(
        &mut self,
        entry: &PartEntry,
        part_type: &PartType,
        on_board: bool,
    ) -> Result<(), DiagramIssue> {
        let mut signals: Vec<_> = part_type.pins.iter().map(|pin| signal_name(pin)).collect();
        signals.dedup();
        let part = (part_type.build)(&entry.attributes());
        self.place(entry, part, part_type.pins, &signals, on_board)
    }

    fn place(
        &mut self,
        entry: &PartEntry,
        part: Result<Box<dyn Part>, String>,
        pins: &[&str],
        signals: &[&str],
        on_board: bool,
    ) -> Result<(), DiagramIssue> {
        let id = entry.id.clone();
        self.by_id.insert(id.clone(), self.diagram.parts.len());
        let part = part
            .map_err(|reason| DiagramIssue::new(format!("`{id}`: {reason}"), entry.span.clone()))?;
        let terminals = self.names.len()..self.names.len() + signals.len();
        let terminal = |signal: &str| (signal.to_owned(), Some(self.new_terminal(&id, signal)));
        let signals = signals.iter().copied().map(terminal).collect();
        self.diagram.signals.push(signals);
        self.diagram.parts.push(PartInfo {
            id: id.clone(),
            kind: entry.kind.clone(),
            role: part.role(),
            pins: pins.iter().map(|&pin| pin.to_owned()).collect(),
            controls: part
                .controls()
                .into_iter()
                .map(|control| control.name)
                .collect(),
            on_board,
            is_custom_chip: part.is_custom_chip(),
            drawing: entry.drawing(),
            quarter_turns: entry.attributes().quarter_turns(),
            limits: part.controls(),
        });
        self.diagram.netlist.parts.push(Mounted {
            id,
            part,
            terminals,
        });
        Ok(())
    }

    fn wire(&mut self, ends: &[End; 2]) {
        match (ends.each_ref().map(|end| self.terminal(end)), ends) {
            ([Some(from), Some(to)], _) => self.wires.push([from, to]),
            ([Some(terminal), None], [_, end]) | ([None, Some(terminal)], [end, _])
                if end.part == SERIAL_MONITOR =>
            {
                (self.monitor_ends).push((end.pin.clone(), terminal, end.span.clone()));
            }
            _ => {}
        }
    }

    fn terminal(&mut self, End { part, pin, span }: &End) -> Option<usize> {
        let Some(&index) = self.by_id.get(part) else {
            if part != SERIAL_MONITOR {
                let ids = self.diagram.parts.iter().map(|info| info.id.as_str());
                let help = advice(part, "the parts", ids);
                self.warn(format!("there is no part called `{part}`"), span, help);
            }
            return None;
        };
        let info = &mut self.diagram.parts[index];
        let is_breadboard = info.kind.starts_with(BREADBOARD);
        let takes_any = info.role == Role::Unsupported || is_breadboard && is_hole(pin);
        if takes_any && !info.pins.contains(pin) {
            info.pins.push(pin.clone());
        }
        match self.diagram.signal(index, pin) {
            Some(terminal) if takes_any || !is_breadboard => terminal,
            // Wires still meet at a breadboard's strip, or at a pin of a part that does nothing.
            _ if takes_any => {
                let signal = signal_name(pin);
                let terminal = self.new_terminal(part, signal);
                self.diagram.signals[index].push((signal.to_owned(), Some(terminal)));
                Some(terminal)
            }
            _ => {
                let pins = self.diagram.parts[index].pins.iter();
                let help = match is_breadboard {
                    true => "its holes are named like `12t.c`, and on the rails `bn.7`".to_owned(),
                    false => advice(pin, "its pins", pins.map(String::as_str)),
                };
                self.warn(format!("`{part}` has no pin `{pin}`"), span, help);
                None
            }
        }
    }
}
