//! Whether a sentence says that its relation holds, is intended, does not hold, or is over.
//!
//! This goes by short lists of English words in the [`Clause`]. A sentence without any of them
//! asserts. Some words end most relations and state a few: "sold" ends ownership, but it is the
//! very wording of `seller`. Those are [`Reversal`]s, and each relation says which are its own.

use relflow_text::{Snippet, is_content_word};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::clause::Clause;
use crate::cues::{
    COMPLETIONS, CONDITIONS, Cues, DEALS, DEPARTURES, FAILURES, FORMER, INTENTIONS, NEGATIONS,
    NOT_NEGATIONS, PLANS, POSTS, REFUSALS, SALES, SEPARATIONS, STOPS, TRANSFERS, find, has,
    starts_with,
};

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
            // "May not" doubts, and denies nothing.
            let is_hedged = at > 0 && matches!(words[at - 1], "may" | "might");
            starts(NEGATIONS) && !starts(NOT_NEGATIONS) && !is_hedged
        };
        Self {
            is_negated: (0..words.len()).any(is_negation),
            is_intended: is_intended(&clause, &words),
            names_plan: has(&words, PLANS) && !has(&words, COMPLETIONS),
            reversal: reversal(&clause, &words),
        }
    }

    /// The stance towards a relation that has these `own` wordings.
    pub fn stance(self, own_wordings: &[Reversal]) -> Stance {
        match self.reversal.filter(|reversal| !own_wordings.contains(reversal)) {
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

    let departs = has(&clause.between, DEPARTURES);
    // Beside a deal these words tell of no post: "X quits talks", "previously announced purchase".
    let is_about_a_post = !has(&clause.between, DEALS);
    let calls_off = stop.is_some() || departs || has(words, FAILURES);

    if sells_outright {
        Some(Reversal::Sale)
    } else if is_about_a_post && (departs || leaves_post || was_formerly) {
        Some(Reversal::Departure)
    } else if has(words, REFUSALS) || (has_deal && calls_off) {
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
