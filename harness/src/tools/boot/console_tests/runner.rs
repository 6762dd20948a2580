//! Recognises a test framework by the texts that it prints, since most images come with no symbols.

use memchr::memmem;
use shakedown_sim::Firmware;

use super::menu;

/// The pieces of Unity's summary. Each is a C string of its own.
const UNITY: [&str; 3] = [" Tests \0", " Failures \0", " Ignored \0"];
const ZTEST: &str = "PROJECT EXECUTION %s";

/// How an image's tests are started.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runner {
    /// ESP-IDF's menu asks which to run.
    Menu,
    /// They all run when the chip starts.
    Automatic,
}

impl Runner {
    pub fn of(firmware: &Firmware) -> Option<Self> {
        let segments = firmware.applications();
        let has = |text: &str| {
            let finder = memmem::Finder::new(text);
            segments
                .iter()
                .flatten()
                .any(|(_, data)| finder.find(data).is_some())
        };
        match () {
            () if has(menu::GREETING) => Some(Self::Menu),
            () if UNITY.into_iter().all(has) || has(ZTEST) => Some(Self::Automatic),
            () => None,
        }
    }
}
