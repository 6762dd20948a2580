//! Which of a diagram's parts is its board, and what the board's attributes say.

use super::DiagramIssue;
use super::boards::{BOARDS, BoardType, Socket, is_other_board};
use super::file::{File, PartEntry};
use crate::interconnect::{Port, PsramSpec};
use crate::mac::MacAddress;
use crate::parts::Attributes;

/// Wokwi's default.
const MAC: [u8; 6] = [0x24, 0x0a, 0xc4, 0x00, 0x01, 0x10];
const MIB: usize = 1 << 20;

pub struct Settings {
    pub hosts: &'static [Port],
    pub hosts_in_wokwi: &'static [Port],
    pub mac: [u8; 6],
    pub flash_size: usize,
    pub psram: Option<PsramSpec>,
}

impl Settings {
    pub fn read(attributes: &Attributes, board: &BoardType) -> Result<Self, String> {
        let interface = attributes.given("serialInterface");
        let asks_for_usb = interface.map(|name| name == "USB_SERIAL_JTAG");
        let hosts = |has_usb| match asks_for_usb.unwrap_or(has_usb) {
            true => &[Port::Usb],
            false => &[Port::Uart0],
        };
        let mac = (attributes.given("macAddress")).map_or(Some(MAC), |text| {
            text.parse().ok().map(|MacAddress(mac)| mac)
        });
        let size = |name: &str, default: usize, sizes: &[usize]| {
            let given = attributes.given(name);
            let megabytes =
                given.map_or(Some(default), |it| it.trim_end_matches("MB").parse().ok());
            Some(megabytes.filter(|size| sizes.contains(size))? * MIB)
        };
        let flash_size = size("flashSize", board.flash, &[1, 2, 4, 8, 16, 32]);
        // Wokwi ignores these two where the chip can have no PSRAM.
        let psram = match board.chip.spec().memory.psram_page_size.is_some() {
            true => Some(PsramSpec {
                size: size("psramSize", board.psram, &[0, 2, 4, 8, 16])
                    .ok_or("`psramSize` is 0, 2, 4, 8 or 16")?,
                is_octal: match attributes.given("psramType").as_deref() {
                    None => board.is_psram_octal,
                    Some("quad") => false,
                    Some("octal") => true,
                    _ => return Err("`psramType` is \"quad\" or \"octal\"".to_owned()),
                },
            }),
            false => None,
        };
        Ok(Self {
            hosts: hosts(board.socket != Socket::Adapter),
            hosts_in_wokwi: hosts(board.socket == Socket::Usb),
            mac: mac.ok_or("`macAddress` looks like \"24:0a:c4:00:01:10\"")?,
            flash_size: flash_size.ok_or("`flashSize` is 2, 4, 8, 16 or 32")?,
            psram: psram.filter(|psram| psram.size > 0),
        })
    }
}

pub fn find_board(file: &File) -> Result<(&PartEntry, &'static BoardType), DiagramIssue> {
    let known = |entry: &PartEntry| BOARDS.iter().find(|board| board.name == entry.kind);
    let mut found = file
        .parts
        .iter()
        .filter_map(|entry| Some((entry, known(entry)?)));
    let other = file.parts.iter().find(|entry| is_other_board(&entry.kind));
    let issue = match (found.next(), found.next(), other) {
        (Some(board), None, _) => return Ok(board),
        (_, Some((second, _)), _) => {
            let issue = DiagramIssue::new("a diagram has one board", second.span.clone());
            return Err(issue.help("give a scenario several boards with `boards`"));
        }
        (_, _, Some(entry)) => {
            let message = format!("`{}` is not a board that can be simulated", entry.kind);
            DiagramIssue::new(message, entry.span.clone())
        }
        _ => DiagramIssue::new("the diagram has no board", 0..0),
    };
    let names: Vec<_> = BOARDS.iter().map(|board| board.name).collect();
    Err(issue.help(format!("the boards are {}", names.join(", "))))
}
