//! MQTT 3.1.1 and 5: packets, topics and a broker. Nothing here has a socket or reads a clock, so
//! the same bytes at the same times always have the same result.

pub mod broker;
#[cfg(test)]
mod fuzz;
pub mod packet;
pub mod topic;
