//! A loaded encoder.

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use relflow_core::parallel;
use tokenizers::{Tokenizer, TruncationParams};

use super::bert::{Bert, Config};
use super::{Passage, hub};
use crate::error::{Error, Invalid, Result};

/// A block has length one, and is stored in bytes as so many units.
const UNITS: f32 = 200.0;

/// The most tokens that are read of a passage.
const LONGEST: usize = 256;

/// A tokenizer and a network.
pub struct Model {
    pub name: String,
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Model {
    /// Loads the model with this Hugging Face name, or in this absolute folder.
    pub fn load(name: &str) -> Result<Self> {
        let paths = hub::folder(name).map(|folder| hub::FILES.map(|file| folder.join(file)))?;
        let [config, tokenizer, weights] =
            paths.map(|path| std::fs::read(&path).map_err(Error::at(path)));
        let (config, tokenizer, weights) = (config?, tokenizer?, weights?);
        let load = || -> tokenizers::Result<Self> {
            let config: serde_json::Value = serde_json::from_slice(&config)?;
            let kinds = [
                ("model_type", "bert"),
                ("hidden_act", "gelu"),
                ("position_embedding_type", "absolute"),
            ];
            if let Some((key, kind)) =
                kinds.iter().find(|(key, kind)| config.get(key).is_some_and(|own| own != kind))
            {
                return Err(format!("its {key} is {}, not {kind:?}", config[key]).into());
            }
            let config: Config = serde_json::from_value(config)?;
            let mut tokenizer = Tokenizer::from_bytes(tokenizer)?;
            let max_length = config.max_position_embeddings.clamp(4, LONGEST);
            let truncation = TruncationParams { max_length, ..Default::default() };
            tokenizer.with_padding(None).with_truncation(Some(truncation))?;
            let weights = VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu)?;
            Ok(Self { name: name.into(), tokenizer, bert: Bert::new(&config, weights)? })
        };
        load().map_err(|cause| {
            Error::Invalid(Invalid::BadModel { name: name.into(), cause: cause.to_string() })
        })
    }

    /// The vector of each passage. Neighbours with the same text share one pass.
    pub fn encode(&self, passages: &[&Passage]) -> Result<Vec<Vec<i8>>> {
        let groups: Vec<_> = passages.chunk_by(|one, other| one.text == other.text).collect();
        let mut all = Vec::new();
        parallel::in_order(
            groups.len(),
            usize::MAX,
            |at| self.read(groups[at]),
            |more| all.push(more),
        );
        let all = all.into_iter().collect::<tokenizers::Result<Vec<_>>>();
        let failed = |cause: tokenizers::Error| {
            Error::Invalid(Invalid::ModelFailed {
                name: self.name.clone(),
                cause: cause.to_string(),
            })
        };
        Ok(all.map_err(failed)?.concat())
    }

    fn read(&self, passages: &[&Passage]) -> tokenizers::Result<Vec<Vec<i8>>> {
        let tokens = self.tokenizer.encode(passages[0].text.as_str(), true)?;
        let vectors = self.bert.forward(tokens.get_ids())?;
        let block = |is_in: &dyn Fn(&(usize, usize)) -> bool| {
            let mut sum = vec![0.0_f32; vectors.first().map_or(0, Vec::len)];
            for (vector, _) in vectors.iter().zip(tokens.get_offsets()).filter(|own| is_in(own.1)) {
                sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value);
            }
            let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
            sum.into_iter().map(|value| (UNITS * value / length).round() as i8).collect::<Vec<_>>()
        };
        let vector = |passage: &&Passage| {
            let [first, second] = passage.names.each_ref().map(|places| {
                block(&|token| places.iter().any(|place| token.0 < place[1] && place[0] < token.1))
            });
            [block(&|_| true), first, second].concat()
        };
        Ok(passages.iter().map(vector).collect())
    }
}
