//! One Python test, from power-on to its tear-down.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use md5::{Digest, Md5};
use serde_json::{Value as Json, json};

use super::protocol::{self, Call, Connection, Error, Phase, Reply, Stack, Test, Verdict};
use crate::diagnostics::{Result, Source, Span};
use crate::host::process::command_line;
use crate::input::file::read_text;
use crate::input::yaml::{Node, Saved};
use crate::runner::{Driven, Finished, Place, Refusal, Run, Status};
use crate::scenario::Scenario;
use crate::testbed::snapshot;

const LONGEST_FOLDER: usize = 100;

impl Test {
    pub fn span(&self) -> Result<Span> {
        Ok(read_text(&self.file)?.line(self.line))
    }

    /// Each test has its own, inside that of its file. A name that is no file's gets a hash.
    fn snapshot_folder(&self) -> PathBuf {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
        let plain = self.name.replace(|c| !is_plain(c), "-");
        let name = match plain == self.name && plain.len() <= LONGEST_FOLDER {
            true => plain,
            false => {
                let start = plain[..plain.len().min(LONGEST_FOLDER)].trim_end_matches('-');
                format!("{start}-{}", hex::encode(&Md5::digest(&self.name)[..4]))
            }
        };
        snapshot::folder_of(&self.file).join(name)
    }
}

struct Conversation<'a> {
    connection: &'a mut Connection,
    /// The test's own line, for a call that has none.
    span: Span,
    sources: HashMap<PathBuf, Option<Arc<Source>>>,
    /// As Python has them.
    saved: Saved,
    /// The last request, which is answered once the boards are off, and the failures before it.
    farewell: Option<(Json, usize)>,
    has_begun: bool,
}

/// Returns the result, and whether it is a skip because the boards cannot do what the test asks.
pub fn run(
    (run, scenario): (&Run, &mut Scenario),
    (test, span): (&Test, Span),
    connection: &mut Connection,
) -> (Finished, bool) {
    let mut talk = Conversation {
        connection,
        span,
        sources: HashMap::new(),
        saved: Saved::new(),
        farewell: None,
        has_begun: false,
    };
    let names = Json::from_iter(scenario.boards.iter().map(|it| it.name.as_str()));
    let mut is_unable = false;
    let rerun = command_line(&test.rerun);
    let finished = run.driven(scenario, rerun.clone(), |driven| {
        driven.testbed().snapshots.folder = test.snapshot_folder();
        talk.has_begun = true;
        (talk.connection).send(&Ok(json!({ "boards": names, "rerun": rerun })));
        is_unable = talk.serve(driven);
    });
    let reply = match talk.farewell {
        Some((mut reply, known)) => {
            let last = finished.failures.iter().skip(known);
            let last = last.map(|failure| failure.render(false).into());
            if let Some(unreported) = reply["unreported"].as_array_mut() {
                unreported.extend(last);
            }
            Ok(reply)
        }
        None => reply_of(&finished),
    };
    talk.connection.send(&reply);
    (finished, is_unable || !talk.has_begun)
}

pub fn reply_of(finished: &Finished) -> Reply {
    match finished.status {
        Status::Passed => Ok(Json::Null),
        Status::Skipped => Err(Error::Skipped {
            text: finished.reason.clone().unwrap_or_default(),
        }),
        Status::Failed | Status::Error => Err(Error::failed(finished.explanation(false))),
        Status::Interrupted => Err(Error::Interrupted),
    }
}

impl Conversation<'_> {
    /// Returns whether the boards could not do a step.
    fn serve(&mut self, driven: &mut Driven) -> bool {
        let mut is_unable = false;
        while let Some(call) = self.connection.receive() {
            let is_last = matches!(call, Call::Phase(Phase { is_last: true, .. }));
            match self.answer(driven, call) {
                Ok(reply) if is_last => {
                    self.farewell = Some((reply, driven.failures()));
                    return is_unable;
                }
                reply => {
                    is_unable |= matches!(reply, Err(Error::Skipped { .. }));
                    self.connection.send(&reply);
                }
            }
        }
        driven.interrupt();
        is_unable
    }

    fn answer(&mut self, driven: &mut Driven, call: Call) -> Reply {
        let answered = match call {
            Call::Step { stack, step, next } => {
                let at = self.place(&stack);
                let node = |json: &Json| Node::from_json(&at.span, json);
                let performed = driven.perform(&at, &node(&step), next.as_ref().map(node).as_ref());
                performed.map(|()| self.newly_saved(driven))
            }
            Call::Now => Ok(json!(driven.testbed().now().as_micros() as u64)),
            Call::Text { stack, board, part } => {
                let lines = driven.look(&self.place(&stack), board, |board| match &part {
                    Some(part) => Ok(board.part(part).text()?),
                    None => Ok(board.text()?),
                });
                lines.map(|lines| protocol::marked(&lines.into(), driven.secrets()))
            }
            Call::Query {
                stack,
                service,
                sql,
                params,
            } => {
                let params = Vec::from_iter(params.into_iter().map(protocol::to_cell));
                let rows = driven.look(&self.place(&stack), 0, |board| {
                    board.operation.query(service.as_deref(), &sql, &params)
                });
                let row = |row: Vec<_>| Json::from_iter(row.into_iter().map(protocol::from_cell));
                let rows = rows.map(|rows| Json::from_iter(rows.into_iter().map(row)));
                rows.map(|rows| protocol::marked(&rows, driven.secrets()))
            }
            Call::Check => {
                driven.catch_up();
                Ok(driven.take_unreported().into())
            }
            Call::Phase(phase) => Ok(self.close_phase(driven, phase)),
        };
        answered.map_err(|refusal| match refusal {
            Refusal::Unmet(number) => Error::Unmet {
                text: driven.explain(number),
                number,
            },
            Refusal::Failed(number) => Error::Failed {
                text: driven.explain(number),
                number: Some(number),
            },
            Refusal::Other(stop) => stop.into(),
        })
    }

    fn newly_saved(&mut self, driven: &Driven) -> Json {
        let mut new = driven.saved().clone();
        new.retain(|name, value| self.saved.get(name) != Some(value));
        if new.is_empty() {
            return Json::Null;
        }
        self.saved.extend(new.clone());
        protocol::marked(&Json::from_iter(new), driven.secrets())
    }

    fn close_phase(&mut self, driven: &mut Driven, mut phase: Phase) -> Json {
        let mut evidence = String::new();
        // A snapshot that differs in a fixture must not keep the test from running.
        let goes_on = matches!(phase.verdict, Verdict::Passed) && !phase.is_last;
        match phase.verdict {
            Verdict::Passed => {}
            Verdict::Raised(number) => driven.confirm(number),
            Verdict::Skipped(reason) => driven.skip(reason),
            Verdict::ExpectedFailure(reason) => {
                driven.excuse();
                driven.skip(format!("it is expected to fail: {reason}"));
            }
            Verdict::Failed { message, stack } => {
                evidence = driven.add_failure(&message, &self.place(&stack));
            }
        }
        if !phase.texts.is_empty() {
            let secrets = driven.secrets();
            phase.texts.iter_mut().for_each(|text| secrets.hide(text));
        }
        let unreported = (!goes_on).then(|| driven.take_unreported());
        json!({ "texts": phase.texts, "evidence": evidence, "unreported": unreported.unwrap_or_default() })
    }

    /// Code that is in no file, such as that of `exec`, is left out.
    fn place(&mut self, stack: &Stack) -> Place {
        let calls = stack.iter().rev();
        let mut trail =
            Vec::from_iter(calls.filter_map(|(file, line)| Some(self.source(file)?.line(*line))));
        let span = trail.pop().unwrap_or_else(|| self.span.clone());
        Place { span, trail }
    }

    fn source(&mut self, file: &Path) -> Option<Arc<Source>> {
        let known = self.sources.entry(file.to_owned());
        known.or_insert_with(|| read_text(file).ok()).clone()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn folder(name: &str) -> PathBuf {
        let test = Test {
            name: name.to_owned(),
            file: "tests/test_lamp.py".into(),
            line: 1,
            header: Json::Null,
            rerun: Vec::new(),
        };
        test.snapshot_folder()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_test_has_a_folder_of_its_own(a in r"[/\\.: é]{0,3}", b in r"[/\\.: é]{0,120}") {
            let [one, other] = [&a, &b].map(|id| folder(&format!("test_dim[{id}]")));
            prop_assert_eq!(one == other, a == b);
            prop_assert_eq!(other.parent(), Some(Path::new("tests/snapshots/test_lamp")));
            prop_assert!(other.as_os_str().len() < 2 * LONGEST_FOLDER);
        }
    }
}
