use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::services::server::ServerConfig;

const HEAD: &str = "[wokwi]\nversion = 1\nfirmware = 'a.elf'\n";
const VALUES: [&str; 14] = [
    "1",
    "-1",
    "70000",
    "1.5",
    "true",
    "''",
    "'5s'",
    "'/a'",
    "'a.b'",
    "[]",
    "['{port}']",
    "[[1]]",
    "{ a = 1 }",
    "'",
];

fn load(text: &str) -> Result<Project> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(FILE_NAME), text).unwrap();
    Project::load(folder.path(), &mut Findings::default())
}

#[test]
fn wokwis_other_keys_are_ignored_and_either_slash_separates() {
    let text = "[wokwi]\r\nversion = 1\r\nfirmware = 'build\\a.elf'\r\nscenario = 'a.yaml'\r\n\
                [[wokwi.serial]]\r\nbaud = 9600\r\n[wifi]";
    let project = load(text).unwrap();
    assert_eq!(project.firmware.path, project.folder.join("build/a.elf"));
}

#[test]
fn the_hosts_ports_are_read_and_a_wrong_one_is_refused() {
    let ports = "gdbServerPort = 3333\nrfc2217ServerPort = 0\n\
                 [[net.forward]]\nfrom = 'localhost:8180'\nto = 'target:80'";
    let forward = ports::Forward {
        host: "localhost".to_owned(),
        port: 8180,
        target_port: 80,
    };
    let expected = Ports {
        gdb: Some(3333),
        rfc2217: None,
        forwards: vec![forward],
    };
    assert_eq!(load(&format!("{HEAD}{ports}")).unwrap().ports, expected);
    for (right, wrong, line) in [("3333", "70000", 4), (":8180", "", 7), (":80", ":0", 8)] {
        let refusal = load(&format!("{HEAD}{}", ports.replace(right, wrong))).err();
        assert_eq!(refusal.unwrap().span().unwrap().line(), line);
    }
}

#[test]
fn a_server_must_be_told_its_port() {
    let refusal = load(&format!("{HEAD}[shakedown.server]\ncommand = ['serve']")).err();
    assert_eq!(
        refusal.unwrap().message(),
        "the server is not told its port"
    );
}

fn names() -> Vec<&'static str> {
    let crate::input::schema::Shape::Keys(of_server) = ServerConfig::SHAPE else {
        panic!("the server has a table");
    };
    let own = keys::FIELDS.iter().map(|field| field.0);
    (own.chain(of_server.iter().copied()).map(|key| key.name())).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_value_is_taken_or_refused_at_its_line(
        key in select(names()),
        value in select(&VALUES[..]),
    ) {
        let table = match key {
            "command" => "\n[shakedown.server]",
            _ if keys::FIELDS.iter().any(|field| field.0.name() == key) => "\n[shakedown]",
            _ => "[shakedown.server]\ncommand = ['{port}']",
        };
        if let Err(error) = load(&format!("{HEAD}{table}\n{key} = {value}\n")) {
            prop_assert_eq!(error.span().map(|span| span.line()), Some(6), "{}", error.message());
        }
    }
}
