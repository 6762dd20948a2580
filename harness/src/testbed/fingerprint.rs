//! Puts hashes of pixels and rows into the log, so that two runs can be compared whole.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::Testbed;
use crate::devices::{Entry, Role};
use crate::diagnostics::Outcome;
use crate::services::database::Error;

fn fingerprint(contents: impl Hash) -> u64 {
    FxBuildHasher.hash_one(contents)
}

impl Testbed {
    /// Of each simulated display that shows something else than the last time.
    pub(crate) fn fingerprint_screens(&mut self) -> Outcome {
        if self.has_units {
            return Ok(());
        }
        let now = self.now();
        for (index, board) in self.boards.iter().enumerate() {
            let (device, monitor) = (self.rig.bench.device(index), &mut self.rig.monitors[index]);
            let parts = board.parts().iter();
            for part in parts.filter(|part| matches!(part.role, Role::Display { .. })) {
                let (id, revision) = (&part.id, device.screen_revision(&part.id)?);
                let last = monitor.fingerprints.get(id).copied();
                if last.is_some_and(|(seen, _)| seen == revision) {
                    continue;
                }
                let new = fingerprint(device.screen(id)?.pixels.as_flattened());
                monitor.fingerprints.insert(id.clone(), (revision, new));
                if last.is_none_or(|(_, old)| old != new) {
                    let text = format!("the pixels of {id}: {new:016x}");
                    monitor.log.push((now, Entry::Fingerprint(text)));
                }
            }
        }
        self.collect_log();
        Ok(())
    }

    /// Of all tables, as a snapshot would have them.
    pub(crate) fn fingerprint_rows(&mut self) -> Outcome {
        for server in (self.services.iter()).filter(|it| it.config.database.is_some()) {
            let database = server.read_database();
            let rows = match database.and_then(|it| it.dump(None, &server.config.redact)) {
                Err(Error::Absent(_)) => String::new(),
                rows => rows?,
            };
            let text = format!("the database's rows: {:016x}", fingerprint(rows));
            self.log.push((0, self.now(), Entry::Fingerprint(text)));
        }
        Ok(())
    }
}
