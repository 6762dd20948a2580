//! Messages about a place in a user's file.

use std::collections::HashSet;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::diagnostics::{Outcome, Span, Stop, secrets};

/// More names than this are not listed in a hint.
const MAX_LISTED: usize = 30;
/// Nothing longer is a slip for a name, and comparing it would take long.
const LONGEST_SLIP: usize = 100;
/// A message that quotes a huge text is cut here.
const LONGEST_MESSAGE: usize = 2000;

/// What comes of checking something that a user wrote.
pub type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, Default)]
struct Parts {
    message: String,
    span: Option<Span>,
    notes: Vec<String>,
    help: Option<String>,
    warning: bool,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        let mut message = message.into();
        if message.len() > LONGEST_MESSAGE {
            message = format!(
                "{}...",
                &message[..message.floor_char_boundary(LONGEST_MESSAGE)]
            );
        }
        Self(Box::new(Parts {
            message,
            ..Parts::default()
        }))
    }

    pub fn at(mut self, span: &Span) -> Self {
        self.0.span = Some(span.clone());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Adds the `use` steps that led to this place, innermost first.
    pub fn reached_from(self, trail: &[Span]) -> Self {
        let uses = trail.iter().rev();
        uses.fold(self, |this, span| this.note(format!("used at {span}")))
    }

    pub fn warning(mut self) -> Self {
        self.0.warning = true;
        self
    }

    /// Helps with the known name that `written` most likely meant, or else lists them all.
    pub fn suggest(self, written: &str, known: &[impl AsRef<str>]) -> Self {
        match closest(written, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() || known.len() > MAX_LISTED => self,
            None => self.help(format!("choose from {}", listed(known))),
        }
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// For what shows only during a run. Its place is then the step's.
    pub fn into_problem(self) -> super::Problem {
        let Parts {
            message,
            notes,
            help,
            ..
        } = *self.0;
        let notes = notes.into_iter().map(|it| ("note", it));
        let all = notes.chain(help.map(|it| ("help", it)));
        all.fold(super::Problem::new(message), |problem, (label, text)| {
            problem.with(label, text)
        })
    }

    pub fn span(&self) -> Option<&Span> {
        self.0.span.as_ref()
    }

    pub fn is_warning(&self) -> bool {
        self.0.warning
    }

    pub fn render(&self, color: bool) -> String {
        let Parts { span, notes, .. } = &*self.0;
        let level = if self.0.warning {
            Level::WARNING
        } else {
            Level::ERROR
        };
        let excerpt = span.iter().map(|span| {
            Snippet::source(&span.source.text)
                .path(&span.source.name)
                .annotation(AnnotationKind::Primary.span(first_line(span)))
        });
        let group = Group::with_title(level.primary_title(self.message()))
            .elements(excerpt)
            .elements(notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.0.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if color {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        secrets::starred(renderer.render(&[group]))
    }
}

fn first_line(span: &Span) -> std::ops::Range<usize> {
    let line = span.text().lines().next().unwrap_or_default();
    span.range.start..span.range.start + line.trim_end().len()
}

/// What checking has found so far. A place that several scenarios share is reported once.
#[derive(Debug, Default)]
pub struct Findings {
    all: Vec<Diagnostic>,
    /// Messages with their places.
    seen: HashSet<(String, Option<String>)>,
    errors: usize,
}

impl Findings {
    pub fn add(&mut self, new: Diagnostic) {
        let place = new.span().map(Span::to_string);
        if self.seen.insert((new.message().to_owned(), place)) {
            self.errors += usize::from(!new.is_warning());
            self.all.push(new);
        }
    }

    pub fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|diagnostic| self.add(diagnostic)).ok()
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    /// If there are errors so far, stops with all that was found.
    pub fn check(&mut self) -> Outcome {
        match self.errors {
            0 => Ok(()),
            _ => Err(Stop::BadInput(self.take())),
        }
    }

    /// The same, with `result` as the last finding.
    pub fn require<T>(&mut self, result: Result<T>) -> Outcome<T> {
        let value = self.keep(result).filter(|_| self.errors == 0);
        value.ok_or_else(|| Stop::BadInput(self.take()))
    }

    pub fn take(&mut self) -> Vec<Diagnostic> {
        std::mem::take(self).all
    }
}

pub fn closest<'a>(written: &str, known: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace('_', "-");
    let written = plain(written);
    let distance = |name: &str| strsim::osa_distance(&written, &plain(name));
    let names = known.iter().map(AsRef::as_ref);
    let names = names.filter(|name| name.len().max(written.len()) <= LONGEST_SLIP);
    let near = names.filter(|name| distance(name) <= name.len().max(written.len()) / 3);
    near.min_by_key(|name| distance(name))
}

pub fn listed(names: &[impl AsRef<str>]) -> String {
    let quoted = names.iter().map(|name| format!("`{}`", name.as_ref()));
    quoted.collect::<Vec<_>>().join(", ")
}

/// "1 pixel", "2 pixels".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_finds_its_name_and_a_stranger_finds_none() {
        let known = ["wait-text", "wait-tone", "press"];
        assert_eq!(closest("Wait_txet", &known), Some("wait-text"));
        assert_eq!(closest("pres", &known), Some("press"));
        assert_eq!(closest("author", &known), None);
    }
}
