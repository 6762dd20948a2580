//! Loads and stores, and the checks of their addresses.

use super::*;

impl Backend<'_> {
    /// This and [`try_region`](Self::try_region) leave their result in `x0`.
    pub fn try_main_region(&mut self, bytes: Footprint, outside: DynamicLabel) {
        let (main, base) = (self.layout.main(), self.read(bytes.base, 0));
        self.sum(0, base, bytes.offset.wrapping_sub(main.address));
        self.constant(1, main.size - bytes.size);
        asm!(self; cmp w0, w1; b.hi =>outside);
    }

    pub fn move_address(&mut self, by: u32) {
        self.sum(0, 0, by);
    }

    pub fn try_region(&mut self, region: &RamRegion, size: u32, inside: DynamicLabel) {
        let (main, outside) = (self.layout.main(), self.asm.new_dynamic_label());
        self.sum(1, 0, main.address.wrapping_sub(region.address));
        self.constant(2, region.size - size);
        asm!(self; cmp w1, w2; b.hi =>outside);
        self.sum(0, 1, region.offset.wrapping_sub(main.offset));
        asm!(self; sxtw x0, w0; b =>inside; =>outside);
    }

    pub fn load_from_page(&mut self, load: Transfer, exit: DynamicLabel) {
        let layout = self.layout;
        self.sum(
            0,
            0,
            layout.main().address.wrapping_sub(layout.first_page()),
        );
        self.constant(2, layout.page_count() as u32);
        asm!(self; lsr w1, w0, PAGE_SIZE.ilog2(); cmp w1, w2; b.hs =>exit);
        self.constant(2, layout.pages_before());
        asm!(self; sub x2, x4, x2; ldr x1, [x2, x1, lsl 3]; cbz x1, =>exit
            ; and w0, w0, PAGE_SIZE as u32 - 1);
        self.constant(2, PAGE_SIZE as u32 - load.width.size());
        asm!(self; cmp w0, w2; b.hi =>exit; add x0, x1, x0);
        self.load_at(load, 0);
    }

    pub fn load(&mut self, bytes: Footprint, run: impl IntoIterator<Item = Transfer>) {
        asm!(self; add x0, x4, x0);
        for load in run {
            self.load_at(load, load.offset.wrapping_sub(bytes.offset) as i32);
        }
    }

    /// From the host's address in `x0`.
    fn load_at(&mut self, load: Transfer, at: i32) {
        let to = self.home(load.slot).unwrap_or(1);
        match load.width {
            Width::I8 => asm!(self; ldursb W(to), [x0, at]),
            Width::I16 => asm!(self; ldursh W(to), [x0, at]),
            Width::U8 => asm!(self; ldurb W(to), [x0, at]),
            Width::U16 => asm!(self; ldurh W(to), [x0, at]),
            Width::U32 => asm!(self; ldur W(to), [x0, at]),
        }
        self.put(load.slot, to);
    }

    pub fn load_from_main(&mut self, load: Transfer, is_found: bool) {
        if !is_found {
            self.subtract_address(load, self.layout.main().address);
        }
        self.load(Footprint::of(&load), [load]);
    }

    pub fn store_to_main(&mut self, store: Transfer) {
        self.subtract_address(store, self.layout.main().address);
        self.store(Footprint::of(&store), [store]);
    }

    /// Leaves `w0` with the distance from `start`.
    fn subtract_address(&mut self, transfer: Transfer, start: u32) {
        let base = self.read(transfer.base, 0);
        self.sum(0, base, transfer.offset.wrapping_sub(start));
    }

    pub fn load_at_distance(&mut self, load: Transfer, distance: i32) {
        self.constant(0, distance as u32);
        asm!(self; sxtw x0, w0);
        self.load(Footprint::of(&load), [load]);
    }

    pub fn try_page(&mut self, bytes: Footprint, page: KnownPage, other: DynamicLabel) {
        let base = self.read(bytes.base, 0);
        self.sum(0, base, bytes.offset.wrapping_sub(page.address));
        self.constant(1, PAGE_SIZE as u32 - bytes.size);
        asm!(self; cmp w0, w1; b.hi =>other);
        self.read_entry(page);
        asm!(self; cbz x1, =>other);
    }

    pub fn load_from_known_page(&mut self, load: Transfer, page: KnownPage, is_found: bool) {
        if !is_found {
            self.subtract_address(load, page.address);
            self.read_entry(page);
        }
        asm!(self; add x0, x1, x0);
        self.load_at(load, 0);
    }

    /// Into `x1`.
    fn read_entry(&mut self, page: KnownPage) {
        self.constant(1, page.entry as u32);
        asm!(self; ldr x1, [x4, w1, sxtw]);
    }

    pub fn check_marks(&mut self, bytes: Footprint, marked: DynamicLabel) {
        self.constant(1, self.layout.marks_before());
        asm!(self; sub x1, x4, x1; add x1, x1, x0, asr 2);
        for (offset, size) in bytes.marks() {
            match size {
                1 => asm!(self; ldurb w2, [x1, offset as i32]),
                2 => asm!(self; ldurh w2, [x1, offset as i32]),
                4 => asm!(self; ldur w2, [x1, offset as i32]),
                _ => asm!(self; ldur x2, [x1, offset as i32]),
            }
            asm!(self; cbnz x2, =>marked);
        }
    }

    pub fn store(&mut self, bytes: Footprint, run: impl IntoIterator<Item = Transfer>) {
        asm!(self; add x0, x4, x0);
        for store in run {
            let at = store.offset.wrapping_sub(bytes.offset) as i32;
            let from = self.read(store.slot, 1);
            match store.width.size() {
                1 => asm!(self; sturb W(from), [x0, at]),
                2 => asm!(self; sturh W(from), [x0, at]),
                _ => asm!(self; stur W(from), [x0, at]),
            }
        }
    }
}
