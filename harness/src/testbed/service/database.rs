//! The server's database.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value as Json;

use super::Service;
use crate::diagnostics::secrets::MASK;
use crate::diagnostics::{Diagnostic, Outcome, Problem};
use crate::services::Purpose;
use crate::services::database::{Expected, Value, compare};
use crate::testbed::operation::Poll;
use crate::testbed::snapshot::{self, Actual, DIFF_TITLE, shortened};
use crate::testbed::{Kind, Operation, Result};

const POLL: Poll = Poll::Every(Duration::from_millis(50));

impl Service<'_> {
    /// A query gives these rows now: in any order, unless it has `order by`.
    ///
    /// `params` is a tuple or an array of the placeholders' values, or `()`. `rows` is an array of
    /// those, such as `[("jan", 19), ("ada", 16)]`.
    #[track_caller]
    pub fn expect_sql(
        &mut self,
        query: &str,
        params: impl Serialize,
        rows: impl Serialize,
    ) -> Result {
        self.check_sql(Kind::Expect, query, params, rows)
    }

    /// Waits until a query gives these rows.
    #[track_caller]
    pub fn wait_sql(
        &mut self,
        query: &str,
        params: impl Serialize,
        rows: impl Serialize,
    ) -> Result {
        self.check_sql(Kind::Wait, query, params, rows)
    }

    #[track_caller]
    fn check_sql(
        &mut self,
        kind: Kind,
        query: &str,
        params: impl Serialize,
        rows: impl Serialize,
    ) -> Result {
        self.operation.call(kind, |operation| {
            let params = Vec::from_iter(items(params)?.into_iter().map(Value::from_json));
            let row = |row| Ok(items(row)?.into_iter().map(Expected::from_json).collect());
            let rows: Vec<_> = items(rows)?.into_iter().map(row).collect::<Outcome<_>>()?;
            operation.wait_for_rows(query, &params, &rows)
        })
    }

    /// Compares these tables, or with none named all, with the accepted rows of this name. Rows
    /// that are missing or differ leave a file for `shakedown review`.
    #[track_caller]
    pub fn snapshot_db(&mut self, name: &str, tables: &[&str]) -> Result {
        self.operation.call(Kind::Snapshot, |operation| {
            snapshot::check_name(name)?;
            let tables = Vec::from_iter(tables.iter().map(ToString::to_string));
            let tables = Some(&tables[..]).filter(|tables| !tables.is_empty());
            let server = operation.server(Purpose::Database)?;
            let dump = (server.read_database()?).dump(tables, &server.config.redact)?;
            let actual = Actual::rows(&operation.testbed.snapshots.source, &dump);
            operation.compare_snapshot(name, &actual)
        })
    }
}

fn items(list: impl Serialize) -> Outcome<Vec<Json>> {
    let message = match serde_json::to_value(list) {
        Ok(Json::Array(items)) => return Ok(items),
        Ok(Json::Null) => return Ok(Vec::new()),
        Ok(other) => format!("expected a tuple or an array, found {other}"),
        Err(why) => why.to_string(),
    };
    Err(Diagnostic::new(message).into())
}

impl Operation<'_> {
    /// Of the service of this name, or else of the usual one.
    pub fn query(
        &mut self,
        service: Option<&str>,
        sql: &str,
        params: &[Value],
    ) -> Outcome<Vec<Vec<Value>>> {
        self.service = Some((self.testbed.services.table).choose(service, Purpose::Database)?);
        let database = self.server(Purpose::Database)?.read_database();
        Ok(database?.query(sql, params)?.rows)
    }

    pub fn wait_for_rows(
        &mut self,
        sql: &str,
        params: &[Value],
        rows: &[Vec<Expected>],
    ) -> Outcome {
        let is_alike = |lines: &[String]| lines.iter().all(|line| line.starts_with(' '));
        self.wait_for_server(POLL, |operation| {
            let server = operation.server(Purpose::Database)?;
            let mut table = server.read_database()?.query(sql, params)?;
            let hidden = table.columns_named_in(&server.config.redact);
            let mut differences = compare(rows, table.rows.clone(), is_ordered(sql));
            if is_alike(&differences) {
                return Ok(());
            }
            if !hidden.is_empty() {
                hidden.iter().for_each(|&column| table.mask(column));
                differences = compare(&masked(rows, &hidden), table.rows, is_ordered(sql));
            }
            let note = is_alike(&differences).then_some("they differ in a column under `redact`");
            Problem::new("the rows are not the expected ones")
                .with("query", sql.trim())
                .with("columns", table.columns.join(", "))
                .with_lines(DIFF_TITLE, shortened(differences))
                .with("note", note.unwrap_or_default())
                .unmet()
        })
    }
}

fn masked(rows: &[Vec<Expected>], hidden: &[usize]) -> Vec<Vec<Expected>> {
    let cell = |(at, cell): (usize, &Expected)| match hidden.contains(&at) && !cell.is_null() {
        true => Expected::from_json(MASK.into()),
        false => cell.clone(),
    };
    let row = |row: &Vec<Expected>| row.iter().enumerate().map(cell).collect();
    rows.iter().map(row).collect()
}

fn is_ordered(sql: &str) -> bool {
    let words = sql.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words = words.filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(str::to_lowercase).collect();
    (words.array_windows()).any(|[first, second]| first == "order" && second == "by")
}
