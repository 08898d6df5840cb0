//! A loaded name model. A sentence's spans depend on that sentence alone.

use std::collections::BTreeMap;

use candle_core::Tensor;
use relflow_core::name_type::Span;
use serde::Deserialize;
use tokenizers::{Encoding, Tokenizer};

use super::spans::{BertWord, WordLabel, spans};
use super::windows::{Window, windows};
use crate::bert::{Bert, Config, Dense, Gelu};
use crate::error::{Cause, Error, Result};
use crate::hub::{Files, Hub};
use crate::tokenizer;

/// The name model for users who choose none.
pub const DEFAULT_NAME_MODEL: &str = "dslim/distilbert-NER";

/// The most tokens that are read at once. Name models learn from single sentences, and so have
/// seen few that are longer.
const LONGEST: usize = 128;

/// A BERT or DistilBERT that labels tokens as parts of names.
pub struct NameModel {
    name: String,
    tokenizer: Tokenizer,
    start_token: u32,
    end_token: u32,
    /// The most tokens between those two.
    window_size: usize,
    bert: Bert,
    classifier: Dense,
    /// The meaning of each of the classifier's outputs.
    labels: Vec<WordLabel>,
}

impl NameModel {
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
        // The weights come last, so that an unsuitable model is refused before they are fetched.
        let config = Config::new(&files.config()?)?;
        let labels = labels(files)?;
        let mut tokenizer = tokenizer::load(files)?;
        // A sentence that happens to contain "[SEP]" does not end there.
        tokenizer.set_encode_special_tokens(true);
        let start_token = tokenizer::id(&tokenizer, tokenizer::START)?;
        let end_token = tokenizer::id(&tokenizer, tokenizer::END)?;
        let weights = files.weights()?;
        let width = config.hidden_size.get();
        Ok(Self {
            name: name.into(),
            tokenizer,
            start_token,
            end_token,
            window_size: config.max_position_embeddings.min(LONGEST) - 2,
            bert: Bert::load(&config, &weights, Gelu::Fast)?,
            classifier: Dense::load(width, labels.len(), weights.pp("classifier"))?,
            labels,
        })
    }

    /// The name that it was loaded by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names in each sentence: whole words, in ascending order, none overlapping another.
    ///
    /// About a dozen sentences keep one core busy, so give it many at a time.
    pub fn find(&self, sentences: &[&str]) -> Result<Vec<Vec<Span>>> {
        self.spans(sentences).map_err(|cause| Error::failed(&self.name, cause))
    }

    fn spans(&self, sentences: &[&str]) -> Result<Vec<Vec<Span>>, Cause> {
        let mut encodings = Vec::with_capacity(sentences.len());
        let mut all_windows = Vec::new();
        let mut sequences = Vec::new();
        for sentence in sentences {
            let encoding = self.tokenizer.encode(*sentence, false)?;
            for window in windows(encoding.len(), self.window_size) {
                let tokens = &encoding.get_ids()[window.read.clone()];
                sequences.push([&[self.start_token], tokens, &[self.end_token]].concat());
                all_windows.push(window);
            }
            encodings.push(encoding);
        }

        let sequences: Vec<_> = sequences.iter().map(Vec::as_slice).collect();
        let classify = |index: usize, state: &Tensor| self.classify(&all_windows[index], state);
        // The windows' labels, end to end, are those of all the sentences' tokens.
        let mut labels = self.bert.run(&sequences, classify)?.into_iter().flatten();

        let mut found = Vec::with_capacity(sentences.len());
        for (sentence, encoding) in sentences.iter().zip(&encodings) {
            let own_labels = labels.by_ref().take(encoding.len());
            found.push(spans(sentence, &words(encoding, own_labels)));
        }
        Ok(found)
    }

    /// The likeliest label of each token that `window` keeps.
    fn classify(&self, window: &Window, state: &Tensor) -> candle_core::Result<Vec<WordLabel>> {
        // The first row belongs to the start token.
        let first_row = 1 + window.kept.start - window.read.start;
        let scores = self.classifier.forward(&state.narrow(0, first_row, window.kept.len())?)?;
        let best = scores.argmax(1)?.to_vec1::<u32>()?;
        Ok(best.into_iter().map(|output| self.labels[output as usize]).collect())
    }
}

/// The labels that the model's configuration lists, in the order of their numbers.
fn labels(files: &Files<'_>) -> Result<Vec<WordLabel>, Cause> {
    #[derive(Deserialize)]
    struct Listed {
        #[serde(default)]
        id2label: BTreeMap<usize, String>,
    }

    let mut labels = Vec::new();
    for text in files.config::<Listed>()?.id2label.values() {
        let unknown = || format!("its label {text} is not O, and starts with neither B- nor I-");
        labels.push(WordLabel::parse(text).ok_or_else(unknown)?);
    }
    if labels.iter().all(|label| *label == WordLabel::Outside) {
        return Err("it has no labels for names".into());
    }
    Ok(labels)
}

/// Joins tokens into words. A word takes the label of its first token, as in training.
fn words(encoding: &Encoding, labels: impl Iterator<Item = WordLabel>) -> Vec<BertWord> {
    let word_ids = encoding.get_word_ids();
    let mut words: Vec<BertWord> = Vec::new();
    for (token, label) in labels.enumerate() {
        let (start, end) = encoding.get_offsets()[token];
        match words.last_mut() {
            Some(word) if word_ids[token] == word_ids[token - 1] => word.bytes.end = end,
            _ => words.push(BertWord { bytes: start..end, label }),
        }
    }
    words
}
