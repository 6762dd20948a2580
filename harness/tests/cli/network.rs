//! Firmware that talks to the server over Wi-Fi.

use crate::support::{FAILED, PASSED, Project};

#[test]
fn the_board_feels_the_server_and_the_network_come_and_go() {
    let steps = r#"
        - wait-sql: { query: "select count(*) from visits where virtual_ms > 0", rows: [[1]] }
        - wait-serial: hello, board
        - server: kill
        - wait-serial: fetch failed to connect
        - server: start
        - wait-serial: hello, board
        - wifi: drop
        - wait-serial: lost the network
          timeout: 20s
        - wifi: restore
        - wait-serial: joined
        - wait-serial: hello, board
          timeout: 30s
        - expect-sql: { query: select count(*) from visits, rows: [[3]] }"#;
    let project = Project::bare("fetch").with_server();
    project.run(steps).exits(PASSED);
}

#[test]
fn a_connection_that_is_not_allowed_is_refused_and_named() {
    let project = Project::bare("fetch").with_server();
    let project = project.configured("guest-port = 9999");
    let ran = project.run("- { wait-serial: 'hello, board', timeout: 5s }");
    ran.exits(FAILED)
        .says("refused a connection to host.wokwi.internal:8080");
}
