//! The commands that move a part or look at one. None lets time pass.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::protocol::Params;
use super::refuse;
use crate::devices::{self, Role};
use crate::diagnostics::Outcome;
use crate::testbed::parts::{self, ANY, DISPLAY};
use crate::testbed::{Board, Operation, Testbed};

const SIMULATED: &str = "this needs a simulated board";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pin {
    part: String,
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Touch {
    Press,
    Move,
    Release,
}

impl Pin {
    pub fn named(params: &mut Params, testbed: &mut Testbed) -> Outcome<Self> {
        let part: String = params.require("part")?;
        let name = match params.require("pin")? {
            Json::String(name) => name,
            number => number.to_string(),
        };
        let info = parts::find(testbed.boards[0].parts(), &part, ANY)?;
        parts::check_member(info, "pin", &name, &info.pins)?;
        let pin = Self { part, name };
        pin.is_high(testbed).map(|_| pin)
    }

    /// A pin that floats reads as low, to Wokwi as to the chip.
    pub fn is_high(&self, testbed: &mut Testbed) -> Outcome<bool> {
        Ok(testbed.rig.device(0).pin(&self.part, &self.name)? == Some(true))
    }

    pub fn state(&self, is_high: bool) -> Json {
        json!({ "part": self.part, "pin": self.name, "value": is_high })
    }
}

pub fn read_pin(params: &mut Params, operation: Operation) -> Outcome<Json> {
    let pin = Pin::named(params, operation.testbed)?;
    Ok(pin.state(pin.is_high(operation.testbed)?))
}

pub fn list_pins(_: &mut Params, operation: Operation) -> Outcome<Json> {
    let diagram = &operation.testbed.boards[0].hardware.diagram;
    let boards = diagram.parts().iter().filter(|it| it.role == Role::Board);
    let pins = boards.flat_map(|board| {
        let pins = (board.pins.iter()).filter(|pin| diagram.has_pin(&board.id, pin));
        pins.map(|pin| format!("{}:{pin}", board.id))
    });
    Ok(json!({ "pins": Vec::from_iter(pins) }))
}

pub fn set_control(params: &mut Params, operation: Operation) -> Outcome<Json> {
    let (part, control): (String, String) = (params.require("part")?, params.require("control")?);
    Board::new(operation).set_control(&part, &control, params.require("value")?)?;
    Ok(json!({}))
}

pub fn touch(params: &mut Params, operation: Operation) -> Outcome<Json> {
    let (part, mut board): (String, _) = (params.require("part")?, Board::new(operation));
    let (event, hold) = (params.require("event")?, params.time("releaseAfter")?);
    let mut point = || Outcome::Ok((params.require("x")?, params.require("y")?));
    match (event, hold) {
        (Touch::Press, Some(hold)) => board.touch(&part, point()?, hold),
        (Touch::Press, None) => board.touch_press(&part, point()?),
        (Touch::Move, _) => board.touch_move(&part, point()?),
        (Touch::Release, _) => board.touch_release(&part),
    }?;
    Ok(json!({}))
}

/// Upright, as Wokwi has it, however the display is mounted.
pub fn read_framebuffer(params: &mut Params, mut operation: Operation) -> Outcome<Json> {
    let part: String = params.require("id")?;
    parts::find(operation.testbed.boards[0].parts(), &part, DISPLAY)?;
    let board = operation.simulated(SIMULATED)?;
    let screen = (board.framebuffer(&part)).map_or_else(|| board.screen(&part), Ok)?;
    Ok(json!({ "png": BASE64_STANDARD.encode(devices::picture(screen).to_png()) }))
}

pub fn read_vcd(_: &mut Params, mut operation: Operation) -> Outcome<Json> {
    let mut all = operation.testbed.boards[0].parts().iter();
    let Some(analyzer) = all.find(|part| part.kind == "wokwi-logic-analyzer") else {
        return refuse("the diagram has no logic analyzer");
    };
    let channels = analyzer
        .pins
        .iter()
        .filter(|it| it.starts_with('D'))
        .count();
    let vcd = operation.simulated(SIMULATED)?.recording();
    let vcd = vcd.unwrap_or_default();
    // A last time without changes only says how long the recording went on.
    let changes = vcd.lines().zip(vcd.lines().skip(1));
    let samples = changes.filter(|(line, _)| line.starts_with('#')).count();
    Ok(json!({ "vcd": vcd, "channelCount": channels, "sampleCount": samples }))
}
