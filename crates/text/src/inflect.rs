//! The regular inflections of English words.

/// `word` with the endings -s, -ed and -ing as they are spelled on it, and without its own.
/// Some results are no words, and then match nothing.
pub fn inflections(word: &str) -> Vec<String> {
    let is_consonant = |letter: &u8| letter.is_ascii_lowercase() && !b"aeiou".contains(letter);
    let (stem, endings): (&str, &[&str]) = match word.as_bytes() {
        [] | [_] | [_, _] => return Vec::new(),
        [.., before, b'y'] if is_consonant(before) => {
            (&word[..word.len() - 1], &["ies", "ied", "ying"])
        }
        [.., b'e', b'e'] => (word, &["s", "d", "ing"]),
        [.., b'e'] => (&word[..word.len() - 1], &["es", "ed", "ing"]),
        [.., b's' | b'x' | b'z'] | [.., b'c' | b's', b'h'] => (word, &["es", "ed", "ing"]),
        [.., b'o'] => (word, &["s", "es", "ed", "ing"]),
        _ => (word, &["s", "ed", "ing"]),
    };
    let mut forms: Vec<_> = endings.iter().map(|ending| format!("{stem}{ending}")).collect();
    if let [.., first, vowel, last] = word.as_bytes()
        && is_consonant(first)
        && b"aeiou".contains(vowel)
        && is_consonant(last)
    {
        forms.extend(["ed", "ing"].map(|ending| format!("{word}{}{ending}", char::from(*last))));
    }
    match word.strip_suffix("ies") {
        Some(stem) => forms.push(format!("{stem}y")),
        None => forms.extend(
            word.strip_suffix('s')
                .filter(|stem| stem.len() > 3 && !stem.ends_with('s'))
                .map(Into::into),
        ),
    }
    forms
}

/// `word`, each word that it may be an inflection of, and the inflections of those.
pub fn word_forms(word: &str) -> Vec<String> {
    let shortened = (1..=4).filter_map(|ending| word.get(..word.len().checked_sub(ending)?));
    let bases = shortened.flat_map(|stem| ["", "e", "y"].map(|last| format!("{stem}{last}")));
    let bases = bases.filter(|base| inflections(base).iter().any(|form| form == word));
    let with_forms = |base: String| inflections(&base).into_iter().chain([base]);
    bases.chain([word.to_owned()]).flat_map(with_forms).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn endings_are_spelled_as_in_english() {
        let cases = [("city", "cities"), ("bake", "baking"), ("stop", "stopped"), ("box", "boxes")];
        for (word, form) in cases.into_iter().chain([("stones", "stone"), ("café", "cafés")]) {
            assert!(super::inflections(word).contains(&form.into()), "{word}");
        }
    }
}
