//! PlatformIO's projects.

use std::path::Path;

use super::frameworks::{
    DEFAULT_CHIP, Found, Framework, Layout, chip_of_board, for_another_chip, is_image, words,
};
use crate::diagnostics::{Diagnostic, listed, shown};
use crate::input::file::read_text;

/// How far `extends` is followed, so that a circle ends.
const MAX_ANCESTORS: usize = 8;

/// The sections of `platformio.ini` in their order, each with its keys and values.
struct Settings(Vec<(String, Vec<(String, String)>)>);

impl Settings {
    fn parse(text: &str) -> Self {
        let mut sections = vec![(String::new(), Vec::<(String, String)>::new())];
        for line in text.lines().filter(|line| !line.trim().starts_with('#')) {
            let line = line.split(';').next().unwrap_or_default().trim_end();
            let pairs = &mut sections.last_mut().expect("it starts with one").1;
            if let Some(name) = line.strip_prefix('[') {
                sections.push((name.trim_end_matches(']').to_owned(), Vec::new()));
            } else if let (true, Some((_, value))) =
                (line.starts_with([' ', '\t']), pairs.last_mut())
            {
                *value += line;
            } else if let Some((key, value)) = line.split_once('=') {
                pairs.push((key.trim().to_owned(), value.to_owned()));
            }
        }
        Self(sections)
    }

    fn own(&self, section: &str, key: &str) -> Option<&str> {
        let (_, pairs) = self.0.iter().find(|(name, _)| name == section)?;
        let (_, value) = pairs.iter().find(|(name, _)| name == key)?;
        Some(value.trim())
    }

    fn list(&self, section: &str, key: &str) -> impl Iterator<Item = &str> + use<'_> {
        let items = self.own(section, key).unwrap_or_default();
        items
            .split([',', ' ', '\t'])
            .filter(|item| !item.is_empty())
    }

    fn inherited(&self, section: &str, key: &str, ancestors: usize) -> Option<&str> {
        let mut parents = self.list(section, "extends").filter(|_| ancestors > 0);
        (self.own(section, key))
            .or_else(|| parents.find_map(|parent| self.inherited(parent, key, ancestors - 1)))
    }

    fn board(&self, environment: &str) -> Option<&str> {
        (self.setting(environment, "board_build.mcu")).or(self.setting(environment, "board"))
    }

    fn setting(&self, environment: &str, key: &str) -> Option<&str> {
        let own = self.inherited(&format!("env:{environment}"), key, MAX_ANCESTORS);
        own.or(self.own("env", key))
    }

    /// The default ones first.
    fn environments(&self) -> Vec<&str> {
        let all = self
            .0
            .iter()
            .filter_map(|(name, _)| name.strip_prefix("env:"));
        let mut all: Vec<_> = all.collect();
        all.sort_by_key(|name| {
            !self
                .list("platformio", "default_envs")
                .any(|it| it == *name)
        });
        all
    }
}

pub fn find(folder: &Path) -> Found {
    let file = folder.join("platformio.ini");
    if !file.exists() {
        return Ok(None);
    }
    let settings = Settings::parse(&read_text(&file)?.text);
    let plain = |key| (settings.own("platformio", key)).filter(|path| !path.contains('$'));
    let workspace = folder.join(plain("workspace_dir").unwrap_or(".pio"));
    let builds = plain("build_dir").map_or(workspace.join("build"), |path| folder.join(path));
    let image = |environment: &str| {
        // The merged image has the project's own bootloader and partitions.
        let merged = builds.join(environment).join("firmware.factory.bin");
        match merged.exists() {
            true => merged,
            false => merged.with_file_name("firmware.bin"),
        }
    };
    let all = settings.environments();
    let chip = |name: &str| {
        let board = settings.board(name).filter(|board| !board.contains('$'));
        let platform = settings.setting(name, "platform").unwrap_or_default();
        chip_of_board(board.unwrap_or(name), platform.contains("espressif32"))
    };
    let built = all.iter().find(|name| is_image(&image(name)));
    let for_default_chip = all.iter().find(|name| chip(name) == Some(DEFAULT_CHIP));
    let for_any_chip = all.iter().find(|name| chip(name).is_some());
    let Some(environment) = built.or(for_default_chip).or(for_any_chip) else {
        let boards: Vec<_> = all.iter().filter_map(|name| settings.board(name)).collect();
        return Err(match boards[..] {
            [] => Diagnostic::new(format!("{} names no board", shown(&file))),
            _ => for_another_chip(&file, &listed(&boards)),
        });
    };
    let firmware = image(environment);
    let tests = folder.join(plain("test_dir").unwrap_or("test"));
    Ok(Some(Layout {
        framework: Framework::PlatformIo(environment.to_string(), tests),
        named_chip: chip(environment),
        elf: Some(firmware.with_file_name("firmware.elf")),
        firmware,
        build: words(&["pio", "run", "--environment", environment]),
    }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_board_is_inherited_and_the_default_environment_comes_first() {
        let settings = Settings::parse(
            "[platformio]\r\ndefault_envs =\n  b ; not a\n[env]\nboard = uno\n[env:a]\n\
             [small]\nboard=lolin_c3_mini\n[env:b]\nextends = env:b, small\n",
        );
        assert_eq!(settings.environments(), ["b", "a"]);
        let boards = ["a", "b"].map(|name| settings.board(name));
        assert_eq!(boards, [Some("uno"), Some("lolin_c3_mini")]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_environment_is_found_after_any_text(text in r"([\[\]=;# \n,é]|env:|extends|board){0,30}") {
            let settings = Settings::parse(&format!("{text}\n[env:last]\nboard = it"));
            prop_assert!(settings.environments().contains(&"last"));
            prop_assert_eq!(settings.board("last"), Some("it"));
        }
    }
}
