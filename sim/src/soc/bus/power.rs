//! What resets, clocks and sleep do to the blocks on the bus.

use super::Bus;
use crate::bits::{BitSet, bit, when};
use crate::interconnect::{
    Block, Context, Env, Interface, PowerController, Reset, ResetDomain, SleepMode, Transition,
};
use crate::reset::ResetCause;

impl Bus {
    pub fn reset(&mut self, cause: ResetCause, env: &mut Env) {
        let by = Reset::Chip(cause);
        if cause.clears_rtc() {
            self.reset_domain(ResetDomain::Rtc, by, env);
        }
        self.reset_domain(ResetDomain::AlwaysOn, by, env);
        self.reset_domain(ResetDomain::Cpu, by, env);
        self.storage.reset(cause.clears_rtc());
        if !cause.is_of_the_cpu_alone() {
            self.reset_digital_domain(by, env);
        }
        // The blocks whose reset lines this has raised have just been reset.
        self.interconnect.requests.block_resets = BitSet::EMPTY;
        self.distribute_clock(env);
        if cause.clears_rtc() {
            self.straps = self.interconnect.pads.straps;
        }
        let forces_download = self.with_power_controller(env, |power, _| power.forces_download());
        self.interconnect.pads.straps = self.straps;
        match forces_download {
            Some(true) => self.force_download(env),
            _ => self.guard_boot(env),
        }
    }

    /// Until the next reset, the ROM finds the straps set for a download.
    pub fn force_download(&mut self, env: &mut Env) {
        let straps = &self.spec.pads.straps;
        self.interconnect.pads.straps = self.straps & !straps.boot_mode_mask | straps.download_mode;
        self.guard_boot(env);
    }

    /// A blank board is left to wait for its first image in peace.
    fn guard_boot(&mut self, env: &mut Env) {
        let is_blank = (env.memory.flash()).is_erased(self.spec.boot.bootloader_offset);
        let guards = self.interconnect.is_strict_flash_boot() && !is_blank;
        for index in 0..self.spec.blocks.len() {
            (self.interconnect).call(index, env, |block, cx| block.guard_boot(guards, cx.now));
            self.refresh_alone(index);
        }
    }

    pub fn has_running_watchdog(&self) -> bool {
        (0..self.spec.blocks.len()).any(|index| self.block(index).has_running_watchdog())
    }

    /// From the request to sleep until the core runs again.
    #[inline(always)]
    pub fn sleep_mode(&self) -> Option<SleepMode> {
        self.sleep_mode
    }

    /// Lets a chip that is asleep, or wants to be, notice what has happened.
    #[cold]
    pub fn follow_sleep(&mut self, env: &mut Env) {
        while self.sleep_mode.is_some() {
            let rows = self.spec.blocks.iter().enumerate();
            let trigger = |index, number| when(self.block(index).wakes(), bit(number));
            let triggers = rows.filter_map(|(index, row)| Some(trigger(index, row.wakeup?)));
            let triggers = triggers.sum();
            let next =
                self.with_power_controller(env, |power, cx| power.next_transition(triggers, cx));
            match next.flatten() {
                None => return,
                Some(Transition::Rejected | Transition::SleptLightly | Transition::Resumed) => {}
                Some(Transition::SleptDeeply) => {
                    self.reset_domain(ResetDomain::Cpu, Reset::PowerDown, env);
                    self.reset_digital_domain(Reset::PowerDown, env);
                    env.memory.lose_sram();
                }
                Some(Transition::Restarted) => {
                    self.interconnect.requests.chip_reset = Some(ResetCause::DeepSleep);
                }
            }
            self.distribute_clock(env);
        }
    }

    /// Follows up a store that has raised reset lines, or changed the clocks.
    #[cold]
    pub(super) fn follow_clock_control(&mut self, env: &mut Env) {
        for line in std::mem::take(&mut self.interconnect.requests.block_resets).iter() {
            let mut rows = self.spec.blocks.iter();
            if let Some(index) = rows.position(|row| row.clock_and_reset == Some(line)) {
                self.interconnect
                    .call(index, env, |block, cx| block.reset(Reset::Line, cx));
                self.follow_change(index, env);
            }
        }
        self.distribute_clock(env);
    }

    fn distribute_clock(&mut self, env: &mut Env) {
        self.interconnect.requests.has_new_clocks = false;
        let apb_period = self
            .sleep_mode
            .is_none()
            .then_some(self.clocks().apb_period);
        let switched = self.follow_gates();
        for index in 0..self.spec.blocks.len() {
            let apb_period = apb_period.filter(|_| !self.is_stopped(index));
            self.interconnect
                .call(index, env, |block, cx| block.set_clock(apb_period, cx.now));
            self.refresh_alone(index);
        }
        for index in switched.iter() {
            // Its function clocks may have changed while it was stopped.
            if self.interconnect.function_clocks[index].is_some() {
                self.interconnect.requests.dirty.insert(index);
            }
            self.follow_change(index, env);
        }
    }

    fn reset_digital_domain(&mut self, by: Reset, env: &mut Env) {
        self.interconnect.pads.reset(env.now, env.outside);
        self.reset_domain(ResetDomain::Digital, by, env);
    }

    fn reset_domain(&mut self, domain: ResetDomain, by: Reset, env: &mut Env) {
        for (index, row) in self.spec.blocks.iter().enumerate() {
            if row.domain == domain {
                self.interconnect
                    .call(index, env, |block, cx| block.reset(by, cx));
                self.refresh(index);
            }
        }
        self.follow_requests(env);
    }

    /// `None` if the chip has none.
    fn with_power_controller<T>(
        &mut self,
        env: &mut Env,
        act: impl FnOnce(&mut dyn PowerController, &mut Context) -> T,
    ) -> Option<T> {
        let index = self.roles.power_controller?;
        let act = |block: &mut dyn Block, cx: &mut Context| match block.interface()? {
            Interface::Power(power) => Some(act(power, cx)),
            _ => None,
        };
        let result = self.interconnect.call(index, env, act);
        self.follow_change(index, env);
        result
    }
}
