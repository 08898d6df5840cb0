//! Brings the word embeddings up to date with the clicks that have arrived.

use relflow_clicks::{Embeddings, TrainingOptions};
use relflow_core::id::TextId;

use crate::error::{Error, Result};
use crate::platform::priority::{Work, give_way};
use crate::query::Reader;
use crate::store::EmbeddingsFile;

/// Learns from the queries with new clicks, or from all anew if there are no embeddings yet.
/// Returns false if another training run saved its result meanwhile, which then stands.
pub fn learn_from_clicks(reader: &Reader) -> Result<bool> {
    give_way(Work::Chore);
    let file = EmbeddingsFile::of(&reader.folder());
    let graph = &reader.snapshot.view.clicks;
    let through = reader.snapshot.position.clicks;
    let saved_before = file.modified();
    let mut queries = 0;
    graph.for_each_query(|_, _| queries += 1);

    let learned = match file.open() {
        Ok(known) if known.through >= through => return Ok(true),
        // Once the queries have doubled, the vocabulary and its idf are out of date.
        Ok(known) if queries > 2 * known.vocabulary.queries => {
            Embeddings::train(graph, known.options, |_, _| ())
        }
        Ok(mut known) => {
            known.update(graph, &clicked_queries(reader, known.through, through)?);
            known
        }
        Err(Error::NotFound(_)) => Embeddings::train(graph, TrainingOptions::default(), |_, _| ()),
        Err(error) => return Err(error),
    };

    let is_latest = file.modified() == saved_before;
    if is_latest && learned.triples > 0 {
        file.save(&Embeddings { through, ..learned })?;
    }
    Ok(is_latest)
}

/// The queries that gained clicks in the rows after `after`, up to `through`.
fn clicked_queries(reader: &Reader, after: i64, through: i64) -> Result<Vec<TextId>> {
    let mut rows = Vec::new();
    reader.log().clicks_after(after, |clicks| {
        rows.extend(clicks.iter().map(|click| (TextId::of(&click.query), click.clicks)));
        Ok(())
    })?;
    // The log may be ahead of the snapshot, whose graph lacks the later rows.
    rows.truncate((through - after) as usize);
    let mut queries: Vec<_> =
        rows.into_iter().filter(|&(_, clicks)| clicks > 0).map(|(query, _)| query).collect();
    queries.sort_unstable();
    queries.dedup();
    Ok(queries)
}
