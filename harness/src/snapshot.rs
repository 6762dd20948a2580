//! Accepted snapshots, and the pending files that lie beside them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;

use crate::diagnostic::counted;
use crate::error::{Outcome, Problem};
use crate::files;
use crate::picture::{Depth, Picture, Rect, hex};
use crate::source::{decode, shown};

pub const FOLDER: &str = "snapshots";
pub const SCREEN: &str = ".png";
pub const ROWS: &str = ".snap";
const PENDING_SCREEN: &str = ".new.png";
const PENDING_ROWS: &str = ".snap.new";
const DIFFERENCE: &str = ".diff.png";
/// The layout of the rows in a `.snap` file.
const ROWS_FORMAT: u32 = 1;
const MAX_DIFF_LINES: usize = 60;
/// After this long, a difference is shown more coarsely.
const TIME_TO_DIFF: Duration = Duration::from_secs(2);

/// Whether a snapshot's name stays inside its folder and clear of the pending files' names.
pub fn is_name(name: &str) -> bool {
    // macOS types an accent as a mark of its own.
    let is_accent = |c| ('\u{300}'..='\u{36f}').contains(&c);
    let allowed = |c: char| c.is_alphanumeric() || is_accent(c) || " -_.,+()".contains(c);
    let reserved = name.starts_with('.') || name.ends_with(".new") || name.ends_with(".diff");
    !name.is_empty() && name.len() <= 200 && name.chars().all(allowed) && !reserved
}

pub fn folder_of(scenario: &Path) -> PathBuf {
    scenario
        .with_file_name(FOLDER)
        .join(scenario.file_stem().unwrap_or_default())
}

/// A scenario's accepted snapshots, but for those whose files' names are `used`.
pub fn unused(scenario: &Path, used: &BTreeSet<String>) -> Vec<PathBuf> {
    let mut files = files::walk(&folder_of(scenario), &|_| false).unwrap_or_default();
    files.retain(|file| {
        let name = files::name(file);
        let stem = name.strip_suffix(SCREEN).or(name.strip_suffix(ROWS));
        stem.is_some_and(is_name) && !used.contains(&name)
    });
    files
}

/// What a step saw.
pub enum Taken<'a> {
    Screen {
        picture: Picture,
        mask: &'a [Rect],
    },
    /// The whole text of a `.snap` file.
    Rows(String),
}

impl Taken<'_> {
    pub fn rows(scenario: &Path, dump: &str) -> Self {
        let source = serde_json::Value::from(files::name(scenario));
        Self::Rows(format!(
            "---\nsource: {source}\ninfo:\n  format: {ROWS_FORMAT}\n---\n{dump}"
        ))
    }

    fn bytes(&self) -> Vec<u8> {
        match self {
            Self::Screen { picture, .. } => picture.to_png(),
            Self::Rows(text) => text.clone().into_bytes(),
        }
    }
}

pub enum Verdict {
    Same,
    Missing,
    /// How, and for a screen a picture of it.
    Different(Problem, Option<Picture>),
}

pub struct Snapshot {
    pub accepted: PathBuf,
}

impl Snapshot {
    pub fn of(scenario: &Path, name: &str, ending: &str) -> Self {
        let accepted = folder_of(scenario).join(format!("{name}{ending}"));
        Self { accepted }
    }

    /// The snapshot for which `file` is pending, if it is such a file.
    pub fn awaiting(file: &Path) -> Option<Self> {
        let name = files::name(file);
        let renamed = |pending, ending| Some(format!("{}{ending}", name.strip_suffix(pending)?));
        let accepted = renamed(PENDING_SCREEN, SCREEN).or_else(|| renamed(PENDING_ROWS, ROWS))?;
        let accepted = file.with_file_name(accepted);
        Some(Self { accepted })
    }

    pub fn is_screen(&self) -> bool {
        !files::name(&self.accepted).ends_with(ROWS)
    }

    fn beside(&self, ending: &str) -> PathBuf {
        self.accepted.with_extension(&ending[1..])
    }

    pub fn pending(&self) -> PathBuf {
        self.beside(if self.is_screen() {
            PENDING_SCREEN
        } else {
            PENDING_ROWS
        })
    }

    pub fn difference(&self) -> Option<PathBuf> {
        self.is_screen().then(|| self.beside(DIFFERENCE))
    }

    pub fn compare(&self, taken: &Taken) -> Outcome<Verdict> {
        let Some(accepted) = files::read_if_present(&self.accepted)? else {
            return Ok(Verdict::Missing);
        };
        Ok(match taken {
            Taken::Screen { picture, mask } => match Picture::from_png(&accepted) {
                Ok(accepted) => compare_pictures(&accepted, picture, picture.depth, mask),
                Err(why) => {
                    Verdict::Different(Problem::new(format!("its PNG cannot be read: {why}")), None)
                }
            },
            Taken::Rows(text) => match decode(&accepted) {
                Ok(accepted) => compare_rows(&accepted, text),
                Err(why) => Verdict::Different(Problem::new(why), None),
            },
        })
    }

    /// Leaves the pending files, and names them in the problem.
    pub fn propose(
        &self,
        taken: &Taken,
        highlighted: Option<&Picture>,
        mut problem: Problem,
    ) -> Outcome<Problem> {
        self.discard()?;
        files::write(&self.pending(), &taken.bytes())?;
        if self.accepted.exists() {
            problem = problem.with("expected", shown(&self.accepted));
        }
        problem = problem.with("actual", shown(&self.pending()));
        if let Some((picture, path)) = highlighted.zip(self.difference()) {
            files::write(&path, &picture.to_png())?;
            problem = problem.with("difference", shown(&path));
        }
        Ok(problem)
    }

    pub fn store(&self, taken: &Taken) -> Outcome {
        files::write_durably(&self.accepted, &taken.bytes())?;
        self.discard()
    }

    pub fn accept(&self) -> Outcome {
        let pending = self.pending();
        let bytes = fs::read(&pending).map_err(|error| files::trouble("read", &pending, &error))?;
        files::write_durably(&self.accepted, &bytes)?;
        self.discard()
    }

    pub fn discard(&self) -> Outcome {
        let mut leftovers = self.difference().into_iter().chain([self.pending()]);
        leftovers.try_for_each(|file| files::remove_if_present(&file))
    }
}

fn compare_pictures(accepted: &Picture, actual: &Picture, depth: Depth, mask: &[Rect]) -> Verdict {
    if accepted.size() != actual.size() {
        let size = |picture: &Picture| format!("{}x{}", picture.width, picture.height);
        let message = format!("the screen is {}, not {}", size(actual), size(accepted));
        return Verdict::Different(Problem::new(message), None);
    }
    let Some(difference) = actual.difference(accepted, depth, mask) else {
        return Verdict::Same;
    };
    let (x, y) = difference.points[0];
    let first = format!(
        "({x}, {y}) is {}, not {}",
        hex(actual.at(x, y)),
        hex(accepted.at(x, y))
    );
    let count = counted(difference.points.len(), "pixel");
    let problem = Problem::new(format!("{count} changed, within {}", difference.bounds));
    Verdict::Different(
        problem.with("first pixel", first),
        Some(actual.highlight(&difference)),
    )
}

fn compare_rows(accepted: &str, actual: &str) -> Verdict {
    let (accepted, actual) = (body(accepted), body(actual));
    if accepted == actual {
        return Verdict::Same;
    }
    let problem = Problem::new("the rows changed");
    Verdict::Different(
        problem.with_lines("- expected, + actual", diff(&accepted, &actual)),
        None,
    )
}

/// What follows the header, whatever git or an editor did to the ends of the lines.
pub fn body(file: &str) -> String {
    let mut lines = file
        .trim_start_matches('\u{feff}')
        .split(['\n', '\r'])
        .map(str::trim_end)
        .filter(|line| !line.is_empty())
        .peekable();
    if lines.next_if_eq(&"---").is_some() {
        lines.find(|line| *line == "---");
    }
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// The lines that changed, each group under the name of its table.
pub fn diff(old: &str, new: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut heading = None;
    let changes = TextDiff::configure()
        .timeout(TIME_TO_DIFF)
        .diff_lines(old, new);
    for change in changes.iter_all_changes() {
        let line = change.value().trim_end();
        if change.tag() != similar::ChangeTag::Equal {
            lines.extend(heading.take().filter(|_| line.starts_with(' ')));
            lines.push(format!(
                "{} {}",
                change.tag(),
                line.replacen("  - {", "  {", 1)
            ));
        } else if line.ends_with(':') {
            heading = Some(format!("  {line}"));
        }
    }
    shortened(lines)
}

pub fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MAX_DIFF_LINES {
        let rest = lines.split_off(MAX_DIFF_LINES).len();
        lines.push(format!("and {rest} more"));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder_or_pose_as_a_pending_file() {
        for name in ["../x", "/x", r"a\b", "..", "c:x", "x.new", "x.diff", ""] {
            assert!(!is_name(name), "{name}");
        }
        assert!(is_name("round 1.5-café"));
    }

    #[test]
    fn a_name_with_a_dot_keeps_it_in_its_pending_file() {
        let snapshot = Snapshot::of(Path::new("s/a.test.yaml"), "v1.2", SCREEN);
        assert_eq!(
            snapshot.pending(),
            Path::new("s/snapshots/a.test/v1.2.new.png")
        );
        assert_eq!(
            Snapshot::awaiting(&snapshot.pending()).unwrap().accepted,
            snapshot.accepted
        );
    }

    #[test]
    fn rows_match_whatever_the_header_and_the_line_ends() {
        let accepted = "\u{feff}---\r\nsource: old.yaml\r\n---\r\nt:\r\n  - { a: 1 }";
        let compare =
            |rows: &str| compare_rows(accepted, &format!("---\nsource: new\n---\nt:\n{rows}\n"));
        assert!(matches!(compare("  - { a: 1 }"), Verdict::Same));
        assert!(matches!(compare("  - { a: 2 }"), Verdict::Different(..)));
    }
}
