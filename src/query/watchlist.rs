//! The watchlist, and what it matches.

use std::sync::mpsc::sync_channel;

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use relflow_text::{Matcher, name_id};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reader::Reader;
use crate::error::Result;
use crate::records::Document;
use crate::store::Store;

/// This many documents go to the thread that matches at a time.
const BATCH: usize = 64;

/// One entry of the watchlist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Watched {
    /// The thing's name, or the pair's two.
    pub name: String,
    /// The thing's group.
    pub group: Option<String>,
    /// How often each spelling occurs in the current documents.
    pub matches: serde_json::Map<String, serde_json::Value>,
    /// The phrases in which it does not count.
    pub exclude: Vec<String>,
    /// The two names, if it is a pair.
    pub pair: Option<[String; 2]>,
    /// The thing's type, if the watchlist gives one.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub name_type: Option<NameType>,
}

impl Reader {
    /// The watchlist, with how often each spelling occurs. This reads every current document.
    pub(crate) fn watched(&self) -> Result<Vec<Watched>> {
        // The scan is long, so it does not hold the connection that other answers share.
        let reader = self.with_own_connection()?;
        let log = reader.log();
        let matcher = Matcher::new(log.get()?);
        let found = count_spellings(&log, &matcher)?;

        let count = |spelling: &String| {
            (spelling.clone(), found.get(&name_id(spelling)).copied().unwrap_or(0).into())
        };
        let entities = matcher.watchlist().entities.iter().map(|entity| Watched {
            name: entity.name.clone(),
            group: entity.group.clone(),
            matches: entity.spellings().map(count).collect(),
            exclude: entity.exclude.clone(),
            pair: None,
            name_type: entity.name_type,
        });
        let pairs = matcher.watchlist().pairs.iter().map(|(a, b)| Watched {
            name: format!("{a} : {b}"),
            group: None,
            matches: [a, b].map(count).into_iter().collect(),
            exclude: Vec::new(),
            pair: Some([a.clone(), b.clone()]),
            name_type: None,
        });
        Ok(entities.chain(pairs).collect())
    }
}

/// How often each spelling of `matcher` occurs in the current documents.
fn count_spellings(log: &Store, matcher: &Matcher) -> Result<FxHashMap<NameId, usize>> {
    let (sender, batches) = sync_channel::<Vec<Document>>(2);
    let count = move || {
        let mut found = FxHashMap::default();
        for document in batches.into_iter().flatten() {
            for id in matcher.spellings_in(&document.body()) {
                *found.entry(id).or_default() += 1;
            }
        }
        found
    };
    // Reading the log takes as long as matching, so the two go on side by side.
    std::thread::scope(|scope| {
        let counting = scope.spawn(count);
        let mut batch = Vec::new();
        log.current(|document| {
            batch.push(document);
            if batch.len() == BATCH {
                sender.send(std::mem::take(&mut batch)).ok();
            }
            Ok(())
        })?;
        sender.send(batch).ok();
        drop(sender);
        Ok(counting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
