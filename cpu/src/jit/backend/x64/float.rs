//! The short cuts for arithmetic in floating point. `xmm0` to `xmm2` are scratch, and the
//! others have copies of slots.

use super::*;
use crate::jit::ir::FloatOp;

const FIRST_COPY: u8 = 3;
const COPIES: usize = 13;

impl<'a> Backend<'a> {
    /// In the code to come, as many of these as there is room for also have a copy in a register.
    /// They must have no other register.
    pub fn set_floats(&mut self, slots: &'a [Slot]) {
        self.floats = &slots[..slots.len().min(COPIES)];
    }

    /// Loads all those copies.
    pub fn restore_floats(&mut self) {
        self.floats
            .iter()
            .for_each(|&slot| self.restore_float(slot));
    }

    pub(super) fn restore_float(&mut self, slot: Slot) {
        if let Some(copy) = self.float_home(slot) {
            in_memory!(self; (movd Rx(copy),) slot; ());
        }
    }

    pub(super) fn float_home(&self, slot: Slot) -> Option<u8> {
        let index = self.floats.iter().position(|&it| it == slot)?;
        Some(FIRST_COPY + index as u8)
    }

    pub fn has_shortcut(op: FloatOp) -> bool {
        has!("fma") || !matches!(op, FloatOp::MulAdd | FloatOp::MulSub)
    }

    /// Goes to `other` if `op` has no result.
    pub fn float(&mut self, op: FloatOp, call: Call, other: DynamicLabel) {
        use FloatOp::*;
        match op {
            FromInteger(power) => {
                let a = self.read(call.a, EAX);
                asm!(self; xorps xmm0, xmm0; cvtsi2ss xmm0, Rd(a));
                if power != 0 {
                    asm!(self; mov eax, FloatOp::scale(power).to_bits() as i32
                        ; movd xmm1, eax; mulss xmm0, xmm1);
                }
                self.put_float(call.to);
            }
            Truncate => {
                let a = self.read_float(call.a, 1);
                // The host answers the least integer for what it cannot convert.
                asm!(self; cvttss2si eax, Rx(a); cmp eax, 1; jo =>other);
                self.put(call.to, EAX);
            }
            Equal | Less | LessOrEqual => {
                let (a, b) = (self.read_float(call.a, 1), self.read_float(call.b, 2));
                asm!(self; xor eax, eax; ucomiss Rx(a), Rx(b); jp =>other);
                match op {
                    Equal => asm!(self; sete al),
                    Less => asm!(self; setb al),
                    _ => asm!(self; setbe al),
                }
                self.put(call.to, EAX);
            }
            _ => self.float_arithmetic(op, call, other),
        }
    }

    fn float_arithmetic(&mut self, op: FloatOp, call: Call, other: DynamicLabel) {
        use FloatOp::*;
        let (a, b) = (self.read_float(call.a, 1), self.read_float(call.b, 2));
        let first = match op {
            MulAdd | MulSub => self.read_float(call.to, 0),
            _ => a,
        };
        if first != 0 {
            asm!(self; movaps xmm0, Rx(first));
        }
        match op {
            Add => asm!(self; addss xmm0, Rx(b)),
            Sub => asm!(self; subss xmm0, Rx(b)),
            Mul => asm!(self; mulss xmm0, Rx(b)),
            Div => asm!(self; divss xmm0, Rx(b)),
            MulAdd => asm!(self; vfmadd231ss xmm0, Rx(a), Rx(b)),
            _ => asm!(self; vfnmadd231ss xmm0, Rx(a), Rx(b)),
        }
        // Doubling drops the sign.
        let [least, most] = [FloatOp::LEAST, FloatOp::MOST].map(|it| 2 * it);
        asm!(self; movd eax, xmm0; add eax, eax);
        match op {
            Add | Sub => asm!(self; cmp eax, most as i32; ja =>other),
            Div => asm!(self; sub eax, least as i32; cmp eax, (most - least) as i32; ja =>other),
            _ => {
                let done = self.asm.new_dynamic_label();
                asm!(self; lea ecx, [rax - least as i32]; cmp ecx, (most - least) as i32; jbe =>done
                    ; cmp eax, most as i32; ja =>other
                    ; movd eax, Rx(a); add eax, eax; jz =>done
                    ; movd eax, Rx(b); add eax, eax; jnz =>other; =>done);
            }
        }
        self.put_float(call.to);
    }

    fn read_float(&mut self, slot: Slot, scratch: u8) -> u8 {
        self.float_home(slot).unwrap_or_else(|| {
            with_slot!(self; slot; movd Rx(scratch),);
            scratch
        })
    }

    /// From `xmm0`.
    fn put_float(&mut self, slot: Slot) {
        match self.home(slot) {
            Some(host) => asm!(self; movd Rd(host), xmm0),
            None => in_memory!(self; (movd) slot; (, xmm0)),
        }
        if let Some(copy) = self.float_home(slot) {
            asm!(self; movaps Rx(copy), xmm0);
        }
    }
}
