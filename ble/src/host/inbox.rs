//! Values that have come, until a test has looked at them.

use std::collections::VecDeque;

const MAX_VALUES: usize = 65_536;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// Counts from 0.
    pub number: u64,
    pub handle: u16,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Inbox {
    values: VecDeque<Value>,
    count: u64,
    /// Whether the oldest were dropped for want of room.
    pub has_overflowed: bool,
}

impl Inbox {
    pub(super) fn push(&mut self, handle: u16, bytes: Vec<u8>) {
        if self.values.len() >= MAX_VALUES {
            self.values.pop_front();
            self.has_overflowed = true;
        }
        let number = self.count;
        self.values.push_back(Value {
            number,
            handle,
            bytes,
        });
        self.count += 1;
    }

    /// The number that the next gets.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Those of one attribute, from a number on.
    pub fn since(&self, number: u64, handle: u16) -> impl DoubleEndedIterator<Item = &Value> {
        let start = self.values.partition_point(|it| it.number < number);
        self.values
            .range(start..)
            .filter(move |it| it.handle == handle)
    }

    /// Drops a value, and those of its attribute before it.
    pub fn claim(&mut self, value: &Value) {
        (self.values).retain(|it| it.handle != value.handle || it.number > value.number);
    }
}
