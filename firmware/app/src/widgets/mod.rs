//! The parts that screens are made of.

mod chrome;
mod grid;
mod menu;
mod popup;
mod seascape;
mod ship;
mod text_entry;

pub use chrome::{Hints, page};
pub use grid::{Grid, Labels, steer, steer_ship, turn_ship};
pub use menu::{Item, Menu};
pub use popup::Popup;
pub use seascape::seascape;
pub use ship::{Paint, draw_ship};
pub use text_entry::{Alphabet, TextEntry};

/// What a key did to a widget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<T> {
    /// The player is still at it.
    Pending,
    Chosen(T),
    Back,
}

impl<T> Outcome<T> {
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Outcome<U> {
        match self {
            Self::Pending => Outcome::Pending,
            Self::Chosen(choice) => Outcome::Chosen(convert(choice)),
            Self::Back => Outcome::Back,
        }
    }
}
