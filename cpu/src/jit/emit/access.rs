//! Loads and stores that check their own addresses.

use dynasmrt::DynamicLabel;

use super::{Before, Cold, Emitter};
use crate::jit::backend::Footprint;
use crate::jit::ir::{Op, Slot, Transfer};
use crate::jit::region::{Expected, Instruction};
use crate::memory::{MAX_ACCESS_SPAN, PAGE_SIZE};

/// A load that has not found its bytes where it tried first.
#[derive(Clone, Copy)]
pub struct Miss {
    load: Transfer,
    /// The address of the page that it tried, unless it tried the main region.
    page: Option<u32>,
    after: DynamicLabel,
    exit: DynamicLabel,
}

impl Emitter<'_> {
    pub(super) fn load(&mut self, load: Transfer, expected: Expected, before: &mut Before) {
        if load.base == Slot::ZERO {
            return self.load_at_constant(load, before);
        }
        let known = match expected {
            Expected::Page(number) => self.layout.page(number),
            _ => None,
        };
        let (exit, after) = (self.exit(before), self.new_label());
        let page = known.map(|it| it.address);
        let miss = self.later(Cold::Miss(Miss {
            load,
            page,
            after,
            exit,
        }));
        if let Some(page) = known {
            self.host.try_page(Footprint::of(&load), page, miss);
            self.host.load_from_known_page(load, page, true);
        } else {
            self.host.try_main_region(Footprint::of(&load), miss);
            self.host.load_from_main(load, true);
        }
        self.host.join(after);
    }

    fn load_at_constant(&mut self, load: Transfer, before: &mut Before) {
        if let Some(distance) = self.layout.distance(load.offset, load.width.size()) {
            return self.host.load_at_distance(load, distance);
        }
        let exit = self.exit(before);
        match self.layout.page((load.offset / PAGE_SIZE as u32) as u16) {
            Some(page) => {
                self.host.try_page(Footprint::of(&load), page, exit);
                self.host.load_from_known_page(load, page, true);
            }
            None => self.host.jump(exit),
        }
    }

    pub(super) fn load_elsewhere(
        &mut self,
        Miss {
            load,
            page,
            after,
            exit,
        }: Miss,
    ) {
        let main = self.layout.main();
        if let Some(page) = page {
            self.host.move_address(page.wrapping_sub(main.address));
        }
        let mut in_ram = None;
        for region in page
            .map(|_| main)
            .into_iter()
            .chain(self.layout.secondary())
        {
            let in_ram = *in_ram.get_or_insert_with(|| self.new_label());
            self.host.try_region(region, load.width.size(), in_ram);
        }
        self.host.load_from_page(load, exit);
        self.goes_on_at = Some(after);
        if let Some(in_ram) = in_ram {
            self.place(in_ram);
            self.host.load(Footprint::of(&load), [load]);
            self.goes_on_at = Some(after);
        }
    }

    pub(super) fn store(&mut self, store: Transfer, before: &mut Before) {
        let (bytes, exit) = (Footprint::of(&store), self.exit(before));
        self.find_in_ram(bytes, exit);
        self.host.check_marks(bytes, exit);
        self.host.store(bytes, [store]);
    }

    /// Registers are saved and restored in runs, and the stack is in RAM: one check does for a run.
    /// Returns how many instructions it wrote.
    pub(super) fn stack_run(&mut self, rest: &[Instruction]) -> Option<usize> {
        let stack = self.convention.stack_pointer;
        let on_stack = |this: &Instruction| match *this.ops {
            [Op::Load(it)] if it.base == stack && it.slot != stack => Some((it, false)),
            [Op::Store(it)] if it.base == stack => Some((it, true)),
            _ => None,
        };
        let (first, stores) = on_stack(&rest[0])?;
        let (mut footprint, mut count) = (Footprint::of(&first), 1);
        while let Some((next, _)) = rest
            .get(count)
            .and_then(on_stack)
            .filter(|it| it.1 == stores)
            && let Some(both) = footprint.join(Footprint::of(&next), MAX_ACCESS_SPAN)
        {
            (footprint, count) = (both, count + 1);
        }
        let run = rest[..count].iter().filter_map(on_stack).map(|it| it.0);
        let exit = self.exit(&mut Before::first_of(rest));
        self.find_in_ram(footprint, exit);
        if stores {
            self.host.check_marks(footprint, exit);
            self.host.store(footprint, run);
        } else {
            self.host.load(footprint, run);
        }
        Some(count)
    }

    /// Goes on if the bytes are in a direct region.
    fn find_in_ram(&mut self, bytes: Footprint, exit: DynamicLabel) {
        if self.layout.secondary().next().is_none() {
            return self.host.try_main_region(bytes, exit);
        }
        let (size, in_ram) = (bytes.size, self.new_label());
        let outside = self.later(Cold::OutsideMain { size, in_ram, exit });
        self.host.try_main_region(bytes, outside);
        self.host.join(in_ram);
    }
}
