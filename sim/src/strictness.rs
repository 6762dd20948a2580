//! Whose rules a board follows, where a real one and Wokwi's differ.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// What fails on a real board fails.
    #[default]
    Hardware,
    /// It forgives what Wokwi forgives, since projects that were written for Wokwi rely on that.
    Wokwi,
}
