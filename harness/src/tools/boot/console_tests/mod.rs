//! Runs the tests of frameworks that report on the console: Unity and Zephyr's ztest.

mod boards;
mod first_boot;
mod menu;
mod menu_case;
mod runner;
mod sign;
mod transcript;
mod unity;
mod ztest;

pub use runner::Runner;
use sign::Sign;

use super::case::{Case, Judged};
use super::results::Results;
use super::setup::Setup;
use crate::diagnostics::{Diagnostic, Exit, Outcome, Stop, counted};
use crate::tools::shared::Stdin;

enum Test {
    /// The firmware ran it unasked.
    Over(Judged),
    InMenu(menu::Item),
}

/// Whether a summary in this output tells of a failed test.
pub fn reports_failure(output: &[u8]) -> bool {
    let (output, mut ztest) = (String::from_utf8_lossy(output), ztest::Reader::default());
    let mut signs =
        (output.lines()).flat_map(|it| unity::read(it).into_iter().chain(ztest.read(it)));
    signs.any(|sign| match sign {
        Sign::Totals(totals) => totals.failures > 0,
        other => other == Sign::Finished(false),
    })
}

pub fn run(setup: Setup, runner: Runner, stdin: Stdin, results: &mut Results) -> Outcome<Exit> {
    let options = setup.options;
    let found = first_boot::watch(setup, runner, stdin)?;
    let is_in_menu = |case: &Case| found.menu.iter().any(|item| item.name == case.name);
    let over = found.over.into_iter().filter(|(case, _)| !is_in_menu(case));
    let mut tests = Vec::from_iter(over.map(|(case, judged)| (case, Test::Over(judged))));
    let cases = menu::cases(&found.menu);
    tests.extend(
        cases
            .into_iter()
            .zip(found.menu.into_iter().map(Test::InMenu)),
    );
    let all = tests.len();
    // After a breakdown, the tests that a flag names may be among those that never ran.
    let is_whole = found.breakdown.is_none() && all > 0;
    if is_whole {
        options.check_tags(&tests)?;
    }
    tests.retain(|(case, _)| options.wants(case));
    if options.list {
        return match found.breakdown.and_then(Judged::into_problem) {
            Some(problem) => Err(Stop::Failed(problem)),
            None => Ok(options.show_list(&tests)),
        };
    }
    if is_whole && tests.is_empty() {
        let all = counted(all, "test");
        let error = Diagnostic::new(format!("no test is selected, of the image's {all}"));
        return Err(error.help("--list shows their names").into());
    }
    results.run(&tests, |test| match test {
        Test::Over(judged) => Ok(judged.clone()),
        Test::InMenu(item) => menu_case::run(setup, item),
    })?;
    if let Some(breakdown) = &found.breakdown {
        results.fail_the_run(breakdown);
    }
    results.require_a_verdict(match all {
        0 => "the firmware has no tests",
        _ => "every test was ignored",
    });
    Ok(results.end(all - tests.len()))
}
