//! A name, and the identifier of its exact spelling.
//!
//! Watchlists, labels and records are checked by exact spelling, so what one release accepted,
//! every later one accepts. The looser identity of discovered names is in `folding`.

use std::sync::Arc;

use relflow_core::id::{NameId, chain};
use serde::{Deserialize, Serialize};

use crate::token::{Case, Kind, Token, Tokens, composed};

/// The most bytes in a name.
pub const LONGEST_NAME: usize = 1000;

/// A name and one way to spell it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name {
    /// The thing named.
    pub id: NameId,
    /// The name as it is shown.
    pub spelling: Arc<str>,
}

/// The identifier of a spelling, whatever its case or spacing and however its accents are encoded.
pub fn name_id(name: &str) -> NameId {
    tokens_id(&Tokens::of(&composed(name)))
}

/// The identifier of the spelling that `tokens` make.
pub fn tokens_id(tokens: &[Token]) -> NameId {
    NameId(tokens.iter().fold(0, |id, token| chain(id, token.hash)))
}

/// Says what keeps `name` from being one.
pub fn check_name(name: &str) -> Result<(), String> {
    match name.len() {
        0..=LONGEST_NAME if Tokens::of(name).is_empty() => Err("a name is empty".into()),
        0..=LONGEST_NAME => Ok(()),
        _ => Err(format!("a name is longer than {LONGEST_NAME} bytes")),
    }
}

/// Says what keeps `a` and `b` from being a pair.
pub fn check_pair(a: &str, b: &str) -> Result<(), String> {
    check_name(a)?;
    check_name(b)?;
    if name_id(a) == name_id(b) { Err(format!("{a:?} cannot pair with itself")) } else { Ok(()) }
}

/// Whether `written` is capitalised as `listed` demands: `Apple` is not `apple`, nor `US` `Us`,
/// but capitals never hurt, and long acronyms are often written as words (`Nato`).
pub fn case_fits(listed: &[Token], written: &[Token]) -> bool {
    let mut words = listed.iter().zip(written).filter(|(listed, _)| listed.kind == Kind::Word);
    words.next().is_none_or(|(listed, written)| match listed.case {
        Case::Upper if listed.source.len() > 3 => written.case >= Case::Capital,
        case => written.case >= case,
    })
}
