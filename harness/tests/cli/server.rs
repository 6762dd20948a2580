//! The scenario's server and its database.

use insta::assert_snapshot;

use crate::support::{ENVIRONMENT, FAILED, PASSED, Project};

const JOIN: &str = "- http: { path: /users, json: { name: jan }, save: { token: /token } }\n";

fn project() -> Project {
    Project::bare("faults").with_server()
}

#[test]
fn requests_and_queries_pass() {
    let steps = r#"
        - http: { path: /users, json: { name: "o'jan &co" }, status: 201, save: { token: /token } }
        - http:
            path: /me
            headers: { Authorization: "${token}" }
            expect: { /pets/0: cat }
            save: { name: /name }
        - http: { path: /me, status: 401, expect: who are you }
        - delay: 25ms
        - http:
            method: put
            path: /echo?who=${name}
            expect: { line: "PUT /echo?who=o%27jan%20%26co", clock: 25, seed: "1" }
        - expect-sql:
            query: select name, money, null from users where name = '${name}'
            rows: [["${name}", 10.0, null]]
        - wait-sql: { query: "select count(*) from users where money = ?", params: [9], rows: [[0]] }"#;
    project().run(steps).exits(PASSED);
}

#[test]
fn each_request_and_query_can_fail() {
    let steps = [
        "http: /me",
        "http: { path: /health, status: 404 }",
        "http: { path: /health, expect: fine }",
        "http: { path: /me, headers: { Authorization: '${token}' }, expect: { name: ada } }",
        "http: { path: /health, save: { id: /id } }",
        "expect-sql: { query: select name from users, rows: [] }",
        "expect-sql: { query: select nome from users, rows: [[jan]] }",
        "expect-sql: { query: delete from users, rows: [] }",
        "{ wait-sql: { query: select * from rooms, rows: [] }, timeout: 20ms }",
        "snapshot-db: { name: one, tables: [user] }",
        "server: start",
    ];
    assert_snapshot!(project().messages_of(JOIN, &steps));
}

#[test]
fn wrong_rows_are_shown_beside_the_expected_ones() {
    let step = "- expect-sql: { query: 'select name, money from users', rows: [[jan, 13]] }";
    let ran = project().run(&format!("{JOIN}{step}"));
    assert_snapshot!(ran.exits(FAILED).text());
}

#[test]
fn each_scenario_has_a_database_of_its_own() {
    let project = project();
    let count = "- expect-sql: { query: select count(*) from users, rows: [[1]] }";
    for name in ["a", "b", "c", "d"] {
        project.scenario(name, &format!("{JOIN}{count}"));
    }
    let ran = project.shakedown("run --jobs 2").exits(PASSED);
    ran.says("4 passed");
}

#[test]
fn a_restart_keeps_the_database_and_a_killed_server_answers_nothing() {
    let rest = "- server: restart
- http: { path: /me, headers: { Authorization: '${token}' } }
- server: kill
- http: /health";
    let ran = project().run(&format!("{JOIN}{rest}")).exits(FAILED);
    ran.says("GET /health: connection refused");
}

#[test]
fn a_server_that_dies_is_the_environments_failure() {
    let ran = project().run("- http: /exit").exits(ENVIRONMENT);
    ran.says("the server ended by itself").says("asked to exit");
}

#[test]
fn a_silent_server_is_the_environments_failure() {
    let project = project().configured("reply-timeout = '200ms'");
    let ran = project.run("- http: /silence").exits(ENVIRONMENT);
    ran.says("GET /silence: no reply within `reply-timeout`");
}

#[test]
fn a_program_that_is_not_there_is_named() {
    let table = "[shakedown.server]\ncommand = ['build/nothing', '{port}']";
    let ran = Project::bare("faults").configured(table).run("- delay: 1s");
    assert_snapshot!(ran.exits(ENVIRONMENT).text());
}

#[test]
#[cfg(unix)]
fn a_server_that_fails_to_start_shows_its_output_and_ends_the_run() {
    let table = "[shakedown.server]\ncommand = ['sh', 'serve', 'port={port}']";
    let project = Project::bare("faults").configured(table);
    project.write("serve", "echo starting; echo no licence >&2; exit 4");
    project.scenario("first", "- delay: 1s");
    project.scenario("second", "- delay: 1s");
    assert_snapshot!(project.shakedown("run --jobs 1").exits(ENVIRONMENT).text());
}

#[test]
#[cfg(unix)]
fn a_failing_build_or_setup_shows_its_output() {
    let failing = "['sh', '-c', 'echo out of $0; exit 1', 'ink']";
    let setup = project().configured(&format!("setup = {failing}"));
    let ran = setup.run("- delay: 1ms").exits(ENVIRONMENT);
    ran.says("the server's setup failed").says("out of ink");

    let build = Project::bare("faults").configured(&format!("[shakedown]\nbuild = {failing}"));
    let ran = build.run("- delay: 1ms").exits(ENVIRONMENT);
    ran.says("the build failed").says("out of ink");
    build.shakedown("run --no-build").exits(PASSED);
}

#[test]
fn scenarios_that_share_a_database_take_turns() {
    let project = project();
    project.replace("wokwi.toml", "{dir}/app.db", "shared.db");
    for name in ["a", "b", "c"] {
        project.scenario(name, JOIN);
    }
    let events = (project
        .shakedown("run --jobs 3 --format json")
        .exits(PASSED))
    .all_events();
    let names = events.iter().filter_map(|event| event["event"].as_str());
    let names: Vec<_> = names
        .filter_map(|name| name.strip_prefix("scenario-"))
        .collect();
    assert_eq!(names, ["started", "finished"].repeat(3));
}
