//! Reading a request's body, within limits.

use std::time::Duration;

use axum::body::Body;
use battleship_rules::wire::Code;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// A turn of 32 moves is under 2 KB.
const MAX_BODY: usize = 16 * 1024;
/// Closing on a client that is still sending resets the connection, and it would never read why.
/// So up to this much of a body that is too large is read and thrown away.
const MAX_DISCARDED: usize = 16 * 1024 * 1024;

/// Reads a JSON object, whatever the `Content-Type` says.
pub async fn read_json<T: DeserializeOwned>(body: Body, patience: Duration) -> Result<T> {
    let bytes = tokio::time::timeout(patience, read(body))
        .await
        .map_err(|_| Error::refused(Code::Timeout, "The body did not arrive in time."))??;
    // Serde would also take a struct's fields from a list.
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(Error::refused(
            Code::Malformed,
            "The body must be a JSON object.",
        ));
    }
    serde_json::from_slice(&bytes)
        .map_err(|error| Error::refused(Code::Malformed, format!("Bad JSON: {error}.")))
}

async fn read(mut body: Body) -> Result<Vec<u8>> {
    let (mut bytes, mut length) = (Vec::new(), 0);
    while length <= MAX_DISCARDED
        && let Some(frame) = body.frame().await
    {
        let frame = frame.map_err(|_| Error::refused(Code::Malformed, "The body was cut off."))?;
        let data = frame.into_data().unwrap_or_default();
        length += data.len();
        if length <= MAX_BODY {
            bytes.extend_from_slice(&data);
        }
    }
    if length > MAX_BODY {
        let message = format!("A body is at most {MAX_BODY} bytes.");
        return Err(Error::refused(Code::TooLarge, message));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::pin::Pin;
    use std::task::{Context, Poll};

    use hyper::body::{Bytes, Frame};

    use super::*;

    struct Silent;

    impl hyper::body::Body for Silent {
        type Data = Bytes;
        type Error = Infallible;

        fn poll_frame(
            self: Pin<&mut Self>,
            _: &mut Context,
        ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
            Poll::Pending
        }
    }

    #[tokio::test]
    async fn a_body_that_never_comes_is_given_up() {
        let result = read_json::<()>(Body::new(Silent), Duration::ZERO).await;
        assert!(matches!(result, Err(Error::Refused(problem)) if problem.error == Code::Timeout));
    }
}
