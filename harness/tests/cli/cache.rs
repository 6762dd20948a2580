//! Scenarios that begin alike share that beginning, and nothing shows it but the wall clock.

use serde_json::Value as Json;

use crate::support::{FAILED, PASSED, Project, Ran, firmware};

const BOARDS: &str = "boards: { counter: , fetcher: { firmware: ../fetch.elf } }\nsteps:\n";
const OPENING: &str = "
- wait-text: 'Count: 0'
- http: { path: /echo, save: { line: /line } }
- repeat: { times: 2, steps: [{ delay: 50ms }, { press: button }] }
- { wait-serial: fetched, board: fetcher }
- server: restart
- delay: 100ms
";

fn events(ran: &Ran) -> Vec<Json> {
    let mut events = ran.all_events();
    events.retain(|event| event["event"] != "snapshot-updated");
    for event in &mut events {
        event.get_mut("wall_ms").map(Json::take);
    }
    events
}

fn run(project: &Project, flags: &str) -> Ran {
    project.shakedown(&format!(
        "run --jobs 1 --format json --fingerprint -v {flags}"
    ))
}

#[test]
fn events_pixels_rows_and_time_are_those_of_a_run_from_the_start() {
    let project = Project::tally().with_server();
    std::fs::copy(firmware("fetch"), project.path("fetch.elf")).unwrap();
    let ending = "- snapshot-screen: end\n- snapshot-db: end\n";
    let second_visit = "- { wait-serial: fetched, board: fetcher }\n";
    let variable = "- http: { path: /echo, expect: '${line}' }\n";
    for (name, text) in [
        ("a", format!("{BOARDS}{OPENING}- press: button\n{ending}")),
        // Its steps stand on other lines, and it needs the server's rows and a saved value.
        (
            "b",
            format!("\n{BOARDS}\n{OPENING}{second_visit}{variable}{ending}"),
        ),
        ("c", format!("{BOARDS}{OPENING}- expect-text: 'Count: 9'")),
        (
            "d",
            format!("{BOARDS}{}{ending}", OPENING.replace("2,", "3,")),
        ),
    ] {
        project.scenario(name, &text);
    }
    let plain = run(&project, "--no-cache --update").exits(FAILED);
    assert_eq!(plain.stderr, "");
    assert_eq!(plain.events("run-finished")[0]["passed"], 3);
    let cached = run(&project, "").says("3 scenarios went on from another's opening");
    assert_eq!(events(&cached), events(&plain));
}

#[test]
fn a_fingerprint_follows_what_the_screen_and_the_database_hold() {
    let project = Project::tally().with_server();
    let (counts, none) = ("- press: button\n- wait-text: 'Count: 1'", "- delay: 100ms");
    let user = |name| format!("- http: {{ path: /users, json: {{ name: {name} }} }}");
    let last_prints = |steps: &str, name| {
        let steps = format!("- wait-text: 'Count: 0'\n{steps}\n{}", user(name));
        project.scenario("only", &steps);
        let prints = run(&project, "").exits(PASSED).events("fingerprint");
        let text = |back: usize| prints[prints.len() - back]["text"].to_string();
        assert!(text(2).contains("the pixels of") && text(1).contains("rows"));
        (text(2), text(1))
    };
    let (pixels, rows) = last_prints(none, "jan");
    let (counted, renamed) = (last_prints(counts, "jan"), last_prints(none, "ada"));
    assert!(counted.0 != pixels && counted.1 == rows);
    assert!(renamed.0 == pixels && renamed.1 != rows);
}

#[test]
fn only_what_is_alike_in_every_way_is_shared() {
    let project = Project::tally();
    project.write("other.json", project.read("diagram.json"));
    std::fs::copy(firmware("tally"), project.path("other.elf")).unwrap();
    for (name, boards, first) in [
        ("a", "[one]", "delay: 10ms"),
        ("b", "[one]", "delay: 11ms"),
        ("c", "[one]", "{ delay: 10ms, timeout: 1s }"),
        ("d", "[one, two]", "delay: 10ms"),
        ("e", "[one, two]", "{ delay: 10ms, board: two }"),
        ("f", "{ one: { firmware: ../other.elf } }", "delay: 10ms"),
        ("g", "{ one: { diagram: ../other.json } }", "delay: 10ms"),
        ("h", "[renamed]", "{ delay: 10ms, name: alike }"),
    ] {
        let text = format!("boards: {boards}\nsteps:\n- {first}\n- delay: 1ms");
        project.scenario(name, &text);
    }
    let ran = run(&project, "").exits(PASSED);
    ran.says("note: 1 scenario went on");
}

#[test]
fn a_server_that_replies_otherwise_is_named_and_scenarios_run_from_the_start() {
    let project = Project::bare("faults").with_server();
    let steps = "
        - http: { path: /users, json: { name: jan }, save: { token: /token } }
        - delay: 10ms
        - http: { path: /me, headers: { Authorization: '${token}' } }";
    project.scenario("a", steps);
    project.scenario("b", steps);
    let ran = run(&project, "").exits(PASSED);
    assert!(!ran.stderr.contains("went on"));
    ran.says("a new server replied otherwise to `POST /users`");
}

#[test]
fn captures_and_profiles_hold_each_scenarios_whole_run() {
    let project = Project::bare("fetch");
    for name in ["a", "b"] {
        project.scenario(name, "- wait-serial: lease\n- delay: 1ms");
    }
    run(&project, "--pcap air").exits(PASSED);
    let capture = |name| std::fs::read(project.path(&format!("air/scenarios/{name}.pcap")));
    assert!(capture("b").unwrap().len() > 1000);
    assert_eq!(capture("a").unwrap(), capture("b").unwrap());
    run(&project, "--profile cached").exits(PASSED);
    run(&project, "--profile plain --no-cache").exits(PASSED);
    assert_eq!(project.read("cached"), project.read("plain"));
}

#[test]
fn the_longest_start_first_and_results_keep_their_order() {
    let project = Project::bare("faults");
    for (name, delay) in [("a", "1ms"), ("b", "2ms"), ("c", "300ms")] {
        project.scenario(name, &format!("- delay: {delay}"));
    }
    let starts_late = |name: &str| {
        let ran = project.shakedown("run --jobs 2 --format json");
        let file = format!("scenarios/{name}.yaml");
        let mut before = ran.all_events().into_iter();
        let mut before = before.by_ref().take_while(|event| event["file"] != *file);
        // Two start at once, and the third once one of them has finished.
        before.any(|event| event["event"] == "scenario-finished")
    };
    assert!(starts_late("a"), "by the guess, it is last");

    let memory = ".cache/shakedown/times.json";
    let mut times: Json = project.read(memory).parse().unwrap();
    let walls = times["wall_ms"].as_object_mut().unwrap();
    for (wall, millis) in walls.values_mut().zip([900, 100, 800]) {
        *wall = millis.into();
    }
    project.write(memory, times.to_string());
    assert!(starts_late("b"), "by what is remembered, it is last");

    project.write(memory, "not JSON");
    let text = project.shakedown("run --jobs 2").exits(PASSED).stdout;
    let places = ["a", "b", "c"].map(|name| text.find(&format!("{name}.yaml")).unwrap());
    assert!(places.is_sorted(), "{text}");
}
