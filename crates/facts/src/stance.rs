//! Whether a sentence says that its relation holds, is intended, does not hold, or is over.
//!
//! This goes by short lists of English words in the [`Clause`]. A sentence without any of them
//! asserts. Some words end most relations and state a few: "sold" ends ownership, but it is the
//! very wording of `seller`. Those are [`Reversal`]s, and each relation says which are its own.

use relflow_text::{Snippet, is_content_word};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clause::Clause;

/// What a sentence says of a relation. Of two sentences of the same time, the one with the greater
/// stance is taken for the later.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stance {
    /// It is intended, agreed or rumoured.
    Planned,
    /// It does not hold, or was called off.
    Denied,
    /// It holds.
    Asserted,
    /// It held once.
    Ended,
}

impl Stance {
    /// Every stance. A stance's place here is its value `as usize`.
    pub(crate) const ALL: [Self; 4] = [Self::Planned, Self::Denied, Self::Asserted, Self::Ended];
}

/// A kind of wording that undoes a relation, unless it is the relation's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reversal {
    /// "X sold Y".
    Sale,
    /// "X stepped down as the head of Y", or "X, a former head of Y".
    Departure,
    /// "X and Y divorced", or "X ended its partnership with Y".
    Separation,
    /// "Y rejected X's bid", or "X dropped its bid for Y".
    Refusal,
}

/// Words and runs of words. An entry that ends in `*` stands for every word that starts so.
type Cues = &'static [&'static str];

const NEGATIONS: Cues = &[
    "not",
    "t",
    "never",
    "cannot",
    "neither",
    "no plan*",
    "no intention*",
    "no interest",
    "no talks",
    "no deal",
];
/// What looks like a negation or a refusal, and is none.
const NOT_NEGATIONS: Cues = &["not only", "not just", "not yet", "not immediately", "t yet"];
const REFUSALS: Cues = &[
    "deny",
    "denies",
    "denied",
    "denying",
    "reject*",
    "rebuff*",
    "spurn*",
    "snub*",
    "refus*",
    "turn* down",
    "rule* out",
    "fail* to",
    "block",
    "blocks",
    "blocked",
    "veto*",
    "call* off",
    "walk* away",
    "back* out",
    "pull* out",
    "give* up",
    "gave up",
    "abandon*",
    "scrap*",
    "shelve*",
    "abort*",
    "failed",
    "unsuccessful*",
];
/// These call off what is only planned, and end what holds.
const STOPS: Cues = &[
    "end",
    "ends",
    "ended",
    "ending",
    "drop",
    "drops",
    "dropped",
    "dropping",
    "cancel*",
    "terminate*",
    "terminating",
    "withdraw*",
    "withdrew",
    "suspend*",
    "halt*",
    "break* off",
    "broke off",
    "pulls",
    "pulled",
    "dissolve*",
    "sever",
    "severs",
    "severed",
];
/// What is said after the names, of a plan that came to nothing.
const FAILURES: Cues = &[
    "fail*",
    "collaps*",
    "fell through",
    "fall* through",
    "fell apart",
    "fall* apart",
    "broke down",
    "break* down",
    "lapse*",
];
/// Things that are not yet what they aim at.
const PLANS: Cues = &[
    "bid",
    "bids",
    "bidding",
    "offer",
    "offers",
    "offered",
    "propos*",
    "plan",
    "plans",
    "planned",
    "planning",
    "approach*",
    "pending",
    "possible",
    "potential",
    "rumo*",
    "attempt*",
    "in talks",
    "talks to",
    "merger talks",
    "takeover talks",
    "acquisition talks",
    "buyout talks",
    "sale talks",
    "merger agreement",
    "negotiat*",
    "letter of intent",
    "approv*",
    "clears",
    "cleared",
    "incoming",
    "elect",
];
/// Things that may be planned or done, and that can be called off.
const DEALS: Cues = &[
    "talks",
    "merger",
    "merge",
    "takeover",
    "acquisition",
    "acquire",
    "purchase",
    "buy",
    "buyout",
    "deal",
    "sale",
    "engagement",
    "wedding",
];
const INTENTIONS: Cues = &[
    "will",
    "would",
    "may",
    "might",
    "could",
    "ll",
    "not yet",
    "t yet",
    "agree* to",
    "agreement to",
    "deal to",
    "plan* to",
    "set to",
    "about to",
    "poised to",
    "expect* to",
    "likely to",
    "due to",
    "going to",
    "ready to",
    "close to",
    "said to",
    "intend*",
    "intent*",
    "want* to",
    "hope* to",
    "aim* to",
    "seek*",
    "sought",
    "look* to",
    "try to",
    "tries to",
    "trying to",
    "offer* to",
    "bid to",
    "talks to",
    "prepar* to",
    "threat* to",
    "vow* to",
    "pledge* to",
    "consider",
    "considers",
    "considering",
    "mull*",
    "weighs",
    "weighing",
    "explor*",
    "eyes",
    "eyeing",
    "nears",
    "nearing",
    "interested in",
    "engaged to",
];
const CONDITIONS: Cues = &["if", "whether", "should", "unless"];
const COMPLETIONS: Cues = &[
    "complet*",
    "close",
    "closes",
    "closed",
    "closing",
    "finalis*",
    "finaliz*",
    "conclude*",
    "wrap* up",
    "consummat*",
];
const SALES: Cues = &[
    "sell",
    "sells",
    "selling",
    "sold",
    "sale of",
    "divest*",
    "spin* off",
    "spun off",
    "offload*",
    "unload*",
    "sheds",
    "dispos* of",
    "exits",
    "exited",
];
/// Before the names, these make "Y to X" a transfer, and no plan.
const TRANSFERS: Cues = &[
    "sell*",
    "sold",
    "sale",
    "transfer*",
    "from",
    "give*",
    "gave",
    "send*",
    "sent",
    "lose*",
    "lost",
];
const DEPARTURES: Cues = &[
    "step* down",
    "stood down",
    "stand* down",
    "resign*",
    "quit",
    "quits",
    "leave",
    "leaves",
    "left",
    "retire",
    "retires",
    "retired",
    "retiring",
    "oust*",
    "fires",
    "fired",
    "sack*",
    "dismiss*",
    "depart*",
    "removed",
    "deposed",
    "overthrown",
];
const FORMER: Cues = &["former*", "ex", "no longer", "used to", "previously"];
/// A departure after the names is from the post between them: "Y chief X resigns".
const POSTS: Cues = &[
    "ceo",
    "cfo",
    "chief",
    "chair*",
    "president",
    "director",
    "minister",
    "head",
    "boss",
    "leader",
    "manager",
    "coach",
    "executive",
    "governor",
    "secretary",
];
const SEPARATIONS: Cues = &[
    "divorc*",
    "split",
    "splits",
    "separated",
    "break* up",
    "broke up",
    "part* ways",
    "cut* ties",
];

/// Whether `words` start with `cue`.
fn starts_with(words: &[&str], cue: &str) -> bool {
    let mut words = words.iter();
    cue.split(' ').all(|part| {
        words.next().is_some_and(|word| match part.strip_suffix('*') {
            Some(stem) => word.starts_with(stem),
            None => *word == part,
        })
    })
}

/// The place of the first of `cues` in `words`.
fn find(words: &[&str], cues: Cues) -> Option<usize> {
    (0..words.len()).find(|&at| cues.iter().any(|cue| starts_with(&words[at..], cue)))
}

fn has(words: &[&str], cues: Cues) -> bool {
    find(words, cues).is_some()
}

/// What the words of a clause signal, whatever its relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signals {
    is_negated: bool,
    is_intended: bool,
    /// Whether it names a plan, such as a bid, and does not say that the plan was carried out.
    names_plan: bool,
    /// Its wording that may undo the relation.
    pub reversal: Option<Reversal>,
}

impl Signals {
    /// Those of the clause that names the X and the Y of `snippet`.
    pub fn of(snippet: &Snippet) -> Self {
        let clause = Clause::of(snippet);
        let words = telling_words(&clause);
        let is_negation = |at: usize| {
            let starts = |cues: Cues| cues.iter().any(|cue| starts_with(&words[at..], cue));
            starts(NEGATIONS) && !starts(NOT_NEGATIONS)
        };
        Self {
            is_negated: (0..words.len()).any(is_negation),
            is_intended: is_intended(&clause, &words),
            names_plan: has(&words, PLANS) && !has(&words, COMPLETIONS),
            reversal: reversal(&clause, &words),
        }
    }

    /// The stance towards a relation that has these `own` wordings.
    pub fn stance(self, own: &[Reversal]) -> Stance {
        match self.reversal.filter(|reversal| !own.contains(reversal)) {
            // "X does not rule out a bid for Y."
            Some(Reversal::Refusal) if self.is_negated => Stance::Planned,
            Some(Reversal::Refusal) => Stance::Denied,
            // A sale that is only planned, or is denied, leaves things as they are.
            Some(_) if self.is_negated || self.is_intended => Stance::Asserted,
            Some(_) => Stance::Ended,
            None if self.is_negated => Stance::Denied,
            None if self.is_intended => Stance::Planned,
            // A rejected bid is a plan only to relations other than `rejected`.
            None if self.names_plan && self.reversal.is_none() => Stance::Planned,
            None => Stance::Asserted,
        }
    }
}

/// The words that say what the two names did. With a verb between the names, those outside are
/// about something else, as in "X buys Y to expand".
fn telling_words<'a>(clause: &Clause<'a>) -> Vec<&'a str> {
    let Clause { before, between, after, .. } = clause;
    // "X's purchase of Y" is a thing, of which the rest of the clause speaks.
    let is_about_a_deal =
        between.first() == Some(&"s") && (has(between, DEALS) || has(between, PLANS));
    if clause.is_light() || is_about_a_deal {
        return [&before[..], between, after].concat();
    }
    // "N denied that X bought Y".
    let is_reported = before.last() == Some(&"that");
    let mut words = if is_reported { [&before[..], between].concat() } else { between.clone() };
    // In "X drops Y bid" the second name only says which bid.
    words
        .extend(after.iter().take(2).take_while(|word| has(&[word], DEALS) || has(&[word], PLANS)));
    words
}

fn is_intended(clause: &Clause<'_>, words: &[&str]) -> bool {
    // Headlines leave the verb out: "X to buy Y", "X and Y to merge", "N to sell Y to X".
    let starts_infinitive = |words: &[&str]| matches!(words, ["to", next, ..] if is_content_word(next) || matches!(*next, "be" | "have"));
    let is_headline_plan = if clause.is_light() {
        starts_infinitive(&clause.after) && clause.before.is_empty()
            || starts_infinitive(&clause.before)
    } else {
        starts_infinitive(&clause.between) && !has(&clause.before, TRANSFERS)
    };
    let is_condition = clause.before.last().is_some_and(|word| has(&[word], CONDITIONS));
    // "In May X bought Y" has no modal verb.
    let is_month = |at: usize| {
        words[at] == "may"
            && (at + 1 == words.len()
                || at > 0 && matches!(words[at - 1], "in" | "on" | "of" | "last" | "since"))
    };
    let has_intention = (0..words.len())
        .any(|at| !is_month(at) && INTENTIONS.iter().any(|cue| starts_with(&words[at..], cue)));
    // "X completes deal to buy Y" is done, and "X expects to complete its purchase of Y" is not.
    let is_done = find(words, COMPLETIONS).is_some_and(|at| {
        !has(&words[..at], INTENTIONS)
            && !has(&words[..at], &["to"])
            && words.get(at + 1) != Some(&"to")
    });
    clause.is_question || is_condition || (!is_done && (is_headline_plan || has_intention))
}

fn reversal(clause: &Clause<'_>, words: &[&str]) -> Option<Reversal> {
    let has_deal = has(words, PLANS) || has(words, DEALS);
    let stop = find(words, STOPS).filter(|&at| !is_noun(words, at));
    let sells_outright =
        find(&clause.between, SALES).is_some_and(|at| !clause.between[at..].contains(&"to"));
    let leaves_post =
        has(&clause.between, POSTS) && has(&clause.after[..clause.after.len().min(3)], DEPARTURES);
    let was_formerly = has(&clause.between, FORMER)
        || clause.before.last().is_some_and(|word| has(&[word], FORMER));

    if sells_outright {
        Some(Reversal::Sale)
    } else if has(&clause.between, DEPARTURES) || leaves_post || was_formerly {
        Some(Reversal::Departure)
    } else if has(words, REFUSALS) || (has_deal && (stop.is_some() || has(words, FAILURES))) {
        Some(Reversal::Refusal)
    } else if stop.is_some() || has(words, SEPARATIONS) {
        Some(Reversal::Separation)
    } else {
        None
    }
}

/// Whether the word at `at` is a noun, as "end" is in "by the end of the year".
fn is_noun(words: &[&str], at: usize) -> bool {
    at > 0 && matches!(words[at - 1], "the" | "a" | "an" | "year" | "high" | "low")
}
