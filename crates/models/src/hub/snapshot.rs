//! One commit of a model on a hub, and its folder in the cache.
//!
//! A branch is looked up once and then remembered, so all files come from the same commit.

use std::path::PathBuf;

use hf_hub::{Cache, CacheRepo, Repo, RepoType};

use super::client;
use super::name::{HubName, is_commit};
use super::settings::Hub;
use crate::error::Cause;

/// The file that describes a model's network.
pub const CONFIG: &str = "config.json";

/// The file with its weights.
pub const WEIGHTS: &str = "model.safetensors";

pub struct CachedRevision<'a> {
    /// Where its files are kept.
    pub folder: PathBuf,
    hub: &'a Hub,
    name: HubName<'a>,
    commit: String,
}

impl<'a> CachedRevision<'a> {
    /// Makes a request only for a branch or tag that the cache does not know.
    pub fn find(hub: &'a Hub, name: HubName<'a>) -> Result<Self, Cause> {
        let revision = name.revision();
        let repo = Repo::with_revision(name.repository.into(), RepoType::Model, revision.into());
        let cache = Cache::new(hub.cache.clone()).repo(repo);
        let commit = if is_commit(revision) {
            revision.to_owned()
        } else if let Some(commit) = remembered_commit(&cache) {
            commit
        } else {
            let revision = revision.replace('/', "%2F");
            let metadata = client::metadata(hub, &url(hub, &name, &revision, CONFIG))?;
            // A mirror that is a plain file server knows no commits.
            let commit = metadata.commit.unwrap_or(revision);
            let cannot_write = |error| format!("cannot write to {}: {error}", hub.cache.display());
            cache.create_ref(&commit).map_err(cannot_write)?;
            commit
        };
        Ok(Self { folder: cache.pointer_path(&commit), hub, name, commit })
    }

    /// Fetches `file` into the folder.
    pub fn download(&self, file: &str) -> Result<(), Cause> {
        let url = url(self.hub, &self.name, &self.commit, file);
        let sha256 = if file != WEIGHTS {
            None
        } else if let Some(pinned) = self.name.pinned_sha256(&self.commit) {
            Some(pinned.to_owned())
        } else {
            client::metadata(self.hub, &url)?.sha256
        };
        client::download(self.hub, &url, &self.folder, file, sha256.as_deref())
    }
}

fn remembered_commit(cache: &CacheRepo) -> Option<String> {
    let config = cache.get(CONFIG)?;
    let folder = config.parent()?;
    Some(folder.file_name()?.to_str()?.to_owned())
}

fn url(hub: &Hub, name: &HubName<'_>, revision: &str, file: &str) -> String {
    let endpoint = hub.endpoint.trim_end_matches('/');
    format!("{endpoint}/{}/resolve/{revision}/{file}", name.repository)
}
