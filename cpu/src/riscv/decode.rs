//! Fetches instructions, and decodes those of 32 bits.

use super::instruction::{Instruction, Kind};
use super::{Model, atomic, compressed};
use crate::bits::{Field, gather, sign_extend};
use crate::memory::GuestMemory;

const LOAD: u32 = 0x03;
const MISC_MEM: u32 = 0x0f;
const OP_IMM: u32 = 0x13;
const AUIPC: u32 = 0x17;
const STORE: u32 = 0x23;
const AMO: u32 = 0x2f;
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

const WORD: u32 = 2;
const BASE: u32 = 0x00;
const MULDIV: u32 = 0x01;
const ALTERNATE: u32 = 0x20;

/// The instruction at `pc`, and its length.
pub fn fetch(model: Model, memory: &GuestMemory, pc: u32) -> (Instruction, u32) {
    const FULL_WIDTH: u32 = 0b11;
    let illegal = |bits| Instruction::bare(Kind::Illegal, bits);
    let Some(low) = memory.fetch(pc, 2) else {
        return (Instruction::bare(Kind::FetchFault, pc), 2);
    };
    if low & FULL_WIDTH != FULL_WIDTH {
        let decoded = compressed::decode(low as u16, pc);
        return (decoded.unwrap_or(illegal(low)), 2);
    }
    let second = pc.wrapping_add(2);
    let Some(high) = memory.fetch(second, 2) else {
        return (Instruction::bare(Kind::FetchFault, second), 4);
    };
    let word = high << 16 | low;
    let decoded = decode(word, pc).filter(|it| it.kind != Kind::Atomic || model == Model::Rv32imac);
    (decoded.unwrap_or(illegal(word)), 4)
}

pub fn decode(word: u32, pc: u32) -> Option<Instruction> {
    use Kind::*;
    let [rd, rs1, rs2] = [Field(11, 7), Field(19, 15), Field(24, 20)].map(|field| field.of(word));
    let (funct3, funct7) = (Field(14, 12).of(word), Field(31, 25).of(word));
    let by_funct3 = |kinds: [Kind; 8]| Some(kinds[funct3 as usize]).filter(|&k| k != Illegal);
    let immediate = sign_extend(word >> 20, 12);
    let upper = word & Field(31, 12).mask();
    Some(match Field(6, 0).of(word) {
        LUI => Instruction::new(Addi, rd, 0, 0, upper),
        AUIPC => Instruction::new(Addi, rd, 0, 0, pc.wrapping_add(upper)),
        JAL => {
            let offset = gather(
                word,
                &[(31, 31, 20), (30, 21, 1), (20, 20, 11), (19, 12, 12)],
            );
            Instruction::jump(rd, pc, sign_extend(offset, 21))
        }
        JALR if funct3 == 0 => Instruction::new(Jalr, rd, rs1, 0, immediate),
        BRANCH => {
            let kind = by_funct3([Beq, Bne, Illegal, Illegal, Blt, Bge, Bltu, Bgeu])?;
            let offset = gather(word, &[(31, 31, 12), (30, 25, 5), (11, 8, 1), (7, 7, 11)]);
            Instruction::new(kind, 0, rs1, rs2, pc.wrapping_add(sign_extend(offset, 13)))
        }
        LOAD => {
            let kind = by_funct3([Lb, Lh, Lw, Illegal, Lbu, Lhu, Illegal, Illegal])?;
            Instruction::new(kind, rd, rs1, 0, immediate)
        }
        STORE => {
            let kind = *[Sb, Sh, Sw].get(funct3 as usize)?;
            let offset = gather(word, &[(31, 25, 5), (11, 7, 0)]);
            Instruction::new(kind, 0, rs1, rs2, sign_extend(offset, 12))
        }
        OP_IMM => match (
            by_funct3([Addi, Slli, Slti, Sltiu, Xori, Srli, Ori, Andi])?,
            funct7,
        ) {
            (kind @ (Slli | Srli), BASE) => Instruction::new(kind, rd, rs1, 0, rs2),
            (Srli, ALTERNATE) => Instruction::new(Srai, rd, rs1, 0, rs2),
            (Slli | Srli, _) => return None,
            (kind, _) => Instruction::new(kind, rd, rs1, 0, immediate),
        },
        OP => {
            let kind = match (funct7, funct3) {
                (BASE, _) => by_funct3([Add, Sll, Slt, Sltu, Xor, Srl, Or, And])?,
                (MULDIV, _) => by_funct3([Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu])?,
                (ALTERNATE, 0) => Sub,
                (ALTERNATE, 5) => Sra,
                _ => return None,
            };
            Instruction::new(kind, rd, rs1, rs2, 0)
        }
        AMO if funct3 == WORD && atomic::Operation::of(word).is_some() => {
            Instruction::new(Atomic, rd, rs1, rs2, word)
        }
        // One hart needs no `fence`, and rewritten code is noticed without `fence.i`.
        MISC_MEM if funct3 <= 1 => Instruction::bare(Addi, 0),
        SYSTEM => match word {
            ECALL => Instruction::bare(Ecall, 0),
            EBREAK => Instruction::bare(Ebreak, 0),
            MRET => Instruction::bare(Mret, word),
            WFI => Instruction::bare(Wfi, word),
            _ => {
                let kinds = [
                    Illegal, Csrrw, Csrrs, Csrrc, Illegal, Csrrwi, Csrrsi, Csrrci,
                ];
                Instruction::new(by_funct3(kinds)?, rd, rs1, 0, word)
            }
        },
        _ => return None,
    })
}
