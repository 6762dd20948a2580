//! `cargo xtask rules`: checks that every rule in the manual has a test and a scenario.
//!
//! A page states a rule on a line that starts `| A8 |` or `- **A8**`. A test checks the rules
//! that its name starts with (`a8_a12_...`), and a scenario those in its `tags`.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::shell::root;

const PAGES: [&str; 2] = ["docs/handheld.md", "docs/games"];
const CODE: [&str; 2] = ["game", "firmware"];
const SCENARIOS: [&str; 1] = ["scenarios"];
const SKIPPED_FOLDERS: [&str; 3] = ["target", "flows", "snapshots"];
/// On a rule's line, this excuses it from having a scenario.
const UNSEEN: &str = "(not visible in play)";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Id {
    game: char,
    number: u32,
}

/// Where an id is mentioned.
#[derive(Default)]
struct Rule {
    pages: Vec<String>,
    unseen: bool,
    tests: Vec<String>,
    scenarios: Vec<String>,
}

#[derive(Default)]
struct Rules(BTreeMap<Id, Rule>);

pub fn check() -> Result<()> {
    let mut rules = Rules::default();
    each_file(&PAGES, &["md"], |path, text| rules.read_page(path, text))?;
    each_file(&CODE, &["rs"], |_, text| rules.read_code(text))?;
    each_file(&SCENARIOS, &["yaml", "yml"], |path, text| {
        rules.read_scenario(path, text)
    })?;
    print!("{}", rules.table()?);
    let faults = rules.faults();
    ensure!(
        faults.is_empty(),
        "the rules are not all covered:\n  {}",
        faults.join("\n  ")
    );
    println!("\nAll {} rules are covered.", rules.0.len());
    Ok(())
}

impl Id {
    fn parse(text: &str) -> Option<Self> {
        let (game, digits) = text.split_at_checked(1)?;
        let game = game
            .chars()
            .next()
            .filter(char::is_ascii_alphabetic)?
            .to_ascii_uppercase();
        Some(Self {
            game,
            number: digits.parse().ok()?,
        })
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{}", self.game, self.number))
    }
}

impl Rules {
    fn read_page(&mut self, path: &str, text: &str) {
        for (line, number) in text.lines().zip(1..) {
            let between = |start, end| Some(line.strip_prefix(start)?.split_once(end)?.0.trim());
            if let Some(id) = between("|", "|")
                .or(between("- **", "**"))
                .and_then(Id::parse)
            {
                let rule = self.0.entry(id).or_default();
                rule.pages.push(format!("{path}:{number}"));
                rule.unseen = line.contains(UNSEEN);
            }
        }
    }

    fn read_code(&mut self, text: &str) {
        let mut attributes = Vec::new();
        for line in text.lines().map(str::trim) {
            if line.starts_with("#[") || line.starts_with("//") {
                attributes.push(line);
                continue;
            }
            let runs = attributes.contains(&"#[test]")
                && !attributes.iter().any(|a| a.starts_with("#[ignore"));
            if runs && let Some((name, _)) = line.trim_start_matches("fn ").split_once('(') {
                for id in name.split('_').map_while(Id::parse) {
                    self.0.entry(id).or_default().tests.push(name.to_owned());
                }
            }
            attributes.clear();
        }
    }

    /// Reads the list under the top-level key `tags`, in either of YAML's styles.
    fn read_scenario(&mut self, path: &str, text: &str) {
        let mut lines = text.lines().skip_while(|line| !line.starts_with("tags:"));
        let first = lines.next();
        let rest = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
        let list = first
            .into_iter()
            .chain(rest)
            .filter_map(|line| line.split('#').next());
        let tags = list.flat_map(|line| line.split([' ', ',', '[', ']', '"', '\'']));
        for id in tags.filter_map(Id::parse) {
            self.0
                .entry(id)
                .or_default()
                .scenarios
                .push(path.to_owned());
        }
    }

    fn table(&self) -> Result<String> {
        let tests = self.0.values().flat_map(|rule| &rule.tests);
        let width = tests.map(String::len).max().unwrap_or(0);
        let mut table = format!("rule  {:width$}  scenarios\n", "tests");
        for (id, rule) in &self.0 {
            let lacking = if rule.unseen { UNSEEN } else { "NONE" };
            for row in 0..rule.tests.len().max(rule.scenarios.len()).max(1) {
                let first = |text| if row == 0 { text } else { "" };
                let id = id.to_string();
                let test = rule.tests.get(row).map_or(first("NONE"), String::as_str);
                let scenario = rule
                    .scenarios
                    .get(row)
                    .map_or(first(lacking), String::as_str);
                let line = format!("{:4}  {test:width$}  {scenario}", first(&id));
                writeln!(table, "{}", line.trim_end())?;
            }
        }
        Ok(table)
    }

    fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        if self.0.is_empty() {
            faults.push("the manual states no rule".to_owned());
        }
        for (&id, rule) in &self.0 {
            let Some(page) = rule.pages.first() else {
                let users = [&rule.tests[..], &rule.scenarios[..]].concat().join(", ");
                faults.push(format!(
                    "{id} is on no page of the manual, but is named by {users}"
                ));
                continue;
            };
            let previous = Id {
                number: id.number.saturating_sub(1),
                ..id
            };
            if previous.number > 0
                && self
                    .0
                    .get(&previous)
                    .is_none_or(|rule| rule.pages.is_empty())
            {
                faults.push(format!("{page}: there is {id}, but no {previous}"));
            }
            if let Some(again) = rule.pages.get(1) {
                faults.push(format!("{again}: {id} is stated already, at {page}"));
            }
            if rule.tests.is_empty() {
                let prefix = id.to_string().to_lowercase();
                faults.push(format!(
                    "{page}: {id} has no test: start one's name with `{prefix}_`"
                ));
            }
            if rule.scenarios.is_empty() && !rule.unseen {
                faults.push(format!(
                    "{page}: {id} is in no scenario's `tags`, and not marked `{UNSEEN}`"
                ));
            }
        }
        faults
    }
}

/// Hands over the path and text of each file with one of these extensions, in order of path.
fn each_file(places: &[&str], extensions: &[&str], mut read: impl FnMut(&str, &str)) -> Result<()> {
    let mut paths = Vec::new();
    for place in places {
        walk(&root().join(place), &mut paths)?;
    }
    paths.retain(|path| {
        extensions
            .iter()
            .any(|wanted| path.extension().is_some_and(|found| found == *wanted))
    });
    paths.sort();
    for path in paths {
        let name = path.strip_prefix(root())?.display().to_string();
        read(
            &name,
            &fs::read_to_string(&path).with_context(|| format!("cannot read {name}"))?,
        );
    }
    Ok(())
}

fn walk(path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    if path.is_file() {
        files.push(path.to_owned());
    } else if !SKIPPED_FOLDERS.iter().any(|name| path.ends_with(name)) {
        for entry in
            fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?
        {
            walk(&entry?.path(), files)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "| id | rule |\n| A1 | Seen. |\n- **A2** Stored (not visible in play).\n";
    const TESTS: &str = "#[test]\nfn a1_a2_both_hold_at_g8() {}\n";

    fn rules(page: &str, code: &str, scenario: &str) -> Rules {
        let mut rules = Rules::default();
        rules.read_page("a.md", page);
        rules.read_code(code);
        rules.read_scenario("a.yaml", scenario);
        rules
    }

    #[test]
    fn covered_rules_are_tabled_with_tags_in_either_style() {
        for scenario in [
            "tags: [slow, \"A1\"] # A9\nname: A8",
            "tags:\n  - A1\nsteps:\n  - keys: A7",
        ] {
            let rules = rules(PAGE, TESTS, scenario);
            assert_eq!(rules.faults(), [""; 0]);
            assert_eq!(
                rules.table().unwrap(),
                "rule  tests                  scenarios\n\
                 A1    a1_a2_both_hold_at_g8  a.yaml\n\
                 A2    a1_a2_both_hold_at_g8  (not visible in play)\n"
            );
        }
    }

    #[test]
    fn helpers_and_ignored_tests_do_not_count() {
        let code = "fn a1_helper() {}\n#[test]\n#[ignore]\nfn a1_off() {}\n#[test]\nfn a2_on() {}";
        let faults = rules(PAGE, code, "tags: [A1]").faults();
        assert_eq!(
            faults,
            ["a.md:2: A1 has no test: start one's name with `a1_`"]
        );
    }

    #[test]
    fn each_kind_of_fault_is_named() {
        let page = format!("{PAGE}| A4 | Late. |\n| A1 | Again. |");
        let code = format!("{TESTS}#[test]\nfn a4_holds() {{}}");
        assert_eq!(
            rules(&page, &code, "tags: [A1, B1]").faults(),
            [
                "a.md:5: A1 is stated already, at a.md:2",
                "a.md:4: there is A4, but no A3",
                "a.md:4: A4 is in no scenario's `tags`, and not marked `(not visible in play)`",
                "B1 is on no page of the manual, but is named by a.yaml",
            ]
        );
        assert_eq!(rules("", "", "").faults(), ["the manual states no rule"]);
    }
}
