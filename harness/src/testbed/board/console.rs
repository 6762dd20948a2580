//! The serial console.

use super::{Board, require_a_start};
use crate::devices::{Console, Monitor};
use crate::diagnostics::{Outcome, Problem, Stop, without_color_codes};
use crate::input::limits;
use crate::screen::text::words;
use crate::testbed::operation::Poll;
use crate::testbed::pattern::Needle;
use crate::testbed::{Groups, Kind, Operation, Pattern, Result};

impl Board<'_> {
    /// Waits until the console prints this, after the last match.
    #[track_caller]
    pub fn wait_serial(&mut self, pattern: impl Into<Pattern>) -> Result {
        self.capture_serial(pattern).map(drop)
    }

    /// The same, and returns the groups of a regular expression.
    #[track_caller]
    pub fn capture_serial(&mut self, pattern: impl Into<Pattern>) -> Result<Groups> {
        (self.operation).call(Kind::Wait, |it| it.wait_serial(&pattern.into(), false))
    }

    /// The console has not printed this so far. A time-out is the time for which to go on watching.
    #[track_caller]
    pub fn expect_no_serial(&mut self, pattern: impl Into<Pattern>) -> Result {
        self.operation.call(Kind::Expect, |operation| {
            let pattern = pattern.into();
            pattern.check()?;
            operation.pass(operation.own_timeout())?;
            require_a_start(operation)?;
            match operation.port {
                Some(id) => operation.forbid_at_peer(id, &pattern),
                None => forbid(operation.monitor(), &pattern),
            }
        })
    }

    /// Sends a text, or bytes, to the console.
    #[track_caller]
    pub fn write_serial(&mut self, bytes: impl AsRef<[u8]>) -> Result {
        self.operation.call(Kind::Input, |operation| {
            if let Some(id) = operation.port {
                return operation.write_to_peer(id, bytes.as_ref());
            }
            operation.device().write_console(bytes.as_ref());
            Ok(())
        })
    }
}

impl Operation<'_> {
    /// By Wokwi's rules a text `matches_anywhere`, also inside a word.
    pub fn wait_serial(&mut self, pattern: &Pattern, matches_anywhere: bool) -> Outcome<Groups> {
        pattern.check()?;
        if let Some(id) = self.port {
            return self.wait_at_peer(id, (pattern, matches_anywhere));
        }
        let missing = Problem::new(format!("the console did not print {pattern}"));
        let (mut searched, mut groups) = (None, Groups::default());
        let waited = self.wait(Poll::Console, |operation| {
            let (now, monitor) = (operation.now(), operation.monitor());
            let output = Output {
                console: &monitor.console,
                start: monitor.matched,
                line_start: monitor.line_start,
                has_paused: monitor.has_paused(now),
            };
            match output.search(pattern, matches_anywhere, &mut searched) {
                Some(found) => (groups, monitor.matched) = found,
                None => return missing.clone().unmet(),
            }
            Ok(())
        });
        match waited {
            Err(Stop::Unmet(it)) => it.with("help", near_miss(self, pattern)).unmet(),
            other => other.map(|()| groups),
        }
    }
}

/// Why a text that the console has does not count.
fn near_miss(operation: &Operation, pattern: &Pattern) -> &'static str {
    let monitor = &operation.testbed.rig.monitors[operation.board];
    let has = |output| pattern.find(output).is_some();
    if matches!(pattern.0, Needle::Text(_)) && has(monitor.console.since(monitor.matched)) {
        words::HELP
    } else if has(monitor.console.slice(monitor.outdated.clone())) {
        operation.testbed.help("it was printed before the power was cut or the board was reset; wait for it before that step", "it was printed before the power was cut or the board was reset; wait for it before that")
    } else {
        ""
    }
}

/// Output in which a wait looks.
pub(super) struct Output<'a> {
    pub console: &'a Console,
    /// The end of the last match.
    pub start: usize,
    /// Where its unfinished line begins.
    pub line_start: usize,
    /// Until then, `1` and `1$` must not match, since `12` may be on its way.
    pub has_paused: bool,
}

impl Output<'_> {
    /// Returns the groups and the end of the match. `searched` says how far earlier calls have looked.
    pub fn search(
        &self,
        pattern: &Pattern,
        matches_anywhere: bool,
        searched: &mut Option<usize>,
    ) -> Option<(Groups, usize)> {
        let (console, start, paused) = (self.console, self.start, self.has_paused);
        if let Some(bytes) = &pattern.1 {
            let searched = searched.replace(console.end()).unwrap_or(0);
            return Some((Groups::default(), console.find(bytes, start, searched)?));
        }
        match &pattern.0 {
            Needle::Text(text) => {
                let searched = searched.replace(console.end()).unwrap_or(0);
                let end = match matches_anywhere {
                    true => console.find(text.as_bytes(), start, searched),
                    false => console.find_whole(text, start, searched, paused),
                };
                Some((Groups::default(), end?))
            }
            Needle::Regex(regex) => {
                let end = match paused {
                    true => console.end(),
                    false => self.line_start,
                };
                let before = *searched;
                *searched = before.max(Some(end));
                if end <= start || before == Some(end) {
                    return None;
                }
                let (found, end) = console.find_regex(regex, start..end, before.unwrap_or(0))?;
                Some((Groups::new(regex, &found), end))
            }
        }
    }
}

fn forbid(monitor: &Monitor, pattern: &Pattern) -> Outcome {
    match find_anywhere(&monitor.console, pattern)? {
        Some(line) => (Problem::new(format!("the console printed {pattern}")))
            .with("it printed", line)
            .unmet(),
        None => Ok(()),
    }
}

/// The line of the first match in all that was ever printed.
pub(super) fn find_anywhere(console: &Console, pattern: &Pattern) -> Outcome<Option<String>> {
    // As a terminal shows it too, since a colour code may stand inside the text or before `^`.
    let as_shown = |piece: &[u8]| {
        let has_codes = memchr::memchr2(0x1b, b'\r', piece).is_some();
        let text = has_codes.then(|| without_color_codes(&String::from_utf8_lossy(piece)))?;
        pattern.excerpt(text.replace("\r\n", "\n").as_bytes())
    };
    let mut pieces = console.pieces();
    match pieces.find_map(|piece| pattern.excerpt(&piece).or_else(|| as_shown(&piece))) {
        None if console.has_lost_output() => Err(Stop::Failed(Problem::new(format!(
            "the console has printed too much to search: {}",
            limits::CONSOLE_ARCHIVE.refusal()
        )))),
        found => Ok(found),
    }
}
