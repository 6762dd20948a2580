//! RV32IMAC as the specification words it: slow, and with no code in common with the real thing.

pub const LOAD: u32 = 0b000_0011;
pub const OP_IMM: u32 = 0b001_0011;
pub const AUIPC: u32 = 0b001_0111;
pub const STORE: u32 = 0b010_0011;
pub const AMO: u32 = 0b010_1111;
pub const OP: u32 = 0b011_0011;
pub const LUI: u32 = 0b011_0111;
pub const BRANCH: u32 = 0b110_0011;
pub const JALR: u32 = 0b110_0111;
pub const JAL: u32 = 0b110_1111;
pub const SYSTEM: u32 = 0b111_0011;

pub fn r_type(funct7: u32, rs2: u32, rs1: u32, funct3: u32, rd: u32, opcode: u32) -> u32 {
    funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode
}

pub const LR: u32 = 0b00010;
pub const SC: u32 = 0b00011;
/// `amoadd`, `amoswap`, `amoxor`, `amoor`, `amoand`, `amomin`, `amomax`, `amominu` and `amomaxu`.
pub const AMOS: [u32; 9] = [0, 1, 4, 8, 12, 16, 20, 24, 28];

/// `ordering` is the bits `aq` and `rl`.
pub fn atomic(funct5: u32, ordering: u32, rs2: u32, rs1: u32, rd: u32) -> u32 {
    let rs2 = if funct5 == LR { 0 } else { rs2 };
    r_type(funct5 << 2 | ordering & 3, rs2, rs1, 2, rd, AMO)
}

pub fn i_type(imm: i32, rs1: u32, funct3: u32, rd: u32, opcode: u32) -> u32 {
    (imm as u32) << 20 | r_type(0, 0, rs1, funct3, rd, opcode)
}

pub fn s_type(imm: i32, rs2: u32, rs1: u32, funct3: u32) -> u32 {
    let imm = imm as u32;
    r_type(imm >> 5 & 0x7f, rs2, rs1, funct3, imm & 0x1f, STORE)
}

pub fn b_type(offset: i32, rs2: u32, rs1: u32, funct3: u32) -> u32 {
    let offset = offset as u32;
    let high = (offset >> 12 & 1) << 6 | offset >> 5 & 0x3f;
    r_type(
        high,
        rs2,
        rs1,
        funct3,
        offset & 0x1e | offset >> 11 & 1,
        BRANCH,
    )
}

pub fn j_type(offset: i32, rd: u32) -> u32 {
    let offset = offset as u32;
    let upper = (offset >> 20 & 1) << 31 | (offset & 0x7fe) << 20 | (offset >> 11 & 1) << 20;
    upper | offset & 0xf_f000 | rd << 7 | JAL
}

/// The 32-bit instruction that a compressed one stands for.
pub fn expand(half: u16) -> Option<u32> {
    /// For bits 12 down to 2, the bit of the immediate that each holds.
    type Layout = [i8; 11];
    const __: i8 = -1;
    let half = u32::from(half);
    let unsigned = |layout: Layout| {
        let places = (2..=12).rev().zip(layout).filter(|&(_, to)| to != __);
        places
            .map(|(from, to)| ((half >> from & 1) << to) as i32)
            .sum::<i32>()
    };
    let signed = |layout: Layout| unsigned(layout) - ((half as i32 >> 12 & 1) << (layout[0] + 1));
    let six_bits = [5, __, __, __, __, __, 4, 3, 2, 1, 0];
    let (small, shift) = (signed(six_bits), unsigned(six_bits));
    let stack_address = unsigned([5, 4, 9, 8, 7, 6, 2, 3, __, __, __]);
    let word_offset = unsigned([5, 4, 3, __, __, __, 2, 6, __, __, __]);
    let stack_step = signed([9, __, __, __, __, __, 4, 6, 8, 7, 5]);
    let jump = signed([11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5]);
    let branch = signed([8, 4, 3, __, __, __, 7, 6, 2, 1, 5]);
    let stack_load = unsigned([5, __, __, __, __, __, 4, 3, 2, 7, 6]);
    let stack_store = unsigned([5, 4, 3, 2, 7, 6, __, __, __, __, __]);
    let (rd, rs2, bit_12) = (half >> 7 & 31, half >> 2 & 31, half >> 12 & 1);
    let (a, b) = (8 + rd % 8, 8 + rs2 % 8);
    Some(match (half & 3, half >> 13) {
        (0, 0b000) if stack_address != 0 => i_type(stack_address, 2, 0, b, OP_IMM),
        (0, 0b010) => i_type(word_offset, a, 2, b, LOAD),
        (0, 0b110) => s_type(word_offset, b, a, 2),
        (1, 0b000) => i_type(small, rd, 0, rd, OP_IMM),
        (1, 0b001) => j_type(jump, 1),
        (1, 0b010) => i_type(small, 0, 0, rd, OP_IMM),
        (1, 0b011) if small == 0 => return None,
        (1, 0b011) if rd == 2 => i_type(stack_step, 2, 0, 2, OP_IMM),
        (1, 0b011) => (small as u32) << 12 | rd << 7 | LUI,
        (1, 0b100) => match (bit_12, rd >> 3, rs2 >> 3) {
            (0, 0, _) => i_type(shift, a, 5, a, OP_IMM),
            (0, 1, _) => i_type(0x400 | shift, a, 5, a, OP_IMM),
            (_, 2, _) => i_type(small, a, 7, a, OP_IMM),
            (0, 3, 0) => r_type(0x20, b, a, 0, a, OP),
            (0, 3, 1) => r_type(0, b, a, 4, a, OP),
            (0, 3, 2) => r_type(0, b, a, 6, a, OP),
            (0, 3, 3) => r_type(0, b, a, 7, a, OP),
            _ => return None,
        },
        (1, 0b101) => j_type(jump, 0),
        (1, 0b110) => b_type(branch, 0, a, 0),
        (1, 0b111) => b_type(branch, 0, a, 1),
        (2, 0b000) if bit_12 == 0 => i_type(shift, rd, 1, rd, OP_IMM),
        (2, 0b010) if rd != 0 => i_type(stack_load, 2, 2, rd, LOAD),
        (2, 0b100) if rs2 != 0 => r_type(0, rs2, rd * bit_12, 0, rd, OP),
        (2, 0b100) if rd != 0 => i_type(0, rd, 0, bit_12, JALR),
        (2, 0b100) if bit_12 == 1 => i_type(1, 0, 0, 0, SYSTEM),
        (2, 0b110) => s_type(stack_store, rs2, 2, 2),
        _ => return None,
    })
}

/// Loads and stores wrap around `memory`.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub pc: u32,
    pub x: [u32; 32],
    pub memory: Vec<u8>,
    pub reserved: Option<u32>,
}

impl Reference {
    pub fn read(&self, address: u32, size: u32) -> u32 {
        let byte = |index| self.memory[address.wrapping_add(index) as usize % self.memory.len()];
        (0..size)
            .map(|index| u32::from(byte(index)) << (8 * index))
            .sum()
    }

    pub fn write(&mut self, address: u32, size: u32, value: u32) {
        for (index, byte) in (0..size).zip(value.to_le_bytes()) {
            let place = address.wrapping_add(index) as usize % self.memory.len();
            self.memory[place] = byte;
        }
    }

    /// Those that both read and write do not wrap around.
    fn atomic(&mut self, funct5: u32, word: u32, address: u32, operand: u32) -> Option<u32> {
        let old = self.read(address, 4);
        let (signed_old, signed_operand) = (old as i32, operand as i32);
        let new = match funct5 {
            LR if word >> 20 & 31 == 0 => {
                self.reserved = Some(address);
                return Some(old);
            }
            SC if self.reserved.take() == Some(address) => {
                self.write(address, 4, operand);
                return Some(0);
            }
            SC => return Some(1),
            _ if address as usize >= self.memory.len() => return None,
            0 => old.wrapping_add(operand),
            1 => operand,
            4 => old ^ operand,
            8 => old | operand,
            12 => old & operand,
            16 => signed_old.min(signed_operand) as u32,
            20 => signed_old.max(signed_operand) as u32,
            24 => old.min(operand),
            28 => old.max(operand),
            _ => return None,
        };
        self.write(address, 4, new);
        Some(old)
    }

    /// Runs one unprivileged instruction. Any other changes nothing, and gives `None`.
    pub fn step(&mut self) -> Option<()> {
        let (word, length) = match self.read(self.pc, 4) {
            word if word & 3 == 3 => (word, 4),
            word => (expand(word as u16)?, 2),
        };
        (self.pc as usize + length as usize <= self.memory.len()).then_some(())?;
        let (rd, funct3, funct7) = (word >> 7 & 31, word >> 12 & 7, word >> 25);
        let [a, b] = [15, 20].map(|shift| self.x[(word >> shift & 31) as usize]);
        let (imm, sign) = ((word as i32 >> 20) as u32, (word as i32 >> 31) as u32);
        let (pc, mut next) = (self.pc, self.pc.wrapping_add(length));
        let result = match word & 0x7f {
            LUI => Some(word & !0xfff),
            AUIPC => Some(pc.wrapping_add(word & !0xfff)),
            JAL => {
                let offset = sign << 20 | word & 0xf_f000 | (imm & 1) << 11 | imm & 0x7fe;
                Some(std::mem::replace(&mut next, pc.wrapping_add(offset)))
            }
            JALR if funct3 == 0 => Some(std::mem::replace(&mut next, a.wrapping_add(imm) & !1)),
            AMO if funct3 == 2 && a % 4 == 0 => Some(self.atomic(funct7 >> 2, word, a, b)?),
            BRANCH => {
                if is_taken(funct3, a, b)? {
                    next = pc.wrapping_add(sign << 12 | (rd & 1) << 11 | imm & 0x7e0 | rd & 0x1e);
                }
                None
            }
            LOAD => Some(match (funct3, self.read(a.wrapping_add(imm), 4)) {
                (0, value) => value as i8 as u32,
                (1, value) => value as i16 as u32,
                (2, value) => value,
                (4, value) => value & 0xff,
                (5, value) => value & 0xffff,
                _ => return None,
            }),
            STORE if funct3 < 3 => {
                self.write(a.wrapping_add(imm & !31 | rd), 1 << funct3, b);
                None
            }
            OP_IMM if funct3 % 4 == 1 => Some(integer(funct7, funct3, a, imm)?),
            OP_IMM => Some(integer(0, funct3, a, imm)?),
            OP if funct7 == 1 => Some(multiply_or_divide(funct3, a, b)),
            OP => Some(integer(funct7, funct3, a, b)?),
            _ => return None,
        };
        if let (Some(result), 1..) = (result, rd) {
            self.x[rd as usize] = result;
        }
        self.pc = next;
        Some(())
    }
}

fn is_taken(funct3: u32, a: u32, b: u32) -> Option<bool> {
    let holds = match funct3 >> 1 {
        0 => a == b,
        2 => (a as i32) < b as i32,
        3 => a < b,
        _ => return None,
    };
    Some(holds != (funct3 & 1 == 1))
}

fn integer(funct7: u32, funct3: u32, a: u32, b: u32) -> Option<u32> {
    Some(match (funct7, funct3) {
        (0, 0) => a.wrapping_add(b),
        (0x20, 0) => a.wrapping_sub(b),
        (0, 1) => a << (b % 32),
        (0, 2) => ((a as i32) < b as i32).into(),
        (0, 3) => (a < b).into(),
        (0, 4) => a ^ b,
        (0, 5) => a >> (b % 32),
        (0x20, 5) => (a as i32 >> (b % 32)) as u32,
        (0, 6) => a | b,
        (0, 7) => a & b,
        _ => return None,
    })
}

fn multiply_or_divide(funct3: u32, a: u32, b: u32) -> u32 {
    let [signed_a, signed_b] = [a, b].map(|value| i128::from(value as i32));
    let [a, b] = [a, b].map(i128::from);
    (match funct3 {
        0 => a * b,
        1 => (signed_a * signed_b) >> 32,
        2 => (signed_a * b) >> 32,
        3 => (a * b) >> 32,
        4 | 5 if b == 0 => -1,
        6 | 7 if b == 0 => a,
        4 => signed_a / signed_b,
        5 => a / b,
        6 => signed_a % signed_b,
        _ => a % b,
    }) as u32
}
