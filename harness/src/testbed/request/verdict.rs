//! Whether a reply is what its request expects.

use serde_json::Value as Json;

use super::{HttpRequest, redirect};
use crate::diagnostics::{Problem, printable};
use crate::screen::text::words;
use crate::services::server::HttpReply;
use crate::testbed::json::fits;

#[derive(Clone, Default)]
pub struct Expectation {
    pub status: Option<u16>,
    /// Without a value, any will do.
    pub headers: Vec<(String, Option<String>)>,
    pub text: Option<String>,
    pub json: Option<Json>,
    pub pointers: Vec<String>,
}

impl HttpRequest {
    pub(in crate::testbed) fn judge(&self, reply: &HttpReply) -> Result<(), Problem> {
        let expected = &self.expectation;
        let verdict = expected.check_head(reply);
        let verdict = verdict.and_then(|()| expected.check_body(&reply.body));
        verdict.map_err(|what| {
            let location = redirect::location(reply).unwrap_or_default();
            let head = Some(reply.head()).filter(|_| !expected.headers.is_empty());
            let headers = head.iter().flat_map(|head| head.lines().skip(1));
            // What is shown of a page should not be its styles and scripts.
            let start = reply.body.find("<body").unwrap_or(0);
            (self.problem(what))
                .with("it redirects to", printable(location.as_bytes()))
                .with_lines("its headers", headers.map(|it| printable(it.as_bytes())))
                .with("the reply", printable(&reply.body.as_bytes()[start..]))
        })
    }
}

impl Expectation {
    fn check_head(&self, reply: &HttpReply) -> Result<(), String> {
        if !(self.status).map_or(reply.is_success(), |status| status == reply.status) {
            let expected = self.status.map_or("2xx".to_owned(), |it| it.to_string());
            return Err(format!("the status is {}, not {expected}", reply.status));
        }
        for (name, wanted) in &self.headers {
            let first = (reply.header(name)).ok_or(format!("the reply has no header {name}"))?;
            let Some(wanted) = wanted else { continue };
            let is_it = |value: &str| {
                let rest = value.strip_prefix(wanted).map(str::trim_start);
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(';'))
            };
            if !reply.values(name).any(is_it) {
                let first = printable(first.as_bytes());
                return Err(format!("the header {name} is {first:?}, not {wanted:?}"));
            }
        }
        Ok(())
    }

    fn check_body(&self, body: &str) -> Result<(), String> {
        match &self.text {
            Some(text) if words::find(body.as_bytes(), text, 0, true).is_some() => {}
            Some(text) if body.contains(text) => {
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
        let actual: Json = (body.parse()).map_err(|_| "the reply is not JSON".to_owned())?;
        (self.json.iter()).try_for_each(|expected| fits(expected, Some(&actual), ""))?;
        let missing = (self.pointers.iter()).find(|pointer| actual.pointer(pointer).is_none());
        missing.map_or(Ok(()), |it| Err(format!("the reply has no {it} to save")))
    }
}
