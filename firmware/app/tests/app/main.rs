//! Tests that drive the app as the board does. One binary, because linking is what takes time.

mod armada;
mod canvas;
mod classic;
mod duel;
mod riddleship;
mod rig;
mod shell;
mod solo;
mod solo_saves;
mod space;
mod widgets;
