//! Comparisons of sums and products, such as `41000 >= 42000 - 2 * 512`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::limits;

const RELATIONS: [(&str, &[Ordering]); 6] = [
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<", &[Less]),
    (">", &[Greater]),
];
/// So that `0.1 + 0.2` is `0.3`.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// A chain such as `1 < 2 <= 3`.
pub struct Comparison {
    first: f64,
    rest: Vec<(&'static str, &'static [Ordering], f64)>,
}

/// A decimal or a hexadecimal number, and nothing else.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let number = match hex {
        Some(digits) => u64::from_str_radix(digits, 16).ok()? as f64,
        None => text.parse().ok()?,
    };
    number.is_finite().then_some(number)
}

impl Comparison {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = Parser { rest: text };
        let (first, mut rest) = (parser.sum(0)?, Vec::new());
        while let Some((sign, holds)) = RELATIONS.into_iter().find(|it| parser.takes(it.0)) {
            rest.push((sign, holds, parser.sum(0)?));
        }
        match rest.is_empty() || !parser.rest.trim().is_empty() {
            true => Err(parser.expected("one of < <= == != >= >")),
            false => Ok(Self { first, rest }),
        }
    }

    /// The first link that does not hold, with its two sides worked out.
    pub fn flaw(&self) -> Option<String> {
        let mut left = self.first;
        self.rest.iter().find_map(|&(sign, holds, right)| {
            let left = std::mem::replace(&mut left, right);
            let is_same = (left - right).abs() <= ROUNDING * left.abs().max(right.abs());
            let order = if is_same {
                Equal
            } else {
                left.total_cmp(&right)
            };
            let is_sound = left.is_finite() && right.is_finite();
            (!is_sound || !holds.contains(&order)).then(|| format!("{left} {sign} {right}"))
        })
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn takes(&mut self, sign: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(sign);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.split_whitespace().next() {
            Some(word) => format!("expected {what}, found `{word}`"),
            None => format!("expected {what} at the end"),
        }
    }

    fn sum(&mut self, depth: usize) -> Result<f64, String> {
        let mut value = self.product(depth)?;
        loop {
            match ["+", "-"].into_iter().find(|sign| self.takes(sign)) {
                Some("+") => value += self.product(depth)?,
                Some(_) => value -= self.product(depth)?,
                None => return Ok(value),
            }
        }
    }

    fn product(&mut self, depth: usize) -> Result<f64, String> {
        let mut value = self.factor(depth)?;
        loop {
            match ["*", "/"].into_iter().find(|sign| self.takes(sign)) {
                Some("*") => value *= self.factor(depth)?,
                Some(_) => value /= self.factor(depth)?,
                None => return Ok(value),
            }
        }
    }

    fn factor(&mut self, depth: usize) -> Result<f64, String> {
        limits::NESTING.check(depth)?;
        if self.takes("-") {
            return self.factor(depth + 1).map(|value| -value);
        }
        if self.takes("(") {
            let value = self.sum(depth + 1)?;
            return (self.takes(")").then_some(value)).ok_or_else(|| self.expected("`)`"));
        }
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.');
        let (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        let value = number(word).ok_or_else(|| self.expected("a number"))?;
        self.rest = rest;
        Ok(value)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn flaw(text: &str) -> Option<String> {
        Comparison::parse(text).unwrap().flaw()
    }

    #[test]
    fn a_chain_holds_only_if_each_link_does() {
        assert_eq!(flaw("0.1 + 0.2 == 0.3 < 0x10 / (1 - -1) <= 8"), None);
        assert_eq!(flaw("1 < 10 - 2 * 4 < 2"), Some("2 < 2".into()));
        assert_eq!(flaw("1 / 0 > 5"), Some("inf > 5".into()));
        assert!(flaw("1767225600001 == 1767225600000").is_some());
        for text in ["5", "5 = 5", "5 < ", "(5 < 6", "inf > 1", "1 < 2 3"] {
            assert!(Comparison::parse(text).is_err(), "{text}");
        }
        assert!(Comparison::parse(&"(".repeat(100_000)).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whole_numbers_work_out_as_in_rust([a, b, c, d] in any::<[i16; 4]>().prop_map(|it| it.map(i64::from))) {
            let holds = |sign| flaw(&format!("{a} - {b} * ({c} + {d}) {sign} {d}")).is_none();
            let left = a - b * (c + d);
            prop_assert_eq!(["<", "==", ">="].map(holds), [left < d, left == d, left >= d]);
        }

        #[test]
        fn any_text_is_judged_or_refused(text in "[-+*/()<>=! 0-9.xé]{0,16}") {
            let has_relation = text.contains(['<', '>', '=']);
            prop_assert!(Comparison::parse(&text).map(|it| it.flaw()).is_err() || has_relation);
        }
    }
}
