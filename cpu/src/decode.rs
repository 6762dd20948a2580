//! Decodes 32-bit instructions into [`Op`]s.

use super::DISCARD;
use crate::bits::{Field, sign_extend};

#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Kind {
    Addi, Slti, Sltiu, Xori, Ori, Andi, Slli, Srli, Srai,
    Add, Sub, Sll, Slt, Sltu, Xor, Srl, Sra, Or, And,
    Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu,
    /// An `addi` to the stack pointer, which may have bounds.
    MoveStack,
    Lb, Lh, Lw, Lbu, Lhu, Sb, Sh, Sw,
    Beq, Bne, Blt, Bge, Bltu, Bgeu, Jal, Jalr, JumpToSelf,
    Csrrw, Csrrs, Csrrc, Csrrwi, Csrrsi, Csrrci,
    Ecall, Ebreak, Mret, Wfi, Illegal, FetchFault,
    /// Stands for an instruction on which a guard may act.
    Careful,
}

impl Kind {
    /// For arithmetic with an immediate, the same with a second register.
    #[inline(always)]
    pub fn with_register(self) -> Option<Self> {
        use Kind::*;
        let kinds = [Add, Slt, Sltu, Xor, Or, And, Sll, Srl, Sra];
        kinds.get(self as usize).copied()
    }
}

/// A decoded instruction. Whatever is relative to `pc` is already resolved, so `imm` is the
/// target of a branch, and `lui` and `auipc` are additions to zero. A privileged
/// instruction, which may turn out to be illegal, keeps all its bits there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Op {
    pub kind: Kind,
    pub rd: u8,
    pub rs1: u8,
    pub rs2: u8,
    pub imm: u32,
}

impl Op {
    pub const ILLEGAL: Self = Self::bare(Kind::Illegal, 0);
    pub const CAREFUL: Self = Self::bare(Kind::Careful, 0);

    pub const fn new(kind: Kind, rd: u32, rs1: u32, rs2: u32, imm: u32) -> Self {
        Self {
            kind,
            rd: if rd == 0 { DISCARD } else { rd as u8 },
            rs1: rs1 as u8,
            rs2: rs2 as u8,
            imm,
        }
    }

    pub const fn bare(kind: Kind, imm: u32) -> Self {
        Self::new(kind, 0, 0, 0, imm)
    }

    pub fn jump(rd: u32, pc: u32, offset: u32) -> Self {
        match (rd, offset) {
            (0, 0) => Self::bare(Kind::JumpToSelf, pc),
            _ => Self::new(Kind::Jal, rd, 0, 0, pc.wrapping_add(offset)),
        }
    }

    /// How many bytes it loads or stores.
    #[inline]
    pub fn size(self) -> u32 {
        match self.kind {
            Kind::Lb | Kind::Lbu | Kind::Sb => 1,
            Kind::Lh | Kind::Lhu | Kind::Sh => 2,
            Kind::Lw | Kind::Sw => 4,
            _ => 0,
        }
    }

    #[inline]
    pub fn is_store(self) -> bool {
        matches!(self.kind, Kind::Sb | Kind::Sh | Kind::Sw)
    }

    /// The number of the CSR that it accesses.
    #[inline]
    pub fn csr(self) -> Option<u32> {
        let accesses = (Kind::Csrrw as u8..=Kind::Csrrci as u8).contains(&(self.kind as u8));
        accesses.then_some(Field(31, 20).of(self.imm))
    }

    /// Whether it needs nothing but registers.
    pub fn is_self_contained(self) -> bool {
        let kind = self.kind as u8;
        kind < Kind::MoveStack as u8 || (Kind::Beq as u8..=Kind::Jalr as u8).contains(&kind)
    }

    /// Whether the hot loop never goes on to the next instruction.
    pub fn ends_block(self) -> bool {
        self.kind as u8 >= Kind::Jal as u8
    }
}

const LOAD: u32 = 0x03;
const MISC_MEM: u32 = 0x0f;
const OP_IMM: u32 = 0x13;
const AUIPC: u32 = 0x17;
const STORE: u32 = 0x23;
const OP: u32 = 0x33;
const LUI: u32 = 0x37;
const BRANCH: u32 = 0x63;
const JALR: u32 = 0x67;
const JAL: u32 = 0x6f;
const SYSTEM: u32 = 0x73;

const ECALL: u32 = 0x0000_0073;
const EBREAK: u32 = 0x0010_0073;
const MRET: u32 = 0x3020_0073;
const WFI: u32 = 0x1050_0073;

const BASE: u32 = 0x00;
const MULDIV: u32 = 0x01;
const ALTERNATE: u32 = 0x20;

/// Collects a scattered immediate. Each piece is (high bit, low bit, place in the result).
pub fn gather(word: u32, pieces: &[(u32, u32, u32)]) -> u32 {
    let piece = |&(high, low, place): &(u32, u32, u32)| Field(high, low).of(word) << place;
    pieces.iter().map(piece).sum()
}

pub fn decode(word: u32, pc: u32) -> Option<Op> {
    use Kind::*;
    let [rd, rs1, rs2] = [Field(11, 7), Field(19, 15), Field(24, 20)].map(|field| field.of(word));
    let (funct3, funct7) = (Field(14, 12).of(word), Field(31, 25).of(word));
    let by_funct3 = |kinds: [Kind; 8]| Some(kinds[funct3 as usize]).filter(|&k| k != Illegal);
    let immediate = sign_extend(word >> 20, 12);
    let upper = word & Field(31, 12).mask();
    Some(match Field(6, 0).of(word) {
        LUI => Op::new(Addi, rd, 0, 0, upper),
        AUIPC => Op::new(Addi, rd, 0, 0, pc.wrapping_add(upper)),
        JAL => {
            let offset = gather(
                word,
                &[(31, 31, 20), (30, 21, 1), (20, 20, 11), (19, 12, 12)],
            );
            Op::jump(rd, pc, sign_extend(offset, 21))
        }
        JALR if funct3 == 0 => Op::new(Jalr, rd, rs1, 0, immediate),
        BRANCH => {
            let kind = by_funct3([Beq, Bne, Illegal, Illegal, Blt, Bge, Bltu, Bgeu])?;
            let offset = gather(word, &[(31, 31, 12), (30, 25, 5), (11, 8, 1), (7, 7, 11)]);
            Op::new(kind, 0, rs1, rs2, pc.wrapping_add(sign_extend(offset, 13)))
        }
        LOAD => {
            let kind = by_funct3([Lb, Lh, Lw, Illegal, Lbu, Lhu, Illegal, Illegal])?;
            Op::new(kind, rd, rs1, 0, immediate)
        }
        STORE => {
            let kind = *[Sb, Sh, Sw].get(funct3 as usize)?;
            let offset = gather(word, &[(31, 25, 5), (11, 7, 0)]);
            Op::new(kind, 0, rs1, rs2, sign_extend(offset, 12))
        }
        OP_IMM => match (
            by_funct3([Addi, Slli, Slti, Sltiu, Xori, Srli, Ori, Andi])?,
            funct7,
        ) {
            (kind @ (Slli | Srli), BASE) => Op::new(kind, rd, rs1, 0, rs2),
            (Srli, ALTERNATE) => Op::new(Srai, rd, rs1, 0, rs2),
            (Slli | Srli, _) => return None,
            (kind, _) => Op::new(kind, rd, rs1, 0, immediate),
        },
        OP => {
            let kind = match (funct7, funct3) {
                (BASE, _) => by_funct3([Add, Sll, Slt, Sltu, Xor, Srl, Or, And])?,
                (MULDIV, _) => by_funct3([Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu])?,
                (ALTERNATE, 0) => Sub,
                (ALTERNATE, 5) => Sra,
                _ => return None,
            };
            Op::new(kind, rd, rs1, rs2, 0)
        }
        // One hart needs no `fence`, and rewritten code is noticed without `fence.i`.
        MISC_MEM if funct3 <= 1 => Op::bare(Addi, 0),
        SYSTEM => match word {
            ECALL => Op::bare(Ecall, 0),
            EBREAK => Op::bare(Ebreak, 0),
            MRET => Op::bare(Mret, word),
            WFI => Op::bare(Wfi, word),
            _ => {
                let kinds = [
                    Illegal, Csrrw, Csrrs, Csrrc, Illegal, Csrrwi, Csrrsi, Csrrci,
                ];
                Op::new(by_funct3(kinds)?, rd, rs1, 0, word)
            }
        },
        _ => return None,
    })
}
