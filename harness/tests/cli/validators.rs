//! What shakedown writes for other programs, before those programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::init::{LAYOUTS, init, with};
use crate::support::{FAILED, PASSED, Project, Ran, repository};

fn tool(project: &Project, line: &str, files: &[PathBuf]) -> Ran {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command
        .args(words)
        .args(files)
        .current_dir(project.path("."));
    Ran::of(command.stdout(Stdio::piped()).stderr(Stdio::piped()), "")
}

fn yaml_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let inside = |path: PathBuf| match path.extension() {
        _ if path.is_dir() && !path.ends_with("target") => yaml_files(&path),
        Some(ending) if ending == "yaml" => vec![path],
        _ => Vec::new(),
    };
    paths.flat_map(inside).collect()
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_schemas_take_all_our_files_and_refuse_slips() {
    let project = Project::empty();
    for file in ["scenario", "project"] {
        let schema = project.shakedown(&format!("schema {file}")).exits(PASSED);
        project.write(&format!("{file}.json"), schema.stdout);
    }
    let check = |flags: &str, files: &[PathBuf]| {
        tool(&project, &format!("check-jsonschema {flags}"), files)
    };
    check("--check-metaschema scenario.json project.json", &[]).exits(PASSED);
    let ours = ["scenarios", "examples"].map(|folder| yaml_files(&repository().join(folder)));
    assert!(ours[0].len() > 100);
    check("--schemafile scenario.json", &ours.concat()).exits(PASSED);
    let projects = [".", "examples/hello"].map(|it| repository().join(it).join("wokwi.toml"));
    check("--schemafile project.json", &projects).exits(PASSED);

    let slips = [
        "presss: ok",
        "press: { part: ok, held: 1s }",
        "{ press: ok, keys: '1' }",
        "name: only a name",
        "delay: 100",
        "power: off",
        "expect-sql: { query: select 1 }",
        "repeat: { times: 2, steps: [wiat-text: a] }",
    ];
    for (number, slip) in slips.iter().enumerate() {
        project.scenario(&number.to_string(), &format!("- {slip}"));
    }
    let ran = check(
        "--schemafile scenario.json",
        &yaml_files(&project.path("scenarios")),
    );
    (0..slips.len()).fold(ran.exits(FAILED), |ran, number| {
        ran.says(&format!("{number}.yaml::"))
    });
}

#[test]
#[ignore = "needs actionlint and check-jsonschema"]
fn the_workflows_that_init_writes_are_valid_for_github_and_gitlab() {
    let (all, mut pipelines) = (Project::empty(), Vec::new());
    // With the action where the workflow clones it, its inputs are checked too.
    let action = fs::read(repository().join("action.yml")).unwrap();
    all.write(".shakedown-action/action.yml", action);
    all.write(".git/HEAD", "");
    for (number, (file, text, _)) in LAYOUTS.into_iter().enumerate() {
        for (folder, flags) in [(".", ""), ("it's", " --shakedown-git file:///shakedown")] {
            let project = with(&format!("{folder}/{file}"), text);
            project.write(".git/HEAD", "");
            for service in ["github", "gitlab"] {
                init(&project, &format!("{folder} --ci {service}{flags}")).exits(PASSED);
            }
            let written = |file: &str| project.read(&format!("{folder}/{file}/shakedown.yml"));
            let name = format!("{number}-{}.yml", folder.len());
            all.write(
                &format!(".github/workflows/{name}"),
                written(".github/workflows"),
            );
            all.write(&name, written(".gitlab"));
            pipelines.push(all.path(&name));
        }
    }
    tool(&all, "actionlint", &[]).exits(PASSED);
    tool(
        &all,
        "check-jsonschema --builtin-schema vendor.gitlab-ci",
        &pipelines,
    )
    .exits(PASSED);
    let check =
        "check-jsonschema --builtin-schema vendor.github-actions .shakedown-action/action.yml";
    tool(&all, check, &[]).exits(PASSED);

    all.replace(".github/workflows/0-1.yml", "arguments:", "argument:");
    tool(&all, "actionlint", &[])
        .exits(FAILED)
        .says("\"argument\" is not defined");
}

#[test]
fn gitlabs_jobs_get_their_tools_and_their_target() {
    let pipeline = |files: &[(&str, &str)]| {
        let project = Project::empty();
        files
            .iter()
            .for_each(|(file, text)| project.write(file, text));
        init(&project, "--ci gitlab").exits(PASSED);
        project.read(".gitlab/shakedown.yml")
    };
    let idf = pipeline(&[
        (
            "CMakeLists.txt",
            "include($ENV{IDF_PATH}/tools/cmake/project.cmake)",
        ),
        ("sdkconfig", "CONFIG_IDF_TARGET=\"esp32c3\""),
    ]);
    assert!(
        idf.contains("- export IDF_TARGET=esp32c3\n    - idf.py build\n"),
        "{idf}"
    );
    let has_rust = |text: &str| text.contains("firmware:\n  stage: build\n  image: rust");
    let ready_made = Project::bare("echo");
    init(&ready_made, "--ci gitlab").exits(PASSED);
    assert!(!has_rust(&ready_made.read(".gitlab/shakedown.yml")));
    let (manifest, text, _) = LAYOUTS[0];
    assert!(has_rust(&pipeline(&[(manifest, text)])));
    let arduino = pipeline(&[("a.ino", "")]);
    let (before, _) = arduino.split_once("- arduino-cli ").unwrap();
    assert!(
        before.ends_with("tar -xz -C /usr/local/bin arduino-cli\n    "),
        "{arduino}"
    );
}

#[test]
fn no_workflow_uses_a_retired_runner_or_an_action_on_node_20() {
    let first_on_node_24 = [
        ("checkout", 5),
        ("cache", 5),
        ("setup-python", 6),
        ("upload-artifact", 6),
        ("download-artifact", 7),
    ];
    let uses = regex::Regex::new(r"uses: actions/([\w-]+)\S*@v(\d+)").unwrap();
    for file in [
        "action.yml",
        ".github/workflows/release.yml",
        "harness/src/tools/init/templates/github.yml",
        "docs/ci.md",
    ] {
        let text = fs::read_to_string(repository().join(file)).unwrap();
        assert!(
            uses.is_match(&text) && !text.contains("ubuntu-22"),
            "{file}"
        );
        for (all, [name, version]) in uses.captures_iter(&text).map(|it| it.extract()) {
            let (_, least) = first_on_node_24.iter().find(|it| it.0 == name).expect(all);
            assert!(version.parse::<u32>().unwrap() >= *least, "{file}: {all}");
        }
    }
}

#[test]
fn the_coverage_of_firmware_with_wifi_names_only_files_that_exist() {
    let project = Project::bare("fetch");
    project.scenario("test", "- wait-serial: lease");
    let ran = project.shakedown("run --coverage a.info").exits(PASSED);
    assert_eq!(ran.stderr, "");
    let lcov = project.read("a.info");
    let sources: Vec<_> = lcov
        .lines()
        .filter_map(|it| it.strip_prefix("SF:"))
        .collect();
    assert!(sources.iter().any(|it| it.ends_with("fetch.rs")));
    assert!(
        sources.iter().all(|it| Path::new(it).is_file()),
        "{sources:?}"
    );
}

#[test]
#[ignore = "needs genhtml, from the package lcov"]
fn genhtml_reads_the_handhelds_coverage() {
    let project = Project::wired("handheld", "diagram.json");
    project.scenario("test", "- wait-text: Battleship");
    project.shakedown("run --coverage a.info").exits(PASSED);
    tool(&project, "genhtml a.info -o html", &[])
        .exits(PASSED)
        .says("picker.rs");
}

#[test]
#[ignore = "needs actionlint and ShellCheck"]
fn our_own_workflow_and_scripts_are_valid() {
    let project = Project::empty();
    project.write(".git/HEAD", "");
    let scripts = [
        ".ci/run",
        "packaging/action.sh",
        "packaging/archive.sh",
        "packaging/install.sh",
    ];
    for file in ["action.yml", ".github/workflows/release.yml"]
        .iter()
        .chain(&scripts)
    {
        project.write(file, fs::read(repository().join(file)).unwrap());
    }
    tool(&project, "actionlint", &[]).exits(PASSED);
    tool(&project, "shellcheck", &scripts.map(PathBuf::from)).exits(PASSED);
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_and_flags() {
    let project = Project::empty();
    project.write(
        "script",
        project.shakedown("completions bash").exits(PASSED).stdout,
    );
    let complete = "source ./script; COMP_WORDS=(shakedown \"$@\"); COMP_CWORD=$#\n\
                    _shakedown shakedown \"${COMP_WORDS[$#]}\" \"${COMP_WORDS[$# - 1]}\"\n\
                    echo \"${COMPREPLY[*]}\"";
    project.write("complete", complete);
    for (typed, offered) in [
        ("scr", "screenshot\n"),
        ("run --no-b", "--no-build\n"),
        ("wokwi --expect", "--expect-text\n"),
    ] {
        assert_eq!(
            tool(&project, &format!("bash complete {typed}"), &[]).stdout,
            offered
        );
    }
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        (project
            .shakedown(&format!("completions {shell}"))
            .exits(PASSED))
        .says("watch-path");
    }
}
