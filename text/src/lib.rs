//! Reads text from a display's pixels, by matching the glyphs of known fonts.
//!
//! The fonts come from the firmware itself or from files (`formats`), and a few are built in. The
//! built-in ones fill cells, which are matched exactly (`cells`). The others may be anti-aliased
//! and may overlap (`faces`). Of the runs that claim the same pixels, the one that explains the
//! most wins (`choose`), and the winners are arranged into lines and wrapped blocks (`layout`).
//! What is left over may still look like text (`unread`).

mod cache;
mod canvas;
mod cells;
mod choose;
mod face;
mod faces;
mod formats;
mod layout;
mod numbers;
mod patches;
mod run;
#[cfg(test)]
mod tests;
mod unread;
pub mod words;

pub use cache::Cache;
pub use canvas::{Area, Canvas};
pub use cells::{Alphabet, BuiltIn};
pub use face::Face;
pub use faces::Faces;
pub use formats::{
    FontError, TRUETYPE_SIZES, find_faces, parse_bdf, parse_source, parse_truetype, parse_vlw,
};
pub use layout::{Phrase, Reading};

/// All the text that these fonts explain.
pub fn read(canvas: &Canvas, faces: &Faces, built_in: &BuiltIn) -> Reading {
    let mut explained = vec![false; canvas.pixels.len()];
    let mut runs = faces.runs(canvas, &mut explained);
    runs.extend(built_in.runs(canvas, &mut explained));
    layout::arrange(choose::choose(&runs, explained.len()))
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
