//! What the player says should be so: texts, outputs and snapshots.

use std::sync::Arc;
use std::time::Duration;

use super::live::LiveSession;
use super::record::{Action, Condition, Subject, literal_part};
use super::requests::Check;
use crate::diagnostics::Outcome;
use crate::services::{Purpose, database};
use crate::testbed::DEFAULT_SETTLE;

/// As `snapshot-screen` does, a snapshot waits for its screen to stand still; but not for long.
const MAX_SETTLING: Duration = Duration::from_secs(1);

impl LiveSession<'_> {
    pub(super) fn is_ready(&mut self, board: usize, check: &Check) -> bool {
        let Check::Screen { part, .. } = check else {
            return true;
        };
        let (now, screen) = (
            self.testbed.rig.now(),
            self.journal.observers[board].screen(part),
        );
        let moved = screen.map(|screen| screen.changed_at.max(self.journal.last_input));
        let asked = *self.settling_since.get_or_insert(now);
        moved.is_none_or(|moved| now >= moved + DEFAULT_SETTLE || now >= asked + MAX_SETTLING)
    }

    pub(super) fn check(&mut self, board: usize, check: Check) -> Outcome {
        self.settling_since = None;
        self.look(true)?;
        match self.action_for(board, check) {
            Ok(action) => self.journal.add(self.testbed.rig.now(), board, action),
            Err(why) => self.notice(&why),
        }
        Ok(())
    }

    /// Refuses what is not so at this instant, which no run could then find.
    fn action_for(&mut self, board: usize, check: Check) -> Result<Action, String> {
        let observer = &self.journal.observers[board];
        let screen = |part: &str| match observer.has_power {
            true => (observer.screen(part)).ok_or(format!("`{part}` has no screen.")),
            false => Err("The board has no power, so its screen tells nothing.".to_owned()),
        };
        Ok(match check {
            Check::Text { part, text } => {
                if text.trim().is_empty() || !screen(&part)?.reading.contains(&text) {
                    return Err(format!("“{text}” is no longer shown. Pause, to catch it."));
                }
                Action::Expect(Condition::Text { part, text })
            }
            Check::Line { number, text } => {
                if self.journal.expects_line_from(board, number) {
                    return Err("Lines are expected in order, and this or a later one is.".into());
                }
                let text = literal_part(&text).ok_or("This line has no text to expect.")?;
                Action::Expect(Condition::Line { number, text })
            }
            Check::Output { part } => {
                let info = self
                    .launcher
                    .parts(board)
                    .iter()
                    .find(|info| info.id == part);
                let device = self.testbed.rig.device(board);
                let shown = info.and_then(|info| Condition::of_output(device, info).ok()?);
                let color = |screen: &super::record::Screen| Condition::Pixel {
                    part: part.clone(),
                    point: (0, 0),
                    color: screen.picture.at(0, 0),
                };
                Action::Expect(shown.map_or_else(|| screen(&part).map(color), Ok)?)
            }
            Check::Screen { part, name } => {
                let screen = screen(&part)?;
                let title = screen.reading.phrases().first().map(|it| it.text.as_str());
                let wanted = title.filter(|_| name.trim().is_empty()).unwrap_or(&name);
                let (picture, restless) = (screen.picture.clone(), screen.restless());
                let subject = Subject::Screen {
                    part,
                    picture,
                    restless,
                };
                Action::Snapshot(self.journal.free_name(wanted, "screen"), Arc::new(subject))
            }
            Check::Database { name } => {
                let services = &self.testbed.services;
                let server = services.table.choose(None, Purpose::Database);
                let server =
                    &services[server.or(Err("The project has no database, or several."))?];
                let dump = || -> Result<_, database::Error> {
                    let database = server.read_database()?;
                    let dump = |table: String| {
                        let own = std::slice::from_ref(&table);
                        let dump = database.dump(Some(own), &server.config.redact)?;
                        Ok((table, dump))
                    };
                    database.tables()?.into_iter().map(dump).collect()
                };
                let subject = Subject::Database(dump().map_err(|it| super::why(it.into()))?);
                Action::Snapshot(self.journal.free_name(&name, "rows"), Arc::new(subject))
            }
        })
    }
}
