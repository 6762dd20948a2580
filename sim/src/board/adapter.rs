//! What a serial adapter does to a board besides carrying bytes.

use super::Board;

/// The reset that the chip's own USB port makes.
#[derive(Clone, Copy, Default)]
pub(super) struct UsbReset {
    pub is_held: bool,
    pub into_loader: bool,
    /// The chip has had its supply and its EN ever since it last started.
    pub has_kept_power: bool,
}

impl Board {
    /// Stops the chip as its own USB port does, or lets it start. Unlike EN, this spares the RAM and
    /// the RTC domain, and the strapping pins are not sampled again.
    pub fn hold_usb_reset(&mut self, held: bool, into_loader: bool) {
        (self.usb_reset.is_held, self.usb_reset.into_loader) = (held, into_loader);
        self.follow_power();
    }

    /// Pulls EN low, or lets it go. The chip stands still meanwhile, and then starts as after a
    /// power cut; its parts keep their power.
    pub fn hold_reset(&mut self, held: bool) {
        self.held_in_reset = held;
        self.follow_power();
    }

    /// Pulls the chip's boot pin low, as the BOOT button does, or lets it go.
    pub fn hold_boot(&mut self, held: bool) {
        let pad = self.chip().spec().pads.straps.boot_pad;
        self.outside.held_low.set(pad, held);
        self.sense_pads();
    }
}
