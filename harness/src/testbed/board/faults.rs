//! Things going wrong on purpose.

use std::ops::RangeInclusive;
use std::time::Duration;

use shakedown_sim::{Affected, Fault, FaultGroup, MessageFault, RequestFault};

use super::Board;
use crate::devices::PartInfo;
use crate::diagnostics::{self, Diagnostic, Problem, Stop, listed};
use crate::services::ServiceTable;
use crate::services::server::tls;
use crate::testbed::operation::check_duration;
use crate::testbed::parts::{self, ANY, CONTACTS};
use crate::testbed::{Kind, Result};

/// How long the power is off in a cycle.
pub const POWER_CYCLE: Duration = Duration::from_millis(100);
const MAX_BOUNCE: Duration = Duration::from_secs(10);
pub const SHARES: RangeInclusive<f64> = 0.0..=1.0;
pub const ERROR_STATUSES: RangeInclusive<u16> = 400..=599;

pub const NO_FLASH_CUTS_ON_UNITS: &str =
    "the power of a physical unit cannot be cut at a flash operation";
pub const NO_WIFI_ON_UNITS: &str = "the Wi-Fi of a physical unit cannot be taken away";
pub const NO_FAULTS_ON_UNITS: &str = "faults cannot be injected into a physical unit";

impl Board<'_> {
    /// Cuts the supply, or restores it. To restore it fails while a [`Fault::PowerCut`] has yet to
    /// come.
    #[track_caller]
    pub fn set_power(&mut self, on: bool) -> Result {
        self.operation.call(Kind::Input, |operation| {
            let board = operation.device().simulated();
            if on && board.is_some_and(|board| board.awaits_power_cut()) {
                let why = "the power was never cut: the flash has not had that many operations";
                return Err(Stop::Failed(Problem::new(why)));
            }
            operation.device().set_power(on)
        })
    }

    /// Cuts the supply for 100 ms, or that of a physical unit for a second.
    #[track_caller]
    pub fn power_cycle(&mut self) -> Result {
        self.operation.call(Kind::Input, |operation| {
            operation.device().set_power(false)?;
            operation.pass(POWER_CYCLE)?;
            operation.device().set_power(true)
        })
    }

    /// Takes the board out of its access point's range, or back.
    #[track_caller]
    pub fn set_wifi(&mut self, on: bool) -> Result {
        self.operation.call(Kind::Other, |operation| {
            operation.simulated(NO_WIFI_ON_UNITS)?.set_wifi(on);
            Ok(())
        })
    }

    /// Starts a fault of the supply, the network, a contact or an I2C part. The control that
    /// [sticks](Fault::Stuck) is `"pressed"` for a button, and such as `"key-5"` for a key.
    #[track_caller]
    pub fn inject(&mut self, fault: &Fault) -> Result {
        self.operation.call(Kind::Other, |operation| {
            check_fault(fault, operation.parts())?;
            check_services(fault, &operation.testbed.services.table)?;
            Ok(operation.simulated(NO_FAULTS_ON_UNITS)?.inject(fault)?)
        })
    }

    /// Ends all faults of one kind.
    #[track_caller]
    pub fn clear_faults(&mut self, faults: FaultGroup) -> Result {
        self.operation.call(Kind::Other, |operation| {
            operation
                .simulated(NO_FAULTS_ON_UNITS)?
                .clear_faults(faults);
            Ok(())
        })
    }

    /// How many writes and erases the flash has had. A sweep cuts the power at each in turn.
    #[track_caller]
    pub fn flash_operations(&mut self) -> Result<u64> {
        self.operation.call(Kind::Other, |operation| {
            Ok(operation
                .simulated(NO_FLASH_CUTS_ON_UNITS)?
                .flash_operations())
        })
    }
}

pub fn check_bounce(time: Duration) -> diagnostics::Result<Duration> {
    require(time <= MAX_BOUNCE, "a contact bounces for 10s at most").map(|()| time)
}

pub fn check_supply(millivolts: u32) -> diagnostics::Result<()> {
    let rule = "the supply is from 2.3V to 3.6V; for less, cut the power";
    require((2300..=3600).contains(&millivolts), rule)
}

pub fn check_on_i2c(part: &PartInfo, parts: &[PartInfo]) -> diagnostics::Result<()> {
    if part.is_on_i2c() {
        return Ok(());
    }
    let error = Diagnostic::new(format!(
        "`{}` is a {}, which has no I2C",
        part.id, part.kind
    ));
    let others = Vec::from_iter(parts.iter().filter(|it| it.is_on_i2c()).map(|it| &it.id));
    Err(match others.is_empty() {
        true => error,
        false => error.help(format!("on I2C are {}", listed(&others))),
    })
}

/// Refuses a fault that no service could show.
pub fn check_services(fault: &Fault, services: &ServiceTable) -> diagnostics::Result<()> {
    let (fault, affected) = match fault {
        Fault::At { places, fault } => {
            require(
                !places.is_empty(),
                "the firmware cannot reach this service: it has no `hosts`",
            )?;
            let behind = places.iter().map(|it| services.behind(it));
            (&**fault, behind.collect::<diagnostics::Result<_>>()?)
        }
        fault => (fault, Vec::from_iter(services.iter().map(|it| &**it))),
    };
    match *fault {
        Fault::Certificate(fault) => tls::check_fault(fault, affected.into_iter()),
        _ => Ok(()),
    }
}

/// Refuses a fault that would never happen, or not as it is written.
fn check_fault(fault: &Fault, parts: &[PartInfo]) -> diagnostics::Result<()> {
    let check_share = |share| require(SHARES.contains(share), "a share is from 0 to 1");
    let check_time = |time: &Duration| check_duration(*time).map(drop);
    match fault {
        Fault::PowerCut {
            operation,
            back_after,
        } => {
            require(*operation > 0, "flash operations are counted from 1")?;
            back_after.iter().try_for_each(check_time)
        }
        Fault::Supply { millivolts } => check_supply(*millivolts),
        Fault::Loss(share) | Fault::Duplicates(share) => check_share(share),
        Fault::Latency(time) | Fault::Jitter(time) | Fault::BaseLatency(time) => check_time(time),
        Fault::Requests {
            fault,
            affected,
            path,
        } => {
            require(
                path.iter().all(|it| it.starts_with('/')),
                "a path starts with `/`",
            )?;
            if let Affected::Share(share) = affected {
                check_share(share)?;
            }
            match fault {
                RequestFault::Error(status) => require(
                    ERROR_STATUSES.contains(status),
                    "the status of an error is from 400 to 599",
                ),
                RequestFault::Slow(time) => check_time(time),
                _ => Ok(()),
            }
        }
        Fault::Messages {
            fault,
            affected,
            topic,
        } => {
            let checked = topic
                .iter()
                .try_for_each(|it| shakedown_mqtt::topic::check_filter(it));
            checked.map_err(Diagnostic::new)?;
            if let Affected::Share(share) = affected {
                check_share(share)?;
            }
            match fault {
                MessageFault::Delayed(time) => check_time(time),
                _ => Ok(()),
            }
        }
        Fault::At { fault, .. } => {
            let is_on_connections = matches!(
                **fault,
                Fault::Requests { .. } | Fault::Messages { .. } | Fault::Certificate(_)
            );
            require(
                is_on_connections,
                "only a fault of requests, messages or certificates can be for some places",
            )?;
            check_fault(fault, parts)
        }
        Fault::Bounce { part, time } => {
            parts::find(parts, part, CONTACTS)?;
            time.map(check_bounce).transpose().map(drop)
        }
        Fault::Stuck { part, control, .. } => {
            let part = parts::find(parts, part, CONTACTS)?;
            parts::check_member(part, "control", control, &part.controls)
        }
        Fault::I2c { part, .. } => check_on_i2c(parts::find(parts, part, ANY)?, parts),
        _ => Ok(()),
    }
}

fn require(holds: bool, rule: &str) -> diagnostics::Result<()> {
    holds.then_some(()).ok_or_else(|| Diagnostic::new(rule))
}
