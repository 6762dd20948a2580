//! The translator against the interpreter, on seeded programs that trap, are interrupted, rewrite
//! themselves, and reach for every edge of memory.

use std::collections::BTreeSet;

use super::chip::Chip;
use super::*;
use crate::jit::HAS_BACKEND;
use crate::memory::{FlashView, PAGE_SIZE, Span};

const SP: u32 = 2;
/// These point into RAM, at the code, at a page and at an edge; programs seldom change them.
const POINTERS: [u32; 4] = [9, 15, 18, 28];
const COUNTER: u32 = 29;
const SPARE: u32 = 31;
const VECTORS: u32 = RAM + 0x1c00;
/// `mstatus` most of all, the hart's other CSRs but `mtvec`, and one of the chip's.
const CSRS: [i32; 10] = [
    MSTATUS, MSTATUS, MSTATUS, MSTATUS, 0x301, 0x340, MEPC, MTVAL, 0x7a5, 0x802,
];

struct Generator {
    random: Random,
    code: Vec<u8>,
}

impl Generator {
    fn words(&mut self, words: &[u32]) {
        self.code
            .extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn destination(&mut self) -> u32 {
        let register = self.random.below(32);
        let is_kept = POINTERS.contains(&register) || [SP, COUNTER].contains(&register);
        if is_kept && self.random.below(20) != 0 {
            0
        } else {
            register
        }
    }

    fn piece(&mut self, depth: u32) {
        let (rd, other, bits) = (
            self.destination(),
            self.random.below(32),
            self.random.bits(),
        );
        let (rs1, rs2) = (self.random.below(32), self.random.below(32));
        let (rs1, rs2) =
            self.random
                .among(&[(rs1, rs2), (rs1, rs2), (rd, rs2), (rs1, rd), (rd, rd)]);
        let (imm, funct3, pointer) = (
            bits as i32,
            self.random.below(8),
            self.random.among(&POINTERS),
        );
        let near = imm >> self.random.among(&[29, 27, 24]);
        let ahead = 4 + 2 * self.random.below(12) as i32;
        let word = match self.random.below(32) {
            0..=3 => r_type(0, rs2, rs1, funct3, rd, OP),
            4..=6 => r_type(1, rs2, rs1, funct3, rd, OP),
            7 => r_type(0x20, rs2, rs1, self.random.among(&[0, 5]), rd, OP),
            8 => i_type(imm & self.random.among(&[0x1f, 0x41f]), rs1, 5, rd, OP_IMM),
            9 => i_type(imm & 0x1f, rs1, 1, rd, OP_IMM),
            10..=12 => {
                let imm = self.random.among(&[imm, near]);
                i_type(
                    imm,
                    rs1,
                    self.random.among(&[0, 0, 2, 3, 4, 6, 7]),
                    rd,
                    OP_IMM,
                )
            }
            13 => {
                let value = self.random.among(&EDGE_VALUES);
                let upper = value.wrapping_add(0x800) & !0xfff | rd << 7 | LUI;
                return self.words(&[upper, i_type(value as i32, rd, 0, rd, OP_IMM)]);
            }
            14..=17 => i_type(near, pointer, self.random.among(&[0, 1, 2, 4, 5]), rd, LOAD),
            18 | 19 => s_type(near, rs2, POINTERS[0], funct3 % 3),
            20 => s_type(near, rs2, pointer, funct3 % 3),
            21 | 22 => b_type(ahead, rs2, rs1, self.random.among(&[0, 1, 4, 5, 6, 7])),
            23 => j_type(ahead, rd),
            24 => {
                let link = self.random.among(&[0, rd, other]);
                self.words(&[rd << 7 | AUIPC]);
                // Sometimes they are apart, so that the jump is through an unknown register.
                let apart = [NOP].repeat(self.random.below(2) as usize);
                self.words(&apart);
                i_type(8 + ahead + (imm & 1), rd, 0, link, JALR)
            }
            25 => return self.stack_frame(),
            26 => {
                let source = self.random.among(&[8, 8, 0, rs1]);
                let number = self.random.among(&CSRS);
                i_type(
                    number,
                    source,
                    self.random.among(&[1, 2, 3, 5, 6, 7]),
                    rd,
                    SYSTEM,
                )
            }
            27 => self.random.among(&[ECALL, WFI, u32::MAX, NOP, NOP, MRET]),
            28 if depth == 0 => return self.counted_loop(),
            29 => {
                let funct5 = self.random.among(&AMOS);
                let [first, second] = self.random.among(&[[LR, SC], [funct5, SC], [LR, funct5]]);
                self.words(&[atomic(first, bits, rs2, pointer, rd)]);
                atomic(second, bits, rs1, pointer, rd)
            }
            _ => {
                let half = bits as u16;
                let decoded = expand(half).and_then(|word| decode::decode(word, 0));
                let is_tame = |it: Instruction| {
                    it.width().is_none() && !it.ends_block() && it.rd != Slot(SP as u8)
                };
                if decoded.is_some_and(is_tame) {
                    self.code.extend(half.to_le_bytes());
                }
                return;
            }
        };
        self.words(&[word]);
    }

    fn stack_frame(&mut self) {
        let size = self.random.among(&[16, 48, 96, 30]);
        self.words(&[i_type(-size, SP, 0, SP, OP_IMM)]);
        for stores in [true, false] {
            let funct3 = self.random.among(&[2, 2, 2, 1, 0]);
            for _ in 0..self.random.below(14) {
                let (at, register) = (
                    self.random.below(size as u32) as i32 & !1,
                    self.destination(),
                );
                self.words(&[match stores {
                    true => s_type(at, register, SP, funct3),
                    false => i_type(at, SP, funct3, register, LOAD),
                }]);
            }
        }
        let outer = self.destination();
        match self.random.below(4) {
            // As a scheduler switches stacks.
            0 if outer != 0 => self.words(&[
                i_type(size, SP, 0, outer, OP_IMM),
                s_type(0, outer, SP, 2),
                i_type(0, SP, 2, SP, LOAD),
            ]),
            _ => self.words(&[i_type(size, SP, 0, SP, OP_IMM)]),
        }
    }

    fn counted_loop(&mut self) {
        let iterations = 1 + self.random.below(20) as i32;
        self.words(&[i_type(iterations, 0, 0, COUNTER, OP_IMM)]);
        let start = self.code.len() as i32;
        (0..self.random.below(8)).for_each(|_| self.piece(1));
        self.words(&[i_type(-1, COUNTER, 0, COUNTER, OP_IMM)]);
        self.words(&[b_type(start - self.code.len() as i32, COUNTER, 0, 4)]);
    }
}

/// A program that goes round for ever, in RAM or across two pages, under a handler that skips
/// whatever traps.
fn machine(seed: u64) -> (Chip, Generator) {
    let mut generator = Generator {
        random: Random::new(seed),
        code: Vec::new(),
    };
    (0..5 + generator.random.below(60)).for_each(|_| generator.piece(0));
    generator.words(&[NOP; 10]);
    generator.words(&[j_type(-(generator.code.len() as i32), 0)]);
    let start = generator.random.among(&[
        RAM + 0x800,
        RAM + 0x802,
        ALIAS + 0x800,
        ROM + 0xff80,
        ROM + 0xffc2,
    ]);
    let mut machine = Chip::new(start, &std::mem::take(&mut generator.code), seed);
    generator.words(&[
        read_csr(MEPC, SPARE),
        i_type(4, SPARE, 0, SPARE, OP_IMM),
        i_type(MEPC, SPARE, 1, 0, SYSTEM),
        MRET,
        // Line 4 is acknowledged by a store to the device.
        DEVICE | SPARE << 7 | LUI,
        s_type(0, 0, SPARE, 2),
        MRET,
    ]);
    machine.memory.write(VECTORS, &generator.code);
    let cpu = &mut machine.cpu;
    cpu.exchange_system_register(MTVEC as u32, RegisterWrite::replace(VECTORS));
    for register in 1..32 {
        cpu.slots.0[register] = generator.random.value();
    }
    let in_code = generator.random.among(&[start, RAM + 0x800]) + generator.random.below(200);
    let code = generator.random.among(&[in_code, RAM + 0x400, RAM + 0x400]);
    let pointers = [
        RAM + 0x200,
        code,
        ROM + 0x400,
        generator.random.among(&EDGE_ADDRESSES),
    ];
    for (register, value) in POINTERS.into_iter().zip(pointers) {
        cpu.slots.0[register as usize] = value;
    }
    cpu.slots.0[SP as usize] = generator.random.among(&[
        RAM + 0x700,
        RAM + 0x701,
        RAM + 40,
        RAM + RAM_SIZE + 8,
        RAM + 0x810,
    ]);
    (machine, generator)
}

/// Returns how many instructions ran, and how many of those as host code.
fn compare_engines(seed: u64) -> (u64, u64) {
    let (mut expected, mut generator) = machine(seed);
    let start = expected.cpu.pc;
    expected.cpu.translator.threshold = generator.random.among(&[1, 1, 3]);
    let mut actual = expected.clone();
    expected.cpu.set_engine(Engine::Interpret);
    let has_coverage = generator.random.below(4) == 0;
    for round in 0..40 {
        let (budget, event, bits) = (
            generator.random.among(&[3, 30, 600]),
            generator.random.below(30),
            generator.random.below(1 << 16),
        );
        let budget = 1 + u64::from(generator.random.below(budget));
        let [expected, actual] = [&mut expected, &mut actual].map(|machine| {
            let (cpu, memory) = (&mut machine.cpu, &mut machine.memory);
            let watch = |kind, address| {
                vec![Watch {
                    kind,
                    address,
                    size: 4,
                }]
            };
            match event {
                0..=4 => cpu.set_interrupts(1 << 4),
                5 => machine.monitor(Vec::new(), (RAM + 0x6e0, RAM + 0x700)),
                6 => machine.monitor(watch(AccessKind::Store, RAM + 0x6a0 + bits % 96), ANY_STACK),
                7 => cpu.set_watches(watch(AccessKind::Fetch, start + bits % 128), memory),
                8..=12 => cpu.set_pc(start),
                13 => *machine = machine.clone(),
                _ => {}
            }
            machine.run(budget);
            let new_code = has_coverage.then(|| BTreeSet::from_iter(machine.cpu.take_new_code()));
            (
                machine.cpu.snapshot(),
                machine.memory.ram().to_vec(),
                std::mem::take(&mut machine.log),
                new_code,
            )
        });
        assert_eq!(actual.0, expected.0, "seed {seed}, round {round}");
        assert_eq!(actual.2, expected.2, "seed {seed}, round {round}");
        assert_eq!(actual.3, expected.3, "seed {seed}, round {round}");
        assert!(actual.1 == expected.1, "seed {seed}, round {round}: RAM");
    }
    (actual.ran, actual.cpu.translator.ran)
}

#[test]
fn random_programs_leave_both_engines_in_the_same_state() {
    let programs = seeds(1500).end;
    let sum = |sum: (u64, u64), (ran, translated)| (sum.0 + ran, sum.1 + translated);
    let (ran, translated) = (0..programs).map(compare_engines).fold((0, 0), sum);
    println!("{translated} of {ran} instructions in {programs} programs ran as host code");
    assert!(!HAS_BACKEND || translated > ran / 3);
}

#[test]
fn every_csr_instruction_agrees_whatever_it_writes() {
    for number in CSRS[3..].iter().copied().chain([MTVEC, MCAUSE]) {
        for (funct3, rs1, rd) in [1, 2, 3, 5, 6, 7]
            .into_iter()
            .flat_map(|it| [(it, 0, 10), (it, 10, 10), (it, 27, 0)])
        {
            let code = bytes(&[i_type(number, rs1, funct3, rd, SYSTEM), j_type(-4, 0)]);
            let mut machines = [Engine::Interpret, Engine::Translate].map(|engine| {
                let mut machine = Chip::new(RAM, &code, 0);
                machine.cpu.set_engine(engine);
                machine.cpu.translator.threshold = 1;
                machine
            });
            let values = EDGE_VALUES.into_iter().chain([1 << 11, 1 << 12]);
            for (old, operand) in values
                .clone()
                .flat_map(|old| values.clone().map(move |it| (old, it)))
            {
                let [expected, actual] = machines.each_mut().map(|machine| {
                    machine
                        .cpu
                        .exchange_system_register(number as u32, RegisterWrite::replace(old));
                    machine.cpu.set_register(rs1 as usize, operand);
                    machine.run(2);
                    (machine.cpu.snapshot(), std::mem::take(&mut machine.log))
                });
                assert_eq!(actual, expected, "{code:x?} on {old:#x}, {operand:#x}");
            }
            assert!(!HAS_BACKEND || machines[1].cpu.translator.ran > 0);
        }
    }
}

#[test]
fn code_that_one_hart_rewrites_changes_for_another() {
    let counts_by = |step| i_type(step, 10, 0, 10, OP_IMM);
    // One runs it through the alias, and the other stores through the main region.
    let mut first = Chip::new(ALIAS, &bytes(&[counts_by(1), j_type(-4, 0)]), 0);
    first.memory.write(LOW_RAM, &bytes(&[s_type(0, 6, 5, 2)]));
    first.run(1000);
    let mut second = Hart::new(Model::Rv32imac, 1, LOW_RAM);
    second.set_register(5, RAM);
    let store = Access::Store {
        address: RAM,
        size: 4,
        value: 0,
    };
    assert_eq!(second.run(&mut first.memory, 1), (0, Exit::Access(store)));
    first.memory.write(RAM, &bytes(&[counts_by(2)]));
    first.run(1000);
    assert_eq!(first.cpu.register(10), 1500);
}

#[test]
fn hidden_flash_cannot_be_reached_and_its_translations_outlast_that() {
    const FLASH: &[Span] = &[Span::new(ROM, PAGE_SIZE as u32)];
    let in_ram = [
        i_type(1, 10, 0, 10, OP_IMM),
        j_type((ROM - RAM - 4) as i32, 0),
    ];
    let in_flash = [
        i_type(1, 11, 0, 11, OP_IMM),
        j_type(-((ROM - RAM + 4) as i32), 0),
    ];
    let mut page = [0; PAGE_SIZE];
    page[..8].copy_from_slice(&bytes(&in_flash));
    for engine in [Engine::Interpret, Engine::Translate] {
        let mut memory = GuestMemory::new(MemoryMap {
            rom: &[],
            flash: FLASH,
            ..MAP
        });
        memory.write(RAM, &bytes(&in_ram));
        memory.map_page(ROM, Some(page.into()));
        let mut hart = Hart::new(Model::Rv32imac, 0, RAM);
        hart.set_engine(engine);
        hart.run(&mut memory, 1000);

        memory.set_flash_view(FlashView::NONE);
        let (ran, exit) = hart.run(&mut memory, 1000);
        assert!(
            matches!(exit, Exit::Trap(trap) if trap.value == ROM && ran == 2),
            "{exit:?}"
        );
        assert_eq!(memory.load(ROM, 4), None);

        memory.set_flash_view(FlashView::ALL);
        assert_eq!(hart.run(&mut memory, 2), (2, Exit::BudgetSpent));
        assert_eq!([10, 11].map(|index| hart.register(index)), [251; 2]);
        assert!(!HAS_BACKEND || engine == Engine::Interpret || hart.translator.is_ready(RAM));
    }
}

#[test]
fn after_a_reset_a_hart_gets_its_caches_back_only_for_the_same_code() {
    const BLOCKS: u32 = 600;
    let add = |step| i_type(step, 10, 0, 10, OP_IMM);
    let mut program = [add(1), j_type(4, 0)].repeat(BLOCKS as usize);
    program.push(j_type((ROM - RAM - 8 * BLOCKS) as i32, 0));
    let last_add = RAM + 8 * (BLOCKS - 1);
    let page = |step| {
        let mut page = [0; PAGE_SIZE];
        page[..8].copy_from_slice(&bytes(&[add(step), j_type(0, 0)]));
        Some(page.into())
    };
    // What changes before the second start, and what halfway through it.
    type Change<'a> = &'a dyn Fn(&mut Chip);
    let nothing: Change = &|_| {};
    let word: Change = &|chip| _ = chip.memory.write(last_add, &bytes(&[add(7)]));
    let other_page: Change = &|chip| chip.memory.map_page(ROM, page(7));
    let cases = [
        (nothing, nothing, true, 1),
        (word, nothing, false, 7),
        (other_page, nothing, false, 7),
        (nothing, word, true, 7),
        (nothing, other_page, true, 7),
    ];
    for (before, during, comes_back, step) in cases {
        let mut chip = Chip::new(RAM, &bytes(&program), 0);
        chip.memory.map_page(ROM, page(1));
        chip.cpu.translator.threshold = 2;
        chip.run(2000);
        chip.memory.retire_code();
        chip.cpu.reset(RAM, &mut chip.memory);
        before(&mut chip);
        chip.run(BLOCKS.into());
        let knows_all = chip.cpu.translator.size() > BLOCKS as usize;
        assert_eq!(knows_all, comes_back && HAS_BACKEND);
        during(&mut chip);
        chip.run(2000);
        assert_eq!(chip.cpu.register(10), BLOCKS + step);
    }
}

#[test]
fn a_hart_uses_what_another_translated_only_for_the_same_code() {
    // No other test has code here, and so none has translations to offer.
    const START: u32 = RAM + 0x1f00;
    let counts_by = |step| bytes(&[i_type(step, 10, 0, 10, OP_IMM), j_type(-4, 0)]);
    Chip::new(START, &counts_by(1), 0).run(1000);
    for (step, translated) in [(1, 10), (2, 0)] {
        let mut machine = Chip::new(START, &counts_by(step), 0);
        machine.run(10);
        assert_eq!(machine.cpu.slots.0[10], 5 * step as u32);
        assert!(!HAS_BACKEND || machine.cpu.translator.ran == translated);
    }
}

#[test]
fn code_whose_addresses_share_a_place_in_the_dispatch_table_still_runs_as_host_code() {
    const APART: usize = 0x8000;
    let mut code = vec![0; APART + 8];
    // Through registers, so that each jump is looked up.
    code[..8].copy_from_slice(&bytes(&[
        i_type(1, 10, 0, 10, OP_IMM),
        i_type(0, 5, 0, 0, JALR),
    ]));
    code[APART..].copy_from_slice(&bytes(&[
        i_type(2, 11, 0, 11, OP_IMM),
        i_type(0, 6, 0, 0, JALR),
    ]));
    let mut machine = Chip::new(ROM, &code, 0);
    (machine.cpu.slots.0[5], machine.cpu.slots.0[6]) = (ROM + APART as u32, ROM);
    machine.run(4000);
    assert_eq!(machine.cpu.slots.0[10..12], [1000, 2000]);
    assert!(!HAS_BACKEND || machine.cpu.translator.ran > 3800);
}

#[test]
#[cfg(target_os = "linux")]
fn no_page_is_writable_and_executable() {
    let mut machine = Chip::new(RAM, &bytes(&[NOP, j_type(-4, 0)]), 0);
    machine.run(1000);
    assert!(!HAS_BACKEND || machine.cpu.translator.ran > 0);
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    assert!(!maps.contains(" rwx"), "{maps}");
}
