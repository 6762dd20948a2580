//! Random programs that keep the IR's rules. Their instructions have two or three bytes, and so lie
//! at odd addresses too.

use super::*;

/// Pinned, near and far, and in the bank.
const DATA: [u8; 14] = [1, 2, 3, 5, 6, 8, 10, 11, 100, 20, 31, 32, 130, 249];
/// These point near memory, and programs only move them a little.
const POINTERS: [Slot; 4] = [STACK_POINTER, Slot(4), Slot(21), Slot(90)];
/// Rows that have none of those.
const ROWS: [Slot; 3] = [Slot(8), Slot(30), Slot(98)];
/// The bits of [`FLAGS`] that instructions check.
pub const CHECKED: u32 = 0x0700;
const WIDTHS: [Width; 5] = [Width::U8, Width::I8, Width::U16, Width::I16, Width::U32];

pub fn slots(random: &mut Random) -> Slots {
    let mut slots = Slots(std::array::from_fn(|_| random.value()));
    slots[Slot::ZERO] = 0;
    point(&mut slots, random);
    slots
}

/// Gives the pointers and the flags new values.
pub fn point(slots: &mut Slots, random: &mut Random) {
    slots[FLAGS] = random.among(&[0, 0, 1, CHECKED]) & random.bits();
    // A block that touches a device gets no version.
    let are_all_memory = random.below(2) == 0;
    for pointer in POINTERS {
        let edge = match are_all_memory {
            true => RAM + 0x1000,
            false => random.among(&EDGE_ADDRESSES),
        };
        let places = [
            edge,
            edge,
            RAM + 0x200,
            RAM + 0x240,
            RAM + 0x800,
            ROM + 0xffe0,
            LOW_RAM + 0x80,
            HIGH_RAM + 0x80,
        ];
        slots[pointer] = random.among(&places).wrapping_add(random.below(4));
    }
}

pub fn program(random: &mut Random) -> Program {
    let mut addresses = vec![random.among(&[0x2000_0000, 0x2000_7fe1, 0xffff_f000])];
    let shape = random.among(&[
        Shape::Any,
        Shape::Any,
        Shape::Loop,
        Shape::Loop,
        Shape::Straight,
    ]);
    let (least, range) = match shape {
        Shape::Any => (5, 60),
        Shape::Loop => (2, random.among(&[8, 30])),
        Shape::Straight => (50, 300),
    };
    for _ in 0..least + random.below(range) {
        addresses.push(addresses[addresses.len() - 1] + 2 + random.below(2));
    }
    let mut generator = Generator {
        random,
        shape,
        addresses: &addresses,
        temporaries: Vec::new(),
    };
    let instructions = std::iter::repeat_with(|| generator.checked_instructions()).flatten();
    let bounds = addresses.windows(2);
    let each = bounds
        .zip(instructions)
        .map(|(bounds, ops)| (bounds[0], (ops, bounds[1])));
    let mut program = Program::from_iter(each);
    if shape == Shape::Loop
        && let Some((ops, _)) = program.values_mut().last()
    {
        generator.temporaries.clear();
        let target = generator.random.among(&addresses[..2]);
        *ops = vec![
            Op::Branch(generator.test(), addresses[0]),
            generator.jump(Slot::ZERO, target),
        ];
        ops.truncate(1 + generator.random.below(2) as usize);
    }
    program
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Any,
    /// These two get versions.
    Loop,
    Straight,
}

struct Generator<'a> {
    random: &'a mut Random,
    shape: Shape,
    addresses: &'a [u32],
    /// Those that the present instruction has written.
    temporaries: Vec<Slot>,
}

impl Generator<'_> {
    fn checked_instructions(&mut self) -> Vec<Vec<Op>> {
        let mut instructions = self.instructions();
        for ops in instructions.iter_mut().filter(|ops| **ops != [Op::Exit]) {
            if self.random.below(4) == 0 {
                let flags = self.random.bits() & CHECKED;
                let test = Test::new(FLAGS, Condition::AnyBits, flags);
                ops.insert(
                    0,
                    self.random.among(&[Op::ExitIf(test), Op::TrapIf(test, 0)]),
                );
            }
        }
        instructions
    }

    /// One instruction, or a few that the emitter treats together.
    fn instructions(&mut self) -> Vec<Vec<Op>> {
        self.temporaries.clear();
        let (to, target) = (self.data(), self.random.among(self.addresses));
        let ops = match self.random.below(28) {
            0 if self.shape != Shape::Any => return self.arithmetic(),
            8..=10 | 12 | 14..20 if self.shape == Shape::Straight => vec![self.alu(to)],
            9 | 10 | 12 if self.shape == Shape::Loop => vec![self.alu(to)],
            20..25 => return self.shifts(),
            25 => {
                let pointer = self.random.among(&POINTERS);
                let by = self.random.below(17).wrapping_sub(8);
                vec![Op::alu(AluOp::Add, pointer, pointer, by)]
            }
            26 | 27 => return self.derived_access(to),
            0..=3 => vec![self.alu(to)],
            4 | 5 => vec![Op::Load(self.transfer(to))],
            6 | 7 => vec![self.store()],
            8 => {
                let of_flags = Test::new(FLAGS, self.random.among(&CONDITIONS), 1);
                let tests = [self.test(), self.test(), of_flags];
                vec![Op::Branch(self.random.among(&tests), target)]
            }
            9 => vec![self.jump(Slot::ZERO, target)],
            10 => {
                let choices = [vec![], vec![Op::Exit], vec![Op::ReadSystemRegister(to, 1)]];
                choices[self.random.below(3) as usize].clone()
            }
            11 => {
                let seconds = [
                    Op::alu(self.random.among(&AluOp::ALL), to, to, self.random.value()),
                    Op::alu(AluOp::RotateRight, self.data(), self.data(), to),
                ];
                let second = self.random.among(&seconds);
                return vec![vec![Op::copy(to, self.random.value())], vec![second]];
            }
            12 => {
                let offset = self.random.value();
                let base = vec![Op::copy(to, target.wrapping_sub(offset))];
                // With another instruction between, the jump goes through the dispatch table.
                let between = vec![vec![]; self.random.below(2) as usize];
                let mut jump = vec![self.jump(to, offset)];
                if self.random.below(3) == 0 {
                    let other = self.data();
                    jump.insert(0, self.alu(other));
                }
                return [vec![base], between, vec![jump]].concat();
            }
            13 => return self.stack_run(),
            _ => self.compound(),
        };
        vec![ops]
    }

    /// A long run with no exit, whose busiest slots change as it goes.
    fn arithmetic(&mut self) -> Vec<Vec<Op>> {
        let mut busy = [(); 3].map(|()| self.data());
        let run = (0..self.random.below(80)).map(|_| {
            if self.random.below(4) == 0 {
                let any = [self.data(), Slot(12 + self.random.below(8) as u8)];
                busy[self.random.below(3) as usize] = self.random.among(&any);
            }
            let [to, a, b] = [(); 3].map(|()| self.random.among(&busy));
            let [op, other] =
                [(); 2].map(|()| self.random.among(&[AluOp::Add, AluOp::Sub, AluOp::Xor]));
            let temporary = self.random.among(&Slot::TEMPORARIES);
            match self.random.below(4) {
                0 => vec![
                    Op::alu(op, temporary, a, b),
                    Op::alu(other, to, temporary, a),
                ],
                _ => vec![Op::alu(op, to, a, b)],
            }
        });
        run.collect()
    }

    /// What comes close to a rotation, a scaled sum or a mask, in so few slots that they often
    /// clash.
    fn shifts(&mut self) -> Vec<Vec<Op>> {
        use AluOp::*;
        let slots = [(); 3].map(|()| self.data());
        let [from, left, right, to, other] = [(); 5].map(|()| self.random.among(&slots));
        let by = self.random.among(&[0, 1, 2, 3, 16, 24, 33]);
        let sum = self.random.among(&[Or, Or, Xor, Add, Add, Sub]);
        let mut ops = vec![
            Op::alu(ShiftLeft, left, from, by),
            Op::alu(ShiftRight, right, from, 32_u32.wrapping_sub(by)),
        ];
        ops.rotate_left(self.random.below(2) as usize);
        ops.push(self.random.among(&[
            Op::alu(sum, to, left, right),
            Op::alu(sum, to, right, left),
            Op::alu(Add, to, other, left),
            Op::alu(ShiftRight, to, left, by),
        ]));
        let between = [
            self.alu(other),
            Op::Load(self.transfer(other)),
            self.store(),
            Op::copy(other, by),
        ];
        ops.insert(self.random.below(4) as usize, self.random.among(&between));
        ops.push(Op::copy(self.random.among(&[left, right]), by));
        ops.into_iter().map(|op| vec![op]).collect()
    }

    /// A load or a store through a copy of a pointer, or through its sum with an index.
    fn derived_access(&mut self, base: Slot) -> Vec<Vec<Op>> {
        let (pointer, slot, near) = (
            self.random.among(&POINTERS),
            self.data(),
            self.random.below(64),
        );
        let op = self.random.among(&[Op::Load, Op::Load, Op::Store]);
        let sums = [
            Op::copy(base, pointer),
            Op::copy(
                base,
                self.random
                    .among(&[ROM + 0x100, ROM + 0xfff8, ROM + 0x1_fff8]),
            ),
            Op::alu(AluOp::Add, base, pointer, near),
            Op::alu(AluOp::Add, base, pointer, base),
        ];
        // The sampler then learns of a base that the access's own block does not set.
        let splits = self.shape != Shape::Straight && self.random.below(3) == 0;
        let split = Op::Branch(self.test(), self.random.among(self.addresses));
        let ops = [
            Op::alu(AluOp::And, base, slot, 0x3f),
            self.random.among(&sums),
            if splits {
                split
            } else {
                Op::alu(AluOp::Add, base, base, 1)
            },
            op(Transfer {
                base,
                ..self.transfer(slot)
            }),
        ];
        ops.map(|op| vec![op]).into()
    }

    fn stack_run(&mut self) -> Vec<Vec<Op>> {
        let op = self.random.among(&[Op::Load, Op::Store]);
        let run = (0..self.random.below(12)).map(|_| {
            let slot = self.data();
            vec![op(Transfer {
                base: STACK_POINTER,
                ..self.transfer(slot)
            })]
        });
        run.collect()
    }

    /// Works on temporaries while it may exit, then has its effects, and then may branch.
    fn compound(&mut self) -> Vec<Op> {
        let mut ops = Vec::new();
        for _ in 0..self.random.below(4) {
            let to = self.random.among(&Slot::TEMPORARIES);
            ops.push(match self.random.below(5) {
                0 => Op::Load(self.transfer(to)),
                1 => self.shift_pair(to),
                _ => self.alu(to),
            });
            self.temporaries.push(to);
            while self.random.below(6) == 0 {
                let test = self.test();
                ops.push(self.random.among(&[Op::ExitIf(test), Op::TrapIf(test, 0)]));
            }
        }
        if self.random.below(4) == 0 {
            ops.push(self.store());
        }
        for _ in 0..self.random.below(4) {
            let to = self.data();
            ops.push(match self.random.below(10) {
                9 => {
                    let temporary = self.random.among(&Slot::TEMPORARIES);
                    let op = self.alu(temporary);
                    self.temporaries.push(temporary);
                    op
                }
                0 => Op::ReadBank(self.random.among(&ROWS), self.bank_index()),
                1 => Op::WriteBank(self.bank_index(), self.random.among(&ROWS)),
                2 => Op::Branch(self.test(), self.random.among(self.addresses)),
                3 => Op::MoveIf(self.test(), to, self.source()),
                4 => self.shift_pair(to),
                5 => Op::Call(Call {
                    helper: self.random.below(2) as u8,
                    constant: self.random.value(),
                    to,
                    a: self.source(),
                    b: self.source(),
                    shortcut: Some(self.random.among(&FLOAT_OPS))
                        .filter(|_| self.random.below(3) != 0),
                }),
                _ => self.alu(to),
            });
        }
        if self.random.below(10) == 0 {
            let (base, target) = (Slot::TEMPORARIES[0], self.random.among(self.addresses));
            ops.extend([Op::copy(base, target), self.jump(base, 0)]);
        }
        ops
    }

    fn data(&mut self) -> Slot {
        match Slot(self.random.among(&DATA)) {
            FLAGS if self.shape != Shape::Any => Slot(33),
            slot => slot,
        }
    }

    fn source(&mut self) -> Slot {
        match (self.random.below(8), self.temporaries.last()) {
            (0, _) => Slot::ZERO,
            (1 | 2, Some(&latest)) => latest,
            (3, Some(_)) => self.random.among(&self.temporaries),
            _ => self.data(),
        }
    }

    fn operand(&mut self) -> Operand {
        let choices = [
            Operand::Slot(self.source()),
            Operand::Constant(self.random.value()),
        ];
        self.random.among(&choices)
    }

    fn alu(&mut self, to: Slot) -> Op {
        let any = self.random.among(&AluOp::ALL);
        Op::alu(
            self.random.among(&[any, any, AluOp::Add]),
            to,
            self.source(),
            self.operand(),
        )
    }

    fn shift_pair(&mut self, to: Slot) -> Op {
        let [high, low, by] = [(); 3].map(|()| self.source());
        Op::ShiftPair { to, high, low, by }
    }

    fn test(&mut self) -> Test {
        Test::new(
            self.source(),
            self.random.among(&CONDITIONS),
            self.operand(),
        )
    }

    fn transfer(&mut self, slot: Slot) -> Transfer {
        let near = (self.random.bits() as i32 >> self.random.among(&[29, 26])) as u32;
        let (base, offset) = match self.random.below(6) {
            0 if self.shape == Shape::Any => (
                Slot::ZERO,
                self.random.among(&EDGE_ADDRESSES).wrapping_add(near),
            ),
            _ => (self.random.among(&POINTERS), near),
        };
        Transfer {
            slot,
            base,
            offset,
            width: self.random.among(&WIDTHS),
        }
    }

    fn store(&mut self) -> Op {
        let slot = self.source();
        Op::Store(self.transfer(slot))
    }

    fn bank_index(&mut self) -> BankIndex {
        let any = self.source();
        BankIndex {
            base: self.random.among(&[any, Slot(8), Slot(20)]),
            offset: self.random.bits() as u8,
        }
    }

    fn jump(&mut self, base: Slot, offset: u32) -> Op {
        let slots = [
            None,
            Some(self.data()),
            Some(base).filter(|&it| it != Slot::ZERO),
        ];
        let link = self
            .random
            .among(&slots)
            .map(|slot| (slot, self.random.bits()));
        Op::Jump(Jump {
            base,
            offset,
            clear: self.random.among(&[0, 0, 0, 1, 3]),
            link,
        })
    }
}
