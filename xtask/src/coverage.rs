//! How much of the handheld's own code its scenarios run.

use std::fs;

use anyhow::{Context, Result, ensure};

use crate::chip::Chip;
use crate::firmware;
use crate::program::Shakedown;
use crate::shell::{root, run};

const FILE: &str = "build/handheld.lcov";
const LEAST_PERCENT: f64 = 90.0;
/// The probe is the harness's, and has tests of its own.
const OWN: [&str; 4] = [
    "firmware/app/",
    "firmware/drivers/",
    "firmware/handheld/",
    "game/rules/",
];
const FILES_SHOWN: usize = 10;

#[derive(Debug, Default, PartialEq)]
struct Lines {
    hit: usize,
    all: usize,
}

pub fn measure() -> Result<()> {
    firmware::build(Chip::Esp32c3, &[firmware::HANDHELD])?;
    crate::build_server()?;
    run(Shakedown::find()?
        .command()
        .args(["run", "--no-build", "--coverage", FILE]))?;
    let lcov = fs::read_to_string(root().join(FILE)).context(FILE)?;
    let mut files = own_files(&lcov);
    files.sort_by_key(|(_, lines)| std::cmp::Reverse(lines.all - lines.hit));
    for (file, Lines { hit, all }) in files.iter().take(FILES_SHOWN) {
        println!("{:5} of {all:4} never ran in {file}", all - hit);
    }
    let sum = |count: fn(&Lines) -> usize| files.iter().map(|(_, it)| count(it)).sum::<usize>();
    let (hit, all) = (sum(|it| it.hit), sum(|it| it.all));
    let percent = 100.0 * hit as f64 / all as f64;
    println!("{hit} of {all} lines ran: {percent:.1}%  (at least {LEAST_PERCENT})");
    ensure!(
        percent >= LEAST_PERCENT,
        "too few lines ran; {FILE} has them all"
    );
    Ok(())
}

fn own_files(lcov: &str) -> Vec<(String, Lines)> {
    let of_record = |record: &str| {
        let field = |name| record.lines().find_map(|line| line.strip_prefix(name));
        let path = field("SF:")?.replace('\\', "/");
        let start = OWN.iter().find_map(|folder| path.rfind(folder))?;
        let (hit, all) = (field("LH:")?.parse().ok()?, field("LF:")?.parse().ok()?);
        Some((path[start..].to_owned(), Lines { hit, all }))
    };
    lcov.split("end_of_record").filter_map(of_record).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_handhelds_files_count() {
        let lcov = "SF:/a/firmware/probe/src/lib.rs\nLF:9\nLH:1\nend_of_record\n\
                    SF:/a/game/rules/src/grid.rs\nDA:1,0\nLF:7\nLH:5\nend_of_record\n";
        let grid = (
            "game/rules/src/grid.rs".to_owned(),
            Lines { hit: 5, all: 7 },
        );
        assert_eq!(own_files(lcov), [grid]);
    }
}
