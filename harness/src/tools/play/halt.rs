//! Where the opening's steps stopped short.

use crate::diagnostics::{Reason, Stop};
use crate::runner::{Failure, Session};
use crate::scenario::{Body, Detail, Step, in_order};
use crate::testbed::Kind;

pub struct Halt<'a> {
    pub failure: Failure,
    pub step: Option<&'a Step>,
    /// Whether that step did no more than let time pass and find something amiss.
    pub only_looked: bool,
}

impl<'a> Halt<'a> {
    pub fn new(session: &mut Session<'a>, stop: Stop) -> Option<Self> {
        let (step, only_looked) = (session.step, only_looked(session, &stop));
        session.fail(stop);
        let failure = session.failures.pop()?;
        Some(Self {
            failure,
            step,
            only_looked,
        })
    }
}

fn only_looked(session: &Session, stop: &Stop) -> bool {
    let Some(step) = session.step.filter(|step| !acts(step)) else {
        return false;
    };
    let is_its_until = |outer: &Step| match &outer.body {
        Body::Loop(it) => it.until.iter().any(|own| own.number == step.number),
        Body::Command(..) => false,
    };
    let is_condition = in_order(&session.scenario.steps)
        .into_iter()
        .any(is_its_until);
    let crashes = &session.testbed.crashes;
    match stop {
        _ if crashes.fatal.is_some() || !crashes.unclaimed.is_empty() => false,
        // Of a loop that stopped between two rounds, only this tells how many were done.
        Stop::Failed(problem) if is_condition => problem.reason == Reason::OutOfRounds,
        stop => matches!(stop, Stop::Unmet(_) | Stop::Failed(_)),
    }
}

fn acts(step: &Step) -> bool {
    match step.detail {
        Detail::Request { is_get, .. } => !is_get,
        _ => matches!(step.kind(), None | Some(Kind::Input | Kind::Other)),
    }
}
