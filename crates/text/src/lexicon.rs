//! The closed word lists of English that names and sentences are cut by. All in lower case.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// A list of words.
pub struct Words(LazyLock<FxHashSet<&'static str>>);

impl Words {
    /// Whether `word` is listed.
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

macro_rules! words {
    ($text:literal) => {
        Words(LazyLock::new(|| $text.split_whitespace().collect()))
    };
}

/// Titles that belong to the name after them.
pub static TITLES: Words = words!("mr mrs ms mx dr prof rev sir");

/// Legal suffixes that belong to the name before them.
pub static SUFFIXES: Words = words!("inc ltd corp llc llp plc gmbh pty");

/// Legal suffixes that are also ordinary words, and count only with a capital.
pub static WORDY_SUFFIXES: Words = words!("corporation incorporated limited");

/// Words after which a full stop seldom ends the sentence.
pub static ABBREVIATIONS: Words = words!(
    "co bros jr sr st ste mt ft gen col lt maj capt sgt adm gov sen rep pres hon fr vs etc al
     approx ca cf dept est fig vol pp ave blvd jan feb mar apr jun jul aug sep sept oct nov dec ph"
);

/// Offices that stand before a person's name without being part of it.
pub static OFFICES: Words = words!(
    "president senator governor minister chancellor mayor professor ceo chairman chairwoman
     vice prime deputy secretary judge captain colonel lieutenant coach"
);

/// Small words that can stand inside a name.
pub static PARTICLES: Words =
    words!("of de del della di da do dos du van von der den la le al bin y &");

/// Months and days.
pub static CALENDAR: Words = words!(
    "january february march april may june july august september october november december
     jan feb mar apr jun jul aug sep sept oct nov dec
     monday tuesday wednesday thursday friday saturday sunday"
);

/// Articles, pronouns, prepositions, conjunctions and auxiliary verbs.
pub static FUNCTION_WORDS: Words = words!(
    "a an the this that these those each every either neither both all any some no none such
     another other others many much most more several few i he she it we they you him her his its
     our their your my me us them who whom whose which what when where why how there here
     about above across after against along alongside amid among amongst around as at before behind
     below beside besides between beyond by despite during except for from in inside into near of
     off on onto out outside over per since through throughout to toward towards under unlike
     until up upon via with within without and but or nor so yet although though because if unless
     whereas whether while whilst than then also not am is are was were be been being do does did
     has have had having can could might must shall should would s"
);

/// Other words that often open a sentence, and are then no name despite their capital.
pub static OPENERS: Words = words!(
    "according accordingly additionally afterward afterwards again almost already alternatively
     altogether apart approximately aside based beginning born built called consequently
     considered construction currently described designed directed due earlier early
     established even eventually finally first following formed former formerly founded
     further furthermore generally given hence historically however immediately including indeed
     initially instead just known last lastly late later like likewise located meanwhile
     members moreover named nearly nevertheless next nonetheless notable notably now nowadays often
     once one only originally otherwise overall perhaps previously prior produced
     rather recently regarding released reportedly returning second shortly similarly
     situated sometimes soon specifically starting still subsequently thereafter therefore
     third thus today together tomorrow tonight traditionally typically ultimately unfortunately
     using usually well working written yes yesterday two three four five six seven eight nine ten
     dozens hundreds thousands officials analysts reports sources people see note"
);

/// Whether a token of a snippet or a pattern carries meaning of its own.
pub fn is_content_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
        && !FUNCTION_WORDS.has(token)
}
