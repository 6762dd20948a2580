//! Colour displays.

mod controller;
mod cst816;
mod finger;
mod ft6206;
mod model;
mod panel;
pub mod parallel;
mod registers;
pub mod spi;
#[cfg(test)]
mod tests;
mod xpt2046;
