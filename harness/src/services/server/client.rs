//! Requests from the harness itself to the scenario's server.

use std::fmt;
use std::time::Duration;

use ureq::{Agent, http};

use super::history::Event;
use super::{HttpReply, Request, Server};
use crate::input::limits;

pub struct NoReply(ureq::Error);

impl NoReply {
    pub fn timed_out(&self) -> bool {
        matches!(self.0, ureq::Error::Timeout(_))
    }
}

impl fmt::Display for NoReply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            ureq::Error::Io(error) => f.write_str(&crate::diagnostics::cause(error)),
            ureq::Error::Timeout(_) => f.write_str("no reply within `reply-timeout`"),
            other => other.fmt(f),
        }
    }
}

impl Server {
    /// `now` is the virtual time, for the clock header.
    pub fn send(&mut self, request: &Request, now: Duration) -> Result<HttpReply, NoReply> {
        let reply = self.ask(request, now);
        request.disclose_to(&self.secrets);
        reply.iter().for_each(|it| it.disclose_to(&self.secrets));
        self.secrets.refresh(false);
        let event = Event::FromStep(request.clone(), now, reply.as_ref().ok().cloned());
        self.history.add(event);
        reply
    }

    /// The same, off the record.
    pub(super) fn ask(&self, request: &Request, now: Duration) -> Result<HttpReply, NoReply> {
        let mut builder = http::Request::builder()
            .method(request.method.as_str())
            .uri(format!("http://{}{}", self.address(), request.path));
        let clock = self
            .config
            .clock_header
            .as_deref()
            .map(|name| (name, now.as_millis().to_string()));
        for (name, value) in request.headers_with(clock.as_slice()) {
            builder = builder.header(name, value);
        }
        self.exchange(builder, request).map_err(NoReply)
    }

    fn exchange(
        &self,
        builder: http::request::Builder,
        request: &Request,
    ) -> Result<HttpReply, ureq::Error> {
        let agent: Agent = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .allow_non_standard_methods(true)
            .timeout_global(Some(self.config.reply_timeout))
            .build()
            .into();
        let mut response = match request.has_body() {
            true => agent.run(builder.body(request.body())?),
            false => agent.run(builder.body(())?),
        }?;
        let headers = response.headers().iter().map(|(name, value)| {
            (
                name.to_string(),
                String::from_utf8_lossy(value.as_bytes()).into(),
            )
        });
        let (status, headers) = (response.status().as_u16(), headers.collect());
        let body = response.body_mut().with_config();
        let body = body.limit(limits::MESSAGE.most as u64).read_to_vec()?;
        Ok(HttpReply::new(status, headers, &body).map_err(std::io::Error::other)?)
    }
}
