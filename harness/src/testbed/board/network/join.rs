//! Joining a board's soft access point, and leaving it.

use shakedown_sim::{DisconnectReason, JoinState, MAX_SSID, Phone};

use super::TICK;
use crate::diagnostics::{self, Diagnostic, Outcome, Problem, Stop};
use crate::testbed::operation::Poll;
use crate::testbed::{Board, Kind, Result, check_wifi_password};

pub const NO_JOINING_UNITS: &str = "the test cannot join a physical unit's access point";

impl Board<'_> {
    /// Waits for the board's soft access point, and joins it as a phone would. Requests to the
    /// board then go that way. `password` is empty for an open network.
    #[track_caller]
    pub fn join(&mut self, ssid: &str, password: &str) -> Result {
        self.operation.call(Kind::Input, |operation| {
            operation.testbed.rig.secrets.add(password);
            check_ssid(ssid).and(check_wifi_password(password))?;
            operation.phone(NO_JOINING_UNITS)?.join(ssid, password);
            let joined = operation.wait(Poll::Every(TICK), |operation| {
                check_joined(&operation.phone(NO_JOINING_UNITS)?, ssid)
            });
            if joined.is_err() {
                operation.phone(NO_JOINING_UNITS)?.leave();
            }
            joined
        })
    }

    /// Leaves that access point, for the network that the board itself joins.
    #[track_caller]
    pub fn leave(&mut self) -> Result {
        self.operation.call(Kind::Input, |operation| {
            let mut phone = operation.phone(NO_JOINING_UNITS)?;
            joined_network(&phone)?;
            phone.leave();
            // For the goodbye to arrive.
            operation.pass(TICK)
        })
    }

    /// Waits until that access point has deauthenticated the test, restarted or gone.
    #[track_caller]
    pub fn wait_disconnected(&mut self) -> Result {
        self.operation.call(Kind::Wait, |operation| {
            operation.wait(Poll::Every(TICK), |operation| {
                match joined_network(&operation.phone(NO_JOINING_UNITS)?)? {
                    (ssid, JoinState::Joined) => {
                        Problem::new(format!("the test is still on {ssid:?}")).unmet()
                    }
                    _ => Ok(()),
                }
            })
        })
    }
}

pub fn check_ssid(ssid: &str) -> diagnostics::Result<()> {
    match ssid.len() {
        1..=MAX_SSID => Ok(()),
        _ => Err(Diagnostic::new(format!(
            "a network's name has 1 to {MAX_SSID} bytes"
        ))),
    }
}

/// The one that the test has joined and not left, though it may have lost it.
fn joined_network(phone: &Phone) -> Outcome<(String, JoinState)> {
    match phone.join_state() {
        None | Some((_, JoinState::Failed(_) | JoinState::Ended(DisconnectReason::Left))) => {
            let why = "the test has not joined an access point of the board";
            Err(Stop::Failed(Problem::new(why)))
        }
        Some((ssid, state)) => Ok((ssid.to_owned(), state)),
    }
}

fn check_joined(phone: &Phone, ssid: &str) -> Outcome {
    let is_diagrams = || phone.other_networks().iter().any(|it| it == ssid);
    let problem = |why: &str| {
        let own = (phone.networks().into_iter()).map(|it| format!("{it:?}, the board's own"));
        let others = (phone.other_networks().into_iter()).map(|it| format!("{it:?}"));
        Problem::new(format!("cannot join {ssid:?}: {why}"))
            .with_lines("networks in range", own.chain(others))
    };
    let why = match phone.join_state().map(|(_, state)| state) {
        Some(JoinState::Joined) => return Ok(()),
        Some(JoinState::Failed(why) | JoinState::Ended(why)) => {
            return Err(Stop::Failed(problem(&why.to_string())));
        }
        Some(JoinState::Associating) => "the access point does not answer",
        Some(JoinState::Leasing) => "the board has no DHCP server that gives an address",
        Some(JoinState::Resolving) => "the board does not answer ARP for its DHCP server's address",
        _ if is_diagrams() => "it is not the board's own, and the test is on it without joining",
        _ => "the board has no such network",
    };
    problem(why).unmet()
}
