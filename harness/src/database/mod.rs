//! Reads the server's SQLite file, and never writes to it.

mod value;

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};
pub use value::{Expected, Value, show_row};

use crate::diagnostic::{closest, listed};
use crate::process::check_interrupt;

const MAX_ROWS: usize = 1_000_000;
const INSTRUCTIONS_BETWEEN_CHECKS: i32 = 10_000;
const REDACTED: &str = "[redacted]";

pub type Row = Vec<Value>;

#[derive(Debug)]
pub enum Error {
    /// The file or a table is not there, though the server may yet make it.
    Absent(String),
    Invalid(String),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let message = match &error {
            rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
            _ if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => {
                "the query took longer than `reply-timeout`".to_owned()
            }
            other => other.to_string(),
        };
        if message.starts_with("no such table") {
            Self::Absent(message)
        } else {
            Self::Invalid(message)
        }
    }
}

pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

/// Everything read through one of these is from the same instant.
pub struct Database(Connection);

impl Database {
    /// `patience` is wall time, for a busy writer and for a slow query.
    pub fn open(path: &Path, patience: Duration) -> Result<Self, Error> {
        if !path.is_file() {
            let name = crate::files::name(path);
            return Err(Error::Absent(format!(
                "the server has not made its database, {name}"
            )));
        }
        let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.busy_timeout(patience.min(Duration::from_hours(1)))?;
        let began = Instant::now();
        let give_up = move || began.elapsed() > patience || check_interrupt().is_err();
        connection.progress_handler(INSTRUCTIONS_BETWEEN_CHECKS, Some(give_up))?;
        connection.execute_batch("pragma query_only = on; begin")?;
        Ok(Self(connection))
    }

    pub fn query(&self, sql: &str, params: &[Value]) -> Result<Table, Error> {
        let mut statement = self.0.prepare(sql)?;
        // `attach` counts as read-only, but has no columns.
        if !statement.readonly() || statement.column_count() == 0 {
            return Err(Error::Invalid(
                "a scenario can only read the database".to_owned(),
            ));
        }
        let columns: Vec<_> = statement.column_names().map(String::from).collect();
        let read = |row: &rusqlite::Row| {
            (0..columns.len())
                .map(|i| Ok(row.get_ref(i)?.into()))
                .collect()
        };
        let rows = statement.query_map(params_from_iter(params), read)?;
        let rows: Vec<Row> = rows.take(MAX_ROWS + 1).collect::<Result<_, _>>()?;
        if rows.len() > MAX_ROWS {
            return Err(Error::Invalid(format!(
                "the query gives more than {MAX_ROWS} rows"
            )));
        }
        Ok(Table { columns, rows })
    }

    /// The given tables, or all, as the text of a snapshot: one line a row, sorted.
    pub fn dump(
        &self,
        tables: Option<&[String]>,
        redact: &[(String, String)],
    ) -> Result<String, Error> {
        let mut text = String::new();
        for name in tables.map_or_else(|| self.names("table"), |given| self.checked(given))? {
            let Table { columns, rows } = self.sorted(&name, redact)?;
            _ = writeln!(
                text,
                "{}:{}",
                label(&name),
                if rows.is_empty() { " []" } else { "" }
            );
            for row in rows {
                let fields = columns.iter().zip(row);
                let fields: Vec<_> = fields
                    .map(|(name, value)| format!("{}: {value}", label(name)))
                    .collect();
                _ = writeln!(text, "  - {{ {} }}", fields.join(", "));
            }
        }
        Ok(text)
    }

    fn names(&self, kind: &str) -> Result<Vec<String>, Error> {
        let sql = "select name from sqlite_schema where type = ? and name not glob 'sqlite_*' order by name";
        let mut statement = self.0.prepare(sql)?;
        Ok(statement
            .query_map([kind], |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }

    fn checked(&self, given: &[String]) -> Result<Vec<String>, Error> {
        let known = [self.names("table")?, self.names("view")?].concat();
        let find = |name: &String| {
            let found = known.iter().find(|other| other.eq_ignore_ascii_case(name));
            found.cloned().ok_or_else(|| {
                Error::Absent(match closest(name, &known) {
                    Some(meant) => format!("there is no table `{name}`; did you mean `{meant}`?"),
                    None => format!("there is no table `{name}` among {}", listed(&known)),
                })
            })
        };
        given.iter().map(find).collect()
    }

    /// Hides columns before sorting, so that random tokens have no say in the order.
    fn sorted(&self, name: &str, redact: &[(String, String)]) -> Result<Table, Error> {
        let mut table = self.query(
            &format!("select * from \"{}\"", name.replace('"', "\"\"")),
            &[],
        )?;
        for (_, column) in redact
            .iter()
            .filter(|(table, _)| table.eq_ignore_ascii_case(name))
        {
            let index = table
                .columns
                .iter()
                .position(|other| other.eq_ignore_ascii_case(column));
            let unknown = || {
                Error::Invalid(format!(
                    "`redact` names `{name}.{column}`, which is no column"
                ))
            };
            let index = index.ok_or_else(unknown)?;
            for row in table
                .rows
                .iter_mut()
                .filter(|row| row[index] != Value::Null)
            {
                row[index] = Value::Text(REDACTED.to_owned());
            }
        }
        table.rows.sort();
        Ok(table)
    }
}

fn label(name: &str) -> String {
    if crate::yaml::Template::is_name(name) {
        name.to_owned()
    } else {
        Value::Text(name.to_owned()).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_secs(10);

    fn writer(sql: &str) -> (tempfile::TempDir, Connection) {
        let folder = tempfile::tempdir().unwrap();
        let writer = Connection::open(folder.path().join("db")).unwrap();
        writer.pragma_update(None, "journal_mode", "wal").unwrap();
        writer.execute_batch(sql).unwrap();
        (folder, writer)
    }

    #[test]
    fn a_dump_is_sorted_redacted_and_blind_to_unfinished_writes() {
        let (folder, _writer) = writer(
            r#"create table users (token, id, name);
               insert into users values ('a', 10, 'two
lines'), ('z', 9, x'00ff'), (null, 11, 2.0);
               create table "odd ""one""" (a);
               begin; insert into users values (1, 2, 3);"#,
        );
        let database = Database::open(&folder.path().join("db"), PATIENCE).unwrap();
        let dump = database.dump(None, &[("users".into(), "token".into())]);
        insta::assert_snapshot!(dump.unwrap(), @r#"
        "odd \"one\"": []
        users:
          - { token: null, id: 11, name: 2.0 }
          - { token: "[redacted]", id: 9, name: x'00ff' }
          - { token: "[redacted]", id: 10, name: "two\nlines" }
        "#);
    }

    #[test]
    fn nothing_can_be_written() {
        let (folder, _writer) = writer("create table t (a); insert into t values (1)");
        let other = folder.path().join("other");
        let database = Database::open(&folder.path().join("db"), PATIENCE).unwrap();
        for sql in [
            "delete from t returning a",
            "select 1; delete from t",
            "pragma user_version = 2",
            &format!("attach '{}' as other", other.display()),
            &format!("vacuum into '{}'", other.display()),
        ] {
            assert!(
                matches!(database.query(sql, &[]), Err(Error::Invalid(_))),
                "{sql}"
            );
        }
        assert_eq!(
            database.query("select a from t", &[]).unwrap().rows,
            [[Value::Integer(1)]]
        );
        assert!(!other.exists());
    }

    #[test]
    fn an_endless_query_is_given_up() {
        let (folder, _writer) = writer("create table t (a)");
        let database =
            Database::open(&folder.path().join("db"), Duration::from_millis(20)).unwrap();
        let endless =
            "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n";
        assert!(
            matches!(database.query(endless, &[]), Err(Error::Invalid(why)) if why.contains("longer"))
        );
    }
}
