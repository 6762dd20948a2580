//! Rows against what a scenario says they should be.

use std::collections::BTreeMap;

use super::{Expected, Row, Value, show_row};

/// A line for each row: `-` if it is only expected, `+` if it is only there, else a blank.
pub fn compare(expected: &[Vec<Expected>], actual: Vec<Row>, ordered: bool) -> Vec<String> {
    match ordered {
        true => in_order(expected, &actual),
        false => in_any_order(expected, actual),
    }
}

fn fits(wanted: &[Expected], row: &Row) -> bool {
    row.len() == wanted.len() && wanted.iter().zip(row).all(|(a, b)| a.matches(b))
}

fn verdict(wanted: &[Expected], found: bool) -> String {
    format!("{} {}", if found { ' ' } else { '-' }, show_row(wanted))
}

fn surplus(row: &Row) -> String {
    format!("+ {}", show_row(row))
}

fn in_order(expected: &[Vec<Expected>], actual: &[Row]) -> Vec<String> {
    let (mut lines, mut rows) = (Vec::new(), actual.iter());
    for wanted in expected {
        let row = rows.next();
        let found = row.is_some_and(|row| fits(wanted, row));
        lines.push(verdict(wanted, found));
        lines.extend(row.filter(|_| !found).map(surplus));
    }
    lines.extend(rows.map(surplus));
    lines
}

fn in_any_order(expected: &[Vec<Expected>], actual: Vec<Row>) -> Vec<String> {
    let mut unmatched = BTreeMap::<Row, usize>::new();
    for row in actual {
        *unmatched.entry(row).or_default() += 1;
    }
    // Rows of the very same types first: that is quick, and `13` leaves the text to `'13'`.
    let exact = |wanted: &Vec<Expected>| {
        let row = wanted.iter().map(|it| it.value.clone()).collect();
        fits(wanted, &row) && take(&mut unmatched, &row)
    };
    let found: Vec<_> = expected.iter().map(exact).collect();
    // Trying each of the rest against every other would take the square of their number.
    let mut alike = BTreeMap::<Row, Vec<Row>>::new();
    for row in unmatched.keys() {
        let likeness = row.iter().map(Value::likeness).collect();
        alike.entry(likeness).or_default().push(row.clone());
    }
    let mut lines = Vec::new();
    for (wanted, found) in expected.iter().zip(found) {
        let found = found || {
            let likeness: Row = wanted.iter().map(|it| it.value.likeness()).collect();
            let mut rows = alike.get(&likeness).into_iter().flatten();
            rows.any(|row| fits(wanted, row) && take(&mut unmatched, row))
        };
        lines.push(verdict(wanted, found));
    }
    for (row, count) in unmatched {
        lines.extend(std::iter::repeat_n(surplus(&row), count));
    }
    lines
}

fn take(rows: &mut BTreeMap<Row, usize>, row: &Row) -> bool {
    match rows.get_mut(row) {
        Some(1) => drop(rows.remove(row)),
        Some(count) => *count -= 1,
        None => return false,
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::Value::{Blob, Integer, Real, Text};
    use crate::source::Source;
    use crate::yaml::{Saved, parse};

    fn lines(yaml: &str, actual: &[Value], ordered: bool) -> Vec<String> {
        let list = parse(&Source::new("a.yaml".as_ref(), yaml)).unwrap();
        let row = |node| vec![Expected::new(node, &Saved::new())];
        let expected: Vec<_> = list.items().iter().map(row).collect();
        let rows = actual.iter().map(|value| vec![value.clone()]).collect();
        compare(&expected, rows, ordered)
    }

    #[test]
    fn each_row_answers_for_one_expected_row() {
        let actual = [Text("13".into()), Integer(13), Integer(2), Integer(2)];
        assert_eq!(
            lines("[13, '13', 13, 2]", &actual, false),
            ["  [13]", "  [\"13\"]", "- [13]", "  [2]", "+ [2]"]
        );
    }

    #[test]
    fn in_any_order_a_value_still_matches_whatever_it_would_in_its_place() {
        let typed = [
            "13", "1.50", "1E3", "True", "007", "x'00FF'", "X'00ff'", "é", "null",
        ];
        let others = [
            Integer(13),
            Integer(1),
            Real(1.5),
            Real(1e3),
            Blob(vec![0, 255]),
            Value::Null,
        ];
        let values = [&typed.map(|text| Text(text.into()))[..], &others].concat();
        for yaml in typed
            .iter()
            .flat_map(|text| [format!("- {text}"), format!("- {text:?}")])
        {
            for value in values.chunks(1) {
                assert_eq!(lines(&yaml, value, false), lines(&yaml, value, true));
            }
        }
    }

    #[test]
    fn in_order_a_row_must_be_in_its_place() {
        assert_eq!(
            lines("[1, 3]", &[1, 2, 3].map(Integer), true),
            ["  [1]", "- [3]", "+ [2]", "+ [3]"]
        );
    }
}
