//! Arithmetic on integers.

use super::*;

impl Backend<'_> {
    pub fn alu(&mut self, op: AluOp, slot: Slot, a: Slot, b: Operand, _: Option<&Op>) {
        let (to, a) = (self.home(slot).unwrap_or(0), self.read(a, 0));
        match (op, b) {
            (AluOp::Add, Operand::Constant(value)) => self.sum(to, a, value),
            (AluOp::ShiftLeft, Operand::Constant(by)) => asm!(self; lsl W(to), W(a), by % 32),
            (AluOp::ShiftRight, Operand::Constant(by)) => asm!(self; lsr W(to), W(a), by % 32),
            (AluOp::ShiftRightSigned, Operand::Constant(by)) => {
                asm!(self; asr W(to), W(a), by % 32)
            }
            _ => {
                let b = self.read_operand(b, 1);
                self.combine(op, to, a, b);
            }
        }
        self.put(slot, to);
    }

    fn combine(&mut self, op: AluOp, to: u8, a: u8, b: u8) {
        use AluOp::*;
        match op {
            Add => asm!(self; add W(to), W(a), W(b)),
            AddTimes2 => asm!(self; add W(to), W(b), W(a), lsl 1),
            AddTimes4 => asm!(self; add W(to), W(b), W(a), lsl 2),
            AddTimes8 => asm!(self; add W(to), W(b), W(a), lsl 3),
            Sub => asm!(self; sub W(to), W(a), W(b)),
            And => asm!(self; and W(to), W(a), W(b)),
            Or => asm!(self; orr W(to), W(a), W(b)),
            Xor => asm!(self; eor W(to), W(a), W(b)),
            ShiftLeft => asm!(self; lslv W(to), W(a), W(b)),
            ShiftRight => asm!(self; lsrv W(to), W(a), W(b)),
            ShiftRightSigned => asm!(self; asrv W(to), W(a), W(b)),
            RotateRight => asm!(self; rorv W(to), W(a), W(b)),
            Less => asm!(self; cmp W(a), W(b); cset W(to), lo),
            LessSigned => asm!(self; cmp W(a), W(b); cset W(to), lt),
            Mul => asm!(self; mul W(to), W(a), W(b)),
            MulHigh => asm!(self; umull x2, W(a), W(b); lsr X(to), x2, 32),
            MulHighSigned => asm!(self; smull x2, W(a), W(b); lsr X(to), x2, 32),
            MulHighMixed => asm!(self; sxtw x2, W(a); mul x2, x2, X(b); lsr X(to), x2, 32),
            // The host divides by zero to zero, where the IR has all ones.
            Div => asm!(self; udiv w2, W(a), W(b); cmp W(b), wzr; csinv W(to), w2, wzr, ne),
            DivSigned => asm!(self; sdiv w2, W(a), W(b); cmp W(b), wzr; csinv W(to), w2, wzr, ne),
            Rem => asm!(self; udiv w2, W(a), W(b); msub W(to), w2, W(b), W(a)),
            RemSigned => asm!(self; sdiv w2, W(a), W(b); msub W(to), w2, W(b), W(a)),
            LeadingEqualBits => asm!(self; eor w2, W(a), W(b); clz W(to), w2),
        }
    }
}
