//! Chooses the one sentence that best says what happened.

use relflow_text::Statement;

use crate::contrast::Contrast;
use crate::event::{DriftKind, Event};
use crate::gist::Gist;

/// Only this many sentences next to a finding can be its headline.
const CANDIDATES: usize = 20;

/// A sentence counts half if it comes this many days after a sudden turn.
const HALF_AT_DAYS: f64 = 2.0;

/// A sentence counts half if the second name stands this many terms into it.
const HALF_AT_TERMS: f64 = 25.0;

/// The place among `statements` of the headline of `event`. It is about the pair, soon after the
/// turn, in the turn's tone, and in the words that the other reports use.
pub fn headline(event: &Event, statements: &[Statement]) -> Option<usize> {
    if event.mark.kind == DriftKind::Withdrawn {
        return event.before.last().copied();
    }
    let side = |places: &[usize]| -> Vec<_> { places.iter().map(|&at| &statements[at]).collect() };
    let contrast = Contrast::new(&side(&event.after), &side(&event.before));
    let merit = |at: usize| {
        let statement = &statements[at];
        let Some(gist) = Gist::of(statement) else { return 0.0 };
        let days_late = statement.from.map_or(0, |time| time.day() - event.mark.time.day());
        // A slow change has few sentences, and the first need not show it.
        let patience = HALF_AT_DAYS + (event.mark.time.day() - event.mark.earliest.day()) as f64;
        let promptness = patience / (patience + days_late.abs() as f64);
        let agreement = event
            .direction
            .map_or(1.0, |direction| (0.3 + direction.sign() * gist.tone()).max(0.1));
        let prominence = HALF_AT_TERMS / (HALF_AT_TERMS + gist.names_end() as f64);
        let wholeness = if gist.is_finished() { 1.0 } else { 0.3 };
        // A later sentence of a report leans on the first: "It also says that".
        let lead = if statement.last.span[0] == 0 { 1.0 } else { 0.6 };
        let typicality = (contrast.typicality(statement) + 0.01).sqrt();
        gist.focus() * promptness * agreement * prominence * wholeness * lead * typicality
    };
    let scored = event.after.iter().take(CANDIDATES).map(|&at| (merit(at), at));
    // Of equals the last is taken, so the order is reversed for the earliest to win.
    scored.rev().max_by(|(one, _), (other, _)| one.total_cmp(other)).map(|(_, at)| at)
}
