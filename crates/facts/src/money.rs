//! Sums of money and shares, from the words that the reader marks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Each currency's code, its rough worth in US dollars, and its signs and words in lower case.
const CURRENCIES: [(&str, f64, &[&str]); 22] = [
    ("CAD", 0.75, &["c$", "canadian"]),
    ("AUD", 0.7, &["a$", "au$", "australian"]),
    ("NZD", 0.65, &["nz$", "zealand"]),
    ("HKD", 0.13, &["hk$", "kong"]),
    ("SGD", 0.75, &["s$", "singapore"]),
    ("TWD", 0.032, &["nt$", "t$", "taiwan"]),
    ("BRL", 0.2, &["r$", "reais", "real"]),
    ("EUR", 1.15, &["€", "euro", "euros"]),
    ("GBP", 1.35, &["£", "pound", "pounds", "stg", "sterling"]),
    ("JPY", 0.008, &["¥", "yen"]),
    ("CNY", 0.15, &["yuan", "rmb", "renminbi"]),
    ("CHF", 1.1, &["franc", "francs", "sfr"]),
    ("INR", 0.013, &["₹", "rs", "rupee", "rupees"]),
    ("KRW", 0.0008, &["₩", "won"]),
    ("SEK", 0.11, &["swedish", "kronor"]),
    ("NOK", 0.11, &["norwegian"]),
    ("DKK", 0.15, &["danish"]),
    ("RUB", 0.014, &["₽", "rouble", "roubles", "ruble", "rubles"]),
    ("ZAR", 0.06, &["rand"]),
    ("MXN", 0.055, &["mexican"]),
    ("PLN", 0.26, &["zloty", "zlotys"]),
    ("USD", 1.0, &["$", "us$", "dollar", "dollars"]),
];

/// What the words after a number multiply it by.
const SCALES: [(f64, &[&str]); 6] = [
    (1e3, &["thousand", "k"]),
    (1e5, &["lakh"]),
    (1e6, &["million", "millions", "mln", "mn", "mil", "mm", "m"]),
    (1e7, &["crore"]),
    (1e9, &["billion", "billions", "bln", "bn", "bil", "b"]),
    (1e12, &["trillion", "trln", "tn"]),
];

/// Two sums are the same but for rounding if they differ by at most this share.
const ROUNDING: f64 = 0.03;

/// A sum of money.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Amount {
    /// In units of its currency.
    pub value: f64,
    /// The ISO 4217 code, if the words tell it. A plain `$` is the US dollar.
    pub currency: Option<String>,
    /// As the sentence writes it.
    pub text: String,
}

impl Amount {
    /// The first sum in `text`. There is none in the price of one share.
    pub fn read(text: &str) -> Option<Self> {
        let text = without_open_aside(text);
        let lower = text.to_lowercase();
        let (before, number, after) = first_number(&lower)?;
        let words =
            |part| str::split(part, |c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let scale = words(after)
            .next()
            .and_then(|word| SCALES.iter().find(|(_, names)| names.contains(&word)));
        let sign =
            before.trim_end_matches([' ', '.']).rsplit([' ', '(']).next().unwrap_or_default();
        let named = |word: &str| {
            let is_it = |(code, _, names): &&(&str, f64, &[&str])| {
                names.contains(&word) || code.eq_ignore_ascii_case(word)
            };
            CURRENCIES.iter().find(is_it).map(|(code, ..)| String::from(*code))
        };
        let currency = std::iter::once(sign).chain(words(after).take(3)).find_map(named);
        if scale.is_none() && words(after).any(|word| word == "share") {
            return None;
        }
        let value = (number * scale.map_or(1.0, |(scale, _)| *scale)).round();
        let is_sum =
            value >= 1000.0 && value.is_finite() && (scale.is_some() || currency.is_some());
        is_sum.then(|| Self { value, currency, text: text.into() })
    }

    /// Roughly what it is in US dollars, at one fixed rate. That is good for an order, and no more.
    pub fn rough_dollars(&self) -> f64 {
        let known = CURRENCIES.iter().find(|(code, ..)| Some(*code) == self.currency.as_deref());
        self.value * known.map_or(1.0, |(_, worth, _)| *worth)
    }

    /// Whether `other` is the same sum, but for rounding.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.currency == other.currency && (self.value - other.value).abs() <= ROUNDING * self.value
    }
}

/// The percentage in `text`, such as "a 20% stake" or "half".
pub fn read_stake(text: &str) -> Option<f64> {
    let lower = text.to_lowercase();
    let Some((_, number, after)) = first_number(&lower) else {
        return lower.split([' ', '-']).any(|word| word == "half").then_some(50.0);
    };
    let unit = after.trim_start_matches([' ', '-']);
    let is_percentage = ["%", "per", "pct"].iter().any(|sign| unit.starts_with(sign));
    (is_percentage && number <= 100.0 && !unit.starts_with("per share")).then_some(number)
}

/// `text` up to a bracket that opens after its sum and never closes, as in "€16 billion (US$19".
fn without_open_aside(text: &str) -> &str {
    match text.rsplit_once('(') {
        Some((sum, aside)) if !aside.contains(')') && first_number(sum).is_some() => sum.trim_end(),
        _ => text,
    }
}

/// What stands before the first number in `text`, that number, and what stands after it.
fn first_number(text: &str) -> Option<(&str, f64, &str)> {
    let (before, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let length =
        rest.find(|c: char| !c.is_ascii_digit() && !".,".contains(c)).unwrap_or(rest.len());
    let (digits, after) = rest.split_at(length);
    Some((before, digits.trim_end_matches(['.', ',']).replace(',', "").parse().ok()?, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_has_its_value_and_its_currency() {
        let cases = [
            ("$2.1 billion", 2.1e9, Some("USD")),
            ("about US$40M", 4e7, Some("USD")),
            ("C$12.4 bln", 12.4e9, Some("CAD")),
            ("7.7 billion euros", 7.7e9, Some("EUR")),
            ("£1.2bn", 1.2e9, Some("GBP")),
            ("EUR 250,000", 250e3, Some("EUR")),
            ("$1.5-billion", 1.5e9, Some("USD")),
            ("3 billion Australian dollars", 3e9, Some("AUD")),
            ("Rs. 500 crore", 5e9, Some("INR")),
            ("900 million", 9e8, None),
        ];
        for (text, value, currency) in cases {
            let amount = Amount::read(text).unwrap();
            assert_eq!((amount.value, amount.currency.as_deref()), (value, currency), "{text}");
        }
        for text in
            ["$13.65 a share", "2,500 yen per share", "an undisclosed sum", "2013", "1.2.3 million"]
        {
            assert_eq!(Amount::read(text), None, "{text}");
        }
    }

    #[test]
    fn a_sum_is_shown_without_half_an_aside() {
        let shown = |text| Amount::read(text).unwrap().text;
        assert_eq!(shown("€16 billion (US$19.5 billion"), "€16 billion");
        assert_eq!(shown("€16 billion (US$19.5 billion)"), "€16 billion (US$19.5 billion)");
    }

    #[test]
    fn a_stake_is_a_percentage() {
        let texts = ["20%", "a 9.9 percent stake", "51 pct", "half", "3 million shares", "120%"];
        assert_eq!(
            texts.map(read_stake),
            [Some(20.0), Some(9.9), Some(51.0), Some(50.0), None, None]
        );
    }
}
