//! The air around a board: the signal's strength, and its access points.

use std::ops::RangeInclusive;

use shakedown_sim::AccessPointChange;

use super::{Board, NO_WIFI_ON_UNITS};
use crate::devices::PartInfo;
use crate::diagnostics::{self, Diagnostic, Outcome, listed};
use crate::testbed::{Kind, Operation, Result};

pub const NO_ACCESS_POINTS_ON_UNITS: &str = "a physical unit's access point cannot be changed";
const SIGNALS: RangeInclusive<i8> = -120..=-1;
const ACCESS_POINT: &str = "wokwi-wifi-ap";

impl Board<'_> {
    /// Sets the strength of all that the board receives, which the firmware reads as RSSI. Below
    /// -95 dBm it is out of range.
    #[track_caller]
    pub fn set_signal(&mut self, dbm: i8) -> Result {
        self.operation.call(Kind::Other, |operation| {
            let dbm = check_signal(dbm.into())?;
            operation.simulated(NO_WIFI_ON_UNITS)?.set_signal(dbm);
            Ok(())
        })
    }

    /// Switches an access point off without a goodbye, or on again, for all boards. Where the
    /// diagram has several, [`part`](Self::part) says which.
    #[track_caller]
    pub fn set_access_point(&mut self, on: bool) -> Result {
        let change = match on {
            true => AccessPointChange::On,
            false => AccessPointChange::Off,
        };
        (self.operation).call(Kind::Other, |it| it.change_access_point(change))
    }

    /// Gives an access point another password, or none if it is empty. It deauthenticates all.
    #[track_caller]
    pub fn set_access_point_password(&mut self, password: &str) -> Result {
        self.operation.call(Kind::Other, |operation| {
            operation.testbed.rig.secrets.add(password);
            check_wifi_password(password)?;
            operation.change_access_point(AccessPointChange::Password(password))
        })
    }
}

impl Operation<'_> {
    fn change_access_point(&mut self, change: AccessPointChange) -> Outcome {
        let id = choose_access_point(self.parts(), self.part)?.unwrap_or_default();
        let all = self.simulated(NO_ACCESS_POINTS_ON_UNITS)?.access_points();
        for which in all.iter().filter(|it| it.id == id) {
            (self.testbed.rig).each_simulated(|board| board.change_access_point(which, change));
        }
        Ok(())
    }
}

/// The id of the one that is named, or of the only one. `None` for the one that a board has by
/// default.
pub fn choose_access_point(
    parts: &[PartInfo],
    id: Option<&str>,
) -> diagnostics::Result<Option<String>> {
    let all = parts.iter().filter(|part| part.kind == ACCESS_POINT);
    let ids = Vec::from_iter(all.map(|part| part.id.as_str()));
    match (id, &ids[..]) {
        (Some(id), _) if ids.contains(&id) => Ok(Some(id.to_owned())),
        (Some(id), _) => {
            let error = Diagnostic::new(format!("the diagram has no access point `{id}`"));
            Err(error.suggest(id, &ids))
        }
        (None, [] | [_]) => Ok(ids.first().map(ToString::to_string)),
        (None, _) => Err(
            Diagnostic::new("the diagram has more than one access point")
                .help(format!("add `part`, one of {}", listed(&ids))),
        ),
    }
}

pub fn check_signal(dbm: i64) -> diagnostics::Result<i8> {
    let dbm = dbm.try_into().ok().filter(|dbm| SIGNALS.contains(dbm));
    dbm.ok_or_else(|| Diagnostic::new("a signal is from -120 to -1 dBm"))
}

/// An empty one is that of an open network.
pub fn check_wifi_password(password: &str) -> diagnostics::Result<()> {
    match password.len() {
        0 | 8..=63 => Ok(()),
        64 if password.bytes().all(|byte| byte.is_ascii_hexdigit()) => Ok(()),
        _ => Err(Diagnostic::new(
            "WPA2 takes 8 to 63 characters, or 64 hexadecimal digits",
        )),
    }
}
