//! Buttons, keys, controls, and letting time pass.

use std::time::Duration;

use super::context::{PART, PART_ID, member};
use super::{Action, Context, Detail, Need, StepType, action};
use crate::devices::Switch;
use crate::diagnostics::Result;
use crate::input::duration;
use crate::input::schema::Shape::{
    Count, Either, Keys, Nothing, Number, Open, Several, Text, Words,
};
use crate::input::schema::{Key, Shape};
use crate::input::yaml::{Node, Saved};
use crate::testbed;
use crate::testbed::parts::{ANY, BUTTON, KEYPAD};
use crate::testbed::{DEFAULT_HOLD, Kind};

pub const PRESS: StepType = StepType::new(
    Key(
        "press",
        Several(&Either(&[Text, Keys(PRESS_KEYS)])),
        "Presses a button: `ok`, `ok x3`, `ok 800ms`, or a list of those.",
    ),
    Kind::Input,
    press,
)
.needs(Need::ButtonsAndLeds)
.by_hand();
pub const KEYS: StepType = StepType::new(
    Key(
        "keys",
        Either(&[Text, Keys(TYPING_KEYS)]),
        "Types on the keypad.",
    ),
    Kind::Input,
    keys,
)
.by_hand();
pub const HOLD: StepType = StepType::new(
    Key("hold", CONTACTS, "Closes a contact, until `release`."),
    Kind::Input,
    |node, context| set_contacts(node, context, true),
)
.needs(Need::ButtonsAndLeds);
pub const RELEASE: StepType = StepType::new(
    Key("release", CONTACTS, "Opens a contact."),
    Kind::Input,
    |node, context| set_contacts(node, context, false),
);
pub const EXPECT_RESPONSIVE: StepType = StepType::new(
    Key(
        "expect-responsive",
        Either(&[Nothing, Words(&["true"])]),
        "Some button or key still changes the screen.",
    ),
    Kind::Input,
    responsive,
);
pub const SET_CONTROL: StepType = StepType::new(
    Key(
        "set-control",
        Open(CONTROL_KEYS),
        "Sets a part's control, such as a sensor's temperature.",
    ),
    Kind::Input,
    set_control,
)
.also_in_wokwi();
pub const DELAY: StepType = StepType::new(
    Key("delay", Shape::Duration, "Lets virtual time pass."),
    Kind::Other,
    delay,
)
.also_in_wokwi();

pub(super) const KEY: Key = Key("key", Text, "A key of the keypad.");
const HOLD_TIME: Key = Key(
    "hold",
    Shape::Duration,
    "How long it is down. Default: 50ms.",
);
const PRESS_KEYS: &[Key] = &[PART, KEY, HOLD_TIME, Key("times", Count, "How often.")];
const TYPING_KEYS: &[Key] = &[
    Key("keys!", Text, "One press a character."),
    PART,
    HOLD_TIME,
];
const CONTACT_KEYS: &[Key] = &[PART, KEY];
const CONTACTS: Shape = Several(&Either(&[Text, Keys(CONTACT_KEYS)]));
const CONTROL_KEYS: &[Key] = &[
    PART_ID,
    Key("name", Text, "The same as `control`."),
    Key("control", Text, "The control."),
    Key("value!", Number, "Its new value."),
];

/// A button's id, or a map with `part`, `key` or both.
pub(super) fn contact(node: &Node, context: &Context) -> Result<Switch> {
    match node.get("key") {
        Some(key) => key.place(Switch::key(context.chosen(node, KEYPAD)?, &key.text()?)),
        None if node.is_map() => Ok(Switch::button(context.chosen(node, BUTTON)?)),
        None => Ok(Switch::button(context.part(node, BUTTON)?)),
    }
}

struct Press {
    contact: Switch,
    hold: Duration,
    times: u32,
}

impl Press {
    fn read(node: &Node, context: &Context) -> Result<Self> {
        if !node.is_map() {
            return Self::read_short(node, context);
        }
        node.allow(PRESS_KEYS)?;
        Ok(Self {
            contact: contact(node, context)?,
            hold: node
                .optional("hold", Node::duration)?
                .unwrap_or(DEFAULT_HOLD),
            times: node.optional("times", Node::count)?.unwrap_or(1),
        })
    }

    /// `ok`, `ok x3`, `ok 800ms`.
    fn read_short(node: &Node, context: &Context) -> Result<Self> {
        let text = node.text()?;
        let is_id = context.parts.iter().any(|part| part.id == text);
        let (id, rest) = text
            .split_once(' ')
            .filter(|_| !is_id)
            .unwrap_or((&text, ""));
        let contact =
            Switch::button(node.place(testbed::parts::find(context.parts, id, BUTTON))?);
        let (mut hold, mut times) = (DEFAULT_HOLD, 1);
        for word in rest.split_whitespace() {
            let help =
                "write `ok`, `ok x3` or `ok 800ms`, and several presses as a list: [next, ok]";
            match word.strip_prefix('x').map(str::parse) {
                Some(Ok(count)) => times = count,
                _ => hold = duration::parse(word).map_err(|why| node.error(why).help(help))?,
            }
        }
        Ok(Self {
            contact,
            hold,
            times,
        })
    }
}

fn press(node: &Node, context: &mut Context) -> Result<Action> {
    let presses = node.items().iter().map(|item| Press::read(item, context));
    let presses: Vec<_> = presses.collect::<Result<_>>()?;
    action(move |board, _| {
        for press in &presses {
            (0..press.times).try_for_each(|_| board.operation.press(&press.contact, press.hold))?;
        }
        Ok(())
    })
}

fn keys(node: &Node, context: &mut Context) -> Result<Action> {
    let typed = node.main(TYPING_KEYS)?;
    let text = context.free_text(typed)?;
    let keypad = context.chosen(node, KEYPAD)?.clone();
    let hold = (node.optional("hold", Node::duration)?).unwrap_or(DEFAULT_HOLD);
    let unknown_yet = Saved::from_iter(text.names().map(|name| (name.to_owned(), "".into())));
    typed.place(Switch::keys(&keypad, &text.render(&unknown_yet)))?;
    if (typed.close_comment()).is_some_and(|comment| Switch::keys(&keypad, comment).is_ok()) {
        return Err(typed.cut_text_error());
    }
    action(move |board, saved| {
        for key in Switch::keys(&keypad, &text.render(saved)).map_err(super::unusable)? {
            board.operation.press(&key, hold)?;
        }
        Ok(())
    })
}

fn set_contacts(node: &Node, context: &Context, is_closed: bool) -> Result<Action> {
    let read = |item: &Node| {
        if item.is_map() {
            item.allow(CONTACT_KEYS)?;
        }
        contact(item, context)
    };
    let contacts: Vec<_> = node.items().iter().map(read).collect::<Result<_>>()?;
    action(move |board, _| {
        Ok((contacts.iter()).try_for_each(|it| board.operation.close(it, is_closed))?)
    })
}

fn responsive(node: &Node, context: &mut Context) -> Result<Action> {
    if !node.is_blank() {
        node.choice(&[("true", ())])?;
    }
    node.place(testbed::displays_and_contacts(context.parts))?;
    action(|board, _| board.expect_responsive())
}

fn set_control(node: &Node, context: &mut Context) -> Result<Action> {
    context.tolerate(node, CONTROL_KEYS)?;
    let part = context.part(node.require("part-id")?, ANY)?;
    let control = member(node, "control", part, &part.controls)?;
    let given = node.require("value")?;
    let value = given.number("a number")?;
    (part.check_control(&control, value)).map_err(|why| given.error(why))?;
    let part = part.id.clone();
    context.detail = Detail::Control(part.clone(), control.clone(), value);
    action(move |board, _| board.set_control(&part, &control, value))
}

fn delay(node: &Node, context: &mut Context) -> Result<Action> {
    let (time, remark) = (node.duration()?, format!("delay {}", node.text()?));
    context.detail = Detail::Delay(time);
    action(move |board, _| {
        board.operation.remark(&remark);
        Ok(board.operation.pass(time)?)
    })
}
