//! Cargo's projects. Their files are read as they are, since even `cargo metadata` may download a
//! toolchain.

use std::path::{Path, PathBuf};

use shakedown_sim::Chip;

use super::frameworks::{
    DEFAULT_CHIP, Found, Framework, Layout, files_in, folders_in, for_another_chip, is_image, words,
};
use crate::diagnostics::{Diagnostic, absolute, relative};
use crate::host::files;
use crate::input::file::read_text;
use crate::input::toml;
use crate::input::yaml::Node;
use crate::project::{bare_metal_target, chip_of_target};

const OTHER_CHIPS: [&str; 6] = [
    "esp32c2", "esp32c5", "esp32c61", "esp32h2", "esp32p4", "esp32s2",
];

pub fn find(folder: &Path) -> Found {
    let file = folder.join("Cargo.toml");
    if !file.exists() {
        return Ok(None);
    }
    let source = read_text(&file)?;
    let manifest = toml::parse(&source)?;
    let configured = setting(folder, "target").map(|(_, target)| target);
    let own_target = (configured.clone()).filter(|target| chip_of_target(target).is_some());
    let outputs = target_folder(folder);
    let programs = programs(folder, &manifest);
    let has_feature = |chip: &&str| source.text.contains(&format!("\"{chip}\""));
    let mut named = Chip::ALL.to_vec();
    named.retain(|chip| has_feature(&chip.name()));
    named.sort_by_key(|&chip| chip != DEFAULT_CHIP);
    let is_built =
        |chip: &&Chip| built(&outputs.join(bare_metal_target(**chip)), &programs).is_some();
    let chip = (own_target.as_deref().and_then(chip_of_target))
        .or(named
            .iter()
            .chain(Chip::ALL)
            .find(is_built)
            .or(named.first())
            .copied())
        .unwrap_or(DEFAULT_CHIP);
    let target = own_target
        .clone()
        .unwrap_or_else(|| bare_metal_target(chip));
    let built = built(&outputs.join(&target), &programs);

    // Several chips share the ESP32-C6's target, so only the features tell those that are built.
    if named.is_empty() && (built.is_none() || chip == Chip::Esp32c6) {
        let xtensa =
            (configured.as_deref()).filter(|it| it.starts_with("xtensa") && own_target.is_none());
        match OTHER_CHIPS.into_iter().find(has_feature).or(xtensa) {
            Some(chip) => return Err(for_another_chip(&file, &format!("`{chip}`"))),
            None if built.is_none() && own_target.is_none() && !source.text.contains("esp-hal") => {
                return Ok(None);
            }
            None => {}
        }
    }
    let unbuilt = || Some(("release".to_owned(), programs.first()?.clone()));
    let Some((profile, program)) = built.or_else(unbuilt) else {
        let error = Diagnostic::new("this cargo project has no program of its own");
        return Err(
            error.help("run this in the firmware's package, or name its ELF with --firmware")
        );
    };

    let mut build = words(&["cargo", "build"]);
    build.extend(match profile.as_str() {
        "debug" => Vec::new(),
        "release" => words(&["--release"]),
        other => words(&["--profile", other]),
    });
    if own_target.is_none() {
        build.extend(words(&["--target", &target]));
    }
    match program.strip_prefix("examples/") {
        Some(example) => build.extend(words(&["--example", example])),
        None if programs.len() != 1 => build.extend(words(&["--bin", &program])),
        None => {}
    }
    if manifest
        .get("features")
        .is_some_and(|all| all.get(chip.name()).is_some())
    {
        build.extend(words(&["--features", chip.name()]));
    }
    // The project file must hold on other machines too, where this variable differs.
    if std::env::var_os("CARGO_TARGET_DIR").is_some() {
        build.extend(words(&["--target-dir", &relative(&outputs, folder)]));
    }
    let firmware = outputs.join(&target).join(profile).join(program);
    Ok(Some(Layout {
        framework: Framework::Cargo(target),
        named_chip: Some(chip),
        elf: Some(firmware.clone()),
        firmware,
        build,
    }))
}

fn read(file: &Path) -> Option<Node> {
    toml::parse(&read_text(file).ok()?).ok()
}

/// A key under `[build]` in cargo's nearest configuration that has it, and the folder of that.
fn setting(folder: &Path, key: &str) -> Option<(PathBuf, String)> {
    folder.ancestors().find_map(|above| {
        let names = [".cargo/config.toml", ".cargo/config"];
        let config = names.iter().find_map(|name| read(&above.join(name)))?;
        let value = config
            .get("build")?
            .get(key)?
            .items()
            .first()?
            .text()
            .ok()?;
        Some((above.to_owned(), value))
    })
}

fn target_folder(folder: &Path) -> PathBuf {
    if let Some((base, path)) = setting(folder, "target-dir") {
        return absolute(&base.join(path));
    }
    let nearest = folder.ancestors().find_map(|above| {
        let workspace = read(&above.join("Cargo.toml"))?.get("workspace")?.clone();
        let mut excluded = workspace.get("exclude").map_or(&[][..], Node::items).iter();
        let is_inside = |path: &Node| {
            path.text()
                .is_ok_and(|it| folder.starts_with(above.join(it)))
        };
        (!excluded.any(is_inside)).then_some(above)
    });
    nearest.unwrap_or(folder).join("target")
}

/// Where the package's programs lie in a profile's folder; the main one first.
fn programs(folder: &Path, manifest: &Node) -> Vec<String> {
    let text = |table: Option<&Node>, key| table?.get(key)?.text().ok();
    let package = manifest.get("package");
    let declared = manifest.get("bin").map_or(&[][..], Node::items);
    let stems = |inside: &str| {
        let sources = files_in(&folder.join(inside), ".rs").into_iter();
        sources.map(|file| files::name(&file.with_extension("")))
    };
    let mut names = Vec::from_iter(text(package, "default-run"));
    names.extend(declared.iter().filter_map(|bin| text(Some(bin), "name")));
    if names.is_empty() && folder.join("src/main.rs").exists() {
        names.extend(text(package, "name"));
    }
    if declared.is_empty() {
        names.extend(stems("src/bin"));
    }
    names.extend(stems("examples").map(|name| format!("examples/{name}")));
    if names.is_empty() {
        names.extend(text(package, "name"));
    }
    names
}

/// The profile and the program of an image that is there; of the release profile, if it has one.
fn built(target: &Path, programs: &[String]) -> Option<(String, String)> {
    let mut profiles = folders_in(target);
    profiles.sort_by_key(|profile| !profile.ends_with("release"));
    profiles.iter().find_map(|profile| {
        // A workspace's own manifest names no program.
        let any = files_in(profile, "")
            .into_iter()
            .filter(|_| programs.is_empty());
        let any = any.filter(|file| file.extension().is_none());
        let mut names = (programs.iter().cloned()).chain(any.map(|file| files::name(&file)));
        let program = names.find(|name| is_image(&profile.join(name)))?;
        Some((files::name(profile), program))
    })
}
