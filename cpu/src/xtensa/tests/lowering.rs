//! Single instructions under both engines, in states that whole programs seldom reach.

use super::*;
use crate::jit::HAS_BACKEND;
use crate::xtensa::registers::{EPC1, EPS2, FCR, FLOATS, FSR};

#[rustfmt::skip]
const REGISTERS: [u32; 5] = [sr::PS, sr::WINDOWBASE, sr::WINDOWSTART, sr::CPENABLE, sr::INTENABLE];
/// `rfe`, `rfwo` and `rfwu`, `rotw`, `rsil`, `entry`, `retw`, and an `add` that may overflow the
/// window.
#[rustfmt::skip]
const OTHERS: &[(u32, u32)] = &[
    (RFE, 0), (0x3400, 0x100), (0x40_8000, 0xf0), (0x6000, 0xff0), (0x36, 0xff_f300), (RETW, 0),
    (ADD, 0xfff0),
];
/// All the FPU's arithmetic, its conversions without a scale, `mkdadj.s`, and its comparisons.
#[rustfmt::skip]
const FPU: &[(u32, u32)] = &[
    (0x0a_0000, 0x70_fff0), (0x8a_0000, 0x70_fff0), (0x8a_0000, 0x70_ff00), (0xfa_00d0, 0xff00),
    (0x0b_0000, 0x70_fff0),
];

fn instruction(random: &mut Random) -> u32 {
    match random.below(16) {
        0..5 => random.among(&[rsr, wsr, xsr])(random.below(16), random.among(&REGISTERS)),
        5 => rfi(2 + random.below(6)),
        6..11 => generator::pick(random, OTHERS),
        _ => generator::pick(random, FPU),
    }
}

fn scramble(cpu: &mut Processor, random: &mut Random) {
    for number in (0..64).map(|it| special::AR + it) {
        cpu.exchange_system_register(number, RegisterWrite::replace(random.bits()));
    }
    for number in REGISTERS.into_iter().chain([sr::INTCLEAR, sr::INTSET]) {
        let (bits, few) = (random.bits(), random.bits() & random.bits());
        let value = match number {
            sr::PS => random.among(&[bits, bits & !status::EXCM | status::WOE]),
            sr::CPENABLE => !few,
            _ => few,
        };
        cpu.exchange_system_register(special::SPECIAL + number, RegisterWrite::replace(value));
    }
    for level in 0..6 {
        cpu.slots[EPC1.plus(level)] = CODE + 0x100 + level;
        cpu.slots[EPS2.plus(level)] = random.bits() & 0x7_0f3f;
    }
    for float in 0..16 {
        let (bits, edge) = (random.bits(), random.among(&generator::EDGE_FLOATS));
        cpu.slots[FLOATS.plus(float)] = random.among(&[bits, edge, edge | fpu::SIGN]);
    }
    cpu.slots[FCR] = random.below(16).saturating_sub(12);
    cpu.slots[FSR] = random.among(&[0, 0x80, 0x80, 0x80]);
    cpu.set_pc(CODE);
}

#[test]
fn system_instructions_and_floats_do_the_same_as_host_code_in_any_state() {
    let (mut all, mut translated) = (0, 0);
    for seed in seeds(600) {
        let (mut random, mut code) = (Random::new(seed), Assembler::new());
        code.all([instruction(&mut random), ILL]);
        let mut chips = [Engine::Interpret, Engine::Translate]
            .map(|engine| Chip::with_image(Model::Lx7, &code.image, engine));
        for round in 0..100 {
            let [expected, actual] = chips.each_mut().map(|chip| {
                chip.cpu.translator.threshold = 1;
                scramble(&mut chip.cpu, &mut Random::new(seed << 8 | round));
                // An interrupt that the first lets in comes before the second.
                [(); 2].map(|()| (chip.cpu.run(&mut chip.memory, 1), chip.state()))
            });
            assert_eq!(actual, expected, "seed {seed}, round {round}");
        }
        (all, translated) = (all + 100, translated + chips[1].cpu.translator.ran);
    }
    assert!(!HAS_BACKEND || translated > all / 3);
}
