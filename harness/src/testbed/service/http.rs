//! Requests of the test's own, and checks of what the server has replied.

use std::time::Duration;

use serde_json::Value as Json;

use super::Service;
use crate::diagnostics::{Diagnostic, Outcome, Problem, Stop, printable};
use crate::services::Purpose;
use crate::services::server::{Body, HttpReply, Request};
use crate::testbed::operation::Poll;
use crate::testbed::request::Authority;
use crate::testbed::{HttpRequest, Kind, Operation, Pattern, Result};

const POLL: Poll = Poll::Every(Duration::from_millis(100));

impl Operation<'_> {
    /// Makes one request. A failure is blamed on `origin`.
    fn ask_service(
        &mut self,
        origin: &HttpRequest,
        authority: &Authority,
        request: &Request,
    ) -> Outcome<HttpReply> {
        let (now, server) = (self.now(), self.server(Purpose::Http)?);
        if let Some(host) = &authority.host
            && (*host != server.address().ip().to_string()
                || authority.port != Some(server.address().port()))
        {
            let why = format!(
                "it is redirected to {host}, away from {}",
                server.config.title()
            );
            return origin.problem(why).unmet();
        }
        let reply = server.send(request, now);
        if let Some(trace) = &mut self.testbed.trace {
            trace.note_own_request(now, request, reply.as_ref().ok());
        }
        if reply.is_ok() {
            self.settle()?;
        }
        let server = self.server(Purpose::Http)?;
        reply.map_err(|why| match why.timed_out() {
            true => Stop::Environment(origin.problem(why)),
            false => {
                (server.check_survived().err()).unwrap_or_else(|| Stop::Unmet(origin.problem(why)))
            }
        })
    }
}

impl Service<'_> {
    /// Sends a request, checks the reply, and returns its body. With a time-out, it asks again
    /// until the reply is right.
    #[track_caller]
    pub fn http(&mut self, request: &HttpRequest) -> Result<String> {
        self.http_reply(request).map(|reply| reply.body)
    }

    /// The same, but it returns the whole reply.
    #[track_caller]
    pub fn http_reply(&mut self, request: &HttpRequest) -> Result<HttpReply> {
        self.operation.call(Kind::Expect, |operation| {
            let first = request.prepare(&operation.testbed.rig.secrets)?;
            if request.authority != Authority::default() {
                return Err(
                    Diagnostic::new("only a request to a board has a host or a port").into(),
                );
            }
            // The request may be one that a board has been waiting for.
            operation.testbed.rig.note_input_to_all();
            // A new server that is taken through the same requests may give other headers.
            operation.testbed.has_other_traffic |= request.uses_headers();
            let mut accepted = None;
            operation.wait_for_server(POLL, |operation| {
                let reply = request.exchange(&first, |authority, next| {
                    operation.ask_service(request, authority, next)
                })?;
                match request.judge(&reply) {
                    Ok(()) => accepted = Some(reply),
                    Err(problem) => {
                        return operation.server(Purpose::Http)?.add_output(problem).unmet();
                    }
                }
                Ok(())
            })?;
            Ok(accepted.expect("a wait passes only with its check"))
        })
    }

    /// No reply so far to a request under `path` has had this. There must have been such a reply.
    /// A time-out is the time for which to go on watching.
    #[track_caller]
    pub fn expect_no_reply(&mut self, path: &str, pattern: impl Into<Pattern>) -> Result {
        self.operation.call(Kind::Expect, |operation| {
            let (pattern, mut has_looked) = (pattern.into(), false);
            pattern.check()?;
            operation.pass(operation.own_timeout())?;
            let found = operation
                .server(Purpose::Http)?
                .search_replies(|asked, body| {
                    let counts = asked.starts_with(path.as_bytes());
                    has_looked |= counts;
                    counts.then(|| objection(asked, body, &pattern))?
                });
            if let Some(stop) = found.map_err(|why| Stop::Failed(Problem::new(why)))? {
                return Err(stop);
            }
            if has_looked {
                return Ok(());
            }
            let why = format!("no path that starts with {path} was asked for");
            let help = operation.testbed.help(
                "correct `path`, or put this step after the one that makes the request",
                "correct the path, or call this after the request is made",
            );
            let problem = Problem::new(format!("there is no reply to search: {why}"));
            problem.with("help", help).inconclusive()
        })
    }
}

fn objection(asked: &[u8], body: Body, pattern: &Pattern) -> Option<Stop> {
    let asked = printable(asked);
    Some(match body {
        Ok(body) => {
            let line = (pattern.excerpt(&body)).or_else(|| pattern.excerpt(&unescaped(&body)?))?;
            let problem = Problem::new(format!("a reply of the server has {pattern}"));
            Stop::Unmet(problem.with("asked for", asked).with("in the reply", line))
        }
        Err(why) => Stop::Failed(Problem::new(format!(
            "the reply to {asked} cannot be searched: {why}"
        ))),
    })
}

/// JSON may spell `é` as `\u00e9`.
fn unescaped(body: &[u8]) -> Option<Vec<u8>> {
    memchr::memchr(b'\\', body)?;
    serde_json::to_vec(&serde_json::from_slice::<Json>(body).ok()?).ok()
}
