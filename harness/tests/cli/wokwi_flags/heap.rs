//! `--heap-interval`, `--heap-min-free` and `--heap-csv`.

use super::{TIMED_OUT, compiled};
use crate::support::{FAILED, PASSED, Project};

#[test]
#[ignore = "needs gcc-riscv64-unknown-elf"]
fn samples_add_up_the_regions_that_serve_malloc() {
    let project = compiled("");
    let flags = "wokwi --heap-interval 80 --heap-csv heap.csv --timeout 370";
    for _ in 0..2 {
        let ran = project.shakedown(flags).exits(TIMED_OUT);
        assert_eq!(ran.stdout.matches("[heap esp] ").count(), 3);
        ran.says("[heap esp] 0.240s free=49000 min=30000\n")
            .says("Heap: 5 samples, free 50000 -> 48000, lowest 30000, ");
    }
    // The first sample had to wait for the heap, and the last is that of the run's end.
    let rows = "esp,0.160,50000,30000\nesp,0.240,49000,30000\n\
                esp,0.320,48000,30000\nesp,0.370,48000,30000\n";
    let table = project.read("heap.csv");
    assert!(table.starts_with("part,time_s,free,min_free\n"), "{table}");
    assert!(table.ends_with(rows), "{table}");
}

#[test]
#[ignore = "needs gcc-riscv64-unknown-elf"]
fn the_limit_fails_at_a_sample_or_at_the_end_however_the_run_would_pass() {
    let project = compiled("");
    let run = |flags: &str| project.shakedown(&format!("wokwi --heap-min-free {flags}"));
    (run("45000 --expect-text done").exits(PASSED)).says("may have been below 45000");
    let ran = run("45001 --expect-text done").exits(FAILED);
    assert!(!ran.stdout.contains("PASSED"));
    ran.says("free heap 45000 dropped below 45001 bytes");
    (run("49000 --heap-interval 50").exits(FAILED))
        .says("48000 dropped below 49000 bytes at 0.350s");
    run("49000 --timeout 350 --timeout-exit-code 0").exits(FAILED);
    project.scenario("test", "- wait-serial: done");
    run("45001 --scenario scenarios/test.yaml").exits(FAILED);
}

#[test]
#[ignore = "needs gcc-riscv64-unknown-elf"]
fn the_limit_never_passes_without_a_look() {
    let project = compiled("");
    let run = |project: &Project, flags| {
        let ran = project.shakedown(&format!("wokwi --heap-min-free 1 {flags}"));
        ran.exits(FAILED)
    };
    run(&project, "--expect-text saved").says("has checked nothing");
    run(&project, "--timeout 5000").says("is damaged");
    let other = compiled("-O0");
    let elf = format!("elf = {:?}", other.path("firmware.elf"));
    run(&project.configured(&elf), "--expect-text done").says("the ELF must be the image's");
    run(&compiled("-g0"), "").says("does not describe the allocator's structures");
}

#[test]
fn a_heap_that_cannot_be_read_is_refused_before_the_run() {
    let project = Project::bare("echo");
    let ran = project.shakedown("wokwi --heap-min-free 1 --expect-text ready");
    assert!(!ran.stdout.contains("Starting"));
    ran.exits(FAILED).says("does not have ESP-IDF's allocator");
    (project.shakedown("wokwi --heap-interval 0").exits(FAILED)).says("at least 1 millisecond");
    let project = project.configured("elf = 'diagram.json'");
    (project.shakedown("wokwi --heap-csv a.csv").exits(FAILED)).says("is not an ELF");
}
