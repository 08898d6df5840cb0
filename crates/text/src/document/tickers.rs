//! Tickers, which identify the company whose name they follow and are no names themselves.

use std::ops::Range;

use super::acronyms::{LONGEST_ACRONYM, initials};
use super::names::DocumentNames;
use crate::folding::{core, ticker_end};
use crate::symbols::{is_bracketed, is_symbol_of};

/// Lets each mask take in the ticker after its name, and notes the symbol.
pub fn mark_tickers(names: &mut DocumentNames<'_>) {
    let tokens = names.tokens;
    for place in 0..names.occurrences.len() {
        let limit = names.limit_after(place);
        let occurrence = &mut names.occurrences[place];
        let Range { start, end } = occurrence.run;
        let is_symbol_of_name = |at| is_symbol_of(tokens, start..end, at);
        // The finder may have taken a symbol in brackets for a part of the name, or for another one.
        let (symbol, ticker_end) = match ticker_end(tokens, end) {
            Some(close) => {
                let colon = (end..close).find(|&at| tokens.text(at) == ":");
                (colon.unwrap_or(end) + 1, close)
            }
            None if is_bracketed(tokens, end + 1) && is_symbol_of_name(end + 1) => {
                (end + 1, end + 3)
            }
            None if core(tokens, start..end).end + 3 <= end && is_bracketed(tokens, end - 2) => {
                (end - 2, end)
            }
            None if is_symbol_of_name(end) => (end, end + 1),
            None => (end, end),
        };
        // "Kelda Water Board (KWB)" defines an acronym.
        let mut buffer = [0; LONGEST_ACRONYM];
        let is_acronym = ticker_end == end + 3
            && core(tokens, start..end).end == end
            && initials(tokens, start..end, &mut buffer) == Some(tokens.text(symbol).as_bytes());
        occurrence.ticker = (symbol < ticker_end && !is_acronym).then_some(symbol);
        occurrence.mask_end = if ticker_end <= limit { ticker_end } else { end };
    }
}
