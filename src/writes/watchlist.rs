//! Saying what to watch, and what finds other names.

use relflow_text::Watchlist;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::write::{Body, BodySchema, Write, WriteEntry, entry};
use crate::catalog::Declaration;
use crate::engine::{Engine, Receipt, Transaction};
use crate::error::{Invalid, Result};
use crate::models::finder_named;
use crate::records::FinderName;

pub(super) const WRITES: &[WriteEntry] =
    &[entry::<Watch>(), entry::<Unwatch>(), entry::<RemoveAlias>(), entry::<SetFinder>()];

impl Engine {
    /// Adds to the watchlist, which applies to stored documents too.
    pub fn watch(&self, more: Watchlist) -> Result<Receipt> {
        self.edit_watchlist(|known| known.add(more))
    }

    /// Removes names, aliases or pairs from the watchlist.
    pub fn unwatch(&self, less: Watchlist) -> Result<Receipt> {
        self.edit_watchlist(|known| known.remove(&less))
    }

    /// Chooses what discovers names: `builtin`, `model`, a Hugging Face name or a folder. A model
    /// reads the stored documents before this returns.
    pub fn set_finder(&self, finder: &str) -> Result<Receipt> {
        SetFinder { model: finder_named(finder)? }.perform(self)
    }

    fn edit_watchlist(
        &self,
        change: impl FnOnce(&mut Watchlist) -> Result<usize, String>,
    ) -> Result<Receipt> {
        self.edit(|store| {
            store.edit(|known| Ok(Receipt::of(change(known).map_err(Invalid::BadName)?)))
        })
    }
}

/// Watches more
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Watch {
    #[serde(default)]
    #[schemars(skip)]
    pub watchlist: Watchlist,
}

impl Write for Watch {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("watch").at("/v1/watchlist");

    const BODY: Option<BodySchema> = BodySchema::of::<Watchlist>("What to add to the watchlist");

    fn read(&mut self, body: &Body) -> Result<()> {
        body.json().map(|watchlist| self.watchlist = watchlist)
    }

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.watch(self.watchlist)
    }
}

/// Watches less
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Unwatch {
    #[serde(default)]
    #[schemars(skip)]
    pub watchlist: Watchlist,
}

impl Write for Unwatch {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("unwatch").deleting_at("/v1/watchlist");

    const BODY: Option<BodySchema> =
        BodySchema::of::<Watchlist>("What to remove from the watchlist");

    fn read(&mut self, body: &Body) -> Result<()> {
        body.json().map(|watchlist| self.watchlist = watchlist)
    }

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.unwatch(self.watchlist)
    }
}

/// Takes an alias from one watched name, and from no other
#[derive(Serialize, Deserialize, JsonSchema)]
struct RemoveAlias {
    /// The name
    name: String,
    /// Its alias
    alias: String,
}

impl Write for RemoveAlias {
    type Reply = Receipt;

    const DECLARATION: Declaration =
        Declaration::named("remove_alias").deleting_at("/v1/watchlist/alias");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.edit_watchlist(|known| known.remove_alias(&self.name, &self.alias))
    }
}

/// Sets or removes the name model
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SetFinder {
    /// A model that has proved to load
    pub model: Option<String>,
}

impl Write for SetFinder {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("set_finder");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.commit(Transaction::Finder(FinderName(self.model)))
    }
}
