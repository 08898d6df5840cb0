//! Questions about names: what one is paired with, what is watched, and what was meant.

use relflow_core::id::{NameId, PairId};
use relflow_text::{Matcher, composed, name_id};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Reader, Sentence};
use crate::error::{Error, Missing, NoEvidence, Result};
use crate::view::Period;

/// A known name is offered for an unknown one if at least this share of their letters agree.
const LEAST_LIKENESS: f64 = 0.7;

/// A name that another is paired with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Counterpart {
    /// The first name of the pair, in the order that a labelled relation fits best.
    pub a: String,
    /// The second name.
    pub b: String,
    /// How many distinct snippets the pair has.
    pub snippets: usize,
    /// The nearest labelled relation.
    pub relation: Option<String>,
    /// The chance that it is right.
    pub confidence: Option<f64>,
    /// Whether that relation fits, as in a [`Classification`](super::Classification).
    #[serde(default)]
    pub fits: Option<bool>,
    /// The pair's leading pattern.
    pub pattern: Option<String>,
    /// Its most typical sentence.
    pub sentence: Option<Sentence>,
}

/// One entry of the watchlist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Watched {
    /// The thing's name, or the pair's two.
    pub name: String,
    /// The thing's group.
    pub group: Option<String>,
    /// How often each spelling occurs in the current documents.
    pub matches: serde_json::Map<String, serde_json::Value>,
    /// The phrases in which it does not count.
    pub exclude: Vec<String>,
    /// The two names, if it is a pair.
    pub pair: Option<[String; 2]>,
}

impl Reader {
    /// The names of `pair` as answers show them.
    pub fn spelled(&self, pair: PairId) -> Option<[String; 2]> {
        Some(self.snapshot.names(pair)?.map(|name| name.spelling.to_string()))
    }

    /// Every pair with evidence that has `name` first.
    pub(super) fn pairs_of(&self, name: &str) -> Result<Vec<PairId>> {
        let (id, mut pairs) = (self.snapshot.matcher.name(name).id, Vec::new());
        self.snapshot.view.ends.for_each(|link, ends, _| match ends[0].names {
            [first, _] if first == id => pairs.push(link),
            [_, second] if second == id => pairs.push(link.reverse()),
            _ => {}
        });
        match self.unknown(name).filter(|_| pairs.is_empty()) {
            Some(why) => Err(Error::NotFound(Missing::UnknownName(why))),
            None => Ok(pairs),
        }
    }

    /// If `name` is in no pair: says so, with the known name that is spelled most like it.
    fn unknown(&self, name: &str) -> Option<String> {
        let (view, matcher) = (&self.snapshot.view, &self.snapshot.matcher);
        let (id, mut is_known) = (matcher.name(name).id, false);
        view.ends.for_each(|_, ends, _| is_known |= ends[0].names.contains(&id));
        if is_known {
            return None;
        }
        if matcher.entity(id).is_some() {
            return Some(format!(
                "{name:?} is watched, but no sentence pairs it with another name"
            ));
        }
        let mut uses = FxHashMap::<_, i32>::default();
        view.ends.for_each(|_, ends, counts| {
            ends[0].spellings.iter().for_each(|&s| *uses.entry(s).or_default() += counts[0])
        });
        let aliases = matcher
            .watchlist()
            .entities
            .iter()
            .flat_map(|entity| &entity.aliases)
            .map(|alias| (&**alias, 1));
        let wanted = name.to_lowercase();
        let likeness = |known: &str| {
            let known = known.to_lowercase();
            let is_part = wanted.len() > 2 && known.split(' ').any(|word| word == wanted);
            let least = if is_part { 0.75 } else { 0.0 };
            strsim::normalized_damerau_levenshtein(&known, &wanted).max(least)
        };
        let known = uses
            .into_iter()
            .map(|(spelling, uses)| (view.texts.get(spelling), uses))
            .chain(aliases);
        let close = known
            .filter(|_| wanted.len() < 200)
            .map(|(known, uses)| (likeness(known), uses, known));
        let best = close
            .filter(|close| close.0 >= LEAST_LIKENESS)
            .max_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        let suggestion =
            best.map(|(.., known)| format!(" (did you mean {known:?}?)")).unwrap_or_default();
        Some(format!("{name:?} is not a known name{suggestion}"))
    }

    /// The `top` names that start with `prefix`, or have a later word or an alias that does; those
    /// with most evidence first.
    pub fn complete(&self, prefix: &str, top: usize) -> Vec<String> {
        let (view, matcher) = (&self.snapshot.view, &self.snapshot.matcher);
        let mut uses = FxHashMap::<_, (i32, _)>::default();
        view.ends.for_each(|_, ends, counts| {
            for (name, spelling) in ends[0].names.into_iter().zip(ends[0].spellings) {
                uses.entry(name).or_insert((0, spelling)).0 += counts.iter().sum::<i32>();
            }
        });
        let prefix = composed(prefix.trim_start()).to_lowercase();
        let within = format!(" {prefix}");
        let rank = |text: &str| match text.to_lowercase() {
            text if text.starts_with(&prefix) => Some(0),
            text => text.contains(&within).then_some(1),
        };
        let ranked = uses.into_iter().filter_map(|(name, (uses, spelling))| {
            let spelling = view.texts.get(spelling);
            let aliases = matcher.entity(name).map(|e| &e.aliases);
            let by_alias = || aliases?.iter().find_map(|alias| rank(alias)).map(|_| 1);
            Some((rank(spelling).or_else(by_alias)?, -uses, spelling))
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        ranked.into_iter().take(top).map(|(.., spelling)| spelling.into()).collect()
    }

    /// Says why `a : b` has no answer.
    pub fn no_evidence(&self, a: &str, b: &str) -> Error {
        let pair = self.snapshot.matcher.pair(a, b);
        let unknown: Vec<_> = [a, b].iter().filter_map(|name| self.unknown(name)).collect();
        let why = if !unknown.is_empty() {
            NoEvidence::UnknownNames(unknown.join("; "))
        } else if self.snapshot.view.history(pair).is_empty() {
            NoEvidence::NeverTogether
        } else if !self.snapshot.distinct(pair, self.period).is_empty() {
            NoEvidence::NoKeptPattern
        } else if self.period != Period::default() {
            NoEvidence::NotInPeriod
        } else {
            NoEvidence::Withdrawn
        };
        Error::NotFound(Missing::NoEvidence { a: a.into(), b: b.into(), why })
    }

    /// The `top` names that `name` is paired with, those with most evidence first.
    pub fn entity(&self, name: &str, top: usize) -> Result<Vec<Counterpart>> {
        let sized = |pair| (self.snapshot.distinct(pair, self.period).len(), pair);
        let mut pairs: Vec<_> =
            self.pairs_of(name)?.into_iter().map(sized).filter(|pair| pair.0 > 0).collect();
        pairs.sort_by_key(|&(snippets, pair)| (std::cmp::Reverse(snippets), pair));
        let counterparts = pairs.into_iter().take(top).map(|(snippets, pair)| {
            let pair = self.best_order(pair);
            let point = self.snapshot.point(pair, self.period);
            let guess = point.as_ref().and_then(|point| self.guess(pair, point));
            let (pattern, sentence) =
                self.witness(pair, point.as_ref().map_or(&[], |point| point.weights()))?;
            let [a, b] = self.spelled(pair).unwrap_or_default();
            Ok(Counterpart {
                a,
                b,
                snippets,
                confidence: guess.as_ref().map(|guess| guess.confidence),
                fits: guess.as_ref().map(|guess| guess.fits),
                relation: guess.map(|guess| guess.relation),
                pattern,
                sentence,
            })
        });
        counterparts.collect()
    }

    /// `pair` or its reverse: the one that counts, or else the one nearer to a labelled pair.
    fn best_order(&self, pair: PairId) -> PairId {
        let [own, reverse] = [pair, pair.reverse()].map(|pair| {
            let point = self.snapshot.point(pair, self.period);
            let nearest = point.and_then(|point| self.snapshot.model().classify(&point));
            (
                self.snapshot.view.snippets.total(pair) == 0,
                nearest.map_or(f64::MAX, |(verdict, _)| verdict.distance),
            )
        });
        if reverse < own { pair.reverse() } else { pair }
    }

    /// The watchlist, with how often each spelling occurs. This reads every current document.
    pub fn watched(&self) -> Result<Vec<Watched>> {
        // The scan is long, so it does not hold the connection that other answers share.
        let folder = self.log().folder().to_owned();
        let log = crate::store::Store::for_reading(&folder)?;
        let matcher = Matcher::new(log.get()?);
        let mut found = FxHashMap::<NameId, usize>::default();
        log.current(|document| {
            matcher
                .spellings_in(&document.body())
                .for_each(|id| *found.entry(id).or_default() += 1);
            Ok(())
        })?;
        let count = |spelling: &String| {
            (spelling.clone(), found.get(&name_id(spelling)).copied().unwrap_or(0).into())
        };
        let entities = matcher.watchlist().entities.iter().map(|entity| Watched {
            name: entity.name.clone(),
            group: entity.group.clone(),
            matches: entity.spellings().map(count).collect(),
            exclude: entity.exclude.clone(),
            pair: None,
        });
        let pairs = matcher.watchlist().pairs.iter().map(|(a, b)| Watched {
            name: format!("{a} : {b}"),
            group: None,
            matches: [a, b].map(count).into_iter().collect(),
            exclude: Vec::new(),
            pair: Some([a.clone(), b.clone()]),
        });
        Ok(entities.chain(pairs).collect())
    }
}
