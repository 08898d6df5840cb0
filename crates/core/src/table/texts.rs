//! Texts by identifier, each kept while something refers to it.
//!
//! Invariant: one identifier has one text, so of the layers that hold it any will do. No layer has
//! an entry with zero references.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::column::Column;
use super::keys::Keys;
use super::layers::{Layer, Layers, SHARDS, merge_and_spill};
use super::sort::by_hash;
use crate::id::Id;
use crate::pack_fields;

/// Reference-counted texts in layers.
pub type Texts<K> = Layers<TextRun<K>>;

/// One layer of [`Texts`]. An entry that only takes references back may leave its text empty.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct TextRun<K: Id> {
    keys: Keys<K>,
    references: Column<i32>,
    /// Where each text ends in `bytes`, and the next one starts.
    ends: Column<u64>,
    bytes: Column<u8>,
}

pack_fields!(TextRun<K: Id> { keys, references, ends, bytes; });

impl<K: Id> TextRun<K> {
    /// The text of the key at `place`.
    fn text(&self, place: usize) -> &[u8] {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[place] as usize]
    }
}

/// Builds a [`TextRun`] by ascending key.
struct TextRunBuilder<K> {
    keys: Vec<K>,
    references: Vec<i32>,
    ends: Vec<u64>,
    bytes: Vec<u8>,
}

impl<K: Id> TextRunBuilder<K> {
    /// A builder with room for a number of `texts`, which have `bytes` in all.
    fn with_capacity(texts: usize, bytes: usize) -> Self {
        Self {
            keys: Vec::with_capacity(texts),
            references: Vec::with_capacity(texts),
            ends: Vec::with_capacity(texts),
            bytes: Vec::with_capacity(bytes),
        }
    }

    /// Appends a text, unless its references have cancelled.
    fn push(&mut self, key: K, text: &[u8], references: i32) {
        if references != 0 {
            self.keys.push(key);
            self.references.push(references);
            self.bytes.extend_from_slice(text);
            self.ends.push(self.bytes.len() as u64);
        }
    }

    fn finish(self) -> TextRun<K> {
        TextRun {
            keys: self.keys.into(),
            references: self.references.into(),
            ends: self.ends.into(),
            bytes: self.bytes.into(),
        }
    }
}

/// One of the entries that [`Texts`] are made of.
#[derive(Clone, Copy)]
struct Entry<'a, K> {
    key: K,
    text: &'a [u8],
    references: i32,
}

/// The layer that sums one shard's `entries`, which ascend, unless there are none.
fn layer_of<K: Id>(entries: &[Entry<'_, K>]) -> Option<TextRun<K>> {
    if entries.is_empty() {
        return None;
    }
    let bytes = entries.iter().map(|entry| entry.text.len()).sum();
    let mut run = TextRunBuilder::with_capacity(entries.len(), bytes);
    for same in entries.chunk_by(|one, other| one.key == other.key) {
        // Entries that take references back may have left the text empty.
        let text = same.iter().map(|entry| entry.text).max_by_key(|text| text.len());
        let references = same.iter().map(|entry| entry.references).sum();
        run.push(same[0].key, text.unwrap_or_default(), references);
    }
    Some(run.finish())
}

impl<K: Id> Layer for TextRun<K> {
    fn size(&self) -> usize {
        self.keys.len()
    }

    fn bytes(&self) -> usize {
        self.size() * (size_of::<K>() + size_of::<i32>() + size_of::<u64>()) + self.bytes.len()
    }

    fn merge(&self, other: &Self) -> Self {
        let bytes = self.bytes.len() + other.bytes.len();
        let mut merged = TextRunBuilder::with_capacity(self.size() + other.size(), bytes);
        let layers = [self, other];
        let mut next = [0, 0];
        loop {
            let heads = [0, 1].map(|side| layers[side].keys.get(next[side]).copied());
            let Some(key) = heads.into_iter().flatten().min() else { break };
            let mut text: &[u8] = &[];
            let mut references = 0;
            for side in (0..2).filter(|&side| heads[side] == Some(key)) {
                if text.is_empty() {
                    text = layers[side].text(next[side]);
                }
                references += layers[side].references[next[side]];
                next[side] += 1;
            }
            merged.push(key, text, references);
        }
        merged.finish()
    }
}

impl<K: Id> Texts<K> {
    /// The texts of `entries`, with their references summed.
    pub fn of<S: AsRef<[u8]>>(entries: Vec<(K, S, i32)>) -> Self {
        // The sort copies its items, so it is given borrowed texts.
        let mut sorted: Vec<_> = entries
            .iter()
            .map(|&(key, ref text, references)| Entry { key, text: text.as_ref(), references })
            .collect();
        by_hash(&mut sorted, &mut Vec::new(), |entry| entry.key.bits(), |entry| entry.key);
        // Shards are ranges of keys, so each one's entries come together.
        let mut rest = &sorted[..];
        Self::of_shards((0..SHARDS).map(|shard| {
            let end = rest.partition_point(|entry| entry.key.part(SHARDS) == shard);
            layer_of(rest.split_off(..end)?)
        }))
    }

    /// The shards that have any key in one of `parts` equal ranges.
    pub fn covering(&self, part: usize, parts: usize) -> Self {
        let wanted = part * SHARDS / parts..((part + 1) * SHARDS).div_ceil(parts);
        let layers = |shard| {
            if wanted.contains(&shard) { self.shards[shard].clone() } else { Default::default() }
        };
        Self { shards: (0..self.shards.len()).map(layers).collect() }
    }

    /// Leaves a text that nothing refers to in no layer.
    pub fn purge(&mut self) {
        let takes_back = |run: &TextRun<K>| run.references.iter().any(|&count| count < 0);
        for layers in &mut self.shards {
            if layers.iter().any(|run| takes_back(run)) {
                merge_and_spill(layers, 0);
            }
        }
    }

    /// [Fetches](Keys::fetch) the texts of `keys`, which ascend.
    pub fn fetch(&self, keys: &[K]) {
        for same in keys.chunk_by(|one, other| one.part(SHARDS) == other.part(SHARDS)) {
            for run in self.layers_for(same[0]) {
                let places = run.keys.find_all(same).into_iter().flatten();
                std::hint::black_box(places.map(|at| run.text(at).first().copied()).max());
            }
        }
    }

    /// The text of `key`, or `""`.
    pub fn get(&self, key: K) -> &str {
        str::from_utf8(self.bytes(key)).unwrap_or("")
    }

    /// The bytes of `key`, which need not be text, or none.
    pub fn bytes(&self, key: K) -> &[u8] {
        let layers = self.layers_for(key).iter();
        let mut texts = layers.filter_map(|run| Some(run.text(run.keys.find(key)?)));
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// The same keys and references, with what `write` makes of each text that gains any.
    pub fn map(&self, mut write: impl FnMut(K, &str, &mut Vec<u8>)) -> Self {
        let mut map = |run: &Arc<TextRun<K>>| {
            let mut ends = Vec::with_capacity(run.size());
            let mut bytes = Vec::with_capacity(run.bytes.len());
            for (place, &key) in run.keys.iter().enumerate() {
                if run.references[place] > 0 {
                    write(key, str::from_utf8(run.text(place)).unwrap_or(""), &mut bytes);
                }
                ends.push(bytes.len() as u64);
            }
            let (keys, references) = (run.keys.to_vec().into(), run.references.to_vec().into());
            Arc::new(TextRun { keys, references, ends: ends.into(), bytes: bytes.into() })
        };
        Self {
            shards: self
                .shards
                .iter()
                .map(|layers| layers.iter().map(&mut map).collect())
                .collect(),
        }
    }
}
