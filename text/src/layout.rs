//! Arranges runs into lines and wrapped blocks, and searches them.

use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::canvas::{Area, Canvas, Rotation};
use crate::choose::Chosen;
use crate::run::{Mark, Run};
use crate::{unread, words};

/// Texts in different fonts that are centred on each other have baselines this far apart.
const BASELINE_SLACK: i32 = 3;
/// A gap of more spaces than this separates columns.
const COLUMN_GAP: i32 = 2;
/// A shorter line was not cut in the middle of a word.
const MIN_CUT_LINE: usize = 8;
/// The first script after the Latin ones.
const GREEK: char = '\u{370}';

#[derive(Clone, Debug)]
enum Token {
    /// Any of several characters that look alike.
    Glyph(SmallVec<[char; 4]>, Area),
    Space,
    /// The end of a full line, which may have fallen inside a word.
    Cut,
}

/// The text on a screen.
#[derive(Debug, Default)]
pub struct Reading {
    lines: Vec<Vec<Token>>,
    /// Wrapped blocks, and lone glyphs that are perhaps drawings.
    others: Vec<Vec<Token>>,
    phrases: Vec<Phrase>,
    /// The place of each glyph and symbol.
    known: Vec<Area>,
    unread: OnceLock<Vec<Area>>,
    /// The lines and then the others, spelled out.
    texts: OnceLock<Vec<String>>,
}

/// Words that stand together on a line.
#[derive(Debug)]
pub struct Phrase {
    pub text: String,
    pub area: Area,
}

impl Reading {
    /// Of a display that shows characters, not pixels. A full row may go on in the next.
    pub fn of_rows(rows: &[String]) -> Self {
        let (mut lines, mut block) = (Vec::new(), Vec::new());
        for row in rows.iter().filter(|row| !row.trim().is_empty()) {
            let words: Vec<_> = row.split_whitespace().collect();
            let token = |c| match c {
                ' ' => Token::Space,
                _ => Token::Glyph(SmallVec::from_slice(&[c]), Area::default()),
            };
            let line: Vec<_> = words.join(" ").chars().map(token).collect();
            if row.starts_with(' ')
                && let Some(end) = block.last_mut()
            {
                *end = Token::Space;
            }
            block.extend_from_slice(&line);
            block.push(if row.ends_with(' ') {
                Token::Space
            } else {
                Token::Cut
            });
            lines.push(line);
        }
        block.pop();
        Self {
            lines,
            others: vec![block],
            ..Self::default()
        }
    }

    /// The same, with a phrase for each row of a picture of this size.
    pub fn of_rows_on(rows: &[String], (width, height): (u32, u32)) -> Self {
        let mut reading = Self::of_rows(rows);
        let height = height / rows.len().max(1) as u32;
        let filled = (0..).zip(rows).filter(|(_, row)| !row.trim().is_empty());
        let phrase = |((row, _), text): ((u32, _), String)| {
            let (x, y) = (0, row * height);
            let area = Area {
                x,
                y,
                width,
                height,
            };
            Phrase { text, area }
        };
        reading.phrases = filled.zip(reading.lines()).map(phrase).collect();
        reading
    }

    /// From the top down. The reading [contains](Self::contains) each of them.
    pub fn phrases(&self) -> &[Phrase] {
        &self.phrases
    }

    /// Where the picture that this was read from has more that looks like text.
    pub fn unread(&self, canvas: &Canvas) -> &[Area] {
        self.unread
            .get_or_init(|| unread::find(canvas, &self.known))
    }

    /// The same, if it has been asked for before.
    pub fn known_unread(&self) -> Option<&[Area]> {
        self.unread.get().map(Vec::as_slice)
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.lines.iter().map(|line| spell(line))
    }

    /// Every line and block, for a regular expression to try.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let all = self.lines.iter().chain(&self.others);
        let texts = self.texts.get_or_init(|| all.map(|it| spell(it)).collect());
        texts.iter().map(String::as_str)
    }

    /// Whether the text is anywhere, even inside a word.
    pub fn contains(&self, text: &str) -> bool {
        !self.matches(text, |_, _| true).is_empty()
    }

    /// Whether the text is there [as itself](words::is_whole).
    pub fn shows(&self, text: &str) -> bool {
        !self.places(text).is_empty()
    }

    /// Each place that [shows](Self::shows) the text, from the top down.
    pub fn places(&self, text: &str) -> Vec<Area> {
        self.matches(text, |before, after| {
            words::is_whole(&spell(before), text.trim(), &spell(after))
        })
    }

    /// `accepts` gets what stands before a match and after it.
    fn matches(&self, text: &str, accepts: impl Fn(&[Token], &[Token]) -> bool) -> Vec<Area> {
        let words: Vec<_> = text.split_whitespace().collect();
        let wanted: Vec<_> = words.join(" ").chars().collect();
        let mut areas = Vec::new();
        for text in self.lines.iter().chain(&self.others) {
            for (before, rest) in (0..text.len()).map(|start| text.split_at(start)) {
                if let Some(after) = strip(rest, &wanted).filter(|it| accepts(before, it)) {
                    areas.push(area(&rest[..rest.len() - after.len()]));
                }
            }
        }
        areas.sort_unstable();
        areas.dedup();
        areas
    }
}

fn area(tokens: &[Token]) -> Area {
    let areas = tokens.iter().filter_map(|token| match token {
        Token::Glyph(_, area) => Some(*area),
        _ => None,
    });
    areas.reduce(Area::union).unwrap_or_default()
}

/// What follows `wanted`, if the tokens begin with that.
fn strip<'a>(mut tokens: &'a [Token], mut wanted: &[char]) -> Option<&'a [Token]> {
    while let [c, rest @ ..] = wanted {
        match tokens.split_off_first()? {
            Token::Glyph(chars, _) if chars.contains(c) => wanted = rest,
            Token::Space | Token::Cut if *c == ' ' => wanted = rest,
            Token::Cut => {}
            _ => return None,
        }
    }
    Some(tokens)
}

/// Where a glyph could be a digit or a letter, `l` or `I`, or of two scripts, the rest of its word
/// decides.
fn spell(tokens: &[Token]) -> String {
    fn chars(token: &Token) -> Option<&[char]> {
        match token {
            Token::Glyph(chars, _) => Some(chars),
            _ => None,
        }
    }
    let word = |tokens: &[Token]| -> String {
        let glyphs = || tokens.iter().filter_map(chars);
        let has_letter = glyphs().any(|chars| chars.iter().all(|c| c.is_alphabetic()));
        let has = |test: fn(&char) -> bool| glyphs().any(|chars| chars.iter().all(test));
        let is_foreign = has(|&c| c >= GREEK && c.is_alphabetic());
        let is_lowercase = has(|c| c.is_lowercase());
        // A word that begins with `l` goes on with a vowel, and one with `I` seldom does.
        let has_vowel = glyphs()
            .nth(1)
            .is_some_and(|chars| "aeiouy".contains(chars[0]));
        let choose = |(index, chars): (usize, &[char])| {
            let rank = |c: &&char| {
                let fits = match (has_letter, is_foreign) {
                    (true, true) => **c >= GREEK && c.is_alphabetic(),
                    (true, false) => c.is_ascii_alphabetic(),
                    (false, _) => c.is_ascii_digit(),
                };
                let is_small = index > 0 || has_vowel && chars.contains(&'l');
                (!fits, fits && is_lowercase && is_small && c.is_uppercase())
            };
            *chars.iter().min_by_key(rank).unwrap_or(&chars[0])
        };
        glyphs().enumerate().map(choose).collect()
    };
    let words = tokens.split(|token| chars(token).is_none());
    words.map(word).collect::<Vec<_>>().join(" ")
}

/// Text along one baseline, in coordinates in which it is upright.
#[derive(Clone)]
struct Strip {
    rotation: Rotation,
    baseline: i32,
    left: i32,
    right: i32,
    space: i32,
    height: i32,
    colors: Vec<u32>,
    tokens: Vec<Token>,
}

impl Strip {
    /// One strip a word, since words of another colour may lie in a run's gaps.
    fn words(run: &Run) -> impl Iterator<Item = Self> {
        let words = run.marks.chunk_by(|a, b| a.right == b.left);
        let token =
            |it: &Mark| Token::Glyph(SmallVec::from_slice(&it.chars), run.area(it.left..it.right));
        words.map(move |word| Self {
            rotation: run.rotation,
            baseline: run.baseline,
            left: word[0].left,
            right: word[word.len() - 1].right,
            space: run.space,
            height: run.height,
            colors: vec![run.color],
            tokens: word.iter().map(token).collect(),
        })
    }

    fn joined(mut self, next: Self) -> Self {
        if (next.left - self.right) * 2 >= self.space.min(next.space) {
            self.tokens.push(Token::Space);
        }
        self.right = next.right;
        self.colors.extend(next.colors);
        self.tokens.extend(next.tokens);
        self
    }

    fn phrase(self) -> Phrase {
        let (text, area) = (spell(&self.tokens), area(&self.tokens));
        Phrase { text, area }
    }

    fn continues(&self, above: &Self) -> bool {
        (self.rotation, self.space) == (above.rotation, above.space)
            && (BASELINE_SLACK + 1..=2 * self.height).contains(&(self.baseline - above.baseline))
            && self.left < above.right
            && above.left < self.right
            && self.colors.iter().any(|color| above.colors.contains(color))
    }
}

pub fn arrange(chosen: Chosen) -> Reading {
    let mut known = Vec::new();
    for run in &chosen.text {
        let marks = run.marks.iter().map(|mark| mark.left..mark.right);
        known.extend(
            marks
                .chain(run.icons.iter().cloned())
                .map(|it| run.area(it)),
        );
    }
    let all = rows(&chosen.text);
    let lines = all.iter().filter_map(|row| join(row));
    let mut others = blocks(&all);
    // A label of another look may stand right beside a wrapped text, as behind a pop-up.
    let look = |run: &&Run| (run.color, run.space, run.height);
    let mut by_look = chosen.text;
    by_look.sort_by_key(look);
    for alike in by_look.chunk_by(|a, b| look(a) == look(b)) {
        others.extend(blocks(&rows(alike)));
    }
    let doubtful = chosen.doubtful.iter();
    let doubtful = doubtful.flat_map(|run| Strip::words(run).reduce(Strip::joined));
    others.extend(doubtful.map(|strip| strip.tokens));
    let lines = lines.map(|line| line.tokens).collect();
    let phrases = all.iter().flat_map(|row| columns(row));
    let phrases = phrases.map(Strip::phrase).collect();
    Reading {
        lines,
        others,
        phrases,
        known,
        ..Reading::default()
    }
}

fn columns(row: &[Strip]) -> impl Iterator<Item = Strip> {
    let columns = row.chunk_by(|a, b| b.left - a.right <= COLUMN_GAP * a.space);
    columns.filter_map(join)
}

fn join(words: &[Strip]) -> Option<Strip> {
    words.iter().cloned().reduce(Strip::joined)
}

/// The text of each stack of lines that continue each other.
fn blocks(rows: &[Vec<Strip>]) -> Vec<Vec<Token>> {
    let mut blocks = Vec::<Vec<Strip>>::new();
    for row in rows {
        for strip in columns(row) {
            let continued = |block: &&mut Vec<_>| strip.continues(&block[block.len() - 1]);
            match blocks.iter_mut().rev().find(continued) {
                Some(block) => block.push(strip),
                None => blocks.push(vec![strip]),
            }
        }
    }
    blocks.iter().map(|block| unwrapped(block)).collect()
}

/// The words of each line, from the top down and from left to right.
fn rows(runs: &[&Run]) -> Vec<Vec<Strip>> {
    let mut words: Vec<_> = runs.iter().flat_map(|run| Strip::words(run)).collect();
    words.sort_by_key(|word| (word.rotation, word.baseline));
    let mut rows = Vec::<Vec<Strip>>::new();
    for word in words {
        let level = |row: &&mut Vec<Strip>| {
            row[0].rotation == word.rotation && word.baseline - row[0].baseline <= BASELINE_SLACK
        };
        match rows.last_mut().filter(level) {
            Some(row) => row.push(word),
            None => rows.push(vec![word]),
        }
    }
    rows.iter_mut()
        .for_each(|row| row.sort_by_key(|word| word.left));
    rows
}

fn unwrapped(block: &[Strip]) -> Vec<Token> {
    let mut tokens = block[0].tokens.clone();
    for [above, line] in block.array_windows() {
        let full = above.tokens.len() >= MIN_CUT_LINE && above.right >= line.right;
        let hyphen = matches!(above.tokens.last(), Some(Token::Glyph(chars, _)) if chars[0] == '-');
        tokens.push(if full || hyphen {
            Token::Cut
        } else {
            Token::Space
        });
        tokens.extend_from_slice(&line.tokens);
    }
    tokens
}
