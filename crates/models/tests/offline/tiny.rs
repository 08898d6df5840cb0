//! Writes tiny models with random weights.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{Device, Tensor};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const WIDTH: usize = 16;
const INNER_WIDTH: usize = 24;
const POSITIONS: usize = 34;
const LABELS: [&str; 5] = ["O", "B-PER", "I-PER", "B-LOC", "B-EVENT"];

#[derive(Clone, Copy)]
pub enum Family {
    /// With a bare vocabulary.
    Bert,
    /// With a `tokenizer.json`.
    DistilBert,
}

/// A folder with a model that serves both as an encoder and as a name model.
pub fn model(family: Family) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(family, folder.path());
    folder
}

pub fn write(family: Family, folder: &Path) {
    std::fs::create_dir_all(folder).unwrap();
    let write = |file: &str, text: String| std::fs::write(folder.join(file), text).unwrap();
    let vocabulary = vocabulary();
    write("config.json", config(family, vocabulary.len()).to_string());
    match family {
        Family::Bert => {
            write("vocab.txt", vocabulary.join("\n"));
            write("tokenizer_config.json", json!({"do_lower_case": false}).to_string());
        }
        Family::DistilBert => write("tokenizer.json", tokenizer(&vocabulary).to_string()),
    }
    let weights = weights(family, vocabulary.len());
    candle_core::safetensors::save(&weights, folder.join("model.safetensors")).unwrap();
}

/// Every letter is a token, so that each word has several.
fn vocabulary() -> Vec<String> {
    let mut tokens = ["[UNK]", "[CLS]", "[SEP]"].map(String::from).to_vec();
    for letter in ('a'..='z').chain('A'..='Z').chain(['Å', 'é', '.']) {
        tokens.extend([letter.to_string(), format!("##{letter}")]);
    }
    tokens
}

fn tokenizer(vocabulary: &[String]) -> Value {
    let ids: HashMap<_, _> = vocabulary.iter().zip(0..).collect();
    json!({
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece", "vocab": ids, "unk_token": "[UNK]",
            "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
        },
    })
}

fn config(family: Family, tokens: usize) -> Value {
    let mut config = match family {
        Family::Bert => json!({
            "model_type": "bert", "hidden_size": WIDTH, "intermediate_size": INNER_WIDTH,
            "num_hidden_layers": 1, "num_attention_heads": 2,
        }),
        Family::DistilBert => json!({
            "model_type": "distilbert", "dim": WIDTH, "hidden_dim": INNER_WIDTH,
            "n_layers": 1, "n_heads": 2,
        }),
    };
    config["vocab_size"] = tokens.into();
    config["max_position_embeddings"] = POSITIONS.into();
    config["id2label"] = json!((0..).zip(LABELS).collect::<HashMap<u32, _>>());
    config
}

fn weights(family: Family, tokens: usize) -> HashMap<String, Tensor> {
    let (prefix, layer, squares, [widen, narrow], norms) = match family {
        Family::Bert => (
            "bert",
            "bert.encoder.layer.0",
            ["self.query", "self.key", "self.value", "output.dense"],
            ["intermediate.dense", "output.dense"],
            ["attention.output.LayerNorm", "output.LayerNorm"],
        ),
        Family::DistilBert => (
            "distilbert",
            "distilbert.transformer.layer.0",
            ["q_lin", "k_lin", "v_lin", "out_lin"],
            ["ffn.lin1", "ffn.lin2"],
            ["sa_layer_norm", "output_layer_norm"],
        ),
    };
    let mut weights = Weights::default();
    for (table, rows) in [("word", tokens), ("position", POSITIONS), ("token_type", 2)] {
        weights.add(format!("{prefix}.embeddings.{table}_embeddings.weight"), &[rows, WIDTH]);
    }
    weights.add_with_bias(&format!("{prefix}.embeddings.LayerNorm"), &[WIDTH]);
    for name in squares {
        weights.add_with_bias(&format!("{layer}.attention.{name}"), &[WIDTH, WIDTH]);
    }
    for name in norms {
        weights.add_with_bias(&format!("{layer}.{name}"), &[WIDTH]);
    }
    weights.add_with_bias(&format!("{layer}.{widen}"), &[INNER_WIDTH, WIDTH]);
    weights.add_with_bias(&format!("{layer}.{narrow}"), &[WIDTH, INNER_WIDTH]);
    weights.add_with_bias("classifier", &[LABELS.len(), WIDTH]);
    weights.tensors
}

/// Draws the same numbers in every run.
#[derive(Default)]
struct Weights {
    tensors: HashMap<String, Tensor>,
    state: u32,
}

impl Weights {
    fn add(&mut self, name: String, shape: &[usize]) {
        let values: Vec<_> = (0..shape.iter().product()).map(|_: usize| self.draw()).collect();
        self.tensors.insert(name, Tensor::from_vec(values, shape, &Device::Cpu).unwrap());
    }

    /// Biases are small, or they would give every token the same label.
    fn add_with_bias(&mut self, name: &str, shape: &[usize]) {
        self.add(format!("{name}.weight"), shape);
        let bias: Vec<_> = (0..shape[0]).map(|_| self.draw() / 20.0).collect();
        self.tensors.insert(format!("{name}.bias"), Tensor::new(bias, &Device::Cpu).unwrap());
    }

    fn draw(&mut self) -> f32 {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.state as f32 / u32::MAX as f32 * 2.0 - 1.0
    }
}
