//! The two requests that a download needs. A file appears under its name only when it is whole and
//! has the expected checksum.
//!
//! The clients of hf-hub 0.5 read a file's commit from the answer to a GET, but some mirrors give
//! it only for a HEAD, as Hugging Face's Python client asks. hf-hub 1 builds aws-lc and Xet.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use reqwest::blocking::Response;
use reqwest::header::LOCATION;
use reqwest::redirect::Policy;
use reqwest::{Method, StatusCode, Url};
use ring::digest::{Context, SHA256};

use super::name::is_commit;
use super::settings::Hub;
use crate::error::Cause;

/// How long the hub may stay silent.
const TIMEOUT: Duration = Duration::from_secs(300);

const MOST_REDIRECTS: usize = 10;

/// The hub has no such file.
#[derive(Debug, thiserror::Error)]
#[error("the hub answered 404 Not Found")]
pub struct NotFound;

/// What the hub says about a file.
pub struct Metadata {
    pub commit: Option<String>,
    /// Given for large files only.
    pub sha256: Option<String>,
}

/// Asks about the file at `url`.
pub fn metadata(hub: &Hub, url: &str) -> Result<Metadata, Cause> {
    // The hub sends large files on to a storage service, whose headers mean other things.
    let response = send(hub, Method::HEAD, url, false)?;
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    let is_sha256 = |tag: &&str| tag.len() == 64 && tag.bytes().all(|b| b.is_ascii_hexdigit());
    let tag = header("x-linked-etag").or(header("etag")).map(|tag| tag.trim_matches('"'));
    Ok(Metadata {
        commit: header("x-repo-commit").filter(|commit| is_commit(commit)).map(String::from),
        sha256: tag.filter(is_sha256).map(str::to_lowercase),
    })
}

/// Saves what is at `url` as `file` in `folder`.
pub fn download(
    hub: &Hub,
    url: &str,
    folder: &Path,
    file: &str,
    expected_sha256: Option<&str>,
) -> Result<(), Cause> {
    let mut response = send(hub, Method::GET, url, true)?;
    if !response.status().is_success() {
        return Err(format!("the hub answered {}", response.status()).into());
    }
    let size = response.content_length();

    let cannot_write = |error| format!("cannot write to {}: {error}", folder.display());
    std::fs::create_dir_all(folder).map_err(cannot_write)?;
    // A plain temporary file could be read only by its owner, and caches are often shared.
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
    let mut draft = draft.map_err(cannot_write)?;

    let mut digest = Context::new(&SHA256);
    let mut buffer = vec![0; 1 << 16];
    let mut arrived = 0;
    loop {
        let length = response.read(&mut buffer)?;
        if length == 0 {
            break;
        }
        digest.update(&buffer[..length]);
        draft.write_all(&buffer[..length]).map_err(cannot_write)?;
        arrived += length as u64;
        if let Some(progress) = &hub.progress {
            progress(file, arrived, size);
        }
    }

    let sha256: String = digest.finish().as_ref().iter().map(|b| format!("{b:02x}")).collect();
    if let Some(expected) = expected_sha256
        && expected != sha256
    {
        return Err(format!("its SHA-256 is {sha256}, not {expected}").into());
    }
    draft.as_file().sync_all().map_err(cannot_write)?;
    draft.persist(folder.join(file))?;
    Ok(())
}

/// Follows redirects, but out of the hub only if it `may_leave`.
fn send(hub: &Hub, method: Method, url: &str, may_leave: bool) -> Result<Response, Cause> {
    if hub.offline {
        return Err("it is not in the cache, and HF_HUB_OFFLINE forbids requests".into());
    }
    #[allow(deprecated, reason = "the other provider, aws-lc, is a much larger build")]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only if the process has chosen a provider already, which serves as well.
    _ = provider.install_default();
    let client = reqwest::blocking::Client::builder()
        .user_agent(concat!("relflow/", env!("CARGO_PKG_VERSION")))
        .no_gzip()
        .redirect(Policy::none())
        .timeout(TIMEOUT)
        .build()?;
    let mut url = Url::parse(url)?;
    let origin = url.origin();
    // reqwest's own redirects would give the token to the second address at another host.
    for _ in 0..=MOST_REDIRECTS {
        let mut request = client.request(method.clone(), url.clone());
        if let Some(token) = hub.token.as_ref().filter(|_| url.origin() == origin) {
            request = request.bearer_auth(token);
        }
        // A storage service's address is signed, so it is no part of an error.
        let response = request.send().map_err(reqwest::Error::without_url)?;
        let location =
            response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
        let next = location.and_then(|location| url.join(location.to_str().ok()?).ok());
        match next.filter(|next| may_leave || next.origin() == origin) {
            Some(next) => url = next,
            None => return checked(response),
        }
    }
    Err("the hub redirects too often".into())
}

fn checked(response: Response) -> Result<Response, Cause> {
    match response.status() {
        StatusCode::NOT_FOUND => Err(NotFound.into()),
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            Err(format!("the hub answered {status}; check the name and HF_TOKEN").into())
        }
        status if status.is_client_error() || status.is_server_error() => {
            Err(format!("the hub answered {status}").into())
        }
        _ => Ok(response),
    }
}
