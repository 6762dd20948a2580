//! What the checks of text look for.

use std::fmt;
use std::sync::Arc;

use regex::bytes::{Regex, RegexBuilder};

use super::{Error, Result};
use crate::diagnostics::{self, Diagnostic, printable};

/// How much is shown on either side of a match.
const CONTEXT: usize = 120;

/// A text, a [regular expression](Self::regex) or [bytes](Self::bytes). A `&str` converts into it.
///
/// A text that is waited for must stand as itself: `12` is not found in `120`.
#[derive(Clone, Debug)]
pub struct Pattern(
    pub(super) Needle,
    /// If the expression stands for these bytes, a wait needs no end of a line after them.
    pub(super) Option<Arc<[u8]>>,
);

#[derive(Clone, Debug)]
pub(super) enum Needle {
    Text(String),
    Regex(Arc<Regex>),
}

impl From<&str> for Pattern {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self(Needle::Text(text), None)
    }
}

impl Pattern {
    /// In the syntax of the `regex` crate. `^` and `$` match at the ends of lines.
    #[track_caller]
    pub fn regex(source: &str) -> Result<Self> {
        Error::located(Self::compile(source).map_err(Error::from))
    }

    /// Exactly these bytes, wherever they stand.
    #[track_caller]
    pub fn bytes(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Error::located(Self::of_bytes(bytes.as_ref()).map_err(Error::from))
    }

    pub(crate) fn of_bytes(bytes: &[u8]) -> diagnostics::Result<Self> {
        let escaped = String::from_iter(bytes.iter().map(|byte| format!(r"\x{byte:02x}")));
        let regex = Self::compile(&format!("(?-u){escaped}"))?;
        Ok(Self(regex.0, Some(bytes.into())))
    }

    pub(crate) fn compile(source: &str) -> diagnostics::Result<Self> {
        let regex = (RegexBuilder::new(source).multi_line(true).crlf(true)).build();
        let regex = regex.map_err(|error| {
            let error = error.to_string();
            let cause = error.rsplit("error: ").next().unwrap_or_default();
            Diagnostic::new(format!("invalid regular expression: {cause}"))
        })?;
        let mut parser = regex_syntax::ParserBuilder::new().utf8(false).build();
        if (parser.parse(source)).is_ok_and(|it| it.properties().minimum_len() == Some(0)) {
            return Err(Diagnostic::new(
                "this regular expression matches the empty text, and so anything: \
                 look for a stray `|`, or write `+` for `*`",
            ));
        }
        Ok(Self(Needle::Regex(Arc::new(regex)), None))
    }

    pub(crate) fn check(&self) -> diagnostics::Result<()> {
        match self.source() {
            "" => Err(Diagnostic::new("an empty text matches anything")),
            _ => Ok(()),
        }
    }

    /// Where the first match starts, even inside a word.
    pub(super) fn find(&self, bytes: &[u8]) -> Option<usize> {
        match &self.0 {
            Needle::Text(text) => memchr::memmem::find(bytes, text.as_bytes()),
            Needle::Regex(regex) => Some(regex.find(bytes)?.start()),
        }
    }

    /// That match, within its line.
    pub(super) fn excerpt(&self, bytes: &[u8]) -> Option<String> {
        let start = self.find(bytes)?;
        let line = memchr::memrchr(b'\n', &bytes[..start]).map_or(0, |end| end + 1);
        let end = memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |end| start + end);
        let shown = line.max(start.saturating_sub(CONTEXT))..end.min(start + 2 * CONTEXT);
        Some(printable(&bytes[shown]))
    }

    pub(crate) fn source(&self) -> &str {
        match &self.0 {
            Needle::Text(text) => text,
            Needle::Regex(regex) => regex.as_str(),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(bytes) = &self.1 {
            f.write_str("the bytes")?;
            return bytes.iter().try_for_each(|byte| write!(f, " {byte:02x}"));
        }
        match &self.0 {
            Needle::Text(text) => write!(f, "{text:?}"),
            Needle::Regex(regex) => write!(f, "a match for /{regex}/"),
        }
    }
}
