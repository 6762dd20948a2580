//! Files and values that go into a board's flash and onto its card, and are read back.

use std::fs;
use std::process::Command;

use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran, repository};

const TABLE: &str = "\
nvs,     data, nvs,      0x9000,   0x6000
app,     app,  factory,  0x10000,  1M
storage, data, littlefs, 0x200000, 256K
blob,    0x40, 0x01,     0x240000, 4K
";
const STORAGE: std::ops::Range<usize> = 0x20_0000..0x24_0000;
const NVS: std::ops::Range<usize> = 0x9000..0xf000;
const FACTORY: &str = "\
# Made at the factory.
key,type,encoding,value
device,namespace,,
serial,data,string,\"A7, blue\"
offset,data,i16,-12
mask,data,u64,18446744073709551615
mac,data,hex2bin,240ac4
cert,file,binary,data/www/index.html
wifi_password,data,string,sesame-4711
";
const CONFIG: &str = r#"{ "volume": 7, "token": "sesame-0815" }"#;

/// `subtype` is that of the partition `storage`.
fn project(subtype: &str, keys: &str) -> Project {
    let project = Project::bare("hello").configured(&format!("[shakedown]\n{keys}"));
    project.write("espflash.toml", "idf.partition_table = 'partitions.csv'");
    project.write("partitions.csv", TABLE.replace("littlefs", subtype));
    project.write("factory.csv", FACTORY);
    project.write("data/config.json", CONFIG);
    project.write("data/www/index.html", "<p>version 12</p>\n".repeat(500));
    project.write("data/__pycache__/a.pyc", "");
    project
}

fn full() -> Project {
    project("littlefs", "files = 'data'\npartitions.nvs = 'factory.csv'")
}

fn saved_flash(project: &Project) -> Vec<u8> {
    let file = project.read("wokwi.toml").parse::<toml::Table>().unwrap();
    let mut boot = project.command("boot --project . --timeout 300 --save-flash flash.bin");
    Ran::of(boot.arg(file["wokwi"]["firmware"].as_str().unwrap()), "").exits(PASSED);
    fs::read(project.path("flash.bin")).unwrap()
}

const CHECKS: &str = r"
- delay: 200ms
- expect-file: { path: /config.json, json: { volume: 7 }, save: { volume: /volume } }
- expect-file: { path: www/index.html, regex: 'version (\d+)', save: version }
- expect-value: ${version} - ${volume} == 5
- expect-no-file: __pycache__/a.pyc
";

#[test]
fn a_folder_goes_into_the_file_system_that_the_table_names() {
    for (subtype, mark) in [
        ("littlefs", "littlefs"),
        ("spiffs", "/www/index.html"),
        ("fat", "FAT12"),
    ] {
        let project = project(subtype, "files = 'data'");
        project.run(CHECKS).exits(PASSED);
        let storage = saved_flash(&project)[STORAGE].to_vec();
        assert!(
            memchr::memmem::find(&storage, mark.as_bytes()).is_some(),
            "{subtype}"
        );
    }
}

#[test]
fn a_saved_flash_boots_again_and_takes_more_files() {
    let project = full();
    saved_flash(&project);
    project.write("more.txt", "new");
    let board = "boards: { a: { firmware: ../flash.bin, files: { etc/more: ../more.txt } } }";
    let more = "- expect-file: { path: etc/more, text: new }\n- expect-nvs: device/serial";
    project
        .run(&format!("{board}\nsteps:{CHECKS}{more}"))
        .exits(PASSED);
    let ran = project.shakedown("boot flash.bin --timeout 1 --save-flash factory.csv");
    ran.exits(BAD_INPUT).says("it exists, and is not a flash");
}

#[test]
fn boards_and_scenarios_that_begin_alike_each_have_their_own_files() {
    let project = full();
    for volume in [1, 2] {
        project.write(
            &format!("{volume}/config.json"),
            format!("{{ \"volume\": {volume} }}"),
        );
        let check = |board, volume| {
            format!(
                "- {{ board: {board}, expect-file: {{ path: config.json, json: {{ volume: {volume} }} }} }}\n"
            )
        };
        let steps = format!(
            "- {{ board: a, delay: 1s }}\n{}{}",
            check("a", volume),
            check("b", 7)
        );
        project.scenario(
            &format!("v{volume}"),
            &format!("boards: {{ a: {{ files: ../{volume} }}, b: }}\nsteps:\n{steps}"),
        );
    }
    project.shakedown("run").exits(PASSED).says("2 passed");
}

#[test]
fn nvs_has_the_values_of_the_csv_file_however_that_was_saved() {
    let project = full();
    let steps = "
        - delay: 200ms
        - expect-nvs: { key: device/serial, value: 'A7, blue' }
        - expect-nvs: { key: device/offset, save: offset }
        - expect-value: ${offset} == -12
        - expect-nvs: { key: device/mask, value: 18446744073709551615 }
        - expect-nvs: { key: device/mask, value: 0xffffffffffffffff }
        - expect-nvs: { key: device/mac, value: [0x24, 0x0a, 0xc4] }
        - expect-no-nvs: other/serial";
    project.run(steps).exits(PASSED);
    let clean = saved_flash(&project);
    project.write(
        "factory.csv",
        format!("\u{feff}{}\r\n,,,", FACTORY.replace('\n', "\r\n")),
    );
    assert!(saved_flash(&project) == clean);
}

#[test]
fn a_check_that_fails_shows_what_is_there_but_no_credential() {
    let project = full();
    let steps = [
        "expect-file: config.jsn",
        "expect-file: www",
        "expect-file: { path: config.json, json: { volume: 8 } }",
        "expect-file: { path: www/index.html, text: version 1 }",
        "expect-file: { path: www/index.html, json: { a: 1 } }",
        "expect-file: { path: config.json, save: { a: /a } }",
        "expect-file: { path: config.json, in: blob }",
        "expect-no-file: www",
        "expect-no-file: /littlefs/config.json",
        "expect-nvs: device/seral",
        "expect-nvs: { key: device/offset, value: '-12' }",
        "expect-nvs: { key: device/wifi_password, value: other }",
        "expect-nvs: { key: device/serial, in: storage }",
        "expect-no-nvs: device/mac",
    ];
    insta::assert_snapshot!(project.messages_of("- delay: 200ms\n", &steps));
    let ran = project.run("- expect-file: { path: config.json, text: loud }");
    (ran.exits(FAILED)).says(r#""volume": 7, "token": "[redacted]""#);
}

#[test]
fn nothing_is_absent_from_a_partition_that_cannot_be_read() {
    let project = project(
        "littlefs",
        "partitions = { nvs = 'noise', storage = 'noise' }",
    );
    project.write("noise", "encrypted".repeat(99));
    let messages = project.messages_of(
        "- delay: 200ms\n",
        &["expect-no-file: a", "expect-no-nvs: a/b"],
    );
    assert!(
        messages.contains("`storage` has no file system that can be read"),
        "{messages}"
    );
    assert!(messages.contains("`nvs` cannot be read"), "{messages}");
}

#[test]
fn what_does_not_fit_or_is_written_wrongly_is_refused() {
    for (keys, message) in [
        (
            "files = 'large'",
            "it needs 300000 bytes, and there are 262144",
        ),
        (
            "files = 'tight'",
            "it needs 274432 bytes, and there are 262144",
        ),
        (
            "partitions.blob = 'large'",
            "`blob`: it needs 300000 bytes, and there are 4096",
        ),
        (
            "partitions.blob = 'data'",
            "give its `path` and its `format`",
        ),
        (
            "partitions.storage = 'factory.csv'",
            "`storage` is no NVS partition",
        ),
        (
            "partitions.strage = 'data'",
            "it has `nvs`, `app`, `storage`, `blob`",
        ),
        (
            "partitions.nvs = 'wrong.csv'",
            "wrong.csv:5: the number does not fit its type",
        ),
        ("files = 'dta'", "cannot read dta"),
        ("files.'../up' = 'data'", "expected a path on the device"),
    ] {
        let project = project("littlefs", keys);
        project.write("large", vec![1; 300_000]);
        project.write("tight", vec![1; 262_000]);
        project.write("wrong.csv", FACTORY.replace("i16", "u16"));
        project.scenario("test", "- delay: 1s");
        for command in ["run", "check"] {
            (project.shakedown(command).exits(BAD_INPUT))
                .says(message)
                .says("wokwi.toml:");
        }
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_for_ever() {
    let project = project("littlefs", "files = 'data'");
    project.write("shared/lib.py", "pass");
    std::os::unix::fs::symlink("../shared", project.path("data/lib")).unwrap();
    project.run("- expect-file: lib/lib.py").exits(PASSED);
    std::os::unix::fs::symlink("../data", project.path("shared/back")).unwrap();
    project
        .run("- expect-file: lib/lib.py")
        .exits(BAD_INPUT)
        .says("data/lib/back/lib/back");
}

fn with_card(tables: &str) -> Project {
    let project = Project::bare("hello").configured(tables);
    let card = r#""parts": [{ "type": "wokwi-microsd-card", "id": "sd" }, "#;
    project.replace("diagram.json", r#""parts": ["#, card);
    project.write("sdcard/Usual name.txt", "usual");
    project.write("music/large.wav", vec![7; 9 << 20]);
    project
}

#[test]
fn the_card_has_wokwis_usual_folder_or_the_one_that_is_named() {
    with_card("")
        .run("- expect-file: { path: usual NAME.txt, text: usual }")
        .exits(PASSED);
    let named = "[[sdcard]]\npart = 'sd'\nfolder = 'music'\n";
    let steps = "- delay: 1ms\n- expect-file: { path: large.wav, in: sd }\n- expect-no-file: Usual name.txt";
    with_card(&format!("{named}size = '1G'"))
        .run(steps)
        .exits(PASSED);
    (with_card(named).run(steps).exits(BAD_INPUT))
        .says("it needs 9437184 bytes, and there are 8388608");
    let own = "boards: { a: { sdcard: ../sdcard } }\nsteps: [expect-file: Usual name.txt]";
    with_card(named).run(own).exits(PASSED);
}

fn tool(project: &Project, line: &str) -> Ran {
    let words = Vec::from_iter(line.split(' '));
    let mut command = Command::new(words[0]);
    let output = command
        .args(&words[1..])
        .current_dir(project.path(""))
        .output();
    Ran::from(output.expect("it is installed")).exits(PASSED)
}

#[test]
#[ignore = "needs littlefs-python, esp-idf-nvs-partition-gen, mtools and dosfstools"]
fn outside_tools_read_our_images_and_we_read_theirs() {
    let project = full();
    for number in 0..150 {
        project.write(
            &format!("data/many/{number}"),
            number.to_string().repeat(number % 60),
        );
    }
    project.write(
        "partitions.csv",
        TABLE.replace("256K", "1M").replace("0x240000", "0x300000"),
    );
    let flash = saved_flash(&project);
    project.write("ours.lfs", &flash[STORAGE.start..0x30_0000]);
    fs::remove_dir_all(project.path("data/__pycache__")).unwrap();
    tool(
        &project,
        "littlefs-python extract --block-size 4096 ours.lfs out",
    );
    tool(&project, "diff -r data out");

    // The generator writes in the file's order, and we in that of the alphabet.
    let mut rows = Vec::from_iter(FACTORY.lines());
    rows[3..].sort_unstable();
    project.write("sorted.csv", rows.join("\n") + "\n");
    tool(
        &project,
        "python3 -m esp_idf_nvs_partition_gen generate sorted.csv theirs.bin 0x6000",
    );
    assert!(fs::read(project.path("theirs.bin")).unwrap() == flash[NVS]);

    tool(
        &project,
        "littlefs-python create --block-size 4096 --fs-size 1mb data theirs.lfs",
    );
    tool(&project, "mkfs.fat -C theirs.fat 1024");
    tool(
        &project,
        "mcopy -s -i theirs.fat data/config.json data/www data/many ::",
    );
    let last = "- expect-file: { path: many/149, regex: '^(149){29}$' }";
    for image in ["theirs.lfs", "theirs.fat"] {
        let board = format!("{{ firmware: ../flash.bin, partitions: {{ storage: ../{image} }} }}");
        project
            .run(&format!("boards: {{ a: {board} }}\nsteps:{CHECKS}{last}"))
            .exits(PASSED);
    }

    project.replace(
        "wokwi.toml",
        "files = 'data'",
        "partitions.storage = { path = 'data', format = 'raw-fat' }",
    );
    project.write("ours.fat", &saved_flash(&project)[STORAGE.start..0x30_0000]);
    tool(&project, "fsck.fat -n ours.fat");
    tool(&project, "mcopy -s -i ours.fat :: from-fat");
    tool(&project, "diff -r data from-fat");
}

/// Its image has MicroPython's mark, and no partition for files.
fn like_micropython() -> Project {
    let mut flash = saved_flash(&project("nvs", ""));
    flash[0x10_f000..][..19].copy_from_slice(b"MicroPython v1.27.0");
    let project = Project::empty();
    project.write("micropython.bin", flash);
    project.write("main.py", "import lamp");
    project.write("lib/lamp.py", "pass");
    project
}

#[test]
fn init_knows_micropython_whose_files_follow_the_last_partition() {
    let project = like_micropython();
    project
        .shakedown("init")
        .exits(PASSED)
        .says("a MicroPython project");
    let steps = "- delay: 1ms\n- expect-file: main.py\n- expect-file: lib/lamp.py\n- expect-no-file: wokwi.toml";
    project.run(steps).exits(PASSED);
    assert_eq!(&saved_flash(&project)[0x24_1008..][..8], b"littlefs");
}

#[cfg(unix)]
#[test]
fn a_unit_gets_the_files_in_place_of_its_own_only_if_that_is_asked_for() {
    let project = like_micropython();
    project.shakedown("init").exits(PASSED);
    let old = saved_flash(&project);
    let unit = crate::units::stand_in::StandIn::with_flash(&project, &old, "");
    project.write("main.py", "import lamp # new");
    fs::remove_file(project.path("flash.bin")).unwrap();
    let new = saved_flash(&project);
    let flash = |flags| project.shakedown(&format!("flash --port {}{flags}", unit.pty));
    flash("").exits(PASSED).says("keeps its own `vfs`");
    flash(" --erase-parts vfs").exits(PASSED);
    assert!(new != old && unit.holds(&new));
}

#[test]
fn init_says_where_a_micropython_project_gets_its_image() {
    let project = Project::empty();
    let main = repository().join("examples/micropython/src/main.py");
    project.write("src/main.py", fs::read(main).unwrap());
    (project.shakedown("init").exits(BAD_INPUT)).says("has MicroPython code, but no image");
}
