//! A chip of any model. One `match` leads to code that is compiled for its kind of core.

use shakedown_cpu::riscv::Hart;
use shakedown_cpu::xtensa::Processor;

use crate::chips::Chip;
use crate::flash::Flash;
use crate::interconnect::Instance;
use crate::soc::{CoreSpec, Soc};

#[derive(Clone)]
#[allow(
    clippy::large_enum_variant,
    reason = "the board that holds it is boxed"
)]
pub enum AnySoc {
    RiscV(Soc<Hart, 1>),
    Xtensa(Soc<Processor, 2>),
}

/// Evaluates `body` with `soc` as the [`Soc`] that is inside a reference to an [`AnySoc`].
macro_rules! with_soc {
    ($any:expr, $soc:ident => $body:expr) => {
        match $any {
            $crate::board::soc::AnySoc::RiscV($soc) => $body,
            $crate::board::soc::AnySoc::Xtensa($soc) => $body,
        }
    };
}
pub(super) use with_soc;

impl AnySoc {
    pub fn new(chip: Chip, flash: Flash, instance: &Instance) -> Self {
        let spec = chip.spec();
        match spec.core {
            CoreSpec::RiscV {
                model,
                reset_vector,
                ..
            } => {
                let cores = [Hart::new(model, 0, reset_vector)];
                Self::RiscV(Soc::new(spec, cores, flash, instance))
            }
            CoreSpec::Xtensa(model) => {
                let cores = [0, 1].map(|index| Processor::new(model, index));
                Self::Xtensa(Soc::new(spec, cores, flash, instance))
            }
        }
    }
}
