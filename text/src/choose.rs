//! Decides between readings of the same pixels, and between text and drawings.

use std::cmp::Reverse;

use crate::canvas::Rotation;
use crate::run::{Mark, Run};

/// Letters that rings, crosses and corners look like.
const GEOMETRIC: &str = "0CDEFHIJLOTUVXYZcilnoruvxz";
/// Marks that drawings seldom look like, which can therefore stand alone.
const DISTINCT_MARKS: &str = "#*<>?$%&@";
const MIN_LONE_INK: u32 = 10;
/// The edge of any round drawing has commas and accents of this size.
const MAX_SPECK: u32 = 4;

pub struct Chosen<'a> {
    pub text: Vec<&'a Run<'a>>,
    /// Lone glyphs that may as well be drawings: a search finds them, and reports leave them out.
    pub doubtful: Vec<&'a Run<'a>>,
}

pub fn choose<'a>(candidates: &'a [Run<'a>], pixels: usize) -> Chosen<'a> {
    let sure = candidates.iter().filter(|run| run.is_sure);
    let words = without_overlap(sure, pixels, |run| run.rotation == Rotation::Right);
    let ink_along = |rotation| {
        let along = words.iter().filter(|run| run.rotation == rotation);
        (
            along.map(|run| run.pixels.len()).sum::<usize>(),
            Reverse(rotation),
        )
    };
    let usual = Rotation::ALL
        .into_iter()
        .max_by_key(|&rotation| ink_along(rotation));

    // `6` is `9` upside down and `n` is `u`: the screen's other text says which way is up.
    let upright = |run: &Run| Some(run.rotation) == usual;
    let familiar = |run: &Run| words.iter().any(|word| word.font == run.font);
    let possible = |run: &&Run| run.is_sure || upright(run) || words.is_empty();
    let winners = without_overlap(candidates.iter().filter(possible), pixels, |run| {
        (upright(run), familiar(run))
    });
    let convincing = |run: &&Run| {
        let stands = |mark| stands_alone(mark, familiar(run));
        // One without marks is only icons.
        run.is_sure || run.marks.is_empty() || (upright(run) && run.marks.iter().any(stands))
    };
    let (text, mut doubtful): (_, Vec<_>) = winners.into_iter().partition(convincing);
    doubtful.retain(|run| {
        run.marks
            .iter()
            .any(|it| it.is_telling || it.ink > MAX_SPECK)
    });
    Chosen { text, doubtful }
}

fn stands_alone(mark: &Mark, familiar_font: bool) -> bool {
    let c = mark.chars[0];
    if familiar_font {
        (mark.is_telling && !"Oox".contains(c)) || DISTINCT_MARKS.contains(c)
    } else {
        let shapely = c.is_ascii_alphanumeric() && !GEOMETRIC.contains(c);
        shapely && mark.is_clean && mark.ink >= MIN_LONE_INK
    }
}

/// Gives each pixel to the run that explains the most ink; `preference` settles ties.
fn without_overlap<'a, P: Ord>(
    runs: impl Iterator<Item = &'a Run<'a>>,
    pixels: usize,
    preference: impl Fn(&Run) -> P,
) -> Vec<&'a Run<'a>> {
    let mut runs: Vec<_> = runs.collect();
    runs.sort_by_cached_key(|run| {
        let count = |test: fn(&&Mark) -> bool| run.marks.iter().filter(test).count();
        let ascii = count(|mark| mark.chars[0].is_ascii());
        let telling = count(|mark| mark.is_telling);
        let clean = count(|mark| mark.is_clean);
        Reverse((run.pixels.len(), preference(run), ascii, telling, clean))
    });
    let mut taken = vec![false; pixels];
    runs.retain(|run| {
        let free = run.pixels.iter().all(|&index| !taken[index]);
        if free {
            run.pixels.iter().for_each(|&index| taken[index] = true);
        }
        free
    });
    runs
}
