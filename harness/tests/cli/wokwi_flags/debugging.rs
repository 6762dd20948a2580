//! `--coverage-file` and `--gdb-server-port`.

use std::net::TcpListener;

use object::{Object, ObjectSymbol};
use serde_json::Value as Json;

use super::{TIMED_OUT, compiled};
use crate::debugger::{Client, Running};
use crate::support::{FAILED, PASSED, Project};

fn coverage(project: &Project) -> (Json, Vec<[u64; 3]>) {
    let all: Json = project.read("ran.json").parse().unwrap();
    let triples = serde_json::from_value(all["pcs"].clone()).unwrap();
    (all, triples)
}

#[test]
fn coverage_is_in_wokwis_format_and_is_written_at_a_time_out() {
    let project = Project::bare("echo");
    project.write("ran.json", "{}");
    let run = || project.shakedown("wokwi --timeout 200 --coverage-file ran.json");
    run().exits(FAILED).says("is not a coverage file");
    project.write("ran.json", r#"{"format":"wokwi-coverage"}"#);
    run().exits(TIMED_OUT).says("Coverage written to: ran.json");

    let (all, triples) = coverage(&project);
    let head = ["version", "chip", "granularity", "nanos"].map(|key| all[key].to_string());
    assert_eq!(head, ["1", "\"esp32-c3\"", "2", "200000000"]);
    assert_eq!(triples[0], [0x4000_0000, 1, 1], "the reset vector jumps");
    assert!(triples.is_sorted() && triples.iter().all(|[_, runs, taken]| taken <= runs));
    let sum = |column: usize| triples.iter().map(|it| it[column]).sum::<u64>();
    assert_eq!(all["stats"]["addresses"], triples.len());
    assert_eq!(all["stats"]["instructions"], sum(1));
    assert_eq!(all["stats"]["taken"], sum(2));
}

#[test]
#[ignore = "needs gcc-riscv64-unknown-elf"]
fn coverage_tells_a_branch_that_is_taken_from_one_that_is_not() {
    let project = compiled("");
    (project.shakedown("wokwi --expect-text saved --coverage-file ran.json")).exits(PASSED);
    let elf = std::fs::read(project.path("firmware.elf")).unwrap();
    let elf = object::File::parse(&*elf).unwrap();
    let start = elf.symbol_by_name("count_down").unwrap().address();
    let (_, triples) = coverage(&project);
    let own = Vec::from_iter(triples.into_iter().skip_while(|it| it[0] < start).take(3));
    assert_eq!(own, [[start, 5, 0], [start + 4, 5, 4], [start + 8, 1, 1]]);
}

#[test]
fn the_flag_waits_for_gdb_which_is_told_the_exit_code() {
    let project = Project::bare("echo");
    let mut running = Running::start(&mut project.command("wokwi -g 0 --timeout 300"));
    let mut gdb = Client::connect(&running.address());
    assert_eq!(gdb.ask("p20"), "00000040", "it waits at the reset vector");
    assert_eq!(gdb.ask("c"), format!("W{TIMED_OUT:02x}"));
    running.finish().exits(TIMED_OUT).says("echo: ready");
}

#[test]
fn the_projects_port_is_not_waited_on_and_may_be_taken() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let project = Project::bare("echo").configured(&format!("gdbServerPort = {port}"));
    let run = |flags: &str| project.shakedown(&format!("wokwi --expect-text ready {flags}"));
    run("").exits(PASSED).says("warning: cannot listen for GDB");
    run(&format!("--gdb-server-port {port}")).exits(FAILED);
    drop(taken);
    run("").exits(PASSED).says(&port.to_string());
}
