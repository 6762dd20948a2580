//! What has happened on a display since the last moment, and which of it is worth waiting for.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use super::Condition;
use super::observer::shape;
use crate::screen::picture::{Picture, Rect};
use crate::screen::text::{Reading, rect, words};

/// A page that is replaced sooner was only half drawn, or too brief for a wait to be sure of it.
const GLIMPSE: Duration = Duration::from_millis(100);
/// Changes this long after an input are the firmware's own.
const UNPROMPTED: Duration = Duration::from_millis(300);
const MAX_PAGES: usize = 64;
/// A text that takes this many values with no input is a clock, or a reading.
const TICKS: usize = 3;
/// A change to more than this share of a screen is a new page.
const PAGE_SHARE: u32 = 4;

struct Page {
    at: Duration,
    reading: Arc<Reading>,
}

/// A text that has appeared.
#[derive(Debug, PartialEq)]
pub struct Arrival {
    pub text: String,
    pub at: Duration,
    pub is_new_page: bool,
}

pub struct Screen {
    pub part: String,
    pub picture: Picture,
    pub reading: Arc<Reading>,
    pub changed_at: Duration,
    /// The first is the one at the last moment.
    pages: Vec<Page>,
    base: Picture,
    changes: usize,
    /// A pixel of the last change that differs from `base`.
    mark: Option<(u32, u32)>,
    /// The small changes that came with no input: how many, and where.
    stirring: Option<(usize, Rect)>,
    tickers: HashSet<String>,
}

impl Screen {
    pub fn new(part: &str, at: Duration, picture: Picture, reading: Arc<Reading>) -> Self {
        let mut screen = Self {
            part: part.to_owned(),
            base: picture.clone(),
            picture,
            reading,
            changed_at: at,
            pages: Vec::new(),
            changes: 0,
            mark: None,
            stirring: None,
            tickers: HashSet::new(),
        };
        screen.begin_again();
        screen
    }

    /// `lag` is the time since the last input.
    pub fn see(
        &mut self,
        (at, lag): (Duration, Duration),
        picture: Picture,
        reading: Arc<Reading>,
    ) {
        let Some(change) = picture.difference(&self.picture, picture.depth, &[]) else {
            return;
        };
        let is_new = |&&(x, y): &&(u32, u32)| picture.at(x, y) != self.base.at(x, y);
        self.mark = change.points.iter().rfind(is_new).copied();
        let area = change.bounds;
        let is_small = area.width * area.height <= picture.width * picture.height / PAGE_SHARE;
        self.stirring = (is_small && lag >= UNPROMPTED).then(|| match self.stirring {
            Some((count, before)) => (count + 1, before.union(area)),
            None => (1, area),
        });
        (self.picture, self.changed_at) = (picture, at);
        self.changes += 1;
        self.reading = reading;
        self.turn_page(at);
    }

    fn turn_page(&mut self, at: Duration) {
        let reading = Arc::clone(&self.reading);
        let is_shown = |pages: &[Page]| pages[pages.len() - 1].reading.lines().eq(reading.lines());
        if is_shown(&self.pages) {
            return;
        }
        if self.pages[1..]
            .last()
            .is_some_and(|last| at - last.at < GLIMPSE)
        {
            self.pages.pop();
        }
        if self.pages.len() >= MAX_PAGES {
            self.pages.remove(1);
        }
        if !is_shown(&self.pages) {
            self.pages.push(Page { at, reading });
        }
    }

    /// The shapes of the texts that keep changing by themselves.
    fn ticking(&self) -> HashSet<String> {
        let mut values = HashMap::<_, HashSet<_>>::new();
        for [before, page] in self.pages.array_windows() {
            // One a page: a list may well have many rows of one shape.
            let fresh = page.reading.phrases().iter().map(|phrase| &phrase.text);
            let fresh = fresh.filter(|text| !before.reading.shows(text));
            for (shape, text) in fresh.map(|it| (shape(it), it)).collect::<HashMap<_, _>>() {
                values.entry(shape).or_default().insert(text);
            }
        }
        values.retain(|_, texts| texts.len() >= TICKS);
        values.into_keys().chain(self.tickers.clone()).collect()
    }

    /// The texts to wait for, in turn, to be sure that the screen has come to its present state.
    pub fn arrivals(&self) -> Vec<Arrival> {
        arrivals(&self.pages, &self.ticking())
    }

    /// Whether a text was not to be seen between the last moment and `time`.
    pub fn is_new_at(&self, text: &str, time: Duration) -> bool {
        let mut earlier = self.pages.iter().take_while(|page| page.at < time);
        !earlier.any(|page| page.reading.shows(text))
    }

    /// For a change that no text tells of, unless the screen is animated.
    pub fn pixel(&self) -> Option<(Condition, Duration)> {
        let point = self.mark.filter(|_| self.restless().is_none())?;
        let (part, color) = (self.part.clone(), self.picture.at(point.0, point.1));
        let condition = Condition::Pixel { part, point, color };
        (self.changes <= TICKS).then_some((condition, self.changed_at))
    }

    /// With the whole of any text that it touches, since a clock's other digits move too.
    pub fn restless(&self) -> Option<Rect> {
        let (2.., area) = self.stirring? else {
            return None;
        };
        let areas = self.reading.phrases().iter().map(|it| rect(it.area));
        let touched = areas.filter(|text| text.points().any(|(x, y)| area.contains(x, y)));
        Some(touched.fold(area, Rect::union))
    }

    pub fn begin_again(&mut self) {
        self.tickers = self.ticking();
        let (at, reading) = (self.changed_at, Arc::clone(&self.reading));
        self.pages = vec![Page { at, reading }];
        self.base.clone_from(&self.picture);
        (self.changes, self.mark) = (0, None);
    }
}

/// Lone letters, such as a grid's labels or a drawing that looks like one, tell a reader nothing.
fn is_scrap(text: &str) -> bool {
    text.contains(char::is_alphabetic) && text.split(' ').all(|word| word.chars().count() == 1)
}

fn arrivals(pages: &[Page], tickers: &HashSet<String>) -> Vec<Arrival> {
    let phrases = pages[pages.len() - 1].reading.phrases();
    let mut candidates = Vec::new();
    for phrase in phrases {
        let own = shape(&phrase.text);
        let text = match tickers.contains(&own) {
            true => own.split('#').max_by_key(|it| it.len()).unwrap_or_default(),
            false => &phrase.text,
        };
        let text = words::findable(&phrase.text, text)
            .unwrap_or_default()
            .to_owned();
        let shown: Vec<_> = pages.iter().map(|it| it.reading.shows(&text)).collect();
        let entries = (1..pages.len()).filter(|&page| shown[page] && !shown[page - 1]);
        match (shown[0], &entries.collect::<Vec<_>>()[..]) {
            _ if !text.contains(char::is_alphanumeric) => {}
            _ if phrases.len() > 1 && is_scrap(&text) => {}
            // What blinks is waited for once.
            (false, &[page] | &[page, _, _, ..]) => candidates.push((page, false, text)),
            (true, &[page]) | (false, &[_, page]) => candidates.push((page, true, text)),
            _ => {}
        }
    }
    let is_new_page = |page| {
        let fresh = candidates.iter().filter(|other| other.0 == page).count();
        fresh > 1 && 2 * fresh >= phrases.len()
    };
    let mut ranked: Vec<_> = candidates.iter().collect();
    // Among equals, the first is the topmost, which is often a title.
    ranked.sort_by_key(|(page, is_back, text)| {
        let letters = text.chars().filter(|c| c.is_alphabetic()).count();
        (Reverse(*page), *is_back, letters < 3, shape(text) != *text)
    });
    let with_its_way = |(page, is_back, text): &(usize, bool, String)| {
        // A text that was there before needs another, from the time in which it was not.
        let mut way = match is_back {
            true => Some(arrivals(&pages[..*page], tickers)).filter(|way| !way.is_empty())?,
            false => Vec::new(),
        };
        way.push(Arrival {
            text: text.clone(),
            at: pages[*page].at,
            is_new_page: is_new_page(*page),
        });
        Some(way)
    };
    // One try only, since each may look through all the earlier pages.
    let plain = || with_its_way(ranked.iter().find(|(_, is_back, _)| !is_back)?);
    let best = ranked.first().and_then(|best| with_its_way(best));
    best.or_else(plain).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::screen::picture::FULL_DEPTH;

    /// The texts to wait for after these pages, each with its time in milliseconds.
    fn waits(pages: &[(u64, &str)]) -> Vec<String> {
        let picture = |index: usize| Picture {
            width: 1,
            height: 1,
            pixels: vec![[index as u8; 3]],
            depth: FULL_DEPTH,
        };
        let reading = |index: usize| {
            let rows = pages[index].1.split('|').map(|row| format!("{row} "));
            Arc::new(Reading::of_rows_on(&rows.collect::<Vec<_>>(), (1, 1)))
        };
        let mut screen = Screen::new("lcd", Duration::ZERO, picture(0), reading(0));
        for (index, page) in pages.iter().enumerate().skip(1) {
            let at = Duration::from_millis(page.0);
            screen.see((at, at), picture(index), reading(index));
        }
        screen.arrivals().into_iter().map(|it| it.text).collect()
    }

    #[test]
    fn the_last_text_to_appear_is_waited_for() {
        let pages = [(0, "Menu"), (50, "Joining"), (900, "Room 1|Hello|Go on")];
        assert_eq!(waits(&pages), ["Hello"]);
        let pages = [(0, "Menu"), (50, "Map|0"), (900, "Map|0 C")];
        assert_eq!(waits(&pages), ["Map"]);
    }

    #[test]
    fn a_text_that_comes_back_needs_one_from_between() {
        let pages = [(0, "Your go"), (50, "Thinking"), (2000, "Your go")];
        assert_eq!(waits(&pages), ["Thinking", "Your go"]);
    }

    #[test]
    fn a_redrawn_page_and_a_clock_are_no_news() {
        assert!(waits(&[(0, "Menu"), (50, ""), (90, "Menu")]).is_empty());
        let clock = [(0, "Up 0:01"), (999, "Up 0:02"), (1999, "Up 0:03|Saved")];
        assert_eq!(
            waits(&[&clock[..], &[(2999, "Up 0:04|Saved")]].concat()),
            ["Saved"]
        );
    }
}
