//! Espressif's own link layer on the Bluetooth LE core. The boards run the `hci` firmware, which
//! `cargo xtask test` builds first, and the tests are their hosts.

mod advertising;
mod air;
mod connections;
mod extended;
mod hosts;
