//! What a step is checked against.

use std::collections::BTreeSet;

use shakedown_sim::Chip;

use super::Detail;
use crate::devices::PartInfo;
use crate::diagnostics::{Findings, Result};
use crate::input::schema::Key;
use crate::input::schema::Shape::Text;
use crate::input::yaml::{Node, Template};
use crate::project::Project;
use crate::services::Purpose;
use crate::testbed::parts::{self, PartKind};
use crate::testbed::snapshot;

pub const PART: Key = Key("part", Text, "Its id, if the diagram has several.");
pub const SERVICE: Key = Key("service", Text, "Its name, if the project has several.");
pub const PART_ID: Key = Key("part-id!", Text, "The part's id in the diagram.");
pub const SNAPSHOT_NAME: Key = Key("name!", Text, "The snapshot's name, which its file gets.");

pub struct Context<'a> {
    pub project: &'a Project,
    /// Of the step's board.
    pub parts: &'a [PartInfo],
    pub chip: Chip,
    pub saved: &'a mut BTreeSet<String>,
    pub snapshots: &'a mut BTreeSet<String>,
    pub findings: &'a mut Findings,
    pub detail: Detail,
}

impl<'a> Context<'a> {
    pub(super) fn part(&self, id: &Node, kind: PartKind) -> Result<&'a PartInfo> {
        id.place(parts::find(self.parts, &id.text()?, kind))
    }

    /// The part that a step names under `part`, or else the only one of its kind.
    pub(super) fn chosen(&self, step: &Node, kind: PartKind) -> Result<&'a PartInfo> {
        match step.get(PART.name()) {
            Some(id) => self.part(id, kind),
            None => step.place(parts::choose(self.parts, None, kind)),
        }
    }

    /// The service that `name` names, or else the usual one for this purpose.
    pub(super) fn service(
        &self,
        step: &Node,
        name: Option<&Node>,
        purpose: Purpose,
    ) -> Result<usize> {
        let text = name.map(Node::text).transpose()?;
        (name.unwrap_or(step)).place(self.project.services.choose(text.as_deref(), purpose))
    }

    /// Checks a snapshot's name, and notes that its file is in use.
    pub(super) fn snapshot_name(&mut self, node: &Node, ending: &str) -> Result<String> {
        let name = node.text()?;
        node.place(snapshot::check_name(&name))?;
        self.snapshots.insert(format!("{name}{ending}"));
        self.detail = Detail::Snapshot(format!("{name}{ending}"));
        Ok(name)
    }

    /// Any text, of which YAML must not have taken the end for a comment.
    pub(super) fn free_text(&self, node: &Node) -> Result<Template> {
        let text = node.template()?.clone();
        if !self.project.by_wokwis_rules {
            node.refuse_cut_text()?;
        }
        Ok(text)
    }

    /// For Wokwi's steps. By its own rules, an unknown key is only a warning.
    pub(super) fn tolerate(&mut self, map: &Node, known: &[Key]) -> Result<()> {
        if !self.project.by_wokwis_rules {
            return map.allow(known);
        }
        for stranger in map.strangers(known)? {
            self.findings.add(stranger.warning());
        }
        Ok(())
    }
}

/// A pin or a control, which Wokwi takes under `name` or under the older key `noun`.
pub fn member(step: &Node, noun: &str, part: &PartInfo, known: &[String]) -> Result<String> {
    let node = step.get("name").map_or_else(|| step.require(noun), Ok)?;
    let name = node.text()?;
    node.place(parts::check_member(part, noun, &name, known))?;
    Ok(name)
}
