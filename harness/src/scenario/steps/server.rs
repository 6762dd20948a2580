//! The server: its requests, its replies and its process.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

use super::context::SERVICE;
use super::pattern::{PatternTemplate, REGEX, TEXT};
use super::{Action, Context, Detail, StepType, Target, action};
use crate::diagnostics::{Outcome, Problem, Result};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Any, Count, Either, Escaped, Keys, Named, Text, Words};
use crate::input::values::{header_name, request_path};
use crate::input::yaml::{Entry, Node, Saved, Template};
use crate::services::Purpose;
use crate::testbed::{HttpRequest, Kind};

pub const HTTP: StepType = StepType::new(
    Key(
        "http",
        Either(&[Text, Keys(HTTP_KEYS)]),
        "Sends a request to the server, and checks the reply.",
    ),
    Kind::Expect,
    request,
)
.on(Target::Server);
pub const EXPECT_NO_REPLY: StepType = StepType::new(
    Key(
        "expect-no-reply",
        Either(&[Text, Keys(REPLY_KEYS)]),
        "No reply of the server so far has had a text.",
    ),
    Kind::Expect,
    forbid_reply,
)
.on(Target::Server);

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
#[rustfmt::skip]
const HTTP_KEYS: &[Key] = &[
    Key("path!", Escaped, "Starts with `/`."),
    Key("to", Text, "A service's name, if the project has several."),
    Key("method", Words(&METHODS), "Default: POST with `json`, else GET."),
    Key("headers", Named(&Text), "The request's headers."),
    Key("json", Any, "The request's body."),
    Key("status", Count, "Default: any 2xx."),
    Key("expect", Any, "What the reply's JSON must have, or a text in its body."),
    Key("save", Named(&Text), "Names for the values at JSON pointers, to be used as ${name}."),
];

const REPLY_KEYS: &[Key] = &[
    TEXT,
    REGEX,
    SERVICE,
    Key(
        "path",
        Text,
        "Only replies to requests whose path starts so.",
    ),
];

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

struct Exchange {
    method: String,
    path: Template,
    headers: Vec<(String, Template)>,
    json: Option<Node>,
    status: Option<u16>,
    expect: Option<Node>,
    /// Names, and the JSON pointers to their values.
    save: Vec<(String, String)>,
}

fn request(node: &Node, context: &mut Context) -> Result<Action> {
    // First, so that a slip elsewhere in this step is not also blamed on the steps that follow.
    let save = pairs(node, "save", |Entry { key, value }| {
        Ok((key.variable_name()?, pointer(value)?))
    })?;
    context
        .saved
        .extend(save.iter().map(|(name, _)| name.clone()));
    let service = context.service(node, node.get("to"), Purpose::Http)?;
    let path = node.main(HTTP_KEYS)?;
    if !path.template()?.to_string().starts_with(['/', '$']) {
        return Err(path.mismatch("a path that starts with `/`"));
    }
    let texts = ["headers", "json", "expect"].into_iter();
    (texts.filter_map(|key| node.get(key)).chain([path])).try_for_each(Node::refuse_cut_texts)?;
    let json = node.get("json").cloned();
    let usual_method = if json.is_some() { "POST" } else { "GET" };
    let exchange = Exchange {
        method: node
            .optional("method", method)?
            .unwrap_or(usual_method.to_owned()),
        path: path.template()?.clone(),
        headers: pairs(node, "headers", |Entry { key, value }| {
            Ok((header_name(key)?, value.template()?.clone()))
        })?,
        json,
        status: node.optional("status", |status| status.number("a status such as 200"))?,
        expect: node.optional("expect", expectation)?,
        save,
    };
    context.detail = Detail::Request {
        is_get: exchange.method == "GET",
    };
    action(move |board, saved| {
        let body = board.service(service).http(&exchange.request(saved)?)?;
        if !exchange.save.is_empty() {
            let reply: serde_json::Value = body.parse().unwrap_or_default();
            for (name, pointer) in &exchange.save {
                saved.extend(reply.pointer(pointer).map(|it| (name.clone(), it.clone())));
            }
        }
        Ok(())
    })
}

fn expectation(node: &Node) -> Result<Node> {
    let is_empty = node.is_blank() || node.is("") || node.entries().is_ok_and(<[_]>::is_empty);
    match is_empty {
        true => Err(node.error("any reply has this").help("leave `expect` out")),
        false => Ok(node.clone()),
    }
}

fn pairs<T>(node: &Node, key: &str, read: impl Fn(&Entry) -> Result<T>) -> Result<Vec<T>> {
    node.get(key)
        .map_or(Ok(&[][..]), Node::entries)?
        .iter()
        .map(read)
        .collect()
}

pub(super) fn pointer(node: &Node) -> Result<String> {
    let pointer = Some(node.text()?).filter(|text| text.is_empty() || text.starts_with('/'));
    pointer.ok_or_else(|| node.mismatch("a JSON pointer such as /token"))
}

fn method(node: &Node) -> Result<String> {
    (node.choice(&METHODS.map(|name| (name, name)))).map(String::from)
}

impl Exchange {
    fn request(&self, saved: &Saved) -> Outcome<HttpRequest> {
        // A value at the very start is a path itself, such as a link that the server gave out.
        let path = (self.path).render_escaped(saved, |before, value| match before {
            "" => format!("/{}", value.trim_start_matches('/')),
            _ => utf8_percent_encode(value, ESCAPED_IN_VALUE).to_string(),
        });
        let path = utf8_percent_encode(path.strip_prefix('/').unwrap_or(&path), ESCAPED_IN_PATH)
            .to_string();
        let mut request = HttpRequest::new(&self.method, &format!("/{path}"));
        for (name, value) in &self.headers {
            request = request.header(name, &value.render(saved));
        }
        if let Some(json) = &self.json {
            request = request.json(json.to_json(saved));
        }
        if let Some(expect) = &self.expect {
            request = match expect.template().map(|text| text.render(saved)) {
                Ok(text) if text.is_empty() => {
                    let message = format!("{} /{path}: `expect` is an empty text", self.method);
                    return Problem::new(message).unmet();
                }
                Ok(text) => request.expect_text(&text),
                Err(_) => request.expect_json(expect.to_json(saved)),
            };
        }
        request = (self.status.into_iter()).fold(request, HttpRequest::expect_status);
        Ok((self.save.iter()).fold(request, |it, (_, pointer)| it.expect_value_at(pointer)))
    }
}

fn forbid_reply(node: &Node, context: &mut Context) -> Result<Action> {
    let service = context.service(node, node.get(SERVICE.name()), Purpose::Http)?;
    let template = PatternTemplate::read(node, REPLY_KEYS, context)?;
    let path = (node.optional("path", request_path)?).unwrap_or("/".to_owned());
    action(move |board, saved| {
        board
            .service(service)
            .expect_no_reply(&path, template.fill(saved)?)
    })
}
