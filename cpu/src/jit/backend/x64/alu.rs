//! Arithmetic on integers.

use super::*;

impl Backend<'_> {
    /// `sole_reader` is the next op, if `slot` is a temporary whose value no other op reads.
    pub fn alu(&mut self, op: AluOp, slot: Slot, a: Slot, b: Operand, sole_reader: Option<&Op>) {
        use AluOp::*;
        let (a, b) = match b {
            Operand::Slot(b) if op.is_commutative() && (b == slot || a == Slot::ZERO) => {
                (b, a.into())
            }
            _ => (a, b),
        };
        let is_in_place = slot == a && self.home(slot).is_none() && !slot.is_temporary();
        if is_in_place && matches!(op, Add | Sub | And | Or | Xor) {
            self.update_in_memory(op, slot, b);
            return self.restore_float(slot);
        }
        // The second operand must outlive the first write.
        let keeps_b = b != Operand::Slot(slot) || a == slot;
        let to = self.home(slot).filter(|_| keeps_b).unwrap_or(EAX);
        let result = match op {
            Add => self.add(to, a, b),
            Sub | And | Or | Xor | Mul => self.combine(op, to, a, b),
            AddTimes2 | AddTimes4 | AddTimes8 => self.add_scaled(op, slot, a, b),
            ShiftLeft | ShiftRight | ShiftRightSigned | RotateRight => self.shift(op, to, a, b),
            Less | LessSigned => self.less(op, a, b),
            MulHigh | MulHighSigned | MulHighMixed => self.multiply_high(op, a, b),
            Div | DivSigned | Rem | RemSigned => self.divide(op, a, b),
            LeadingEqualBits => self.leading_equal_bits(a, b),
        };
        let is_fleeting = result == EAX && self.home(slot).is_none();
        match is_fleeting && sole_reader.is_some_and(|op| reads_first(op, slot)) {
            true => self.in_eax = Some((slot, self.asm.offset())),
            false => self.put(slot, result),
        }
    }

    fn update_in_memory(&mut self, op: AluOp, slot: Slot, b: Operand) {
        macro_rules! update {
            ($instruction:ident) => {
                match b {
                    Operand::Slot(b) => {
                        let b = self.read(b, EAX);
                        in_memory!(self; ($instruction) slot; (, Rd(b)));
                    }
                    Operand::Constant(b) => in_memory!(self; ($instruction) slot; (, b as i32)),
                }
            };
        }
        match op {
            AluOp::Add => update!(add),
            AluOp::Sub => update!(sub),
            AluOp::And => update!(and),
            AluOp::Or => update!(or),
            _ => update!(xor),
        }
    }

    /// This and the next few return the register that has the result.
    fn add(&mut self, to: u8, a: Slot, b: Operand) -> u8 {
        match b {
            Operand::Constant(0) if to == EAX => return self.read(a, EAX),
            Operand::Constant(value) => self.sum(to, a, value),
            Operand::Slot(b) => match (self.home(a), self.home(b)) {
                (Some(a), Some(b)) if a != to => asm!(self; lea Rd(to), [Rq(a) + Rq(b)]),
                _ => {
                    self.get(to, a);
                    with_slot!(self; b; add Rd(to),);
                }
            },
        }
        to
    }

    fn add_scaled(&mut self, op: AluOp, slot: Slot, a: Slot, b: Operand) -> u8 {
        let (to, a) = (self.home(slot).unwrap_or(EAX), self.read(a, EAX));
        let b = self.read_operand(b, ECX);
        match op {
            AluOp::AddTimes2 => asm!(self; lea Rd(to), [Rq(b) + Rq(a) * 2]),
            AluOp::AddTimes4 => asm!(self; lea Rd(to), [Rq(b) + Rq(a) * 4]),
            _ => asm!(self; lea Rd(to), [Rq(b) + Rq(a) * 8]),
        }
        to
    }

    fn combine(&mut self, op: AluOp, to: u8, a: Slot, b: Operand) -> u8 {
        match (op, self.register_with(a), b) {
            (AluOp::And, Some(a), Operand::Constant(0xff)) => asm!(self; movzx Rd(to), Rb(a)),
            (AluOp::And, Some(a), Operand::Constant(0xffff)) => asm!(self; movzx Rd(to), Rw(a)),
            _ => self.copy_and_combine(op, to, a, b),
        }
        to
    }

    fn copy_and_combine(&mut self, op: AluOp, to: u8, a: Slot, b: Operand) {
        self.get(to, a);
        match (op, b) {
            (AluOp::Sub, _) => with_operand!(self; sub to, b),
            (AluOp::And, _) => with_operand!(self; and to, b),
            (AluOp::Or, _) => with_operand!(self; or to, b),
            (AluOp::Xor, _) => with_operand!(self; xor to, b),
            (_, Operand::Slot(b)) => with_slot!(self; b; imul Rd(to),),
            (_, Operand::Constant(b)) => asm!(self; imul Rd(to), Rd(to), b as i32),
        }
    }

    fn shift(&mut self, op: AluOp, to: u8, a: Slot, b: Operand) -> u8 {
        match (op, b) {
            (_, Operand::Slot(b)) => self.get(ECX, b),
            (AluOp::RotateRight, Operand::Constant(by))
                if let Some(from) =
                    self.register_with(a).filter(|&it| it != to && has!("bmi2")) =>
            {
                asm!(self; rorx Rd(to), Rd(from), BYTE (by % 32) as i8);
                return to;
            }
            _ => {}
        }
        self.get(to, a);
        match (op, b) {
            (AluOp::ShiftLeft, Operand::Constant(by)) => asm!(self; shl Rd(to), (by % 32) as i8),
            (AluOp::ShiftRight, Operand::Constant(by)) => asm!(self; shr Rd(to), (by % 32) as i8),
            (AluOp::RotateRight, Operand::Constant(by)) => asm!(self; ror Rd(to), (by % 32) as i8),
            (_, Operand::Constant(by)) => asm!(self; sar Rd(to), (by % 32) as i8),
            (AluOp::ShiftLeft, _) => asm!(self; shl Rd(to), cl),
            (AluOp::ShiftRight, _) => asm!(self; shr Rd(to), cl),
            (AluOp::RotateRight, _) => asm!(self; ror Rd(to), cl),
            _ => asm!(self; sar Rd(to), cl),
        }
        to
    }

    fn less(&mut self, op: AluOp, a: Slot, b: Operand) -> u8 {
        asm!(self; xor eax, eax);
        self.compare(a, b);
        match op {
            AluOp::LessSigned => asm!(self; setl al),
            _ => asm!(self; setb al),
        }
        EAX
    }

    fn multiply_high(&mut self, op: AluOp, a: Slot, b: Operand) -> u8 {
        match op {
            AluOp::MulHigh => self.get(EAX, a),
            _ => with_slot!(self; a; movsxd rax,),
        }
        self.get_operand(ECX, b);
        if op == AluOp::MulHighSigned {
            asm!(self; movsxd rcx, ecx);
        }
        asm!(self; imul rax, rcx; shr rax, 32);
        EAX
    }

    /// The host would trap where the IR has an answer: for zero, and for `MIN / -1`.
    fn divide(&mut self, op: AluOp, a: Slot, b: Operand) -> u8 {
        let [special, done] = [(); 2].map(|()| self.asm.new_dynamic_label());
        let wants_quotient = matches!(op, AluOp::Div | AluOp::DivSigned);
        self.get(EAX, a);
        self.get_operand(ECX, b);
        if matches!(op, AluOp::DivSigned | AluOp::RemSigned) {
            asm!(self; inc ecx; cmp ecx, 1; lea ecx, [rcx - 1]; jbe =>special
                ; push rdx; cdq; idiv ecx);
        } else {
            asm!(self; test ecx, ecx; jz =>special; push rdx; xor edx, edx; div ecx);
        }
        if !wants_quotient {
            asm!(self; mov eax, edx);
        }
        // The divisor is 0 or -1 there.
        asm!(self; pop rdx; jmp =>done; =>special; not ecx);
        match wants_quotient {
            true => asm!(self; neg eax; or eax, ecx),
            false => asm!(self; and eax, ecx),
        }
        asm!(self; =>done);
        EAX
    }

    fn leading_equal_bits(&mut self, a: Slot, b: Operand) -> u8 {
        self.combine(AluOp::Xor, EAX, a, b);
        asm!(self; mov ecx, 63; bsr eax, eax; cmovz eax, ecx; xor eax, 31);
        EAX
    }
}

/// Whether the code for an op reads this slot only with its first instruction.
fn reads_first(op: &Op, slot: Slot) -> bool {
    use AluOp::*;
    match *op {
        Op::Alu { op, to, a, b } if a == slot && b.slot() != slot => match (op, b) {
            (Add | And | Or | Xor, Operand::Slot(b)) if b == to => !to.is_temporary(),
            (Add | Sub | And | Or | Xor, _) => true,
            (_, Operand::Constant(_)) => matches!(op, ShiftLeft | ShiftRight | RotateRight),
            _ => false,
        },
        Op::Branch(test, _) | Op::ExitIf(test) | Op::TrapIf(test, _) => {
            test.a == slot && test.b.slot() != slot
        }
        Op::Load(load) => load.base == slot,
        _ => false,
    }
}
