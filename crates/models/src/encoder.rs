//! A sentence encoder.
//!
//! A passage's vector has three blocks: the mean of all its tokens' vectors, of the first name's,
//! and of the second name's. Stores keep these vectors, so the arithmetic must not change.

use tokenizers::{Encoding, Tokenizer, TruncationParams};

use crate::bert::{Bert, Config, Gelu};
use crate::error::{Cause, Error, Result};
use crate::hub::{Files, Hub};
use crate::tokenizer;

/// A block has length one, and is stored in bytes as this many units.
const UNITS: f32 = 200.0;

/// The most tokens that are read of a passage.
const LONGEST: usize = 256;

/// A text, and for each of two names the bytes at which its mentions start and end.
pub type Passage<'a> = (&'a str, &'a [Vec<[usize; 2]>; 2]);

/// A loaded sentence encoder.
pub struct Encoder {
    name: String,
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Encoder {
    /// Loads the model in an absolute folder, `owner/model` or `owner/model@revision`.
    pub fn load(name: &str) -> Result<Self> {
        Self::load_from(name, &Hub::from_env())
    }

    /// Likewise, with these settings in place of the environment's.
    pub fn load_from(name: &str, hub: &Hub) -> Result<Self> {
        let files = Files::open(name, hub)?;
        Self::from_files(name, &files).map_err(|cause| Error::cannot_load(name, cause))
    }

    fn from_files(name: &str, files: &Files<'_>) -> Result<Self, Cause> {
        let config = Config::new(&files.config()?)?;
        let mut tokenizer = tokenizer::load(files)?;
        let max_length = config.max_position_embeddings.min(LONGEST);
        tokenizer.with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
        let bert = Bert::load(&config, &files.weights()?, Gelu::Exact)?;
        Ok(Self { name: name.into(), tokenizer, bert })
    }

    /// The name that it was loaded by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The vector of each passage. Neighbours with the same text share one pass.
    pub fn encode(&self, passages: &[Passage<'_>]) -> Result<Vec<Vec<i8>>> {
        self.vectors(passages).map_err(|cause| Error::failed(&self.name, cause))
    }

    fn vectors(&self, passages: &[Passage<'_>]) -> Result<Vec<Vec<i8>>, Cause> {
        let groups: Vec<_> = passages.chunk_by(|(one, _), (other, _)| one == other).collect();
        let mut encodings = Vec::with_capacity(groups.len());
        for group in &groups {
            let (text, _) = group[0];
            encodings.push(self.tokenizer.encode(text, true)?);
        }
        let sequences: Vec<_> = encodings.iter().map(Encoding::get_ids).collect();
        let by_group = self.bert.run(&sequences, |index, state| {
            let tokens =
                Tokens { vectors: state.to_vec2()?, bytes: encodings[index].get_offsets() };
            Ok(groups[index].iter().map(|(_, names)| tokens.vector(names)).collect::<Vec<_>>())
        })?;
        Ok(by_group.into_iter().flatten().collect())
    }
}

/// The tokens of one text.
struct Tokens<'a> {
    vectors: Vec<Vec<f32>>,
    /// Where each starts and ends.
    bytes: &'a [(usize, usize)],
}

impl Tokens<'_> {
    fn vector(&self, names: &[Vec<[usize; 2]>; 2]) -> Vec<i8> {
        let mut vector = self.block(|_, _| true);
        for mentions in names {
            let is_in_name =
                |start, end| mentions.iter().any(|&[from, to]| start < to && from < end);
            vector.extend(self.block(is_in_name));
        }
        vector
    }

    /// The direction of the sum of the chosen tokens' vectors, or zeros if none is chosen.
    fn block(&self, is_chosen: impl Fn(usize, usize) -> bool) -> Vec<i8> {
        let mut sums = vec![0.0_f32; self.vectors.first().map_or(0, Vec::len)];
        for (vector, &(start, end)) in self.vectors.iter().zip(self.bytes) {
            if is_chosen(start, end) {
                for (sum, value) in sums.iter_mut().zip(vector) {
                    *sum += value;
                }
            }
        }
        let length = sums.iter().map(|sum| sum * sum).sum::<f32>().sqrt().max(1e-12);
        sums.into_iter().map(|sum| (UNITS * sum / length).round() as i8).collect()
    }
}
