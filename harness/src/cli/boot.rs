//! The flags of `shakedown boot`.

use std::path::PathBuf;
use std::time::Duration;

use tungstenite::http::Uri;

use shakedown_sim::Chip;

use super::DEFAULT_SEED;
use super::libtest::TestFlags;
use super::shared::TargetFlag;
use super::shared::{EngineFlag, RecorderFlags, diagram_from_environment};
use super::values::{some_text, timeout, value_enum};
use crate::devices::debug::wokwi_server;
use crate::devices::serial::parse_mac;
use crate::devices::stand_in::{Lock, UsbReset};
use crate::project::{Allowed, FlashSettings, Forward, parse_offset};
use crate::tools::boot::{DebugOptions, NetworkOptions, Options, StandInOptions, Wire};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shakedown boot build/app.elf
  shakedown boot merged.bin --expect-text ready --timeout 5000
  shakedown boot build/flasher_args.json --tag nvs --junit results.xml
  shakedown boot --blank --pty --project . --allow 127.0.0.1:8099

As a cargo runner, in .cargo/config.toml:
  [target.riscv32imc-unknown-none-elf]
  runner = \"shakedown boot\"")]
#[command(mut_arg("target", |it| it.requires("project")))]
pub struct Arguments {
    /// An ELF, an app image, a merged image or flasher_args.json
    #[arg(
        required_unless_present_any = ["blank", "wokwi_server"],
        conflicts_with = "blank"
    )]
    file: Option<PathBuf>,

    /// Pass as soon as the console prints this
    #[arg(long, value_name = "TEXT", value_parser = some_text)]
    expect_text: Option<String>,

    /// Fail as soon as the console prints this
    #[arg(long, value_name = "TEXT", value_parser = some_text)]
    fail_text: Option<String>,

    /// Stop after this much virtual time; 0 is never [default: 30000 with --expect-text, 60000 for each test, else 0]
    #[arg(long, value_name = "MS", value_parser = timeout)]
    timeout: Option<Duration>,

    /// The wiring [default: $SHAKEDOWN_DIAGRAM, the project's, or a bare board]
    #[arg(long, value_name = "FILE")]
    diagram: Option<PathBuf>,

    /// The chip of the bare board: esp32, esp32c3, esp32c6 or esp32s3 [default: the image's, else esp32c3]
    #[arg(long, value_name = "CHIP", value_parser = chip)]
    chip: Option<Chip>,

    /// Decides everything random
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,

    /// Let the firmware connect to this; may be repeated
    #[arg(long, value_name = "HOST:PORT")]
    allow: Vec<Allowed>,

    /// Take the diagram, files, server, `allow` and `fail-on` from the project in this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,

    /// Put this file, or this folder's contents, into the device's file system; may be repeated
    #[arg(long, value_name = "PATH")]
    files: Vec<PathBuf>,

    /// Write the whole flash to this file at the end, as an image that can be booted again
    #[arg(long, value_name = "FILE")]
    save_flash: Option<PathBuf>,

    #[command(flatten)]
    target: TargetFlag,

    #[command(flatten)]
    engine: EngineFlag,

    #[command(flatten)]
    outlets: NetworkFlags,

    #[command(flatten)]
    flash: FlashFlags,

    #[command(flatten)]
    serve: Box<StandInFlags>,

    #[command(flatten)]
    tools: DebugFlags,

    #[command(flatten)]
    tests: Box<TestFlags>,
}

fn chip(text: &str) -> Result<Chip, String> {
    let names = Vec::from_iter(Chip::ALL.iter().map(|chip| chip.name()));
    let chip = Chip::from_name(&text.to_lowercase().replace('-', ""));
    chip.ok_or_else(|| format!("expected one of {}", names.join(", ")))
}

impl From<Arguments> for Options {
    fn from(flags: Arguments) -> Self {
        Self {
            file: flags.file,
            expect_text: flags.expect_text,
            fail_text: flags.fail_text,
            timeout: flags.timeout,
            diagram: flags.diagram.or_else(diagram_from_environment),
            chip: flags.chip,
            allow: flags.allow,
            project: flags.project,
            files: flags.files,
            save_flash: flags.save_flash,
            target: flags.target.target,
            simulator: flags.engine.simulator(flags.seed),
            network: flags.outlets.into(),
            flash: flags.flash.into(),
            stand_in: (*flags.serve).into(),
            debug: flags.tools.into(),
            tests: (*flags.tests).into(),
        }
    }
}

#[derive(clap::Args)]
struct NetworkFlags {
    /// Write every Wi-Fi frame to this file, for Wireshark or tcpdump
    #[arg(long, value_name = "FILE")]
    pcap: Option<PathBuf>,

    /// Carry connections from this port on loopback to the firmware's; may be repeated
    #[arg(long, value_name = "PORT:PORT", value_parser = crate::project::forward_flag)]
    forward: Vec<Forward>,

    /// Serve a Bluetooth controller near the board on this port on loopback, as HCI over TCP
    #[arg(long, value_name = "PORT")]
    hci: Option<u16>,
}

impl From<NetworkFlags> for NetworkOptions {
    fn from(flags: NetworkFlags) -> Self {
        Self {
            pcap: flags.pcap,
            forward: flags.forward,
            hci: flags.hci,
        }
    }
}

#[derive(clap::Args)]
#[group(conflicts_with_all = ["blank", "wokwi_server"])]
#[command(next_help_heading = "For an application, as for espflash")]
struct FlashFlags {
    /// Its partition table, CSV or binary [default: its project's]
    #[arg(long, value_name = "FILE")]
    partition_table: Option<PathBuf>,

    /// Where its bootloader looks for that table
    #[arg(long, value_name = "OFFSET", value_parser = |it: &str| parse_offset(it).ok_or("expected a number, such as 0x9000"))]
    partition_table_offset: Option<usize>,

    /// Its bootloader
    #[arg(long, value_name = "FILE")]
    bootloader: Option<PathBuf>,

    /// The partition that it goes to
    #[arg(long, value_name = "LABEL")]
    target_app_partition: Option<String>,
}

impl From<FlashFlags> for FlashSettings {
    fn from(flags: FlashFlags) -> Self {
        Self {
            partition_table: flags.partition_table,
            partition_table_offset: flags.partition_table_offset,
            bootloader: flags.bootloader,
            target_app_partition: flags.target_app_partition,
            flash_size: None,
        }
    }
}

#[derive(clap::Args)]
#[group(id = "serve")]
#[command(next_help_heading = "As a stand-in for a physical unit")]
struct StandInFlags {
    /// Serve the board on a pseudo-terminal, whose path is printed first
    #[arg(long)]
    pty: bool,

    /// Serve it by RFC 2217, with reset lines; 0 is any port [default: the project's rfc2217ServerPort]
    #[arg(long, value_name = "PORT")]
    rfc2217: Option<u16>,

    /// Start with an erased flash, in place of FILE
    #[arg(long)]
    blank: bool,

    /// The chip's MAC address [default: the diagram's]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_mac)]
    mac: Option<[u8; 6]>,

    /// Burn the eFuse of this security feature; may be repeated
    #[arg(long, value_enum, value_name = "FEATURE")]
    lock: Vec<Lock>,

    /// How long a reset through the chip's own USB port lasts [default: held]
    #[arg(long, value_enum, value_name = "KIND")]
    usb_reset: Option<UsbReset>,

    /// Start in the ROM's loader, as after BOOT and RESET
    #[arg(long)]
    in_loader: bool,

    /// Have power only while this file exists
    #[arg(long, value_name = "FILE")]
    power_file: Option<PathBuf>,

    /// Also serve a fixture, which runs this image
    #[arg(long, value_name = "FILE")]
    fixture: Option<PathBuf>,

    /// Wire the fixture's GPIO to the board's pin, or to `cut-low` or `cut-high`; may be repeated
    #[arg(long, value_name = "GPIO=PIN", requires = "fixture")]
    wire: Vec<Wire>,
}

impl From<StandInFlags> for StandInOptions {
    fn from(flags: StandInFlags) -> Self {
        Self {
            pty: flags.pty,
            rfc2217: flags.rfc2217,
            blank: flags.blank,
            mac: flags.mac,
            lock: flags.lock,
            usb_reset: flags.usb_reset,
            in_loader: flags.in_loader,
            power_file: flags.power_file,
            fixture: flags.fixture,
            wires: flags.wire,
        }
    }
}

value_enum!(UsbReset {
    Held = "held",
    Pulse = "pulse",
});

value_enum!(Lock {
    FlashEncryption = "flash-encryption",
    SecureBoot = "secure-boot",
    SecureDownload = "secure-download",
});

#[derive(clap::Args)]
#[group(id = "tools")]
struct DebugFlags {
    /// Wait for GDB on this port of the loopback interface; 0 picks a free one
    #[arg(long, value_name = "PORT")]
    gdb: Option<u16>,

    /// Take the firmware from wokwi-server, which then gets the console and relays GDB
    #[arg(long, value_name = "URL", value_parser = wokwi_server::parse_url, conflicts_with_all = ["file", "blank", "gdb"])]
    wokwi_server: Option<Uri>,

    #[command(flatten)]
    record: RecorderFlags,
}

impl From<DebugFlags> for DebugOptions {
    fn from(flags: DebugFlags) -> Self {
        Self {
            gdb: flags.gdb,
            wokwi_server: flags.wokwi_server,
            record: flags.record.into(),
        }
    }
}
