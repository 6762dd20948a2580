//! Files as people, their editors and their tools save them.

use std::fs;
use std::process::Command;

use insta::assert_snapshot;
use serde_json::Value as Json;

use crate::support::{BAD_INPUT, ENVIRONMENT, PASSED, Project, Ran, firmware};

const SCENARIO: &str = "\
name: Café
steps:
  - use: flows/ready.yaml
    with: { count: 0 }
  - delay: 1.5s
  - press: button
  - wait-serial: 'Count: 1'
";
const FLOW: &str = "params: [count]\nsteps:\n  - wait-serial: 'Count: ${count}'\n";
const TEXT_FILES: [&str; 4] = [
    "wokwi.toml",
    "diagram.json",
    "scenarios/test.yaml",
    "scenarios/flows/ready.yaml",
];

fn project() -> Project {
    let project = Project::tally();
    project.write(TEXT_FILES[2], SCENARIO);
    project.write(TEXT_FILES[3], FLOW);
    project
}

/// The name, each step with its values, and the virtual time, of a run that passes with no warning.
fn result(project: &Project) -> Vec<Json> {
    let ran = project.shakedown("run --format json").exits(PASSED);
    assert_eq!(ran.stderr, "");
    let (steps, ends) = (ran.events("step-started"), ran.events("scenario-finished"));
    assert!(!steps.is_empty());
    let ends = ends
        .iter()
        .flat_map(|end| [&end["name"], &end["virtual_ms"]]);
    (steps.iter().map(|step| &step["text"]).chain(ends).cloned()).collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(bytes).collect()
}

type Saving = (&'static str, fn(&str) -> Vec<u8>);

const SAVINGS: [Saving; 7] = [
    ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("UTF-16LE", |text| utf16(text, u16::to_le_bytes)),
    ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
    ("trailing blanks", |text| {
        text.replace('\n', " \t \n\n").into()
    }),
    ("no last line end", |text| text.trim_end().into()),
];

#[test]
fn encodings_line_ends_and_blanks_change_nothing() {
    let expected = result(&project());
    let tabs: Saving = ("tabs", |text| {
        let text = text.replace(" = ", "\t=\t").replace(", ", ",\t");
        let text = text.replace("\": ", "\":\t").replace("y: ", "y:\t");
        text.replace("press: ", "press:\t").into()
    });
    for (name, save) in SAVINGS.into_iter().chain([tabs]) {
        let project = project();
        for file in TEXT_FILES {
            project.write(file, save(&project.read(file)));
        }
        assert_eq!(result(&project), expected, "{name}");
    }
}

#[test]
fn comments_commas_anchors_and_windows_paths_change_nothing() {
    let project = project();
    let expected = result(&project);
    project.replace(
        "diagram.json",
        "\"parts\": [",
        "/* mine */ \"parts\": [ // \"all\"",
    );
    project.replace("diagram.json", "[]]\n  ]", "[],],\n  ],");
    for (old, new) in [
        ("diagram.json", "mes pièces/wiring plan.json"),
        (TEXT_FILES[3], "mes tests/flows/tout prêt.yml"),
    ] {
        project.write(new, project.read(old));
        fs::remove_file(project.path(old)).unwrap();
    }
    project.write("build/tally.elf", fs::read(firmware("tally")).unwrap());
    project.write(
        "wokwi.toml",
        r#"wokwi = { version = 1, firmware = "build\tally.elf" }
           shakedown = { diagram = 'mes pièces\wiring plan.json', scenarios = ".\\mes tests\\" }"#,
    );
    project.write(
        "mes tests/à moi.YML",
        r#"---
name: Café
x-steps:
  ready: &ready { use: "flows\tout prêt.yml", with: { count: 9 } }
  once: &once [press: button, wait-serial: 'Count: 1']
steps:
- <<: *ready
  with: { count: 0 }
- delay: 1.5s   # a while
- *once
...
"#,
    );
    assert_eq!(result(&project), expected);
}

#[test]
fn durations_and_texts_mean_what_was_typed() {
    let project = Project::bare("echo");
    let steps = "[delay: 1.5s, delay: 500 ms, power: cut, delay: 2min]";
    project.scenario("test", &format!("steps: {steps}"));
    assert_eq!(result(&project).last().unwrap(), 122_000);

    let project = Project::bare("faults");
    let keypad = r#"{ "type": "wokwi-membrane-keypad", "id": "pad" }, {"#;
    project.replace("diagram.json", "[{", &format!("[{keypad}"));
    project.scenario("test", "- keys: 007");
    assert_eq!(result(&project).last().unwrap(), 300);
    let typed = ["No", "007", "1.50", "1e3", "null", "~", "0x1F", "12:30"];
    let echo = |text| {
        format!("- write-serial: {text}\n- write-serial: \"\\n\"\n- wait-serial: 'fault: {text}'\n")
    };
    let steps = "- wait-serial: 'faults: ready'\n".to_owned() + &typed.map(echo).concat();
    project.run(&steps).exits(PASSED);

    let steps = ["{ wait-text: No, timeout: 1ms }"];
    assert!(Project::tally().messages_of("", &steps).contains("\"No\""));
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    let refusals = [
        (TEXT_FILES[2], "1.5s", "500"),
        (TEXT_FILES[2], "1.5s", "2m"),
        (TEXT_FILES[2], "1.5s", "1,500s"),
        (
            TEXT_FILES[2],
            "- press: button",
            "- press: button\n    press: button",
        ),
        (TEXT_FILES[2], "    with", "\twith"),
        (TEXT_FILES[2], "flows/ready.yaml", r#""flows\start.yaml""#),
        (TEXT_FILES[0], "version = 1", "version = 1\nversion = 1"),
        (
            TEXT_FILES[0],
            "version = 1",
            "version = 1\nelf = \"out\\app.elf\"",
        ),
        (
            TEXT_FILES[1],
            r#""id": "r", "top": -10,"#,
            r#""id": "r", "id": "s","#,
        ),
        (
            TEXT_FILES[1],
            r#""value": "330""#,
            r#""value": "1", "value": "2""#,
        ),
        (TEXT_FILES[1], r#""version": 1,"#, "/* mine"),
    ];
    let messages = refusals.map(|(file, old, new)| {
        let project = project();
        project.replace(file, old, new);
        project.shakedown("check").exits(BAD_INPUT).text()
    });
    assert_snapshot!(messages.concat());
}

/// A screen and a database, both accepted.
fn with_snapshots() -> Project {
    let project = Project::tally().with_server();
    let steps = "- http: { path: /users, json: { name: Zoé } }\n- snapshot-db: rows\n\
                 - wait-serial: 'Count: 0'\n- snapshot-screen: zero";
    project.scenario("test", steps);
    project.shakedown("run --update").exits(PASSED);
    project
}

const ROWS: &str = "scenarios/snapshots/test/rows.snap";
const SCREEN: &str = "scenarios/snapshots/test/zero.png";

/// The same pixels with a palette, with alpha, or in 16 bits.
fn rewritten(png: &[u8], kind: usize) -> Vec<u8> {
    let mut reader = (png::Decoder::new(std::io::Cursor::new(png)).read_info()).unwrap();
    let (width, height) = reader.info().size();
    let mut pixels = vec![[0; 3]; (width * height) as usize];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    let mut palette = pixels.clone();
    palette.sort();
    palette.dedup();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(
        [
            png::ColorType::Indexed,
            png::ColorType::Rgba,
            png::ColorType::Rgb,
        ][kind],
    );
    match kind {
        0 => encoder.set_palette(palette.concat()),
        1 => encoder
            .add_text_chunk("By".into(), "an optimiser".into())
            .unwrap(),
        _ => encoder.set_depth(png::BitDepth::Sixteen),
    }
    let samples = |pixel: &[u8; 3]| match kind {
        0 => vec![palette.binary_search(pixel).unwrap() as u8],
        1 => [&pixel[..], &[255]].concat(),
        _ => pixel.map(|channel| [channel; 2]).concat(),
    };
    let data: Vec<_> = pixels.iter().flat_map(samples).collect();
    let written = encoder
        .write_header()
        .and_then(|mut it| it.write_image_data(&data));
    written.map(|()| bytes).unwrap()
}

#[test]
fn snapshots_match_after_git_an_editor_or_an_optimiser() {
    let project = with_snapshots();
    let (rows, screen) = (project.read(ROWS), fs::read(project.path(SCREEN)).unwrap());
    for (index, (_, save)) in SAVINGS.into_iter().enumerate().take(6) {
        project.write(ROWS, save(&rows));
        project.write(SCREEN, rewritten(&screen, index % 3));
        project.shakedown("run").exits(PASSED);
    }
}

/// A limit on the size of files stops a write halfway: with an error, or else with a signal.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_an_accepted_snapshot_whole() {
    let project = Project::tally();
    project.scenario("test", "- wait-serial: 'Count: 0'\n- snapshot-screen: zero");
    project.shakedown("run --update").exits(PASSED);
    let before = fs::read(project.path(SCREEN)).unwrap();
    project.replace(
        "scenarios/test.yaml",
        "- snap",
        "- delay: 30ms\n- press: button\n- snap",
    );
    project.shakedown("run").exits(crate::support::FAILED);
    for arguments in ["run --update", "review --accept"] {
        for (trap, code) in [("trap '' XFSZ;", Some(ENVIRONMENT)), ("", None)] {
            let mut shell = Command::new("sh");
            let script = format!("{trap} ulimit -c 0; ulimit -f 1; exec \"$0\" {arguments}");
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_shakedown")]);
            let ran = Ran::from(shell.current_dir(project.path("")).output().unwrap());
            assert_eq!(ran.code, code, "{}", ran.text());
            assert_eq!(fs::read(project.path(SCREEN)).unwrap(), before);
        }
    }
}
