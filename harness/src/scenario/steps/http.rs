//! A request to a service, or to the server in a board.

use super::fields::{Pointers, expectation, pairs};
use super::request::{BOARD, HEADERS, PATH, PORT, RequestTemplate};
use super::{Action, Context, Detail, StepType, Target, action};
use crate::diagnostics::{self, Diagnostic, Outcome, Problem, Result, cause, shown};
use crate::host::files;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Any, Count, Either, Keys, Named, Path, Text, Words};
use crate::input::values::header_name;
use crate::input::yaml::{Entry, Node, Saved, Template};
use crate::input::{file, limits};
use crate::services::Purpose;
use crate::testbed::{HttpRequest, Kind};

pub const HTTP: StepType = StepType::new(
    Key(
        "http",
        Either(&[Text, Keys(KEYS)]),
        "Sends a request to a service or to the board, and checks the reply.",
    ),
    Kind::Expect,
    request,
)
.on(Target::Server);

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
#[rustfmt::skip]
const KEYS: &[Key] = &[
    PATH,
    Key("to", Text, "A service's name, `board`, or a host name that leads to the board."),
    PORT,
    Key("method", Words(&METHODS), "Default: POST with a body, else GET."),
    HEADERS,
    Key("json", Any, "The request's body, as JSON."),
    Key("form", Named(&Text), "The fields of a form, as the request's body."),
    Key("files", Named(&Path), "The form's files, by their fields. The form is then sent as multipart."),
    Key("body", Text, "The request's body, as it is."),
    Key("body-file", Path, "A file, as the request's body."),
    Key("redirects", Words(&["follow", "stop"]), "Default: stop, and check the redirect itself."),
    Key("status", Count, "Default: any 2xx."),
    Key("expect", Any, "What the reply's JSON must have, or a text in its body."),
    Key("expect-headers", Named(&Text), "Headers that the reply must have, with their values."),
    Key("save", Named(&Text), "Names for the values at JSON pointers, to be used as ${name}."),
    Key("save-headers", Named(&Text), "Names for the values of the reply's headers."),
];

struct Exchange {
    method: String,
    request: RequestTemplate,
    body: Option<Body>,
    follows_redirects: bool,
    status: Option<u16>,
    expect: Option<Node>,
    expect_headers: Vec<(String, Template)>,
    save: Pointers,
    /// Names, and the headers that have their values.
    save_headers: Vec<(String, String)>,
}

/// Files are read when the step runs, since a build may make them.
enum Body {
    Json(Node),
    Text(Template),
    File(diagnostics::Named),
    Form(Vec<(String, Template)>, Vec<(String, diagnostics::Named)>),
}

fn request(node: &Node, context: &mut Context) -> Result<Action> {
    let save = Pointers::read(node, context)?;
    let save_headers = pairs(node, "save-headers", |Entry { key, value }| {
        Ok((key.variable_name()?, header_name(value)?))
    })?;
    (context.saved).extend(save_headers.iter().map(|(name, _)| name.clone()));
    // No service has a dot in its name.
    let is_board = |to: &&Node| to.is(BOARD) || to.text().ok().is_none_or(|it| it.contains('.'));
    let service = match node.get("to").filter(is_board) {
        Some(_) => None,
        None => Some(
            (context.service(node, node.get("to"), Purpose::Http))
                .map_err(|error| error.note("`to: board` leads to the server in the firmware"))?,
        ),
    };
    let request = RequestTemplate::read(node, KEYS, service.is_none())?;
    let body = Body::read(node)?;
    let files = body.iter().flat_map(Body::files);
    if context.project.builds([]).is_empty() {
        files.clone().try_for_each(check)?;
    }
    let files = files.map(|file| file.path.clone()).collect();
    let usual_method = if body.is_some() { "POST" } else { "GET" };
    let method = node.optional("method", |it| it.choice(&METHODS.map(|name| (name, name))))?;
    let follows = node.optional("redirects", |it| {
        it.choice(&[("follow", true), ("stop", false)])
    })?;
    let exchange = Exchange {
        method: method.unwrap_or(usual_method).to_owned(),
        request,
        body,
        follows_redirects: follows.unwrap_or(false),
        status: node.optional("status", |status| status.number("a status such as 200"))?,
        expect: node.optional("expect", expectation)?,
        expect_headers: pairs(node, "expect-headers", |Entry { key, value }| {
            Ok((header_name(key)?, context.free_text(value)?))
        })?,
        save,
        save_headers,
    };
    context.detail = Detail::Request {
        is_get: exchange.method == "GET",
        is_for_board: service.is_none(),
        files,
    };
    action(move |board, saved| {
        let request = exchange.request(saved)?;
        let reply = match service {
            Some(service) => board.service(service).http_reply(&request)?,
            None => board.http_reply(&request)?,
        };
        for (name, header) in &exchange.save_headers {
            saved.extend(reply.header(header).map(|it| (name.clone(), it.into())));
        }
        Ok(exchange.save.save("reply", &reply.body, saved)?)
    })
}

impl Body {
    fn read(step: &Node) -> Result<Option<Self>> {
        let form = step.get("form").or(step.get("files"));
        let given = [
            step.get("json"),
            step.get("body"),
            step.get("body-file"),
            form,
        ];
        if let Some(second) = given.iter().flatten().nth(1) {
            let error = second.error("a request has only one body");
            return Err(error.help("give `json`, `body`, `body-file`, or `form` and `files`"));
        }
        given
            .iter()
            .flatten()
            .try_for_each(|it| it.refuse_cut_texts())?;
        Ok(Some(match given {
            [Some(json), ..] => Self::Json(json.clone()),
            [_, Some(text), ..] => Self::Text(text.template()?.clone()),
            [_, _, Some(file), _] => Self::File(file.path()?),
            [.., Some(form)] => {
                let field = |it: &Entry| Ok((it.key.text()?, it.value.template()?.clone()));
                let fields = pairs(step, "form", field)?;
                let files = pairs(step, "files", |it| Ok((it.key.text()?, it.value.path()?)))?;
                if fields.is_empty() && files.is_empty() {
                    return Err(form
                        .error("this form is empty")
                        .help("write `method: POST`"));
                }
                Self::Form(fields, files)
            }
            _ => return Ok(None),
        }))
    }

    fn files(&self) -> Vec<&diagnostics::Named> {
        match self {
            Self::File(file) => vec![file],
            Self::Form(_, files) => files.iter().map(|(_, file)| file).collect(),
            _ => Vec::new(),
        }
    }

    fn add_to(&self, mut request: HttpRequest, saved: &Saved) -> Result<HttpRequest> {
        Ok(match self {
            Self::Json(json) => request.json(json.to_json(saved)),
            Self::Text(text) => request.body("text/plain; charset=utf-8", text.render(saved)),
            Self::File(file) => request.body("application/octet-stream", read(file)?),
            Self::Form(fields, files) => {
                for (name, value) in fields {
                    request = request.field(name, &value.render(saved));
                }
                for (field, file) in files {
                    request = request.file(field, &files::name(&file.path), read(file)?);
                }
                request
            }
        })
    }
}

fn unreadable(named: &diagnostics::Named, why: &std::io::Error) -> Diagnostic {
    let message = format!("cannot read {}: {}", shown(&named.path), cause(why));
    named.blame(Diagnostic::new(message))
}

fn check(named: &diagnostics::Named) -> Result<()> {
    file::check(&named.path, limits::MESSAGE).map_err(|why| unreadable(named, &why))
}

fn read(named: &diagnostics::Named) -> Result<Vec<u8>> {
    file::read(&named.path, limits::MESSAGE).map_err(|why| unreadable(named, &why))
}

impl Exchange {
    fn request(&self, saved: &Saved) -> Outcome<HttpRequest> {
        let mut request = self.request.fill(&self.method, saved)?;
        if let Some(body) = &self.body {
            request = body.add_to(request, saved)?;
        }
        if self.follows_redirects {
            request = request.follow_redirects();
        }
        if let Some(expect) = &self.expect {
            request = match expect.template().map(|text| text.render(saved)) {
                Ok(text) if text.is_empty() => {
                    let (method, path) = (&self.method, self.request.path(saved));
                    return Problem::new(format!("{method} {path}: `expect` is an empty text"))
                        .unmet();
                }
                Ok(text) => request.expect_text(&text),
                Err(_) => request.expect_json(expect.to_json(saved)),
            };
        }
        for (name, value) in &self.expect_headers {
            request = request.expect_header(name, &value.render(saved));
        }
        for (_, header) in &self.save_headers {
            request = request.expect_value_of(header);
        }
        request = (self.status.into_iter()).fold(request, HttpRequest::expect_status);
        Ok((self.save.0.iter()).fold(request, |it, (_, pointer)| it.expect_value_at(pointer)))
    }
}
