//! Taking a request's head apart: its time, its sender and its token.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::{HeaderMap, StatusCode, header::AUTHORIZATION, request::Parts};
use axum::response::Response;
use battleship_rules::wire::Code;
use serde::Serialize;

use super::{Shared, reply};
use crate::error::{Error, Result};
use crate::games::Context;

const TIME_HEADER: &str = "X-Virtual-Time-Ms";
/// Thousands of years, and far from where adding a deadline would overflow.
const MAX_TIME: u64 = 1 << 48;

/// A request that is within its sender's rate.
pub struct Call {
    shared: Arc<Shared>,
    now: u64,
    token: Option<String>,
}

impl FromRequestParts<Arc<Shared>> for Call {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, shared: &Arc<Shared>) -> Result<Self> {
        if shared.clock.is_test() {
            shared.clock.advance_to(claimed_time(&parts.headers)?);
        }
        let now = shared.clock.now();
        let sender = parts.extensions.get::<IpAddr>();
        if !sender.is_some_and(|&sender| shared.rate_limit.admit(sender, now)) {
            return Err(Error::refused(
                Code::RateLimited,
                "Too many requests. Wait a moment.",
            ));
        }
        Ok(Self {
            shared: Arc::clone(shared),
            now,
            token: bearer(&parts.headers),
        })
    }
}

impl Call {
    pub fn patience(&self) -> Duration {
        self.shared.patience.unwrap_or(Duration::MAX)
    }

    /// Runs a route on the database's thread, and gives its reply once that is committed.
    pub async fn run<T: Serialize>(
        self,
        route: impl FnOnce(&mut Context) -> Result<T> + Send + 'static,
    ) -> Result<Response> {
        let work = Box::new(|context: &mut Context| {
            Ok(serde_json::to_vec(&route(context)?).map_err(anyhow::Error::from)?)
        });
        let json = self.shared.worker.run(self.now, self.token, work).await?;
        Ok(reply::json(StatusCode::OK, json))
    }
}

fn claimed_time(headers: &HeaderMap) -> Result<u64> {
    let Some(value) = headers.get(TIME_HEADER) else {
        return Ok(0);
    };
    let time = value.to_str().ok().and_then(|text| text.parse().ok());
    time.filter(|&time| time < MAX_TIME).ok_or_else(|| {
        Error::refused(
            Code::Malformed,
            format!("{TIME_HEADER} is a whole number below {MAX_TIME}."),
        )
    })
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("Bearer")
        .then(|| token.trim().to_owned())
}
