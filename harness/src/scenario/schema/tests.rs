//! The schemas against the parsers and the manual. The manual's examples lead to each place in a
//! file; given an unknown key or word there, a parser lists those that it knows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use super::{FILE, Key, Shape, commands, project, step_keys};
use crate::diagnostics::{Diagnostic, Findings, Source};
use crate::input::yaml::{Node, Saved};
use crate::input::{manual, toml, yaml};
use crate::project::{Diagrams, Project};
use crate::scenario::Header;

const STRANGER: &str = "qqqqqqqq";
const PROJECT: &str = "wokwi = { version = 1, firmware = 'a.elf' }
shakedown.server = { command = ['serve', '{port}'], database = 'a.db' }
shakedown.services.broker = { builtin = 'mqtt' }
chip = [{ name = 'bh1750', binary = 'bh1750.wasm' }]
shakedown.parts.tmp117 = 'tmp117.yaml'";
/// The ids that the manual uses.
const PARTS: &str = "esp=board-esp32-c3-devkitm-1 lcd=board-ili9341-cap-touch \
    ok=wokwi-pushbutton next=wokwi-pushbutton button=wokwi-pushbutton \
    keypad=wokwi-membrane-keypad led=wokwi-led led0=wokwi-led led1=wokwi-led \
    strip=wokwi-led-ring buzzer=wokwi-buzzer servo1=wokwi-servo relay1=wokwi-relay-module \
    imu=wokwi-mpu6050 home=wokwi-wifi-ap r1=wokwi-resistor light=chip-bh1750 \
    sensor=chip-tmp117 gps=board-serial-peer";

/// The manual's own.
static TABLE: LazyLock<String> = LazyLock::new(|| {
    let page = manual::page("custom-parts.md");
    let mut blocks = page.blocks("yaml").into_iter();
    blocks.find(|it| it.contains("registers:")).unwrap().into()
});

type Names = BTreeSet<String>;

/// A scenario or a project file from the manual.
struct Example {
    page: String,
    shape: Shape,
    is_project: bool,
    value: Json,
}

fn examples() -> Vec<Example> {
    let mut all = Vec::new();
    for page in manual::pages() {
        let mut add = |shape, is_project, value| {
            let page = page.name.clone();
            all.push(Example {
                page,
                shape,
                is_project,
                value,
            });
        };
        let source = |text| Source::new(page.name.as_ref(), text);
        for text in page.blocks("yaml") {
            let mut value = to_json(yaml::parse(&source(text)));
            if value.is_array() {
                value = json!({ "steps": value });
            }
            let first = &value["steps"][0];
            let is_workflow = first.get("uses").or(first.get("run")).is_some();
            if !is_workflow
                && ["steps", "boards"]
                    .iter()
                    .any(|key| value.get(key).is_some())
            {
                let defaults = [
                    ("steps", json!([{ "delay": "1s" }])),
                    ("boards", json!(["jan", "ada"])),
                ];
                let has_others_boards = value.get("after").is_some();
                for (key, default) in defaults {
                    if key == "boards" && has_others_boards {
                        continue;
                    }
                    value.as_object_mut().unwrap().entry(key).or_insert(default);
                }
                add(FILE, false, value);
            }
        }
        for text in page.blocks("toml") {
            let mut value = to_json(toml::parse(&source(text)));
            if value.get("shakedown").is_some() {
                value["wokwi"]["version"] = 1.into();
                value["wokwi"]["firmware"] = "a.elf".into();
                add(project::FILE, true, value);
            }
        }
    }
    all
}

fn to_json(parsed: Result<Node, Diagnostic>) -> Json {
    let node = parsed.unwrap_or_else(|error| panic!("{}", error.render(false)));
    node.to_json(&Saved::new())
}

fn to_toml(value: &Json) -> String {
    let pair = |(key, value)| format!("{} = {}", json!(key), to_toml(value));
    match value {
        Json::Object(map) => format!("{{ {} }}", Vec::from_iter(map.iter().map(pair)).join(", ")),
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(to_toml)).join(", ")),
        scalar => scalar.to_string(),
    }
}

impl Example {
    /// All that the parsers have to say about this example, as `value` has it.
    fn check(&self, value: &Json) -> Vec<Diagnostic> {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
        let parts = PARTS
            .split_whitespace()
            .map(|part| part.split_once('=').unwrap());
        let parts: Json = parts
            .map(|(id, kind)| json!({ "id": id, "type": kind }))
            .collect();
        write("diagram.json", &json!({ "parts": parts }).to_string());
        write("test.yaml", &format!("{value:#}").replace(": null", ": "));
        write("wokwi.toml", PROJECT);
        write("app.bin", "");
        write("tmp117.yaml", &TABLE);
        let lux = json!({ "id": "lux", "min": 0, "max": 2000 });
        write(
            "bh1750.json",
            &json!({ "pins": [], "controls": [lux] }).to_string(),
        );
        if self.is_project {
            let glyph = "ENCODING 49\nDWIDTH 2\nBBX 1 1 0 0\nBITMAP\n80\nENDCHAR";
            write("clock.bdf", &format!("STARTFONT\n{glyph}\nENDFONT"));
            fs::write(
                folder.path().join("DejaVuSans.ttf"),
                dejavu::sans::regular(),
            )
            .unwrap();
            let tables = value.as_object().unwrap().iter();
            let lines = tables.map(|(name, table)| format!("{name} = {}\n", to_toml(table)));
            write("wokwi.toml", &lines.collect::<String>());
        }
        let mut findings = Findings::default();
        let project = Project::load(folder.path(), &mut findings);
        if let Some(project) = findings.keep(project).filter(|_| !self.is_project) {
            let scenario = Header::read(&folder.path().join("test.yaml"), &mut findings)
                .and_then(|header| header.check(&project, &mut Diagrams::default(), &mut findings));
            findings.keep(scenario);
        }
        findings.take()
    }

    /// What a parser offers in place of an unknown key or word at a JSON pointer.
    fn offered(&self, pointer: &str) -> Option<Names> {
        let mut value = self.value.clone();
        match value.pointer_mut(pointer).unwrap() {
            Json::Object(map) => drop(map.insert(STRANGER.into(), 1.into())),
            word => *word = STRANGER.into(),
        }
        let found = self.check(&value);
        let error = found.iter().find(|it| it.message().contains(STRANGER))?;
        let text = error.render(false);
        let choices = text.split_once("choose from ")?.1.lines().next()?;
        Some(
            choices
                .split('`')
                .skip(1)
                .step_by(2)
                .map(String::from)
                .collect(),
        )
    }

    /// Each map of known keys, and each choice of words, with its JSON pointer.
    fn places(&self) -> Vec<(String, Shape)> {
        let mut places = Vec::new();
        visit(&self.value, self.shape, String::new(), &mut places);
        places
    }
}

fn visit(value: &Json, shape: Shape, at: String, places: &mut Vec<(String, Shape)>) {
    let mut inside = |name: &str, value, shape| {
        visit(
            value,
            shape,
            format!("{at}/{}", name.replace('/', "~1")),
            places,
        );
    };
    match (shape, value) {
        (Shape::Keys(keys) | Shape::Open(keys), Json::Object(map)) => {
            let known = |name: &String| keys.iter().find(|key| key.name() == name);
            if map.keys().all(|name| known(name).is_some()) {
                (map.iter()).for_each(|(name, value)| inside(name, value, known(name).unwrap().1));
                places.push((at, shape));
            }
        }
        (Shape::Step, Json::Object(_)) => {
            visit(value, Shape::Keys(step_keys().leak()), at, places);
        }
        (Shape::Named(shape), Json::Object(map)) => {
            map.iter()
                .for_each(|(name, value)| inside(name, value, *shape));
        }
        (Shape::List(shape) | Shape::Several(shape), Json::Array(items)) => {
            for (index, item) in items.iter().enumerate() {
                inside(&index.to_string(), item, *shape);
            }
        }
        (Shape::Several(shape), _) => visit(value, *shape, at, places),
        (Shape::Either(shapes), _) => {
            let before = places.len();
            for shape in shapes {
                if places.len() == before {
                    visit(value, *shape, at.clone(), places);
                }
            }
        }
        (Shape::Words(_), Json::String(_)) => places.push((at, shape)),
        _ => {}
    }
}

fn names(shape: Shape) -> Names {
    match shape {
        Shape::Keys(keys) | Shape::Open(keys) => keys.iter().map(|key| key.name().into()).collect(),
        Shape::Words(words) => words.iter().map(ToString::to_string).collect(),
        _ => Names::new(),
    }
}

/// The keys of each map that the schemas have.
fn maps() -> BTreeSet<Names> {
    fn add(shape: Shape, all: &mut BTreeSet<Names>) {
        match shape {
            Shape::Keys(keys) | Shape::Open(keys) if !keys.is_empty() => {
                all.insert(names(shape));
                keys.iter().for_each(|Key(_, shape, _)| add(*shape, all));
            }
            Shape::Named(inner) | Shape::List(inner) | Shape::Several(inner) => add(*inner, all),
            Shape::Either(shapes) => shapes.iter().for_each(|shape| add(*shape, all)),
            _ => {}
        }
    }
    let mut all = BTreeSet::new();
    let step = Shape::Keys(step_keys().leak());
    for shape in [FILE, project::FILE, step] {
        add(shape, &mut all);
    }
    all
}

#[test]
fn each_map_and_choice_in_the_schemas_offers_what_its_parser_does() {
    let mut compared = BTreeSet::new();
    for example in examples() {
        for (pointer, shape) in example.places() {
            let described = names(shape);
            let Some(offered) = example.offered(&pointer) else {
                continue;
            };
            let step = example.value.pointer(pointer.rsplit_once('/').unwrap().0);
            // Its keys depend on the part.
            let agrees = match pointer.ends_with("/expect-state") {
                true => offered.is_subset(&described),
                false => offered == described,
            };
            assert!(
                agrees,
                "{step:?}\n parser: {offered:?}\n schema: {described:?}"
            );
            compared.insert(described);
        }
    }
    // Wokwi's tables take any key, and the test above has the others.
    let has_no_list = |keys: &Names| {
        ["wokwi", "version", "use"]
            .iter()
            .any(|it| keys.contains(*it))
    };
    let unreached: Vec<_> = (maps().into_iter())
        .filter(|keys| !compared.contains(keys) && !has_no_list(keys))
        .collect();
    assert!(
        unreached.is_empty(),
        "no example in the manual has {unreached:#?}"
    );
}

#[test]
fn the_manual_has_every_step_and_key() {
    let reference = manual::page("scenarios.md").text;
    let mut missing: BTreeMap<_, _> = maps().into_iter().map(|it| (it.clone(), it)).collect();
    for example in examples() {
        let text = manual::page(&example.page).text + &reference;
        for (pointer, shape) in example.places() {
            let used = example.value.pointer(&pointer).unwrap();
            // A step needs an example; for a key, its name in the page's text will do.
            let is_step = |key: &str| commands().iter().any(|it| it.name() == key);
            let is_among_steps = names(shape).contains("use");
            if let Some(keys) = missing.get_mut(&names(shape)) {
                keys.retain(|key| {
                    let is_named = text.contains(&format!("`{key}`"));
                    used.get(key).is_none() && (!is_named || is_among_steps && is_step(key))
                });
            }
        }
    }
    missing.retain(|_, keys| !keys.is_empty());
    assert!(
        missing.is_empty(),
        "of these keys, the manual lacks: {missing:#?}"
    );
}

#[test]
fn the_manuals_examples_are_valid_but_for_the_files_and_values_that_they_name() {
    let mut errors = Vec::new();
    for example in examples() {
        let excuses = [
            "cannot read",
            "there is no",
            "has no value here",
            "this is a flow",
        ];
        for found in example.check(&example.value) {
            let is_excused = excuses.iter().any(|it| found.message().contains(it));
            if !found.is_warning() && !is_excused {
                errors.push(format!("{}: {}\n", example.page, found.render(false)));
            }
        }
    }
    assert!(errors.is_empty(), "{}", errors.concat());
}
