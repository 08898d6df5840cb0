//! The closed word lists of English that names and sentences are cut by. All in lower case.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::token::Tokens;

/// A list of words.
pub struct Words(pub LazyLock<FxHashSet<&'static str>>);

impl Words {
    /// Whether `word` is listed.
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

macro_rules! words {
    ($text:literal) => {
        Words(std::sync::LazyLock::new(|| $text.split_whitespace().collect()))
    };
}
pub(crate) use words;

/// Titles that belong to the name after them.
pub static TITLES: Words = words!("mr mrs ms mx dr prof rev sir");

/// Legal suffixes that are nothing else.
pub static SUFFIXES: Words = words!("inc ltd corp llc llp plc gmbh pty");

/// Legal suffixes that are also ordinary words, and count only with a capital.
pub static WORDY_SUFFIXES: Words = words!("corporation incorporated limited");

/// Further legal forms, which count only at the end of a name.
pub static LEGAL_FORMS: Words = words!(
    "co company ag nv bv lp oy oyj kk kgaa pte pvt bhd sdn srl sarl ltda pjsc ojsc
     bvba cvba ehf eurl kft lllp nyrt oao pllc saog sasu sprl zrt"
);

/// Legal forms that are also names or words when only their first letter is a capital.
pub static NAMELIKE_LEGAL_FORMS: Words = words!("sa se ab asa spa sas");

/// The legal forms of common law. All others are those of civil law.
pub static COMMON_LAW_FORMS: Words = words!(
    "inc incorporated corp corporation co company ltd limited llc pllc llp lllp lp plc pty pte pvt
     sdn bhd kk"
);

/// Abbreviations that stand before a name or a number, and so hardly ever end a sentence.
pub static LEADING_ABBREVIATIONS: Words = words!(
    "st ste mt ft gen col lt maj capt sgt adm gov sen rep pres hon fr vs approx ca cf est fig vol
     pp ph cmdr cpl brig atty supt amb messrs mme msgr sens reps"
);

/// Abbreviations that may also be the last word of a sentence.
pub static CLOSING_ABBREVIATIONS: Words = words!(
    "co cos bros jr sr etc al dept ave blvd jan feb mar apr jun jul aug sep sept oct nov dec
     intl natl assn assoc univ inst govt mfg pte pvt bhd hosp
     ala ariz calif colo conn fla kan ky md mich minn neb nev okla tenn va vt wis wyo"
);

/// The last parts of addresses on the web, which some names include.
pub static DOMAINS: Words = words!("com net org io ai tv fm");

/// Offices and ranks that stand before a person's name without being part of it.
pub static OFFICES: Words = words!(
    "president senator governor minister chancellor mayor professor ceo cfo chairman chairwoman
     vice prime deputy secretary judge captain colonel lieutenant coach chief executive director
     officer spokesman spokeswoman congressman congresswoman ambassador premier general admiral
     sergeant gen col lt maj capt sgt adm gov sen rep pres pm miss dame"
);

/// Words that follow a surname to tell generations apart.
pub static GENERATIONS: Words = words!("jr sr ii iii iv");

/// Words that say what a company is or does, and that its short name leaves out.
pub static DESCRIPTORS: Words = words!(
    "group holding holdings international industries enterprises systems technologies technology
     solutions services partners associates brands stores foods motor motors airlines airways
     pharmaceuticals pharma therapeutics laboratories labs communications networks software
     electronics energy resources petroleum oil gas mining steel chemical chemicals financial
     bancorp bancorporation bank capital management investments insurance properties
     entertainment media freight logistics products worldwide global brothers bros sons intl"
);

/// Words that mark a body as something other than a company.
pub static INSTITUTIONS: Words = words!(
    "army navy force forces marine marines guard police senate congress house parliament assembly
     council court government ministry department treasury state embassy office agency commission
     committee administration authority bureau board party union nations university college school
     institute academy church league association federation organization organisation reserve"
);

/// Words that begin many names, and name nothing alone.
pub static COMMON_FIRST_WORDS: Words = words!(
    "air united national federal royal general new first north south east west northern southern
     eastern western central great grand saint san los la le el al de news world people public
     democratic republican liberal labour social supreme high red white black blue green"
);

/// Labels that news agencies put before a headline, as in "BRIEF-Orm buys Vask".
pub static WIRE_LABELS: Words = words!(
    "update brief corrected refile rpt repeat reg table text column analysis interview preview
     exclusive factbox wrapup insight feature poll press buzz urgent bulletin"
);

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

/// Prepositions that do not also begin clauses.
pub static PREPOSITIONS: Words = words!(
    "about above across against along alongside amid among amongst around at behind below beside
     between beyond by despite during for from in inside into like near of off on onto outside
     over through throughout to toward towards under unlike upon via with within without including"
);

/// Auxiliary verbs, and the common past forms that do not end in "ed".
pub static VERBS: Words = words!(
    "is are was were has have had does did will would can could may might must shall should
     said says told became began bought brought built came chose cut drew fell felt fled fought
     found gave got grew held kept knew led left lost made met paid put ran rose sang sat saw
     sent set shot sold sought spent spoke stood struck taught thought took went withdrew won wrote"
);

/// Verbs that report what somebody says.
pub static REPORTING_VERBS: Words = words!(
    "said says say announced announces reported reports stated states added adds confirmed
     confirms denied denies warned warns claimed claims"
);

/// Whether a token of a snippet or a pattern carries meaning of its own.
pub fn is_content_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
        && !FUNCTION_WORDS.has(token)
}

/// Whether a token of a snippet is a preposition.
pub fn is_preposition(token: &str) -> bool {
    PREPOSITIONS.has(token)
}

/// Whether `word` looks like an auxiliary verb or a verb in the past tense.
pub fn is_verb_form(word: &str) -> bool {
    VERBS.has(word) || (word.len() > 3 && word.ends_with("ed"))
}

/// The same for the token at `at`, which must be in lower case.
pub fn is_verb(tokens: &Tokens, at: usize) -> bool {
    tokens.is_lower_word(at) && is_verb_form(tokens.text(at))
}

/// Whether a full stop after `word` may belong to it.
pub fn is_abbreviation(word: &str) -> bool {
    let is_initial = word.chars().count() == 1 && word.starts_with(char::is_lowercase);
    let lists = [&TITLES, &SUFFIXES, &LEADING_ABBREVIATIONS, &CLOSING_ABBREVIATIONS];
    is_initial || lists.iter().any(|list| list.has(word))
}
