//! The menu of ESP-IDF's Unity runner.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use super::sign::pattern;
use crate::diagnostics::printable;
use crate::input::limits;
use crate::tools::boot::case::Case;

pub const GREETING: &str = "Press ENTER to see the list of tests";
pub const HEAD: &str = "Here's the test menu, pick your combo:";
pub const FOOT: &str = "Enter test for running";
pub const AFTER_A_TEST: &str = "Enter next test, or 'enter' to see menu";

/// A tab in front marks a stage or a device of the item above.
static ROW: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(\t?)\(([0-9]{1,9})\)\t"(.*)"#));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]+)\]"));

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// What to type for it.
    pub number: usize,
    pub name: String,
    pub tags: Vec<String>,
    /// The names of its stages or devices, if it has several.
    pub functions: Vec<String>,
}

impl Item {
    pub fn is_for_several_devices(&self) -> bool {
        self.has("multi_device") && !self.functions.is_empty()
    }

    pub fn timeout(&self) -> Option<Duration> {
        let seconds = |tag: &String| tag.replace(' ', "").strip_prefix("timeout=")?.parse().ok();
        let seconds: u32 = self.tags.iter().find_map(seconds)?;
        Some(Duration::from_secs(seconds.into())).filter(|it| !it.is_zero())
    }

    /// Whether this line ends the list that the runner prints before it asks for a function.
    pub fn is_last_function(&self, line: &str) -> bool {
        let is_last = |row: regex::Captures| row[2].parse() == Ok(self.functions.len());
        ROW.captures(line).is_some_and(is_last)
    }

    fn has(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }
}

/// Reads one line between [`HEAD`] and [`FOOT`]. Other tasks may print there too, but a row that
/// they spoil is an error, since its test would never run.
pub fn read(items: &mut Vec<Item>, line: &str) -> Result<(), String> {
    let Some((_, [indent, number, rest])) = ROW.captures(line).map(|row| row.extract()) else {
        return Ok(());
    };
    let damaged = || format!("the menu is damaged at `{}`", printable(line.as_bytes()));
    let follows = |count: usize| number.parse() == Ok(count + 1);
    if indent.is_empty() {
        let row = rest.rsplit_once("\" ").filter(|_| follows(items.len()));
        let (name, tags) = row.ok_or_else(damaged)?;
        items.push(Item {
            number: items.len() + 1,
            name: name.to_owned(),
            tags: TAG.captures_iter(tags).map(|it| it[1].to_owned()).collect(),
            functions: Vec::new(),
        });
        return limits::UNIT_TESTS.check(items.len());
    }
    let item = items.last_mut().filter(|it| follows(it.functions.len()));
    let (item, name) = item.zip(rest.strip_suffix('"')).ok_or_else(damaged)?;
    item.functions.push(name.to_owned());
    match item.is_for_several_devices() {
        true => limits::BOARDS.check(item.functions.len()),
        false => Ok(()),
    }
}

/// The runner allows a name twice, but filters and reports must tell the two apart.
pub fn cases(items: &[Item]) -> Vec<Case> {
    let mut names = HashSet::new();
    let case = |item: &Item| {
        let mut name = item.name.clone();
        while !names.insert(name.clone()) {
            name += &format!(" ({})", item.number);
        }
        Case {
            tags: item.tags.clone(),
            ignored: item.has("ignore") || item.has("disable"),
            ..Case::named(name)
        }
    };
    items.iter().map(case).collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn parse(lines: &[String]) -> Result<Vec<Item>, String> {
        let mut items = Vec::new();
        (lines.iter().try_for_each(|line| read(&mut items, line))).map(|()| items)
    }

    fn rows(item: &Item) -> Vec<String> {
        let tags = String::from_iter(item.tags.iter().map(|tag| format!("[{tag}]")));
        let functions = (1..).zip(&item.functions);
        let mut rows = vec![format!("({})\t\"{}\" {tags}", item.number, item.name)];
        rows.extend(functions.map(|(number, name)| format!("\t({number})\t\"{name}\"")));
        rows
    }

    fn menus() -> impl Strategy<Value = Vec<Item>> {
        let name = r#"[ab "()\[\]:2é]{1,6}"#;
        let item = (name, vec("[a-z=0-9 ]{1,6}", 0..3), vec("[a-z_]{1,6}", 0..3));
        let numbered = |(number, (name, tags, functions))| Item {
            number,
            name,
            tags,
            functions,
        };
        vec(item, 2..12).prop_map(move |items| (1..).zip(items).map(numbered).collect())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_menu_is_read_back_between_other_lines(items in menus(), log in r"[A-Z (0-9):]{0,12}") {
            let lines = items.iter().flat_map(rows).flat_map(|row| [log.clone(), row]);
            prop_assert_eq!(parse(&Vec::from_iter(lines)), Ok(items.clone()));
            let names = HashSet::<_>::from_iter(cases(&items).into_iter().map(|case| case.name));
            prop_assert_eq!(names.len(), items.len());
        }

        #[test]
        fn a_lost_item_is_noticed(mut items in menus(), lost: prop::sample::Index) {
            items.remove(lost.index(items.len() - 1));
            prop_assert!(parse(&Vec::from_iter(items.iter().flat_map(rows))).is_err());
        }
    }
}
