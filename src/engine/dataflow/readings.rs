//! Sightings → evidence and readings, which the owner of each link keeps.
//!
//! Invariant: an owner reads a sentence when its first sighting comes, and not again while it has
//! one: not for an edit to another sentence, a lesson or a restart.

use std::rc::Rc;

use relflow_core::id::{PairId, TextId};
use relflow_core::table::Texts;
use relflow_reader::SentenceReader;

use super::input::Control;
use super::scan::SightingChange;
use super::tick::{Reports, Stream, reporting};
use crate::platform::guarded;
use crate::view::View;

/// One owner's links after a tick. Both views have only evidence, ends, texts, readings and claims.
#[derive(Clone)]
pub struct Links {
    /// What came and went in the tick.
    pub change: View,
    /// All of them, with the texts and readings of what went too.
    pub all: View,
}

/// The links of each owner, once in every tick.
pub fn readings<'s>(
    sightings: Stream<'s, Vec<SightingChange>>,
    controls: Stream<'s, Control>,
) -> (Stream<'s, Rc<Links>>, Reports<'s>) {
    let mut owner = Owner::default();
    reporting("Readings", sightings, controls, move |_, sightings, controls, report| {
        let mut change = owner.read(&sightings);
        report.change = change.clone();
        for control in controls {
            match control {
                Control::Load(view) => {
                    change = View {
                        dimensions: Default::default(),
                        claims: Default::default(),
                        ..View::clone(&view)
                    }
                }
                Control::Restore(restored) => {
                    let View { evidence, ends, texts, readings, .. } = restored.view.clone();
                    owner.kept = View { evidence, ends, ..View::default() };
                    owner.share(texts, readings);
                }
                Control::Dump { texts, readings } => owner.share(texts, readings),
                _ => {}
            }
        }
        vec![Rc::new(owner.add(change))]
    })
}

#[derive(Default)]
struct Owner {
    /// The evidence, with the texts and readings that have come or gone since the last checkpoint.
    kept: View,
    /// The view's texts and readings at that checkpoint, which take no memory of their own.
    shared_texts: Texts<TextId>,
    shared_readings: Texts<TextId>,
    reader: SentenceReader,
}

impl Owner {
    /// The change that `sightings` make.
    fn read(&mut self, sightings: &[Vec<SightingChange>]) -> View {
        if sightings.is_empty() {
            return View::default();
        }
        let all = || sightings.iter().flatten();
        let link = |seen: &SightingChange| PairId::new(seen.names[0], seen.names[1]);
        let texts = Texts::of(
            all().map(|seen| (seen.sighting.text, seen.text.as_bytes(), seen.sign)).collect(),
        );
        let known = Texts::stacked([&self.kept.readings, &self.shared_readings]);
        let mut sentences_read = 0;
        let readings = texts.map(|id, text, bytes| match known.bytes(id) {
            // A sentence that cannot be read claims nothing, as one without a reading does.
            [] => {
                sentences_read += 1;
                guarded(|| self.reader.read(text, bytes)).unwrap_or_default()
            }
            reading => bytes.extend_from_slice(reading),
        });
        let dated = all().filter(|seen| seen.sighting.validity.from().is_some());
        View {
            evidence: all().map(|seen| (link(seen), seen.sighting, seen.sign)).collect(),
            ends: all().map(|seen| (link(seen), seen.names, seen.sign)).collect(),
            texts,
            readings,
            sentences_read,
            sightings: all().map(|seen| i64::from(seen.sign)).sum(),
            dated: dated.map(|seen| i64::from(seen.sign)).sum(),
            ..View::default()
        }
    }

    fn add(&mut self, change: View) -> Links {
        // These come first, since adding the change drops what goes.
        let texts = Texts::stacked([&change.texts, &self.kept.texts, &self.shared_texts]);
        let readings =
            Texts::stacked([&change.readings, &self.kept.readings, &self.shared_readings]);
        self.kept.add(&change);
        let (evidence, ends) = (self.kept.evidence.clone(), self.kept.ends.clone());
        Links { change, all: View { evidence, ends, texts, readings, ..View::default() } }
    }

    fn share(&mut self, texts: Texts<TextId>, readings: Texts<TextId>) {
        (self.shared_texts, self.shared_readings) = (texts, readings);
        (self.kept.texts, self.kept.readings) = Default::default();
    }
}
