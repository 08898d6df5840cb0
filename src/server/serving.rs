//! Listening, and the router.

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Json, Router, middleware};
use tokio::sync::oneshot;

use super::access::{self, Access};
use super::refusal::Refusal;
use super::{changes, connections, health, metrics, openapi, reads, relay, state, writes};

use crate::catalog::QUERIES;
use crate::engine::Engine;
use crate::error::{Invalid, Result};
use crate::platform::spawn;

/// A server that is answering. Dropping this stops it.
pub struct Serving {
    /// Where it listens.
    pub address: SocketAddr,
    /// The file in the store that tells commands the address.
    announcement: PathBuf,
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

/// Takes the port, so that a busy one is known before a store is opened.
pub fn listen(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|cause| {
        let action = format!("listen on {address}");
        Invalid::CannotStart { action, cause: cause.to_string() }.into()
    })
}

/// Serves on a thread of its own, and leaves word in the store of where.
pub fn start(engine: Engine, listener: TcpListener, access: Access) -> Result<Serving> {
    let failed = |cause: std::io::Error| Invalid::CannotStart {
        action: "serve".into(),
        cause: cause.to_string(),
    };
    let address = listener.local_addr().map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let listener =
        runtime.block_on(async { tokio::net::TcpListener::from_std(listener) }).map_err(failed)?;
    let announcement = relay::announce(&engine.latest().folder(), address, &access.secret)?;

    runtime.spawn(connections::serve(listener, router(engine, access)));
    let (stop, stopped) = oneshot::channel();
    // Dropping the runtime closes the connections, and waits for the requests that are at work.
    let thread = spawn("server", move || runtime.block_on(stopped).unwrap_or_default());
    Ok(Serving { address, announcement, stop: Some(stop), thread: Some(thread) })
}

impl Drop for Serving {
    fn drop(&mut self) {
        std::fs::remove_file(&self.announcement).ok();
        self.stop = None;
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}

fn router(engine: Engine, access: Access) -> Router {
    let mut router = Router::new();
    for entry in QUERIES {
        let handler = move |State(server), request| reads::handle(server, entry, request);
        if let Some(path) = entry.declaration.route {
            if reads::answers_get(entry) {
                router = router.route(path, get(handler));
            }
            if entry.declaration.file.is_some() {
                router = router.route(path, post(handler));
            }
        }
    }
    for entry in crate::writes::all() {
        let handler =
            move |State(server), path, request| writes::handle(server, entry, path, request);
        if let Some(path) = entry.declaration.route {
            router = router.route(
                path,
                if entry.declaration.deletes { delete(handler) } else { post(handler) },
            );
        }
    }

    let no_route = Refusal::new(
        StatusCode::NOT_FOUND,
        "not_found",
        "unknown_route",
        "there is no such route; /openapi.json lists them",
    );
    let wrong_method = Refusal::new(
        StatusCode::METHOD_NOT_ALLOWED,
        "invalid",
        "wrong_method",
        "this route takes another method; /openapi.json lists them",
    );
    router
        .route(relay::PATH, post(relay::handle))
        .route("/v1/changes", get(changes::stream))
        .route("/healthz", get(health::check))
        .route("/metrics", get(metrics::text))
        .route("/openapi.json", get(|| async { Json(openapi::description()) }))
        .fallback(|| async { no_route })
        .method_not_allowed_fallback(|| async { wrong_method })
        .layer(middleware::from_fn_with_state(Arc::new(access), access::guard))
        .with_state(Arc::new(state::ServerState::new(engine.impatient())))
}
