//! From contacts to keys: the keypad, and short and long presses of the two buttons.

use crate::Contact;

/// How long a button is down before it counts as held.
const HOLD_MS: u64 = 500;

/// What the player asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Digit(u8),
    /// `#`, or a short press of OK.
    Confirm,
    /// `*`, or a long press of OK.
    Back,
    /// A short press of NEXT.
    Next,
    /// A long press of NEXT.
    HoldNext,
}

impl Key {
    pub const UP: Self = Self::Digit(2);
    pub const LEFT: Self = Self::Digit(4);
    pub const RIGHT: Self = Self::Digit(6);
    pub const DOWN: Self = Self::Digit(8);
}

/// Keypad keys act as they close. A button acts as it opens, or once it has been held.
#[derive(Default)]
pub(crate) struct Input {
    /// For NEXT and for OK: when the press under way becomes a long one.
    held_at: [Option<u64>; 2],
}

impl Input {
    const SHORT: [Key; 2] = [Key::Next, Key::Confirm];
    const LONG: [Key; 2] = [Key::HoldNext, Key::Back];

    pub fn down(&mut self, contact: Contact, now: u64) -> Option<Key> {
        match contact {
            Contact::Key('#') => Some(Key::Confirm),
            Contact::Key('*') => Some(Key::Back),
            Contact::Key(c) => c.to_digit(10).map(|digit| Key::Digit(digit as u8)),
            Contact::Next | Contact::Ok => {
                self.held_at[button(contact)?] = Some(now + HOLD_MS);
                None
            }
        }
    }

    pub fn up(&mut self, contact: Contact) -> Option<Key> {
        let button = button(contact)?;
        self.held_at[button].take().map(|_| Self::SHORT[button])
    }

    /// A press that has become a long one by `now`.
    pub fn held(&mut self, now: u64) -> Option<Key> {
        let due = |at: &Option<u64>| at.is_some_and(|at| at <= now);
        let button = self.held_at.iter().position(due)?;
        self.held_at[button] = None;
        Some(Self::LONG[button])
    }

    pub fn wake_at(&self) -> Option<u64> {
        self.held_at.into_iter().flatten().min()
    }
}

fn button(contact: Contact) -> Option<usize> {
    match contact {
        Contact::Next => Some(0),
        Contact::Ok => Some(1),
        Contact::Key(_) => None,
    }
}
