//! What has been heard from a part: a custom chip's lines, or the bytes that reach a serial peer.

use std::collections::VecDeque;
use std::time::Duration;

use super::console::Console;

#[derive(Clone, Default)]
pub struct Port {
    pub output: Console,
    /// Where its unfinished line begins.
    pub line_start: usize,
    pub last_output: Duration,
    /// The end of the last match.
    pub matched: usize,
    /// Whether bytes came that could not be read.
    pub has_bad_frames: bool,
    /// The latest, as people see them.
    pub lines: VecDeque<String>,
}

impl Port {
    pub(super) fn push(&mut self, at: Duration, bytes: &[u8]) {
        self.output.push(bytes);
        self.last_output = at;
        let end = self.output.end();
        if bytes.ends_with(b"\n") || end - self.line_start >= super::monitor::MAX_LINE {
            self.line_start = end;
        }
    }
}
