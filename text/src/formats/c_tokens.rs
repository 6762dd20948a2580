//! Cuts C source into tokens, with as much of the preprocessor as font files need.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::FontError;

/// A font's file stands between `#ifdef` and `#endif` with this, if the font is large.
const PREDEFINED: [&str; 1] = ["U8G2_USE_LARGE_FONTS"];

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    Number(i64),
    Text(Vec<u8>),
    Mark(char),
}

pub type Spanned<'a> = (Token<'a>, Range<usize>);

/// Of a condition that is an expression, the first branch is taken, unless that is `0`.
pub fn tokens(source: &str) -> Result<Vec<Spanned<'_>>, FontError> {
    let (mut tokens, mut rest) = (Vec::new(), source.trim_start());
    let mut conditions = Conditions {
        defined: PREDEFINED.into_iter().collect(),
        ..Conditions::default()
    };
    while let Some(first) = rest.chars().next() {
        let start = source.len() - rest.len();
        let unended = |what| FontError::at(start..start + 1, format!("this {what} has no end"));
        let line = || rest.split_at(rest.find('\n').unwrap_or(rest.len()));
        let token;
        (token, rest) = match first {
            '/' if rest.starts_with("//") => (None, line().1),
            '/' if rest.starts_with("/*") => (
                None,
                rest[2..]
                    .split_once("*/")
                    .ok_or_else(|| unended("comment"))?
                    .1,
            ),
            '#' => {
                let directive = line().0.split("/*").next().unwrap_or_default();
                conditions.follow(&directive[1..]);
                (None, &rest[directive.len()..])
            }
            '"' | '\'' => {
                let (bytes, rest) =
                    quoted(&rest[1..], first as u8).ok_or_else(|| unended("string"))?;
                match (first, &bytes[..]) {
                    ('\'', &[code]) => (Some(Token::Number(code.into())), rest),
                    _ => (Some(Token::Text(bytes)), rest),
                }
            }
            _ if is_in_word(first) => {
                let (word, rest) =
                    rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
                (
                    Some(number(word).map_or(Token::Word(word), Token::Number)),
                    rest,
                )
            }
            _ => (Some(Token::Mark(first)), &rest[first.len_utf8()..]),
        };
        let token = token.filter(|_| conditions.skipped == 0);
        tokens.extend(token.map(|token| (token, start..source.len() - rest.len())));
        rest = rest.trim_start();
    }
    Ok(tokens)
}

fn is_in_word(c: char) -> bool {
    c == '_' || c.is_ascii_alphanumeric()
}

fn number(word: &str) -> Option<i64> {
    let (digits, radix) = match word.trim_end_matches(['u', 'U', 'l', 'L']).as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    u32::from_str_radix(str::from_utf8(digits).ok()?, radix)
        .ok()
        .map(i64::from)
}

/// The bytes up to the closing quote, and what follows that.
fn quoted(text: &str, quote: u8) -> Option<(Vec<u8>, &str)> {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    let digits = |rest: &mut &[u8], radix: u32, most: usize| {
        let values = rest
            .iter()
            .take(most)
            .map_while(|&digit| char::from(digit).to_digit(radix));
        let (count, value) = values.fold((0, 0), |(count, value), digit| {
            (count + 1, value * radix + digit)
        });
        *rest = &rest[count..];
        value as u8
    };
    loop {
        bytes.push(match *rest.split_off_first()? {
            b'\n' => return None,
            b'\\' if matches!(rest.first()?, b'0'..=b'7') => digits(&mut rest, 8, 3),
            b'\\' => match *rest.split_off_first()? {
                b'x' => digits(&mut rest, 16, 2),
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                other => other,
            },
            byte if byte == quote => return Some((bytes, &text[text.len() - rest.len()..])),
            byte => byte,
        });
    }
}

#[derive(Default)]
struct Conditions<'a> {
    defined: FxHashSet<&'a str>,
    /// For each that is open, whether this branch counts and whether any has.
    open: Vec<(bool, bool)>,
    /// How many of those branches do not count.
    skipped: usize,
}

impl<'a> Conditions<'a> {
    fn follow(&mut self, directive: &'a str) {
        let mut words = directive
            .split(|c| !is_in_word(c))
            .filter(|word| !word.is_empty());
        let (keyword, name) = (
            words.next().unwrap_or_default(),
            words.next().unwrap_or_default(),
        );
        let holds = match keyword {
            "ifdef" => self.defined.contains(name),
            "ifndef" => !self.defined.contains(name),
            _ => name != "0",
        };
        match keyword {
            "define" if self.skipped == 0 => drop(self.defined.insert(name)),
            "if" | "ifdef" | "ifndef" => self.enter(holds, holds),
            "elif" | "else" | "endif" => {
                if let Some((counts, any)) = self.open.pop() {
                    self.skipped -= usize::from(!counts);
                    if keyword != "endif" {
                        self.enter(holds && !any, holds || any);
                    }
                }
            }
            _ => {}
        }
    }

    fn enter(&mut self, counts: bool, any: bool) {
        self.skipped += usize::from(!counts);
        self.open.push((counts, any));
    }
}
