//! Brings the encoded part of the pair vectors up to date, beside the stream.
//!
//! It reads a snapshot and hands its results to the leader, so nothing ever waits for it.

use std::collections::BTreeMap;

use super::leader::Command;
use super::{Engine, locked};
use crate::encoder::{Model, Passage, SAMPLE, mean};
use crate::id::{PairId, fingerprint, hash};
use crate::store::Encoder;
use crate::view::Encoding;
use crate::{Period, Reader, Result};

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
        let Some(Encoder(name)) = locked(&self.log).find()? else { return Ok(()) };
        let reader = Reader::new(self.ask(Command::Publish)?, self.log.clone(), None);
        let mut stale = Vec::new();
        let (view, seed) = (&reader.snapshot.view, name.as_ref().map(fingerprint));
        if name.is_none() && view.encoded.count_keys() == 0 {
            return Ok(());
        }
        view.snippets.for_each(|pair, _, _| {
            view.evidence.with_row(pair.link(), |sightings, _| {
                let stamp = seed.map(|seed| [seed, hash(bytemuck::cast_slice(sightings))]);
                // Pairs that arrived together share sentences, which are then read once.
                let order = (!reader.snapshot.matcher.lists(pair), sightings[0].version);
                stale.extend((view.encoded.get(pair) != stamp).then_some((order, pair, stamp)));
            });
        });
        stale.sort_unstable();
        let mut failure = None;
        for (number, chunk) in stale.chunks(CHUNK).enumerate() {
            progress(number * CHUNK, stale.len())?;
            let pairs: Vec<_> = chunk.iter().map(|&(_, pair, _)| pair).collect();
            let vectors = match &name {
                Some(name) => self
                    .vectors(&reader, name, &pairs, may_run && failure.is_none())
                    .or_else(|error| {
                        failure = Some(error);
                        self.vectors(&reader, name, &pairs, false)
                    })?,
                None => vec![Some(Vec::new()); pairs.len()],
            };
            let encodings = chunk.iter().zip(vectors);
            let encodings = encodings.filter_map(|(&(_, pair, stamp), values)| {
                Some(Encoding { pair, stamp, values: values? })
            });
            locked(&self.writer).tell(Command::Encoded(encodings.collect()))?;
        }
        failure.map_or(Ok(()), Err)
    }

    /// The vector of each pair. The model called `name` is loaded only if the store lacks a part.
    fn vectors(
        &self,
        reader: &Reader,
        name: &str,
        pairs: &[PairId],
        may_run: bool,
    ) -> Result<Vec<Option<Vec<i32>>>> {
        let (mut known, mut missing, mut samples) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for &pair in pairs {
            let mut keys = Vec::new();
            for (version, passage) in sample(reader, pair)? {
                let key = fingerprint(&(name, &passage));
                match reader.log().encoding(key)? {
                    Some(vector) => _ = known.insert(key, vector),
                    None => _ = missing.insert(passage, (key, version)),
                }
                keys.push(key);
            }
            samples.push(keys);
        }
        if may_run && !missing.is_empty() {
            let mut loaded = locked(&self.encoder);
            let model = loaded.take().filter(|model| model.name == name);
            let model = loaded.insert(model.map_or_else(|| Model::load(name), Ok)?);
            let vectors = model.encode(&missing.keys().collect::<Vec<_>>())?;
            let new = missing.values().zip(vectors).map(|(&(key, at), vector)| (key, at, vector));
            let new: Vec<_> = new.collect();
            self.keep(|store| store.keep_encodings(&new))?;
            known.extend(new.into_iter().map(|(key, _, vector)| (key, vector)));
        }
        let parts = |keys: Vec<u64>| {
            keys.iter().map(|key| Some(&known.get(key)?[..])).collect::<Option<Vec<_>>>()
        };
        Ok(samples.into_iter().map(|keys| Some(mean(parts(keys)?.into_iter()))).collect())
    }
}

/// The sentences of `pair` whose wordings have the least hashes, each with its version.
fn sample(reader: &Reader, pair: PairId) -> Result<Vec<(i64, Passage)>> {
    let (snapshot, mut sample) = (&reader.snapshot, Vec::new());
    let Some(names) = snapshot.names(pair) else { return Ok(sample) };
    for statement in snapshot.distinct(pair, Period::default()).iter().take(SAMPLE) {
        for sentence in reader.sentences([statement])? {
            let places =
                |text: &str| names.each_ref().map(|name| snapshot.matcher.places(text, name));
            sample.push((statement.last.version, Passage::new(&sentence.text, places)));
        }
    }
    Ok(sample)
}
