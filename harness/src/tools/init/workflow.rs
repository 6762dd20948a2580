//! The file that makes CI run the scenarios.

use std::path::{Path, PathBuf};

use super::frameworks::{DEFAULT_CHIP, Framework, Layout};
use super::unit_tests::{self, Suite};
use crate::diagnostics::relative;
use crate::host::process::command_line;
use crate::input::yaml::write::{double_quoted, shell_command};
use crate::project::Project;

const GITHUB: &str = include_str!("templates/github.yml");
const GITLAB: &str = include_str!("templates/gitlab.yml");
const GITLABS_OWN: &str = ".gitlab-ci.yml";
/// Arduino's own build: `go install` cannot make one, and its action needs a retired Node.js.
const ARDUINO_CLI: &str =
    "https://downloads.arduino.cc/arduino-cli/arduino-cli_latest_Linux_64bit.tar.gz";
const UNPACK_ARDUINO_CLI: &str = "tar -xz -C /usr/local/bin arduino-cli";
const ARDUINO_INDEX: &str = "https://espressif.github.io/arduino-esp32/package_esp32_index.json";

pub struct Workflow {
    pub ci: Option<CiService>,
    pub shakedown_git: Option<String>,
}

#[derive(Clone, Copy)]
pub enum CiService {
    Github,
    Gitlab,
    None,
}

/// How a clean machine gets from the sources to the image.
struct Recipe {
    chip: &'static str,
    /// A container with the framework's tools.
    image: Option<String>,
    commands: Vec<String>,
}

impl Workflow {
    fn service(&self, folder: &Path) -> CiService {
        self.ci
            .unwrap_or(match repository(folder).join(GITLABS_OWN).exists() {
                true => CiService::Gitlab,
                false => CiService::Github,
            })
    }

    fn path(&self, folder: &Path) -> Option<&'static str> {
        match self.service(folder) {
            CiService::Github => Some(".github/workflows/shakedown.yml"),
            CiService::Gitlab => Some(".gitlab/shakedown.yml"),
            CiService::None => None,
        }
    }

    pub fn file(
        &self,
        project: &Project,
        layout: Option<&Layout>,
        suites: &[Suite],
    ) -> Option<(PathBuf, String)> {
        let path = project.folder.join(self.path(&project.folder)?);
        let inside = relative(&project.folder, repository(&project.folder));
        let (mut recipe, url) = (Recipe::of(project, layout), self.shakedown_git.as_ref());
        (recipe.commands).extend(suites.iter().filter_map(|suite| suite.build.clone()));
        let (mut text, add_tests): (_, fn(&mut _, _, _, _)) = match self.service(&project.folder) {
            CiService::Gitlab => (recipe.for_gitlab(&inside, url), unit_tests::add_to_gitlab),
            _ => (recipe.for_github(&inside, url), unit_tests::add_to_github),
        };
        add_tests(
            &mut text,
            suites,
            &project.folder,
            repository(&project.folder),
        );
        Some((
            path,
            text.replace("\"{{project}}\"", &double_quoted(&inside)),
        ))
    }

    pub fn advice(&self, folder: &Path) -> Vec<String> {
        let Some(path) = self.path(folder) else {
            return Vec::new();
        };
        let (root, mut advice) = (repository(folder), Vec::new());
        match self.service(folder) {
            CiService::Gitlab => {
                let path = relative(&folder.join(path), root);
                advice.push(format!("add `include: {path}` to {GITLABS_OWN}"));
            }
            _ if root != folder => advice.push(format!(
                "move {path} to the repository's root, where GitHub looks for it"
            )),
            _ => {}
        }
        if self.shakedown_git.is_none() {
            advice.push("set the CI variable SHAKEDOWN_GIT to shakedown's git URL".to_owned());
        }
        advice
    }
}

fn repository(folder: &Path) -> &Path {
    let root = folder.ancestors().find(|above| above.join(".git").exists());
    root.unwrap_or(folder)
}

impl Recipe {
    fn of(project: &Project, layout: Option<&Layout>) -> Self {
        let framework = layout.map_or(&Framework::Unknown, |layout| &layout.framework);
        let (image, mut commands) = match framework {
            Framework::Cargo(target) => {
                let mut commands = Vec::new();
                if target.starts_with("xtensa") {
                    commands.extend(
                        ["cargo install espup --locked", "espup install"].map(String::from),
                    );
                } else if !target.ends_with("espidf") {
                    commands.push(command_line(
                        &["rustup", "target", "add", target].map(String::from),
                    ));
                }
                commands.extend(
                    target
                        .ends_with("espidf")
                        .then(|| "cargo install ldproxy".into()),
                );
                (None, commands)
            }
            Framework::EspIdf(version) => (Some(version.clone()), Vec::new()),
            Framework::PlatformIo(..) => (None, vec!["pipx install platformio".to_owned()]),
            Framework::Arduino => {
                let install = format!(
                    "arduino-cli core install esp32:esp32 --additional-urls {ARDUINO_INDEX}"
                );
                let update =
                    format!("arduino-cli core update-index --additional-urls {ARDUINO_INDEX}");
                (None, vec![update, install])
            }
            Framework::MicroPython | Framework::Ztest | Framework::Unknown => (None, Vec::new()),
        };
        let build = project
            .build
            .as_ref()
            .or(layout.map(|layout| &layout.build));
        commands.push(match build.filter(|words| !words.is_empty()) {
            // The Xtensa linker is on the path only after this.
            Some(words) if commands.iter().any(|it| it.starts_with("espup")) => {
                format!(". ~/export-esp.sh && {}", command_line(words))
            }
            Some(words) => command_line(words),
            None => "echo 'Build the firmware here, unless its image is in the repository.'".into(),
        });
        let chip = layout.map_or(DEFAULT_CHIP, Layout::chip).name();
        Self {
            chip,
            image,
            commands,
        }
    }

    fn needs(&self, program: &str) -> bool {
        self.commands.iter().any(|line| line.starts_with(program))
    }

    fn for_github(&self, inside: &str, url: Option<&String>) -> String {
        let (mut steps, chip) = (Vec::new(), self.chip);
        if self.needs("arduino-cli") {
            steps.push(format!(
                "- run: curl -fsSL {ARDUINO_CLI} | sudo {UNPACK_ARDUINO_CLI}"
            ));
        }
        for command in self.commands.iter().map(|command| shell_command(command)) {
            steps.push(match &self.image {
                Some(version) => format!(
                    "- uses: espressif/esp-idf-ci-action@v1\n  with:\n    \
                     esp_idf_version: {version}\n    target: {chip}\n    \
                     path: {}\n    command: {command}",
                    double_quoted(inside)
                ),
                None if inside == "." => format!("- run: {command}"),
                None => format!(
                    "- run: {command}\n  working-directory: {}",
                    double_quoted(inside)
                ),
            });
        }
        let text = GITHUB.replace(
            "- run: \"{{build}}\"",
            &steps.join("\n").replace('\n', "\n      "),
        );
        match url {
            Some(url) => text.replace("${{ vars.SHAKEDOWN_GIT }}", &double_quoted(url)),
            None => text,
        }
    }

    fn for_gitlab(&self, inside: &str, url: Option<&String>) -> String {
        let mut commands = vec![command_line(&["cd".to_owned(), inside.to_owned()])];
        commands.retain(|_| inside != ".");
        let image = match &self.image {
            Some(version) => {
                // `sdkconfig` names the target too, but is often not committed.
                commands.push(format!("export IDF_TARGET={}", self.chip));
                format!("espressif/idf:{version}")
            }
            None if self.needs("pipx") => {
                commands.push("pip install platformio".to_owned());
                "python:3".to_owned()
            }
            None if self.needs("arduino-cli") => {
                commands.push(format!("curl -fsSL {ARDUINO_CLI} | {UNPACK_ARDUINO_CLI}"));
                // The ESP32 core's tools need Python.
                "python:3".to_owned()
            }
            None if self.needs("cargo") || self.needs("rustup") => "rust:1".to_owned(),
            None => "python:3".to_owned(),
        };
        commands.extend(
            self.commands
                .iter()
                .filter(|line| !line.starts_with("pipx"))
                .cloned(),
        );
        let commands: Vec<_> = commands
            .iter()
            .map(|line| format!("- {}", shell_command(line)))
            .collect();
        let text = GITLAB
            .replace("\"{{image}}\"", &image)
            .replace("- \"{{build}}\"", &commands.join("\n    "));
        match url {
            Some(url) => text.replace(
                "# SHAKEDOWN_GIT: URL",
                &format!("SHAKEDOWN_GIT: {}", double_quoted(url)),
            ),
            None => text,
        }
    }
}
