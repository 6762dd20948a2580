//! How the rules' types are written in columns.

use battleship_rules::{Cell, Direction, Name};
use rusqlite::types::{FromSql, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Error, Result, Row, ToSql};

/// A time. SQLite's integers are signed.
#[derive(Clone, Copy)]
pub struct Millis(pub u64);

impl ToSql for Millis {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        Ok(i64::try_from(self.0).unwrap_or(i64::MAX).into())
    }
}

impl FromSql for Millis {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(Self(value.as_i64()?.try_into().unwrap_or(0)))
    }
}

/// Reads a column through a conversion that can fail.
pub fn convert<S: FromSql, T>(
    row: &Row,
    column: &str,
    to: impl FnOnce(S) -> Option<T>,
) -> Result<T> {
    let (index, found) = (
        row.as_ref().column_index(column)?,
        row.get_ref(column)?.data_type(),
    );
    to(row.get(index)?).ok_or_else(|| Error::InvalidColumnType(index, column.into(), found))
}

pub fn name(row: &Row, column: &str) -> Result<Name> {
    convert(row, column, |text: String| text.parse().ok())
}

pub fn cell(row: &Row) -> Result<Cell> {
    Ok(Cell::new(row.get("x")?, row.get("y")?))
}

pub fn direction(row: &Row) -> Result<Direction> {
    let both = [Direction::Across, Direction::Down];
    convert(row, "direction", |text: String| {
        both.into_iter().find(|&way| word_for(way) == text)
    })
}

pub fn word_for(direction: Direction) -> &'static str {
    match direction {
        Direction::Across => "across",
        Direction::Down => "down",
    }
}

/// The characters of `ships.segments`.
pub const WHOLE: char = '#';
pub const DAMAGED: char = 'x';
