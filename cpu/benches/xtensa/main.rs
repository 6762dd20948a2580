//! The Xtensa core beside QEMU, on the same kernels. They are in assembly, so that no compiler for
//! Xtensa is needed, and use only what QEMU's nearest core has too.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../src/xtensa/tests/assembler.rs"]
mod assembler;
mod kernels;
#[path = "../../src/xtensa/tests/qemu/process.rs"]
mod qemu;

use std::process::ExitCode;
use std::time::Instant;

use assembler::*;
use shakedown_cpu::xtensa::{Model, Processor};
use shakedown_cpu::{Core, Exit, GuestMemory, MemoryMap, RamRegion, Span};

const RUNS: usize = 5;
/// How many times as fast as QEMU the translator is to be, on average and at worst.
const TARGETS: [f64; 2] = [3.0, 1.2];
/// About a millisecond of a chip's time.
const TURN: u64 = 1 << 18;
const MAP: MemoryMap = MemoryMap {
    ram_size: MEMORY_SIZE,
    ram: &[RamRegion {
        address: BASE,
        size: MEMORY_SIZE,
        offset: 0,
        is_direct: true,
    }],
    rom: &[],
    flash: &[],
    executable: Span::new(BASE, MEMORY_SIZE),
};

/// It prints the checksum that the kernel leaves in `a2`.
fn image(kernel: fn(&mut Assembler)) -> Vec<u8> {
    let mut code = Assembler::new();
    code.start_up();
    kernel(&mut code);
    code.constant(3, DATA);
    code.one(rri8(S32I, 2, 3, 0));
    code.print_and_exit(4);
    let noise =
        (1..=kernels::INPUT_SIZE).map(|at| (at.pow(2).wrapping_mul(0x9e37_79b1) >> 24) as u8);
    code.image.into_iter().chain(noise).collect()
}

/// Returns the checksum, and how many instructions it took.
fn simulate(image: &[u8]) -> (Vec<u8>, u64) {
    let (mut core, mut memory) = (Processor::new(Model::Lx6, 0), GuestMemory::new(MAP));
    memory.write(BASE, image);
    core.set_pc(CODE);
    let (mut total, mut exit) = (0, Exit::BudgetSpent);
    while exit == Exit::BudgetSpent {
        let ran;
        (ran, exit) = core.run(&mut memory, TURN);
        total += ran;
    }
    (memory.read(DATA, 4).unwrap().to_vec(), total)
}

fn timed<T>(run: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (run(), start.elapsed().as_secs_f64())
}

/// The instructions, and the least seconds that each took. They run in turns, so that a host whose
/// speed drifts is fair to both.
fn measure(image: &[u8]) -> (u64, [f64; 2]) {
    let (mut instructions, mut least) = (0, [f64::MAX; 2]);
    for _ in 0..RUNS {
        let ((checksum, ran), ours) = timed(|| simulate(image));
        let (printed, theirs) = timed(|| qemu::run(image, BASE, CODE, &[]));
        assert_eq!(checksum, printed, "the checksums differ");
        (instructions, least) = (ran, [least[0].min(ours), least[1].min(theirs)]);
    }
    (instructions, least)
}

fn main() -> ExitCode {
    let (_, [_, qemu_start]) = measure(&image(|_| {}));
    println!("Millions of Xtensa instructions a second, best of {RUNS} runs");
    println!("  {:<12}{:>10}{:>8}", "kernel", "translator", "QEMU");
    let leads = kernels::ALL.map(|(name, kernel)| {
        let (instructions, [ours, theirs]) = measure(&image(kernel));
        let [ours, theirs] =
            [ours, theirs - qemu_start].map(|time| instructions as f64 / time / 1e6);
        println!(
            "  {name:<12}{ours:>10.0}{theirs:>8.0}{:>7.1}x",
            ours / theirs
        );
        ours / theirs
    });
    let mean = leads.iter().product::<f64>().powf(1.0 / leads.len() as f64);
    let worst = leads.into_iter().fold(f64::MAX, f64::min);
    let [on_average, at_worst] = TARGETS;
    println!(
        "  against QEMU: {mean:.1} times as fast, at worst {worst:.1}  (at least {on_average} and {at_worst})"
    );
    ExitCode::from(u8::from(mean < on_average || worst < at_worst))
}
