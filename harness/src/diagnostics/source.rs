//! The text of a user's file, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Diagnostic, shown, slashed};

pub const BACKSLASH_HELP: &str =
    "`\\` is special between double quotes; use single ones, or write paths with `/`";

#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    /// The path as messages show it.
    pub name: String,
    pub text: String,
    /// Whether a client of `serve` has sent it. It then names no file or program of the host.
    pub is_from_client: bool,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(path: &Path, text: &str) -> Arc<Self> {
        Self::of(path, text, false)
    }

    /// `name` is only for messages.
    pub fn from_client(name: &str, text: &str) -> Arc<Self> {
        Self::of(Path::new(name), text, true)
    }

    fn of(path: &Path, text: &str, is_from_client: bool) -> Arc<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let later_lines = text.match_indices('\n').map(|(at, _)| at + 1);
        Arc::new(Self {
            path: path.to_owned(),
            name: match is_from_client {
                true => path.display().to_string(),
                false => shown(path),
            },
            is_from_client,
            line_starts: [0].into_iter().chain(later_lines).collect(),
            text,
        })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end.max(start));
        Span {
            source: Arc::clone(self),
            range: start..end,
        }
    }

    /// The line of this number, without its indentation.
    pub fn line(self: &Arc<Self>, number: usize) -> Span {
        let start = self.line_starts[number.clamp(1, self.line_starts.len()) - 1];
        let line = self.text[start..].lines().next().unwrap_or_default();
        self.span(start + line.len() - line.trim_start().len()..start + line.trim_end().len())
    }

    /// A path that this file names: relative to its folder, with either kind of slash.
    pub fn resolve(&self, written: &str) -> PathBuf {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        folder.join(slashed(written))
    }
}

/// A range of bytes in a file.
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn line(&self) -> usize {
        let starts = &self.source.line_starts;
        starts.partition_point(|&start| start <= self.range.start)
    }

    /// The whole line in which it starts.
    pub fn line_text(&self) -> &str {
        let rest = &self.source.text[self.source.line_starts[self.line() - 1]..];
        rest.lines().next().unwrap_or_default()
    }

    /// An error in a file's syntax, with help for a cause that cannot be seen.
    pub fn syntax_error(&self, format: &str, message: &str) -> Diagnostic {
        let error = self.error(format!("invalid {format}: {message}"));
        let text = &self.source.text;
        match text
            .find('\u{a0}')
            .map(|at| self.source.span(at..at).line())
        {
            Some(line) => error.note(format!("line {line} has a no-break space; retype it")),
            None => error,
        }
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_counts_as_one_line() {
        let source = Source::new(Path::new("a.yaml"), "a\r\nb\rc\nd");
        let at = source.text.find('d').unwrap();
        assert_eq!(source.span(at..at + 1).to_string(), "a.yaml:4");
    }
}
