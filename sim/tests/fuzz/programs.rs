//! Random instructions on a whole board, with registers that point at the edges of its memory map.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use shakedown_sim::{BoardSpec, Diagram, Engine, Firmware, Network, World};

use crate::{pass, seeded, word};

const CODE: u32 = 0x4038_0000;
/// Where each region begins or ends, and where the code is on the data bus.
const EDGES: &[u32] = &[
    0,
    0x3c00_0000,
    0x3c80_0000,
    0x3fc8_0000,
    0x3fce_0000,
    0x3ff0_0000,
    0x3ff2_0000,
    0x4000_0000,
    0x4006_0000,
    0x4037_c000,
    CODE,
    0x403e_0000,
    0x4200_0000,
    0x5000_0000,
    0x5000_2000,
    0x6000_0000,
    0x600c_5000,
    0x600c_e000,
    0x600d_1000,
];
/// Those of traps, the PMP, triggers, counters and dedicated GPIO.
#[rustfmt::skip]
const CSRS: &[u32] = &[
    0x300, 0x305, 0x341, 0x342, 0x3a0, 0x3a3, 0x3b0, 0x3b1, 0x3bf,
    0x7a0, 0x7a1, 0x7a2, 0x7a5, 0x7e0, 0x7e1, 0x7e2, 0x803, 0x804, 0x805,
];
const LOAD: u32 = 0x03;
const OP_IMM: u32 = 0x13;
const STORE: u32 = 0x23;
const OP: u32 = 0x33;
const BRANCH: u32 = 0x63;
const JALR: u32 = 0x67;
const SYSTEM: u32 = 0x73;
const MRET: u32 = 0x3020_0073;
/// `jr x31`. Only an instruction that is wholly random can change that register.
const AGAIN: u32 = 31 << 15 | JALR;
const REGISTERS: usize = 8;
/// Long enough for a loop to be translated.
const TURN: Duration = Duration::from_micros(100);

fn instruction() -> impl Strategy<Value = u32> {
    let register = || 0..REGISTERS as u32;
    let fields = || {
        (register(), 0..8_u32, register())
            .prop_map(|(rd, kind, rs1)| rd << 7 | kind << 12 | rs1 << 15)
    };
    let opcode = select(&[LOAD, LOAD, STORE, STORE, OP_IMM, OP_IMM, OP, BRANCH][..]);
    prop_oneof![
        12 => (opcode, fields(), register()).prop_map(|(opcode, fields, rs2)| opcode | fields | rs2 << 20),
        6 => (select(CSRS), fields()).prop_map(|(csr, fields)| SYSTEM | fields | csr << 20),
        1 => fields().prop_map(|fields| JALR | fields & !(7 << 12)),
        1 => Just(MRET),
        1 => any::<u32>(),
    ]
}

/// A loop, and the registers with which it starts.
type Piece = (Vec<u32>, Vec<u32>);

fn piece() -> impl Strategy<Value = Piece> {
    let edge = (select(EDGES), -8..8_i32).prop_map(|(edge, by)| edge.wrapping_add_signed(by));
    (
        vec(instruction(), 1..5),
        vec(prop_oneof![2 => edge, 1 => word()], REGISTERS),
    )
}

/// The program counter and the registers after each piece.
fn play(pieces: &[Piece], engine: Engine) -> Vec<(u32, [u32; REGISTERS])> {
    let (firmware, diagram) = (Firmware::blank(), Diagram::bare());
    let world = World::new(1, &[BoardSpec { firmware, diagram }], Network::default());
    let mut world = world.with_engine(engine);
    let run = |(code, registers): &Piece| {
        let mut debugger = world.board_mut(0).debugger();
        let bytes: Vec<_> = code
            .iter()
            .chain([&AGAIN])
            .flat_map(|it| it.to_le_bytes())
            .collect();
        debugger.write(CODE, &bytes).unwrap();
        for (index, value) in registers.iter().enumerate().skip(1).chain([(31, &CODE)]) {
            debugger.set_register(index, *value);
        }
        debugger.set_pc(CODE);
        pass(&mut world, TURN);
        let debugger = world.board_mut(0).debugger();
        (
            debugger.pc(),
            std::array::from_fn(|index| debugger.register(index)),
        )
    };
    pieces.iter().map(run).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_program_runs_alike_under_both_engines(pieces in vec(piece(), 1..20)) {
        prop_assert_eq!(play(&pieces, Engine::Interpret), play(&pieces, Engine::Translate));
    }
}
