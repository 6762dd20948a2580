//! What a debug probe does unattended and in no virtual time: it notices panics, and reads logs.

mod rtt;
mod task_watchdog;

use std::sync::Arc;

use super::Soc;
use crate::event::{CrashSign, EventKind};
use crate::interconnect::Outside;
use crate::reset::ResetCause;
use rtt::Rtt;
use shakedown_cpu::{AccessKind, Core, Snapshot, Watch};

/// Takes the whole frames from the front of its argument, and returns their text.
pub type DefmtDecoder = Arc<dyn Fn(&mut Vec<u8>) -> Vec<u8> + Send + Sync>;

/// What a probe knows from the firmware's ELF.
#[derive(Clone, Default)]
pub struct DebugProbe {
    /// Entering one of these is a [`CrashSign::Panic`].
    pub panic_functions: Vec<Function>,
    /// The address and size of SEGGER RTT's control block. Its up channels join the console.
    pub rtt: Option<(u32, u32)>,
    /// For the RTT channel named `defmt`.
    pub defmt: Option<DefmtDecoder>,
}

#[derive(Clone)]
pub struct Function {
    pub address: u32,
    /// An update may have put other code at that address, which is then ignored.
    pub code: Vec<u8>,
}

impl Function {
    fn entry(&self) -> Watch {
        Watch {
            kind: AccessKind::Fetch,
            address: self.address,
            size: 1,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct AttachedProbe {
    panic_functions: Vec<Function>,
    /// The watches that are set. That of a function is lifted from its first hit to the next reset.
    watches: Vec<Watch>,
    rtt: Option<Rtt>,
}

impl AttachedProbe {
    pub fn owns(&self, watch: Watch) -> bool {
        self.watches.contains(&watch)
    }
}

impl<C: Core, const N: usize> Soc<C, N> {
    pub fn attach(&mut self, probe: DebugProbe) {
        self.probe.panic_functions = probe.panic_functions;
        self.probe.rtt = probe.rtt.and_then(|block| Rtt::new(block, probe.defmt));
        self.reset_probe();
    }

    pub(super) fn reset_probe(&mut self) {
        self.probe.rtt.iter_mut().for_each(Rtt::forget);
        let entries = self.probe.panic_functions.iter().map(Function::entry);
        let block = self.probe.rtt.iter().map(|rtt| rtt.block);
        self.set_probe_watches(entries.chain(block).collect());
    }

    /// How many of the core's watches, from the first on, are the probe's.
    pub(super) fn probe_watches(&self) -> usize {
        self.probe.watches.len()
    }

    /// Leaves a debugger's own watches as they are.
    fn set_probe_watches(&mut self, watches: Vec<Watch>) {
        if watches == self.probe.watches {
            return;
        }
        let others = self.cpu.core.watches()[self.probe_watches()..].iter();
        self.set_watches(watches.iter().chain(others).copied().collect());
        self.probe.watches = watches;
    }

    #[cold]
    pub(super) fn serve_probe(&mut self, hit: Watch, outside: &mut dyn Outside) {
        let all = self.probe.watches.clone();
        self.set_probe_watches(all.iter().copied().filter(|&it| it != hit).collect());
        if hit.kind == AccessKind::Fetch {
            return self.notice_panic(hit.address, outside);
        }
        let (ran, exit) = self.cpu.core.step(&mut self.memory.guest);
        self.count(ran);
        self.handle_exit(exit, self.cpu.cycles + 1, outside);
        self.set_probe_watches(all);
        if let Some(rtt) = &mut self.probe.rtt {
            outside.print_from_probe(self.now, &rtt.drain(&mut self.memory));
        }
    }

    /// Whether what a block has taken for a crash is the firmware's normal work.
    #[cold]
    pub(super) fn is_false_alarm(&self, sign: CrashSign) -> bool {
        matches!(sign, CrashSign::WatchdogTimeout(ResetCause::Timer0Watchdog))
            && task_watchdog::watches_no_task(&self.memory, |source| self.bus.is_raised(source))
    }

    fn notice_panic(&self, entered: u32, outside: &mut dyn Outside) {
        let is_it = |Function { address, code }: &Function| {
            *address == entered && self.memory.holds(entered, code)
        };
        if self.probe.panic_functions.iter().any(is_it) {
            let backtrace = self
                .cpu
                .core
                .snapshot()
                .callers_at_entry(&self.memory.guest);
            let sign = CrashSign::Panic;
            outside.report(self.now, EventKind::Crash { sign, backtrace });
        }
    }
}
