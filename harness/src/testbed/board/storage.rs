//! What the firmware has stored: its files and its NVS.

use std::time::Duration;

use serde_json::Value as Json;
use shakedown_storage::nvs::{self, Value};
use shakedown_storage::{FileSystem, Files};

use super::{Board, require_a_start};
use crate::devices::serial::is_blank;
use crate::devices::storage::Storage;
use crate::diagnostics::{Diagnostic, Outcome, Problem, Stop, printable};
use crate::project::contents::device_path;
use crate::testbed::json::fits;
use crate::testbed::operation::Poll;
use crate::testbed::payload::show_payload;
use crate::testbed::{Groups, Kind, Operation, Pattern, Result};

pub const NO_STORAGE_ON_UNITS: &str = "the flash of a physical unit cannot be read while it runs";
const POLL: Poll = Poll::Every(Duration::from_millis(100));
/// A path that starts with one by mistake must not make a file look absent.
const MOUNT_POINTS: [&str; 8] = [
    "spiffs", "littlefs", "ffat", "spiflash", "flash", "storage", "sd", "sdcard",
];
const SHOWN_NAMES: usize = 30;

/// These look in the only partition for files, or else on the only SD card, and in the partition
/// `nvs`. [`part`](Self::part) names another partition or card.
impl Board<'_> {
    /// Checks that the file exists, and returns it.
    #[track_caller]
    pub fn read_file(&mut self, path: &str) -> Result<Vec<u8>> {
        self.check_file(path, |bytes| Ok(bytes.to_vec()))
    }

    /// Checks that the file has this text, and returns the groups of a regular expression.
    #[track_caller]
    pub fn expect_file(&mut self, path: &str, pattern: impl Into<Pattern>) -> Result<Groups> {
        let pattern = pattern.into();
        self.operation
            .call(Kind::Expect, |_| Ok(pattern.check()?))?;
        self.check_file(path, |bytes| {
            (pattern.shown_in(bytes)).ok_or_else(|| format!("it does not have {pattern}"))
        })
    }

    /// Checks that the file is JSON which has all of `expected`, and returns it.
    #[track_caller]
    pub fn expect_file_json(&mut self, path: &str, expected: &Json) -> Result<Json> {
        self.check_file(path, |bytes| {
            let actual =
                serde_json::from_slice(bytes).map_err(|why| format!("it is not JSON: {why}"))?;
            let fit =
                fits(expected, Some(&actual), "").map_err(|why| why.replacen("the reply", "it", 1));
            fit.map(|()| actual)
        })
    }

    /// Checks that there is no file or folder with this path.
    #[track_caller]
    pub fn expect_no_file(&mut self, path: &str) -> Result {
        self.operation.call(Kind::Expect, |operation| {
            let path = device_path(path)?;
            operation.wait(POLL, |operation| {
                require_a_start(operation)?;
                let volume = operation.files()?;
                let mounted = path
                    .split_once('/')
                    .filter(|(first, _)| MOUNT_POINTS.contains(first));
                let mut meant = [&*path].into_iter().chain(mounted.map(|(_, rest)| rest));
                match meant.find(|it| volume.find(it).is_some()) {
                    Some(path) => Problem::new(format!("/{path} exists")).unmet(),
                    None => Ok(()),
                }
            })
        })
    }

    /// Checks that NVS has the key, and returns its value: a number, a text, or a list of bytes.
    #[track_caller]
    pub fn read_nvs(&mut self, namespace: &str, key: &str) -> Result<Json> {
        self.check_nvs(namespace, key, None)
    }

    /// Checks that the key has this value. A blob may be given as a text.
    #[track_caller]
    pub fn expect_nvs(&mut self, namespace: &str, key: &str, value: impl Into<Json>) -> Result {
        self.check_nvs(namespace, key, Some(&value.into()))
            .map(drop)
    }

    /// Checks that NVS does not have the key.
    #[track_caller]
    pub fn expect_no_nvs(&mut self, namespace: &str, key: &str) -> Result {
        self.operation.call(Kind::Expect, |operation| {
            let name = nvs_name(namespace, key)?;
            operation.wait(POLL, |operation| {
                require_a_start(operation)?;
                match operation.nvs()?.contains_key(&name) {
                    true => Problem::new(format!("NVS has {namespace}/{key}")).unmet(),
                    false => Ok(()),
                }
            })
        })
    }

    #[track_caller]
    fn check_file<T>(
        &mut self,
        path: &str,
        check: impl Fn(&[u8]) -> std::result::Result<T, String>,
    ) -> Result<T> {
        self.operation.call(Kind::Expect, |operation| {
            let path = device_path(path)?;
            operation.find(|operation| {
                let volume = operation.files()?;
                let Some(Some(bytes)) = volume.find(&path) else {
                    let files = volume.files.iter().filter(|(_, it)| it.is_some());
                    let names = some_of(files.map(|(name, _)| format!("/{name}")));
                    return Problem::new(format!("there is no file /{path}"))
                        .with("the files", names)
                        .unmet();
                };
                operation.testbed.rig.secrets.overhear(bytes);
                check(bytes).or_else(|why| {
                    Problem::new(format!("/{path}: {why}"))
                        .with("the file", show_payload(bytes))
                        .unmet()
                })
            })
        })
    }

    #[track_caller]
    fn check_nvs(&mut self, namespace: &str, key: &str, expected: Option<&Json>) -> Result<Json> {
        self.operation.call(Kind::Expect, |operation| {
            let name = nvs_name(namespace, key)?;
            operation.find(|operation| {
                let values = operation.nvs()?;
                let Some(value) = values.get(&name) else {
                    let names = some_of(
                        values
                            .keys()
                            .map(|(namespace, key)| format!("{namespace}/{key}")),
                    );
                    return Problem::new(format!("NVS has no {namespace}/{key}"))
                        .with("its keys", names)
                        .unmet();
                };
                let (json, text) = forms(value);
                (text.iter())
                    .for_each(|it| operation.testbed.rig.secrets.add_if_credential(key, it));
                let is_text = |it: &Json| text.is_some() && it.as_str() == text.as_deref();
                match expected.filter(|it| **it != json && !is_text(it) && !is_in_hex(it, &json)) {
                    None => Ok(json),
                    Some(expected) => {
                        let actual = text
                            .clone()
                            .filter(|_| expected.is_string())
                            .map_or(json, Json::from);
                        let [actual, expected] =
                            [&actual, expected].map(|it| printable(it.to_string().as_bytes()));
                        Problem::new(format!("{namespace}/{key} is {actual}, not {expected}"))
                            .unmet()
                    }
                }
            })
        })
    }
}

pub fn nvs_name(namespace: &str, key: &str) -> crate::diagnostics::Result<(String, String)> {
    let name = (namespace.to_owned(), key.to_owned());
    let checked = nvs::check(&name, &Value::Blob(Vec::new()));
    checked
        .map(|()| name)
        .map_err(|why| Diagnostic::new(why.to_string()))
}

/// As JSON, and as a text if it is one.
fn forms(value: &Value) -> (Json, Option<String>) {
    match value {
        Value::Integer(_, number) => (serde_json::Number::from_i128(*number).into(), None),
        Value::Text(bytes) => {
            let text = String::from_utf8_lossy(bytes).into_owned();
            (text.clone().into(), Some(text))
        }
        Value::Blob(bytes) => (bytes.clone().into(), String::from_utf8(bytes.clone()).ok()),
    }
}

fn is_in_hex(expected: &Json, actual: &Json) -> bool {
    let digits = expected.as_str().and_then(|it| it.strip_prefix("0x"));
    digits.is_some_and(|it| u64::from_str_radix(it, 16).is_ok_and(|it| *actual == it))
}

fn some_of(names: impl Iterator<Item = String>) -> String {
    let mut names = Vec::from_iter(names.map(|it| printable(it.as_bytes())));
    if names.len() > SHOWN_NAMES {
        let rest = format!("and {} more", names.len() - SHOWN_NAMES);
        names.splice(SHOWN_NAMES.., [rest]);
    }
    Some(names.join(", "))
        .filter(|it| !it.is_empty())
        .unwrap_or("none".to_owned())
}

/// Only the image shows that a check names the wrong place.
fn misplaced(error: Diagnostic) -> Stop {
    Stop::Failed(error.into_problem())
}

struct Volume {
    files: Files,
    ignores_case: bool,
}

impl Volume {
    fn find(&self, path: &str) -> Option<&Option<Vec<u8>>> {
        let is_alike = |name: &str| self.ignores_case && name.to_lowercase() == path.to_lowercase();
        let alike = || self.files.iter().find(|(name, _)| is_alike(name));
        self.files.get(path).or_else(|| Some(alike()?.1))
    }
}

impl Operation<'_> {
    fn find<T>(&mut self, mut look: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let mut found = None;
        self.wait(POLL, |operation| look(operation).map(|it| found = Some(it)))?;
        found.ok_or_else(|| Stop::Failed(Problem::new("nothing was looked at")))
    }

    /// What cannot be read meets no check: it may be in the middle of a write.
    fn files(&mut self) -> Outcome<Volume> {
        let (named, cards) = (
            self.part,
            self.testbed.boards[self.board].hardware.diagram.sd_cards(),
        );
        let board = self.simulated(NO_STORAGE_ON_UNITS)?;
        let flash = board.flash();
        let storage = Storage::of(&flash);
        let only_card =
            Some(&cards).filter(|it| it.len() == 1 && storage.file_areas().next().is_none());
        let card = named
            .or(only_card.map(|it| &*it[0]))
            .and_then(|it| Some((it, board.sd_card(it)?)));
        let (files, ignores_case, place) = if let Some((name, disk)) = card {
            (disk.files().ok(), true, name)
        } else {
            let area =
                named.map_or_else(|| storage.for_files("under `in`"), |it| storage.named(it));
            let area = area.map_err(misplaced)?;
            if storage.file_system(area).is_none() {
                return Err(misplaced(Diagnostic::new(format!(
                    "`{}` is no partition for files",
                    area.label
                ))));
            }
            let (bytes, system) = (storage.bytes(area), FileSystem::of(storage.bytes(area)));
            let files = system.map_or(is_blank(bytes).then(Files::new), |it| it.read(bytes).ok());
            (
                files,
                system.is_some_and(FileSystem::ignores_case),
                &*area.label,
            )
        };
        let unreadable =
            || Problem::new(format!("`{place}` has no file system that can be read")).unmet();
        files.map_or_else(unreadable, |files| {
            Ok(Volume {
                files,
                ignores_case,
            })
        })
    }

    fn nvs(&mut self) -> Outcome<nvs::Values> {
        let (named, flash) = (self.part, self.simulated(NO_STORAGE_ON_UNITS)?.flash());
        let storage = Storage::of(&flash);
        let area = storage.for_nvs(named).map_err(misplaced)?;
        let unreadable = format!(
            "`{}` cannot be read: it is encrypted, or not NVS",
            area.label
        );
        nvs::read(storage.bytes(area)).map_or_else(|| Problem::new(unreadable).unmet(), Ok)
    }
}
