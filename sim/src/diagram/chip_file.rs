//! The `.json` file of one of Wokwi's custom chips.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::file::Source;
use super::{DiagramIssue, lenient};
use crate::circuit::Control;
use crate::limits;
use crate::parts::ChipDescription;

#[derive(Deserialize)]
#[serde(expecting = "an object with `pins`")]
struct Outline<'a> {
    #[serde(borrow)]
    pins: &'a RawValue,
    #[serde(borrow, default)]
    controls: Option<Vec<&'a RawValue>>,
    #[serde(borrow, default)]
    display: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(expecting = "a control with an `id` and a `type`")]
struct ControlEntry {
    id: String,
    #[serde(rename = "type", default)]
    kind: String,
    min: Option<f64>,
    max: Option<f64>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `width` and `height`")]
struct Display {
    width: u32,
    height: u32,
}

impl ChipDescription {
    /// Comments and trailing commas are allowed, and unknown keys are ignored.
    pub fn parse(text: &str) -> Result<Self, DiagramIssue> {
        let strict = lenient::to_strict(text)?;
        let source = Source(&strict);
        let outline: Outline = source.read(&strict)?;
        let refuse = |piece: &RawValue, why| DiagramIssue::new(why, source.span(piece.get()));
        let too_many = |what| format!("this is past the limit of {} {what}", limits::CHIP_PINS);

        // An empty name is a gap in the drawing, and pins of one name are joined.
        let (mut pins, mut seen) = (
            source.read::<Vec<String>>(outline.pins.get())?,
            HashSet::new(),
        );
        pins.retain(|name| !name.is_empty() && seen.insert(name.clone()));
        if pins.len() > limits::CHIP_PINS {
            return Err(refuse(outline.pins, too_many("pins")));
        }
        let mut controls = Vec::<Control>::new();
        for raw in outline.controls.unwrap_or_default() {
            let control = control(source.read(raw.get())?).map_err(|why| refuse(raw, why))?;
            controls.extend(control.filter(|new| controls.iter().all(|it| it.name != new.name)));
            if controls.len() > limits::CHIP_PINS {
                return Err(refuse(raw, too_many("controls")));
            }
        }
        let display = |raw: &RawValue| size(source.read(raw.get())?).map_err(|it| refuse(raw, it));
        Ok(Self {
            pins,
            controls,
            display: outline.display.map(display).transpose()?,
        })
    }
}

/// Nothing for a text, which only the diagram can give.
fn control(ControlEntry { id, kind, min, max }: ControlEntry) -> Result<Option<Control>, String> {
    match (&*kind, min, max) {
        ("string", ..) => Ok(None),
        ("boolean", ..) => Ok(Some(Control::switch(id))),
        (_, Some(min), Some(max)) if min <= max => {
            let control = Control::new(id, min..=max);
            Ok(Some(control.with_default(0.0_f64.clamp(min, max))))
        }
        _ => Err(format!("`{id}` needs a `min`, and a `max` that is no less")),
    }
}

fn size(Display { width, height }: Display) -> Result<[u32; 2], String> {
    let most = limits::CHIP_DISPLAY_SIDE;
    let fits = |side: &u32| (1..=most).contains(&(*side as usize));
    let size = Some([width, height]).filter(|size| size.iter().all(fits));
    size.ok_or(format!("a side of the display has 1 to {most} pixels"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const GOOD: &str = r#"{ "name": "x", // for people
        "pins": ["A", "", "GND", "GND", "P0.1"],
        "controls": [
            { "id": "lux", "type": "range", "min": 5, "max": 9.5, "step": 1 },
            { "id": "on", "type": "boolean" }, { "id": "note", "type": "string" },
        ],
        "display": { "width": 3, "height": 2 } }"#;

    #[test]
    fn pins_controls_and_the_display_are_read() {
        let chip = ChipDescription::parse(GOOD).unwrap();
        assert_eq!(chip.pins, ["A", "GND", "P0.1"]);
        let lux = Control::new("lux", 5.0..=9.5).with_default(5.0);
        assert_eq!(chip.controls, [lux, Control::switch("on")]);
        assert_eq!(chip.display, Some([3, 2]));
    }

    #[test]
    fn a_refusal_points_at_its_cause() {
        let many = format!("{:?}", Vec::from_iter((0..300).map(|it| it.to_string())));
        for (old, new, message, place) in [
            ("9.5", "4", "`lux` needs a `min`", r#"{ "id": "lux""#),
            ("\": 3", "\": 0", "a side of the display", r#"{ "width""#),
            (
                r#"["A", "", "GND", "GND", "P0.1"]"#,
                &many,
                "this is past",
                "[\"0\"",
            ),
        ] {
            let text = GOOD.replace(old, new);
            let issue = ChipDescription::parse(&text).unwrap_err();
            assert!(issue.message.starts_with(message), "{issue}");
            assert!(text[issue.span].starts_with(place));
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn any_edit_is_read_or_refused_at_a_place(at in 0..GOOD.len(), cut in 0..9_usize, new in "[-\"{}\\[\\],:0-9e é]{0,4}") {
            let text = [&GOOD[..at], &new, &GOOD[(at + cut).min(GOOD.len())..]].concat();
            if let Err(issue) = ChipDescription::parse(&text) {
                prop_assert!(text.get(issue.span).is_some());
            }
        }
    }
}
