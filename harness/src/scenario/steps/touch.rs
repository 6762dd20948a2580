//! A finger on a touch screen.

use super::context::PART_ID;
use super::{Action, Context, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Shape::{Number, Open, Words};
use crate::input::schema::{Key, Shape};
use crate::input::yaml::{Node, Saved, Template};
use crate::testbed;
use crate::testbed::parts::ANY;
use crate::testbed::{Board, DEFAULT_HOLD, Kind};

pub const TOUCH: StepType = StepType::new(
    Key("touch", Open(TAP_KEYS), "Taps a touch screen."),
    Kind::Input,
    tap,
)
.also_in_wokwi();
pub const TOUCH_PRESS: StepType = StepType::new(
    Key(
        "touch-press",
        Open(POINT_KEYS),
        "Puts a finger on a touch screen.",
    ),
    Kind::Input,
    press,
)
.also_in_wokwi();
pub const TOUCH_MOVE: StepType = StepType::new(
    Key("touch-move", Open(POINT_KEYS), "Moves the finger."),
    Kind::Input,
    slide,
)
.also_in_wokwi();
pub const TOUCH_RELEASE: StepType = StepType::new(
    Key("touch-release", Open(&[PART_ID]), "Lifts the finger."),
    Kind::Input,
    release,
)
.also_in_wokwi();

const X: Key = Key("x", Number, "As the touch controller counts.");
const Y: Key = Key("y", Number, "As the touch controller counts.");
const TEXT: Key = Key(
    "text",
    Shape::Text,
    "A text on the screen, in place of `x` and `y`.",
);
const POINT_KEYS: &[Key] = &[PART_ID, X, Y, TEXT];
const TAP_KEYS: &[Key] = &[
    PART_ID,
    X,
    Y,
    TEXT,
    Key("duration", Shape::Duration, "Default: 50ms."),
    Key(
        "wait",
        Words(&["true", "false"]),
        "Whether to wait until the finger lifts.",
    ),
];

fn touch_screen(node: &Node, keys: &[Key], context: &mut Context) -> Result<String> {
    context.tolerate(node, keys)?;
    let id = node.require("part-id")?;
    let part = context.part(id, ANY)?;
    id.place(testbed::check_touch_screen(part))?;
    Ok(part.id.clone())
}

/// Where a finger goes.
enum Aim {
    Point(f64, f64),
    Text(Template),
}

impl Aim {
    fn read(node: &Node, context: &Context) -> Result<Self> {
        let coordinate = |key| {
            let value = node.require(key)?;
            let number = Some(value.number::<f64>("a number")?).filter(|n| n.is_finite());
            number.ok_or_else(|| value.mismatch("a number"))
        };
        let Some(text) = node.get(TEXT.name()) else {
            return Ok(Self::Point(coordinate("x")?, coordinate("y")?));
        };
        if let Some(coordinate) = node.get("x").or(node.get("y")) {
            return Err(coordinate.error("give either `text`, or `x` and `y`"));
        }
        if let Ok(plain) = text.text() {
            text.place(testbed::check_visible(&plain))?;
        }
        context.project.fonts.expect();
        context.free_text(text).map(Self::Text)
    }

    fn point(&self, board: &mut Board, part: &str, saved: &Saved) -> testbed::Result<(f64, f64)> {
        match self {
            Self::Point(x, y) => Ok((*x, *y)),
            Self::Text(text) => board.find_text(part, &text.render(saved)),
        }
    }
}

fn tap(node: &Node, context: &mut Context) -> Result<Action> {
    let (part, aim) = (
        touch_screen(node, TAP_KEYS, context)?,
        Aim::read(node, context)?,
    );
    let duration = (node.optional("duration", Node::duration)?).unwrap_or(DEFAULT_HOLD);
    let waits = node.optional("wait", |it| it.choice(&[("true", true), ("false", false)]))?;
    action(move |board, saved| {
        let (x, y) = aim.point(board, &part, saved)?;
        board
            .operation
            .remark(&format!("touch {part} at ({x}, {y})"));
        board.touch(&part, (x, y), duration)?;
        match waits {
            Some(true) => Ok(board.operation.pass(duration)?),
            _ => Ok(()),
        }
    })
}

fn press(node: &Node, context: &mut Context) -> Result<Action> {
    let (part, aim) = (
        touch_screen(node, POINT_KEYS, context)?,
        Aim::read(node, context)?,
    );
    action(move |board, saved| {
        let (x, y) = aim.point(board, &part, saved)?;
        board
            .operation
            .remark(&format!("touch-press {part} at ({x}, {y})"));
        board.touch_press(&part, (x, y))
    })
}

fn slide(node: &Node, context: &mut Context) -> Result<Action> {
    let (part, aim) = (
        touch_screen(node, POINT_KEYS, context)?,
        Aim::read(node, context)?,
    );
    action(move |board, saved| {
        let (x, y) = aim.point(board, &part, saved)?;
        board
            .operation
            .remark(&format!("touch-move {part} to ({x}, {y})"));
        board.touch_move(&part, (x, y))
    })
}

fn release(node: &Node, context: &mut Context) -> Result<Action> {
    let part = touch_screen(node, &[PART_ID], context)?;
    action(move |board, _| {
        board.operation.remark(&format!("touch-release {part}"));
        board.touch_release(&part)
    })
}
