//! Keeps the word embeddings learning as clicks arrive.

use std::sync::Arc;
use std::time::Duration;

use super::{LONGEST_PAUSE, Service};
use crate::clicks::Embeddings;
use crate::id::TextId;
use crate::parallel::{Work, give_way};
use crate::{Error, Reader, Result};

/// The pause between rounds, each of which rewrites the embeddings' file.
const PAUSE: Duration = Duration::from_secs(2);

impl Service {
    /// Starts the task.
    pub fn start_learning(self: &Arc<Self>) {
        let mut done = 0;
        self.repeat("embeddings".into(), PAUSE, LONGEST_PAUSE, move |this| {
            let reader = this.engine.latest();
            if reader.snapshot.position.clicks > done && learn(&reader)? {
                done = reader.snapshot.position.clicks;
            }
            Ok(())
        });
    }
}

/// Learns from the queries with new clicks; or from all anew, if there are no embeddings or the
/// queries have doubled, which leaves vocabulary and idf out of date. Returns false if another
/// training run got there first.
fn learn(reader: &Reader) -> Result<bool> {
    give_way(Work::Chore);
    let folder = reader.folder();
    let graph = &reader.snapshot.view.clicks;
    let through = reader.snapshot.position.clicks;
    let (saved, mut queries) = (Embeddings::saved(&folder), 0);
    graph.for_each_query(|_, _| queries += 1);
    let learned = match Embeddings::open(&folder) {
        Ok(known) if known.through >= through => return Ok(true),
        Ok(known) if queries > 2 * known.vocabulary.queries => {
            Embeddings::train(graph, known.recipe, |_, _| ())
        }
        Ok(mut known) => {
            let mut changed = Vec::new();
            reader.log().clicks_after(known.through, |clicks| {
                changed.extend(clicks.iter().map(|click| (TextId::of(&click.query), click.clicks)));
                Ok(())
            })?;
            changed.truncate((through - known.through) as usize);
            let mut changed: Vec<_> =
                changed.into_iter().filter(|row| row.1 > 0).map(|row| row.0).collect();
            changed.sort_unstable();
            changed.dedup();
            known.update(graph, &changed);
            known
        }
        Err(Error::NotFound(_)) => Embeddings::train(graph, Default::default(), |_, _| ()),
        Err(error) => return Err(error),
    };
    let is_latest = Embeddings::saved(&folder) == saved;
    if is_latest && learned.triples > 0 {
        Embeddings { through, ..learned }.save(&folder)?;
    }
    Ok(is_latest)
}
