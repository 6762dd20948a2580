//! The real server program, driven over loopback as its clients drive it.

mod armada;
mod database;
mod duel;
mod requests;
mod support;
