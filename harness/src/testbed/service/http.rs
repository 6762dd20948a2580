//! Requests of the test's own, and checks of what the server has replied.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value as Json;
use ureq::http::{HeaderName, Method};

use super::Service;
use crate::diagnostics::{Diagnostic, Outcome, Problem, Stop, printable};
use crate::screen::text::words;
use crate::services::Purpose;
use crate::services::server::{Body, Reply, Request};
use crate::testbed::operation::Poll;
use crate::testbed::{Kind, Operation, Pattern, Result};

const POLL: Poll = Poll::Every(Duration::from_millis(100));

/// A request to the server, and what its reply must be. Any 2xx status passes by default.
#[derive(Clone)]
#[must_use]
pub struct HttpRequest {
    request: Request,
    status: Option<u16>,
    text: Option<String>,
    json: Option<Json>,
    pointers: Vec<String>,
    /// Why it cannot be sent, or would check nothing.
    flaw: Option<String>,
}

impl HttpRequest {
    /// `path` starts with `/`, and is sent as it is.
    pub fn new(method: &str, path: &str) -> Self {
        Self {
            request: Request {
                method: method.to_owned(),
                ..Request::get(path)
            },
            status: None,
            text: None,
            json: None,
            pointers: Vec::new(),
            flaw: None,
        }
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        let is_valid = HeaderName::try_from(name).is_ok();
        self.refuse_if(!is_valid, &format!("{name:?} is not an HTTP header's name"));
        (self.request.headers).push((name.to_owned(), value.to_owned()));
        self
    }

    /// The request's body.
    pub fn json(mut self, body: impl Serialize) -> Self {
        self.request.json = self.serialize(body);
        self
    }

    /// The reply must have this status.
    pub fn expect_status(mut self, status: u16) -> Self {
        self.status = Some(status);
        self
    }

    /// The reply's body must have this text.
    pub fn expect_text(mut self, text: &str) -> Self {
        self.refuse_if(text.is_empty(), "any reply has an empty text");
        self.text = Some(text.to_owned());
        self
    }

    /// The reply must have all of this. Its objects may have more keys, and a key that starts with
    /// `/` is a JSON pointer.
    pub fn expect_json(mut self, expected: impl Serialize) -> Self {
        self.json = self.serialize(expected);
        let is_empty = self.json == Some(Json::Object(Default::default()));
        self.refuse_if(is_empty, "any JSON object has an empty one: give it a key");
        self
    }

    /// The reply must have a value at this JSON pointer.
    pub(crate) fn expect_value_at(mut self, pointer: &str) -> Self {
        self.pointers.push(pointer.to_owned());
        self
    }

    fn serialize(&mut self, value: impl Serialize) -> Option<Json> {
        let json = serde_json::to_value(value);
        json.map_err(|why| self.flaw = Some(format!("this cannot be written as JSON: {why}")))
            .ok()
    }

    fn refuse_if(&mut self, is_flawed: bool, why: &str) {
        self.flaw = self.flaw.take().or(is_flawed.then(|| why.to_owned()));
    }

    fn check(&self) -> Outcome {
        let Request { method, path, .. } = &self.request;
        let message = match &self.flaw {
            Some(why) => why.clone(),
            None if Method::try_from(&**method).is_err() => {
                format!("{method:?} is not an HTTP method")
            }
            None if !path.starts_with('/') => "a path starts with `/`".to_owned(),
            None => return Ok(()),
        };
        Err(Diagnostic::new(message).into())
    }

    fn send(&self, operation: &mut Operation) -> Outcome<Reply> {
        let (request, now) = (&self.request, operation.now());
        let problem =
            |what: String| Problem::new(format!("{} {}: {what}", request.method, request.path));
        let reply = operation.server(Purpose::Http)?.send(request, now);
        if let Some(trace) = &mut operation.testbed.trace {
            trace.note_own_request(now, request, reply.as_ref().ok());
        }
        if reply.is_ok() {
            operation.settle()?;
        }
        let server = operation.server(Purpose::Http)?;
        let reply = reply.map_err(|why| match why.timed_out() {
            true => Stop::Environment(problem(why.to_string())),
            false => (server.check_survived().err())
                .unwrap_or_else(|| Stop::Unmet(problem(why.to_string()))),
        })?;
        let Err(what) = self.judge(&reply) else {
            return Ok(reply);
        };
        let problem = problem(what).with("the reply", printable(reply.body.as_bytes()));
        server.add_output(problem).unmet()
    }

    fn judge(&self, reply: &Reply) -> std::result::Result<(), String> {
        if !(self.status).map_or(reply.is_success(), |status| status == reply.status) {
            let expected = self.status.map_or("2xx".to_owned(), |it| it.to_string());
            return Err(format!("the status is {}, not {expected}", reply.status));
        }
        match &self.text {
            Some(text) if words::find(reply.body.as_bytes(), text, 0, true).is_some() => {}
            Some(text) if reply.body.contains(text) => {
                return Err(format!(
                    "the reply has {text:?} only inside a word or a number"
                ));
            }
            Some(text) => return Err(format!("the reply does not have {text:?}")),
            None => {}
        }
        if self.json.is_none() && self.pointers.is_empty() {
            return Ok(());
        }
        let actual: Json = (reply.body.parse()).map_err(|_| "the reply is not JSON".to_owned())?;
        (self.json.iter()).try_for_each(|expected| fits(expected, Some(&actual), ""))?;
        let missing = (self.pointers.iter()).find(|pointer| actual.pointer(pointer).is_none());
        missing.map_or(Ok(()), |it| Err(format!("the reply has no {it} to save")))
    }
}

impl Service<'_> {
    /// Sends a request, checks the reply, and returns its body. With a time-out, it asks again
    /// until the reply is right.
    #[track_caller]
    pub fn http(&mut self, request: &HttpRequest) -> Result<String> {
        self.operation.call(Kind::Expect, |operation| {
            request.check()?;
            // The request may be one that a board has been waiting for.
            operation.testbed.rig.note_input_to_all();
            let mut body = String::new();
            operation.wait_for_server(POLL, |it| request.send(it).map(|it| body = it.body))?;
            Ok(body)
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

/// Whether `actual`, found at the pointer `at`, has all that is `expected`.
pub(super) fn fits(
    expected: &Json,
    actual: Option<&Json>,
    at: &str,
) -> std::result::Result<(), String> {
    let Some(actual) = actual else {
        return Err(format!("the reply has no {at}"));
    };
    let by_pointer = |key: &String| key.starts_with('/');
    match (expected, actual) {
        (Json::Object(wanted), _) if actual.is_object() || wanted.keys().any(by_pointer) => wanted
            .iter()
            .try_for_each(|(key, value)| match by_pointer(key) {
                true => fits(value, actual.pointer(key), &format!("{at}{key}")),
                false => fits(value, actual.get(key), &format!("{at}/{key}")),
            }),
        (Json::Array(wanted), Json::Array(items)) if wanted.len() == items.len() => {
            let mut pairs = wanted.iter().enumerate();
            pairs.try_for_each(|(index, value)| {
                fits(value, items.get(index), &format!("{at}/{index}"))
            })
        }
        (Json::Number(a), Json::Number(b))
            if (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64() =>
        {
            Ok(())
        }
        _ if expected == actual => Ok(()),
        _ => {
            let place = if at.is_empty() { "the reply" } else { at };
            Err(format!(
                "{place} is {}, not {expected}",
                printable(actual.to_string().as_bytes())
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_may_have_more_keys_but_lists_no_more_items() {
        let reply =
            json!({ "room": 1.0, "players": [{ "name": "jan", "money": 10 }], "winner": null });
        let check = |expected| fits(&expected, Some(&reply), "").err().unwrap_or_default();
        assert_eq!(
            check(json!({ "room": 1, "players": [{ "name": "jan" }], "winner": null })),
            ""
        );
        assert_eq!(
            check(json!({ "/players/0/money": 11 })),
            "/players/0/money is 10, not 11"
        );
        assert_eq!(check(json!({ "loser": null })), "the reply has no /loser");
        assert!(check(json!({ "players": [] })).starts_with("/players is [{"));
    }
}
