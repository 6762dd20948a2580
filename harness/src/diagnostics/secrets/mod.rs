//! Keeps credentials, and the values of `redact` columns, out of all that a run prints or writes.
//!
//! Steps see everything as it is. Text is masked on its way out, by the names that stand before
//! credentials and by the values that have been learnt: a token is secret in a console line too.

mod credentials;
#[cfg(test)]
mod tests;
mod values;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub use credentials::is_credential;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
pub use values::Values;

use crate::lock;

pub const MASK: &str = "[redacted]";
/// To mask every `1` or `yes` would hide nothing, and leave no message readable.
const MIN_LENGTH: usize = 4;
/// What is known by its name alone may be no secret, and so must be longer.
const MIN_LENGTH_BY_NAME: usize = 6;
/// Masking these everywhere would only give them away.
const COMMON_WORDS: [&str; 6] = ["password", "postgres", "secret", "token", "true", "null"];

/// Gives values that have become secret. Unless it is told to insist, it may put that off.
pub type Source = Box<dyn FnMut(bool) -> Vec<String> + Send>;

/// The secrets of one scenario. A clone shares them.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Shared>);

#[derive(Default)]
struct Shared {
    values: Mutex<Values>,
    sources: Mutex<Vec<Source>>,
}

impl Secrets {
    /// Those of this process's environment, which every program that it starts inherits.
    pub fn from_environment() -> Self {
        let secrets = Self::default();
        for (name, value) in std::env::vars_os() {
            secrets.add_if_credential(&name.to_string_lossy(), &value.to_string_lossy());
        }
        secrets
    }

    /// Also as JSON and URLs spell it.
    pub fn add(&self, value: &str) {
        let values = &mut *lock(&self.0.values);
        if value.len() < MIN_LENGTH
            || values.contains(value.as_bytes())
            || COMMON_WORDS.contains(&value)
        {
            return;
        }
        let quoted = serde_json::Value::from(value).to_string();
        let unquoted = serde_json::from_str::<String>(&format!("\"{value}\""));
        let spellings: [Cow<str>; _] = [
            value.into(),
            quoted[1..quoted.len() - 1].into(),
            unquoted.map_or(value.into(), Cow::from),
            utf8_percent_encode(value, NON_ALPHANUMERIC).into(),
            percent_decode_str(value).decode_utf8_lossy(),
        ];
        let long_enough = spellings.iter().filter(|it| it.len() >= MIN_LENGTH);
        long_enough.for_each(|spelling| values.add(spelling.as_bytes()));
    }

    pub fn add_if_credential(&self, name: &str, value: &str) {
        if is_credential(name) && value.len() >= MIN_LENGTH_BY_NAME {
            self.add(value);
        }
    }

    /// Learns the credentials in a request, a reply or a command line.
    pub fn overhear(&self, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        let secrets = credentials::find(&text).flat_map(|found| found.secrets());
        (secrets.filter(|it| it.len() >= MIN_LENGTH_BY_NAME)).for_each(|it| self.add(&it));
    }

    /// Also those that follow a flag such as `--password`.
    pub fn overhear_command(&self, words: &[String]) {
        for [flag, value] in words.array_windows().filter(|it| it[0].starts_with('-')) {
            self.add_if_credential(flag, value);
        }
        words.iter().for_each(|word| self.overhear(word.as_bytes()));
    }

    pub fn add_source(&self, source: Source) {
        lock(&self.0.sources).push(source);
    }

    pub fn forget_sources(&self) {
        lock(&self.0.sources).clear();
    }

    /// Asks the sources for news.
    pub fn refresh(&self, insists: bool) {
        let new = Vec::from_iter(lock(&self.0.sources).iter_mut().flat_map(|it| it(insists)));
        new.iter().for_each(|value| self.add(value));
    }

    pub fn save(&self) -> Values {
        lock(&self.0.values).clone()
    }

    pub fn restore(&self, saved: &Values) {
        lock(&self.0.values).extend(saved);
    }

    pub fn hide(&self, text: &mut String) {
        let mut ranges = Vec::from_iter(credentials::find(text).map(|found| found.range));
        ranges.extend(
            lock(&self.0.values)
                .find(text.as_bytes())
                .into_iter()
                .map(|it| it.range),
        );
        replace(text, ranges, |_| MASK.into());
    }

    pub fn hidden(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.hide(&mut text);
        text
    }

    /// For output that need not be text.
    pub fn hidden_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let hidden = |chunk: std::str::Utf8Chunk| {
            [self.hidden(chunk.valid()).as_bytes(), chunk.invalid()].concat()
        };
        bytes.utf8_chunks().flat_map(hidden).collect()
    }

    /// For a snapshot, in which a chance likeness must not change anything.
    pub fn hide_certain(&self, text: &mut String) {
        let found = lock(&self.0.values).find(text.as_bytes()).into_iter();
        let ranges = found.filter(|it| it.is_certain).map(|it| it.range);
        replace(text, ranges.collect(), |_| MASK.into());
    }
}

/// A star for each character of a credential, so that what points into the text still does.
pub fn starred(mut text: String) -> String {
    let ranges = credentials::find(&text).map(|found| found.range).collect();
    replace(&mut text, ranges, |secret| {
        "*".repeat(secret.chars().count()).into()
    });
    text
}

/// Line breaks stay, since line numbers refer to the text.
fn replace(text: &mut String, mut ranges: Vec<Range<usize>>, mask: fn(&str) -> Cow<'static, str>) {
    if ranges.is_empty() {
        return;
    }
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, range| {
        let touches = next.start <= range.end;
        range.end = range.end.max(if touches { next.end } else { 0 });
        touches
    });
    let (mut masked, mut done) = (String::new(), 0);
    for range in ranges {
        let start = text.floor_char_boundary(range.start).max(done);
        masked += &text[done..start];
        done = text.ceil_char_boundary(range.end);
        masked += &Vec::from_iter(text[start..done].split('\n').map(mask)).join("\n");
    }
    *text = masked + &text[done..];
}
