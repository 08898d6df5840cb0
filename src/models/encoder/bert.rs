//! BERT's forward pass on one sentence.
//!
//! Without padding, a sentence's vectors never depend on which others were encoded with it.

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;

/// The parts of `config.json` that decide the network's shape.
#[derive(Deserialize)]
pub struct Config {
    pub max_position_embeddings: usize,
    vocab_size: usize,
    type_vocab_size: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: std::num::NonZeroUsize,
    layer_norm_eps: f64,
}

struct Layer {
    /// Query, key, value and output.
    attention: [Linear; 4],
    widen: Linear,
    narrow: Linear,
    norms: [LayerNorm; 2],
}

/// The network.
pub struct Bert {
    /// Of words, positions and token types.
    embeddings: [Embedding; 3],
    norm: LayerNorm,
    layers: Vec<Layer>,
    heads: usize,
}

impl Bert {
    /// The network with these weights.
    pub fn new(config: &Config, weights: VarBuilder<'_>) -> Result<Self> {
        let is_nested = weights.contains_tensor("bert.embeddings.word_embeddings.weight");
        let weights = if is_nested { weights.pp("bert") } else { weights };
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let norm = |path: &str| layer_norm(width, config.layer_norm_eps, weights.pp(path));
        let layer = |number: usize| {
            let path = |name: &str| format!("encoder.layer.{number}.{name}");
            let square = |name| linear(width, width, weights.pp(path("attention")).pp(name));
            Ok(Layer {
                attention: [
                    square("self.query")?,
                    square("self.key")?,
                    square("self.value")?,
                    square("output.dense")?,
                ],
                widen: linear(width, wide, weights.pp(path("intermediate.dense")))?,
                narrow: linear(wide, width, weights.pp(path("output.dense")))?,
                norms: [
                    norm(&path("attention.output.LayerNorm"))?,
                    norm(&path("output.LayerNorm"))?,
                ],
            })
        };
        let table = |rows, name| {
            embedding(rows, width, weights.pp(format!("embeddings.{name}_embeddings")))
        };
        Ok(Self {
            embeddings: [
                table(config.vocab_size, "word")?,
                table(config.max_position_embeddings, "position")?,
                table(config.type_vocab_size, "token_type")?,
            ],
            norm: norm("embeddings.LayerNorm")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            heads: config.num_attention_heads.get(),
        })
    }

    /// The vector of each token.
    pub fn forward(&self, tokens: &[u32]) -> Result<Vec<Vec<f32>>> {
        let tokens = Tensor::new(tokens, &Device::Cpu)?;
        let [words, positions, types] = &self.embeddings;
        let (length, first_type) = (tokens.dim(0)?, types.embeddings().narrow(0, 0, 1)?);
        let placed = (words.forward(&tokens)? + positions.embeddings().narrow(0, 0, length)?)?;
        let mut state = self.norm.forward(&placed.broadcast_add(&first_type)?)?;
        for Layer { attention: [query, key, value, output], widen, narrow, norms } in &self.layers {
            let by_head = |part: &Linear| {
                part.forward(&state)?
                    .reshape((length, self.heads, ()))?
                    .transpose(0, 1)?
                    .contiguous()
            };
            let (query, key) = (by_head(query)?, by_head(key)?);
            let scores = (query.matmul(&key.t()?)? / (key.dim(2)? as f64).sqrt())?;
            let mixed = candle_nn::ops::softmax_last_dim(&scores)?.matmul(&by_head(value)?)?;
            let mixed = output.forward(&mixed.transpose(0, 1)?.reshape((length, ()))?)?;
            state = norms[0].forward(&(mixed + state)?)?;
            state = norms[1]
                .forward(&(narrow.forward(&widen.forward(&state)?.gelu_erf()?)? + state)?)?;
        }
        state.to_vec2()
    }
}
