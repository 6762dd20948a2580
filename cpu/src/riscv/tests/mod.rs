//! The hart against a plain reference, and its traps against the specification.

mod chip;
mod engines;
mod guards;
mod idle_loops;
mod qemu;
mod reference;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::core::{ANY_STACK, Core, Engine, Exception, Halt, Watch};
use crate::memory::fixture::*;
use crate::memory::{MemoryMap, RamRegion};
use crate::testing::*;
use reference::*;

const MEMORY_SIZE: usize = 4096;
const NOP: u32 = OP_IMM;
const WFI: u32 = 0x1050_0073;
const MRET: u32 = 0x3020_0073;
const ECALL: u32 = SYSTEM;
const MSTATUS: i32 = 0x300;
const MTVEC: i32 = 0x305;
const MEPC: i32 = 0x341;
const MCAUSE: i32 = 0x342;
const MTVAL: i32 = 0x343;
const HANDLER: u32 = 0x100;

/// One region of RAM that starts with `contents`, and no other memory.
fn flat_memory(region: &'static [RamRegion; 1], contents: &[u8]) -> GuestMemory {
    let mut memory = GuestMemory::new(MemoryMap {
        ram_size: region[0].size,
        ram: region,
        rom: &[],
        ..MAP
    });
    memory.write(region[0].address, contents).unwrap();
    memory
}

fn general_registers(hart: &Hart) -> [u32; 32] {
    std::array::from_fn(|index| hart.register(index))
}

/// Loads and stores wrap around its RAM, as on the reference.
struct Machine {
    cpu: Hart,
    ram: GuestMemory,
}

impl Machine {
    fn new(start: &Reference) -> Self {
        let mut cpu = Hart::new(Model::Rv32imac, 0, start.pc);
        cpu.set_engine(Engine::Interpret);
        cpu.slots.0[..32].copy_from_slice(&start.x);
        Self {
            cpu,
            ram: flat_memory(
                &const { [region(0, MEMORY_SIZE as u32, 0, true)] },
                &start.memory,
            ),
        }
    }

    /// `program` at 0, after two instructions that point `mtvec` at the handler.
    fn with_handler(program: &[u32], vector: u32, handler: &[u32]) -> Self {
        let mut start = Reference {
            pc: 0,
            x: [0; 32],
            memory: vec![0; MEMORY_SIZE],
            reserved: None,
        };
        let set_up = [
            i_type(HANDLER as i32, 0, 0, 1, OP_IMM),
            i_type(MTVEC, 1, 1, 0, SYSTEM),
        ];
        let main = (0..).step_by(4).zip(set_up.iter().chain(program));
        for (address, &word) in main.chain((HANDLER + 4 * vector..).step_by(4).zip(handler)) {
            start.write(address, 4, word);
        }
        Self::new(&start)
    }

    fn run(&mut self, mut budget: u64) -> Exit {
        loop {
            let (ran, exit) = self.cpu.run(&mut self.ram, budget);
            let value = match exit {
                Exit::Access(Access::Load { address, size }) => self.state().read(address, size),
                Exit::Access(Access::Store {
                    address,
                    size,
                    value,
                }) => {
                    for (index, byte) in (0..size).zip(value.to_le_bytes()) {
                        self.ram
                            .write(address.wrapping_add(index) % MEMORY_SIZE as u32, &[byte]);
                    }
                    0
                }
                _ => return exit,
            };
            self.cpu.complete(value);
            budget -= ran + 1;
        }
    }

    fn state(&self) -> Reference {
        Reference {
            pc: self.cpu.pc,
            x: general_registers(&self.cpu),
            memory: self.ram.ram().to_vec(),
            reserved: self.cpu.slots[registers::RESERVATION].checked_sub(1),
        }
    }
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn read_csr(number: i32, rd: u32) -> u32 {
    i_type(number, 0, 2, rd, SYSTEM)
}

fn value() -> impl Strategy<Value = u32> {
    prop_oneof![select(&EDGE_VALUES[..]), 0..256_u32, any::<u32>()]
}

/// Mostly legal, and with short jumps, so that programs loop and run for a while.
fn instruction() -> impl Strategy<Value = Vec<u8>> {
    let word = any::<[u32; 6]>().prop_map(|[kind, pick, imm, rd, rs1, rs2]| {
        let [rd, rs1, rs2] = [rd, rs1, rs2].map(|register| register % 32);
        let among = |choices: &[u32]| choices[pick as usize % choices.len()];
        let (near, imm) = (2 * (imm % 24) as i32 - 16, imm as i32);
        match kind % 16 {
            0..=2 => r_type(imm as u32 % 2, rs2, rs1, pick % 8, rd, OP),
            3 | 4 => r_type(1, rs2, rs1, pick % 8, rd, OP),
            5 => r_type(0x20, rs2, rs1, among(&[0, 5]), rd, OP),
            6 => i_type(imm & among(&[0x1f, 0x41f]) as i32, rs1, 5, rd, OP_IMM),
            7 => i_type(imm & 0x1f, rs1, 1, rd, OP_IMM),
            8 | 9 => i_type(imm, rs1, among(&[0, 2, 3, 4, 6, 7]), rd, OP_IMM),
            10 => imm as u32 & !0x7f | among(&[LUI, AUIPC]),
            11 => i_type(imm, rs1, among(&[0, 1, 2, 4, 5]), rd, LOAD),
            12 | 13 => s_type(imm >> among(&[0, 26]), rs2, rs1, pick % 3),
            14 => b_type(near, rs2, rs1, among(&[0, 1, 4, 5, 6, 7])),
            _ => among(&[j_type(near, rd), i_type(near, rs1, 0, rd, JALR)]),
        }
    });
    let half = any::<u16>().prop_filter("legal", |&half| expand(half).is_some());
    let funct5 = || prop_oneof![Just(LR), Just(SC), select(&AMOS[..])];
    let atomics = (funct5(), funct5(), any::<[u32; 4]>()).prop_map(|(first, second, bits)| {
        let [rd, rs1, rs2, _] = bits.map(|register| register % 32);
        let aligned = i_type(bits[3] as i32 & 0x7fc, 0, 0, rs1, OP_IMM);
        let [first, second] = [first, second].map(|it| atomic(it, bits[3], rs2, rs1, rd));
        bytes(&[aligned, first, second])
    });
    prop_oneof![
        9 => word.prop_map(|word| word.to_le_bytes().to_vec()),
        1 => atomics,
        3 => half.prop_map(|half| half.to_le_bytes().to_vec()),
    ]
}

fn start(code: impl Strategy<Value = Vec<u8>>) -> impl Strategy<Value = Reference> {
    (code, prop::array::uniform32(value())).prop_map(|(code, mut x)| {
        x[0] = 0;
        let memory = code.into_iter().cycle().take(MEMORY_SIZE).collect();
        Reference {
            pc: 0,
            x,
            memory,
            reserved: None,
        }
    })
}

/// Runs both in `slices`, for as long as the reference can.
fn compare(mut expected: Reference, slices: &[u64]) -> Result<(), TestCaseError> {
    let mut machine = Machine::new(&expected);
    for &slice in slices {
        let ran = (0..slice).map_while(|_| expected.step()).count() as u64;
        machine.run(ran);
        prop_assert_eq!(machine.state(), expected.clone());
        if ran < slice {
            const MISC_MEM: u32 = 0x0f;
            let privileged = [SYSTEM, MISC_MEM].contains(&(expected.read(expected.pc, 1) & 0x7f));
            prop_assert!(privileged || matches!(machine.run(1), Exit::Trap(_) | Exit::Breakpoint));
            break;
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn programs_run_as_on_the_reference_however_they_are_sliced(
        hart in start(vec(instruction(), 1..60).prop_map(|code| code.concat())),
        slices in vec(1..80_u64, 1..6),
    ) {
        compare(hart, &slices)?;
    }

    #[test]
    fn any_word_runs_or_traps_as_on_the_reference(
        hart in start(any::<u32>().prop_map(|word| (word | 3).to_le_bytes().to_vec())),
    ) {
        compare(hart, &[1])?;
    }
}

#[test]
fn every_compressed_instruction_decodes_as_its_expansion() {
    const PC: u32 = 0x4200_0000;
    for half in (0..=u16::MAX).filter(|half| half & 3 != 3) {
        let expected = expand(half).map(|word| decode::decode(word, PC).unwrap());
        assert_eq!(compressed::decode(half, PC), expected, "{half:#06x}");
    }
}

#[test]
fn rewriting_the_next_instruction_takes_effect_at_once() {
    let set_x5 = |value| i_type(value, 0, 0, 5, OP_IMM);
    let mut machine = Machine::with_handler(&[s_type(12, 6, 0, 2), set_x5(1)], 0, &[]);
    machine.cpu.slots.0[6] = set_x5(2);
    machine.run(4);
    assert_eq!(machine.cpu.slots.0[5], 2);
}

#[test]
fn only_a_hart_that_names_the_a_extension_has_it() {
    let swap = atomic(AMOS[1], 0, 0, 0, 6);
    for (model, misa) in [
        (Model::Rv32imc, 0x4010_1104),
        (Model::Rv32imac, 0x4010_1105),
    ] {
        let clear_misa = i_type(0x301, 0, 1, 0, SYSTEM);
        let mut machine = Machine::with_handler(&[clear_misa, read_csr(0x301, 5), swap], 0, &[]);
        machine.cpu = Hart::new(model, 0, 0);
        let (cause, value) = (Exception::IllegalInstruction, swap);
        let is_illegal = machine.run(5) == Exit::Trap(Trap { cause, value });
        assert_eq!(is_illegal, model == Model::Rv32imc);
        assert_eq!(machine.cpu.register(5), misa);
    }
}

#[test]
fn an_interrupt_takes_a_reservation_away() {
    let enable = i_type(MSTATUS, 8, 6, 0, SYSTEM);
    let program = [enable, atomic(LR, 0, 0, 0, 5), atomic(SC, 0, 0, 0, 6)];
    let mut machine = Machine::with_handler(&program, 1, &[MRET]);
    machine.run(4);
    machine.cpu.set_interrupts(1 << 1);
    machine.run(1);
    machine.cpu.set_interrupts(0);
    machine.run(1);
    assert_eq!((machine.cpu.pc, machine.cpu.register(6)), (20, 1));
}

#[test]
fn a_trap_tells_its_handler_the_cause_the_place_and_the_value() {
    let handler = [read_csr(MCAUSE, 5), read_csr(MEPC, 6), read_csr(MTVAL, 7)];
    for (word, expected) in [(u32::MAX, [2, 8, u32::MAX]), (ECALL, [11, 8, 0])] {
        let mut machine = Machine::with_handler(&[word], 0, &handler);
        let Exit::Trap(trap) = machine.run(10) else {
            panic!("{word:#x} did not trap");
        };
        machine.cpu.take_trap(trap);
        machine.run(3);
        assert_eq!(machine.cpu.slots.0[5..8], expected);
    }
}

#[test]
fn an_interrupt_wakes_the_hart_and_is_taken_once_enabled() {
    const LINE: u8 = 9;
    let enable = i_type(MSTATUS, 8, 6, 0, SYSTEM);
    let handler = [read_csr(MCAUSE, 5), read_csr(MSTATUS, 6), MRET];
    let program = [WFI, NOP, enable, read_csr(MSTATUS, 7)];
    let mut machine = Machine::with_handler(&program, LINE.into(), &handler);
    assert_eq!(machine.run(100), Exit::Idle);

    machine.cpu.set_interrupts(1 << LINE);
    machine.run(1);
    assert_eq!(machine.cpu.pc, 16, "masked, it only ends the wait");
    machine.run(3);
    assert_eq!(machine.cpu.slots.0[5], 0x8000_0009);
    assert_eq!(machine.cpu.slots.0[6] & 0x88, 0x80, "MIE has moved to MPIE");

    machine.cpu.set_interrupts(0);
    machine.run(2);
    assert_eq!(machine.cpu.slots.0[7] & 0x88, 0x88, "and back");
}
