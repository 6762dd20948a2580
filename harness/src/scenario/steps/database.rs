//! The server's database.

use super::context::{SERVICE, SNAPSHOT_NAME};
use super::{Action, Context, StepType, Target, action};
use crate::diagnostics::{Diagnostic, Result};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Any, Either, Escaped, Keys, List, Several, Text};
use crate::input::yaml::Node;
use crate::services::Purpose;
use crate::services::database::{Expected, Value};
use crate::testbed::{Kind, snapshot};

pub const EXPECT_SQL: StepType = StepType::new(
    Key(
        "expect-sql",
        Keys(SQL_KEYS),
        "A query of the server's database gives these rows now.",
    ),
    Kind::Expect,
    rows,
)
.on(Target::Database);
pub const WAIT_SQL: StepType = StepType::new(
    Key(
        "wait-sql",
        Keys(SQL_KEYS),
        "Waits until a query of the server's database gives these rows.",
    ),
    Kind::Wait,
    rows,
)
.on(Target::Database);
pub const SNAPSHOT_DB: StepType = StepType::new(
    Key(
        "snapshot-db",
        Either(&[Text, Keys(SNAPSHOT_KEYS)]),
        "Compares the server's database with the accepted rows.",
    ),
    Kind::Snapshot,
    snapshot_rows,
)
.on(Target::Database);

#[rustfmt::skip]
const SQL_KEYS: &[Key] = &[
    Key("query!", Escaped, "One statement, which only reads."),
    Key("params", Any, "The values of its placeholders."),
    Key("rows!", List(&List(&Any)), "Each a list of values; in any order, unless the query has `order by`."),
    SERVICE,
];

const SNAPSHOT_KEYS: &[Key] = &[
    SNAPSHOT_NAME,
    Key("tables", Several(&Text), "Default: all."),
    SERVICE,
];

fn service(node: &Node, context: &Context) -> Result<usize> {
    context.service(node, node.get(SERVICE.name()), Purpose::Database)
}

fn snapshot_rows(node: &Node, context: &mut Context) -> Result<Action> {
    let service = service(node, context)?;
    let name = context.snapshot_name(node.main(SNAPSHOT_KEYS)?, snapshot::ROWS)?;
    let tables: Option<Vec<_>> = node.optional("tables", |list| {
        list.some_items()?.iter().map(Node::text).collect()
    })?;
    action(move |board, _| {
        let tables = Vec::from_iter(tables.iter().flatten().map(String::as_str));
        board.service(service).snapshot_db(&name, &tables)
    })
}

fn rows(node: &Node, context: &mut Context) -> Result<Action> {
    let service = service(node, context)?;
    node.allow(SQL_KEYS)?;
    node.refuse_cut_texts()?;
    let query = node.require("query")?.template()?.clone();
    let params = node.get("params").map_or(&[][..], Node::items).to_vec();
    let as_lists =
        |error: Diagnostic| error.help("write a list of rows, each a list of values: [[jan, 13]]");
    let rows = node
        .require("rows")?
        .list()
        .map_err(as_lists)?
        .iter()
        .map(|row| Ok(row.list()?.to_vec()));
    let rows: Vec<_> = rows.collect::<Result<_>>().map_err(as_lists)?;
    action(move |board, saved| {
        let params = Vec::from_iter(params.iter().map(|node| Value::from_node(node, saved)));
        let row = |row: &Vec<Node>| row.iter().map(|node| Expected::new(node, saved)).collect();
        let (sql, rows) = (query.render_escaped(saved, escape), rows.iter().map(row));
        Ok((board.service(service).operation).wait_for_rows(
            &sql,
            &params,
            &Vec::from_iter(rows),
        )?)
    })
}

/// Inside a string, a value stays part of that string; outside, anything but a plain name or
/// number becomes one.
fn escape(before: &str, value: &str) -> String {
    let open_quote = before.chars().fold(None, |open, c| match (open, c) {
        (None, '\'' | '"') => Some(c),
        (Some(quote), _) if quote == c => None,
        _ => open,
    });
    let plain = |c: char| c.is_alphanumeric() || "_.".contains(c);
    match open_quote {
        Some(quote) => value.replace(quote, &format!("{quote}{quote}")),
        None if value.chars().all(plain) => value.to_owned(),
        None if value.parse::<f64>().is_ok() => format!("({value})"),
        None => format!("'{}'", value.replace('\'', "''")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_value_inside_a_string_stays_text(value in "[-'\"; a\\\\]{0,12}") {
            let sql = format!("select 'it''s {}'", escape("select 'it''s ", &value));
            let connection = rusqlite::Connection::open_in_memory().unwrap();
            let read: String = connection.query_row(&sql, [], |row| row.get(0)).unwrap();
            prop_assert_eq!(read, format!("it's {value}"));
        }
    }

    #[test]
    fn outside_a_string_only_names_and_numbers_go_in_as_they_are() {
        let escaped = ["users", "7", "-1", "1 or 1"].map(|value| escape("where 'a' = ", value));
        assert_eq!(escaped, ["users", "7", "(-1)", "'1 or 1'"]);
    }
}
