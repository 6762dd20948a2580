//! The routes, and the checks that every request passes on its way to the games.

mod body;
mod connections;
mod crowd;
mod rate;
mod reply;
mod request;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::routing::{MethodRouter, get, post};
use battleship_rules::wire::Code;
use battleship_rules::{armada::wire as armada_wire, duel::wire as duel_wire};
use serde::{Serialize, de::DeserializeOwned};
use tokio::net::TcpListener;

pub use connections::listen;

use self::crowd::Crowd;
use self::rate::RateLimit;
use self::request::Call;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::games::{Context, Done, armada, duel};
use crate::worker::Worker;

/// How long a request's head may take to arrive, and then its body.
const PATIENCE: Duration = Duration::from_secs(10);

struct Shared {
    patience: Option<Duration>,
    worker: Worker,
    clock: Clock,
    rate_limit: RateLimit,
}

/// Answers requests until `stop` completes.
pub async fn serve(
    listener: TcpListener,
    worker: Worker,
    clock: Clock,
    rate: NonZeroU32,
    stop: impl Future<Output = ()>,
) {
    // Under a test clock, a client that is paused in a debugger has not been slow.
    let patience = (!clock.is_test()).then_some(PATIENCE);
    let shared = Arc::new(Shared {
        patience,
        worker,
        clock,
        rate_limit: RateLimit::new(rate),
    });
    let routes = routes().with_state(shared);
    connections::serve(listener, routes, Crowd::new(rate), patience, stop).await;
}

fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/health", query(|_| Ok(Done {})))
        .route(armada_wire::JOIN, command(armada::join))
        .route(armada_wire::FLEET, command(armada::fleet))
        .route(armada_wire::TURN, command(armada::turn))
        .route(
            armada_wire::LOGOUT,
            post(|call: Call| call.run(armada::logout)),
        )
        .route(armada_wire::STATUS, query(armada::status))
        .route(armada_wire::VIEW, query(armada::view))
        .route(armada_wire::MOVES, query(armada::moves))
        .route(armada_wire::LEADERBOARD, query(armada::leaderboard))
        .route(duel_wire::JOIN, command(duel::join))
        .route(duel_wire::STATE, query(duel::state))
        .route(duel_wire::SHOOT, command(duel::shoot))
        .route(duel_wire::AGAIN, command(duel::again))
        .route(duel_wire::LEAVE, post(|call: Call| call.run(duel::leave)))
        .fallback(async |_: Call| Error::refused(Code::NotFound, "There is no such route."))
        .method_not_allowed_fallback(async |_: Call| {
            Error::refused(
                Code::MethodNotAllowed,
                "This route does not take that method.",
            )
        })
}

/// A GET.
fn query<T: Serialize + 'static>(
    route: fn(&mut Context) -> Result<T>,
) -> MethodRouter<Arc<Shared>> {
    get(move |call: Call| call.run(route))
}

/// A POST with a JSON body.
fn command<B, T>(route: fn(&mut Context, B) -> Result<T>) -> MethodRouter<Arc<Shared>>
where
    B: DeserializeOwned + Send + 'static,
    T: Serialize + 'static,
{
    post(move |call: Call, request: Request| async move {
        let body = body::read_json(request.into_body(), call.patience()).await?;
        call.run(move |context| route(context, body)).await
    })
}
