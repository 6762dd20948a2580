//! Each kind of input at a size that a large project has, and at ten times that.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;

use super::cost::Cost;
use super::support::median;
use crate::program::Shakedown;
use crate::shell::root;

const TIMES: usize = 10;
/// Ten, and room for noise and for a vector that has just doubled.
const MOST_GROWTH: f64 = 15.0;
const MOST_MB_OF_A_RUNAWAY: f64 = 100.0;
const RUNS: usize = 3;

const PASSED: i32 = 0;
const FAILED: i32 = 1;
const BAD_INPUT: i32 = 2;

const SCENARIO: &str = "scenarios/test.yaml";
/// Without power a board costs nothing, so what is measured is the harness.
const START: &str = "steps:\n- power: cut\n";

/// What is counted, how many are usual, the exit code, and what writes so many into a project.
type Case = (&'static str, usize, i32, fn(&Project, usize) -> Result<()>);

const CASES: &[Case] = &[
    ("steps", 10_000, PASSED, |project, count| {
        project.steps(count, |_| "- delay: 1ms".into())
    }),
    ("aliases", 10_000, PASSED, |project, count| {
        project.steps(count / 2, |n| format!("- &a{n} {{ delay: 1ms }}\n- *a{n}"))
    }),
    ("uses of a flow", 5000, PASSED, |project, count| {
        project.write("scenarios/flows/a.yaml", "steps:\n- delay: ${time}")?;
        project.steps(count, |n| {
            format!("- {{ use: flows/a.yaml, with: {{ time: {n}ns }} }}")
        })
    }),
    ("mistakes", 1000, BAD_INPUT, |project, count| {
        project.steps(count, |_| "- dealy: 1ms".into())
    }),
    ("scenarios", 200, PASSED, |project, count| {
        let one = |n| {
            project.write(
                &format!("scenarios/{n}.yaml"),
                format!("{START}- delay: {n}ns"),
            )
        };
        (0..count).try_for_each(one)
    }),
    ("parts", 100, PASSED, parts),
    ("registers", 200, PASSED, registers),
    ("functions of a chip", 5000, PASSED, chip),
    ("KB of image", 1500, PASSED, image),
    ("files", 40, PASSED, files),
    ("values for NVS", 1000, PASSED, nvs),
    ("fonts in a source file", 20, PASSED, font_source),
    ("glyphs of a BDF font", 2000, PASSED, bdf_font),
    ("rows", 10_000, PASSED, rows),
    ("ms of a flood", 2000, FAILED, |project, millis| {
        // A delay is quicker than a wait, and this one outlasts what is kept of the console.
        project.runaway('f', &format!("delay: {millis}ms, {}", wait(1)))
    }),
    ("ms of a flood of lines", 100, FAILED, |project, millis| {
        project.runaway('l', &wait(millis))
    }),
    ("ms of reboots", 1000, FAILED, |project, millis| {
        project.runaway('r', &wait(millis))
    }),
    ("ms without yielding", 1000, FAILED, |project, millis| {
        project.runaway('s', &wait(millis))
    }),
];

struct Project(PathBuf);

impl Project {
    fn new() -> Result<Self> {
        let project = Self(root().join("build/bench/scale"));
        _ = fs::remove_dir_all(&project.0);
        project.configure("../../runaway.elf", "")?;
        project.diagram(Vec::new(), Vec::new())?;
        Ok(project)
    }

    fn write(&self, file: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let path = self.0.join(file);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(path, bytes)?)
    }

    fn configure(&self, firmware: &str, rest: &str) -> Result<()> {
        self.write(
            "wokwi.toml",
            format!("[wokwi]\nversion = 1\nfirmware = '{firmware}'\n{rest}"),
        )
    }

    fn diagram(&self, mut parts: Vec<serde_json::Value>, wires: Vec<[String; 2]>) -> Result<()> {
        let attrs = json!({ "serialInterface": "USB_SERIAL_JTAG" });
        parts.push(json!({ "type": "board-esp32-c3-devkitm-1", "id": "esp", "attrs": attrs }));
        self.write(
            "diagram.json",
            json!({ "parts": parts, "connections": wires }).to_string(),
        )
    }

    fn steps(&self, count: usize, step: impl Fn(usize) -> String) -> Result<()> {
        let steps: Vec<_> = (0..count).map(step).collect();
        self.write(SCENARIO, format!("{START}{}", steps.join("\n")))
    }

    fn runaway(&self, letter: char, steps: &str) -> Result<()> {
        self.write(
            SCENARIO,
            format!("steps: [wait-serial: ready, write-serial: {letter}, {steps}]"),
        )
    }
}

fn wait(millis: usize) -> String {
    format!("{{ wait-serial: never, timeout: {millis}ms }}")
}

fn registers(project: &Project, count: usize) -> Result<()> {
    let rows = String::from_iter((0..count).map(|n| format!("  r{n}: {{ address: {n} }}\n")));
    let table = format!("version: 1\ni2c: 8\naddress-size: 2\nregisters:\n{rows}");
    project.write("table.yaml", table)?;
    project.configure("../../runaway.elf", "[shakedown.parts]\nown = 'table.yaml'")?;
    project.diagram(vec![json!({ "type": "chip-own", "id": "own" })], Vec::new())?;
    project.steps(1, |_| "- expect-register: { name: r7, value: 0 }".into())
}

fn chip(project: &Project, count: usize) -> Result<()> {
    let function = |n| format!("(func (i32.store (i32.const {n}) (i32.const 1)))");
    let functions = String::from_iter((0..count).map(function));
    let module = format!("(module (memory 1) (func (export \"chipInit\")) {functions})");
    project.write("own.wasm", wat::parse_str(module)?)?;
    let pins = Vec::from_iter((0..count / 200).map(|n| n.to_string()));
    project.write("own.json", json!({ "pins": pins }).to_string())?;
    project.configure(
        "../../runaway.elf",
        "[[chip]]\nname = 'own'\nbinary = 'own.wasm'",
    )?;
    project.diagram(vec![json!({ "type": "chip-own", "id": "own" })], Vec::new())?;
    project.steps(1, |_| "- delay: 1ms".into())
}

/// A chain of shift registers, all on one clock.
fn parts(project: &Project, count: usize) -> Result<()> {
    let part = |n| json!({ "type": "wokwi-74hc595", "id": format!("p{n}") });
    let wires = |n| {
        let before = if n == 0 {
            "esp:0".into()
        } else {
            format!("p{}:Q7S", n - 1)
        };
        let ends = [
            ("VCC", "esp:3V3.1"),
            ("GND", "esp:GND.1"),
            ("SHCP", "esp:TX"),
            ("DS", &before),
        ];
        ends.map(|(pin, other)| [format!("p{n}:{pin}"), other.to_owned()])
    };
    project.diagram(
        (0..count).map(part).collect(),
        (0..count).flat_map(wires).collect(),
    )?;
    project.write(SCENARIO, "steps: [delay: 20ms]")
}

fn image(project: &Project, kilobytes: usize) -> Result<()> {
    const DIRECT_BOOT: [u8; 8] = 0xaedb_041d_aedb_041d_u64.to_le_bytes();
    let filling = (0..kilobytes * 1000).map(|n| (n % 251) as u8);
    project.write(
        "app.bin",
        DIRECT_BOOT.into_iter().chain(filling).collect::<Vec<_>>(),
    )?;
    project.configure("app.bin", "")?;
    project.steps(1, |_| "- delay: 1ms".into())
}

/// Each partition has 3 MB.
fn with_partitions(project: &Project, subtypes: &[&str], keys: &str) -> Result<()> {
    let row = |subtype| format!("{subtype}, data, {subtype},, 3M\n");
    let rows = String::from_iter(subtypes.iter().map(row));
    project.write("table.csv", format!("app, app, factory,, 1M\n{rows}"))?;
    project.write("espflash.toml", "idf.partition_table = 'table.csv'")?;
    project.configure(
        "../../runaway.elf",
        &format!("[shakedown.partitions]\n{keys}"),
    )
}

/// They go into each file system, and are read back.
fn files(project: &Project, count: usize) -> Result<()> {
    const SYSTEMS: [&str; 3] = ["littlefs", "spiffs", "fat"];
    with_partitions(
        project,
        &SYSTEMS,
        &SYSTEMS.map(|it| format!("{it} = 'data'\n")).concat(),
    )?;
    (0..count)
        .try_for_each(|n| project.write(&format!("data/{}/{n}.txt", n / 20), [b'a'; 3000]))?;
    project.steps(SYSTEMS.len(), |n| {
        format!("- expect-file: {{ path: 0/7.txt, in: {} }}", SYSTEMS[n])
    })
}

fn nvs(project: &Project, count: usize) -> Result<()> {
    with_partitions(project, &["nvs"], "nvs = 'values.csv'")?;
    let rows = String::from_iter((0..count).map(|n| format!("k{n},data,string,value {n}\n")));
    project.write(
        "values.csv",
        format!("key,type,encoding,value\nall,namespace,,\n{rows}"),
    )?;
    project.steps(1, |_| {
        "- expect-nvs: { key: all/k7, value: value 7 }".into()
    })
}

fn with_font(project: &Project, file: &str, text: String) -> Result<()> {
    project.write(file, text)?;
    project.configure(
        "../../runaway.elf",
        &format!("[shakedown]\nfonts = '{file}'"),
    )?;
    project.steps(1, |_| "- delay: 1ms".into())
}

/// Sixteen rows of eight pixels, which differ from glyph to glyph.
fn glyph(number: usize) -> impl Iterator<Item = u8> {
    (1..=16).map(move |row| ((number * row * 40_503) >> (row / 2)) as u8 | 0x81)
}

/// Of Adafruit GFX.
fn font_source(project: &Project, count: usize) -> Result<()> {
    let font = |n: usize| {
        let bytes = String::from_iter(
            (0..94)
                .flat_map(|it| glyph(n * 94 + it))
                .map(|it| format!("{it}, ")),
        );
        let glyphs =
            String::from_iter((0..94).map(|it| format!("{{ {}, 8, 16, 9, 0, -16 }}, ", it * 16)));
        format!(
            "const uint8_t b{n}[] = {{ {bytes} }};\nconst GFXglyph g{n}[] = {{ {glyphs} }};\n\
             const GFXfont f{n} = {{ b{n}, g{n}, 33, 126, 18 }};\n"
        )
    };
    with_font(project, "fonts.h", (0..count).map(font).collect())
}

fn bdf_font(project: &Project, count: usize) -> Result<()> {
    let one = |n| {
        let rows = String::from_iter(glyph(n).map(|row| format!("{row:02X}\n")));
        format!(
            "STARTCHAR c\nENCODING {}\nDWIDTH 9 0\nBBX 8 16 0 0\nBITMAP\n{rows}ENDCHAR\n",
            0x4e00 + n
        )
    };
    let glyphs = String::from_iter((0..count).map(one));
    with_font(
        project,
        "font.bdf",
        format!("STARTFONT 2.1\n{glyphs}ENDFONT\n"),
    )
}

/// The game's server lends its database, and the query makes the rows. A number is expected
/// where they have text, which takes the longer way to a match.
fn rows(project: &Project, count: usize) -> Result<()> {
    let server = "[shakedown.server]\ndatabase = '{dir}/db'\n\
                  command = ['../../battleship-server', '--port', '{port}', '--db', '{dir}/db']";
    project.configure("../../runaway.elf", server)?;
    let query = format!(
        "with recursive n(i) as (select 1 union all select i + 1 from n limit {count}) select i, '' || i from n"
    );
    let rows: Vec<_> = (1..=count).rev().map(|n| json!([n, n])).collect();
    project.steps(1, |_| {
        format!("- expect-sql: {}", json!({ "query": query, "rows": rows }))
    })
}

pub fn ten_times() -> Result<()> {
    let shakedown = Shakedown::find()?;
    println!(
        "inputs at {TIMES} times the usual size, median of {RUNS} runs  (at most {MOST_GROWTH} times the cost)"
    );
    let mut missed = Vec::new();
    for &(what, usual, exit, write) in CASES {
        let measure = |count| {
            let project = Project::new()?;
            write(&project, count)?;
            let cost = || {
                Cost::of(
                    shakedown
                        .command()
                        .arg("run")
                        .env("XDG_CACHE_HOME", &project.0)
                        .current_dir(&project.0),
                    exit,
                )
            };
            median(RUNS, cost, |cost| cost.seconds)
        };
        let (small, large) = (measure(usual)?, measure(usual * TIMES)?);
        let (time, memory) = large.growth(&small);
        println!("  {usual} {what}: {small}; then {large}: {time:.1} and {memory:.1} times");
        let is_unbounded = exit == FAILED && large.megabytes > MOST_MB_OF_A_RUNAWAY;
        missed.extend((time.max(memory) > MOST_GROWTH || is_unbounded).then_some(what));
    }
    ensure!(
        missed.is_empty(),
        "out of proportion: {}",
        missed.join(", ")
    );
    Ok(())
}
