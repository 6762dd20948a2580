//! The step that allows a crash.

use super::{Action, Context, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Nothing, Words};
use crate::input::yaml::Node;
use crate::testbed::{Kind, Reset};

pub const EXPECT_RESET: StepType = StepType::new(
    Key(
        "expect-reset",
        Either(&[
            Words(&[
                "panic",
                "exception",
                "watchdog",
                "boot-loop",
                "brown-out",
                "any",
                "true",
            ]),
            Nothing,
            Keys(&[]),
        ]),
        "Waits for a crash that is meant, and allows it during the step before.",
    ),
    Kind::Reset,
    expect,
);

fn expect(node: &Node, _: &mut Context) -> Result<Action> {
    let reset = match node.is_blank() || node.entries().is_ok_and(<[_]>::is_empty) {
        true => Reset::Any,
        false => node.choice(&[
            ("panic", Reset::Panic),
            ("exception", Reset::Exception),
            ("watchdog", Reset::Watchdog),
            ("boot-loop", Reset::BootLoop),
            ("brown-out", Reset::BrownOut),
            ("any", Reset::Any),
            ("true", Reset::Any),
        ])?,
    };
    action(move |board, _| Ok(board.operation.wait_for_reset(reset)?))
}
