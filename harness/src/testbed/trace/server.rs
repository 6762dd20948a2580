//! Looks at the server's output and its database.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::Duration;

use super::{Look, Timeline, What};
use crate::diagnostics::printable;
use crate::services::database::watch::{MAX_ROWS, Tables, Watcher};
use crate::services::database::{Row, Table, Value, watch};
use crate::services::server::Server;

/// Between steps and within them, the database is left alone while more rows than this have been
/// read, and so many more for each second. Its changes then show later, together.
const ROWS: usize = 100_000;
const ROWS_A_SECOND: usize = 1000;
/// Of more new output than this, only the end is read.
const MAX_OUTPUT_BYTES: u64 = 1 << 20;
const MAX_CELL_BYTES: usize = 500;

#[derive(Default)]
pub struct ServerSampler {
    /// What stands before its lines and its tables, where other services have some too.
    line_prefix: String,
    table_prefix: String,
    log: Option<File>,
    unfinished_line: Vec<u8>,
    reader: Option<Watcher>,
    rows_read: usize,
    knows_redact: bool,
    /// Whether a request has come since the database was last read.
    pub was_asked: bool,
}

impl ServerSampler {
    pub fn new(server: &Server, all: &[Server]) -> Self {
        let databases = all.iter().filter(|it| it.config.database.is_some());
        let prefix = |others: usize, text| if others > 1 { text } else { String::new() };
        Self {
            line_prefix: prefix(all.len(), format!("[{}] ", server.config.name)),
            table_prefix: prefix(databases.count(), format!("{}: ", server.config.name)),
            ..Self::default()
        }
    }

    pub fn look(&mut self, server: &Server, now: Duration, look: Look, timeline: &mut Timeline) {
        for text in self.new_lines(server, look == Look::Last) {
            let text = format!("{}{text}", self.line_prefix);
            timeline.add(now, None, What::Log { text });
        }
        let earned = ROWS_A_SECOND.saturating_mul(now.as_secs() as usize);
        if (look == Look::Last || self.rows_read <= ROWS.saturating_add(earned))
            && let Some((tables, too_large)) = self.changed_tables(server, look)
        {
            // With a slip in `redact`, the column that it means would be shown.
            self.knows_redact = self.knows_redact
                || server.config.redact.is_empty()
                || !tables.is_empty() && server.read_database().is_ok();
            if !self.knows_redact {
                return self.let_go();
            }
            self.rows_read += too_large.len() * MAX_ROWS;
            let dropped = |name: &&String| {
                let own = name.strip_prefix(&self.table_prefix).map(str::to_owned);
                own.is_some_and(|it| !tables.contains_key(&it) && !too_large.contains(&it))
            };
            for name in Vec::from_iter(timeline.tables.keys().filter(dropped).cloned()) {
                let (columns, rows) = (timeline.tables[&name].columns.clone(), Vec::new());
                note_changes(name, Table { columns, rows }, now, timeline);
            }
            for (name, mut table) in tables {
                self.rows_read += table.rows.len();
                redact(&name, &mut table, &server.config.redact);
                note_changes(format!("{}{name}", self.table_prefix), table, now, timeline);
            }
            for name in too_large {
                let text = format!("the table `{name}` has over {MAX_ROWS} rows, and is left out");
                timeline.note_gap(now, text);
            }
        }
    }

    /// A server that starts or stops may want its database to itself, or replace it.
    pub fn let_go(&mut self) {
        self.reader = None;
    }

    pub fn new_lines(&mut self, server: &Server, is_last: bool) -> Vec<String> {
        if self.log.is_none() {
            self.log = File::open(server.log()).ok();
        }
        if let Some(mut log) = self.log.as_ref() {
            let read = (log.take(MAX_OUTPUT_BYTES)).read_to_end(&mut self.unfinished_line);
            if read.is_ok_and(|bytes| bytes as u64 == MAX_OUTPUT_BYTES) {
                _ = log.seek(SeekFrom::End(0));
                (self.unfinished_line).extend(b"\n[more output, which is left out]\n");
            }
        }
        let end = match memchr::memrchr(b'\n', &self.unfinished_line) {
            _ if is_last => self.unfinished_line.len(),
            end => end.map_or(0, |at| at + 1),
        };
        let whole: Vec<_> = self.unfinished_line.drain(..end).collect();
        let whole = String::from_utf8_lossy(&whole);
        let lines = whole.lines().map(|line| printable(line.as_bytes()));
        lines.filter(|line| !line.is_empty()).collect()
    }

    fn changed_tables(&mut self, server: &Server, look: Look) -> Option<Tables> {
        let Some(file) = server.database_file() else {
            // PostgreSQL cannot tell cheaply whether anything was written.
            let is_due = look == Look::Last || look == Look::BetweenSteps && self.was_asked;
            self.was_asked &= !is_due;
            return is_due.then(|| all_tables(server))?;
        };
        let mut reader = self.reader.take().or_else(|| Watcher::open(file))?;
        let tables = reader.read_if_changed().ok()?;
        self.reader = Some(reader);
        tables
    }
}

fn all_tables(server: &Server) -> Option<Tables> {
    let (database, mut all) = (server.open_database().ok()?, Tables::default());
    for name in database.tables().ok()? {
        match database.table(&name, &server.config.redact).ok()? {
            table if table.rows.len() > MAX_ROWS => all.1.push(name),
            table => drop(all.0.insert(name, table)),
        }
    }
    Some(all)
}

fn redact(name: &str, table: &mut Table, hidden: &[(String, String)]) {
    let is_its = |(of, _): &&(String, String)| {
        of.strip_prefix("main.")
            .unwrap_or(of)
            .eq_ignore_ascii_case(name)
    };
    let own: Vec<_> = hidden.iter().filter(is_its).cloned().collect();
    (table.columns_named_in(&own).into_iter()).for_each(|column| table.mask(column));
}

fn note_changes(name: String, mut new: Table, now: Duration, timeline: &mut Timeline) {
    new.rows.sort();
    let old = timeline
        .tables
        .get(&name)
        .map_or(&[][..], |table| &table.rows);
    let [removed, added] = watch::difference(old, &new.rows).map(|rows| cells(&rows));
    if !removed.is_empty() || !added.is_empty() {
        let rows = What::Rows {
            table: name.clone(),
            columns: new.columns.clone(),
            removed,
            added,
        };
        timeline.add(now, None, rows);
        timeline.tables.insert(name, Arc::new(new));
    }
}

fn cells(rows: &[&Row]) -> Vec<Vec<String>> {
    let cell = |value: &Value| match value.to_string() {
        text if text.len() <= MAX_CELL_BYTES => text,
        text => format!("{}...", &text[..text.floor_char_boundary(MAX_CELL_BYTES)]),
    };
    (rows.iter().map(|row| row.iter().map(cell).collect())).collect()
}
