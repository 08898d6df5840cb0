//! Following a feed, and ceasing to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::live::Service;
use crate::server::actions::Action;
use crate::server::call::Call;

/// Whether a feed is followed from now on.
#[derive(Serialize, JsonSchema)]
pub struct Following {
    followed: bool,
}

/// Follows a feed, also after a restart
#[derive(Deserialize, JsonSchema)]
pub struct Follow {
    /// Its address
    url: String,
    /// Your e-mail or web address, which its site is told [default: the server's]
    #[serde(default)]
    contact: String,
}

impl Action for Follow {
    type Reply = Following;

    fn perform(self, service: &Service, _: &Call) -> Result<Following> {
        service.add_feed(&self.url, &self.contact).map(|()| Following { followed: true })
    }
}

/// Stops following a feed, and keeps its documents
#[derive(Deserialize, JsonSchema)]
pub struct Unfollow {
    /// Its address
    url: String,
}

impl Action for Unfollow {
    type Reply = Following;

    fn perform(self, service: &Service, _: &Call) -> Result<Following> {
        service.remove_feed(&self.url).map(|()| Following { followed: false })
    }
}
