//! The GitHub Action's script, with the variables that a runner would give it.

use std::process::{Command, Stdio};

use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran, repository};

fn script(project: &Project, words: &str, variables: &[(&str, &str)]) -> Ran {
    let (name, arguments) = words.split_once(' ').unwrap();
    let mut bash = Command::new("bash");
    bash.arg(repository().join("packaging").join(name));
    bash.args(arguments.split(' '))
        .current_dir(project.path("."));
    let added = std::fs::read_to_string(project.path("path")).unwrap_or_default();
    let path = format!("{}:{}", added.trim(), std::env::var("PATH").unwrap());
    bash.env("PATH", path)
        .env("RUNNER_TEMP", project.temporary());
    bash.env("GITHUB_PATH", project.path("path"));
    bash.env("GITHUB_OUTPUT", project.path("output"));
    bash.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")]);
    bash.envs(variables.iter().copied());
    Ran::of(bash.stdout(Stdio::piped()).stderr(Stdio::piped()), "")
}

#[test]
#[ignore = "needs curl and git, and packs the whole program"]
fn a_release_is_installed_and_its_shards_are_run_and_joined() {
    let project = Project::bare("echo");
    project.scenario("one", "- wait-serial: ready");
    project.scenario("two", "- wait-serial: never\n  timeout: 200ms");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_shakedown"), project.path("shakedown")).unwrap();
    script(&project, "archive.sh ./shakedown Linux-X64 dist", &[]).exits(PASSED);

    let url = format!("file://{}", project.path("dist").display());
    let install = || {
        script(
            &project,
            "action.sh install",
            &[("SHAKEDOWN_RELEASE", &url)],
        )
    };
    let archive = "shakedown-Linux-X64.tar.gz";
    project.write(
        "dist/SHA256SUMS",
        format!("{}  {archive}\n", "0".repeat(64)),
    );
    install().exits(FAILED).says("FAILED");
    let mut sum = Command::new("sha256sum");
    let sum = sum.arg(archive).current_dir(project.path("dist")).output();
    project.write("dist/SHA256SUMS", sum.unwrap().stdout);
    install().exits(PASSED);

    let plan = |shard| {
        let inputs = [("COMMAND", "run"), ("SHARD", shard), ("NAME", "all")];
        script(&project, "action.sh plan", &inputs)
    };
    plan("two")
        .exits(FAILED)
        .says("::error::the input shard is K/N");
    plan("2/2").exits(PASSED);
    assert!(project.read("output").contains("artifact=all-shard-2\n"));

    // The third shard is empty.
    for (number, code) in [(1, PASSED), (2, FAILED), (3, PASSED)] {
        let inputs = [
            ("PROJECT", "."),
            ("SHARD", &format!("{number}/3")),
            ("ARGUMENTS", "--seed 5\n--no-build"),
            ("REPORT", &format!("all-shards/{number}")),
        ];
        script(&project, "action.sh run", &inputs)
            .exits(code)
            .says("with seed 5");
    }
    script(&project, "action.sh merge", &[("REPORT", "all")]).exits(PASSED);
    assert_eq!(
        project.read("all/junit.xml").matches("<testcase ").count(),
        2
    );
    assert!(project.path("all/index.html").exists());

    // A second attempt that ends early leaves something to upload, and nothing green.
    let inputs = [
        ("PROJECT", "."),
        ("SHARD", "1/3"),
        ("ARGUMENTS", "--no-such-flag"),
        ("REPORT", "all-shards/1"),
    ];
    script(&project, "action.sh run", &inputs).exits(BAD_INPUT);
    assert_eq!(project.list("all-shards/1"), ["data", "no-report.txt"]);
    script(&project, "action.sh merge", &[("REPORT", "all")]).exits(PASSED);
    assert!(project.read("all/junit.xml").contains("shard 1/3"));
}
