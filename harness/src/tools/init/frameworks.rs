//! Where each framework keeps its image, and how it builds it.

use std::path::{Path, PathBuf};

use regex::Regex;
use shakedown_sim::{Chip, Firmware};

use super::{cargo, platformio};
use crate::diagnostics::{Diagnostic, absolute, listed, relative, shown};
use crate::host::files;
use crate::input::file::read_text;

/// For a project that has no image yet, and does not name its chip.
pub const DEFAULT_CHIP: Chip = Chip::Esp32c3;
const FLASHER_ARGS: &str = "flasher_args.json";
/// How deep to look for an image in a project of no known kind.
const MAX_DEPTH: usize = 4;
const MAX_CANDIDATES: usize = 20;

pub type Found = Result<Option<Layout>, Diagnostic>;

pub enum Framework {
    /// With the target that it compiles for.
    Cargo(String),
    /// With the tag of its container image.
    EspIdf(String),
    /// With its environment, and its folder of tests.
    PlatformIo(String, PathBuf),
    Arduino,
    MicroPython,
    Ztest,
    Unknown,
}

impl Framework {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Cargo(_) => "a cargo project",
            Self::EspIdf(_) => "an ESP-IDF project",
            Self::PlatformIo(..) => "a PlatformIO project",
            Self::Arduino => "an Arduino sketch",
            Self::MicroPython => "a MicroPython project",
            Self::Ztest => "a Zephyr test",
            Self::Unknown => "a project",
        }
    }
}

/// The files need not be built yet.
pub struct Layout {
    pub framework: Framework,
    /// As the project's settings name it.
    pub named_chip: Option<Chip>,
    pub firmware: PathBuf,
    pub elf: Option<PathBuf>,
    /// Empty if it is not known.
    pub build: Vec<String>,
}

impl Layout {
    pub fn find(folder: &Path, given: Option<&Path>) -> Result<Self, Diagnostic> {
        // In this order, since PlatformIO and cargo can wrap the others.
        let finders: [fn(&Path) -> Found; 5] =
            [platformio::find, cargo::find, ztest, esp_idf, arduino];
        let known = finders.iter().find_map(|find| find(folder).transpose());
        match (known, given.map(absolute)) {
            (Some(Ok(layout)), Some(file)) if layout.firmware == file => Ok(layout),
            // The usual build is taken to make this image too.
            (Some(Ok(layout)), Some(file)) => Ok(Self {
                framework: layout.framework,
                named_chip: layout.named_chip,
                build: layout.build,
                ..Self::of_image(file)
            }),
            (_, Some(file)) => Ok(Self::of_image(file)),
            (Some(layout), None) => layout,
            (None, None) => only_image(folder).map(Self::of_image),
        }
    }

    pub fn chip(&self) -> Chip {
        let of_image = chip_of(&self.firmware);
        of_image.or(self.named_chip).unwrap_or(DEFAULT_CHIP)
    }

    fn of_image(firmware: PathBuf) -> Self {
        Self {
            framework: Framework::Unknown,
            named_chip: None,
            elf: Some(firmware.with_extension("elf")).filter(|elf| elf.is_file()),
            firmware,
            build: Vec::new(),
        }
    }
}

pub fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

pub fn is_image(file: &Path) -> bool {
    Firmware::load(file).is_ok()
}

pub fn chip_of(image: &Path) -> Option<Chip> {
    Firmware::load(image).ok()?.chip()
}

pub fn for_another_chip(file: &Path, chip: &str) -> Diagnostic {
    let chips = Vec::from_iter(Chip::ALL.iter().map(|chip| chip.name()));
    let message = format!("{} is for {chip}, which is not simulated", shown(file));
    Diagnostic::new(message).help(format!(
        "build for one of {}, and name the image with --firmware",
        listed(&chips)
    ))
}

/// The folders right inside one, sorted.
pub fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).collect();
    folders.retain(|path| path.is_dir());
    folders.sort();
    folders
}

pub fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let mut files = files::walk(folder, &|_| false).unwrap_or_default();
    files.retain(|file| files::name(file).ends_with(ending));
    files
}

/// What the pattern's group takes in a file that need not exist.
pub fn first_match(file: &Path, pattern: &str) -> Option<String> {
    let source = read_text(file).ok()?;
    let pattern = Regex::new(pattern).expect("a valid pattern");
    Some(pattern.captures(&source.text)?[1].to_owned())
}

fn esp_idf(folder: &Path) -> Found {
    let lists = folder.join("CMakeLists.txt");
    let mut built = folders_in(folder);
    built.retain(|build| build.join(FLASHER_ARGS).is_file());
    if built.is_empty() && first_match(&lists, r"(tools/cmake/project\.cmake)").is_none() {
        return Ok(None);
    }
    let for_chip = built
        .iter()
        .find(|build| is_image(&build.join(FLASHER_ARGS)));
    let settings = ["sdkconfig", "sdkconfig.defaults"].map(|name| folder.join(name));
    let target = settings.iter().find_map(|file| {
        first_match(file, r#"(?m)^\s*CONFIG_IDF_TARGET="(\w+)""#).map(|chip| (file, chip))
    });
    if let (None, Some((file, chip))) = (for_chip, &target)
        && Chip::from_name(chip).is_none()
    {
        return Err(for_another_chip(file, &format!("the `{chip}`")));
    }
    let output = (for_chip.or(built.first()).cloned()).unwrap_or_else(|| folder.join("build"));
    let mut build = words(&["idf.py"]);
    if !output.ends_with("build") {
        build.extend(words(&["-B", &relative(&output, folder)]));
    }
    let named_chip = target.as_ref().and_then(|(_, chip)| Chip::from_name(chip));
    let chip = chip_of(&output.join(FLASHER_ARGS)).unwrap_or(DEFAULT_CHIP);
    build.extend(
        target
            .is_none()
            .then(|| format!("-DIDF_TARGET={}", chip.name())),
    );
    build.push("build".to_owned());
    let name = first_match(&lists, r#"(?mi)^\s*project\s*\(\s*"?([\w.-]+)"#);
    let version = settings.iter().find_map(|file| {
        first_match(file, r"\(ESP-IDF\) (\d+\.\d+)").map(|version| format!("release-v{version}"))
    });
    Ok(Some(Layout {
        framework: Framework::EspIdf(version.unwrap_or("latest".to_owned())),
        named_chip,
        firmware: output.join(FLASHER_ARGS),
        elf: (files_in(&output, ".elf").pop()).or(name.map(|name| output.join(name + ".elf"))),
        build,
    }))
}

/// How it is built depends on a workspace and a board that the folder does not name.
fn ztest(folder: &Path) -> Found {
    let is_test = first_match(&folder.join("prj.conf"), r"(?m)^(CONFIG_ZTEST=y)").is_some();
    let usual = folder.join("build/zephyr/zephyr.bin");
    let other = || only_image(folder).ok().filter(|_| !usual.exists());
    Ok(is_test.then(|| Layout {
        framework: Framework::Ztest,
        ..Layout::of_image(other().unwrap_or(usual.clone()))
    }))
}

fn arduino(folder: &Path) -> Found {
    let mut sketches = files_in(folder, ".ino");
    // Of several, the one named as its folder is the main one.
    sketches.sort_by_key(|file| file.file_stem() != folder.file_name());
    let Some(sketch) = sketches.first().map(|file| files::name(file)) else {
        return Ok(None);
    };
    // The IDE exports into `build/<board>`, and before its version 2 beside the sketch.
    let usual = folder.join("build");
    let places = [
        vec![usual.clone()],
        folders_in(&usual),
        vec![folder.to_owned()],
    ]
    .concat();
    let mut images: Vec<_> = places.iter().flat_map(|at| files_in(at, ".bin")).collect();
    images.retain(|file| !is_part_of_an_image(file));
    // A merged image has the sketch's own bootloader and partitions.
    images.sort_by_key(|file| !files::name(file).ends_with(".merged.bin"));
    let image = images.iter().find(|file| is_image(file)).or(images.first());
    let firmware = (image.cloned()).unwrap_or_else(|| usual.join(format!("{sketch}.bin")));
    let output = firmware.with_file_name("");

    let exported_for = Some(files::name(&output).replace('.', ":"));
    let board = exported_for
        .filter(|board| board.split(':').count() == 3)
        .or_else(|| first_match(&folder.join("sketch.yaml"), r"fqbn:\s*(\S+)"))
        .unwrap_or_else(|| {
            format!(
                "esp32:esp32:{}",
                chip_of(&firmware).unwrap_or(DEFAULT_CHIP).name()
            )
        });
    let to = relative(&output, folder);
    Ok(Some(Layout {
        framework: Framework::Arduino,
        named_chip: board
            .split(':')
            .nth(2)
            .and_then(|name| chip_of_board(name, board.contains(":esp32:"))),
        elf: Some(output.join(format!("{sketch}.elf"))),
        firmware,
        build: words(&[
            "arduino-cli",
            "compile",
            "--fqbn",
            &board,
            "--output-dir",
            &to,
        ]),
    }))
}

/// Guesses from a board's name in PlatformIO or Arduino. The ESP32's boards name no variant.
pub fn chip_of_board(name: &str, is_espressifs: bool) -> Option<Chip> {
    let is_espressifs = is_espressifs || name.contains("esp32");
    let name = name.to_lowercase().replace("esp", "");
    let variant = Regex::new(r"c61|[cshp][2-6]").expect("a valid pattern");
    match variant.find(&name) {
        Some(variant) => Chip::from_name(&format!("esp32{}", variant.as_str())),
        None => is_espressifs.then_some(Chip::Esp32),
    }
}

fn is_part_of_an_image(file: &Path) -> bool {
    let name = files::name(file);
    let parts = ["bootloader", "partition", "boot_app0", "ota_data"];
    parts.iter().any(|part| name.contains(part))
}

fn only_image(folder: &Path) -> Result<PathBuf, Diagnostic> {
    let depth = |path: &Path| path.components().count() - folder.components().count();
    let mut files = files::walk(folder, &|inner| depth(inner) < MAX_DEPTH).unwrap_or_default();
    files.retain(|file| {
        let endings = [".elf", ".bin", ".uf2", FLASHER_ARGS];
        let name = files::name(file);
        endings.iter().any(|ending| name.ends_with(ending)) && !is_part_of_an_image(file)
    });
    let mut images: Vec<_> = (files.iter().take(MAX_CANDIDATES))
        .filter(|file| is_image(file))
        .collect();
    // An ELF beside its own image only gives the names of functions.
    let elves: Vec<_> = (images.iter())
        .filter(|file| file.extension().is_some_and(|ending| ending != "elf"))
        .map(|file| file.with_extension("elf"))
        .collect();
    images.retain(|file| !elves.contains(file));
    let place = shown(folder);
    let names: Vec<_> = images.iter().map(|file| shown(file)).collect();
    match images[..] {
        [only] => Ok(only.clone()),
        [] if ["main.py", "src/main.py"].iter().any(|it| folder.join(it).is_file()) => {
            let error = Diagnostic::new(format!("`{place}` has MicroPython code, but no image"));
            Err(error.help("save the `.bin` for your board from https://micropython.org/download there"))
        }
        [] => Err(Diagnostic::new(format!(
            "there is no firmware for an ESP32 in `{place}`"
        ))
        .note("it has no Cargo.toml for such a chip, ESP-IDF project, platformio.ini or sketch")
        .help("run this in the firmware's folder, or name its image with --firmware")),
        _ => Err(
            Diagnostic::new(format!("there are several images in `{place}`"))
                .help(format!("add --firmware, one of {}", listed(&names))),
        ),
    }
}
