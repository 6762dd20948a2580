//! Armada's rules, each by its id, and the properties that hold over random games.

mod fleets;
mod ledger;
mod properties;
mod random_play;
mod rooms;
mod rounds;
mod support;
mod turns;
mod wire;
