//! Where a step's HTTP request goes, and its headers.

use std::num::NonZero;

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

use super::fields::{checked, filled, pairs};
use crate::diagnostics::{Diagnostic, Outcome, Result};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Count, Escaped, Named, Text};
use crate::input::values::header_name;
use crate::input::yaml::{Entry, Node, Saved, Template};
use crate::testbed::{HttpRequest, check_host_name};

pub const PATH: Key = Key("path!", Escaped, "Starts with `/`.");
pub const PORT: Key = Key("port", Count, "Of the board's server. Default: 80.");
pub const HEADERS: Key = Key("headers", Named(&Text), "The request's headers.");
/// As the value of `to`.
pub const BOARD: &str = "board";

const ESCAPED_IN_VALUE: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const ESCAPED_IN_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'`');

/// Saved values are put in when the step runs.
pub struct RequestTemplate {
    path: Template,
    host: Option<Template>,
    port: Option<Template>,
    headers: Vec<(String, Template)>,
}

fn parse_port(text: &str) -> Result<u16> {
    let port = text.parse().map(NonZero::get);
    port.map_err(|_| Diagnostic::new(format!("a port is from 1 to 65535, not `{text}`")))
}

fn check_header_value(text: &str) -> Result<()> {
    let valid = ureq::http::HeaderValue::try_from(text).map(drop);
    valid.map_err(|_| Diagnostic::new("a header has no line breaks or other control characters"))
}

impl RequestTemplate {
    /// A path, or a map of `keys`, of which the first is [`PATH`].
    pub fn read(node: &Node, keys: &[Key], is_for_board: bool) -> Result<Self> {
        let path = node.main(keys)?;
        if !path.template()?.to_string().starts_with(['/', '$']) {
            return Err(path.mismatch("a path that starts with `/`"));
        }
        path.refuse_cut_text()?;
        if let Some(port) = node.get(PORT.name()).filter(|_| !is_for_board) {
            let error = port.error("`port` goes only with a request to the board");
            return Err(error.help("add `to: board`"));
        }
        let host = node.get("to").filter(|to| is_for_board && !to.is(BOARD));
        let help = "give a name alone, such as `thing.local`; `port` and `path` have the rest";
        let host = host.map(|to| checked(to, check_host_name).map_err(|it| it.help(help)));
        Ok(Self {
            path: path.template()?.clone(),
            host: host.transpose()?,
            port: node.optional(PORT.name(), |port| checked(port, parse_port))?,
            headers: pairs(node, HEADERS.name(), |Entry { key, value }| {
                Ok((header_name(key)?, checked(value, check_header_value)?))
            })?,
        })
    }

    pub fn path(&self, saved: &Saved) -> String {
        // A value at the very start is a path itself, such as a link that the server gave out.
        let path = (self.path).render_escaped(saved, |before, value| match before {
            "" => format!("/{}", value.trim_start_matches('/')),
            _ => utf8_percent_encode(value, ESCAPED_IN_VALUE).to_string(),
        });
        let path = utf8_percent_encode(path.strip_prefix('/').unwrap_or(&path), ESCAPED_IN_PATH);
        format!("/{path}")
    }

    pub fn fill(&self, method: &str, saved: &Saved) -> Outcome<HttpRequest> {
        let mut request = HttpRequest::new(method, &self.path(saved));
        if let Some(host) = &self.host {
            request = request.host(&filled(host, saved, check_host_name)?);
        }
        if let Some(port) = &self.port {
            request = request.port(parse_port(&port.render(saved)).map_err(super::unusable)?);
        }
        for (name, value) in &self.headers {
            request = request.header(name, &filled(value, saved, check_header_value)?);
        }
        Ok(request)
    }
}
