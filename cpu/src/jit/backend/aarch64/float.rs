//! The short cuts for arithmetic in floating point. `s0` to `s2` are scratch.

use super::*;
use crate::jit::ir::FloatOp;

impl Backend<'_> {
    /// This host keeps no copies.
    pub fn set_floats(&mut self, _: &[Slot]) {}

    pub fn restore_floats(&mut self) {}

    pub fn has_shortcut(_: FloatOp) -> bool {
        true
    }

    pub fn float(&mut self, op: FloatOp, call: Call, other: DynamicLabel) {
        use FloatOp::*;
        match op {
            FromInteger(power) => {
                let a = self.read(call.a, 0);
                self.constant(1, FloatOp::scale(power).to_bits());
                asm!(self; scvtf s0, W(a); fmov s1, w1; fmul s0, s0, s1; fmov w0, s0);
            }
            Truncate => {
                self.read_float(call.a, 0);
                self.constant(1, 2 * (-(i32::MIN as f32)).to_bits());
                asm!(self; fmov w0, s0; cmp w1, w0, lsl 1; b.ls =>other; fcvtzs w0, s0);
            }
            Equal | Less | LessOrEqual => {
                self.read_float(call.a, 1);
                self.read_float(call.b, 2);
                asm!(self; fcmp s1, s2; b.vs =>other);
                match op {
                    Equal => asm!(self; cset w0, eq),
                    Less => asm!(self; cset w0, lo),
                    _ => asm!(self; cset w0, ls),
                }
            }
            _ => self.float_arithmetic(op, call, other),
        }
        self.put(call.to, 0);
    }

    /// Leaves the result in `w0`.
    fn float_arithmetic(&mut self, op: FloatOp, call: Call, other: DynamicLabel) {
        use FloatOp::*;
        self.read_float(call.a, 1);
        self.read_float(call.b, 2);
        if matches!(op, MulAdd | MulSub) {
            self.read_float(call.to, 0);
        }
        match op {
            Add => asm!(self; fadd s0, s1, s2),
            Sub => asm!(self; fsub s0, s1, s2),
            Mul => asm!(self; fmul s0, s1, s2),
            Div => asm!(self; fdiv s0, s1, s2),
            MulAdd => asm!(self; fmadd s0, s1, s2, s0),
            _ => asm!(self; fmsub s0, s1, s2, s0),
        }
        // Doubling drops the sign.
        self.constant(1, 2 * FloatOp::MOST);
        asm!(self; fmov w0, s0; cmp w1, w0, lsl 1; b.lo =>other);
        if !matches!(op, Add | Sub) {
            let done = self.asm.new_dynamic_label();
            self.constant(1, 2 * FloatOp::LEAST);
            asm!(self; cmp w1, w0, lsl 1; b.ls =>done);
            if op != Div {
                asm!(self; fmov w1, s1; lsl w1, w1, 1; cbz w1, =>done
                    ; fmov w1, s2; lsl w1, w1, 1; cbz w1, =>done);
            }
            asm!(self; b =>other; =>done);
        }
    }

    fn read_float(&mut self, slot: Slot, to: u8) {
        match self.home(slot) {
            Some(host) => asm!(self; fmov S(to), W(host)),
            None => asm!(self; ldr S(to), [x3, offset_of_slot(slot)]),
        }
    }
}
