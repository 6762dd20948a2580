//! A run is a function of its inputs.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::support::{PASSED, Project, firmware};

const SCENARIO: &str = "
    boards: { counter: , left: { firmware: ../fetch.elf }, right: { firmware: ../fetch.elf } }
    steps:
      - wait-text: 'Count: 0'
      - delay: 50ms
      - press: button x2
      - snapshot-screen: two
      - power: cut
      - { wait-serial: fetched, board: left }
      - { wait-serial: fetched, board: right }
      - snapshot-db: visits";

/// Each scenario's events, with their virtual times and without the wall's.
pub fn events(project: &Project, arguments: &str) -> Vec<Vec<Json>> {
    let ran = project.shakedown(&format!("run --format json {arguments}"));
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for mut event in ran.exits(PASSED).all_events() {
        event.get_mut("wall_ms").map(Json::take);
        if event["event"] != "snapshot-updated" && event["file"].is_string() {
            let file = event["file"].to_string();
            by_file.entry(file).or_default().push(event);
        }
    }
    by_file.into_values().collect()
}

#[test]
fn console_pixels_rows_and_time_repeat_with_any_number_of_jobs() {
    let project = Project::tally().with_server();
    std::fs::copy(firmware("fetch"), project.path("fetch.elf")).unwrap();
    project.scenario("a", SCENARIO);
    project.scenario("b", SCENARIO);

    // The first run's pixels and rows, which hold virtual times, are the snapshots of the second.
    let first = events(&project, "--jobs 1 --update");
    assert!(first[0].iter().any(|event| event["event"] == "request"));
    assert_eq!(events(&project, "--jobs 2"), first);
}
