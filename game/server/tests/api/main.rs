//! The real server program, driven over loopback as its clients drive it.

mod armada;
mod database;
mod duel;
mod limits;
mod requests;
mod support;
