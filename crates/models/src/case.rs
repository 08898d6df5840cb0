//! Tells whether a sentence's capitals say which of its words are names.

/// Words that Title Case leaves in lower case, and the particles of surnames.
const MINOR_WORDS: &[&str] = &[
    "a", "about", "after", "against", "al", "amid", "an", "and", "as", "at", "before", "between",
    "bin", "but", "by", "da", "de", "del", "der", "di", "du", "for", "from", "in", "into", "la",
    "le", "nor", "of", "off", "on", "onto", "or", "out", "over", "per", "s", "than", "the",
    "through", "to", "under", "up", "upon", "v", "van", "versus", "via", "von", "vs", "with",
    "without",
];

/// Among more capitalised words than this, a single one in lower case is taken for a slip.
const MOST_CAPITALISED: usize = 8;

/// False for a sentence in Title Case or in capitals, on which a cased name model fails.
///
/// A headline in sentence case is true, and so is text in a script without capitals.
pub fn has_telling_case(sentence: &str) -> bool {
    let count = |is_counted: fn(char) -> bool| sentence.chars().filter(|&c| is_counted(c)).count();
    let capitals = count(char::is_uppercase);
    let other_letters = count(char::is_alphabetic).saturating_sub(capitals);
    let small_letters = count(char::is_lowercase);
    if capitals == 0 || other_letters > 2 * small_letters + capitals {
        return true;
    }
    // Headlines in capitals often keep a unit or two in lower case.
    if capitals > 3 * other_letters {
        return false;
    }

    let mut capitalised = 0;
    let mut lower_case = 0;
    for word in sentence.split_whitespace() {
        let word = word.trim_matches(|character: char| !character.is_alphanumeric());
        if word.starts_with(char::is_uppercase) {
            capitalised += 1;
        } else if is_lower_case(word) && !MINOR_WORDS.contains(&word) {
            lower_case += 1;
        }
    }
    match lower_case {
        0 => false,
        1 => capitalised <= MOST_CAPITALISED,
        _ => true,
    }
}

/// Whether `word` is an ordinary one in lower case, unlike an address, an amount or "eVolt".
fn is_lower_case(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|letter| letter.is_lowercase() || "-'’".contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_and_headlines_in_sentence_case_are_telling() {
        for sentence in [
            "Norvane to buy Tellwick stake",
            "NRV buys TWK",
            "ORVIK (Wire) - Åsa Tell is in Port Sund.",
            "The guests were Ann Orr, Bo Tell, Cy Vane, Di Holt, Ed Marsh and Flo Quill.",
            "Норвейн купила Телвик",
            "NRV昨天收购了一家公司",
            "nothing here has a capital",
            "",
        ] {
            assert!(has_telling_case(sentence), "{sentence}");
        }
    }

    #[test]
    fn title_case_and_capitals_are_not() {
        for sentence in [
            "Norvane to Buy Tellwick Stake",
            "Norvane Agrees To Buy Tellwick",
            "Norvane's Deal with eVolt for $5bn Is Off - news.example",
            "Norvane Announces Successful Completion of its Tender Offer for Tellwick Mills Shares",
            "NORVANE TO ACQUIRE TELLWICK",
            "NORVANE TO ACQUIRE TELLWICK FOR 40 mln dlrs",
            "НОРВЕЙН КУПИЛА ТЕЛВИК",
        ] {
            assert!(!has_telling_case(sentence), "{sentence}");
        }
    }
}
