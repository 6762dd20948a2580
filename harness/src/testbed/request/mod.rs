//! An HTTP request of the test's own, whether it goes to a service or to a board.

mod form;
mod redirect;
mod verdict;

use serde::Serialize;
use serde_json::Value as Json;
use ureq::http::{HeaderName, HeaderValue, Method};

use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Diagnostic, Outcome, Problem};
use crate::input::limits;
use crate::services::server::{HttpReply, Payload, Request};
use form::Form;
use verdict::Expectation;

const MAX_REDIRECTS: usize = 10;

/// A request to a service or to a board, and what its reply must be. Any 2xx status passes by
/// default.
#[derive(Clone)]
#[must_use]
pub struct HttpRequest {
    request: Request,
    form: Form,
    pub(super) authority: Authority,
    follows_redirects: bool,
    expectation: Expectation,
    /// Why it cannot be sent, or would check nothing.
    flaw: Option<String>,
}

/// Where a request goes, as far as that is not the usual place.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Authority {
    pub host: Option<String>,
    pub port: Option<u16>,
}

impl HttpRequest {
    /// `path` starts with `/`, and is sent as it is.
    pub fn new(method: &str, path: &str) -> Self {
        Self {
            request: Request {
                method: method.to_owned(),
                ..Request::get(path)
            },
            form: Form::default(),
            authority: Authority::default(),
            follows_redirects: false,
            expectation: Expectation::default(),
            flaw: None,
        }
    }

    /// For a board: a name that must lead to it, by multicast DNS if it ends in `.local`, and else
    /// by the DNS server of its soft access point.
    pub fn host(mut self, name: &str) -> Self {
        self.authority.host = Some(name.to_owned());
        self
    }

    /// For a board: its server's port, in place of 80.
    pub fn port(mut self, port: u16) -> Self {
        self.refuse_if(port == 0, "a port is from 1 to 65535");
        self.authority.port = Some(port);
        self
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        let is_valid = HeaderName::try_from(name).is_ok();
        self.refuse_if(!is_valid, &format!("{name:?} is not an HTTP header's name"));
        let why = format!("the header {name} has a line break or another control character");
        self.refuse_if(HeaderValue::try_from(value).is_err(), &why);
        (self.request.headers).push((name.to_owned(), value.to_owned()));
        self
    }

    /// The request's body, as JSON.
    pub fn json(mut self, body: impl Serialize) -> Self {
        let json = self.serialize(body).unwrap_or_default();
        self.body("application/json", json.to_string())
    }

    /// The request's body, as it is.
    pub fn body(mut self, content_type: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.refuse_if(
            HeaderValue::try_from(content_type).is_err(),
            "this is no content type",
        );
        self.request.payload = Some(Payload {
            content_type: content_type.to_owned(),
            bytes: bytes.as_ref().into(),
        });
        self
    }

    /// Adds a field to the form that is the request's body.
    pub fn field(mut self, name: &str, value: &str) -> Self {
        self.form.fields.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Adds a file to that form, which is then sent as `multipart/form-data`.
    pub fn file(mut self, field: &str, file_name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let names = [field, file_name].map(String::from);
        self.form.files.push((names, bytes.into()));
        self
    }

    /// Follows redirects within the service or the board, and checks the last reply.
    pub fn follow_redirects(mut self) -> Self {
        self.follows_redirects = true;
        self
    }

    /// The reply must have this status.
    pub fn expect_status(mut self, status: u16) -> Self {
        self.expectation.status = Some(status);
        self
    }

    /// The reply must have a header with this value, which parameters may follow after a `;`.
    pub fn expect_header(mut self, name: &str, value: &str) -> Self {
        (self.expectation.headers).push((name.to_owned(), Some(value.to_owned())));
        self
    }

    /// The reply's body must have this text.
    pub fn expect_text(mut self, text: &str) -> Self {
        self.refuse_if(text.is_empty(), "any reply has an empty text");
        self.expectation.text = Some(text.to_owned());
        self
    }

    /// The reply must have all of this. Its objects may have more keys, and a key that starts with
    /// `/` is a JSON pointer.
    pub fn expect_json(mut self, expected: impl Serialize) -> Self {
        self.expectation.json = self.serialize(expected);
        let is_empty = self.expectation.json == Some(Json::Object(Default::default()));
        self.refuse_if(is_empty, "any JSON object has an empty one: give it a key");
        self
    }

    /// The reply must have a value at this JSON pointer.
    pub(crate) fn expect_value_at(mut self, pointer: &str) -> Self {
        self.expectation.pointers.push(pointer.to_owned());
        self
    }

    /// The reply must have this header, whose value the caller is going to use.
    pub(crate) fn expect_value_of(mut self, header: &str) -> Self {
        self.expectation.headers.push((header.to_owned(), None));
        self
    }

    pub(super) fn uses_headers(&self) -> bool {
        (self.expectation.headers.iter()).any(|(_, value)| value.is_none())
    }

    fn serialize(&mut self, value: impl Serialize) -> Option<Json> {
        let json = serde_json::to_value(value);
        json.map_err(|why| self.flaw = Some(format!("this cannot be written as JSON: {why}")))
            .ok()
    }

    fn refuse_if(&mut self, is_flawed: bool, why: &str) {
        self.flaw = self.flaw.take().or(is_flawed.then(|| why.to_owned()));
    }

    /// The request as it is sent first. `secrets` learns those in its form.
    pub(super) fn prepare(&self, secrets: &Secrets) -> Outcome<Request> {
        let (mut request, form) = (self.request.clone(), self.form.encode(secrets));
        let Request { method, path, .. } = &self.request;
        let message = match &self.flaw {
            Some(why) => why.clone(),
            None if Method::try_from(&**method).is_err() => {
                format!("{method:?} is not an HTTP method")
            }
            None if !path.starts_with('/') => "a path starts with `/`".to_owned(),
            None if !redirect::can_be_sent(path) => {
                "a path has no spaces or control characters: write %20 for a space".to_owned()
            }
            None if form.is_some() && request.payload.is_some() => {
                "a request has a form or another body, but not both".to_owned()
            }
            None => {
                request.payload = request.payload.or(form);
                (limits::MESSAGE.check(request.body().len())).map_err(Diagnostic::new)?;
                return Ok(request);
            }
        };
        Err(Diagnostic::new(message).into())
    }

    /// Has `send` make the request, and then each that a redirect asks for.
    pub(super) fn exchange(
        &self,
        first: &Request,
        mut send: impl FnMut(&Authority, &Request) -> Outcome<HttpReply>,
    ) -> Outcome<HttpReply> {
        let (mut authority, mut request) = (self.authority.clone(), first.clone());
        for _ in 0..=MAX_REDIRECTS {
            let reply = send(&authority, &request)?;
            let Some(location) = redirect::location(&reply).filter(|_| self.follows_redirects)
            else {
                return Ok(reply);
            };
            if let Err(why) = redirect::follow(reply.status, location, &mut authority, &mut request)
            {
                return self.problem(why).unmet();
            }
        }
        let why = format!("it is redirected more than {MAX_REDIRECTS} times");
        self.problem(why).unmet()
    }

    pub(super) fn problem(&self, what: impl std::fmt::Display) -> Problem {
        let Request { method, path, .. } = &self.request;
        Problem::new(format!("{method} {path}: {what}"))
    }
}
