//! The names of models on a hub, and the revisions that the models we name are pinned to.
//!
//! Every part of a parsed name is safe to put in a path and in a URL.

use crate::error::{Error, Result};

/// A model whose weights must not change under the stores that keep its results.
struct Pin {
    repository: &'static str,
    commit: &'static str,
    weights_sha256: &'static str,
}

const PINS: [Pin; 3] = [
    Pin {
        repository: "dslim/bert-base-NER",
        commit: "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
        weights_sha256: "b04492186cfb45a64908487a17a9f8d6ddec3a403ef39db5bca688f0fa702a34",
    },
    Pin {
        repository: "dslim/distilbert-NER",
        commit: "dfa2838a127384aabb82ed7719e16dab84c42a2a",
        weights_sha256: "235ecd699f650ca36513b122d11ce5a80339be1388f06c33c2278368b99914e1",
    },
    Pin {
        repository: "sentence-transformers/all-MiniLM-L6-v2",
        commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        weights_sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
];

/// `owner/model` or `owner/model@revision`. A few old models have no owner.
pub struct HubName<'a> {
    pub repository: &'a str,
    /// The branch, tag or commit that the user asked for.
    pub given_revision: Option<&'a str>,
}

impl<'a> HubName<'a> {
    pub fn parse(name: &'a str) -> Result<Self> {
        let bad = |cause: &str| Error::BadName { name: name.into(), cause: cause.into() };
        let (repository, given_revision) = match name.split_once('@') {
            Some((repository, revision)) => (repository, Some(revision)),
            None => (name, None),
        };
        if repository.split('/').count() > 2 || !repository.split('/').all(is_word) {
            return Err(bad("expected an absolute path, owner/model or owner/model@revision"));
        }
        if given_revision.is_some_and(|revision| !revision.split('/').all(is_word)) {
            return Err(bad("expected a branch, a tag or a commit after the @"));
        }
        Ok(Self { repository, given_revision })
    }

    /// The revision to load.
    pub fn revision(&self) -> &'a str {
        let pinned = self.pin().map(|pin| pin.commit);
        self.given_revision.or(pinned).unwrap_or("main")
    }

    /// The checksum of the weights at `commit`, if that is the pinned one.
    pub fn pinned_sha256(&self, commit: &str) -> Option<&'static str> {
        self.pin().filter(|pin| pin.commit == commit).map(|pin| pin.weights_sha256)
    }

    fn pin(&self) -> Option<&'static Pin> {
        PINS.iter().find(|pin| pin.repository.eq_ignore_ascii_case(self.repository))
    }
}

/// Whether `text` is the full hash of a commit.
pub fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_word(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    text.starts_with(char::is_alphanumeric) && text.bytes().all(is_allowed)
}
