//! Takes connections, and closes those that say nothing.

use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;

/// How long a connection may take over a request's head, or stay idle between requests.
const HEAD_TIME: Duration = Duration::from_secs(20);

/// Answers with `router` for ever.
pub async fn serve(mut listener: TcpListener, router: Router) {
    loop {
        // This waits and tries again when the process is out of file descriptors.
        let (socket, _) = Listener::accept(&mut listener).await;
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_TIME)
            .serve_connection(TokioIo::new(socket), TowerToHyperService::new(router.clone()));
        tokio::spawn(connection);
    }
}
