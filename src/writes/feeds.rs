//! Following a feed, and ceasing to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::write::{Write, WriteEntry, entry};
use crate::catalog::Declaration;
use crate::engine::Engine;
use crate::error::Result;

pub(super) const WRITES: &[WriteEntry] =
    &[entry::<Follow>(), entry::<Check>(), entry::<Unfollow>()];

/// Whether a feed is followed from now on.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Following {
    followed: bool,
}

/// Follows a feed, also after a restart
#[derive(Serialize, Deserialize, JsonSchema)]
struct Follow {
    /// Its address
    url: String,
    /// Your e-mail or web address, which its site is told [default: the server's]
    #[serde(default)]
    contact: String,
}

impl Write for Follow {
    type Reply = Following;

    const DECLARATION: Declaration = Declaration::named("follow_feed").at("/v1/feeds");

    fn perform(self, engine: &Engine) -> Result<Following> {
        engine.add_feed(&self.url, &self.contact).map(|()| Following { followed: true })
    }
}

/// Polls a followed feed now
#[derive(Serialize, Deserialize, JsonSchema)]
struct Check {
    /// Its address
    url: String,
}

impl Write for Check {
    type Reply = Following;

    const DECLARATION: Declaration = Declaration::named("check_feed").at("/v1/feeds/check");

    fn perform(self, engine: &Engine) -> Result<Following> {
        engine.check_feed(&self.url).map(|()| Following { followed: true })
    }
}

/// Stops following a feed, and keeps its documents
#[derive(Serialize, Deserialize, JsonSchema)]
struct Unfollow {
    /// Its address
    url: String,
}

impl Write for Unfollow {
    type Reply = Following;

    const DECLARATION: Declaration = Declaration::named("unfollow_feed").deleting_at("/v1/feeds");

    fn perform(self, engine: &Engine) -> Result<Following> {
        engine.remove_feed(&self.url).map(|()| Following { followed: false })
    }
}
