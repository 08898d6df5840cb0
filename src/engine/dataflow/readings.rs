//! Sentences → readings, which the owner of each sentence makes and keeps.
//!
//! Invariant: a sentence is read when its first sighting comes, and not again while it has one: not
//! for a copy, an edit to another sentence or a restart, nor for a merge or a lesson that leaves its
//! marks and its pairs as they are.

use std::sync::Arc;

use relflow_core::id::TextId;
use relflow_core::table::Texts;
use relflow_reading::SentenceReader;
use relflow_text::MarkedSentence;
use rustc_hash::FxHashMap;
use tracing::warn;

use super::input::{Control, SightingChange};
use super::scan::SentenceChange;
use super::tick::{Reports, Stream, reporting};
use crate::platform::guarded;

/// The sightings of `sentences` with their readings.
pub fn readings<'s>(
    sentences: Stream<'s, Vec<SentenceChange>>,
    controls: Stream<'s, Control>,
) -> (Stream<'s, Vec<SightingChange>>, Reports<'s>) {
    let mut owner = Owner::default();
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
        vec![sentences.into_iter().flat_map(|change| change.sightings).collect()]
    })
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
        let mut unread = FxHashMap::default();
        for SentenceChange { sentence, sightings } in &*changes {
            let Some(sentence) = sentence else { continue };
            let id = sightings[0].sighting.sentence;
            match self.known(id) {
                Some(reading) => _ = readings.insert(id, reading),
                None => _ = unread.insert(id, sentence),
            }
        }
        let count = unread.len() as u64;
        if count > 0 {
            let reader = &self.reader;
            let read = |(id, sentence)| (id, first_reading(reader, sentence));
            reader.in_one_go(|| readings.extend(unread.into_iter().map(read)));
        }

        let mut references = Vec::new();
        let read = changes.iter_mut().filter(|change| change.sentence.is_some());
        for seen in read.flat_map(|change| &mut change.sightings) {
            let reading = &readings[&seen.sighting.sentence];
            references.push((seen.sighting.sentence, reading.clone(), seen.sign));
            seen.reading = Some(reading.clone());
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
}

/// A sentence that cannot be read has an empty reading, which claims nothing.
fn first_reading(reader: &SentenceReader, sentence: &MarkedSentence) -> Arc<[u8]> {
    guarded(|| reader.read(sentence))
        .inspect_err(|crash| warn!("a sentence gives no facts: {}", crash.cause))
        .unwrap_or_default()
        .into()
}
