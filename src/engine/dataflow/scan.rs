//! The first operator: documents → sentences → names → sightings → claims.
//!
//! Invariant: an edition that goes gives exactly what it gave when it came, with the sign turned.
//! That holds for one which cannot be read too, since the same text panics in the same way.

use std::rc::Rc;
use std::sync::Arc;

use relflow_core::id::PairId;
use relflow_core::settings::Counting;
use relflow_facts::Scratch;
use relflow_text::{Extractor, Matcher, Scan, Sighting, WordLister};
use timely::dataflow::StreamVec;
use timely::dataflow::operators::Exchange;
use tracing::warn;

use super::distinct::Sightings;
use super::input::{Control, EditionChange};
use super::local::{Local, Tick};
use super::operators::expand;
use crate::platform::guarded;
use crate::records::EditionScanner;
use crate::view::Wording;

/// The sightings of the current versions. Every sighting, current or not, is also reported as
/// evidence, with its claims.
pub fn sightings<'s>(
    editions: StreamVec<'s, Tick, EditionChange>,
    local: &Rc<Local>,
) -> Sightings<'s> {
    let local = local.clone();
    let mut scanner = EditionScanner::default();
    let mut lister = WordLister::default();
    let mut scratch = Scratch::default();
    let spread = editions.exchange(|change| change.edition.document.0);
    expand(spread, "Sightings", move |change: EditionChange, give| {
        let EditionChange { edition, sign, .. } = &change;
        let matcher = if change.is_outdated { &local.previous_matcher } else { &local.matcher };
        let mut outputs = local.outputs.borrow_mut();
        // Words that cannot be listed cannot be read for names either, which is reported below.
        let words = guarded(|| lister.list(&edition.body, edition.pair.as_ref()));
        outputs.add_edition(edition, words.unwrap_or_default(), *sign);

        let scan = match guarded(|| read(&mut scanner, &matcher.borrow(), &change, local.counting))
        {
            Ok(scan) => scan,
            Err(crash) => {
                warn!(
                    "version {} is set aside, as `rejected` shows: {}",
                    edition.version, crash.cause
                );
                scanner = EditionScanner::default();
                outputs.set_aside(edition, *sign);
                return;
            }
        };
        local.count_work(scan.pairs.len());
        outputs.names.add(edition, &scan, *sign);
        for mention in scan.pairs {
            let sighting =
                Sighting::new(edition.document, edition.version, edition.validity, &mention);
            if let Some(current) = current(mention.link(), &sighting, mention.snippet.text.clone())
            {
                give(current, *sign);
            }
            let names = mention.names.each_ref().map(|name| name.id);
            local.facts.borrow().read(
                &mut scratch,
                names,
                &sighting,
                mention.snippet.text.clone(),
                |claim| {
                    outputs.claims.add(names, claim, *sign);
                },
            );
            outputs.add_sighting(mention, sighting, *sign);
        }
    })
}

/// The names and pairs that an edition mentions.
fn read(
    scanner: &mut EditionScanner,
    matcher: &Matcher,
    change: &EditionChange,
    counting: Counting,
) -> Scan {
    let scan = scanner.read(matcher, &change.edition);
    // A panic in a later operator ends the engine, and would again at every restart. So the
    // features of an edition that was met before are tried here, where it can be set aside.
    // Doing so for new ones too would double the cost of extraction.
    if change.is_repeat {
        let mut extractor = Extractor::new(counting);
        for mention in &scan.pairs {
            extractor.features(&mention.snippet, |_| ());
            extractor.features(&mention.snippet.mirrored(), |_| ());
        }
    }
    scan
}

/// What [`sightings`] had produced when the state was saved.
pub fn loaded_sightings(controls: StreamVec<'_, Tick, Control>) -> Sightings<'_> {
    expand(controls, "LoadSightings", move |control, give| {
        let Control::Load(saved) = control else { return };
        saved.evidence.for_each(|link, sightings, counts| {
            for (sighting, &count) in sightings.iter().zip(counts) {
                if let Some(current) =
                    current(link, sighting, saved.texts.get(sighting.text).into())
                {
                    give(current, count);
                }
            }
        });
    })
}

/// What counting needs of a `sighting` of `link` whose snippet has this `text`, if it is current.
fn current(
    link: PairId,
    sighting: &Sighting,
    text: Arc<str>,
) -> Option<(PairId, Wording, Arc<str>)> {
    sighting.validity.is_current().then(|| {
        let snippet = sighting.snippet(link, text);
        (link, Wording::new(link, sighting, &snippet), snippet.text)
    })
}
