//! The command line's way to the engine that is running on its store.

use std::io::Write;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::live::Request;
use crate::sources::web::{client, describe};
use crate::store::Lock;
use crate::{Error, Result};

/// The route that takes [`Request`]s. It is no part of the API, and changes with the release.
pub const PATH: &str = "/internal/request";

/// Where a running engine listens.
#[derive(Serialize, Deserialize)]
pub struct Remote {
    address: SocketAddr,
    secret: String,
}

/// Leaves word in the store of where its engine listens, for the store's owner alone to read.
pub fn announce(folder: &Path, mut address: SocketAddr, secret: &str) -> Result<()> {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    let (path, mut options) = (folder.join(Lock::SERVER), std::fs::File::options());
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let note = serde_json::json!(Remote { address, secret: secret.into() }).to_string();
    options
        .write(true)
        .create_new(true)
        .open(&path)
        .and_then(|mut file| file.write_all(note.as_bytes()))
        .map_err(Error::at(&path))
}

impl Remote {
    /// The engine that is running on the store in `folder`, if one is.
    pub fn find(folder: &Path) -> Option<Self> {
        let remote =
            serde_json::from_slice(&std::fs::read(folder.join(Lock::SERVER)).ok()?).ok()?;
        Lock::is_held(folder).then_some(remote)
    }

    /// Sends `request`, and waits for as long as it takes.
    pub fn send<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        let lost = |error: reqwest::Error| {
            Error::Source(format!(
                "the engine at {} did not answer: {}",
                self.address,
                describe(&error)
            ))
        };
        let client = client(|builder| builder.timeout(None).tls_certs_only([]))?;
        loop {
            let response = client
                .post(format!("http://{}{PATH}", self.address))
                .bearer_auth(&self.secret)
                .json(request)
                .send()
                .map_err(lost)?;
            if response.status().is_success() {
                return response.json().map_err(lost);
            }
            let refusal: Value = response.json().map_err(lost)?;
            let message = refusal["error"]["message"].as_str().unwrap_or("it refused").to_owned();
            match refusal["error"]["code"].as_str() {
                Some("busy") => std::thread::sleep(Duration::from_millis(100)),
                Some("cluster") => return Err(Error::Cluster(message)),
                Some("not_found") => return Err(Error::NotFound(message)),
                _ => return Err(Error::Invalid(message)),
            }
        }
    }
}
