//! The HTTP API: a thin face over a running [`Service`].

mod access;
mod call;
mod changes;
mod console;
mod metrics;
mod openapi;
mod remote;
mod routes;

pub use access::Access;
pub use remote::Remote;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{RawPathParams, Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, get, on};
use axum::{Json, Router, middleware};
use serde_json::json;
use tokio::sync::Semaphore;

use self::call::Call;
use self::routes::{ROUTES, Route};
use crate::live::Service;
use crate::notice::warn;
use crate::{Error, Result};

/// The most bytes in a request's body, and how long it may take to arrive.
const BODY_LIMIT: usize = 64 << 20;
const BODY_TIME: std::time::Duration = std::time::Duration::from_secs(60);

/// How many writes, and how many reads, may be under way before more are answered 429.
const WRITES: usize = 16;
const READS: usize = 64;

struct Server {
    service: Arc<Service>,
    access: Access,
    writes: Arc<Semaphore>,
    reads: Arc<Semaphore>,
    streams: Arc<Semaphore>,
}

/// Serves on a thread of its own, and leaves word in the store of where. Returns the address.
pub fn start(service: Arc<Service>, listener: TcpListener, access: Access) -> Result<SocketAddr> {
    let failed = |cause: std::io::Error| Error::Invalid(format!("cannot serve: {cause}"));
    let address = listener.local_addr().map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    remote::announce(service.engine.latest().log().folder(), address, &access.secret)?;

    let [writes, reads, streams] =
        [WRITES, READS, READS].map(|permits| Arc::new(Semaphore::new(permits)));
    let server = Arc::new(Server { service, access, writes, reads, streams });
    let with_route = |router: Router<_>, route: &'static Route| {
        let method = Method::from_bytes(route.method.as_bytes())
            .ok()
            .and_then(|method| MethodFilter::try_from(method).ok());
        let handler = move |State(server), path, request| handle(server, route, path, request);
        router.route(route.path, on(method.unwrap_or(MethodFilter::GET), handler))
    };
    let router = ROUTES
        .iter()
        .fold(Router::new(), with_route)
        .route("/v1/changes", get(changes::stream))
        .route("/v1/clicks/export", get(word2vec))
        .route("/healthz", get(|| async { "ok\n" }))
        .route("/metrics", get(metrics::text))
        .route("/openapi.json", get(|| async { Json(openapi::description()) }))
        .fallback(|| async {
            refuse(
                StatusCode::NOT_FOUND,
                "not_found",
                "there is no such route; /openapi.json lists them",
            )
        })
        .method_not_allowed_fallback(|| async {
            refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                "invalid",
                "this route takes another method; /openapi.json lists them",
            )
        })
        .layer(middleware::from_fn_with_state(server.clone(), access::guard))
        .with_state(server);
    crate::engine::spawn("server", move || {
        let served = runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
        });
        served.unwrap_or_else(|cause| warn(format_args!("the server has stopped: {cause}")));
    });
    Ok(address)
}

async fn handle(
    server: Arc<Server>,
    route: &'static Route,
    path: RawPathParams,
    request: Request<Body>,
) -> Response {
    let queue = if route.method == "GET" { &server.reads } else { &server.writes };
    let Ok(turn) = queue.clone().try_acquire_owned() else { return busy() };
    let query =
        url::form_urlencoded::parse(request.uri().query().unwrap_or("").as_bytes()).into_owned();
    let parameters =
        path.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).chain(query).collect();
    let body = match tokio::time::timeout(
        BODY_TIME,
        axum::body::to_bytes(request.into_body(), BODY_LIMIT),
    )
    .await
    {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => {
            return refuse(
                StatusCode::PAYLOAD_TOO_LARGE,
                "invalid",
                "the body broke off, or is larger than 64 MiB",
            );
        }
        Err(_) => {
            return refuse(
                StatusCode::REQUEST_TIMEOUT,
                "invalid",
                "the body took over a minute to arrive",
            );
        }
    };
    blocking(move || {
        let _turn = turn;
        Call::new(&server.service, route, parameters, body)
            .and_then(|call| (route.answer)(&call))
            .map(Json)
    })
    .await
}

async fn word2vec(State(server): State<Arc<Server>>) -> Response {
    let Ok(turn) = server.reads.clone().try_acquire_owned() else { return busy() };
    blocking(move || {
        let (_turn, embeddings) = (turn, server.service.engine.latest().embeddings()?);
        Ok(embeddings.word2vec().map(|line| line + "\n").collect::<String>())
    })
    .await
}

/// Does `work` off the server's thread.
async fn blocking<T: IntoResponse + Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Response {
    let Ok(outcome) = tokio::task::spawn_blocking(work).await else {
        return refuse(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            "relflow failed on this request",
        );
    };
    match outcome {
        Ok(answer) => answer.into_response(),
        Err(error) => {
            let status = match error {
                Error::Invalid(_) => StatusCode::BAD_REQUEST,
                Error::NotFound(_) => StatusCode::NOT_FOUND,
                Error::Stopped | Error::Cluster(_) => StatusCode::SERVICE_UNAVAILABLE,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            };
            refuse(status, error.code(), &error.to_string())
        }
    }
}

fn busy() -> Response {
    let refusal =
        refuse(StatusCode::TOO_MANY_REQUESTS, "busy", "the queue is full; try again shortly");
    ([(header::RETRY_AFTER, "1")], refusal).into_response()
}

fn refuse(status: StatusCode, code: &str, message: &str) -> Response {
    (status, Json(json!({"error": {"code": code, "message": message}}))).into_response()
}
