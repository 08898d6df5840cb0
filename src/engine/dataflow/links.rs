//! Read sightings → evidence, which the owner of each link keeps with its texts and readings.

use std::rc::Rc;

use relflow_core::id::{PairId, TextId};
use relflow_core::table::Texts;

use super::input::{Control, SightingChange};
use super::tick::{Reports, Stream, reporting};

use crate::view::View;

/// One owner's links after a tick. Both views have only evidence, ends, texts and readings.
#[derive(Clone)]
pub struct Links {
    /// What came and went in the tick.
    pub change: View,
    /// All of them, with the texts and readings of what went too.
    pub all: View,
}

/// The links of each owner, once in every tick.
pub fn links<'s>(
    sightings: Stream<'s, Vec<SightingChange>>,
    controls: Stream<'s, Control>,
) -> (Stream<'s, Rc<Links>>, Reports<'s>) {
    let mut owner = Owner::default();
    reporting("Links", sightings, controls, move |_, sightings, controls, report| {
        let mut change = change_of(&sightings);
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
}

/// The change that `sightings` make.
fn change_of(sightings: &[Vec<SightingChange>]) -> View {
    if sightings.is_empty() {
        return View::default();
    }
    let all = || sightings.iter().flatten();
    let link = |seen: &SightingChange| PairId::new(seen.names[0], seen.names[1]);
    let reading =
        |seen: &SightingChange| Some((seen.sighting.sentence, seen.reading.clone()?, seen.sign));
    let dated = all().filter(|seen| seen.sighting.validity.from().is_some());
    let current = all().filter(|seen| seen.sighting.validity.is_current());
    View {
        evidence: all().map(|seen| (link(seen), seen.sighting, seen.sign)).collect(),
        ends: all().map(|seen| (link(seen), seen.names, seen.sign)).collect(),
        texts: Texts::of(
            all().map(|seen| (seen.sighting.text, seen.text.as_bytes(), seen.sign)).collect(),
        ),
        readings: Texts::of(all().filter_map(reading).collect()),
        sightings: all().map(|seen| i64::from(seen.sign)).sum(),
        current_sightings: current.map(|seen| i64::from(seen.sign)).sum(),
        dated: dated.map(|seen| i64::from(seen.sign)).sum(),
        ..View::default()
    }
}

impl Owner {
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
