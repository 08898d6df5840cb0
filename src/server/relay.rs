//! The route by which commands reach the engine that is running on their store.
//!
//! It is no part of the API, and changes with the release. Only a process that can read the
//! store's [announcement](Announcement) has its secret.

use std::io::Write as _;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::call::Call;
pub use super::refusal::ErrorBody;
use super::refusal::Refusal;
use super::state::{ServerState, blocking};
use crate::catalog::{self, Format};

use crate::engine::Engine;
use crate::error::{Error, Invalid, Result};

use crate::store::Lock;
use crate::writes;

/// The route that takes [`Request`]s.
pub const PATH: &str = "/internal/request";

/// What a command asks of a running engine. It is answered in JSON.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Gives the [pieces](catalog::Piece) of an answer that includes every write so far.
    Query {
        /// The query's name in the catalog.
        name: String,
        /// Its parameters.
        arguments: Map<String, Value>,
        /// Whom the answer is for.
        format: Format,
    },
    /// Gives the reply to a write.
    Write {
        /// The write's name.
        name: String,
        /// Its fields.
        arguments: Map<String, Value>,
    },
}

/// Where a running engine listens.
#[derive(Serialize, Deserialize)]
pub struct Announcement {
    /// An address that reaches it from this machine.
    pub address: SocketAddr,
    /// The token for [`PATH`].
    pub secret: String,
}

impl Announcement {
    /// That of the engine which is running on the store in `folder`, if one is.
    pub fn find(folder: &Path) -> Option<Self> {
        let bytes = std::fs::read(folder.join(Lock::SERVER)).ok()?;
        // An engine that was killed leaves its file behind.
        serde_json::from_slice(&bytes).ok().filter(|_| Lock::is_held(folder))
    }
}

/// Leaves word in the store of where its engine listens, for the store's owner alone to read.
pub(super) fn announce(folder: &Path, mut address: SocketAddr, secret: &str) -> Result<PathBuf> {
    match address {
        SocketAddr::V4(_) if address.ip().is_unspecified() => {
            address.set_ip(Ipv4Addr::LOCALHOST.into())
        }
        SocketAddr::V6(_) if address.ip().is_unspecified() => {
            address.set_ip(Ipv6Addr::LOCALHOST.into())
        }
        _ => {}
    }
    let text = json!(Announcement { address, secret: secret.into() }).to_string();

    let path = folder.join(Lock::SERVER);
    let mut options = std::fs::File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .open(&path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(Error::at(&path))?;
    Ok(path)
}

pub(super) async fn handle(
    State(server): State<Arc<ServerState>>,
    request: axum::extract::Request,
) -> Result<Json<Value>, Refusal> {
    let call = Call::receive(request, &server.bodies).await?;
    let turn = server.writes.enter()?;
    let work = move || {
        let _turn = turn;
        Ok(call.body.json().and_then(|request| serve(&server.engine, request)))
    };
    blocking(work).await?.map(Json).map_err(Refusal::with_hint)
}

fn serve(engine: &Engine, request: Request) -> Result<Value> {
    let unknown = |name: &str| Invalid::BadBody(format!("this release has no {name:?}"));
    match request {
        Request::Query { name, arguments, format } => {
            let entry = catalog::find(&name).ok_or_else(|| unknown(&name))?;
            Ok(json!(
                entry.question(&arguments)?.pieces(&engine.context(engine.reader()?), format)?
            ))
        }
        Request::Write { name, arguments } => (writes::find(&name)
            .ok_or_else(|| unknown(&name))?
            .handler
            .perform)(engine, &arguments, None),
    }
}
