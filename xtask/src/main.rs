//! The repository's chores: `cargo xtask` lists them.

mod aarch64;
mod agree;
#[cfg(feature = "bench")]
mod bench;
mod c;
mod checks;
mod chip;
mod chip_tests;
mod coverage;
mod firmware;
mod fuzz;
mod licences;
mod other_chips;
mod package;
mod planted;
mod program;
mod python;
mod rules;
mod sensor;
mod shell;
mod size;
mod soak;
mod target;
mod wheel;

use anyhow::{Result, bail};

use crate::chip::Chip;

const USAGE: &str = "\
usage: cargo xtask <chore>

  firmware [--chip CHIP] [BIN]...
                     build firmware into build/<BIN>.elf (default: handheld);
                     for another chip than the esp32c3, into build/<CHIP>/
  build              build the handheld's firmware and its server into build/
  rules              check that each rule of the games has a test and a scenario
  test               run all tests and scenarios
  chip-tests [--chip CHIP] [NAME]... [-- FLAG...]
                     run the tests in firmware/chip-tests on the simulator
  nextest NAME       run one of those binaries with cargo-nextest
  library            lint and run the example of a Rust test
  xtensa             build and lint for the ESP32 and the ESP32-S3, and run the scenarios on them
  esp32c6            the same for the ESP32-C6, with the tests that run on the chip
  c                  lint the C source, and run the example in C
  python             lint the Python source, and check its types
  wheel              build the wheel, and test it in a new environment that has no Rust
  sensor [RUNS]      run the connected sensor with both brokers, and check that it repeats
  aarch64            test the translator for AArch64, under qemu-user
  agree [FILE]...    check that scenarios give the same without the cache, and interpreted
  bench [NAME]... [--images DIR] [--baseline PROGRAM] [--baseline-checkout DIR]
        [--only TEXT]... [--commands] [--cpu-time]
                     measure speed and strength (default: all benchmarks)
  fuzz MINUTES       run the fuzzers with ever new seeds
  coverage           measure how much of the handheld's code its scenarios run
  planted [BUG]... [--no-suite] [-- FLAG...]
                     plant bugs one at a time, and see what finds them, and how fast
  soak [GAME|saves]... [-- FLAG...]
                     explore each game for 24 virtual hours, and sweep every save
  licences [FILE]    check the dependencies' licences; or write their notices
  package            make the packages for a registry, and check that they are whole
  package install [FLAG...]
                     install shakedown from those packages
  lint               run rustfmt and clippy on all code
  lint systems [macos|windows]...
                     run clippy on the command as for those systems
  lint chip-tests [NAME]...
                     run clippy on those binaries alone";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match args[..] {
        ["firmware", ref words @ ..] => build_firmware(words),
        ["build"] => build_firmware(&[]).and_then(|()| build_server()),
        #[cfg(feature = "bench")]
        ["bench", ref words @ ..] => bench::bench(words),
        #[cfg(not(feature = "bench"))]
        ["bench", ..] => {
            let with_benchmarks = [
                "run",
                "--quiet",
                "--package=xtask",
                "--features=bench",
                "--",
            ];
            shell::run(
                shell::cargo(&std::env::current_dir()?)
                    .args(with_benchmarks)
                    .args(args),
            )
        }
        ["agree", ref selection @ ..] => agree::check(selection),
        ["fuzz", minutes] => fuzz::fuzz(minutes),
        ["coverage"] => coverage::measure(),
        ["planted", ref words @ ..] => planted::measure(words),
        ["soak", ref words @ ..] => soak::soak(words),
        ["test"] => checks::test(),
        ["chip-tests", ref words @ ..] => chip_tests::test(words),
        ["library"] => checks::library_example(),
        ["xtensa"] => other_chips::check_xtensa(),
        ["esp32c6"] => other_chips::check_esp32c6(),
        ["c"] => c::check(),
        ["python"] => python::lint(),
        ["wheel"] => wheel::check(),
        ["sensor"] => sensor::check("2"),
        ["sensor", runs] => sensor::check(runs),
        ["aarch64"] => aarch64::test(),
        ["nextest", name] => chip_tests::nextest(name),
        ["lint", "chip-tests", ref names @ ..] => checks::lint_chip_tests(names),
        ["lint", "systems", ref names @ ..] => checks::lint_systems(names),
        ["licences"] => licences::check(),
        ["licences", file] => licences::write_notices(file),
        ["package"] => package::check(),
        ["package", "install", ref flags @ ..] => package::install(flags),
        ["lint"] => checks::lint(),
        ["rules"] => rules::check(),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("no such chore: `{}`\n\n{USAGE}", args.join(" ")),
    }
}

fn build_firmware(words: &[&str]) -> Result<()> {
    match Chip::split_off(words)? {
        (chip, []) => firmware::build(chip, &[firmware::HANDHELD]),
        (chip, binaries) => firmware::build(chip, binaries),
    }
}

fn build_server() -> Result<()> {
    let executable = shell::build_host("battleship-server")?;
    shell::publish(
        &executable,
        &shell::root().join("build"),
        std::env::consts::EXE_EXTENSION,
    )
    .map(drop)
}
