//! The largest stories of a period: the names of which far more is said than usual.

use relflow_core::id::NameId;
use relflow_core::time::{DAY, Time};
use relflow_drift::{busiest_days, most_typical};
use relflow_text::Name;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reader::Reader;
use super::sentences::{Sentence, sentence_spans};
use crate::error::Result;

/// So many days before a period say what is usual for a name.
const BASELINE_DAYS: i64 = 56;

/// A headline is chosen from at most this many documents, beside as many earlier ones.
const MOST_DOCUMENTS: usize = 120;

/// A story about one name.
pub struct Burst {
    pub name: String,
    /// The names of the smaller bursts that rest on the same documents.
    pub also: Vec<String>,
    /// How many documents mention it on its busiest days.
    pub documents: usize,
    pub headline: Sentence,
}

/// A name's busiest days.
struct Peak {
    name: NameId,
    size: f64,
    /// The versions that mention it then, and those before.
    versions: Vec<i64>,
    earlier: Vec<i64>,
}

impl Reader {
    /// The `top` largest stories about `names` in the reader's period, which must have a start.
    pub(crate) fn bursts(&self, names: &[NameId], top: usize) -> Result<Vec<Burst>> {
        let mut bursts = Vec::<(Burst, FxHashSet<i64>)>::new();
        for peak in self.peaks(names)? {
            let name = self.snapshot.view.names.spelling(peak.name).to_owned();
            let shares_most = |(_, versions): &&mut (Burst, FxHashSet<i64>)| {
                2 * peak.versions.iter().filter(|x| versions.contains(x)).count()
                    > peak.versions.len()
            };
            if let Some((larger, _)) = bursts.iter_mut().find(shares_most) {
                larger.also.push(name);
            } else if bursts.len() < top
                && let Some(headline) = self.best_headline(&peak)?
            {
                let burst =
                    Burst { name, also: Vec::new(), documents: peak.versions.len(), headline };
                bursts.push((burst, peak.versions.into_iter().collect()));
            }
        }
        Ok(bursts.into_iter().map(|(burst, _)| burst).collect())
    }

    /// The peaks of `names`, the largest first.
    fn peaks(&self, names: &[NameId]) -> Result<Vec<Peak>> {
        let Some(since) = self.period.since else { return Ok(Vec::new()) };
        let end = self.period.end().unwrap_or(Time(i64::MAX));
        let times = self.log().times_between(Time(since.0 - BASELINE_DAYS * DAY), end)?;
        let days: FxHashMap<_, _> = times.into_iter().map(|(at, time)| (at, time.day())).collect();
        let first = days.values().copied().min().unwrap_or_default();
        let peak = |&name: &NameId| {
            let versions = self.snapshot.view.names.current_versions(name).into_iter();
            let mut dated: Vec<_> = versions.filter_map(|at| Some((*days.get(&at)?, at))).collect();
            dated.sort_unstable();
            let own_days: Vec<_> = dated.iter().map(|(day, _)| *day).collect();
            let (busiest, size) = busiest_days(&own_days, first, since.day()..end.day() + 1)?;
            let on = |days: std::ops::Range<i64>| {
                dated.iter().filter(|(day, _)| days.contains(day)).map(|(_, at)| *at).collect()
            };
            Some(Peak { name, size, earlier: on(first..busiest.start), versions: on(busiest) })
        };
        let mut peaks: Vec<_> = names.iter().filter_map(peak).collect();
        peaks.sort_by(|one, other| other.size.total_cmp(&one.size).then(one.name.cmp(&other.name)));
        Ok(peaks)
    }

    fn best_headline(&self, peak: &Peak) -> Result<Option<Sentence>> {
        let mut now = self.first_mentions(peak.name, &peak.versions)?;
        let earlier = self.first_mentions(peak.name, &peak.earlier)?;
        let [now_texts, earlier_texts]: [Vec<_>; 2] =
            [&now, &earlier].map(|all| all.iter().map(|sentence| &*sentence.text).collect());
        Ok(most_typical(&now_texts, &earlier_texts).map(|place| now.swap_remove(place)))
    }

    /// The first sentence with `name` in each of some of `versions`.
    fn first_mentions(&self, id: NameId, versions: &[i64]) -> Result<Vec<Sentence>> {
        let name = Name { id, spelling: self.snapshot.view.names.spelling(id).into() };
        let mut sentences = Vec::new();
        for &version in versions.iter().step_by(versions.len().div_ceil(MOST_DOCUMENTS).max(1)) {
            let Some(document) = self.log().version(version)? else { continue };
            let body = document.body();
            let places = self.snapshot.matcher.places(&body, &name);
            let first = places.first().map_or(0, |place| place.start);
            let Some(span) = sentence_spans(&body).into_iter().find(|span| first < span.end) else {
                continue;
            };
            let written = places.first().map(|place| body[place.clone()].to_owned());
            let names = [Vec::from_iter(written), Vec::new()];
            sentences.push(Sentence { names, ..Sentence::of(&document, &body[span]) });
        }
        Ok(sentences)
    }
}
