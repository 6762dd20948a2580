//! Reads the two buttons and the keypad as they are, bounce and all.

use core::convert::Infallible;

use embassy_futures::select::select_array;
use embedded_hal::delay::DelayNs;
use embedded_hal::digital::{InputPin, OutputPin};
use embedded_hal_async::digital::Wait;
use embedded_hal_async::spi::SpiBus;

use crate::shift_register::ShiftRegister;

const ROWS: usize = 4;
const COLUMNS: usize = 3;
const LABELS: [[char; COLUMNS]; ROWS] = [
    ['1', '2', '3'],
    ['4', '5', '6'],
    ['7', '8', '9'],
    ['*', '0', '#'],
];
/// How long a column's weak pull-up takes to raise a breadboard's wire, with a margin.
const SETTLE_US: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    Next,
    Ok,
    Key(char),
}

impl Contact {
    pub(crate) const COUNT: usize = 2 + ROWS * COLUMNS;

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let keys = LABELS.as_flattened().iter().copied().map(Self::Key);
        [Self::Next, Self::Ok].into_iter().chain(keys)
    }
}

/// The contacts that one scan found closed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Closed {
    next: bool,
    ok: bool,
    /// For each column, the label of its key that is down.
    keys: [Option<char>; COLUMNS],
}

impl Closed {
    pub fn contains(&self, contact: Contact) -> bool {
        match contact {
            Contact::Next => self.next,
            Contact::Ok => self.ok,
            Contact::Key(label) => self.keys.contains(&Some(label)),
        }
    }
}

/// All five pins are pulled up, and read low through a closed contact.
pub struct Keys<P> {
    next: P,
    ok: P,
    columns: [P; COLUMNS],
    closed: Closed,
}

impl<P: InputPin<Error = Infallible> + Wait> Keys<P> {
    pub fn new(next: P, ok: P, columns: [P; COLUMNS]) -> Self {
        Self {
            next,
            ok,
            columns,
            closed: Closed::default(),
        }
    }

    /// Sleeps until any contact is closed.
    pub async fn touched(&mut self) {
        let [left, middle, right] = &mut self.columns;
        let mut pins = [&mut self.next, &mut self.ok, left, middle, right];
        // Waiting takes an interrupt even if the pin is low, and by then a busy caller has moved on.
        if !pins.iter_mut().any(is_low) {
            let (Ok(()), _) = select_array(pins.map(Wait::wait_for_low)).await;
        }
    }

    /// Uses the bus only if a key of the keypad is down.
    pub async fn scan<B: SpiBus>(
        &mut self,
        bus: &mut B,
        register: &mut ShiftRegister<impl OutputPin<Error = Infallible>>,
        delay: &mut impl DelayNs,
    ) -> Result<Closed, B::Error> {
        self.closed.next = is_low(&mut self.next);
        self.closed.ok = is_low(&mut self.ok);
        let active = self.columns.each_mut().map(is_low);
        let mut answers = [[false; COLUMNS]; ROWS];
        if active.contains(&true) {
            for (row, answer) in answers.iter_mut().enumerate() {
                register.select_row(bus, row).await?;
                delay.delay_us(SETTLE_US);
                *answer = self.columns.each_mut().map(is_low);
            }
            register.rest_rows(bus).await?;
        }
        for (column, key) in self.closed.keys.iter_mut().enumerate() {
            let mut rows = (0..ROWS).filter(|&row| answers[row][column]);
            match (active[column], rows.next(), rows.next()) {
                (false, ..) => *key = None,
                (true, Some(row), None) => *key = Some(LABELS[row][column]),
                // Two keys in one column set a high row against a low one, and the column may
                // read either way. The first key stands until one of them is let go.
                (true, ..) => {}
            }
        }
        Ok(self.closed)
    }
}

fn is_low(pin: &mut impl InputPin<Error = Infallible>) -> bool {
    let Ok(low) = pin.is_low();
    low
}
