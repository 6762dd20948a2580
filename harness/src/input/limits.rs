//! How much a user's files may ask for. Each is far above real use, and past it comes a refusal
//! rather than a wait or a full memory. `docs/limits.md` has the same table.

use std::fmt;

use shakedown_sim::limits as sim;

const MB: usize = 1 << 20;

pub const FILE_SIZE: Limit = size(16 * MB, "for a text file");
pub const FONT_FILE: Limit = size(32 * MB, "for a TrueType or VLW font");
pub const NESTING: Limit = count(sim::NESTING, "levels of nesting");
pub const VALUES: Limit = count(1_000_000, "values in a file, with its aliases put in");
pub const EXPANSION: Limit = size(
    256 * MB,
    "for a scenario, with its aliases and parameters put in",
);
pub const FLOW_DEPTH: Limit = count(32, "flows and loops inside one another");
pub const STEPS: Limit = count(200_000, "steps in a scenario, with its flows put in");
pub const ROUNDS: Limit = count(1_000_000, "rounds of a loop");
pub const PERFORMED: Limit = count(100_000_000, "steps to perform, with every round counted");
pub const BOARDS: Limit = count(200, "boards in a scenario");
pub const BLE_DEVICES: Limit = count(64, "Bluetooth devices of the test's beside a board");
pub const BLE_CHARACTERISTICS: Limit =
    count(1000, "characteristics in a Bluetooth device of the test's");
pub const SERVICES: Limit = count(64, "services in a project");
pub const UNIT_TESTS: Limit = count(100_000, "unit tests in an image");
pub const HOURS: Limit = count(1000, "hours for a duration");
pub const CHIP_SIZE: Limit = size(
    sim::CHIP_MEMORY,
    "for a custom chip's file, and for its memory",
);
pub const REGISTERS: Limit = count(2048, "registers in a part's table");
pub const PICTURE_SIDE: Limit = count(8192, "pixels for the side of a picture");
pub const SNAPSHOT_SIZE: Limit = size(512 * MB, "for a snapshot or a picture");
pub const ROWS: Limit = count(1_000_000, "rows from a query or a table");
pub const RESULT_SIZE: Limit = size(256 * MB, "from a query or a table");
pub const CONSOLE_ARCHIVE: Limit = size(64 * MB, "of older console output, compressed");
pub const MESSAGE: Limit = size(32 * MB, "for a request, a reply or a WebSocket's message");
pub const UNREAD_MESSAGES: Limit =
    count(10_000, "messages of a WebSocket that are kept for a wait");
pub const MQTT_MESSAGES: Limit = size(16 * MB, "of MQTT messages that no step has looked at");
pub const DEVICE_FILES: Limit = count(100_000, "files and folders for a file system");
pub const DEVICE_FILES_SIZE: Limit = size(256 * MB, "for the files or the image of an SD card");
pub const UPLOAD: Limit = size(128 * MB, "for an upload to `serve`, as it is encoded");
pub const UPLOADS: Limit = size(256 * MB, "for all of a client's uploads");
pub const COMMAND: Limit = size(4 * MB, "for any other command to `serve`");
pub const MESSAGE_VALUES: Limit = count(2_000_000, "commas and opening brackets in a command");
pub const WAITING_COMMANDS: Limit = count(1000, "commands that wait for an earlier one");
pub const SECTIONS: Limit = count(256, "files in a client's `firmware`");
pub const PAUSE_POINTS: Limit = count(100, "pause points of a client");
pub const PINS_LISTENED_TO: Limit = count(256, "pins that a client listens to");
pub const CONSOLE_INPUT: Limit = size(
    64 * MB,
    "that a client writes to the console in one simulation",
);

#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    in_bytes: bool,
    what: &'static str,
}

const fn count(most: usize, what: &'static str) -> Limit {
    Limit {
        most,
        in_bytes: false,
        what,
    }
}

const fn size(most: usize, what: &'static str) -> Limit {
    Limit {
        in_bytes: true,
        ..count(most, what)
    }
}

impl Limit {
    pub fn check(self, amount: usize) -> Result<(), String> {
        match amount <= self.most {
            true => Ok(()),
            false => Err(self.refusal()),
        }
    }

    pub fn refusal(self) -> String {
        format!("this is past the limit of {self}")
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.in_bytes {
            true => write!(f, "{} MB {}", self.most / MB, self.what),
            false => write!(f, "{} {}", self.most, self.what),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_the_same_table() {
        let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/limits.md");
        let manual = std::fs::read_to_string(manual).unwrap();
        let (_, section) = manual.split_once("## Limits").unwrap();
        let rows = section.lines().skip_while(|line| !line.starts_with("|--"));
        let rows = rows.skip(1).map_while(|line| line.strip_prefix("| "));
        let stated: Vec<_> = rows
            .map(|row| row.split(" | ").take(2).collect::<Vec<_>>().join(" "))
            .map(|row| row.trim_end_matches([' ', '|']).to_owned())
            .collect();
        let all = [
            FILE_SIZE,
            FONT_FILE,
            NESTING,
            VALUES,
            EXPANSION,
            FLOW_DEPTH,
            STEPS,
            ROUNDS,
            PERFORMED,
            BOARDS,
            BLE_DEVICES,
            BLE_CHARACTERISTICS,
            SERVICES,
            UNIT_TESTS,
            HOURS,
            count(sim::PARTS, "parts in a diagram"),
            count(sim::CONNECTIONS, "connections in a diagram"),
            size(sim::IMAGE_FILE, "for a firmware's file"),
            size(sim::FLASH, "of flash"),
            CHIP_SIZE,
            count(sim::CHIP_PINS, "pins of a custom chip, and controls"),
            count(
                sim::CHIP_DISPLAY_SIDE,
                "pixels for the side of a custom chip's display",
            ),
            REGISTERS,
            PICTURE_SIDE,
            SNAPSHOT_SIZE,
            ROWS,
            RESULT_SIZE,
            CONSOLE_ARCHIVE,
            MESSAGE,
            UNREAD_MESSAGES,
            MQTT_MESSAGES,
            DEVICE_FILES,
            DEVICE_FILES_SIZE,
            UPLOAD,
            UPLOADS,
            COMMAND,
            MESSAGE_VALUES,
            WAITING_COMMANDS,
            SECTIONS,
            PAUSE_POINTS,
            PINS_LISTENED_TO,
            CONSOLE_INPUT,
        ];
        assert_eq!(stated, all.map(|limit| limit.to_string()));
    }
}
