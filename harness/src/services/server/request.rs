//! A request of the harness's own, to a service or to a board.

use std::sync::Arc;

use crate::diagnostics::secrets::Secrets;

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub payload: Option<Payload>,
}

#[derive(Clone)]
pub struct Payload {
    pub content_type: String,
    pub bytes: Arc<[u8]>,
}

impl Request {
    pub fn get(path: &str) -> Self {
        Self {
            method: "GET".to_owned(),
            path: path.to_owned(),
            headers: Vec::new(),
            payload: None,
        }
    }

    pub fn body(&self) -> &[u8] {
        self.payload.as_ref().map_or(&[], |it| &it.bytes)
    }

    /// Whether it states a length, be it zero.
    pub fn has_body(&self) -> bool {
        self.payload.is_some() || ["POST", "PUT", "PATCH"].contains(&self.method.as_str())
    }

    /// Its own headers, after those of `defaults` and of its body that they do not replace.
    pub fn headers_with(&self, defaults: &[(&str, String)]) -> Vec<(String, String)> {
        let content = (self.payload.iter()).map(|it| ("Content-Type", it.content_type.clone()));
        let is_free = |name| !(self.headers.iter()).any(|(own, _)| own.eq_ignore_ascii_case(name));
        let defaults = defaults.iter().cloned().chain(content);
        let defaults = defaults.filter(|(name, _)| is_free(name));
        let defaults = defaults.map(|(name, value)| (name.to_owned(), value));
        defaults.chain(self.headers.clone()).collect()
    }

    /// Teaches `secrets` its credentials.
    pub fn disclose_to(&self, secrets: &Secrets) {
        disclose_headers(&self.headers, secrets);
        let texts = str::from_utf8(self.body()).into_iter().chain([&*self.path]);
        texts.for_each(|text| secrets.overhear(text.as_bytes()));
    }
}

pub(super) fn disclose_headers(headers: &[(String, String)], secrets: &Secrets) {
    for (name, value) in headers {
        secrets.overhear(format!("{name}: {value}").as_bytes());
    }
}
