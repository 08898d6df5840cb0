//! Takes connections, and closes those that say nothing.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::Listener;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::OnceCell;
use tower_layer::Layer;

use crate::platform::is_from_this_user;

/// How long a connection may take over a request's head, or stay idle between requests.
const HEAD_TIME: Duration = Duration::from_secs(20);

/// The two ends of the connection that a request came by.
#[derive(Clone)]
pub struct Caller {
    client: SocketAddr,
    server: SocketAddr,
    is_owner: Arc<OnceCell<bool>>,
}

impl Caller {
    /// Whether the client runs as the server's user. The system is asked once for each connection.
    pub async fn is_owner(&self) -> bool {
        let Self { client, server, .. } = *self;
        let ask = || async move {
            tokio::task::spawn_blocking(move || is_from_this_user(client, server))
                .await
                .unwrap_or(false)
        };
        *self.is_owner.get_or_init(ask).await
    }
}

/// Answers with `router` for ever.
pub async fn serve(mut listener: TcpListener, router: Router) {
    loop {
        // This waits and tries again when the process is out of file descriptors.
        let (socket, client) = Listener::accept(&mut listener).await;
        let Ok(server) = socket.local_addr() else { continue };
        let caller = Extension(Caller { client, server, is_owner: Arc::default() });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_TIME)
            .serve_connection(
                TokioIo::new(socket),
                TowerToHyperService::new(caller.layer(router.clone())),
            );
        tokio::spawn(connection);
    }
}
