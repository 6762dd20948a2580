//! Finding the part that an input or a check means.

use crate::devices::{PartInfo, Role};
use crate::diagnostics::{Diagnostic, Result, listed};

/// What messages call it, and which parts are of it.
#[derive(Clone, Copy)]
pub struct PartKind(&'static str, fn(&PartInfo) -> bool);

pub const ANY: PartKind = PartKind("part", |_| true);
pub const BUTTON: PartKind = PartKind("button", |it| matches!(it.role, Role::Button));
pub const KEYPAD: PartKind = PartKind("keypad", |it| matches!(it.role, Role::Keypad { .. }));
pub const CONTACTS: PartKind = PartKind("button or keypad", |it| {
    matches!(it.role, Role::Button | Role::Keypad { .. })
});
pub const DISPLAY: PartKind = PartKind("display", |it| {
    matches!(it.role, Role::Display { .. } | Role::Lights { .. })
});
pub const LED: PartKind = PartKind("LED", |it| {
    matches!(it.role, Role::Led | Role::Lights { .. })
});
pub const ACTUATOR: PartKind = PartKind("motor or relay", |it| {
    matches!(it.role, Role::Actuator { .. })
});
pub const BUZZER: PartKind = PartKind("buzzer", |it| matches!(it.role, Role::Buzzer));
pub const PEER: PartKind = PartKind("serial peer", |it| it.role == Role::SerialPeer);
pub const REGISTERS: PartKind = PartKind("table of registers", |it| it.role == Role::Registers);
pub const CHIP: PartKind = PartKind("custom chip", |it| it.is_custom_chip);

fn all(parts: &[PartInfo], PartKind(_, fits): PartKind) -> impl Iterator<Item = &PartInfo> {
    parts.iter().filter(move |part| fits(part))
}

fn ids(parts: &[PartInfo], kind: PartKind) -> Vec<&str> {
    all(parts, kind).map(|part| part.id.as_str()).collect()
}

pub fn find<'a>(parts: &'a [PartInfo], id: &str, kind: PartKind) -> Result<&'a PartInfo> {
    let PartKind(noun, fits) = kind;
    let message = match parts.iter().find(|part| part.id == id) {
        Some(part) if part.role == Role::Unsupported => {
            let message = format!("`{id}` is a {}, which is not simulated", part.kind);
            return Err(Diagnostic::new(message));
        }
        Some(part) if fits(part) => return Ok(part),
        Some(part) => format!("`{id}` is a {}, and this step takes any {noun}", part.kind),
        None => format!("the diagram has no {noun} `{id}`"),
    };
    Err(Diagnostic::new(message).suggest(id, &ids(parts, kind)))
}

/// The part with this id, or else the only one of its kind.
pub fn choose<'a>(parts: &'a [PartInfo], id: Option<&str>, kind: PartKind) -> Result<&'a PartInfo> {
    if let Some(id) = id {
        return find(parts, id, kind);
    }
    let (noun, mut candidates) = (kind.0, Vec::from_iter(all(parts, kind)));
    // What is on the board itself counts only where the diagram draws nothing of the kind.
    if candidates.iter().any(|part| !part.on_board) {
        candidates.retain(|part| !part.on_board);
    }
    // Arrays of LEDs pass for displays and for LEDs, unless there is a real one.
    let is_real = |part: &&PartInfo| !matches!(part.role, Role::Lights { .. });
    if candidates.iter().any(is_real) {
        candidates.retain(is_real);
    }
    match candidates[..] {
        [only] => Ok(only),
        [] => {
            let unsupported = parts.iter().filter(|part| part.role == Role::Unsupported);
            let error = Diagnostic::new(format!("the diagram has no {noun} that is simulated"));
            Err(unsupported.fold(error, |error, PartInfo { id, kind, .. }| {
                error.note(format!("`{id}`, a {kind}, is not simulated"))
            }))
        }
        _ => {
            let error = Diagnostic::new(format!("the diagram has more than one {noun}"));
            Err(error.help(format!("add `part`, one of {}", listed(&ids(parts, kind)))))
        }
    }
}

/// The ids of the part with this id, or else of all of its kind, of which there must be one.
pub fn one_or_all(parts: &[PartInfo], id: Option<&str>, kind: PartKind) -> Result<Vec<String>> {
    match (id, ids(parts, kind)) {
        (None, all) if !all.is_empty() => Ok(all.into_iter().map(String::from).collect()),
        _ => Ok(vec![choose(parts, id, kind)?.id.clone()]),
    }
}

/// Refuses the name of a pin or a control that is not among those `known`.
pub fn check_member(
    part: &PartInfo,
    noun: &str,
    name: &str,
    known: &[impl AsRef<str>],
) -> Result<()> {
    let known = Vec::from_iter(known.iter().map(AsRef::as_ref));
    if known.contains(&name) {
        return Ok(());
    }
    let error = Diagnostic::new(format!("`{}` has no {noun} `{name}`", part.id));
    // `GND` stands for `GND.1` to `GND.10`.
    let is_leg =
        |pin: &&&str| (pin.split_once('.')).is_some_and(|(signal, _)| known.contains(&signal));
    let choices: Vec<_> = known.iter().filter(|pin| !is_leg(pin)).collect();
    Err(error.suggest(name, &choices))
}
