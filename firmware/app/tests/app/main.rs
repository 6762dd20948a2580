//! Tests that drive the app as the board does. One binary, because linking is what takes time.

mod rig;
mod shell;
