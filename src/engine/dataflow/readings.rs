//! Sentences → readings, which the owner of each sentence makes and keeps.
//!
//! Invariant: a sentence is read when its first sighting comes, and not again while it has one: not
//! for a copy, an edit to another sentence or a restart, nor for a merge or a lesson that leaves its
//! marks and its pairs as they are.

use std::sync::Arc;

use relflow_core::id::{Id, PairId, TextId};
use relflow_core::table::Texts;
use relflow_reading::SentenceReader;
use relflow_text::MarkedSentence;
use rustc_hash::FxHashMap;
use tracing::warn;

use super::input::Control;
use super::scan::{SentenceChange, SightingChange};
use super::tick::{Reports, Stream, at_owners, reporting};
use crate::platform::guarded;

/// The sightings of `sentences` with their readings, each at the owner of its link.
pub fn readings<'s>(
    sentences: Stream<'s, Vec<SentenceChange>>,
    controls: Stream<'s, Control>,
) -> (Stream<'s, Vec<SightingChange>>, Reports<'s>) {
    let peers = sentences.scope().peers();
    let mut owner = Owner::default();
    let (by_owner, reports) =
        reporting("Readings", sentences, controls, move |_, sentences, controls, report| {
            for control in controls {
                match control {
                    Control::Readings(readings) | Control::Dump { readings, .. } => {
                        (owner.shared, owner.recent) = (readings, Texts::default());
                    }
                    _ => {}
                }
            }
            let mut sentences: Vec<_> = sentences.into_iter().flatten().collect();
            report.change.sentences_read = owner.read(&mut sentences);
            let mut by_owner = vec![Vec::<SightingChange>::new(); peers];
            for mut seen in sentences.into_iter().flat_map(|change| change.sightings) {
                let sent = &mut by_owner[PairId::new(seen.names[0], seen.names[1]).part(peers)];
                // An owner needs one copy of a reading, however many of its pairs it has.
                if sent.last().is_some_and(|last| last.sighting.sentence == seen.sighting.sentence)
                {
                    seen.reading = seen.reading.and(Some(Arc::default()));
                }
                sent.push(seen);
            }
            vec![by_owner]
        });
    (at_owners(by_owner), reports)
}

#[derive(Default)]
struct Owner {
    /// The view's readings at the last checkpoint, which take no memory of their own.
    shared: Texts<TextId>,
    /// Those that have come or gone since.
    recent: Texts<TextId>,
    reader: SentenceReader,
}

impl Owner {
    /// Gives the sightings of `changes` their readings, and counts the sentences that it had to read.
    fn read(&mut self, changes: &mut [SentenceChange]) -> u64 {
        let mut readings = FxHashMap::<TextId, Arc<[u8]>>::default();
        let mut references = Vec::new();
        let mut count = 0;
        for SentenceChange { sentence, sightings } in changes {
            let Some(sentence) = sentence else { continue };
            for seen in sightings {
                let id = seen.sighting.sentence;
                let reading = readings.entry(id).or_insert_with(|| {
                    self.known(id).unwrap_or_else(|| {
                        count += 1;
                        self.first_reading(sentence)
                    })
                });
                seen.reading = Some(reading.clone());
                references.push((id, reading.clone(), seen.sign));
            }
        }
        if !references.is_empty() {
            self.recent.add(&Texts::of(references));
        }
        count
    }

    fn known(&self, sentence: TextId) -> Option<Arc<[u8]>> {
        let mut kept =
            [&self.recent, &self.shared].into_iter().map(|readings| readings.bytes(sentence));
        kept.find(|reading| !reading.is_empty()).map(Arc::from)
    }

    /// A sentence that cannot be read has an empty reading, which claims nothing.
    fn first_reading(&self, sentence: &MarkedSentence) -> Arc<[u8]> {
        let reading = guarded(|| self.reader.read(sentence));
        reading
            .inspect_err(|crash| warn!("a sentence gives no facts: {}", crash.cause))
            .unwrap_or_default()
            .into()
    }
}
