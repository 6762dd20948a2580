//! Flows, loops and several boards.

use insta::assert_snapshot;

use crate::support::{FAILED, PASSED, Project, after_boot, firmware};

const COUNT: &str = "
    params: { to: , presses: 1 }
    steps:
      - press: button x${presses}
      - expect-text: 'Count: ${to}'";

fn project() -> Project {
    let project = Project::tally();
    project.scenario("flows/count", COUNT);
    project
}

#[test]
fn flows_and_loops_run_as_often_as_they_say() {
    let project = project();
    let steps = after_boot(
        "
        - use: flows/count.yaml
          with: [{ to: 1 }, { to: 3, presses: 2 }]
        - repeat: { times: 2, steps: [press: button] }
        - repeat:
            for: n
            in: [6, 7]
            steps: [{ use: flows/count.yaml, with: { to: '${n}' } }]
        - repeat: { until: { expect-text: 'Count: 9' }, max: 5, steps: [press: button] }
        - expect-text: 'Count: 9'",
    );
    project.scenario("test", &steps);
    project.shakedown("run").exits(PASSED).says("1 passed");
}

#[test]
fn a_failure_in_a_flow_shows_the_way_to_it() {
    let steps = "- repeat:\n    times: 2\n    steps: [{ use: flows/count.yaml, with: { to: 1 } }]";
    assert_snapshot!(project().run(&after_boot(steps)).exits(FAILED).text());
}

#[test]
fn a_loop_fails_at_its_bound() {
    let steps = "- repeat: { until: { expect-text: 'Count: 3' }, max: 2, steps: [press: button] }";
    let ran = project().run(&after_boot(steps)).exits(FAILED);
    ran.says(r#"after 2 rounds, the screen does not show "Count: 3""#);
}

#[test]
fn boards_share_a_clock_and_nothing_else() {
    let project = project();
    std::fs::copy(firmware("faults"), project.path("other.elf")).unwrap();
    let text = "
        boards: { jan: , ada: , odd: { firmware: ../other.elf } }
        steps:
          - wait-serial: 'Count: 0'
          - delay: 30ms
          - { use: flows/count.yaml, with: { to: 1 }, board: ada }
          - expect-text: 'Count: 0'
          - { wait-serial: 'faults: ready', board: odd, timeout: 0s }";
    project.run(text).exits(PASSED);
}
