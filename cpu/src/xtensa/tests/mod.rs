//! What the tests of the Xtensa cores share.

mod assembler;
mod debug;
mod engines;
mod generator;
mod idle_loops;
mod interrupts;
mod lowering;
mod pie;
mod qemu;
mod system;

use assembler::*;

use super::*;
use crate::core::{Core, Engine, Exception, Snapshot};
use crate::memory::MemoryMap;
use crate::memory::fixture::{MAP, region};
use crate::testing::*;

type Chip = TestChip<Processor>;

impl Chip {
    /// With the image at [`BASE`], and the core at [`CODE`].
    fn with_image(model: Model, image: &[u8], engine: Engine) -> Self {
        let mut memory = GuestMemory::new(MemoryMap {
            ram_size: MEMORY_SIZE,
            ram: &const { [region(BASE, MEMORY_SIZE, 0, true)] },
            ..MAP
        });
        memory.write(BASE, image).unwrap();
        let mut cpu = Processor::new(model, 0);
        cpu.set_pc(CODE);
        cpu.set_engine(engine);
        Self::with(cpu, memory)
    }

    /// It has started up, and is at `main`, which ends in a jump to itself.
    fn running(model: Model, main: impl FnOnce(&mut Assembler)) -> Self {
        let mut code = Assembler::new();
        code.start_up();
        let start = code.pc;
        main(&mut code);
        code.one(JUMP_TO_SELF);
        let mut chip = Self::with_image(model, &code.image, Engine::Translate);
        while chip.cpu.pc != start {
            chip.run(1);
        }
        chip
    }

    /// All that a program can observe of the core.
    fn state(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let slots = &self.cpu.slots;
        let others = [
            0..Slot::BANK.start,
            Slot::BANK.end..crate::exec::STACK_LOW.0,
        ];
        let others = Vec::from_iter(others.into_iter().flatten().map(|it| slots[Slot(it)]));
        (self.cpu.pc, windows::register_file(slots), others)
    }

    fn next_exit(&mut self) -> Exit {
        self.cpu.run(&mut self.memory, 100_000).1
    }

    /// Enters the handler for the next exit, which must be a trap.
    fn take_next_trap(&mut self) -> (Exception, u32) {
        let Exit::Trap(trap) = self.next_exit() else {
            panic!("no trap at {:#x}", self.cpu.pc);
        };
        self.cpu.take_trap(trap);
        (trap.cause, trap.value)
    }

    fn system_register(&mut self, number: u32) -> u32 {
        let value = self
            .cpu
            .exchange_system_register(number, RegisterWrite::default());
        value.unwrap()
    }

    fn special(&mut self, number: u32) -> u32 {
        self.system_register(special::SPECIAL + number)
    }

    /// How far the core is from `VECBASE`.
    fn vector(&self) -> u32 {
        self.cpu.pc - BASE
    }
}
