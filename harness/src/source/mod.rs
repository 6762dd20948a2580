//! The files that users write, and places in them.

mod paths;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

pub use paths::{Named, absolute, shown, slashed};

use crate::diagnostic::Diagnostic;
use crate::error::cause;
use crate::limits::{self, Limit};

pub const BACKSLASH_HELP: &str =
    "`\\` is special between double quotes; use single ones, or write paths with `/`";

#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    /// The path as messages show it.
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(path: &Path, text: &str) -> Arc<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let later_lines = text.match_indices('\n').map(|(at, _)| at + 1);
        Arc::new(Self {
            path: path.to_owned(),
            name: shown(path),
            line_starts: [0].into_iter().chain(later_lines).collect(),
            text,
        })
    }

    /// Reads UTF-8, or UTF-16 with a byte-order mark, with any kind of line end.
    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        let refuse = |why: String| Diagnostic::new(format!("cannot read {}: {why}", shown(path)));
        let bytes = read(path, limits::FILE_SIZE).map_err(|error| refuse(cause(&error)))?;
        let text = decode(&bytes).map_err(|why| refuse(why).help("save the file as UTF-8"))?;
        Ok(Self::new(path, &text))
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end.max(start));
        Span {
            source: Arc::clone(self),
            range: start..end,
        }
    }

    /// A path that this file names: relative to its folder, with either kind of slash.
    pub fn resolve(&self, written: &str) -> PathBuf {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        folder.join(slashed(written))
    }
}

/// A device or a pipe, which may have no end, is refused.
pub fn read(path: &Path, limit: Limit) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let size = metadata.len().try_into().unwrap_or(usize::MAX);
    limit.check(size).map_err(io::Error::other)?;
    fs::read(path)
}

pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| "it is not valid UTF-16".to_owned())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let valid = &bytes[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            format!("line {line} is not valid UTF-8")
        })?,
    };
    if text.contains('\0') {
        return Err("it is not text: it holds a NUL byte".into());
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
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
    fn byte_order_marks_choose_the_encoding_and_vanish() {
        assert_eq!(decode(b"\xef\xbb\xbfa\xc3\xa9").unwrap(), "aé");
        assert_eq!(decode(b"\xff\xfea\0\xe9\0").unwrap(), "aé");
        assert_eq!(decode(b"\xfe\xff\0a\0\xe9").unwrap(), "aé");
    }

    #[test]
    fn latin_1_is_refused_with_its_line() {
        let refusal = decode(b"a\nb\ncaf\xe9\n").unwrap_err();
        assert_eq!(refusal, "line 3 is not valid UTF-8");
    }

    #[test]
    fn every_kind_of_line_end_counts_as_one_line() {
        let source = Source::new(Path::new("a.yaml"), "a\r\nb\rc\nd");
        let at = source.text.find('d').unwrap();
        assert_eq!(source.span(at..at + 1).to_string(), "a.yaml:4");
    }
}
