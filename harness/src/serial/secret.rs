//! Keeps the Wi-Fi password out of logs and reports, whatever a firmware or a server prints.

const MASK: &str = "[password]";

#[derive(Clone, Default)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: String) -> Self {
        Self(text)
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    pub fn hide(&self, text: &mut String) {
        if !self.0.is_empty() {
            *text = text.replace(&self.0, MASK);
        }
    }

    /// Takes from a stream what is safe to pass on: all but an end that could begin the secret.
    pub fn take_safe(&self, pending: &mut Vec<u8>) -> Vec<u8> {
        let (secret, mut safe) = (self.0.as_bytes(), Vec::new());
        let mut rest = &pending[..];
        while let [first, after @ ..] = rest {
            if !secret.is_empty() && rest.starts_with(secret) {
                safe.extend(MASK.bytes());
                rest = &rest[secret.len()..];
            } else if secret.starts_with(rest) {
                break;
            } else {
                safe.push(*first);
                rest = after;
            }
        }
        pending.drain(..pending.len() - rest.len());
        safe
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_is_hidden_however_the_stream_is_cut(text in "[xy ]{0,40}", size in 1..9_usize) {
            let (secret, mut pending, mut passed) = (Secret::new("xxyx".into()), vec![], vec![]);
            for chunk in text.as_bytes().chunks(size) {
                pending.extend(chunk);
                passed.extend(secret.take_safe(&mut pending));
            }
            passed.extend(pending);
            prop_assert_eq!(String::from_utf8(passed).unwrap(), text.replace("xxyx", MASK));
        }
    }
}
