//! Projects in temporary folders, and what the program says about them.

#[cfg(target_os = "linux")]
pub mod peer;
mod ran;
mod server;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub use ran::Ran;
use serde_json::json;
use tempfile::TempDir;

pub const PASSED: i32 = 0;
pub const FAILED: i32 = 1;
pub const BAD_INPUT: i32 = 2;
pub const ENVIRONMENT: i32 = 3;

pub const PATIENCE: Duration = Duration::from_secs(60);

/// Steps that leave the tally counter waiting for its button.
pub const TALLY_READY: &str = "- wait-serial: 'Count: 0'\n- delay: 30ms\n";
const BARE_BOARD: &str = r#"{ "parts": [{ "type": "board-esp32-c3-devkitm-1", "id": "esp" }] }"#;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Those besides the ESP32-C3: each one's name and its usual board.
pub const OTHER_CHIPS: [(&str, &str); 3] = [
    ("esp32", "board-esp32-devkit-c-v4"),
    ("esp32s3", "board-esp32-s3-devkitc-1"),
    ("esp32c6", "board-esp32-c6-devkitc-1"),
];

/// For those, `name` is `CHIP/BIN`.
pub fn firmware(name: &str) -> PathBuf {
    let path = repository().join(format!("build/{name}.elf"));
    assert!(
        path.exists(),
        "build/{name}.elf is missing: run `cargo xtask test`, or for Xtensa `cargo xtask xtensa`"
    );
    path
}

#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub struct Project(TempDir);

impl Project {
    pub fn empty() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.temporary()).unwrap();
        project
    }

    /// A bare board that runs `build/<name>.elf`.
    pub fn bare(name: &str) -> Self {
        let project = Self::empty();
        project.write("diagram.json", BARE_BOARD);
        project.set_firmware(&firmware(name));
        project
    }

    /// The same, with its console on USB, where text arrives at once.
    pub fn on_usb(name: &str) -> Self {
        let project = Self::bare(name);
        let attributes = r#""esp", "attrs": { "serialInterface": "USB_SERIAL_JTAG" }"#;
        project.replace("diagram.json", r#""esp""#, attributes);
        project
    }

    /// Wired as the diagram at this path in the repository says.
    pub fn wired(name: &str, diagram: &str) -> Self {
        let project = Self::bare(name);
        fs::copy(repository().join(diagram), project.path("diagram.json")).unwrap();
        project
    }

    /// A board of this type with nothing on it.
    pub fn on_board(name: &str, board: &str) -> Self {
        let project = Self::bare(name);
        project.replace("diagram.json", "board-esp32-c3-devkitm-1", board);
        project
    }

    pub fn tally() -> Self {
        Self::wired("tally", "examples/tally/diagram.json")
    }

    pub fn set_firmware(&self, path: &Path) {
        let text = format!("[wokwi]\nversion = 1\nfirmware = {}\n", json!(path));
        self.write("wokwi.toml", text);
    }

    /// Appends to the project file.
    pub fn configured(self, toml: &str) -> Self {
        self.write("wokwi.toml", self.read("wokwi.toml") + toml + "\n");
        self
    }

    pub fn with_server(self) -> Self {
        self.configured(&server::table())
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    /// Where the program is told to keep its temporary folders.
    pub fn temporary(&self) -> PathBuf {
        self.path(".tmp")
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    pub fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), bytes).unwrap();
    }

    pub fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} has no {old}");
        self.write(file, text.replace(old, new));
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    }

    /// Writes `scenarios/<name>.yaml`. Steps alone get a `steps:` line.
    pub fn scenario(&self, name: &str, text: &str) {
        let text = unindent(text);
        let head = if text.starts_with('-') {
            "steps:\n"
        } else {
            ""
        };
        self.write(&format!("scenarios/{name}.yaml"), format!("{head}{text}"));
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shakedown"));
        command.args(arguments.split_whitespace());
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env("NO_COLOR", "1").env("TMPDIR", self.temporary());
        command.env_remove("GITHUB_ACTIONS");
        command.env("XDG_CACHE_HOME", self.path(".cache"));
        command.env("XDG_DATA_HOME", self.path(".data"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn shakedown(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments), "")
    }

    /// Runs these steps as the scenario `test`.
    pub fn run(&self, steps: &str) -> Ran {
        self.scenario("test", steps);
        self.shakedown("run scenarios/test.yaml")
    }

    /// Runs each step, after `before`, as a scenario that must fail, and lists the messages.
    pub fn messages_of(&self, before: &str, steps: &[&str]) -> String {
        for (number, step) in steps.iter().enumerate() {
            self.scenario(&format!("each/{number:02}"), &format!("{before}- {step}\n"));
        }
        let ran = self.shakedown("run scenarios/each --jobs 1 --format json");
        let finished = ran.exits(FAILED).events("scenario-finished");
        assert_eq!(finished.len(), steps.len());
        let line = |(step, event): (&&str, &serde_json::Value)| {
            assert_eq!(event["status"], "failed", "{step}");
            let message = event["failures"][0]["message"].as_str().unwrap();
            format!("- {step}\n    {message}\n")
        };
        steps.iter().zip(&finished).map(line).collect()
    }
}

/// Takes away the first line's indentation wherever it occurs.
fn unindent(text: &str) -> String {
    let text = text.trim_start_matches('\n').trim_end();
    let indent = &text[..text.len() - text.trim_start().len()];
    let lines = text.lines();
    lines
        .flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"])
        .collect()
}

/// Indented steps, after the ones that start the tally counter.
pub fn after_boot(steps: &str) -> String {
    format!("{TALLY_READY}{}", unindent(steps))
}
