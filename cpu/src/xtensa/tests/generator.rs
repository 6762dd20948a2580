//! Random programs whose results are defined: functions that call each other deeply, with every
//! increment. The operands are random bits, so little here knows how they are laid out.

use super::assembler::*;
use crate::bits::when;
use crate::memory::fixture::DEVICE;
use crate::testing::Random;

const FUNCTIONS: u32 = 24;
/// These first ones may be called from anywhere.
const SHALLOW: usize = 3;
/// Each function leaves its registers in the data, after what the accesses reach.
const ACCESSED: u32 = 0x800;
pub const DATA_SIZE: u32 = ACCESSED + 0x100 * FUNCTIONS;
/// Nothing else writes this while a loop counts in it.
const COUNTER: u32 = 3;

/// Opcodes that write `r`, each with its free bits.
#[rustfmt::skip]
pub const ARITHMETIC: &[(u32, u32)] = &[
    (0x80_0000, 0x70_0ff0), (0x10_0000, 0x20_0ff0), (0x20_0000, 0x0ff0), (0x60_0000, 0x01f0),
    (0x01_0010, 0x10_0fe0), (0x11_0000, 0x0ff0), (0x21_0000, 0x10_0ff0), (0x41_0000, 0x0ff0),
    (0x81_0000, 0x0ff0), (0x91_0000, 0x00f0), (0xa1_0000, 0x0f00), (0xb1_0000, 0x00f0),
    (0xc1_0000, 0x10_0ff0), (0x82_0000, 0x0ff0), (0xc2_0000, 0x30_0ff0), (0x23_0000, 0x10_0ff0),
    (0x43_0000, 0x30_0ff0), (0x83_0000, 0x30_0ff0), (0xc3_0000, 0x10_0ff0), (0x04_0000, 0xf1_0ff0),
    (0x000a, 0x0ff1),
];
/// `muluh`, `mulsh`, `saltu` and `salt`.
const NOT_ON_QEMU: &[(u32, u32)] = &[(0xa2_0000, 0x10_0ff0), (0x62_0000, 0x10_0ff0)];
/// Those that write `t`.
#[rustfmt::skip]
const TO_T: &[(u32, u32)] = &[
    (0xa002, 0xff_0f00), (0xc002, 0xff_1f00), (0x40_e000, 0x1f00), (0x000d, 0x0f00),
];
/// Those that write `SAR`, `BR` or the accumulator, and the barriers.
#[rustfmt::skip]
const TO_STATE: &[(u32, u32)] = &[
    (0x40_0000, 0x3f00), (0x40_4000, 0x0f10), (0x02_0000, 0x30_fff0), (0x42_0000, 0xfff0),
    (0x8000, 0x1cf0), (0xa000, 0x18f0), (0x70_0004, 0x0f_0ff0), (0x34_0004, 0x0b_0f40),
    (0x38_0004, 0x07_0f40), (0x64_0004, 0x0b_40f0), (0x68_0004, 0x07_40f0), (0x24_0004, 0x0b_4040),
    (0x28_0004, 0x07_4040), (0x2000, 0x0030), (0x20c0, 0x0010), (0xf03d, 0),
];
/// The FPU's that write the float `r`.
#[rustfmt::skip]
const FLOATS: &[(u32, u32)] = &[
    (0x0a_0000, 0x10_0ff0), (0x2a_0000, 0x0ff0), (0x4a_0000, 0x10_0ff0), (0xca_0000, 0x10_0ff0),
    (0xfa_0000, 0x0f10), (0xfa_0060, 0x0f00), (0xfa_0030, 0x0300), (0x8b_0000, 0x30_0ff0),
    (0xcb_0000, 0x10_0ff0), (0xfa_00c0, 0x0f10), (0xfa_00f0, 0x0f00),
];
const TO_INTEGER: &[(u32, u32)] = &[
    (0x8a_0000, 0x30_0ff0),
    (0x8a_0000, 0x30_0f00),
    (0xea_0000, 0x0ff0),
    (0xea_0000, 0x0f00),
];
#[rustfmt::skip]
pub const EDGE_FLOATS: [u32; 14] = [
    0, 1, 0x007f_ffff, 0x0080_0000, 0x3380_0000, 0x3f00_0000, 0x3f7f_ffff, 0x3f80_0000, 0x4f00_0000,
    0x4f80_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7f80_0001, 0x7fc0_0002,
];
/// Loads and stores with an offset in their last byte, and their sizes.
#[rustfmt::skip]
const ACCESSES: [(u32, u32); 10] = [
    (L8UI, 1), (0x1002, 2), (0x9002, 2), (L32I, 4), (0xb002, 4), (S8I, 1), (0x5002, 2), (S32I, 4),
    (0xf002, 4), (S32I, 4),
];
/// Branches with an offset in their last byte.
pub const BRANCHES: &[(u32, u32)] = &[
    (0x07, 0xfff0),
    (0x07, 0xfff0),
    (0x26, 0xffc0),
    (0xb6, 0xff40),
    (0x76, 0x1f00),
];
#[rustfmt::skip]
const PLAIN_REGISTERS: [u32; 8] = [
    sr::BR, sr::SCOMPARE1, sr::ACCLO, sr::ACCHI, sr::M0, sr::M0 + 1, sr::M0 + 2, sr::M0 + 3,
];

pub fn pick(random: &mut Random, opcodes: &[(u32, u32)]) -> u32 {
    let (opcode, free) = random.among(opcodes);
    opcode | random.bits() & free
}

struct Generator {
    random: Random,
    /// QEMU's core lacks some instructions, misaligned accesses and the device.
    is_for_qemu: bool,
    functions: Vec<u32>,
}

/// An image, whose program ends with a call to QEMU that prints the data.
pub fn program(seed: u64, pieces: u32, is_for_qemu: bool) -> Vec<u8> {
    let mut this = Generator {
        random: Random::new(seed),
        is_for_qemu,
        functions: Vec::new(),
    };
    let mut code = Assembler::new();
    code.forward(j, |code| {
        (0..FUNCTIONS).for_each(|_| this.function(code, pieces))
    });
    code.start_up();
    (0..16).for_each(|float| this.any_float(&mut code, float));
    (2..16).for_each(|register| code.constant(register, this.random.value()));
    for _ in 0..4 {
        let function = this.random.among(&this.functions[FUNCTIONS as usize / 2..]);
        this.call(&mut code, function);
    }
    code.print_and_exit(DATA_SIZE);
    code.image
        .extend((0..DATA_SIZE).map(|_| this.random.bits() as u8));
    code.image
}

impl Generator {
    fn destination(&mut self) -> u32 {
        match 2 + self.random.below(14) {
            COUNTER => 2,
            register => register,
        }
    }

    fn pick(&mut self, opcodes: &[(u32, u32)]) -> u32 {
        pick(&mut self.random, opcodes)
    }

    /// A result that is soon overwritten must still show.
    fn show(&mut self, code: &mut Assembler, register: u32) {
        let sum = self.destination();
        code.all([
            xsr(sum, sr::MISC0 + 1),
            rrr(ADD, sum, sum, register),
            xsr(sum, sr::MISC0 + 1),
        ]);
    }

    fn any_float(&mut self, code: &mut Assembler, float: u32) {
        let (bits, register) = (self.random.bits(), self.destination());
        let near_one = bits & 0x83ff_ffff | self.random.among(&[0x3c00_0000, 0x4000_0000]);
        let edge = self.random.among(&EDGE_FLOATS) | bits & 0x8000_0000;
        code.constant(register, self.random.among(&[bits, near_one, edge, edge]));
        code.one(wfr(float, register));
    }

    /// Points a register into the data.
    fn pointer(&mut self, code: &mut Assembler, size: u32) -> u32 {
        let (register, offset) = (self.destination(), 64 + self.random.below(ACCESSED / 4));
        let address = match self.random.below(if self.is_for_qemu { 1 } else { 12 }) {
            1 => DATA + offset,
            2 => DEVICE,
            _ => DATA + offset / size * size,
        };
        code.constant(register, address);
        register
    }

    /// Something that goes on to the next instruction.
    fn straight_line(&mut self, code: &mut Assembler) {
        let (to, from) = (self.destination(), self.random.below(16));
        let bits = match self.random.below(20) {
            0 | 1 => return code.constant(to, self.random.value()),
            2 => self.pick(TO_T) | to << 4,
            3 => self.pick(&[(0x000c, 0xf070)]) | to << 8,
            4 | 5 => return code.one(self.pick(TO_STATE)),
            6 => {
                let access = self.random.among(&[rsr, wsr, xsr]);
                let number = self.random.among(&PLAIN_REGISTERS);
                self.random
                    .among(&[access(to, number), access(to, number), rsr(to, sr::SAR)])
            }
            7..10 => self.access(code, to, from),
            10 | 11 => self.float(code, to, from),
            12 if !self.is_for_qemu => self.pick(NOT_ON_QEMU) | to << 12,
            _ => self.pick(ARITHMETIC) | to << 12,
        };
        code.one(bits);
        if self.is_for_qemu || self.random.below(4) == 0 {
            self.show(code, to);
        }
    }

    /// This and the next return their last instruction, which may write `to`.
    fn access(&mut self, code: &mut Assembler, to: u32, float: u32) -> u32 {
        let ((opcode, size), bits) = (self.random.among(&ACCESSES), self.random.bits());
        let kind = self.random.below(10);
        let base = self.pointer(code, if kind < 4 { size } else { 4 });
        let will_match = self.random.below(2) == 0;
        match kind {
            0..4 => rri8(opcode, to, base, bits),
            4 => {
                self.pick(&[
                    (0x0008, 0xf001),
                    (0x09_0000, 0x40_f000),
                    (0x59_0000, 0xf000),
                ]) | rrr(0, 0, base, to)
            }
            5 => rri8(self.pick(&[(LSI, 0xc000)]), float, base, bits),
            6 if to != base => {
                code.one(movi(to, 4 * (bits % 8) as i32));
                rrr(self.pick(&[(0x08_0000, 0x50_0000)]), float, base, to)
            }
            7 => {
                self.pick(&[
                    (0x08_0004, 0x13_7040),
                    (0x48_0004, 0x13_70f0),
                    (0x80_0004, 0x10_3000),
                ]) | base << 8
            }
            _ => {
                if will_match && to != base {
                    code.all([rri8(L32I, to, base, 0), xsr(to, sr::SCOMPARE1)]);
                }
                rri8(S32C1I, to, base, 0)
            }
        }
    }

    fn float(&mut self, code: &mut Assembler, to: u32, float: u32) -> u32 {
        let (bits, result) = match self.random.below(6) {
            0 => match self.pick(TO_INTEGER) | to << 12 {
                // QEMU notes an overflow as it scales, which the instruction cannot.
                bits if bits & 0xf0 != 0 => (bits, wur(to, FSR)),
                bits => (bits, NOP),
            },
            1 => (
                rrr(
                    (1 + self.random.below(7)) << 20 | self.pick(&[(0x0b_0000, 0x0ff0)]),
                    float,
                    0,
                    0,
                ),
                rsr(to, sr::BR),
            ),
            _ => (self.pick(FLOATS) | float << 12, rfr(to, float)),
        };
        for operand in [float, bits >> 8 & 15, bits >> 4 & 15] {
            self.any_float(code, operand);
        }
        // In QEMU, `utrunc.s` of a negative number clears the flags that were there.
        let inexact = self.random.among(&[0, when(bits >> 16 != 0xea, 0x80)]);
        let mode = self.random.below(8).saturating_sub(4);
        code.all([
            movi(to, (mode | inexact) as i32),
            wur(to, FCR),
            wur(to, FSR),
            bits,
            result,
        ]);
        self.show(code, to);
        rur(to, FSR)
    }

    /// It is short enough for any branch with an offset of eight bits.
    fn body(&mut self, code: &mut Assembler) {
        let start = code.pc;
        while code.pc == start || code.pc - start < 40 && self.random.below(4) != 0 {
            self.straight_line(code);
        }
    }

    fn call(&mut self, code: &mut Assembler, function: u32) {
        let increment = self.random.among(&[1, 2, 2, 2, 3]);
        if self.random.below(2) == 0 {
            return code.call(increment, function);
        }
        let register = self.destination();
        code.constant(register, function);
        code.one(rrr(0xc0, 0, register, increment));
    }

    /// A jump or a branch over a few instructions, a loop around them, or what causes an exception.
    fn piece(&mut self, code: &mut Assembler) {
        let (to, from, count) = (
            self.destination(),
            self.random.below(16),
            self.random.below(5),
        );
        match self.random.below(20) {
            0..4 => code.forward(short(self.pick(BRANCHES)), |code| self.body(code)),
            4 => {
                let opcode = self.pick(&[(0x16, 0x0fc0)]);
                code.forward(|offset| opcode | offset << 12, |code| self.body(code));
            }
            5 => {
                let opcode = self.pick(&[(0x8c, 0x0f40)]);
                let encode = |offset: u32| opcode | offset & 0x30 | (offset & 15) << 12;
                code.forward(encode, |code| {
                    code.all((0..=3 * count).map(|_| addi(to, from, 1)))
                });
            }
            6 => code.forward(j, |code| self.body(code)),
            7..10 => self.zero_overhead_loop(code, to, count),
            10 => {
                code.one(movi(COUNTER, 1 + count as i32));
                let start = code.pc;
                self.body(code);
                code.one(addi(COUNTER, COUNTER, -1));
                code.back(bnez(COUNTER), start);
            }
            11 => self.far_loop(code, count),
            12 if self.functions.len() >= SHALLOW => {
                let function = self.random.among(&self.functions[..SHALLOW]);
                self.call(code, function);
            }
            13 => code.one(self.random.among(&[ILL, SYSCALL])),
            14 => {
                code.all([
                    rsil(COUNTER, count),
                    movi(to, 1 << SOFTWARE_LINE),
                    wsr(to, sr::INTSET),
                ]);
                // `OWB` and `CALLINC` depend on the core.
                code.one(extui(COUNTER, COUNTER, 0, 8));
                self.body(code);
                code.constant(COUNTER, WINDOWED);
                code.all([xsr(COUNTER, sr::PS), extui(COUNTER, COUNTER, 0, 8)]);
            }
            15 => {
                code.all([movi(COUNTER, 0), xsr(COUNTER, sr::CPENABLE)]);
                self.straight_line(code);
                code.one(wsr(COUNTER, sr::CPENABLE));
            }
            _ => self.body(code),
        }
    }

    fn zero_overhead_loop(&mut self, code: &mut Assembler, register: u32, count: u32) {
        let (kind, least) = self.random.among(&[(0, 1), (1, 0), (2, -1)]);
        code.one(movi(register, count as i32 + least));
        code.forward(short(rrr(LOOP, 0, register, 0) + (kind << 12)), |code| {
            self.body(code);
            match self.random.below(4) {
                // A branch that is taken does not repeat, even if it goes to the end.
                0 => code.one(short(self.pick(BRANCHES))(u32::MAX)),
                1 => code.forward(short(self.pick(BRANCHES)), |code| code.one(NOP)),
                _ => {}
            }
        });
        code.one(rsr(register, sr::LCOUNT));
    }

    /// As the assembler writes one whose body is too long for `loop`.
    fn far_loop(&mut self, code: &mut Assembler, count: u32) {
        let (start, length) = (code.pc + 21, 100);
        code.set(sr::LBEG, start);
        code.set(sr::LEND, start + 3 * length);
        code.all([movi(2, count as i32), wsr(2, sr::LCOUNT), ISYNC]);
        let (to, from) = (self.destination(), self.random.below(16));
        code.all((0..length).map(|_| rrr(ADDX2, to, from, to)));
    }

    fn function(&mut self, code: &mut Assembler, pieces: u32) {
        let start = code.function();
        code.one(entry(64));
        // What the registers held depends on how many the core has.
        code.all((4..16).map(|register| rrr(ADDX2, register, register - 1, register - 2)));
        let locals = [(); 4].map(|()| self.destination());
        code.all(
            (0..)
                .zip(locals)
                .map(|(word, register)| rri8(S32I, register, 1, word)),
        );
        (0..pieces / 2).for_each(|_| self.piece(code));
        if let Some(&previous) = self.functions.last() {
            self.call(code, previous);
        }
        code.all(
            (0..)
                .zip(locals)
                .map(|(word, register)| rri8(L32I, register, 1, 3 - word)),
        );
        (0..pieces / 2).for_each(|_| self.piece(code));
        code.constant(
            COUNTER,
            DATA + ACCESSED + 0x100 * self.functions.len() as u32,
        );
        code.all((0..16).map(|register| rri8(S32I, register, COUNTER, register)));
        code.all((0..16).map(|float| rri8(SSI, float, COUNTER, 16 + float)));
        for (word, number) in (32..).zip(
            PLAIN_REGISTERS
                .into_iter()
                .chain([sr::MISC0, sr::MISC0 + 1]),
        ) {
            code.all([rsr(4, number), rri8(S32I, 4, COUNTER, word)]);
        }
        code.one(self.random.among(&[RETW, RETW_N]));
        self.functions.push(start);
    }
}
