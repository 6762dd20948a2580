//! The lines that Unity prints, with or without its fixtures.

use std::sync::LazyLock;

use regex::Regex;

use super::sign::{Ending, Mark, Name, Sign, Totals, pattern};

/// `file:line:name:FAIL: why`. No file ends in a digit, which keeps a log's time of day out. Unity
/// ends a failure's line only after `tearDown`, whose output may therefore follow directly.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(\S*?[^\s\d:]:[0-9]+):(.*?):(?:(PASS)(?: \([0-9]+ ms\))?\s*$|(FAIL|IGNORE|INFO):?(.*))",
    )
});
static TOTALS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([0-9]{1,9}) Tests ([0-9]{1,9}) Failures ([0-9]{1,9}) Ignored"));
/// With fixtures, a test's name comes first, then its output, and then its result with no name.
static FIXTURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(IGNORE_)?TEST\(([^\s,]+), ([^\s)]+)\)"));
static FIXTURE_PASS: LazyLock<Regex> = LazyLock::new(|| pattern(r" PASS( \([0-9]+ ms\))?$"));

pub fn read(line: &str) -> Vec<Sign> {
    if let Some(totals) = totals(line) {
        return vec![Sign::Totals(totals)];
    }
    let ending = |text| {
        let pass = || {
            FIXTURE_PASS
                .is_match(text)
                .then(|| Ending::bare(Mark::Pass, ""))
        };
        result(text).or_else(pass).map(Sign::Ended)
    };
    let Some(fixture) = FIXTURE.captures(line) else {
        return Vec::from_iter(ending(line));
    };
    let mut signs = vec![Sign::Started(Name::in_group(&fixture[2], &fixture[3]))];
    signs.extend(match fixture.get(1) {
        Some(_) => Some(Sign::Ended(Ending::bare(Mark::Ignore, ""))),
        None => ending(&line[fixture.get_match().end()..]),
    });
    signs
}

fn totals(line: &str) -> Option<Totals> {
    let (_, counts) = TOTALS.captures(line)?.extract();
    let [tests, failures, ignored] = counts.map(|it| it.parse().expect("nine digits fit"));
    Some(Totals {
        tests,
        failures,
        ignored,
    })
}

fn result(line: &str) -> Option<Ending> {
    let found = RESULT.captures(line)?;
    let why = found.get(5).map_or("", |it| it.as_str().trim());
    let (mark, message) = match found.get(3).or(found.get(4))?.as_str() {
        "PASS" => (Mark::Pass, String::new()),
        "IGNORE" => (Mark::Ignore, why.to_owned()),
        "FAIL" if why.is_empty() => (Mark::Fail, format!("{}: the test failed", &found[1])),
        "FAIL" => (Mark::Fail, format!("{}: {why}", &found[1])),
        _ => return None,
    };
    let name = match FIXTURE.captures(&found[2]) {
        Some(fixture) => Name::in_group(&fixture[2], &fixture[3]),
        None => Name {
            group: None,
            test: found[2].to_owned(),
        },
    };
    Some(Ending {
        name: Some(name).filter(|name| !name.test.is_empty()),
        mark,
        message,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn brief(line: &str) -> String {
        let word = |sign| match sign {
            Sign::Started(name) => format!("start {}", name.full()),
            Sign::Ended(it) => {
                let name = it.name.map_or("?".to_owned(), |name| name.full());
                format!("{:?} {name} [{}]", it.mark, it.message)
            }
            other => format!("{other:?}"),
        };
        Vec::from_iter(read(line).into_iter().map(word)).join(", ")
    }

    #[test]
    fn each_form_of_a_result_is_read_and_other_lines_are_not() {
        for (line, meaning) in [
            ("a.c:3:adds:PASS (12 ms)", "Pass adds []"),
            (r"C:\t\a.c:3:x: y:FAIL: 1:2", r"Fail x: y [C:\t\a.c:3: 1:2]"),
            ("a.c:3:t:FAIL", "Fail t [a.c:3: the test failed]"),
            ("a.c:3:t:FAILheap: 12", "Fail t [a.c:3: heap: 12]"),
            ("a.c:3:t:IGNORE: later", "Ignore t [later]"),
            ("TEST(g, t) PASS", "start g::t, Pass ? []"),
            (
                "TEST(g, t)a.c:3::FAIL: no",
                "start g::t, Fail ? [a.c:3: no]",
            ),
            ("TEST(g, t)I (5) app: hello", "start g::t"),
            ("IGNORE_TEST(g, t)", "start g::t, Ignore ? []"),
            ("a.c:3:TEST(g, t):FAIL: no", "Fail g::t [a.c:3: no]"),
            ("a.c:3:t:INFO: state:FAIL", ""),
            ("a.c:3:t:PASSWORD", ""),
            ("12:30:45:link:FAIL", ""),
        ] {
            assert_eq!(brief(line), meaning, "{line}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_failure_is_read_whatever_its_name_and_message_hold(
            before in "[a-z .]{0,9}",
            name in r#"[a-z]([a-z0-9 :"()é]){0,20}"#,
            why in "([a-z0-9 :]|:PASS|:IGNORE| PASS){0,12}",
        ) {
            let signs = read(&format!("{before}main/a.c:7:{name}:FAIL: {why}"));
            let [Sign::Ended(ending)] = &signs[..] else { panic!("{signs:?}") };
            prop_assert_eq!(ending.mark, Mark::Fail);
            prop_assert_eq!(ending.name.as_ref().map(Name::full), Some(name));
        }

        #[test]
        fn no_line_passes_without_the_word(
            line in r"([:(), é٣]|[0-9]{1,12}|a\.c|TEST|FAIL|IGNORE_?| Tests | Failures | Ignored){0,16}",
        ) {
            prop_assert!(!brief(&line).contains("Pass"));
        }
    }
}
