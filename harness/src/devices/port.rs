//! What has been heard from a part, such as the lines of a custom chip.

use super::console::Console;

#[derive(Clone, Default)]
pub struct Port {
    pub output: Console,
    /// The end of the last match.
    pub matched: usize,
}
