//! A small machine that translated code can run on: RAM, two pages and a device.

use std::sync::LazyLock;

use super::*;

pub const RAM: u32 = 0x1000_0000;
pub const RAM_SIZE: u32 = 0x2000;
pub const ROM: u32 = 0x1002_0000;
pub const DEVICE: u32 = 0x6000_0000;
/// The window does not start where the RAM does.
const OFFSET: usize = 64;
const CODE: u8 = 1;
const GUARDED: u8 = 2;

#[derive(Clone)]
pub struct Cells(Plain);

fn offset(address: u32, size: usize) -> Option<usize> {
    let offset = address.wrapping_sub(RAM) as usize;
    (offset <= RAM_SIZE as usize - size).then_some(OFFSET + offset)
}

impl Cells {
    /// Tells whether that was over code.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Option<bool> {
        let at = offset(address, bytes.len())?;
        self.0.ram_mut()[at..][..bytes.len()].copy_from_slice(bytes);
        let marks = &self.0.marks()[at / 4..(at + bytes.len()).div_ceil(4)];
        Some(marks.iter().any(|marks| marks & CODE != 0))
    }

    fn unmark(&mut self, mark: u8) {
        let marks = &mut self.0.marks()[..(OFFSET + RAM_SIZE as usize) / 4];
        marks.iter_mut().for_each(|marks| *marks &= !mark);
    }
}

impl Memory for Cells {
    fn fetch(&mut self, address: u32) -> Option<u16> {
        if let Some(at) = offset(address, 2) {
            self.0.marks()[at / 4] |= CODE;
        }
        self.load::<2>(address).map(|half| half as u16)
    }

    fn load<const N: usize>(&self, address: u32) -> Option<u32> {
        let bytes = match offset(address, N) {
            Some(at) => &self.0.ram()[at..],
            None => &self.0.page(address)?[address as usize % PAGE_SIZE..],
        };
        let bytes = bytes.get(..N)?.iter();
        Some(bytes.rfold(0, |value, &byte| value << 8 | u32::from(byte)))
    }

    fn store<const N: usize>(&mut self, address: u32, value: u32) -> bool {
        let marks = self.0.marks();
        offset(address, N).is_some_and(|at| marks[at / 4] | marks[(at + N - 1) / 4] == 0)
            && self.write(address, &value.to_le_bytes()[..N]).is_some()
    }

    fn hand_out_stores(&mut self, spans: &[Span]) {
        self.unmark(GUARDED);
        let addresses = spans.iter().flat_map(|span| span.start..span.end);
        for at in addresses.filter_map(|address| offset(address as u32, 1)) {
            self.0.marks()[at / 4] |= GUARDED;
        }
    }

    fn is_plain(&self, span: &Span) -> bool {
        span.start < DEVICE.into()
    }
}

impl Direct for Cells {
    fn plain(&mut self) -> &mut Plain {
        &mut self.0
    }

    fn is_device(&self, address: u32) -> bool {
        address >= DEVICE
    }
}

#[derive(Clone)]
pub struct Mapped {
    pub cpu: Cpu,
    pub memory: Cells,
    pub ran: u64,
    /// All that a chip would notice, and when.
    pub log: Vec<(u64, Exit)>,
}

impl Mapped {
    /// With `code` at `start`, and noise in the rest of the memory.
    pub fn new(start: u32, code: &[u8], seed: u64) -> Self {
        static NOISE: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let mut noise = vec![0; 2 * PAGE_SIZE];
            random(0).fill_bytes(&mut noise);
            noise
        });
        let mut memory = Cells(Plain::new(Layout {
            window: RAM,
            window_size: RAM_SIZE,
            window_offset: OFFSET as u32,
            first_page: ROM,
        }));
        let mut rom = NOISE.clone();
        memory.write(RAM, &rom[seed as usize % PAGE_SIZE..][..RAM_SIZE as usize]);
        match start.checked_sub(ROM) {
            Some(at) => rom[at as usize..][..code.len()].copy_from_slice(code),
            None => assert_eq!(memory.write(start, code), Some(false)),
        }
        for (address, page) in (ROM..).step_by(PAGE_SIZE).zip(rom.as_chunks().0) {
            memory.0.set_page(address, Some(Page::new(*page)));
        }
        Self {
            cpu: Cpu::new(start),
            memory,
            ran: 0,
            log: Vec::new(),
        }
    }

    /// With what lies on either side of the window.
    pub fn ram(&self) -> &[u8] {
        &self.memory.0.ram()[..RAM_SIZE as usize + 2 * OFFSET]
    }

    pub fn run(&mut self, budget: u64) {
        let end = self.ran + budget;
        while self.ran < end {
            let mut left = end - self.ran;
            let (ran, exit) = match self.cpu.dash(&mut self.memory, &mut left) {
                Some(access) => (0, Exit::Access(access)),
                None => self.cpu.run(&mut self.memory, left),
            };
            self.ran = end - left + ran;
            if exit != Exit::BudgetSpent {
                self.answer(exit);
                self.ran += 1;
            }
        }
    }

    fn answer(&mut self, exit: Exit) {
        let (cpu, memory) = (&mut self.cpu, &mut self.memory);
        match exit {
            Exit::Access(Access::Store {
                address,
                size,
                value,
            }) => {
                cpu.complete(0);
                match memory.write(address, &value.to_le_bytes()[..size as usize]) {
                    Some(true) => {
                        memory.unmark(CODE);
                        return cpu.forget_code();
                    }
                    // Whether the word beside code is handed out depends on what was decoded.
                    Some(false) if !(RAM + 0x6a0..RAM + 0x700).contains(&address) => return,
                    Some(false) => {}
                    None => cpu.interrupt = None,
                }
            }
            Exit::Access(_) => cpu.complete(self.ran as u32 & 0xff),
            Exit::Trap(trap) => cpu.take_trap(trap),
            Exit::Halt(_) => cpu.set_watches(Vec::new(), memory),
            Exit::StackSpilled { .. } => cpu.monitor(Vec::new(), ANY_STACK, memory),
            _ => cpu.set_pc(cpu.pc.wrapping_add(2)),
        }
        self.log.push((self.ran, exit));
    }
}
