//! A network's shape and the names of its weights. A `Config` is always of a kind that can be run.

use std::num::NonZeroUsize;

use serde::Deserialize;
use serde_json::Value;

use crate::error::Cause;

/// The values that each of these keys may have, if it is given.
const SUPPORTED: [(&str, &[&str]); 4] = [
    ("model_type", &["bert", "distilbert"]),
    ("hidden_act", &["gelu"]),
    ("activation", &["gelu"]),
    ("position_embedding_type", &["absolute"]),
];

/// The parts of `config.json` that decide the network's shape. The aliases are DistilBERT's words.
#[derive(Deserialize)]
pub struct Config {
    /// The most tokens in a sequence.
    pub max_position_embeddings: usize,
    #[serde(alias = "dim")]
    pub hidden_size: NonZeroUsize,
    #[serde(alias = "hidden_dim")]
    pub(super) intermediate_size: NonZeroUsize,
    #[serde(alias = "n_layers")]
    pub(super) num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    pub(super) num_attention_heads: NonZeroUsize,
    pub(super) vocab_size: usize,
    #[serde(default = "usual_token_types")]
    pub(super) type_vocab_size: usize,
    #[serde(default = "usual_epsilon")]
    pub(super) layer_norm_eps: f64,
    model_type: Option<String>,
}

fn usual_token_types() -> usize {
    2
}

fn usual_epsilon() -> f64 {
    1e-12
}

impl Config {
    pub fn new(json: &Value) -> Result<Self, Cause> {
        for (key, allowed) in SUPPORTED {
            if let Some(value) = json.get(key)
                && !allowed.iter().any(|allowed| value == allowed)
            {
                return Err(format!("its {key} is {value}, not {}", allowed.join(" or ")).into());
            }
        }
        let config = Self::deserialize(json).map_err(|error| format!("config.json: {error}"))?;
        if !config.hidden_size.get().is_multiple_of(config.num_attention_heads.get()) {
            return Err("its width is not a multiple of its number of heads".into());
        }
        if config.max_position_embeddings < 4 {
            return Err("it reads fewer than four tokens".into());
        }
        Ok(config)
    }

    pub(super) fn layout(&self) -> &'static Layout {
        match self.model_type.as_deref() {
            Some("distilbert") => &DISTILBERT,
            _ => &BERT,
        }
    }
}

/// What one family of models calls its weights.
pub struct Layout {
    /// Comes before every other name in a model that has a classifier on top.
    pub prefix: &'static str,
    pub token_types: Option<&'static str>,
    pub layers: &'static str,
    // The rest are within a layer.
    pub query: &'static str,
    pub key: &'static str,
    pub value: &'static str,
    pub attention_output: &'static str,
    pub attention_norm: &'static str,
    pub widen: &'static str,
    pub narrow: &'static str,
    pub output_norm: &'static str,
}

const BERT: Layout = Layout {
    prefix: "bert",
    token_types: Some("token_type_embeddings"),
    layers: "encoder.layer",
    query: "attention.self.query",
    key: "attention.self.key",
    value: "attention.self.value",
    attention_output: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    widen: "intermediate.dense",
    narrow: "output.dense",
    output_norm: "output.LayerNorm",
};

const DISTILBERT: Layout = Layout {
    prefix: "distilbert",
    token_types: None,
    layers: "transformer.layer",
    query: "attention.q_lin",
    key: "attention.k_lin",
    value: "attention.v_lin",
    attention_output: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    widen: "ffn.lin1",
    narrow: "ffn.lin2",
    output_norm: "output_layer_norm",
};
