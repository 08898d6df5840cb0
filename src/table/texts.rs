//! Texts by identifier, each kept while something refers to it.

use serde::{Deserialize, Serialize};

use super::{Column, Keys, Layer, Layers, for_each_key, pack_fields};
use crate::id::Id;

/// Reference-counted texts in layers.
pub type Texts<K> = Layers<TextRun<K>>;

/// One layer of [`Texts`]. An entry that only takes references back may leave its text empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextRun<K: Id> {
    keys: Keys<K>,
    references: Column<i32>,
    ends: Column<u64>,
    bytes: Column<u8>,
}

pack_fields!(TextRun<K: Id> { keys, references, ends, bytes; });

impl<K: Id> Default for TextRun<K> {
    fn default() -> Self {
        Self::build(|_| {})
    }
}

impl<K: Id> TextRun<K> {
    /// The layer of the entries that `fill` gives, by ascending key.
    fn build(fill: impl FnOnce(&mut dyn FnMut(K, &[u8], i32))) -> Self {
        let (mut keys, mut references, mut ends, mut bytes) = (vec![], vec![], vec![], vec![]);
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

    fn merge(layers: &[Self]) -> Self {
        let keys: Vec<_> = layers.iter().map(|layer| &layer.keys[..]).collect();
        Self::build(|push| {
            for_each_key(&keys, |key, holders| {
                let texts = holders.iter().map(|&(layer, at)| layers[layer].text(at));
                let count = holders.iter().map(|&(layer, at)| layers[layer].references[at]).sum();
                push(key, texts.max_by_key(|text| text.len()).unwrap_or_default(), count);
            });
        })
    }
}

impl<K: Id> Texts<K> {
    /// The texts of `entries`, with their references summed.
    pub fn of<S: AsRef<str>>(mut entries: Vec<(K, S, i32)>) -> Self {
        entries.sort_unstable_by_key(|entry| entry.0);
        Self::from(TextRun::build(|push| {
            for same in entries.chunk_by(|one, other| one.0 == other.0) {
                let text = same.iter().map(|entry| entry.1.as_ref()).max_by_key(|text| text.len());
                let count = same.iter().map(|entry| entry.2).sum();
                push(same[0].0, text.unwrap_or_default().as_bytes(), count);
            }
        }))
    }

    /// The text of `key`, or `""`.
    pub fn get(&self, key: K) -> &str {
        let mut texts = self.0.iter().filter_map(|run| Some(run.text(run.keys.find(key)?)));
        texts.find(|text| !text.is_empty()).and_then(|text| str::from_utf8(text).ok()).unwrap_or("")
    }
}
