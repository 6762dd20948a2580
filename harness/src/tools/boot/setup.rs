//! What all the boots of a run of tests share.

use std::time::Duration;

use super::libtest::TestOptions;
use super::{Launcher, Options};
use crate::project::Project;

/// embedded-test's own default.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// Start-up code has this long to ask which test it is to run.
pub const START_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub launcher: &'a Launcher,
    pub options: &'a TestOptions,
    /// For a test that has none of its own.
    pub timeout: Duration,
    pub fail_on: &'a [String],
}

impl<'a> Setup<'a> {
    pub fn new(launcher: &'a Launcher, options: &'a Options, project: Option<&'a Project>) -> Self {
        Self {
            launcher,
            options: &options.tests,
            fail_on: project.map_or(&[], |project| &project.fail_on),
            timeout: match options.timeout {
                Some(Duration::ZERO) => Duration::MAX,
                given => given.unwrap_or(DEFAULT_TIMEOUT),
            },
        }
    }

    /// For firmware that may already be in its first test. A short time-out is not meant for a boot.
    pub fn start_timeout(&self) -> Duration {
        self.timeout.max(START_TIMEOUT)
    }
}
