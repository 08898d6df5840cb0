//! Documents → sentences → names → sightings.
//!
//! Invariant: an edition that goes gives exactly what it gave when it came, with the sign turned.
//! That holds for one which cannot be read too, since the same text panics in the same way.

use std::sync::Arc;

use relflow_core::id::{DayId, DocumentId, Id, WordId};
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
use crate::error::Crash;
use crate::platform::guarded;
use crate::records::{Edition, EditionScanner};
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
    matcher: Arc<Matcher>,
    previous_matcher: Arc<Matcher>,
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
        let by_owner = vec![Vec::new(); peers];
        let mut found = Found { worker: self.worker, by_owner, ..Found::default() };
        for same in editions.chunk_by(|one, next| one.edition.version == next.edition.version) {
            self.read_version(same, &mut found);
        }
        report.read = editions.iter().map(|change| change.edition.size()).sum();
        report.work = found.pairs;
        if !editions.is_empty() {
            report.change = View {
                names: found.names.finish(),
                words: found.words.finish(),
                days: Table::of(found.days),
                set_aside: Table::of(found.set_aside),
                documents: found.documents,
                editions_read: editions.len() as u64,
                ..View::default()
            };
        }
        found.by_owner
    }

    /// Reads `changes` of one version. It comes and goes at once if it is superseded, or if the
    /// rules have changed.
    fn read_version(&mut self, changes: &[EditionChange], found: &mut Found) {
        let Edition { body, pair, version, .. } = &changes[0].edition;
        let copies = changes.iter().map(|change| change.sign).sum();
        if copies != 0 {
            // Words that cannot be listed cannot be read for names either, which is reported below.
            for &word in guarded(|| self.lister.list(body, pair.as_ref())).unwrap_or_default() {
                found.words.push(word, *version as u32, copies);
            }
        }

        let mut scans = Vec::new();
        let is_read_alike = |one: &EditionChange, next: &EditionChange| {
            (one.is_outdated, one.is_suspect) == (next.is_outdated, next.is_suspect)
        };
        for alike in changes.chunk_by(is_read_alike) {
            scans.extend(std::iter::repeat_n(self.read(&alike[0]), alike.len()));
        }
        // Most documents that have a name read the same whether or not it is listed.
        if let ([gone, come], [before, after]) = (changes, &scans[..])
            && (gone.is_outdated && !come.is_outdated && before == after)
        {
            return;
        }
        changes.iter().zip(scans).for_each(|(change, scan)| found.add(change, scan));
    }

    /// The names and pairs that an edition mentions, unless reading it panics.
    fn read(&mut self, change: &EditionChange) -> Option<Scan> {
        let matcher = if change.is_outdated { &self.previous_matcher } else { &self.matcher };
        let outcome = guarded(|| {
            let scan = self.scanner.read(matcher, &change.edition);
            // A panic in a later operator ends the engine, and would again at every restart. So the
            // features of a suspect edition are tried here, where it can be set aside. Doing so
            // for all would double the cost of extraction.
            if change.is_suspect {
                let mut extractor = Extractor::new(self.counting);
                for mention in &scan.pairs {
                    extractor.features(&mention.snippet, |_| ());
                    extractor.features(&mention.snippet.mirrored(), |_| ());
                }
            }
            scan
        });
        if let Err(Crash { cause, .. }) = &outcome {
            warn!("version {} is set aside, as `rejected` shows: {cause}", change.edition.version);
            self.scanner = EditionScanner::default();
        }
        outcome.ok()
    }
}

/// What one worker finds in the editions of a tick.
#[derive(Default)]
struct Found {
    worker: usize,
    by_owner: Vec<Vec<SentenceChange>>,
    names: NamesBuilder,
    words: TableBuilder<WordId, u32>,
    days: Vec<(DayId, u8, i32)>,
    set_aside: Vec<(DocumentId, i64, i32)>,
    documents: i64,
    pairs: usize,
}

impl Found {
    /// Adds the `scan` of an edition, or sets that aside if it has none.
    fn add(&mut self, change: &EditionChange, scan: Option<Scan>) {
        let (edition, sign) = (&change.edition, change.sign);
        self.documents += i64::from(sign) * i64::from(edition.validity.is_current());
        self.days.extend(edition.validity.from().map(|from| (DayId::new(from.day()), 0, sign)));
        let Some(scan) = scan else {
            return self.set_aside.push((edition.document, edition.version, sign));
        };

        self.pairs += scan.pairs.len();
        self.names.add(edition.version, edition.validity, &edition.body, &scan, sign);
        let mut sightings = scan.pairs.into_iter().map(|mention| SightingChange {
            sighting: Sighting::new(edition.document, edition.version, edition.validity, &mention),
            names: mention.names.map(|name| name.id),
            text: mention.snippet.text,
            reading: None,
            sign,
        });
        for sentence in scan.sentences {
            let sightings: Vec<_> = sightings.by_ref().take(sentence.pairs.len()).collect();
            let owner = sightings[0].sighting.sentence.part(self.by_owner.len());
            self.by_owner[owner].push(SentenceChange { sentence: Some(sentence), sightings });
        }
        if sightings.len() > 0 {
            let unread = SentenceChange { sentence: None, sightings: sightings.collect() };
            self.by_owner[self.worker].push(unread);
        }
    }
}
