//! One layer of the network, on sequences that lie end to end with a row for each token.
//!
//! Only attention mixes rows, and it stays within each sequence.

use std::ops::Range;

use candle_core::{Module, Result, Tensor};
use candle_nn::ops::softmax_last_dim;
use candle_nn::{LayerNorm, VarBuilder, layer_norm};

use super::config::Config;
use super::dense::{Dense, Gelu, add};

pub struct TransformerLayer {
    query: Dense,
    key: Dense,
    value: Dense,
    attention_output: Dense,
    attention_norm: LayerNorm,
    widen: Dense,
    narrow: Dense,
    output_norm: LayerNorm,
    heads: usize,
    gelu: Gelu,
}

impl TransformerLayer {
    pub fn load(config: &Config, weights: VarBuilder<'_>, gelu: Gelu) -> Result<Self> {
        let layout = config.layout();
        let width = config.hidden_size.get();
        let inner_width = config.intermediate_size.get();
        let square = |name| Dense::load(width, width, weights.pp(name));
        let norm = |name| layer_norm(width, config.layer_norm_eps, weights.pp(name));
        Ok(Self {
            query: square(layout.query)?,
            key: square(layout.key)?,
            value: square(layout.value)?,
            attention_output: square(layout.attention_output)?,
            attention_norm: norm(layout.attention_norm)?,
            widen: Dense::load(width, inner_width, weights.pp(layout.widen))?,
            narrow: Dense::load(inner_width, width, weights.pp(layout.narrow))?,
            output_norm: norm(layout.output_norm)?,
            heads: config.num_attention_heads.get(),
            gelu,
        })
    }

    /// The next state. `sequences` are the rows of each sequence, in order.
    pub fn forward(&self, state: &Tensor, sequences: &[Range<usize>]) -> Result<Tensor> {
        let attended = self.attention_output.forward(&self.attend(state, sequences)?)?;
        let state = self.attention_norm.forward(&add(attended, state)?)?;

        let widened = self.widen.forward(&state)?;
        widened.inplace_op1(&self.gelu)?;
        let narrowed = self.narrow.forward(&widened)?;
        self.output_norm.forward(&add(narrowed, &state)?)
    }

    fn attend(&self, state: &Tensor, sequences: &[Range<usize>]) -> Result<Tensor> {
        let (tokens, width) = state.dims2()?;
        let head_width = width / self.heads;
        // A view by head, token and value, which products read without a copy.
        let by_head = |dense: &Dense| {
            dense.forward(state)?.reshape((tokens, self.heads, head_width))?.transpose(0, 1)
        };
        let queries = by_head(&self.query)?;
        let keys = by_head(&self.key)?;
        let values = by_head(&self.value)?;

        let mut mixed = Vec::with_capacity(sequences.len());
        for rows in sequences {
            let narrowed = |all: &Tensor| all.narrow(1, rows.start, rows.len());
            let products = narrowed(&queries)?.matmul(&narrowed(&keys)?.t()?)?;
            let scores = (products / (head_width as f64).sqrt())?;
            let by_head = softmax_last_dim(&scores)?.matmul(&narrowed(&values)?)?;
            mixed.push(by_head.transpose(0, 1)?.reshape((rows.len(), width))?);
        }
        Tensor::cat(&mixed, 0)
    }
}
