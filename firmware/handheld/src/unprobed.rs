//! Takes the place of `probed.rs` in a build without the probe, where no host touches or watches.

use handheld_drivers::keys::Contact;

pub async fn touched() {
    core::future::pending().await
}

pub fn is_closed(_: Contact, _now_ms: u64) -> bool {
    false
}

pub fn set_leds(_: u8) {}

pub fn play(_: Option<u16>) {}
