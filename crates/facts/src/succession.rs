//! Who has followed whom in a post that has one holder at a time.
//!
//! A holder is followed by whoever is then reported in the post often enough, or after the holder has
//! been unheard of for longer than is usual. One stray sentence amid a well-reported term ends nothing.

use relflow_core::time::{DAY, Time};

use crate::claim::Claim;
use crate::office::Office;
use crate::story::Story;

/// A challenger with this many sentences has the post, however well known its holder is.
const ENOUGH_SENTENCES: f32 = 2.0;

/// So has one with this share of the holder's sentences.
const ENOUGH_SHARE: f32 = 1.0 / 3.0;

/// So has any, once the holder has missed this many of the mentions that were to be expected.
const TELLING_SILENCE: f32 = 2.0;

/// One who is said to hold a post.
pub struct Contender<'a> {
    /// What the sentences say of that.
    pub story: &'a Story,
    /// The words of the name, in lower case.
    pub words: Vec<String>,
}

impl Contender<'_> {
    /// Whether the two may be one under two spellings: one name has all the words of the other.
    pub fn may_be(&self, other: &Self) -> bool {
        let is_within =
            |part: &Self, whole: &Self| part.words.iter().all(|word| whole.words.contains(word));
        is_within(self, other) || is_within(other, self)
    }
}

/// What the other contenders make of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fate {
    /// When the term ended, and the place of the contender who followed.
    pub ended: Option<(Time, usize)>,
    /// Whether the sentences all fall within another's term, and are too few against it.
    pub is_outweighed: bool,
}

/// A sentence that gives the post to a contender.
#[derive(Clone, Copy)]
struct Report {
    time: Time,
    contender: usize,
    office: Office,
    weight: f32,
}

/// The fate of each of `contenders` for one name's posts.
pub fn fates(contenders: &[Contender<'_>]) -> Vec<Fate> {
    let own_reports: Vec<_> =
        contenders.iter().enumerate().map(|(at, one)| reports(at, one)).collect();
    let mut all = own_reports.concat();
    all.sort_by_key(|report| (report.time, report.contender));
    let follow = |counts: &dyn Fn(&Report) -> bool| {
        let mut post =
            Post { contenders, fates: vec![Fate::default(); contenders.len()], terms: Vec::new() };
        all.iter().filter(|report| counts(report)).for_each(|report| post.note(report));
        post.fates
    };
    let by_office = Office::ALL.map(|office| match office {
        // One whose post is not said may be followed by the holder of any.
        Office::Unknown | Office::Shared => follow(&|_| true),
        _ => follow(&|report| report.office == office),
    });
    let fate = |own: &Vec<Report>| match own.last() {
        None => Fate::default(),
        Some(last) if last.office == Office::Shared => {
            follow(&|report| report.office != Office::Shared || report.contender == last.contender)
                [last.contender]
        }
        Some(last) => by_office[last.office as usize][last.contender],
    };
    own_reports.iter().map(fate).collect()
}

/// The reports on one contender. Where the sentences around one agree on the office, it is theirs.
fn reports(place: usize, contender: &Contender<'_>) -> Vec<Report> {
    let assertions = &contender.story.course.assertions;
    let known: Vec<_> =
        assertions.iter().filter(|(_, claim)| claim.office() != Office::Unknown).collect();
    let report = |&(time, ref claim): &(Time, Claim)| {
        let next = known.partition_point(|(known, _)| *known <= time);
        let near = &known[next.saturating_sub(3)..known.len().min(next + 2)];
        let support = |office: &Office| {
            (
                near.iter().filter(|(_, other)| other.office() == *office).count(),
                *office == claim.office(),
            )
        };
        let office =
            near.iter().map(|(_, other)| other.office()).max_by_key(support).unwrap_or_default();
        // News of an appointment has a date, where a stray sentence has none.
        let weight =
            if claim.when().is_some() && !claim.is_recalled() { ENOUGH_SENTENCES } else { 1.0 };
        Report { time, contender: place, office, weight }
    };
    assertions.iter().map(report).collect()
}

/// The sentences on one contender since the holder was last heard of, or in the holder's term.
struct Term {
    contender: usize,
    first: Time,
    last: Time,
    weight: f32,
}

/// One post, as its reports come in.
struct Post<'a> {
    contenders: &'a [Contender<'a>],
    fates: Vec<Fate>,
    /// The holder's, and then the challengers'.
    terms: Vec<Term>,
}

impl Post<'_> {
    fn note(&mut self, report: &Report) {
        let Report { time, contender, weight, .. } = *report;
        let known = self.terms.iter().position(|term| term.contender == contender);
        let place = known.unwrap_or_else(|| {
            self.terms.push(Term { contender, first: time, last: time, weight: 0.0 });
            self.terms.len() - 1
        });
        self.terms[place].last = time;
        self.terms[place].weight += weight;
        if place == 0 || self.has_won(&self.terms[place]) {
            self.terms.swap(0, place);
            self.end_others(if place == 0 { time } else { self.terms[0].first }, time);
        } else if time > self.terms[0].last && !self.are_one(self.terms[0].contender, contender) {
            let fate = &mut self.fates[contender];
            fate.is_outweighed |= fate.ended.is_none();
        }
    }

    /// Whether `challenger` has taken the post from its holder.
    fn has_won(&self, challenger: &Term) -> bool {
        let holder = &self.terms[0];
        let days = |from: Time, to: Time| (to.0 - from.0) as f32 / DAY as f32;
        let rate = holder.weight / days(holder.first, holder.last).max(30.0);
        let left = self.contenders[holder.contender].story.until();
        // One who has been followed is often still mentioned with the title.
        let has_held = self.fates[challenger.contender].ended.is_some();
        let share = if has_held { 1.0 } else { ENOUGH_SHARE };
        // The news of a successor names the holder too.
        let is_newcomer = days(holder.first, challenger.first) > 30.0;
        (challenger.last > holder.last || is_newcomer)
            && !self.are_one(holder.contender, challenger.contender)
            && (challenger.weight >= ENOUGH_SENTENCES.min(share * holder.weight)
                || (!has_held && rate * days(holder.last, challenger.last) >= TELLING_SILENCE)
                || left.is_some_and(|left| left >= holder.last))
    }

    /// Ends the terms that the holder, who was reported `now`, has cut short `since` some time.
    fn end_others(&mut self, since: Time, now: Time) {
        let holder = self.terms[0].contender;
        self.fates[holder] = Fate::default();
        let mut terms = std::mem::take(&mut self.terms);
        terms.retain(|term| {
            let is_as_new = term.last >= now && term.first >= since.min(now);
            let stands =
                term.contender == holder || is_as_new || self.are_one(term.contender, holder);
            if !stands {
                let end = if since > term.last { since } else { now };
                self.fates[term.contender].ended.get_or_insert((end, holder));
            }
            stands
        });
        self.terms = terms;
    }

    fn are_one(&self, one: usize, other: usize) -> bool {
        self.contenders[one].may_be(&self.contenders[other])
    }
}
