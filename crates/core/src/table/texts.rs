//! Texts by identifier, each kept while something refers to it.

use serde::{Deserialize, Serialize};

use super::{Column, Keys, Layer, Layers, SHARDS, pack_fields};
use crate::id::Id;

/// Reference-counted texts in layers.
pub type Texts<K> = Layers<TextRun<K>>;

/// One layer of [`Texts`]. An entry that only takes references back may leave its text empty.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct TextRun<K: Id> {
    keys: Keys<K>,
    references: Column<i32>,
    ends: Column<u64>,
    bytes: Column<u8>,
}

pack_fields!(TextRun<K: Id> { keys, references, ends, bytes; });

impl<K: Id> TextRun<K> {
    /// The layer of the entries that `fill` gives by ascending key: up to `texts` of them, with up
    /// to `length` bytes in all.
    fn build(
        texts: usize,
        length: usize,
        fill: impl FnOnce(&mut dyn FnMut(K, &[u8], i32)),
    ) -> Self {
        let (mut keys, mut references) = (Vec::with_capacity(texts), Vec::with_capacity(texts));
        let (mut ends, mut bytes) = (Vec::with_capacity(texts), Vec::with_capacity(length));
        fill(&mut |key, text, count| {
            if count != 0 {
                keys.push(key);
                references.push(count);
                bytes.extend_from_slice(text);
                ends.push(bytes.len() as u64);
            }
        });
        let (keys, references) = (keys.into(), references.into());
        Self { keys, references, ends: ends.into(), bytes: bytes.into() }
    }

    fn text(&self, place: usize) -> &[u8] {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[place] as usize]
    }
}

impl<K: Id> Layer for TextRun<K> {
    fn size(&self) -> usize {
        self.keys.len()
    }

    fn merge(&self, other: &Self) -> Self {
        let (layers, mut next) = ([self, other], [0, 0]);
        let heads =
            |next: [usize; 2]| [0, 1].map(|side| layers[side].keys.get(next[side]).copied());
        Self::build(self.size() + other.size(), self.bytes.len() + other.bytes.len(), |push| {
            while let Some(key) = heads(next).into_iter().flatten().min() {
                let (mut text, mut count, heads) = (&[][..], 0, heads(next));
                for side in (0..2).filter(|&side| heads[side] == Some(key)) {
                    text = if text.is_empty() { layers[side].text(next[side]) } else { text };
                    count += layers[side].references[next[side]];
                    next[side] += 1;
                }
                push(key, text, count);
            }
        })
    }
}

impl<K: Id> Texts<K> {
    /// The texts of `entries`, with their references summed.
    pub fn of<S: AsRef<str>>(entries: Vec<(K, S, i32)>) -> Self {
        let mut sorted: Vec<_> =
            entries.iter().map(|(key, text, count)| (*key, text.as_ref(), *count)).collect();
        crate::table::by_hash(
            &mut sorted,
            &mut Vec::new(),
            |entry| entry.0.bits(),
            |entry| entry.0,
        );
        let mut rest = &sorted[..];
        Self::of_shards((0..SHARDS).map(|shard| {
            let own = rest.split_off(..rest.partition_point(|entry| entry.0.part(SHARDS) == shard));
            let own = own.filter(|own| !own.is_empty())?;
            Some(TextRun::build(own.len(), own.iter().map(|entry| entry.1.len()).sum(), |push| {
                for same in own.chunk_by(|one, other| one.0 == other.0) {
                    let text = same.iter().map(|entry| entry.1).max_by_key(|text| text.len());
                    let count = same.iter().map(|entry| entry.2).sum();
                    push(same[0].0, text.unwrap_or_default().as_bytes(), count);
                }
            }))
        }))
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
        let layers = self.layers_for(key).iter();
        let mut texts = layers.filter_map(|run| Some(run.text(run.keys.find(key)?)));
        texts.find(|text| !text.is_empty()).and_then(|text| str::from_utf8(text).ok()).unwrap_or("")
    }
}
