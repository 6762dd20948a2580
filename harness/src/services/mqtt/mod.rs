//! MQTT: the built-in broker on a port, and the test's own client of any broker.

mod broker;
mod client;
mod config;
mod inbox;
mod pumped;
mod wire;

pub use broker::BuiltinBroker;
pub use client::Client;
pub use config::MqttConfig;
pub use inbox::{Inbox, Seen};
