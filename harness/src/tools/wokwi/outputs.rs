//! The files that wokwi-cli's flags name. Those that Wokwi itself wrote are replaced too.

use super::cards::Export;
use super::{Options, coverage, heap};
use crate::devices::Rig;
use crate::devices::probe::last_rom_greeting;
use crate::diagnostics::Outcome;
use crate::host::files::{self, ANY_PNG, Kind, Outputs};

const LOG: Kind = Kind {
    name: "a console log",
    recognises: |head| last_rom_greeting(head).is_some(),
};
const VCD: Kind = Kind {
    name: "a value change dump",
    recognises: |head| head.starts_with(b"$"),
};

pub fn claim(options: &Options) -> Outcome<Outputs> {
    let mut outputs = Outputs::default();
    let picture = options
        .screenshot_part
        .clone()
        .map(|_| options.screenshot_file.clone());
    let claims = [
        ("--serial-log-file", options.serial_log_file.clone(), &LOG),
        ("--vcd-file", options.vcd_file.clone(), &VCD),
        (
            "--coverage-file",
            options.coverage_file.clone(),
            &coverage::JSON,
        ),
        ("--heap-csv", options.heap.csv.clone(), &heap::CSV),
        ("--screenshot-file", picture, &ANY_PNG),
    ]
    .map(|(flag, path, kind)| path.map_or(Ok(()), |path| outputs.claim(flag, &path, kind)));
    claims.into_iter().collect::<Outcome>().map(|()| outputs)
}

/// Writes those that are due at the run's end, however that came. One failure stops no other.
pub fn write(options: &Options, cards: &[Export], rig: &mut Rig) -> Vec<Outcome<String>> {
    let (now, board) = (rig.now(), super::first_board(rig));
    let mut lines = Vec::from_iter(cards.iter().map(|card| card.write(board)));
    lines.extend((options.coverage_file.iter()).map(|path| coverage::write(path, board, now)));
    lines.extend(options.vcd_file.iter().map(|path| {
        match board.recording() {
            Some(vcd) => files::write(path, vcd.as_bytes())
                .map(|()| format!("VCD file written to: {}", path.display())),
            None => Ok("No logic analyzer data to export".to_owned()),
        }
    }));
    lines
}
