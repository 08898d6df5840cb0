//! What may be shown and stored of a source's address, which can hold a key.
//!
//! A key can stand before the host, in the path or in the query, and nothing marks it. So only what
//! reads like words, dates and small numbers is let through.

use relflow_core::id::hash;
use url::{Position, Url, form_urlencoded};

/// What the names of parameters with keys hold.
const KEY_NAMES: [&str; 12] = [
    "key", "token", "secret", "sig", "auth", "pass", "access", "session", "cred", "code", "appid",
    "private",
];

/// A run of letters and digits that is no longer than this is too short for a key.
const SHORT: usize = 5;

/// The most characters in a word, and in a number.
const LONGEST_WORD: usize = 15;
const LONGEST_NUMBER: usize = 9;

/// The runs of letters and digits in a part of an address.
fn pieces(part: &str) -> Vec<String> {
    let decoded = form_urlencoded::parse(part.as_bytes()).flat_map(|(name, value)| [name, value]);
    let split = |text: &str| {
        text.split(|letter: char| !letter.is_alphanumeric()).map(String::from).collect::<Vec<_>>()
    };
    decoded.flat_map(|text| split(&text)).collect()
}

fn looks_random(part: &str) -> bool {
    let is_plain = |piece: &String| {
        let length = piece.chars().count();
        let capitals = piece.chars().filter(|letter| letter.is_uppercase()).count();
        let is_word =
            piece.chars().all(char::is_alphabetic) && capitals <= 2 && length <= LONGEST_WORD;
        let is_number = piece.chars().all(char::is_numeric) && length <= LONGEST_NUMBER;
        length <= SHORT || is_word || is_number
    };
    !pieces(part).iter().all(is_plain)
}

/// Whether the parameter with this `name` and `value` may hold a key.
fn is_secret_parameter(name: &str, value: &str) -> bool {
    let lower = name.to_lowercase();
    KEY_NAMES.iter().any(|key| lower.contains(key)) || looks_random(name) || looks_random(value)
}

/// The segments of the path of `url`, each with whether it may be a key.
fn segments(url: &Url) -> impl Iterator<Item = (&str, bool)> {
    let mut follows_key_name = false;
    url.path_segments().into_iter().flatten().map(move |segment| {
        let is_announced = std::mem::replace(&mut follows_key_name, KEY_NAMES.contains(&segment));
        (segment, !segment.is_empty() && (is_announced || looks_random(segment)))
    })
}

/// Whether something before the query of `url` may be a key.
fn has_secret_stem(url: &Url) -> bool {
    !url.username().is_empty() || segments(url).any(|(_, is_secret)| is_secret)
}

/// The parts of `url` that may be keys.
pub fn secrets(url: &Url) -> Vec<String> {
    let in_path =
        segments(url).filter(|(_, is_secret)| *is_secret).map(|(segment, _)| segment.into());
    let in_query = url.query_pairs().filter(|(name, value)| is_secret_parameter(name, value));
    let in_query =
        in_query.map(|(name, value)| if value.is_empty() { name.into() } else { value.into() });
    let all = in_path.chain(in_query).chain([url.username().into()]);
    all.filter(|secret: &String| !secret.is_empty()).collect()
}

/// `url` for a message: without its query, and with `…` for what may be a key in its path.
pub fn shown(url: &Url) -> String {
    let path: Vec<_> =
        segments(url).map(|(segment, is_secret)| if is_secret { "…" } else { segment }).collect();
    format!("{}/{}", url.origin().ascii_serialization(), path.join("/"))
}

/// Stands for `url` in the store. What is not [shown] is there as a hash.
pub fn key(url: &Url) -> String {
    let without_query = match url.query() {
        Some(query) => format!("{}?{:x}", &url[..Position::AfterPath], hash(query.as_bytes())),
        None => url.to_string(),
    };
    with_hidden_stem(url, without_query)
}

/// `text`, which starts as `url` does, or a stand-in if a key may stand before the query.
pub fn with_hidden_stem(url: &Url, text: String) -> String {
    if has_secret_stem(url) { format!("{}?{:x}", shown(url), hash(text.as_bytes())) } else { text }
}

/// Whether `query` is the hash that a [key] has in place of one.
pub fn is_hash(query: &str) -> bool {
    query.len() > 2 * SHORT && u64::from_str_radix(query, 16).is_ok()
}

/// `url` itself if it holds no key, and else what stands for it.
pub fn id(url: &Url) -> String {
    if secrets(url).is_empty() { url.to_string() } else { key(url) }
}

/// As much of `url` as is a link without a key: at least its site.
pub fn link(url: &Url) -> String {
    without(url, &secrets(url))
}

/// As much of `url` as holds none of `secrets`: at least its site.
pub fn without(url: &Url, secrets: &[String]) -> String {
    let is_secret = |part: &str| secrets.iter().any(|secret| part == secret);
    if url.path_segments().into_iter().flatten().any(is_secret) {
        return format!("{}/", url.origin().ascii_serialization());
    }
    let mut link = url.clone();
    if is_secret(url.username()) {
        link.set_username("").ok();
    }
    let is_kept = |parameter: &&str| {
        form_urlencoded::parse(parameter.as_bytes())
            .all(|(name, value)| !is_secret(&name) && !is_secret(&value))
    };
    if let Some(query) = url.query() {
        let kept: Vec<_> = query.split('&').filter(is_kept).collect();
        link.set_query((!kept.is_empty()).then(|| kept.join("&")).as_deref());
    }
    link.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_of_words_is_kept_whole() {
        for text in [
            "https://example.org/",
            "https://example.org/2024/03/05/orm-buys-kelda.html?page=2&lang=en",
            "https://example.org/wiki/YouTube_(company)#History",
            "https://example.org/wiki/Soci%C3%A9t%C3%A9",
        ] {
            let url = Url::parse(text).unwrap();
            assert_eq!([id(&url), link(&url)], [text; 2]);
        }
    }

    #[test]
    fn a_key_is_in_nothing_that_is_made_of_its_address() {
        for (text, expected) in [
            ("https://example.org/news?id=17&api_key=sesame", "https://example.org/news?id=17"),
            ("https://example.org/news?k=x9sesame4Q", "https://example.org/news"),
            ("https://example.org/news?x9sesame4Q", "https://example.org/news"),
            ("https://example.org/feeds/x9sesame4Q/all.xml", "https://example.org/"),
            ("https://example.org/token/sesame", "https://example.org/"),
            ("https://sesame@example.org/news", "https://example.org/news"),
        ] {
            let url = Url::parse(text).unwrap();
            assert_eq!(link(&url), expected);
            assert!(
                [id(&url), key(&url), shown(&url)].iter().all(|made| !made.contains("sesame")),
                "{text}"
            );
            assert_ne!(key(&url), key(&Url::parse(&text.replace("sesame", "barley")).unwrap()));
        }
    }
}
