//! Turns counts of instructions into counts of source lines and functions, in lcov's format.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use crate::symbols::Elf;

/// Where Rust's library and the crates from a registry or from git are.
const NOT_THE_USERS: [&str; 5] = [
    "/rustc/",
    "/rust/deps/",
    "/lib/rustlib/",
    "/registry/src/",
    "/git/checkouts/",
];

#[derive(Default)]
struct File {
    lines: BTreeMap<u32, u64>,
    /// Each one's first line, and how often it was entered.
    functions: BTreeMap<String, (u32, u64)>,
}

/// One compiled copy of a function, of which generics and inlining make many.
struct Instance {
    first_line: u32,
    entries: u64,
    lines: HashMap<u32, u64>,
}

#[derive(Default)]
pub struct Lines(BTreeMap<String, File>);

impl Lines {
    /// Within a copy, a line has run as often as the busiest of its instructions, which include
    /// those of the calls inlined into it. The copies add up.
    pub fn add(&mut self, elf: &Elf, counts: &BTreeMap<u32, u64>) {
        let mut instances = HashMap::new();
        for code in elf.pieces_of_lines() {
            let count = counts.range(code.clone()).map(|(_, &count)| count).max();
            let count = count.unwrap_or(0);
            for frame in elf.frames(code.start) {
                let Some((file, line)) = frame.place.filter(|&(file, _)| is_the_users(file)) else {
                    continue;
                };
                let instance = instances.entry((file, frame.function, frame.instance));
                let instance = instance.or_insert_with(|| Instance {
                    first_line: line,
                    entries: count,
                    lines: HashMap::new(),
                });
                instance.first_line = line.min(instance.first_line);
                // The lowest address of an inlined copy need not be its way in.
                instance.entries = instance.entries.max(count.min(1));
                let most = instance.lines.entry(line).or_default();
                *most = count.max(*most);
            }
        }
        for ((file, function, _), instance) in instances {
            let file = self.0.entry(tidy(file)).or_default();
            let (line, entries) = file.functions.entry(function).or_insert((u32::MAX, 0));
            (*line, *entries) = (instance.first_line.min(*line), *entries + instance.entries);
            for (line, count) in instance.lines {
                *file.lines.entry(line).or_default() += count;
            }
        }
    }

    /// How many have run, and how many there are.
    pub fn totals(&self) -> (usize, usize) {
        let counts = || self.0.values().flat_map(|file| file.lines.values());
        (
            counts().filter(|&&count| count > 0).count(),
            counts().count(),
        )
    }

    pub fn lcov(&self) -> String {
        let mut out = String::new();
        for (path, File { lines, functions }) in &self.0 {
            _ = writeln!(out, "TN:\nSF:{path}");
            // Readers end a name at a comma.
            let name = |function: &String| function.replace([',', '\n', '\r'], ";");
            for (function, (line, _)) in functions {
                _ = writeln!(out, "FN:{line},{}", name(function));
            }
            for (function, (_, entries)) in functions {
                _ = writeln!(out, "FNDA:{entries},{}", name(function));
            }
            let entered = functions.values().filter(|(_, entries)| *entries > 0);
            _ = writeln!(out, "FNF:{}\nFNH:{}", functions.len(), entered.count());
            for (line, count) in lines {
                _ = writeln!(out, "DA:{line},{count}");
            }
            let hit = lines.values().filter(|&&count| count > 0).count();
            _ = writeln!(out, "LF:{}\nLH:{hit}\nend_of_record", lines.len());
        }
        out
    }
}

fn is_the_users(file: &str) -> bool {
    let file = file.replace('\\', "/");
    !NOT_THE_USERS.iter().any(|place| file.contains(place)) && !file.contains(['\n', '\r'])
}

/// Without `.` and `..`, so that a file has one name.
fn tidy(file: &str) -> String {
    let mut path = PathBuf::new();
    for component in Path::new(file).components() {
        match component {
            Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
            other => path.push(other),
        }
    }
    path.to_string_lossy().into_owned()
}
