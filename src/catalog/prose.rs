//! Numbers, pairs and sentences as people read them.

use crate::query::Sentence;
pub use crate::query::csv_record;

/// A sentence in a table is cut after this many characters.
pub const EXCERPT: usize = 220;

/// `12,000`.
pub fn grouped(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or(0).to_string();
    let mut text = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `3 pairs`, `1 pair`, `12,000 pairs`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = grouped(number);
    let ending = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// A score to two places, or nothing.
pub fn score(value: impl Into<Option<f64>>) -> String {
    value.into().map_or_else(String::new, |value| format!("{value:.2}"))
}

/// `Google : YouTube`.
pub fn pair(a: &str, b: &str) -> String {
    format!("{a} : {b}")
}

/// The first few of `pairs`, and how many more there are.
pub fn others(pairs: &[[String; 2]]) -> String {
    const SHOWN: usize = 4;
    let mut parts: Vec<_> = pairs.iter().take(SHOWN).map(|[a, b]| pair(a, b)).collect();
    if pairs.len() > SHOWN {
        parts.push(format!("{} more", grouped(pairs.len() - SHOWN)));
    }
    parts.join("; ")
}

/// The text, or nothing.
pub fn or_blank(text: &Option<String>) -> String {
    text.clone().unwrap_or_default()
}

/// A sentence, then its date and address.
pub fn cited(sentence: &Sentence) -> String {
    let excerpt = match sentence.text.char_indices().nth(EXCERPT) {
        Some((end, _)) => format!("{}…", &sentence.text[..end]),
        None => sentence.text.clone(),
    };
    let date = sentence.time.map(|time| time.date().to_string());
    let address = sentence.url.clone().or(sentence.source.clone());
    let citation: Vec<_> = date.into_iter().chain(address).collect();
    if citation.is_empty() { excerpt } else { format!("{excerpt} [{}]", citation.join(" ")) }
}

/// A [cited] sentence, or nothing.
pub fn evidence(sentence: Option<&Sentence>) -> String {
    sentence.map(cited).unwrap_or_default()
}
