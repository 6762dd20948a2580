//! Loads and stores, and the checks of their addresses.

use super::*;

/// A [`Transfer`] from an address of the host's. It may use `ecx`.
macro_rules! load {
    ($self:ident; $load:expr, $address:tt) => {{
        let to = $self.home($load.slot).unwrap_or(ECX);
        match $load.width {
            Width::I8 => asm!($self; movsx Rd(to), BYTE $address),
            Width::I16 => asm!($self; movsx Rd(to), WORD $address),
            Width::U8 => asm!($self; movzx Rd(to), BYTE $address),
            Width::U16 => asm!($self; movzx Rd(to), WORD $address),
            Width::U32 => asm!($self; mov Rd(to), DWORD $address),
        }
        $self.put($load.slot, to);
    }};
}

/// The same, to such an address.
macro_rules! store {
    ($self:ident; $store:expr, $address:tt) => {{
        // `eax` may have the address by now.
        $self.forget();
        let from = $self.read($store.slot, ECX);
        match $store.width.size() {
            1 => asm!($self; mov $address, Rb(from)),
            2 => asm!($self; mov $address, Rw(from)),
            _ => asm!($self; mov $address, Rd(from)),
        }
    }};
}

impl Backend<'_> {
    /// Leaves `rax` with the distance from the origin to these bytes, if they are in the main
    /// region. If not, goes to `outside` with their guest address less that of the region.
    pub fn try_main_region(&mut self, bytes: Footprint, outside: DynamicLabel) {
        let main = self.layout.main();
        self.sum(EAX, bytes.base, bytes.offset.wrapping_sub(main.address));
        asm!(self; cmp eax, (main.size - bytes.size) as i32; ja =>outside);
    }

    /// Adds to the address that a check has left.
    pub fn move_address(&mut self, by: u32) {
        with_constant!(self; add EAX, by);
    }

    /// Takes up `size` bytes that are outside the main region. Goes to `inside` with their
    /// distance from the origin, which may be negative, if they are in this one.
    pub fn try_region(&mut self, region: &RamRegion, size: u32, inside: DynamicLabel) {
        let (main, outside) = (self.layout.main(), self.asm.new_dynamic_label());
        asm!(self; lea ecx, [rax + main.address.wrapping_sub(region.address) as i32]
            ; cmp ecx, (region.size - size) as i32; ja =>outside
            ; lea rax, [rcx + region.offset.wrapping_sub(main.offset) as i32]; jmp =>inside
            ; =>outside);
    }

    /// Takes up a load that is outside the main region. Goes to `exit` unless it is from a page.
    pub fn load_from_page(&mut self, load: Transfer, exit: DynamicLabel) {
        let (layout, size) = (self.layout, load.width.size());
        let to_first_page = layout.main().address.wrapping_sub(layout.first_page());
        asm!(self; lea ecx, [rax + to_first_page as i32]; movzx eax, cx
            ; shr ecx, PAGE_SIZE.ilog2() as i8; cmp ecx, layout.page_count() as i32; jae =>exit
            ; mov rcx, [rbp + rcx * 8 - layout.pages_before() as i32]; test rcx, rcx; jz =>exit);
        if size > 1 {
            asm!(self; cmp eax, PAGE_SIZE as i32 - size as i32; ja =>exit);
        }
        load!(self; load, [rcx + rax]);
    }

    /// Loads from bytes that were just found in a region.
    pub fn load(&mut self, bytes: Footprint, run: impl IntoIterator<Item = Transfer>) {
        for load in run {
            let at = load.offset.wrapping_sub(bytes.offset) as i8;
            load!(self; load, [BYTE rbp + rax + at]);
        }
    }

    /// From bytes that are in the main region. `is_found` if the check for that has just been made.
    pub fn load_from_main(&mut self, load: Transfer, is_found: bool) {
        let (base, at) = self.reach_main(load, is_found);
        load!(self; load, [rbp + Rq(base) + at]);
    }

    /// To bytes that are in the main region, and have no marks.
    pub fn store_to_main(&mut self, store: Transfer) {
        let (base, at) = self.reach_main(store, false);
        store!(self; store, [rbp + Rq(base) + at]);
    }

    fn reach_main(&mut self, transfer: Transfer, is_found: bool) -> (u8, i32) {
        let main = self.layout.main();
        self.reach(transfer, main.address, main.size, is_found)
    }

    /// A register and a constant that add up to the distance from `start`, which is below `size`.
    fn reach(&mut self, transfer: Transfer, start: u32, size: u32, is_found: bool) -> (u8, i32) {
        self.reach_directly(transfer, start, size)
            .unwrap_or_else(|| {
                if !is_found {
                    self.sum(EAX, transfer.base, transfer.offset.wrapping_sub(start));
                }
                (EAX, 0)
            })
    }

    /// The register of the base, and what to add for the distance from `start`, so that an access
    /// need not wait for its check's sum. The host adds in 64 bits, so the guest's sum must not
    /// wrap around for any address within `size` bytes.
    fn reach_directly(&self, transfer: Transfer, start: u32, size: u32) -> Option<(u8, i32)> {
        let lowest_base =
            i32::try_from(i64::from(start) - i64::from(transfer.offset as i32)).ok()?;
        u32::try_from(lowest_base).ok()?.checked_add(size)?;
        Some((self.home(transfer.base)?, -lowest_base))
    }

    /// From the RAM, this far from the origin.
    pub fn load_at_distance(&mut self, load: Transfer, distance: i32) {
        load!(self; load, [rbp + distance]);
    }

    /// Unless the page is there and has the bytes, goes to `other` with their address less its own.
    pub fn try_page(&mut self, bytes: Footprint, page: KnownPage, other: DynamicLabel) {
        self.sum(EAX, bytes.base, bytes.offset.wrapping_sub(page.address));
        asm!(self; cmp eax, PAGE_SIZE as i32 - bytes.size as i32; ja =>other
            ; mov rcx, [rbp + page.entry]; test rcx, rcx; jz =>other);
    }

    /// As [`load_from_main`](Self::load_from_main).
    pub fn load_from_known_page(&mut self, load: Transfer, page: KnownPage, is_found: bool) {
        let (base, at) = self.reach(load, page.address, PAGE_SIZE as u32, is_found);
        if !is_found {
            asm!(self; mov rcx, [rbp + page.entry]);
        }
        load!(self; load, [rcx + Rq(base) + at]);
    }

    /// Goes to `marked` if bytes that were just found in a region have a mark.
    pub fn check_marks(&mut self, bytes: Footprint, marked: DynamicLabel) {
        match self.layout.secondary().next() {
            Some(_) => asm!(self; mov rcx, rax; sar rcx, 2),
            // The distance cannot be negative, and this is shorter.
            None => asm!(self; mov ecx, eax; shr ecx, 2),
        }
        for (offset, size) in bytes.marks() {
            let at = offset as i32 - self.layout.marks_before() as i32;
            match size {
                1 => asm!(self; cmp BYTE [rbp + rcx + at], 0),
                2 => asm!(self; cmp WORD [rbp + rcx + at], BYTE 0),
                4 => asm!(self; cmp DWORD [rbp + rcx + at], BYTE 0),
                _ => asm!(self; cmp QWORD [rbp + rcx + at], BYTE 0),
            }
            asm!(self; jne =>marked);
        }
    }

    /// Stores to bytes whose marks were just checked.
    pub fn store(&mut self, bytes: Footprint, run: impl IntoIterator<Item = Transfer>) {
        for store in run {
            let at = store.offset.wrapping_sub(bytes.offset) as i8;
            store!(self; store, [BYTE rbp + rax + at]);
        }
    }
}
