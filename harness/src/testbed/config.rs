//! What a testbed is made of: its boards, and the wires between them.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use shakedown_sim::WireEnd;

use crate::devices::{PartInfo, Role, Symbols, probe};
use crate::diagnostics::{Diagnostic, Result, Span};
use crate::project::Hardware;

#[derive(Clone)]
pub struct BoardConfig {
    pub name: String,
    pub hardware: Hardware,
    pub settings: Option<Settings>,
    pub on: Option<On>,
}

impl BoardConfig {
    /// Of the only board, where none is named.
    pub const DEFAULT_NAME: &str = "board";

    pub fn only(hardware: Hardware) -> Self {
        Self {
            name: Self::DEFAULT_NAME.to_owned(),
            hardware,
            settings: None,
            on: None,
        }
    }

    pub fn parts(&self) -> &[PartInfo] {
        self.hardware.diagram.parts()
    }
}

/// What a board must be, whatever the other boards are.
#[derive(Clone, Copy, PartialEq)]
pub enum On {
    Sim,
    Serial,
}

/// What the firmware is handed through its probe, before anything else.
#[derive(Clone)]
pub struct Settings {
    /// Where they were written.
    pub span: Option<Span>,
    pub pairs: BTreeMap<String, String>,
    /// The probe's message, ready to send.
    pub(super) frame: Vec<u8>,
}

impl Settings {
    pub fn new(pairs: BTreeMap<String, String>, span: Option<Span>) -> Result<Self> {
        let refusal = |why: String| span.iter().fold(Diagnostic::new(why), Diagnostic::at);
        let frame = probe::settings_frame(&pairs).map_err(|error| refusal(error.to_string()))?;
        Ok(Self { span, pairs, frame })
    }
}

#[derive(Clone, Copy)]
pub struct Topology<'a> {
    pub boards: &'a [BoardConfig],
    pub wires: &'a [[WireEnd; 2]],
    /// Where the Wi-Fi frames are written.
    pub capture: Option<&'a Path>,
    /// The date at power-on, since 1970, unless it is the project's.
    pub start_time: Option<Duration>,
}

impl<'a> Topology<'a> {
    pub fn of(boards: &'a [BoardConfig]) -> Self {
        Self {
            boards,
            wires: &[],
            capture: None,
            start_time: None,
        }
    }

    pub fn symbols(&self) -> Vec<Symbols> {
        Vec::from_iter(self.boards.iter().map(|board| board.hardware.symbols()))
    }
}

pub(super) fn index_of(boards: &[BoardConfig], name: &str) -> Result<usize> {
    let index = boards.iter().position(|board| board.name == name);
    index.ok_or_else(|| {
        let names = Vec::from_iter(boards.iter().map(|board| &board.name));
        Diagnostic::new(format!("there is no board called `{name}`")).suggest(name, &names)
    })
}

pub fn wire(ends: [WireEnd; 2]) -> Result<[WireEnd; 2]> {
    if ends[0].board == ends[1].board {
        let error = Diagnostic::new("both ends of this wire are on one board");
        return Err(error.help("draw it in that board's diagram"));
    }
    Ok(ends)
}

/// From `board:pin`, or `board:part:pin`.
pub fn wire_end(text: &str, boards: &[BoardConfig]) -> Result<WireEnd> {
    let shape = || format!("expected `board:pin`, or `board:part:pin`, found `{text}`");
    let (name, rest) = (text.split_once(':')).ok_or_else(|| Diagnostic::new(shape()))?;
    let board = index_of(boards, name)?;
    let diagram = &boards[board].hardware.diagram;
    let (id, pin) = (rest.split_once(':')).map_or((None, rest), |(id, pin)| (Some(id), pin));
    let mut parts = diagram.parts().iter();
    let Some(part) = parts.find(|part| id.map_or(part.role == Role::Board, |id| part.id == id))
    else {
        let id = id.unwrap_or_default();
        let known = Vec::from_iter(diagram.parts().iter().map(|part| &part.id));
        let error = Diagnostic::new(format!("`{name}` has no part called `{id}`"));
        return Err(error.suggest(id, &known));
    };
    if !diagram.has_pin(&part.id, pin) {
        let message = format!("`{}` of `{name}` has no simulated pin `{pin}`", part.id);
        return Err(Diagnostic::new(message).suggest(pin, &part.pins));
    }
    let (part, pin) = (part.id.clone(), pin.to_owned());
    Ok(WireEnd { board, part, pin })
}
