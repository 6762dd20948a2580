//! The hart against QEMU, on random streams of instructions. Each stream becomes a Linux program
//! that ends by printing its registers and its data, and both run that same program.

use std::process::Command;

use super::*;

const STREAMS: u64 = 300;
const PIECES: usize = 3000;

const BASE: u32 = 0x1_0000;
const HEADERS: usize = 84;
/// The data has pages of its own, or QEMU would translate the code again at each store.
const DATA: u32 = BASE + 0x1000;
const DATA_SIZE: u32 = 0x1800;
const MIDDLE: u32 = DATA + 0x1000;
const CODE: u32 = BASE + 0x3000;
/// Holds `MIDDLE` throughout. Of the others, only the counter of a loop is ever spared.
const ANCHOR: u32 = 3;
const COUNTER: u32 = 4;
const SYS_WRITE: u32 = 64;
const SYS_EXIT: u32 = 93;

struct Generator {
    random: Random,
    code: Vec<u8>,
}

impl Generator {
    fn destination(&mut self) -> u32 {
        match self.random.below(32) {
            ANCHOR | COUNTER => 0,
            register => register,
        }
    }

    fn word(&mut self, word: u32) {
        self.code.extend(word.to_le_bytes());
    }

    fn half(&mut self, half: u32) {
        self.code.extend((half as u16).to_le_bytes());
    }

    fn constant(&mut self, register: u32, value: u32) {
        self.word(value.wrapping_add(0x800) & !0xfff | register << 7 | LUI);
        self.word(i_type(value as i32, register, 0, register, OP_IMM));
    }

    fn any_constant(&mut self, register: u32) {
        let value = self.random.value();
        self.constant(register, value);
    }

    /// Something that goes on to the next instruction.
    fn straight_line(&mut self) {
        let (rd, rs1, rs2) = (
            self.destination(),
            self.random.below(32),
            self.random.below(32),
        );
        let (bits, funct3) = (self.random.bits(), self.random.below(8));
        let word = match self.random.below(15) {
            0 => return self.any_constant(rd),
            1 => r_type(0, rs2, rs1, funct3, rd, OP),
            2 | 3 => r_type(1, rs2, rs1, funct3, rd, OP),
            4 => r_type(0x20, rs2, rs1, self.random.among(&[0, 5]), rd, OP),
            5 => i_type(
                bits as i32,
                rs1,
                self.random.among(&[0, 2, 3, 4, 6, 7]),
                rd,
                OP_IMM,
            ),
            6 => r_type(0, rs2, rs1, 1, rd, OP_IMM) | self.random.among(&[0, 0x4000, 0x4000_4000]),
            7 => bits & !0xfff | rd << 7 | self.random.among(&[LUI, AUIPC]),
            8 => i_type(
                bits as i32 | 1 << 11,
                ANCHOR,
                self.random.among(&[0, 1, 2, 4, 5]),
                rd,
                LOAD,
            ),
            9 => s_type(bits as i32 | 1 << 11, rs2, ANCHOR, funct3 % 3),
            10 => return self.compressed_access(rd, bits),
            11 => {
                let (base, offset) = (5 + rs1 % 27, bits as i32 & !3 | 1 << 11);
                self.word(i_type(offset, ANCHOR, 0, base, OP_IMM));
                let funct5 = self.random.among(&AMOS);
                // QEMU's `sc.w` compares the word, so no store may come between the two.
                if funct3 < 2 {
                    self.word(atomic(LR, bits, 0, base, if rd == base { 0 } else { rd }));
                }
                atomic(if funct3 < 3 { SC } else { funct5 }, bits, rs2, base, rd)
            }
            _ => return self.compressed_arithmetic(rd, bits),
        };
        self.word(word);
        // A result that is soon overwritten must still show.
        if rd != 0 {
            let sum = 5 + self.random.below(27);
            self.word(r_type(0, rd, sum, 0, sum, OP));
        }
    }

    /// The immediates are random bits, so nothing here knows how they are laid out.
    fn compressed_access(&mut self, rd: u32, bits: u32) {
        let (base, half) = match self.random.below(4) {
            0 => (8 + (bits >> 7 & 7), 0x4000 | bits & 0x1ffc),
            1 => (8 + (bits >> 7 & 7), 0xc000 | bits & 0x1ffc),
            2 => (2, 0x4002 | bits & 0x107c | rd.max(1) << 7),
            _ => (2, 0xc002 | bits & 0x1ffc),
        };
        let offset = -260 - self.random.below(1500) as i32;
        self.word(i_type(offset, ANCHOR, 0, base, OP_IMM));
        self.half(half);
    }

    fn compressed_arithmetic(&mut self, rd: u32, bits: u32) {
        let (rd, immediate) = (rd.max(1) << 7, bits & 0x107c);
        let non_zero = |field: u32, lowest| if field == 0 { lowest } else { field };
        let low = non_zero(bits & 0x7c, 4);
        let half = self.random.among(&[
            non_zero(bits & 0x1fe0, 0x20) | bits & 0x1c,
            0x0001 | rd | immediate,
            0x4001 | rd | immediate,
            0x6001 | rd | non_zero(immediate, 4),
            0x6101 | non_zero(immediate, 4),
            0x8001 | bits & 0x780 | low,
            0x8801 | bits & 0x380 | immediate,
            0x8c01 | bits & 0x3fc,
            0x0002 | rd | low,
            0x8002 | bits & 0x1000 | rd | low,
        ]);
        self.half(half);
    }

    fn body(&mut self) -> Vec<u8> {
        let start = self.code.len();
        (0..self.random.below(8)).for_each(|_| self.straight_line());
        self.code.split_off(start)
    }

    /// A jump or a branch over a few instructions, a loop around them, or just one of them.
    fn piece(&mut self) {
        let body = self.body();
        let (rd, rs1, rs2) = (
            self.destination(),
            self.random.below(32),
            self.random.below(32),
        );
        let over = body.len() as i32 + 4;
        let pointer = 5 + self.random.below(27);
        match self.random.below(12) {
            0..=2 => {
                let funct3 = self.random.among(&[0, 1, 4, 5, 6, 7]);
                self.word(b_type(over, rs2, rs1, funct3));
            }
            3 => self.word(j_type(over, rd)),
            4 => {
                // The lowest bit of the target is dropped.
                let odd = self.random.below(2) as i32;
                self.word(pointer << 7 | AUIPC);
                self.word(i_type(over + 4 + odd, pointer, 0, rd, JALR));
            }
            5 => {
                self.word(pointer << 7 | AUIPC);
                self.word(i_type(over + 6, pointer, 0, pointer, OP_IMM));
                let kind = self.random.among(&[0x8002, 0x9002]);
                self.half(kind | pointer << 7);
            }
            6 => {
                let (offset, kind) = (over as u32 - 2, self.random.among(&[0x2001, 0xa001]));
                let low = (offset & 0xe) << 2 | (offset & 0x10) << 7 | (offset & 0x20) >> 3;
                self.half(kind | low | (offset & 0x40) << 1);
            }
            7 => {
                let (offset, kind) = (over as u32 - 2, self.random.among(&[0xc001, 0xe001]));
                let low = (offset & 6) << 2 | (offset & 0x18) << 7 | (offset & 0x20) >> 3;
                self.half(kind | (rs1 % 8) << 7 | low | (offset & 0x40) >> 1);
            }
            8 => {
                let iterations = 1 + self.random.below(5);
                self.constant(COUNTER, iterations);
                self.code.extend(&body);
                self.word(i_type(-1, COUNTER, 0, COUNTER, OP_IMM));
                return self.word(b_type(-over, 0, COUNTER, 1));
            }
            _ => {}
        }
        self.code.extend(body);
    }

    fn system_call(&mut self, number: u32, arguments: [u32; 3]) {
        for (register, value) in [17, 10, 11, 12]
            .into_iter()
            .zip([number].into_iter().chain(arguments))
        {
            self.constant(register, value);
        }
        self.word(SYSTEM);
    }
}

/// An ELF whose one segment is the whole file.
fn program(seed: u64) -> Vec<u8> {
    let mut generator = Generator {
        random: Random::new(seed),
        code: Vec::new(),
    };
    while generator.code.len() < (CODE - BASE) as usize {
        let bits = generator.random.bits();
        generator.word(bits);
    }
    (1..32).for_each(|register| generator.any_constant(register));
    generator.constant(ANCHOR, MIDDLE);
    (0..PIECES).for_each(|_| generator.piece());
    (0..32)
        .for_each(|register| generator.word(s_type(16 + 4 * register as i32, register, ANCHOR, 2)));
    generator.system_call(SYS_WRITE, [1, DATA, DATA_SIZE]);
    generator.system_call(SYS_EXIT, [0; 3]);

    let (mut file, rvc, rwx) = (generator.code, 1, 7);
    let size = file.len() as u32;
    let identity = [0x464c_457f, 0x01_0101, 0, 0];
    let header = [243 << 16 | 2, 1, CODE, 52, 0, rvc, 32 << 16 | 52, 1, 0];
    let segment = [1, 0, BASE, BASE, size, size, rwx, 0x1000];
    let words = [&identity[..], &header, &segment].concat();
    file.splice(..HEADERS, words.into_iter().flat_map(u32::to_le_bytes));
    file
}

#[test]
#[ignore = "needs qemu-riscv32, from the package qemu-user"]
fn random_streams_end_as_they_do_on_qemu() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut instructions) = (folder.path().join("stream"), 0);
    for seed in 0..STREAMS {
        let file = program(seed);
        let mut memory = flat_memory(&const { [region(BASE, 1 << 20, 0, true)] }, &file);
        std::fs::write(&path, &file).unwrap();
        #[cfg(unix)]
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .unwrap();
        let qemu = Command::new("qemu-riscv32").arg(&path).output();
        let qemu = qemu.expect("qemu-riscv32 should be installed");
        assert!(qemu.status.success(), "seed {seed}: {qemu:?}");

        let mut hart = Hart::new(Model::Rv32imac, 0, CODE);
        hart.set_engine(Engine::Interpret);
        let (ran, exit) = hart.run(&mut memory, 1_000_000);
        let (cause, value) = (Exception::EnvironmentCall, 0);
        assert_eq!(exit, Exit::Trap(Trap { cause, value }), "seed {seed}");
        let ours = memory.read(DATA, DATA_SIZE as usize).unwrap();
        let differs = (0..ours.len()).find(|&at| qemu.stdout.get(at) != Some(&ours[at]));
        assert_eq!(
            differs, None,
            "seed {seed}: the data differs at this offset"
        );
        instructions += ran;
    }
    println!("{instructions} instructions in {STREAMS} streams agree with QEMU");
}
