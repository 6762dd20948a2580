//! Names a feature that has no model, when firmware first switches it on.

use super::{AddressMap, Bus, RegisterAccess};
use crate::interconnect::{BlockSet, Env};
use crate::peripherals::absent::warning;
use crate::soc::RegisterSpec;

/// The blocks whose stores must be looked at.
pub fn blocks_with_absent_features(spec: &RegisterSpec, map: &AddressMap) -> BlockSet {
    let addresses = spec.absent.iter().flat_map(|feature| feature.addresses);
    let registers = addresses.filter_map(|&address| map.access(address, 4)?.register);
    registers.map(|register| register.block).collect()
}

impl Bus {
    #[inline(never)]
    pub(super) fn name_absent_features(
        &mut self,
        access: RegisterAccess,
        value: u32,
        env: &mut Env,
    ) {
        let (aligned, shift, mask) = access.lanes();
        let address = self.spec.registers.unmirrored(aligned);
        for (index, feature) in self.spec.registers.absent.iter().enumerate() {
            if feature.addresses.contains(&address)
                && (feature.asks_for_it)((value << shift) & mask)
                && !self.named_features.contains(index)
            {
                self.named_features.insert(index);
                env.outside.report(env.now, warning(feature.name));
            }
        }
    }
}
