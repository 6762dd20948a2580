//! `packaging/install.sh`, with a server on loopback in place of the repository's host.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use crate::support::{FAILED, PASSED, Project, Ran, repository};

const ARCHIVE: &str = "shakedown-Linux-X64.tar.gz";
const RELEASE: &str = "web/us/shakedown/releases/download/v7.8.9";
const MANIFEST: &str = "[workspace]\nmembers = [\"harness\"]\n\
                        [workspace.package]\nversion = \"7.8.9\"\nrust-version = \"1.95\"\n";
/// In place of a build, it has cargo read the manifests that it is given.
const RUSTUP: &str = r#"#!/bin/sh -e
[ "$1" = run ] || exit 0
[ -z "$CHECKING_CARGO" ] || "$CHECKING_CARGO" metadata --offline --no-deps --format-version 1 >/dev/null
for root; do :; done
mkdir -p "$root/bin"
printf '#!/bin/sh\necho shakedown, built\n' >"$root/bin/shakedown"
chmod +x "$root/bin/shakedown"
"#;

struct Runner {
    project: Project,
    /// Of the folder `web`.
    url: String,
}

impl Runner {
    /// With a clone in `source`, whose repository has released its version.
    fn new() -> Self {
        let project = Project::empty();
        let script = fs::read(repository().join("packaging/install.sh")).unwrap();
        project.write("source/packaging/install.sh", script);
        project.write("source/Cargo.toml", MANIFEST);
        project.write("source/Cargo.lock", "");
        project.write("source/harness/main.rs", "");
        project.write("bin/rustup", RUSTUP);
        project.write("packed/shakedown", "#!/bin/sh\necho shakedown, released\n");
        let url = serve(&project);
        let runner = Self { project, url };
        let remote = runner.url.replace("//", "//me:token@");
        let prepare = format!(
            "chmod +x bin/* packed/* && git init -q source && \
             git -C source remote add origin {remote}/us/shakedown.git && mkdir -p {RELEASE} && \
             tar -czf {RELEASE}/{ARCHIVE} packed && cd {RELEASE} && sha256sum * >SHA256SUMS"
        );
        runner.shell(&prepare).exits(PASSED);
        runner
    }

    fn shell(&self, line: &str) -> Ran {
        let path = std::env::var("PATH").unwrap();
        let mut bash = Command::new("bash");
        bash.args(["-c", line]).current_dir(self.project.path(""));
        bash.env(
            "PATH",
            format!("{}:{path}", self.project.path("bin").display()),
        );
        bash.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")]);
        bash.env("no_proxy", "*").output().unwrap().into()
    }

    fn install(&self, variables: &str) -> Ran {
        self.shell(&format!(
            "rm -rf tool; {variables} bash source/packaging/install.sh tool"
        ))
    }
}

/// Serves the project's folder `web`, whose file `status` overrules every answer.
fn serve(project: &Project) -> String {
    let (listener, web) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        project.path("web"),
    );
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&client).lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let body = fs::read(web.join(&head[0].split(' ').nth(1).unwrap()[1..]));
            let usual = if body.is_ok() { "200" } else { "404" };
            let status = fs::read_to_string(web.join("status")).unwrap_or(usual.into());
            write!(client, "HTTP/1.0 {status} -\r\n\r\n").unwrap();
            client.write_all(&body.unwrap_or_default()).unwrap();
        }
    });
    url
}

#[test]
#[ignore = "needs curl and git"]
fn the_release_of_the_sources_version_comes_from_its_repository_once() {
    let runner = Runner::new();
    let ran = runner.install("").exits(PASSED).says("shakedown, released");
    assert!(!ran.stdout.contains("token"), "{}", ran.stdout);
    let again = || {
        runner
            .shell("bash source/packaging/install.sh tool")
            .exits(PASSED)
    };
    assert_eq!(again().stdout, "shakedown, released\n");
    runner.project.write("source/harness/main.rs", "changed");
    again().says("Downloading");

    // An action that the runner has unpacked is no clone.
    fs::remove_dir_all(runner.project.path("source/.git")).unwrap();
    let unpacked = format!("SHAKEDOWN_REPOSITORY={}/us/shakedown", runner.url);
    runner
        .install(&unpacked)
        .exits(PASSED)
        .says("shakedown, released");
}

#[test]
#[ignore = "needs curl and git"]
fn it_is_built_only_where_there_is_no_release() {
    let runner = Runner::new();
    let builds = |variables, why| {
        let ran = runner.install(variables).exits(PASSED);
        ran.says(why).says("shakedown, built");
    };
    builds("SHAKEDOWN_RELEASE=none", "no release is wanted");
    builds("RUNNER_ARCH=ARM", "has no shakedown-Linux-ARM.tar.gz");
    (runner.project).replace("source/Cargo.toml", "7.8.9", "8.0.0");
    builds("", "/v8.0.0 has no");
    let by_path = "git -C source remote set-url origin /some/folder;";
    builds(by_path, "does not come from an HTTP URL");
}

#[test]
#[ignore = "needs curl and git"]
fn trouble_with_a_release_is_no_reason_to_build() {
    let runner = Runner::new();
    let fails = |variables: &str, why| {
        runner.install(variables).exits(FAILED).says(why);
        assert_eq!(runner.project.list("tool"), [""; 0]);
    };
    let elsewhere = format!("SHAKEDOWN_RELEASE={}/mirror", runner.url);
    fails(&elsewhere, "mirror has no SHA256SUMS");
    let archive = format!("{RELEASE}/{ARCHIVE}");
    runner.project.write(&archive, "another");
    fails("", "does not have the checksum");
    fs::remove_file(runner.project.path(&archive)).unwrap();
    fails("", "but does not have it");
    runner.project.write("web/status", "501");
    fails("", "the server's answer is 501");
}

#[test]
#[ignore = "needs git"]
fn a_build_is_given_every_crate_of_the_workspace() {
    let (cargo, script) = (env!("CARGO"), repository().join("packaging/install.sh"));
    let line = format!("CHECKING_CARGO={cargo:?} SHAKEDOWN_RELEASE=none bash {script:?} tool");
    Runner::new()
        .shell(&line)
        .exits(PASSED)
        .says("shakedown, built");
}
