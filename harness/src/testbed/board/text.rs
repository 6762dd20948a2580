//! Text on a display.

use std::sync::Arc;

use super::pixels::require_power;
use super::{Board, require_a_start};
use crate::diagnostics::{self, Diagnostic, Outcome, Problem};
use crate::screen::picture::Rect;
use crate::screen::text::{Alphabet, Reading, rect, words};
use crate::testbed::parts::DISPLAY;
use crate::testbed::pattern::Needle;
use crate::testbed::{Groups, Kind, Operation, Pattern, Result};

/// Spaces leave no mark on a screen.
pub fn check_visible(text: &str) -> diagnostics::Result<()> {
    match text.trim() {
        "" => Err(Diagnostic::new("a blank text matches anything")),
        _ => Ok(()),
    }
}

impl Board<'_> {
    /// Waits until the display shows this.
    #[track_caller]
    pub fn wait_text(&mut self, pattern: impl Into<Pattern>) -> Result {
        self.look_for(Kind::Wait, pattern.into(), true)
    }

    /// The display shows this now.
    #[track_caller]
    pub fn expect_text(&mut self, pattern: impl Into<Pattern>) -> Result {
        self.look_for(Kind::Expect, pattern.into(), true)
    }

    /// The display does not show this. A screen that cannot be read fails the check.
    #[track_caller]
    pub fn expect_no_text(&mut self, pattern: impl Into<Pattern>) -> Result {
        self.look_for(Kind::Expect, pattern.into(), false)
    }

    /// Waits until the display shows a match for a regular expression, and returns its groups.
    #[track_caller]
    pub fn capture_text(&mut self, pattern: impl Into<Pattern>) -> Result<Groups> {
        self.operation.call(Kind::Wait, |operation| {
            let (pattern, part) = (pattern.into(), operation.chosen(DISPLAY)?.id.clone());
            operation.wait_for_texts(&[(pattern.clone(), &part)], true)?;
            operation.groups_on_screen(&part, &pattern)
        })
    }

    /// The lines that can be read on the display now.
    #[track_caller]
    pub fn text(&mut self) -> Result<Vec<String>> {
        self.operation.call(Kind::Expect, |operation| {
            let (board, part) = (operation.board, operation.chosen(DISPLAY)?.id.clone());
            let reading = operation
                .testbed
                .read_screen(board, &part, Alphabet::Latin1)?;
            Ok(reading.lines().collect())
        })
    }

    #[track_caller]
    fn look_for(&mut self, kind: Kind, pattern: Pattern, should_show: bool) -> Result {
        self.operation.call(kind, |operation| {
            let part = operation.chosen(DISPLAY)?.id.clone();
            operation.wait_for_texts(&[(pattern, &part)], should_show)
        })
    }
}

impl Operation<'_> {
    /// Of the first match that the display shows now.
    pub fn groups_on_screen(&mut self, part: &str, pattern: &Pattern) -> Outcome<Groups> {
        let reading = read(self, part, pattern)?;
        let groups = (reading.texts()).find_map(|text| pattern.shown_in(text.as_bytes()));
        Ok(groups.unwrap_or_default())
    }

    /// Waits until the display shows the text, which must then be in one place. Of several, the
    /// one that stands alone counts, as a button's does.
    pub(super) fn place_of_text(&mut self, part: &str, text: &str) -> Outcome<Rect> {
        let pattern = Pattern::from(text);
        self.wait_for_texts(&[(pattern.clone(), part)], true)?;
        let reading = read(self, part, &pattern)?;
        let places = reading.places(text);
        let is_alone = |&&place: &&_| reading.phrases().iter().any(|it| it.area == place);
        match (
            &places[..],
            &Vec::from_iter(places.iter().filter(is_alone))[..],
        ) {
            (&[place], _) | (_, &[&place]) => Ok(rect(place)),
            _ => Problem::new(format!(
                "the screen shows {pattern} in {} places",
                places.len()
            ))
            .with_lines("the places", places.iter().map(|&it| rect(it).to_string()))
            .with("help", "give more of the text, or a point")
            .unmet(),
        }
    }

    /// Until each display shows its pattern, or none does, at one instant.
    pub fn wait_for_texts(&mut self, texts: &[(Pattern, &str)], should_show: bool) -> Outcome {
        (texts.iter()).try_for_each(|(pattern, _)| check_visible(pattern.source()))?;
        let check = if should_show { require } else { forbid };
        self.wait_for_screen(texts[0].1, |operation| {
            (texts.iter()).try_for_each(|(pattern, part)| check(operation, part, pattern))
        })
    }
}

fn read(operation: &mut Operation, part: &str, pattern: &Pattern) -> Outcome<Arc<Reading>> {
    let alphabet = Alphabet::covering(pattern.source());
    (operation.testbed).read_screen(operation.board, part, alphabet)
}

fn is_anywhere(reading: &Reading, pattern: &Pattern) -> bool {
    match &pattern.0 {
        Needle::Text(text) => reading.contains(text),
        Needle::Regex(regex) => reading.texts().any(|text| regex.is_match(text.as_bytes())),
    }
}

fn require(operation: &mut Operation, part: &str, pattern: &Pattern) -> Outcome {
    let reading = read(operation, part, pattern)?;
    let help = match &pattern.0 {
        _ if !is_anywhere(&reading, pattern) => "",
        Needle::Text(text) if !reading.shows(text) => words::HELP,
        _ => return Ok(()),
    };
    let problem = Problem::new(format!("the screen does not show {pattern}"));
    problem.with("help", help).unmet()
}

fn forbid(operation: &mut Operation, part: &str, pattern: &Pattern) -> Outcome {
    require_a_start(operation)?;
    require_power(operation)?;
    let reading = read(operation, part, pattern)?;
    if is_anywhere(&reading, pattern) {
        return Problem::new(format!("the screen shows {pattern}")).unmet();
    }
    let device = operation.device();
    let is_all_unread = reading.lines().next().is_none()
        && device.screen_text(part).is_none()
        && device.screen(part)?.only_color().is_none();
    let why = if is_all_unread {
        "something is drawn, but no text can be read"
    } else if !operation
        .testbed
        .unread_text(operation.board, part)?
        .is_empty()
    {
        "some of its text cannot be read"
    } else {
        return Ok(());
    };
    let step = operation.testbed.help("snapshot-screen", "snapshot_screen");
    let help = format!("add its font to `fonts` in wokwi.toml, or check the screen with `{step}`");
    let message = format!("cannot tell whether the screen shows {pattern}: {why}");
    Problem::new(message).with("help", help).inconclusive()
}
