//! Makes runs of a line's glyphs: which of them to believe, and where the spaces are.

use std::borrow::Cow;

use super::band::Band;
use super::line::{Fit, Placed};
use crate::face::{Face, STRONG};
use crate::numbers::median;
use crate::run::{self, MAX_SPACES, Mark, Run};

/// Capitals up to this height have so few pixels that drawings often resemble them.
const TINY: i32 = 6;

/// Those that are more than a part of some drawing, in groups that are close together.
pub fn believed<'a>(face: &Face, placed: &[Placed<'a>]) -> Vec<Vec<Placed<'a>>> {
    let adjoin = |a: &Placed, b: &Placed| a.fit.max(b.fit) < Fit::Wrong && spaces(face, a, b) == 0;
    let is_believed = |&(index, it): &(usize, &Placed)| {
        let before = index > 0 && adjoin(&placed[index - 1], it);
        let after = placed.get(index + 1).is_some_and(|next| adjoin(it, next));
        let (is_letter, is_plain) = (run::is_letter(it.glyph.chars[0]), it.glyph.is_plain);
        match it.fit {
            Fit::Clean => true,
            Fit::Ruled => is_letter && (!is_plain || before || after),
            Fit::Crowded => is_letter && (before && after || !is_plain && (before || after)),
            Fit::Wrong => false,
        }
    };
    let kept: Vec<_> = placed
        .iter()
        .enumerate()
        .filter(is_believed)
        .map(|it| *it.1)
        .collect();
    let mut groups = Vec::new();
    for group in kept.chunk_by(|a, b| spaces(face, a, b) <= MAX_SPACES) {
        let words: Vec<_> = group.chunk_by(|a, b| spaces(face, a, b) == 0).collect();
        let belongs = |&(index, word): &(usize, &&[Placed])| {
            let before = index.checked_sub(1).and_then(|it| words[it].last());
            let before = before.map(|it| spaces(face, it, &word[0]));
            let after = words
                .get(index + 1)
                .map(|it| spaces(face, &word[word.len() - 1], &it[0]));
            let gap = before.into_iter().chain(after).min().unwrap_or(MAX_SPACES);
            (word.iter()).any(|it| {
                it.fit < Fit::Crowded
                    && (it.glyph.is_icon()
                        || run::belongs(it.glyph.chars[0], it.glyph.is_plain, gap))
            })
        };
        let group: Vec<_> = words
            .iter()
            .enumerate()
            .filter(belongs)
            .flat_map(|it| it.1.iter().copied())
            .collect();
        if group.iter().any(|it| !it.glyph.is_plain) {
            groups.push(group);
        }
    }
    groups
}

fn spaces(face: &Face, a: &Placed, b: &Placed) -> i32 {
    ((b.pen - a.end()) * 2 + face.space).max(0) / (2 * face.space)
}

pub fn is_sure(face: &Face, glyphs: &[Placed]) -> bool {
    let clear = || {
        glyphs
            .iter()
            .filter(|it| it.fit < Fit::Crowded)
            .map(|it| it.glyph)
    };
    let letters = clear().filter(|it| it.is_telling()).map(|it| it.chars[0]);
    clear().any(|it| it.is_intricate) || run::are_enough(letters, face.size <= TINY)
}

pub fn run<'a>(band: &Band<'a>, glyphs: &[Placed<'a>]) -> Run<'a> {
    let (face, view) = (band.face, band.view);
    let mut pixels = Vec::new();
    for placed in glyphs {
        for ((x, y), _) in placed
            .glyph
            .bitmap
            .ink()
            .filter(|&(_, alpha)| alpha >= STRONG)
        {
            view.add_indices((band.left + placed.pen + x, band.baseline + y), &mut pixels);
        }
    }
    // A letter spacing is the same between all letters, and narrower than a space.
    let gaps = glyphs.array_windows().map(|[a, b]| b.pen - a.end());
    let gaps: Vec<_> = gaps.filter(|gap| gap * 4 < face.space * 3).collect();
    let spacing = Some(gaps)
        .filter(|it| it.len() > 1)
        .and_then(median)
        .unwrap_or(0)
        .max(0);
    let place = |x: i32| view.place((band.left + x, 0)).0;
    let mut marks = Vec::<Mark>::new();
    let mut end = None;
    for index in (0..glyphs.len()).filter(|&index| !glyphs[index].glyph.is_icon()) {
        let (placed, chars) = best_twins(face, glyphs, index, spacing);
        if let Some((last, end)) = marks.last_mut().zip(end.replace(placed.end()))
            && (placed.pen - end - spacing) * 2 < face.space
        {
            last.right = place(placed.pen);
        }
        marks.push(Mark {
            chars,
            left: place(placed.pen),
            right: place(placed.end()),
            ink: placed.glyph.ink,
            is_telling: placed.glyph.is_telling(),
            is_clean: placed.fit == Fit::Clean,
        });
    }
    let factor = view.zoom.factor;
    Run {
        rotation: view.rotation,
        color: view.ink,
        font: std::ptr::from_ref(face).cast(),
        top: view.place((0, band.baseline + face.top + 1)).1,
        baseline: view.place((0, band.baseline)).1 + factor - 1,
        height: (face.height - 2) * factor,
        space: face.space * factor,
        marks,
        icons: glyphs
            .iter()
            .filter(|it| it.glyph.is_icon())
            .map(|it| place(it.pen)..place(it.end()))
            .collect(),
        pixels,
        is_sure: is_sure(face, glyphs),
    }
}

/// Of glyphs that look alike, such as `l` and `I`, those whose spacing suits the neighbours best.
fn best_twins<'a>(
    face: &'a Face,
    glyphs: &[Placed<'a>],
    index: usize,
    spacing: i32,
) -> (Placed<'a>, Cow<'a, [char]>) {
    let found = glyphs[index];
    let twin = |&twin: &usize| {
        let glyph = &face.glyphs[twin];
        Placed {
            glyph,
            pen: found.pen + found.glyph.first - glyph.first,
            ..found
        }
    };
    let oddness = |gap: i32| {
        (gap - spacing)
            .abs()
            .min((gap - face.space - 2 * spacing).abs())
    };
    let cost = |it: &Placed| {
        let before = index
            .checked_sub(1)
            .map_or(0, |before| oddness(it.pen - glyphs[before].end()));
        before
            + glyphs
                .get(index + 1)
                .map_or(0, |after| oddness(after.pen - it.end()))
    };
    let twins = || found.glyph.twins.iter().map(twin);
    let best = twins().min_by_key(cost).unwrap_or(found);
    if found.glyph.twins.len() == 1 {
        return (best, Cow::Borrowed(&best.glyph.chars));
    }
    let as_good = twins().filter(|it| cost(it) == cost(&best));
    (
        best,
        as_good
            .flat_map(|it| it.glyph.chars.iter().copied())
            .collect(),
    )
}
