//! Loads a model's tokenizer, which comes back with neither padding nor truncation.

use serde::Deserialize;
use tokenizers::Tokenizer;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;

use crate::error::Cause;
use crate::hub::Files;

const TOKENIZER: &str = "tokenizer.json";
const VOCABULARY: &str = "vocab.txt";
const SETTINGS: &str = "tokenizer_config.json";

/// The tokens that BERT expects before and after a text.
pub const START: &str = "[CLS]";
pub const END: &str = "[SEP]";

/// What goes with a bare vocabulary. The first two are true unless given.
#[derive(Deserialize)]
struct Settings {
    do_lower_case: Option<bool>,
    tokenize_chinese_chars: Option<bool>,
    strip_accents: Option<bool>,
}

pub fn load(files: &Files<'_>) -> Result<Tokenizer, Cause> {
    // With a vocabulary at hand, the hub is not asked again for a file that it lacks.
    let has_vocabulary = files.has(VOCABULARY) && files.has(SETTINGS);
    if files.has(TOKENIZER) || (!has_vocabulary && files.exists(TOKENIZER)?) {
        let tokenizer = Tokenizer::from_bytes(files.read(TOKENIZER)?);
        let mut tokenizer = tokenizer.map_err(|error| format!("{TOKENIZER}: {error}"))?;
        tokenizer.with_padding(None).with_truncation(None)?;
        Ok(tokenizer)
    } else if files.exists(VOCABULARY)? {
        from_vocabulary(&files.read(VOCABULARY)?, &files.read_json(SETTINGS)?)
    } else {
        Err(format!("it has neither {TOKENIZER} nor {VOCABULARY}").into())
    }
}

/// The number of a token that the model must have.
pub fn id(tokenizer: &Tokenizer, token: &str) -> Result<u32, Cause> {
    tokenizer.token_to_id(token).ok_or_else(|| format!("its vocabulary lacks {token}").into())
}

fn from_vocabulary(vocabulary: &[u8], settings: &Settings) -> Result<Tokenizer, Cause> {
    let pieces = WordPiece::builder().vocab(WordPiece::read_bytes(vocabulary)?).build()?;
    let mut tokenizer = Tokenizer::new(pieces);
    let mut normalizer = BertNormalizer::default();
    normalizer.handle_chinese_chars = settings.tokenize_chinese_chars.unwrap_or(true);
    normalizer.strip_accents = settings.strip_accents;
    normalizer.lowercase = settings.do_lower_case.unwrap_or(true);
    let start = (START.to_owned(), id(&tokenizer, START)?);
    let end = (END.to_owned(), id(&tokenizer, END)?);
    tokenizer.with_normalizer(Some(normalizer))?;
    tokenizer.with_pre_tokenizer(Some(BertPreTokenizer));
    tokenizer.with_post_processor(Some(BertProcessing::new(end, start)));
    Ok(tokenizer)
}
