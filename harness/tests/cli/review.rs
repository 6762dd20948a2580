//! `review` in a terminal. `web/tests` has it in a browser.

use crate::snapshots::with_one_pixel_changed;
use crate::support::{BAD_INPUT, FAILED, PASSED, Project, Ran};

const FOLDER: &str = "scenarios/snapshots/test";

fn with_three_pending() -> Project {
    let project = Project::bare("faults").with_server();
    let steps = "- snapshot-db: a\n- snapshot-db: { name: b }\n- snapshot-db: c";
    project.run(steps).exits(FAILED);
    project
}

#[test]
fn an_answer_may_stand_for_all_the_rest() {
    let project = with_three_pending();
    let answer = |input| Ran::of(&mut project.command("review"), input).exits(PASSED);
    answer("q\na\n").says("0 snapshots accepted, 0 rejected, 3 still pending");
    answer("s\nall\n").says("2 snapshots accepted, 0 rejected, 1 still pending");
    assert_eq!(project.list(FOLDER), ["a.snap.new", "b.snap", "c.snap"]);
    answer("none\n").says("1 rejected");
    assert_eq!(project.list(FOLDER), ["b.snap", "c.snap"]);
}

#[test]
fn a_terminal_with_colours_shows_the_pixel_that_changed() {
    let project = with_one_pixel_changed();
    project.shakedown("run").exits(FAILED);
    let mut command = project.command("review");
    command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
    let shown = Ran::of(&mut command, "").exits(PASSED).stdout;
    assert_eq!(shown.matches(";2;248;0;0m").count(), 1, "{shown}");
}

#[test]
fn snapshots_of_a_step_or_a_scenario_that_is_gone_are_listed() {
    let project = with_three_pending();
    project.shakedown("review --accept").exits(PASSED);
    let unused = || project.shakedown("review --unused");
    assert_eq!(unused().exits(PASSED).stdout, "");

    project.replace("scenarios/test.yaml", "- snapshot-db: c", "");
    project.write("scenarios/old/snapshots/gone/start.png", "");
    project.write("scenarios/snapshots/of_insta.snap", "");
    let both = format!("scenarios/old/snapshots/gone/start.png\n{FOLDER}/c.snap\n");
    assert_eq!(unused().exits(PASSED).stdout, both);
    (project.shakedown("review").exits(PASSED)).says("2 snapshots that no scenario uses");

    project.replace("scenarios/test.yaml", "snapshot-db: a", "snapshot-bd: a");
    assert_eq!(unused().exits(BAD_INPUT).stdout, "");
    (project.shakedown("review").exits(PASSED)).says("1 snapshot that no scenario uses");
}
