//! The flags of `cargo xtask bench`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::stopwatch::Clock;

#[derive(Default)]
pub struct Options {
    /// The folder of other people's firmware.
    pub images: Option<PathBuf>,
    /// The build of the command to compare with, and the checkout that it was built from.
    pub baseline: Option<PathBuf>,
    pub baseline_checkout: Option<PathBuf>,
    only: Vec<String>,
    pub shows_commands: bool,
    pub clock: Clock,
}

impl Options {
    /// Also returns the words that are no flags.
    pub fn parse<'a>(words: &[&'a str]) -> Result<(Vec<&'a str>, Self)> {
        let (mut names, mut options) = (Vec::new(), Self::default());
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            let mut value = || (words.next()).with_context(|| format!("{word} needs a value"));
            let path = |it| fs::canonicalize(it).with_context(|| format!("cannot find {it}"));
            match word {
                "--images" => options.images = Some(path(value()?)?),
                "--baseline" => options.baseline = Some(path(value()?)?),
                "--baseline-checkout" => options.baseline_checkout = Some(path(value()?)?),
                "--only" => options.only.push(value()?.to_owned()),
                "--commands" => options.shows_commands = true,
                "--cpu-time" => options.clock = Clock::Cpu,
                _ if word.starts_with('-') => bail!("no such flag: `{word}`"),
                _ => names.push(word),
            }
        }
        Ok((names, options))
    }

    /// A name such as `oled/run/esp32c3/large` must have every part of one `--only`.
    pub fn selects(&self, name: &str) -> bool {
        let has = |part| name.split('/').any(|it| it == part);
        self.only.is_empty() || self.only.iter().any(|only| only.split('/').all(has))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_matches_whole_parts_in_any_order() {
        let (names, options) = Options::parse(&["--only", "esp32/run", "cells"]).unwrap();
        assert_eq!(names, ["cells"]);
        assert!(options.selects("oled/run/esp32/large"));
        assert!(!options.selects("oled/run/esp32c3/large"));
        assert!(!options.selects("oled/boot/esp32/large"));
    }
}
