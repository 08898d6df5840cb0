//! The whole network, run on many sequences of tokens.
//!
//! Sequences are laid end to end in batches, because large products of matrices are much faster
//! than small ones. There is no padding, and a sequence's vectors are the same to the last bit
//! whichever others share its batch.

use std::ops::Range;

use candle_core::{Device, Module, Tensor};
use candle_nn::{Embedding, LayerNorm, VarBuilder, embedding, layer_norm};
use rayon::prelude::*;

use super::config::Config;
use super::dense::{Gelu, add};
use super::layer::TransformerLayer;
use crate::error::Cause;

/// A batch is closed once it has this many tokens.
const BATCH_TOKENS: usize = 384;

pub struct Bert {
    words: Embedding,
    positions: Embedding,
    /// The vector that marks a token as part of the first text. DistilBERT has none.
    first_token_type: Option<Tensor>,
    norm: LayerNorm,
    layers: Vec<TransformerLayer>,
}

impl Bert {
    pub fn load(config: &Config, weights: &VarBuilder<'_>, gelu: Gelu) -> Result<Self, Cause> {
        let layout = config.layout();
        let prefixed = weights.pp(layout.prefix);
        let has_prefix = prefixed.contains_tensor("embeddings.word_embeddings.weight");
        let weights = if has_prefix { &prefixed } else { weights };

        let width = config.hidden_size.get();
        let embeddings = weights.pp("embeddings");
        let table = |rows, name| embedding(rows, width, embeddings.pp(name));
        let first_token_type = match layout.token_types {
            Some(name) => Some(table(config.type_vocab_size, name)?.embeddings().get(0)?),
            None => None,
        };
        let layer =
            |number| TransformerLayer::load(config, weights.pp(layout.layers).pp(number), gelu);
        Ok(Self {
            words: table(config.vocab_size, "word_embeddings")?,
            positions: table(config.max_position_embeddings, "position_embeddings")?,
            first_token_type,
            norm: layer_norm(width, config.layer_norm_eps, embeddings.pp("LayerNorm"))?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_, _>>()?,
        })
    }

    /// What `reduce` makes of each sequence, given its index and its tokens' vectors.
    ///
    /// The vectors are large, so they are reduced batch by batch.
    pub fn run<R: Send>(
        &self,
        sequences: &[&[u32]],
        reduce: impl Fn(usize, &Tensor) -> candle_core::Result<R> + Sync,
    ) -> Result<Vec<R>, Cause> {
        if sequences.iter().any(|sequence| sequence.is_empty()) {
            return Err("a text has no tokens".into());
        }
        let batches = batches(sequences);
        let run_batch = |batch: &std::ops::Range<usize>| {
            on_one_thread::<Vec<R>>(|| {
                let states = self.forward(&sequences[batch.clone()])?;
                batch.clone().zip(&states).map(|(index, state)| reduce(index, state)).collect()
            })
        };
        // A thread that waits for a batch takes on more work, so there is only one share for each.
        let share = batches.len().div_ceil(rayon::current_num_threads()).max(1);
        let by_batch: Vec<_> =
            batches.par_chunks(share).flat_map_iter(|share| share.iter().map(run_batch)).collect();

        let mut results = Vec::with_capacity(sequences.len());
        for batch in by_batch {
            results.extend(batch?);
        }
        Ok(results)
    }

    /// The vectors of each sequence of one batch.
    fn forward(&self, sequences: &[&[u32]]) -> candle_core::Result<Vec<Tensor>> {
        let mut tokens = Vec::new();
        let mut positions = Vec::new();
        let mut rows = Vec::new();
        for sequence in sequences {
            rows.push(tokens.len()..tokens.len() + sequence.len());
            tokens.extend_from_slice(sequence);
            positions.extend(0..sequence.len() as u32);
        }

        let words = self.words.forward(&Tensor::new(tokens, &Device::Cpu)?)?;
        let positions = self.positions.forward(&Tensor::new(positions, &Device::Cpu)?)?;
        let mut state = add(words, &positions)?;
        if let Some(token_type) = &self.first_token_type {
            state = add(state, token_type)?;
        }
        state = self.norm.forward(&state)?;
        for layer in &self.layers {
            state = layer.forward(&state, &rows)?;
        }
        rows.iter().map(|range| state.narrow(0, range.start, range.len())).collect()
    }
}

/// The indices of the sequences in each batch.
fn batches(sequences: &[&[u32]]) -> Vec<Range<usize>> {
    let mut batches = Vec::new();
    let mut start = 0;
    let mut tokens = 0;
    for (index, sequence) in sequences.iter().enumerate() {
        tokens += sequence.len();
        if tokens >= BATCH_TOKENS || index + 1 == sequences.len() {
            batches.push(start..index + 1);
            start = index + 1;
            tokens = 0;
        }
    }
    batches
}

/// Keeps candle from spreading `work` over all cores. A batch for each core needs no waiting
/// between steps, and keeps to the process's limit on threads.
fn on_one_thread<R: Send>(
    work: impl FnOnce() -> candle_core::Result<R> + Send,
) -> Result<R, Cause> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    Ok(pool.install(work)?)
}
