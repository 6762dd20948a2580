//! What a regular expression has matched.

use std::collections::BTreeMap;

use regex::bytes::{Captures, Regex};

use super::Pattern;
use super::pattern::Needle;
use crate::screen::text::words;

/// The groups of a [regular expression](Pattern::regex) in one match.
#[derive(Clone, Debug, Default)]
pub struct Groups(BTreeMap<String, String>);

impl Groups {
    pub(crate) fn new(regex: &Regex, found: &Captures) -> Self {
        let mut groups = BTreeMap::new();
        for (index, (name, group)) in regex.capture_names().zip(found.iter()).enumerate() {
            let Some(group) = group else { continue };
            for key in [index.to_string()]
                .into_iter()
                .chain(name.map(String::from))
            {
                groups.insert(key, String::from_utf8_lossy(group.as_bytes()).into_owned());
            }
        }
        Self(groups)
    }

    /// The text of a group, by its number or its name, if it took part in the match.
    pub fn get(&self, group: impl ToString) -> Option<&str> {
        self.0.get(&group.to_string()).map(String::as_str)
    }
}

impl Pattern {
    /// The numbers and names of its groups. A plain text has none.
    pub(crate) fn group_names(&self) -> Vec<String> {
        let Needle::Regex(regex) = &self.0 else {
            return Vec::new();
        };
        let numbers = (0..regex.captures_len()).map(|it| it.to_string());
        (numbers.chain(regex.capture_names().flatten().map(String::from))).collect()
    }

    /// Its first match, in which a text stands as itself.
    pub(crate) fn shown_in(&self, bytes: &[u8]) -> Option<Groups> {
        match &self.0 {
            Needle::Regex(regex) => Some(Groups::new(regex, &regex.captures(bytes)?)),
            Needle::Text(text) => words::find(bytes, text, 0, true).map(|_| Groups::default()),
        }
    }
}
