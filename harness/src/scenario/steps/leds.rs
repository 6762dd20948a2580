//! LEDs: whether they are lit, and in which colour.

use super::context::PART;
use super::outputs::{STATES, SWITCH};
use super::pixels::{COLOR, read_color};
use super::{Action, Context, Need, StepType, action};
use crate::devices::PartInfo;
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Count, Either, Keys, Named, Several, Text};
use crate::input::yaml::Node;
use crate::testbed::parts::LED;
use crate::testbed::{Kind, LedCheck, LedState};

pub const EXPECT_LED: StepType = StepType::new(
    Key(
        "expect-led",
        Several(&Either(&[Text, Keys(LED_KEYS), Named(&SWITCH)])),
        "An LED is lit, dark, or of a colour.",
    ),
    Kind::Expect,
    expect,
)
.needs(Need::ButtonsAndLeds);

#[rustfmt::skip]
const LED_KEYS: &[Key] = &[
    PART,
    Key("index", Several(&Count), "Which of the part's LEDs, from 0."),
    Key("on", SWITCH, "Whether it is lit."),
    Key("color", Text, COLOR),
    Key("within", Count, "How far red, green and blue may each be off."),
];

fn read_state(item: &Node) -> Result<LedState> {
    match (item.get("color"), item.get("on"), item.get("within")) {
        (Some(_), Some(on), _) => Err(on.error("give `color` or `on`, not both")),
        (None, _, Some(within)) => Err(within.error("`within` goes with `color`")),
        (Some(color), _, None) => Ok(LedState::Color(read_color(color)?, 0)),
        (Some(color), _, Some(within)) => {
            within.place(LedState::Color(read_color(color)?, within.count()?).check())
        }
        (None, on, _) => Ok(on.map_or(Ok(true), |on| on.choice(&STATES))?.into()),
    }
}

fn read_check(item: &Node, part: &PartInfo) -> Result<LedCheck> {
    let state = read_state(item)?;
    if let Some(key) = item.get("index").or(item.get("color")) {
        key.place(LedCheck::count(part))?;
    }
    let index = |node: &Node| node.place(LedCheck::index(part, node.count()? as usize));
    Ok(LedCheck {
        part: part.id.clone(),
        indices: item.optional("index", |list| {
            list.some_items()?.iter().map(index).collect()
        })?,
        state,
    })
}

fn expect(node: &Node, context: &mut Context) -> Result<Action> {
    let named = |id: &Node, on| {
        Ok(LedCheck {
            part: context.part(id, LED)?.id.clone(),
            indices: None,
            state: LedState::Lit(on),
        })
    };
    let is_id = |key| context.parts.iter().any(|part| part.id == key);
    let mut leds = Vec::new();
    for item in node.some_items()? {
        let has = |key| item.get(key).is_some();
        if has("part")
            || has("on")
            || ["index", "color"]
                .into_iter()
                .any(|key| has(key) && !is_id(key))
        {
            item.allow(LED_KEYS)?;
            leds.push(read_check(item, context.chosen(item, LED)?)?);
        } else if let Ok(entries @ [_, ..]) = item.entries() {
            for entry in entries {
                leds.push(named(&entry.key, entry.value.choice(&STATES)?)?);
            }
        } else {
            leds.push(named(item, true)?);
        }
    }
    action(move |board, _| Ok(board.operation.wait_for_leds(&leds)?))
}
