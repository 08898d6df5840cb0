//! Documents → sentences → names → sightings.
//!
//! Invariant: an edition that goes gives exactly what it gave when it came, with the sign turned.
//! That holds for one which cannot be read too, since the same text panics in the same way.

use relflow_core::id::{DayId, Id};
use relflow_core::settings::Counting;
use relflow_core::table::{Table, TableBuilder};
use relflow_names::NamesBuilder;
use relflow_text::{Extractor, MarkedSentence, Matcher, Scan, Sighting, WordLister};
use serde::{Deserialize, Serialize};
use timely::dataflow::operators::Exchange;

use tracing::warn;

use super::input::{Control, EditionChange, SightingChange};
use super::report::Report;
use super::tick::{Reports, Stream, at_owners, reporting};
use crate::platform::guarded;
use crate::records::EditionScanner;
use crate::view::View;

/// The sightings of one sentence, or those of a document whose sentences are not to be read.
#[derive(Clone, Serialize, Deserialize)]
pub struct SentenceChange {
    pub sentence: Option<MarkedSentence>,
    pub sightings: Vec<SightingChange>,
}

/// The sightings of `editions`, each at the owner of its sentence. It reports their names and words.
pub fn sightings<'s>(
    editions: Stream<'s, EditionChange>,
    controls: Stream<'s, Control>,
    counting: Counting,
) -> (Stream<'s, Vec<SentenceChange>>, Reports<'s>) {
    let (worker, peers) = (editions.scope().index(), editions.scope().peers());
    let mut scanning = Scanning { counting, worker, ..Scanning::default() };
    let spread = editions.exchange(|change| change.edition.document.0);
    let (by_owner, reports) =
        reporting("Sightings", spread, controls, move |_, editions, controls, report| {
            for control in controls {
                if let Control::Watch(rules) = control {
                    scanning.previous_matcher =
                        std::mem::replace(&mut scanning.matcher, rules.matcher());
                }
            }
            vec![scanning.read_all(editions, peers, report)]
        });
    (at_owners(by_owner), reports)
}

#[derive(Default)]
struct Scanning {
    counting: Counting,
    worker: usize,
    /// What is watched, and what was before that.
    matcher: Matcher,
    previous_matcher: Matcher,
    scanner: EditionScanner,
    lister: WordLister,
}

impl Scanning {
    /// The sightings of `editions` for each of `peers` owners.
    fn read_all(
        &mut self,
        editions: Vec<EditionChange>,
        peers: usize,
        report: &mut Report,
    ) -> Vec<Vec<SentenceChange>> {
        let mut by_owner = vec![Vec::new(); peers];
        let mut names = NamesBuilder::default();
        let mut words = TableBuilder::default();
        let mut days = Vec::new();
        let mut set_aside = Vec::new();
        let mut documents = 0;
        let editions_read = editions.len() as u64;
        for change in editions {
            let (edition, sign) = (&change.edition, change.sign);
            report.read += edition.size();
            documents += i64::from(sign) * i64::from(edition.validity.is_current());
            days.extend(edition.validity.from().map(|from| (DayId::new(from.day()), 0, sign)));
            // Words that cannot be listed cannot be read for names either, which is reported below.
            for &word in guarded(|| self.lister.list(&edition.body, edition.pair.as_ref()))
                .unwrap_or_default()
            {
                words.push(word, edition.version as u32, sign);
            }

            let scan = match guarded(|| self.read(&change)) {
                Ok(scan) => scan,
                Err(crash) => {
                    warn!(
                        "version {} is set aside, as `rejected` shows: {}",
                        edition.version, crash.cause
                    );
                    self.scanner = EditionScanner::default();
                    set_aside.push((edition.document, edition.version, sign));
                    continue;
                }
            };
            report.work += scan.pairs.len();
            names.add(edition.version, edition.validity, &edition.body, &scan, sign);
            let mut sightings = scan.pairs.into_iter().map(|mention| SightingChange {
                sighting: Sighting::new(
                    edition.document,
                    edition.version,
                    edition.validity,
                    &mention,
                ),
                names: mention.names.map(|name| name.id),
                text: mention.snippet.text,
                reading: None,
                sign,
            });
            for sentence in scan.sentences {
                let sightings: Vec<_> = sightings.by_ref().take(sentence.pairs.len()).collect();
                let owner = sightings[0].sighting.sentence.part(peers);
                by_owner[owner].push(SentenceChange { sentence: Some(sentence), sightings });
            }
            if sightings.len() > 0 {
                by_owner[self.worker]
                    .push(SentenceChange { sentence: None, sightings: sightings.collect() });
            }
        }
        if editions_read > 0 {
            report.change = View {
                names: names.finish(),
                words: words.finish(),
                days: Table::of(days),
                set_aside: Table::of(set_aside),
                documents,
                editions_read,
                ..View::default()
            };
        }
        by_owner
    }

    /// The names and pairs that an edition mentions.
    fn read(&mut self, change: &EditionChange) -> Scan {
        let matcher = if change.is_outdated { &self.previous_matcher } else { &self.matcher };
        let scan = self.scanner.read(matcher, &change.edition);
        // A panic in a later operator ends the engine, and would again at every restart. So the
        // features of an edition that was met before are tried here, where it can be set aside.
        // Doing so for new ones too would double the cost of extraction.
        if change.is_repeat {
            let mut extractor = Extractor::new(self.counting);
            for mention in &scan.pairs {
                extractor.features(&mention.snippet, |_| ());
                extractor.features(&mention.snippet.mirrored(), |_| ());
            }
        }
        scan
    }
}
