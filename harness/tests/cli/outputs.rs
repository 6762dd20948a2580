//! What the flags that name files may replace, and what becomes of earlier results.

use std::fs;
use std::process::Child;

use crate::support::{BAD_INPUT, ENVIRONMENT, FAILED, PASSED, Project, eventually, firmware};

const FLAGS: &str = "--junit out/a.xml --report out/report --video out/a.gif --pcap out/a.pcap \
                     --coverage out/a.info --profile=out/a.txt";
const QUICK: &str = "- wait-serial: total 12";

fn project(scenarios: &[&str]) -> Project {
    let project = Project::on_usb("logs");
    scenarios
        .iter()
        .for_each(|name| project.scenario(name, QUICK));
    project
}

/// All files under a folder, but for hidden ones.
fn files_in(project: &Project, folder: &str) -> Vec<String> {
    let names = project
        .list(folder)
        .into_iter()
        .filter(|it| !it.starts_with('.'));
    let inside = |path: String| match project.path(&path).is_dir() {
        true => files_in(project, &path),
        false => vec![path],
    };
    names
        .flat_map(|name| inside(format!("{folder}/{name}")))
        .collect()
}

#[test]
fn no_flag_replaces_a_file_of_the_users() {
    let project = project(&["a", "c"]);
    let mut picture = Vec::new();
    let mut encoder = gif::Encoder::new(&mut picture, 1, 1, &[0; 6]).unwrap();
    encoder
        .write_frame(&gif::Frame::from_indexed_pixels(1, 1, [0], None))
        .unwrap();
    drop(encoder);
    project.write("mine.gif", picture);
    project.write(
        "mine.xml",
        r#"<?xml version="1.0"?><testsuites name="pytest"/>"#,
    );
    project.write("mine.txt", "eggs 12\n");
    project.write(
        "mine.pcap",
        [&0xa1b2_c3d4_u32.to_le_bytes()[..], &[1; 60]].concat(),
    );
    project
        .shakedown("run scenarios/a.yaml --report one")
        .exits(PASSED);
    fs::copy(firmware("logs"), project.path("app.elf")).unwrap();
    for file in [
        "scenarios/c.yaml",
        "mine.gif",
        "mine.xml",
        "mine.txt",
        "mine.pcap",
    ] {
        let before = fs::read(project.path(file)).unwrap();
        for command in [
            "run scenarios/a.yaml --junit",
            "run scenarios/a.yaml --pcap",
            "run --pcap",
            "run scenarios/a.yaml --video",
            "run --coverage",
            "run --profile",
            "run --report",
            "run --no-such-flag --junit",
            "run --no-such-flag --video",
            "explore --runs 1 --coverage",
            "explore --runs 1 --out",
            "report merge one --junit",
            "report merge one --out",
            "boot app.elf --timeout 1 --pcap",
            "boot app.elf --timeout 1 --coverage",
        ] {
            let ran = project.shakedown(&format!("{command} {file}"));
            assert_eq!(
                ran.code,
                Some(BAD_INPUT),
                "{command} {file}\n{}",
                ran.stderr
            );
            assert!(
                fs::read(project.path(file)).unwrap() == before,
                "{command} {file}"
            );
        }
    }
}

#[test]
fn two_outputs_of_one_run_cannot_be_one_file() {
    let project = project(&["a"]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("x", project.path("link")).unwrap();
    for flags in [
        "--junit x --coverage ./x",
        "--coverage x --profile X",
        "--pcap x.gif --video x.gif",
        "--report r --junit r/index.html",
        "--report r --coverage r/data/index.js",
        "--junit v --video v",
        #[cfg(unix)]
        "--junit link --profile x",
    ] {
        let ran = project.shakedown(&format!("run {flags}"));
        ran.exits(BAD_INPUT).says("would both write");
    }
    project
        .shakedown("run --report r --junit r/junit.xml")
        .exits(PASSED);
}

#[test]
fn earlier_results_are_replaced_and_outlive_no_early_end() {
    for scenarios in [&["a"][..], &["a", "more/b"]] {
        let project = project(scenarios);
        project.write("out/report/data/notes.js", "mine");
        let run = |more: &str| project.shakedown(&format!("run {more} {FLAGS}"));
        let settings = project.read("wokwi.toml");
        run("").exits(PASSED);
        for (more, toml, code) in [
            ("--no-such-flag", "", BAD_INPUT),
            ("--filter nothing", "", BAD_INPUT),
            ("", "[broken", BAD_INPUT),
            ("", "[shakedown]\nbuild = ['no-such-program']", ENVIRONMENT),
        ] {
            project.write("wokwi.toml", &settings);
            run("").exits(PASSED);
            assert!(files_in(&project, "out").len() > 10);
            project.write("wokwi.toml", format!("{settings}{toml}"));
            run(more).exits(code);
            assert_eq!(
                files_in(&project, "out"),
                ["out/report/data/notes.js"],
                "{more}{toml}"
            );
        }
    }
}

#[test]
fn help_removes_nothing() {
    let project = project(&["a"]);
    project.shakedown("run --junit a.xml").exits(PASSED);
    project.shakedown("run --junit a.xml --help").exits(PASSED);
    assert!(project.path("a.xml").exists());
}

/// A command that goes on until it is dropped. Its output is in the file `log`.
pub struct Running(Child);

impl Running {
    pub fn until(project: &Project, arguments: &str, printed: &str) -> Self {
        let log = fs::File::create(project.path("log")).unwrap();
        let running = Self(project.command(arguments).stdout(log).spawn().unwrap());
        eventually(printed, || project.read("log").contains(printed));
        running
    }

    /// A run that has begun, and takes far longer than a test.
    fn start(project: &Project, flags: &str) -> Self {
        project.set_firmware(&firmware("crunch"));
        project.scenario("a", "- delay: 50min");
        Self::until(project, &format!("run {flags}"), "running")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn a_run_keeps_others_from_its_outputs_and_a_kill_leaves_no_earlier_result() {
    let project = project(&["a"]);
    let flags = [
        "--junit out/a.xml",
        "--report out/report",
        "--video out/videos",
    ];
    project
        .shakedown(&format!("run {}", flags.join(" ")))
        .exits(PASSED);
    let running = Running::start(&project, &flags.join(" "));
    project.scenario("a", "- delay: 1ms");
    for flag in flags {
        let ran = project.shakedown(&format!("run {flag}"));
        ran.exits(BAD_INPUT).says("another shakedown is writing");
    }
    drop(running);
    assert_eq!(files_in(&project, "out"), [""; 0]);
    project
        .shakedown(&format!("run {}", flags.join(" ")))
        .exits(PASSED);
    assert_eq!(project.list("out"), ["a.xml", "report", "videos"]);
}

#[cfg(unix)]
#[test]
fn the_junit_file_of_an_interrupted_run_is_not_green() {
    use nix::sys::signal::{Signal, kill};

    let project = project(&["b"]);
    let mut running = Running::start(&project, "--jobs 1 --junit a.xml");
    kill(
        nix::unistd::Pid::from_raw(running.0.id() as i32),
        Signal::SIGINT,
    )
    .unwrap();
    assert_eq!(running.0.wait().unwrap().code(), Some(130));
    assert!(
        project
            .read("a.xml")
            .contains(r#"<error message="it ended early, with 2"#)
    );
}

#[test]
fn a_shard_does_not_replace_another_shards_results() {
    let project = project(&["a", "b"]);
    project.scenario("a", "- { wait-serial: never, timeout: 0s }");
    for (flag, file) in [
        ("--report out", "out/data/index.js"),
        ("--junit a.xml", "a.xml"),
    ] {
        let run = |more: &str| project.shakedown(&format!("run {flag} {more}"));
        run("--shard 1/2").exits(FAILED);
        run("--shard 1/2").exits(FAILED);
        let first = project.read(file);
        run("--shard 2/2")
            .exits(BAD_INPUT)
            .says("has the results of the shard 1/2");
        run("--shard 2/2 --no-such-flag").exits(BAD_INPUT);
        assert_eq!(project.read(file), first);
        run("--filter b.yaml").exits(PASSED);
    }
    for (number, code) in [(1, FAILED), (2, PASSED)] {
        let arguments = format!("run --shard {number}/2 --pcap air.pcap --video air.gif");
        project.shakedown(&arguments).exits(code);
    }
    assert_eq!(
        project.list("air/scenarios"),
        ["a.gif", "a.pcap", "b.gif", "b.pcap"]
    );
}

#[test]
fn junit_is_well_formed_whatever_a_failure_quotes() {
    let project = Project::bare("faults");
    let steps = "name: \"\\uFFFF\"\nsteps: [{ wait-serial: \"\\uFFFE]]>\", timeout: 0s }]";
    project.scenario("test", steps);
    project
        .shakedown("run --junit a.xml")
        .exits(FAILED)
        .says("\u{ffff}");
    roxmltree::Document::parse(&project.read("a.xml")).unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_that_standard_output_cannot_take_is_exit_3_unless_its_reader_has_left() {
    use crate::support::Ran;

    let project = Project::bare("faults");
    project.scenario("a", "- delay: 1ms");
    project.shakedown("run --report one").exits(PASSED);
    for arguments in [
        "run --format json",
        "run",
        "explore --runs 1 --format json",
        "check",
        "report merge one",
        "review",
        "schema",
        "completions bash",
        "--help",
    ] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let ran = Ran::of(project.command(arguments).stdout(full), "");
        ran.exits(ENVIRONMENT)
            .says("cannot write to standard output: no space");
        let (_, closed) = std::io::pipe().unwrap();
        Ran::of(project.command(arguments).stdout(closed), "").exits(PASSED);
    }
    project.write("log", "mine");
    let log = fs::File::options().append(true).open(project.path("log"));
    let mut run =
        project.command("run --junit /dev/stdout --coverage /dev/null --profile /dev/null");
    Ran::of(run.stdout(log.unwrap()), "").exits(PASSED);
    assert!(project.read("log").starts_with("mine") && project.read("log").contains("<testsuites"));
}

#[test]
fn screenshots_logs_and_dumps_replace_no_file_of_the_users() {
    let project = Project::tally();
    project.write("notes.txt", "mine");
    project.scenario(
        "test",
        "- take-screenshot: { part-id: lcd, save-to: ../notes.txt }",
    );
    for command in [
        "run",
        "screenshot --out notes.txt",
        "wokwi --timeout 1 --serial-log-file notes.txt",
        "wokwi --timeout 1 --vcd-file notes.txt",
        "wokwi --timeout 1 --screenshot-part lcd --screenshot-time 1 --screenshot-file notes.txt",
    ] {
        let ran = project
            .shakedown(command)
            .says("notes.txt: it exists, and is not");
        assert_ne!(ran.code, Some(PASSED));
        assert_eq!(project.read("notes.txt"), "mine");
    }
}
