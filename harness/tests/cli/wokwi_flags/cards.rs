//! What the cards start with, and what is written to the host afterwards.

use std::fs;

use shakedown_storage::{BLOCK, Disk, Files};

use super::{TIMED_OUT, compile};
use crate::support::{FAILED, PASSED, Project, Ran};

const DIAGRAM: &str = r#"{
    "parts": [
        { "type": "board-esp32-c3-devkitm-1", "id": "esp" },
        { "type": "wokwi-microsd-card", "id": "sd" }
    ],
    "connections": [["sd:SCK", "esp:4"], ["sd:DI", "esp:5"], ["sd:CS", "esp:6"]]
}"#;
const BEFORE: &[(&str, &str)] = &[
    ("kept.txt", "kept"),
    ("log.txt", "old"),
    ("old/gone.txt", "gone"),
];
const AFTER: &[(&str, &str)] = &[
    ("kept.txt", "kept"),
    ("log.txt", "new"),
    ("new/A long name.txt", "made"),
];

fn disk(files: &[(&str, &str)]) -> Disk {
    let files = files
        .iter()
        .map(|&(path, text)| (path.into(), Some(text.into())));
    Disk::formatted(&Files::from_iter(files), Disk::USUAL_SIZE).unwrap()
}

fn image(disk: &Disk) -> Vec<u8> {
    let blocks = Vec::from_iter((0..disk.blocks()).map(|number| *disk.read(number)));
    blocks.into_flattened()
}

/// With `BEFORE` in its folder `sdcard`.
fn with_card() -> Project {
    let project = Project::bare("echo");
    project.write("diagram.json", DIAGRAM);
    for (path, text) in BEFORE {
        project.write(&format!("sdcard/{path}"), text);
    }
    project
}

/// The same, with a firmware that turns that card into this image.
fn writing(after: &[u8]) -> Project {
    let (project, before) = (with_card(), disk(BEFORE));
    let blocks = (0..).zip(after.chunks(BLOCK));
    let changed = Vec::from_iter(blocks.filter(|(number, it)| before.read(*number) != it));
    compile(&project, &changed, "");
    project
}

fn briefly(project: &Project, flags: &str) -> Ran {
    project.shakedown(&format!("wokwi --timeout 1 --timeout-exit-code 0 {flags}"))
}

fn saving(project: &Project, flags: &str) -> Ran {
    project.shakedown(&format!("wokwi --expect-text saved {flags}"))
}

#[track_caller]
fn assert_has(project: &Project, folder: &str, files: &[(&str, &str)]) {
    for (path, text) in files {
        assert_eq!(project.read(&format!("{folder}/{path}")), *text);
    }
}

#[test]
fn a_flag_comes_before_the_table_and_that_before_the_usual_folder() {
    let names = |project: &Project, flags: &str| {
        briefly(project, &format!("--sdcard-out out {flags}")).exits(PASSED);
        project.list("out").join(" ")
    };
    let project = with_card();
    project.write("table/table.txt", "");
    project.write("a=b/flag.txt", "");
    assert_eq!(names(&project, ""), "kept.txt log.txt old");
    assert_has(&project, "out", BEFORE);
    let project = project.configured("[[sdcard]]\nfolder = 'table'");
    assert_eq!(names(&project, "--sdcard= --sdcard-size="), "table.txt");
    assert_eq!(names(&project, "--sdcard a=b"), "flag.txt");
    assert_eq!(names(&project, "--no-sdcard --sdcard sd=a=b"), "flag.txt");
    assert_eq!(names(&project, "--sdcard a=b --no-sdcard"), "");

    fs::remove_file(project.path("wokwi.toml")).unwrap();
    fs::copy(crate::support::firmware("echo"), project.path("elf")).unwrap();
    assert_eq!(names(&project, "--elf elf"), "kept.txt log.txt old");
}

#[test]
fn each_card_has_its_own_source_and_output_and_an_image_has_the_cards_size() {
    let project = with_card();
    let second = r#""sd" }, { "type": "wokwi-microsd-card", "id": "two" }"#;
    project.replace("diagram.json", r#""sd" }"#, second);
    briefly(&project, "").exits(FAILED).says("several SD cards");
    let flags = "--sdcard two=sdcard --sdcard-out two=two.IMG --sdcard-out sd=one.img";
    for size in [2, 3] {
        let ran = project.shakedown(&format!("wokwi --timeout 1 {flags} --sdcard-size {size}M"));
        ran.exits(TIMED_OUT).says("\"two\" written to two.IMG");
        let one = fs::read(project.path("one.img")).unwrap();
        assert_eq!(one.len(), size << 20);
        assert_eq!(Disk::from_image(&one, 0).files(), Ok(Files::new()));
    }
    briefly(&project, "--sdcard sd=two.IMG --sdcard-out sd=out").exits(PASSED);
    assert_has(&project, "out", BEFORE);
}

#[test]
fn an_output_replaces_nothing_of_the_users() {
    let project = with_card();
    project.write("mine/notes.txt", "mine");
    project.write("mine.img", "mine");
    briefly(&project, "--sdcard-out out").exits(PASSED);
    project.write("out/log.txt", "edited");
    for (flags, message) in [
        ("--sdcard-out mine", "it exists"),
        ("--sdcard-out mine.img", "it exists"),
        ("--sdcard-out out", "is not as --sdcard-out left it"),
        ("--sdcard-out .", "overlaps"),
        ("--sdcard-out sdcard/old", "overlaps"),
        ("--sdcard-out a --vcd-file a/b", "would both write"),
        ("--sdcard-out a.img --sdcard-size 1G", "limit of 256 MB"),
        ("--sdcard-out sb=a", "no SD card `sb`"),
        ("--sdcard mine --sdcard sd=out", "names the card `sd` twice"),
        ("--sdcard none", "cannot read none"),
        ("--sdcard-size 1T", "a size from 512K to 32G"),
        ("--no-sdcard --sdcard-writeback", "no folder or image"),
        ("--sdcard mine.img --sdcard-out a", "no FAT file system"),
    ] {
        briefly(&project, flags).exits(FAILED).says(message);
    }
    let own = [("mine/notes.txt", "mine"), ("mine.img", "mine")];
    assert_has(&project, ".", &own);
    assert_has(&project, "out", &[("log.txt", "edited"), BEFORE[2]]);
    assert_has(&project, "sdcard", BEFORE);
    let no_card = briefly(&Project::bare("echo"), "--sdcard-out a");
    no_card.exits(FAILED).says("the diagram has no SD card");
}

#[test]
fn a_name_that_could_leave_the_folder_is_refused() {
    let wide = |name: &str| Vec::from_iter(name.encode_utf16().flat_map(u16::to_le_bytes));
    for name in [
        "../ab", "..\\ab", "/a/ab", "c:abc", ".. . ", "ab/cd", ".GIT\0",
    ] {
        // The first five characters of a long name lie together.
        let mut card = image(&disk(&[("a.txt", ""), ("qqqqq", "escaped")]));
        let at = memchr::memmem::find(&card, &wide("qqqqq")).unwrap();
        card[at..at + 10].copy_from_slice(&wide(name));
        let project = with_card();
        project.write("card.img", card);
        let ran = briefly(&project, "--sdcard card.img --sdcard-out in/out").exits(FAILED);
        ran.says(if name == ".GIT\0" {
            "never written"
        } else {
            "no safe name"
        });
        assert_eq!(project.list("in"), [""; 0], "{name}");
    }
}

#[test]
#[ignore = "needs gcc-riscv64-unknown-elf"]
fn write_back_makes_the_firmwares_changes_and_no_others() {
    let project = writing(&image(&disk(AFTER)));
    let others = [(".gitignore", "*.tmp"), (".git/HEAD", "main")];
    (others.iter()).for_each(|(path, text)| project.write(&format!("sdcard/{path}"), text));
    let written_at = || {
        fs::metadata(project.path("sdcard/kept.txt"))
            .unwrap()
            .modified()
    };
    let first = written_at().unwrap();
    saving(&project, "").exits(PASSED);
    saving(&project, "--sdcard-writeback --sdcard-out out").exits(PASSED);
    assert_has(&project, "out", AFTER);
    assert_has(&project, "sdcard", BEFORE);

    let ran = saving(&project, "--sdcard-writeback --fail-text saved").exits(FAILED);
    ran.says("written to sdcard (3 files, 1 deleted)");
    assert_has(&project, "sdcard", &[AFTER, &others].concat());
    let names = project.list("sdcard").join(" ");
    assert_eq!(names, ".git .gitignore kept.txt log.txt new");
    assert_eq!(written_at().unwrap(), first);
}

#[test]
#[ignore = "needs gcc-riscv64-unknown-elf"]
fn the_table_asks_for_write_back_of_an_image_but_only_of_this_command() {
    let (before, after) = (image(&disk(BEFORE)), image(&disk(AFTER)));
    let project = writing(&after).configured("[[sdcard]]\nimage = 'card'\nwriteback = true");
    project.write("card", &before);
    project.run("- wait-serial: saved").exits(PASSED);
    assert!(fs::read(project.path("card")).unwrap() == before);
    saving(&project, "").exits(PASSED);
    assert!(fs::read(project.path("card")).unwrap() == after);
}

#[cfg(unix)]
#[test]
#[ignore = "needs gcc-riscv64-unknown-elf"]
fn write_back_changes_nothing_if_it_would_lose_something() {
    let after = image(&disk(AFTER));
    let refused = |project: &Project, flags: &str, message| {
        let ran = saving(project, &format!("--sdcard-writeback {flags}"));
        ran.exits(FAILED).says(message);
        assert_has(project, "sdcard", &[BEFORE[0], BEFORE[2]]);
        assert_eq!(project.list("sdcard"), ["kept.txt", "log.txt", "old"]);
    };

    let edit = "[shakedown.commands]\nedit = ['sh', '-c', 'echo mine | tee sdcard/log.txt >a.img']";
    let edited = writing(&after).configured(edit);
    edited.scenario("edit", "- run: edit\n- wait-serial: saved");
    let flags = "--scenario scenarios/edit.yaml";
    refused(&edited, flags, "did not come from the card");
    edited.write("a.img", image(&disk(BEFORE)));
    refused(
        &edited,
        &format!("{flags} --sdcard a.img"),
        "has changed it",
    );
    assert_has(
        &edited,
        ".",
        &[("sdcard/log.txt", "mine\n"), ("a.img", "mine\n")],
    );

    let linked = writing(&after);
    fs::rename(linked.path("sdcard/old"), linked.path("elsewhere")).unwrap();
    std::os::unix::fs::symlink("../elsewhere", linked.path("sdcard/old")).unwrap();
    refused(&linked, "", "sdcard/old is a link");

    refused(&writing(&vec![0; after.len()]), "", "no FAT file system");
}
