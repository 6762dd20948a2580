//! The real pytest-embedded, and Wokwi's own Python client.

use std::process::{Command, Stdio};

use super::*;
use crate::support::{PASSED, Ran, repository};

#[test]
#[ignore = "needs Python with pytest-embedded-idf, pytest-embedded-wokwi and wokwi-client"]
fn pytest_embedded_and_wokwis_client_work_unchanged() {
    // As ESP-IDF leaves a project that it has built.
    let project = Project::empty();
    let files = sections("echo").map(|(offset, bytes)| {
        project.write(&format!("echo/build/{offset:x}.bin"), bytes);
        (format!("{offset:#x}"), format!("{offset:x}.bin"))
    });
    let list =
        json!({ "flash_files": Json::from_iter(files), "flash_settings": { "flash_size": "4MB" } });
    project.write("echo/build/flasher_args.json", list.to_string());
    project.write(
        "echo/build/config/sdkconfig.json",
        r#"{ "IDF_TARGET": "esp32c3" }"#,
    );
    project.write(
        "echo/build/echo.elf",
        std::fs::read(firmware("echo")).unwrap(),
    );

    project.write("tally.elf", std::fs::read(firmware("tally")).unwrap());
    project.write("diagram.json", Project::tally().read("diagram.json"));
    let more = r#""parts": [{ "type": "wokwi-logic-analyzer", "id": "logic" },
        { "type": "wokwi-microsd-card", "id": "sd" }, { "type": "board-ili9341-cap-touch", "id": "pad" }, "#;
    project.replace("diagram.json", r#""parts": ["#, more);
    let wire = r#""connections": [["esp:7", "logic:D0"], "#;
    project.replace("diagram.json", r#""connections": ["#, wire);
    project.write("card/notes/today.txt", "rain");

    let server = Server::start();
    let mut pytest = Command::new("python3");
    pytest.args("-B -m pytest -p no:cacheprovider --embedded-services idf,wokwi".split(' '));
    pytest.arg("--root-logdir").arg(project.temporary());
    pytest.arg(repository().join("harness/tests/cli/serve/test_clients.py"));
    pytest.env("WOKWI_CLI_SERVER", format!("ws://{}", server.address));
    pytest.env("WOKWI_CLI_TOKEN", "any");
    (pytest.current_dir(project.path(".")).stdout(Stdio::piped())).stderr(Stdio::piped());
    Ran::of(&mut pytest, "").exits(PASSED).says(" 5 passed");
}
