//! JSON as people edit it: with comments, and with a comma after the last item.

use super::DiagramIssue;
use crate::limits::NESTING;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Strict JSON in which every byte is where it was, so that messages point into the user's text.
pub fn to_strict(text: &str) -> Result<String, DiagramIssue> {
    let mut strict = String::with_capacity(text.len());
    let (mut depth, mut after_value, mut last_comma) = (0_usize, false, None);
    while let Some(first) = text[strict.len()..].chars().next() {
        let (at, rest) = (strict.len(), &text[strict.len()..]);
        let blank = match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(length) => length + "/**/".len(),
                None => return Err(DiagramIssue::new("this comment has no `*/`", at..at + 2)),
            },
            _ if first.is_whitespace() || first == BYTE_ORDER_MARK => first.len_utf8(),
            _ => 0,
        };
        if blank > 0 {
            strict.extend(std::iter::repeat_n(' ', blank));
            continue;
        }
        match first {
            '[' | '{' if depth == NESTING => {
                let message = format!("this is past the limit of {NESTING} levels of nesting");
                return Err(DiagramIssue::new(message, at..at + 1));
            }
            '[' | '{' => depth += 1,
            ']' | '}' => {
                depth = depth.saturating_sub(1);
                last_comma.inspect(|&comma| strict.replace_range(comma..comma + 1, " "));
            }
            _ => {}
        }
        last_comma = (first == ',' && after_value).then_some(at);
        after_value = !"[{,:".contains(first);
        strict.push_str(match first {
            '"' => string_at(rest),
            _ => &rest[..first.len_utf8()],
        });
    }
    Ok(strict)
}

/// Up to the closing quote, or else all.
fn string_at(text: &str) -> &str {
    let mut escaped = true;
    let is_end = |c| {
        !std::mem::replace(&mut escaped, false) && {
            escaped = c == '\\';
            c == '"'
        }
    };
    text.find(is_end).map_or(text, |end| &text[..=end])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn comments_and_last_commas_go_but_not_from_strings() {
        let text = "\u{feff}// é\n{\"a//\\\"\": [\"/*,]\\\\\", /* ] */ ],\t// x\r}";
        let json: serde_json::Value = to_strict(text).unwrap().parse().unwrap();
        assert_eq!(json, serde_json::json!({ "a//\"": ["/*,]\\"] }));
    }

    #[test]
    fn a_comma_after_nothing_stays_an_error() {
        for text in ["[,]", "[1,,]", "{\"a\":,}"] {
            assert_eq!(to_strict(text).unwrap(), text);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn every_byte_keeps_its_place(text in "[/*\"\\\\\\[\\]{},é\u{a0}\n1]{0,20}") {
            let strict = to_strict(&text).unwrap_or_else(|_| text.clone());
            prop_assert_eq!(strict.len(), text.len());
            prop_assert!(strict.bytes().zip(text.bytes()).all(|(new, old)| new == old || new == b' '));
        }
    }
}
