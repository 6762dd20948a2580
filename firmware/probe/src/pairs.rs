//! The payload of settings and of a hello.

use core::fmt;

use crate::{Error, MAX_PAYLOAD};

/// Keys and values of text, in the order in which they were packed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pairs<'a>(pub(crate) &'a str);

const TERMINATOR: char = '\0';

impl<'a> Pairs<'a> {
    /// Lays the pairs out in `buffer`.
    pub fn pack<'t>(
        pairs: impl IntoIterator<Item = (&'t str, &'t str)>,
        buffer: &'a mut [u8; MAX_PAYLOAD],
    ) -> Result<Self, Error> {
        let mut length = 0;
        for text in pairs.into_iter().flat_map(|(key, value)| [key, value]) {
            if text.contains(TERMINATOR) {
                return Err(Error::Nul);
            }
            let place = buffer.get_mut(length..=length + text.len());
            let place = place.ok_or(Error::TooLong)?;
            place[..text.len()].copy_from_slice(text.as_bytes());
            place[text.len()] = TERMINATOR as u8;
            length += place.len();
        }
        let packed = str::from_utf8(&buffer[..length]).expect("joined strings are UTF-8");
        Ok(Self(packed))
    }

    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let is_closed = text.is_empty() || text.ends_with(TERMINATOR);
        let is_paired = text.matches(TERMINATOR).count().is_multiple_of(2);
        (is_closed && is_paired).then_some(Self(text))
    }

    /// Each key with its value.
    pub fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let mut texts = self.0.split_terminator(TERMINATOR);
        core::iter::from_fn(move || texts.next().zip(texts.next()))
    }

    /// The first value that has this key.
    pub fn get(self, key: &str) -> Option<&'a str> {
        self.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
    }
}

/// Shows the keys alone, since a value may be a password.
impl fmt::Debug for Pairs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys = self.iter().map(|(key, _)| key);
        f.debug_list().entries(keys).finish()
    }
}
