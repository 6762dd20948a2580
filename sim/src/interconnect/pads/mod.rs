//! The chip's pads: what drives them, what they read, and the pins' interrupts.
//!
//! All chips have this same logic. The GPIO and IO_MUX blocks only decode their registers into it.

mod floating;
mod matrix;
mod pins;
mod spec;
mod waves;

use std::sync::Arc;

use super::{BlockSet, BlockSpec, Instance, Outside};
use crate::bits::when;
use crate::circuit::{Drive, PadSet};
use crate::time::Time;
use floating::Floating;
pub use matrix::{InputRoute, InputSource, OutputRoute, PadConfig};
use matrix::{Matrix, Signals};
use pins::PinInterrupts;
pub use pins::{PinConfig, Trigger};
pub use spec::{ConsoleSpec, FlashPin, PadSpec, RTC_FUNCTIONS, StrapSpec};
use waves::Waves;

#[derive(Clone)]
pub struct Pads {
    pub spec: &'static PadSpec,
    pub matrix: Matrix,
    pub pins: PinInterrupts,
    /// What `GPIO_STRAP` shows.
    pub straps: u32,
    /// The first of the flash's pins that the firmware has put to another use.
    pub taken_from_flash: Option<&'static FlashPin>,
    flash_pads: PadSet,
    pin_configs: Vec<PinConfig>,
    /// The pads whose input buffer is on.
    buffered: PadSet,
    waves: Waves,
    floating: Floating,
    /// As the pins' interrupts last saw them, with the noise of those that float.
    pin_levels: PadSet,
    /// The pads that the firmware has set up as GPIO inputs.
    inputs: PadSet,
    /// Those of which nobody need be told that they float: they were outputs once, as a keypad's
    /// columns are, or it has been said.
    may_float: PadSet,
    /// Of a wave that something samples, or that the firmware has just polled.
    next_edge: Time,
    drives: Vec<Drive>,
    /// Pads that keep their drive, whatever the registers say.
    held: PadSet,
    /// By pad, how the RTC drives it, if it has taken the pad from IO_MUX.
    rtc_drives: Vec<Option<Drive>>,
    /// The pads that it has taken.
    rtc_pads: PadSet,
    /// By pad, its pull, if the RTC sets that even while IO_MUX has the pad.
    rtc_pulls: Vec<Option<Drive>>,
    /// By pad, what IO_MUX says of it, and what the RTC's own says if it has taken the pad.
    configs: Vec<(PadConfig, Option<PadConfig>)>,
    /// Pads whose drive must be worked out again.
    stale: PadSet,
    changes: Option<Changes>,
}

/// What blocks have set since it was last [applied](Pads::apply_changes).
#[derive(Clone, Copy, Default)]
struct Changes {
    routes: bool,
    /// The pins of which only the interrupt is new.
    triggers: PadSet,
}

/// For the blocks that configure the pads.
impl Pads {
    pub fn set_out(&mut self, out: PadSet) {
        self.stale |= std::mem::replace(&mut self.matrix.out, out) ^ out;
        self.changes();
    }

    pub fn set_enable(&mut self, enable: PadSet) {
        self.stale |= std::mem::replace(&mut self.matrix.enable, enable) ^ enable;
        self.may_float |= enable;
        self.changes();
    }

    pub fn set_status(&mut self, status: PadSet) {
        self.pins.set_status(status);
        self.changes();
    }

    pub fn configure_pin(&mut self, pad: usize, config: PinConfig) {
        let old = std::mem::replace(&mut self.pin_configs[pad], config);
        let changes = self.changes();
        changes.routes |= old.is_open_drain != config.is_open_drain;
        changes.triggers.insert(pad);
    }

    pub fn configure_pad(&mut self, pad: usize, config: PadConfig) {
        self.configs[pad].0 = config;
        self.follow_config(pad);
    }

    /// For an RTC that has an IO_MUX of its own, whose functions count from [`RTC_FUNCTIONS`]: takes
    /// a pad, also through sleep and most resets, or gives it back.
    pub fn configure_rtc_pad(&mut self, pad: usize, config: Option<PadConfig>) {
        if std::mem::replace(&mut self.configs[pad].1, config) != config {
            self.follow_config(pad);
        }
    }

    fn follow_config(&mut self, pad: usize) {
        let (own, of_rtc) = self.configs[pad];
        let config = of_rtc.unwrap_or(own);
        self.matrix.configure_pad(pad, config);
        self.inputs
            .set(pad, config.function == self.spec.matrix_function);
        self.changes().routes = true;
    }

    pub fn route_output(&mut self, pad: usize, route: OutputRoute) {
        self.matrix.route_output(pad, route);
        self.changes().routes = true;
    }

    pub fn route_input(&mut self, signal: usize, route: InputRoute) {
        self.matrix.route_input(signal, route);
        self.changes().routes = true;
    }

    pub fn set_rtc_pull(&mut self, pad: usize, pull: Drive) {
        if self.rtc_pulls[pad].replace(pull) != Some(pull) {
            self.stale.insert(pad);
            self.changes();
        }
    }

    /// After a store that has changed nothing, the bus still brings the pads up to date.
    pub fn touch(&mut self) {
        self.changes();
    }

    /// Freezes the drive of these pads, also through a reset, and lets the others go.
    pub fn hold(&mut self, pads: PadSet) {
        if pads != self.held {
            self.stale |= std::mem::replace(&mut self.held, pads);
            self.changes();
        }
    }

    /// Takes a pad for the RTC, also through sleep and most resets, or gives it back to IO_MUX.
    pub fn set_rtc_drive(&mut self, pad: usize, drive: Option<Drive>) {
        if std::mem::replace(&mut self.rtc_drives[pad], drive) != drive {
            self.rtc_pads.set(pad, drive.is_some());
            self.stale.insert(pad);
            self.changes();
        }
    }

    /// The pins' levels. A wave's next edge becomes an event, so that a polling loop can be
    /// skipped; it also tells whether that has brought the next event forward.
    pub fn poll(&mut self, now: Time, outside: &mut dyn Outside) -> (PadSet, bool) {
        let edge = self.waves.next_edge(self.buffered, now);
        let edge = edge.min(self.floating.next_change(self.buffered, now));
        let is_sooner = edge < self.next_edge;
        self.next_edge = self.next_edge.min(edge);
        self.report_floating(self.inputs, now, outside);
        let levels = self.waves.overlay(self.matrix.levels, self.buffered, now);
        (levels | self.floating.levels(now), is_sooner)
    }

    /// The pins' levels, also where IO_MUX has no input buffer on, and when one of the watched ones
    /// next drifts.
    pub fn read_for_rtc(
        &mut self,
        watched: PadSet,
        now: Time,
        outside: &mut dyn Outside,
    ) -> (PadSet, Time) {
        let mut floating = self.floating.clone();
        floating.set(outside.floating_pads(), self.matrix.with_contacts());
        self.report(watched & floating.drifting(), now, outside);
        let levels = outside.pad_levels() | floating.levels(now);
        (levels, floating.next_change(watched, now))
    }

    /// The one pad that a block's two signals drive and read as they are, if nothing else in the
    /// chip has a use for it.
    pub fn private_pad(&self, block: usize, output: u32, input: u32) -> Option<usize> {
        let pad = self.matrix.private_pad(block, output, input);
        pad.filter(|&pad| !(self.held | self.rtc_pads).contains(pad))
    }

    /// These pads have been read.
    #[inline]
    pub fn report_floating(&mut self, read: PadSet, now: Time, outside: &mut dyn Outside) {
        self.report(read & self.floating.drifting(), now, outside);
    }

    #[inline]
    fn report(&mut self, floating: PadSet, now: Time, outside: &mut dyn Outside) {
        let pads = floating & !self.may_float;
        self.may_float |= pads;
        pads.iter()
            .for_each(|pad| outside.on_floating_read(now, pad));
    }

    fn changes(&mut self) -> &mut Changes {
        self.changes.get_or_insert_default()
    }
}

/// For the bus.
impl Pads {
    pub(super) fn new(spec: &'static PadSpec, blocks: &[BlockSpec], instance: &Instance) -> Self {
        Self {
            spec,
            matrix: Matrix::new(spec, Arc::new(Signals::new(spec, blocks))),
            pins: PinInterrupts::default(),
            straps: 0,
            taken_from_flash: None,
            flash_pads: spec.flash.iter().map(|pin| pin.pad).collect(),
            pin_configs: vec![PinConfig::default(); spec.count],
            buffered: PadSet::EMPTY,
            waves: Waves::default(),
            floating: Floating::new(spec, instance.noise(*b"pads")),
            pin_levels: PadSet::EMPTY,
            inputs: PadSet::EMPTY,
            may_float: PadSet::EMPTY,
            next_edge: Time::NEVER,
            drives: vec![Drive::Open; spec.count],
            held: PadSet::EMPTY,
            rtc_drives: vec![None; spec.count],
            rtc_pads: PadSet::EMPTY,
            rtc_pulls: vec![None; spec.count],
            configs: vec![Default::default(); spec.count],
            stale: PadSet::EMPTY,
            changes: None,
        }
    }

    /// Forgets all configuration, lets go of the pads that are not held, and samples the straps.
    pub fn reset(&mut self, now: Time, outside: &mut dyn Outside) {
        self.matrix.reset();
        self.taken_from_flash = None;
        self.pins = PinInterrupts::default();
        self.pin_configs.fill(PinConfig::default());
        (self.buffered, self.next_edge) = (PadSet::EMPTY, Time::NEVER);
        self.pin_levels = PadSet::EMPTY;
        let straps = self.spec.straps.pads;
        let is_free = |&pad: &usize| self.configs[pad].1.is_none();
        for pad in (self.all() & !self.held).iter().filter(is_free) {
            // A strapping pad that is left open counts as high, as on a dev board.
            let open = Drive::Pull(true).when(straps.iter().any(|strap| strap.0 == pad));
            self.drives[pad] = self.rtc_drives[pad].unwrap_or(open);
        }
        outside.set_pads(now, &self.drives, self.all());
        let levels = outside.pad_levels();
        self.straps = straps
            .iter()
            .map(|&(pad, flag)| when(levels.contains(pad), flag))
            .sum();
        self.find_waves(outside);
    }

    pub fn boots_from_flash(&self) -> bool {
        let spec = &self.spec.straps;
        (spec.pads.iter()).any(|&(pad, flag)| pad == spec.boot_pad && self.straps & flag != 0)
    }

    #[inline]
    pub fn has_changes(&self) -> bool {
        self.changes.is_some()
    }

    /// Puts into effect what blocks have set. Returns the blocks whose inputs have changed, or
    /// `None` if the routes have, so that any block's may have.
    pub fn apply_changes(&mut self, now: Time, outside: &dyn Outside) -> Option<BlockSet> {
        let Changes { routes, triggers } = self.changes.take().unwrap_or_default();
        if !routes && triggers.is_empty() {
            return Some(BlockSet::EMPTY);
        }
        let reroutes = routes || self.matrix.routes(triggers);
        // A wave that nobody followed must not seem to have an edge now.
        let readers = self.sense(now, outside);
        for pad in (if reroutes { self.all() } else { triggers }).iter() {
            self.pins.configure(pad, self.pin_configs[pad]);
            self.buffered.set(pad, self.matrix.is_input_enabled(pad));
            (self.matrix.open_drain).set(pad, self.pin_configs[pad].is_open_drain);
        }
        self.matrix.triggering = self.pins.triggering();
        if reroutes {
            self.matrix.reroute(outside.connectivity());
            self.stale = self.all();
        }
        let readers = readers | self.sense(now, outside);
        (!reroutes).then_some(readers)
    }

    #[inline]
    pub fn next_event(&self) -> Time {
        self.next_edge
    }

    /// A block has acted, so its outputs may have changed.
    #[inline]
    pub fn invalidate_outputs(&mut self, block: usize) {
        self.stale |= self.matrix.driven_by(block);
    }

    pub fn find_waves(&mut self, outside: &dyn Outside) {
        self.waves.find(outside);
    }

    /// Works out the stale pads again, and tells whether any has changed.
    #[inline]
    pub(super) fn drive(
        &mut self,
        output: impl Fn(usize, u32) -> Option<Drive>,
        now: Time,
        outside: &mut dyn Outside,
    ) -> bool {
        if self.stale.is_empty() {
            return false;
        }
        let (mut changed, mut has_wave) = (PadSet::EMPTY, false);
        let stale = std::mem::take(&mut self.stale);
        let free = stale & self.all() & !self.held;
        let pushed = free & self.matrix.pushed_by_gpio() & !self.rtc_pads;
        for pad in pushed.iter() {
            let high = self.matrix.out.contains(pad);
            if !matches!(self.drives[pad], Drive::Push(was_high) if was_high == high) {
                self.drives[pad] = Drive::Push(high);
                changed.insert(pad);
            }
        }
        for pad in (free & !pushed).iter() {
            let drive = (self.rtc_drives[pad])
                .unwrap_or_else(|| self.matrix.drive(pad, self.rtc_pulls[pad], &output));
            if self.drives[pad] != drive {
                self.drives[pad] = drive;
                changed.insert(pad);
            }
            has_wave |= matches!(drive, Drive::Wave(_));
        }
        if stale.intersects(self.flash_pads) {
            self.check_flash_pins();
        }
        if !changed.is_empty() {
            outside.set_pads(now, &self.drives, changed);
            if has_wave || !self.waves.is_empty() {
                self.find_waves(outside);
            }
        }
        !changed.is_empty()
    }

    /// Takes in the levels on the pads, and returns the blocks whose inputs have changed.
    pub(super) fn sense(&mut self, at: Time, outside: &dyn Outside) -> BlockSet {
        let levels = self.waves.overlay(outside.pad_levels(), self.buffered, at);
        let changed = std::mem::replace(&mut self.matrix.levels, levels) ^ levels;
        let floating = outside.floating_pads() & self.buffered;
        self.floating.set(floating, self.matrix.with_contacts());
        let pin_levels = levels | self.floating.levels(at);
        let edges = std::mem::replace(&mut self.pin_levels, pin_levels) ^ pin_levels;
        self.pins.sense(pin_levels, edges);
        let drift = self.floating.next_change(self.matrix.triggering, at);
        self.next_edge = self.waves.next_edge(self.matrix.sampled(), at).min(drift);
        self.matrix.readers_of(changed)
    }

    #[inline(never)]
    fn check_flash_pins(&mut self) {
        self.taken_from_flash = self.spec.flash.iter().find(|pin| {
            let is_driven = matches!(self.drives[pin.pad], Drive::Push(_) | Drive::Wave(_));
            let source = self.matrix.source(pin.pad);
            source.is_some_and(|signal| signal != pin.signal) && (pin.is_needed || is_driven)
        });
    }

    fn all(&self) -> PadSet {
        PadSet::below(self.spec.count)
    }
}
