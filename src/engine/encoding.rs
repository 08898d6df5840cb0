//! Brings the encoded part of the pair vectors up to date, beside the stream.
//!
//! It reads a snapshot and hands its results to the leader, so nothing ever waits for it.

use std::collections::BTreeMap;

use relflow_core::id::{PairId, fingerprint, hash};

use super::command::LeaderCommand;
use super::handle::Engine;
use crate::error::Result;
use crate::models::{EncoderModel, Passage, SAMPLE, mean};
use crate::platform::locked;
use crate::query::Reader;
use crate::store::EncoderName;
use crate::view::{Encoding, Period, Snapshot, Stamp};

/// Results are stored and shown for this many pairs at a time.
const CHUNK: usize = 128;

impl Engine {
    /// Encodes the pairs whose evidence has changed, the labelled ones first. `progress` is told
    /// how many of how many are done, and may stop it.
    pub(crate) fn encode(&self, progress: impl FnMut(usize, usize) -> Result<()>) -> Result<()> {
        self.encode_with(true, progress)
    }

    /// Does the part of [`encode`](Self::encode) that needs no model.
    pub(crate) fn encode_from_cache(&self) -> Result<()> {
        self.encode_with(false, |_, _| Ok(()))
    }

    fn encode_with(
        &self,
        may_run: bool,
        mut progress: impl FnMut(usize, usize) -> Result<()>,
    ) -> Result<()> {
        let Some(EncoderName(name)) = locked(&self.log).find()? else { return Ok(()) };
        let reader = Reader::new(self.ask(LeaderCommand::Publish)?, self.log.clone(), None);
        if name.is_none() && reader.snapshot.view.encoded.count_keys() == 0 {
            return Ok(());
        }

        let choose = |name: String| -> Result<_> {
            Ok(Chosen { revision: locked(&self.writer).store.encoder_revision(&name)?, name })
        };
        let chosen = name.map(choose).transpose()?;
        let stale = stale_pairs(
            &reader.snapshot,
            chosen.as_ref().map(|model| fingerprint(&model.revision)),
        );
        let mut failure = None;
        for (number, chunk) in stale.chunks(CHUNK).enumerate() {
            progress(number * CHUNK, stale.len())?;
            let pairs: Vec<_> = chunk.iter().map(|stale| stale.pair).collect();
            let vectors = match &chosen {
                // Without an encoder, every pair loses its encoded part.
                None => vec![Some(Vec::new()); pairs.len()],
                Some(model) => {
                    match self.vectors(&reader, model, &pairs, may_run && failure.is_none()) {
                        Ok(vectors) => vectors,
                        // What the store has encoded already is of use even if the model fails.
                        Err(error) => {
                            failure = Some(error);
                            self.vectors(&reader, model, &pairs, false)?
                        }
                    }
                }
            };
            let encoding = |(stale, values): (&Stale, Option<_>)| {
                Some(Encoding { pair: stale.pair, stamp: stale.stamp, values: values? })
            };
            let encodings = chunk.iter().zip(vectors).filter_map(encoding).collect();
            locked(&self.writer).tell(LeaderCommand::Encoded(encodings))?;
        }
        failure.map_or(Ok(()), Err)
    }

    /// The vector of each pair. The `model` is loaded only if the store lacks a part.
    fn vectors(
        &self,
        reader: &Reader,
        model: &Chosen,
        pairs: &[PairId],
        may_run: bool,
    ) -> Result<Vec<Option<Vec<i32>>>> {
        let mut known = BTreeMap::new();
        let mut missing = BTreeMap::new();
        let mut keys_of_pairs = Vec::new();
        for &pair in pairs {
            let mut keys = Vec::new();
            for (version, passage) in sample(reader, pair)? {
                let key = fingerprint(&(&model.revision, &passage));
                keys.push(key);
                if let Some(vector) = reader.log().encoding(key)? {
                    known.insert(key, vector);
                } else {
                    missing.insert(passage, (key, version));
                }
            }
            keys_of_pairs.push(keys);
        }

        if may_run && !missing.is_empty() {
            let vectors = self.run_encoder(model, &missing.keys().collect::<Vec<_>>())?;
            let new: Vec<_> = missing
                .values()
                .zip(vectors)
                .map(|(&(key, version), vector)| (key, version, vector))
                .collect();
            self.keep(|store| store.keep_encodings(&new))?;
            known.extend(new.into_iter().map(|(key, _, vector)| (key, vector)));
        }

        let vector = |keys: Vec<u64>| {
            let parts = keys
                .iter()
                .map(|key| known.get(key).map(Vec::as_slice))
                .collect::<Option<Vec<_>>>()?;
            Some(mean(parts.into_iter()))
        };
        Ok(keys_of_pairs.into_iter().map(vector).collect())
    }

    fn run_encoder(&self, chosen: &Chosen, passages: &[&Passage]) -> Result<Vec<Vec<i8>>> {
        let mut loaded = locked(&self.encoder);
        let model = match loaded.take() {
            Some((revision, model)) if revision == chosen.revision => model,
            _ => EncoderModel::load(&chosen.name)?,
        };
        loaded.insert((chosen.revision.clone(), model)).1.encode(passages)
    }
}

/// The store's encoder.
struct Chosen {
    name: String,
    /// What its vectors are kept under.
    revision: String,
}

/// A pair whose encoded part is out of date. They are encoded in the order of these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Stale {
    /// A refit needs the labelled pairs most.
    is_unlabelled: bool,
    /// Pairs that arrived together share sentences, which are then read once.
    version: i64,
    pair: PairId,
    /// What its encoded part should be made from.
    stamp: Option<Stamp>,
}

/// The pairs that are not encoded as the model with this hash would, in the order to do them.
fn stale_pairs(snapshot: &Snapshot, model: Option<u64>) -> Vec<Stale> {
    let view = &snapshot.view;
    let mut stale = Vec::new();
    view.snippets.for_each(|pair, _, _| {
        view.evidence.with_row(pair.link(), |sightings, _| {
            let stamp = model.map(|model| [model, hash(bytemuck::cast_slice(sightings))]);
            if view.encoded.get(pair) != stamp {
                let is_unlabelled = !snapshot.matcher.lists(pair);
                stale.push(Stale { is_unlabelled, version: sightings[0].version, pair, stamp });
            }
        });
    });
    stale.sort_unstable();
    stale
}

/// The sentences of `pair` whose wordings have the least hashes, each with its version.
fn sample(reader: &Reader, pair: PairId) -> Result<Vec<(i64, Passage)>> {
    let snapshot = &reader.snapshot;
    let Some(names) = snapshot.names(pair) else { return Ok(Vec::new()) };
    let places = |text: &str| names.each_ref().map(|name| snapshot.matcher.places(text, name));
    let mut sample = Vec::new();
    for statement in snapshot.distinct(pair, Period::default()).iter().take(SAMPLE) {
        for sentence in reader.sentences([statement])? {
            sample.push((statement.last.version, Passage::new(&sentence.text, places)));
        }
    }
    Ok(sample)
}
