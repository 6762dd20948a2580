//! Decoded instructions.

use super::registers::DISCARD;
use crate::jit::ir::{Slot, Width};

#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Kind {
    Addi, Slti, Sltiu, Xori, Ori, Andi, Slli, Srli, Srai,
    Add, Sub, Sll, Slt, Sltu, Xor, Srl, Sra, Or, And,
    Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu,
    /// An `addi`, an `add`, a `sub` and an `lw` to a stack pointer that has bounds.
    MoveStack, AddToStack, SubFromStack, LoadStack,
    Lb, Lh, Lw, Lbu, Lhu, Sb, Sh, Sw,
    Beq, Bne, Blt, Bge, Bltu, Bgeu,
    // From here on, each ends a block.
    Jal, Jalr, JumpToSelf,
    Atomic, Csrrw, Csrrs, Csrrc, Csrrwi, Csrrsi, Csrrci,
    Ecall, Ebreak, Mret, Wfi, Illegal, FetchFault,
    /// Stands for an instruction on which a guard may act.
    Guarded,
}

/// Whatever is relative to `pc` is already resolved, so `imm` is the target of a branch, and `lui`
/// and `auipc` are additions to zero. An atomic or a privileged instruction, which may turn out to
/// be illegal, keeps all its bits there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    pub kind: Kind,
    pub rd: Slot,
    pub rs1: Slot,
    pub rs2: Slot,
    pub imm: u32,
}

impl Instruction {
    pub const fn new(kind: Kind, rd: u32, rs1: u32, rs2: u32, imm: u32) -> Self {
        Self {
            kind,
            rd: if rd == 0 { DISCARD } else { Slot(rd as u8) },
            rs1: Slot(rs1 as u8),
            rs2: Slot(rs2 as u8),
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

    /// For a load or a store.
    #[inline(always)]
    pub fn width(&self) -> Option<Width> {
        Some(match self.kind {
            Kind::Lb => Width::I8,
            Kind::Lh => Width::I16,
            Kind::Lbu | Kind::Sb => Width::U8,
            Kind::Lhu | Kind::Sh => Width::U16,
            Kind::Lw | Kind::Sw => Width::U32,
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn is_store(&self) -> bool {
        matches!(self.kind, Kind::Sb | Kind::Sh | Kind::Sw)
    }

    #[inline]
    pub fn ends_block(self) -> bool {
        self.kind as u8 >= Kind::Jal as u8
    }
}
