//! What a serial adapter does to a board besides carrying bytes.

use super::Board;

/// Low at the end of a reset, it makes the ROM wait for a download.
const BOOT_PAD: u32 = 1 << 9;

impl Board {
    /// Pulls EN low, or lets it go. The chip stands still meanwhile, and then starts as after a
    /// power cut; its parts keep their power.
    pub fn hold_reset(&mut self, held: bool) {
        self.held_in_reset = held;
        self.follow_power();
    }

    /// Pulls GPIO9 low, as the BOOT button does, or lets it go.
    pub fn hold_boot(&mut self, held: bool) {
        self.outside.held_low = if held { BOOT_PAD } else { 0 };
        self.sense_pads();
    }
}
