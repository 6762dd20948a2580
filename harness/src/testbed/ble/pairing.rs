//! Pairing, with the test as the central.

use shakedown_ble::Status;
use shakedown_ble::air::Role;
use shakedown_ble::host::Security;
use shakedown_ble::host::pairing::{Io, Method, Options, PASSKEYS, Prompt, Reason};

use super::Ble;
use crate::diagnostics::{self, Diagnostic, Outcome, Problem, Stop};
use crate::testbed::{Kind, Result};

/// What the phone's user does while two devices pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PairingMethod {
    /// Types in the passkey that the firmware shows.
    Enter,
    /// Reads a passkey, which is typed in at the firmware.
    Show,
    /// Compares a number with the one that the firmware shows.
    Compare,
}

impl Ble<'_> {
    /// Pairs and bonds: with a passkey, or by Just Works without one. After
    /// [`start_pairing`](Self::start_pairing), it finishes that pairing.
    #[track_caller]
    pub fn pair(&mut self, passkey: Option<u32>) -> Result {
        self.call(Kind::Input, |ble| match ble.try_to_pair(passkey)? {
            Some(refusal) => refusal.unmet(),
            None => Ok(()),
        })
    }

    /// The same, but the pairing must fail, as with a wrong passkey.
    #[track_caller]
    pub fn expect_pairing_to_fail(&mut self, passkey: Option<u32>) -> Result {
        self.call(Kind::Input, |ble| match ble.try_to_pair(passkey)? {
            Some(_) => Ok(()),
            None => Problem::new("the pairing has succeeded").unmet(),
        })
    }

    /// Pairs up to where a user has to act. It gives the six digits that the phone then shows, if
    /// any.
    #[track_caller]
    pub fn start_pairing(&mut self, method: PairingMethod) -> Result<Option<String>> {
        let (io, method) = match method {
            PairingMethod::Enter => (Io::Keyboard, Method::EnterPasskey),
            PairingMethod::Show => (Io::Display, Method::ShowPasskey),
            PairingMethod::Compare => (Io::DisplayYesNo, Method::Compare),
        };
        self.call(Kind::Input, |ble| {
            if ble.is_pairing()? {
                return Err(Stop::Failed(Problem::new("a pairing is under way already")));
            }
            ble.begin(io, None)?;
            let shown = ble.wait_for(|ble| {
                ble.require_method(method)?;
                if let Some(refusal) = ble.refusal()? {
                    return Err(Stop::Failed(refusal));
                }
                match ble.prompt()? {
                    Some(Prompt::Enter) => Ok(None),
                    Some(Prompt::Show(it) | Prompt::Compare(it)) => Ok(Some(format!("{it:06}"))),
                    None => ble.unfinished(),
                }
            })?;
            ble.device()?.is_pairing_started = true;
            Ok(shown)
        })
    }

    /// Whether it pairs as a phone without Secure Connections, from now on.
    #[track_caller]
    pub fn set_legacy_pairing(&mut self, is_legacy: bool) -> Result {
        self.call(Kind::Other, |ble| {
            ble.peer().map(|it| it.pairing.is_legacy = is_legacy)
        })
    }

    /// Deletes its bonds, as a phone's "Forget this device" does.
    #[track_caller]
    pub fn forget(&mut self) -> Result {
        self.call(Kind::Other, |ble| ble.peer().map(|it| it.forget_bonds()))
    }

    fn is_pairing(&mut self) -> Outcome<bool> {
        Ok(matches!(self.link()?.security, Security::Pairing(_)))
    }

    fn prompt(&mut self) -> Outcome<Option<Prompt>> {
        Ok(match &self.link()?.security {
            Security::Pairing(session) => session.prompt(),
            _ => None,
        })
    }

    fn begin(&mut self, io: Io, passkey: Option<u32>) -> Outcome {
        if self.link()?.role == Role::Peripheral {
            let why = "the firmware has made this connection, so the firmware starts a pairing";
            return Err(Stop::Failed(Problem::new(why)));
        }
        let peer = self.peer()?;
        peer.pair(Options {
            io,
            passkey,
            ..peer.pairing
        });
        Ok(())
    }

    /// Gives the refusal, if there is one.
    fn try_to_pair(&mut self, passkey: Option<u32>) -> Outcome<Option<Problem>> {
        passkey.map(check_passkey).transpose()?;
        // The firmware may have given up a pairing that was started.
        if !std::mem::take(&mut self.device()?.is_pairing_started) {
            self.begin(
                if passkey.is_some() {
                    Io::Keyboard
                } else {
                    Io::Nothing
                },
                passkey,
            )?;
        } else if self.prompt().is_ok_and(|it| it == Some(Prompt::Enter)) && passkey.is_none() {
            return Err(Stop::Failed(Problem::new(
                "the pairing that was started needs a `passkey`",
            )));
        }
        self.peer()?.accept_pairing(passkey);
        self.wait_for(|ble| {
            if passkey.is_some() {
                ble.require_method(Method::EnterPasskey)?;
            }
            let (refusal, link) = (ble.refusal()?, ble.last_link()?);
            match link.security {
                _ if refusal.is_some() => Ok(refusal),
                Security::Encrypted(Some(_)) if link.backlog == 0 => Ok(None),
                _ => ble.unfinished(),
            }
        })
    }

    /// A pairing that is weaker than the test has asked for must not pass.
    fn require_method(&mut self, wanted: Method) -> Outcome {
        let method = match &self.last_link()?.security {
            Security::Pairing(session) => session.method(),
            Security::Encrypted(method) => *method,
            _ => None,
        };
        let Some(method) = method.filter(|it| *it != wanted) else {
            return Ok(());
        };
        self.peer()?.refuse_pairing(Reason::UNSPECIFIED);
        let [method, wanted] = [method, wanted].map(|it| match it {
            Method::JustWorks => "Just Works",
            Method::EnterPasskey => "a passkey that the phone enters",
            Method::ShowPasskey => "a passkey that the phone shows",
            Method::Compare => "numeric comparison",
        });
        let problem = Problem::new(format!("the firmware pairs by {method}, not by {wanted}"));
        Err(Stop::Failed(
            problem.with("note", "that follows from its I/O capabilities"),
        ))
    }

    /// The firmware's. A pairing that fails in another way shows nothing of what the firmware accepts.
    fn refusal(&mut self) -> Outcome<Option<Problem>> {
        let link = self.last_link()?;
        let failed = |why: String| Problem::new(format!("pairing has failed: {why}"));
        let is_lost = link
            .end
            .is_some_and(|it| it.1 == Status::CONNECTION_TIMEOUT);
        Ok(Some(match (&link.security, super::ending(link)) {
            (
                Security::Failed {
                    reason,
                    is_by_peer: true,
                },
                _,
            ) => failed(format!("the firmware says {reason}")),
            (Security::Failed { reason, .. }, _) => {
                return Err(Stop::Failed(failed(format!("the test says {reason}"))));
            }
            (Security::Refused(status), _) => failed(format!("encryption is refused: {status}")),
            (Security::Pairing(_), Some(why)) if !is_lost => failed(why),
            _ => return Ok(None),
        }))
    }

    fn unfinished<T>(&mut self) -> Outcome<T> {
        let awaited = match &self.link()?.security {
            Security::Pairing(session) => session.awaited(),
            _ => None,
        };
        Problem::new(match awaited {
            Some(pdu) => format!("pairing waits for the firmware's {pdu}"),
            None => "pairing has not finished".to_owned(),
        })
        .unmet()
    }
}

pub fn check_passkey(passkey: u32) -> diagnostics::Result<u32> {
    (passkey < PASSKEYS)
        .then_some(passkey)
        .ok_or_else(|| Diagnostic::new("a passkey has at most six digits"))
}
