//! What the two ends can say, and how each message's payload is laid out.

use core::fmt;

use crate::MAX_PAYLOAD;

/// A released number is never given another meaning.
mod kind {
    pub const IDENTIFY: u8 = 1;
    pub const HELLO: u8 = 2;
    pub const ACCEPTED: u8 = 3;
    pub const REFUSED: u8 = 4;
    pub const SETTINGS: u8 = 5;
}

/// One message, from the host or from the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Message<'a> {
    /// From the host: asks for a [`Hello`](Self::Hello), and begins a new conversation.
    Identify,
    /// From the device: it is listening, and this is what it is.
    Hello(Pairs<'a>),
    /// From the device: the request with the same sequence number has taken effect.
    Accepted,
    /// From the device: the request changed nothing, for this reason.
    Refused(&'a str),
    /// From the host: settings, to be taken all together or not at all.
    Settings(Pairs<'a>),
    /// A message of this kind arrived whole, but this release cannot read it.
    Unknown(u8),
}

impl<'a> Message<'a> {
    pub(crate) fn to_parts(self) -> (u8, &'a [u8]) {
        match self {
            Self::Identify => (kind::IDENTIFY, &[]),
            Self::Hello(pairs) => (kind::HELLO, pairs.0.as_bytes()),
            Self::Accepted => (kind::ACCEPTED, &[]),
            Self::Refused(reason) => (kind::REFUSED, reason.as_bytes()),
            Self::Settings(pairs) => (kind::SETTINGS, pairs.0.as_bytes()),
            Self::Unknown(kind) => (kind, &[]),
        }
    }

    pub(crate) fn from_parts(kind: u8, payload: &'a [u8]) -> Self {
        let text = str::from_utf8(payload).ok();
        let message = match kind {
            kind::IDENTIFY => Some(Self::Identify),
            kind::HELLO => text.and_then(Pairs::parse).map(Self::Hello),
            kind::ACCEPTED => Some(Self::Accepted),
            kind::REFUSED => text.map(Self::Refused),
            kind::SETTINGS => text.and_then(Pairs::parse).map(Self::Settings),
            _ => None,
        };
        message.unwrap_or(Self::Unknown(kind))
    }
}

/// Keys and values of text, in the order in which they were packed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pairs<'a>(&'a str);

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

    fn parse(text: &'a str) -> Option<Self> {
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

/// Why a message cannot be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Its payload is longer than [`MAX_PAYLOAD`].
    TooLong,
    /// A key or a value holds a NUL character.
    Nul,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "a probe message holds at most {MAX_PAYLOAD} bytes"),
            Self::Nul => f.write_str("a key or value cannot hold a NUL character"),
        }
    }
}

impl core::error::Error for Error {}
