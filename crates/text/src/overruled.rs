//! The corrections that later ones have overruled, kept so that undoing brings them back.
//!
//! Invariant: a correction that a person has made and not undone is either in force or kept here.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::correction::{Correction, CorrectionError, Corrections};

/// What one correction keeps out of force.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Overruling {
    by: Correction,

    /// Each with the place that it had among the corrections.
    overruled: Vec<(usize, Correction)>,
}

/// The overruled corrections of one store, the oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct OverruledCorrections(Vec<Overruling>);

impl OverruledCorrections {
    /// Adds `correction` to those `in_force`, and keeps and counts the ones that it overrules.
    pub fn make(
        &mut self,
        in_force: &mut Corrections,
        correction: Correction,
    ) -> Result<usize, CorrectionError> {
        let before = in_force.clone();
        in_force.add(correction.clone())?;
        let overruled = dropped(&before, in_force);
        let count = overruled.len();
        // Without an entry, undoing this one could be mistaken for undoing an earlier one like it.
        if !before.iter().any(|known| *known == correction) {
            // In force it is spelled tidily. A merge that only lifts a split is not in force at all.
            let added =
                in_force.iter().last().filter(|last| !before.iter().any(|known| known == *last));
            self.0.push(Overruling { by: added.cloned().unwrap_or(correction), overruled });
        }
        Ok(count)
    }

    /// The same for many `corrections`, of which those that are in force already are passed over.
    pub fn make_all(
        &mut self,
        in_force: &mut Corrections,
        corrections: Vec<Correction>,
    ) -> Result<usize, CorrectionError> {
        let mut overruled = 0;
        for correction in in_force.add_plain(corrections)? {
            overruled += match self.make(in_force, correction) {
                Err(CorrectionError::AlreadyOne(..)) => 0,
                made => made?,
            };
        }
        Ok(overruled)
    }

    /// Takes `correction` back, and puts in force again what it overruled.
    pub fn undo(
        &mut self,
        in_force: &mut Corrections,
        correction: &Correction,
    ) -> Result<(), CorrectionError> {
        let is_same = in_force.same_subject(correction);
        let latest = self.0.iter().rposition(|entry| is_same(&entry.by));
        let Some(latest) = latest else { return in_force.undo(correction) };
        let Overruling { by, overruled } = &self.0[latest];
        // Without what it overruled, it may look like another correction, which must stay.
        if !in_force.remove(by) && overruled.is_empty() {
            in_force.undo(correction)?;
        }
        for (place, earlier) in self.0.remove(latest).overruled {
            self.restore(in_force, latest, place, earlier);
        }
        Ok(())
    }

    /// Puts `correction` in force at its `place`. If one of the entries from `later` on contradicts
    /// it, it waits for that one instead. It has stood beside the earlier ones before.
    fn restore(
        &mut self,
        in_force: &mut Corrections,
        later: usize,
        place: usize,
        correction: Correction,
    ) {
        if in_force.iter().any(|known| *known == correction) {
            return;
        }
        let mut with_it = in_force.clone();
        // It fails only if the others say the same by now, and then contradicts none.
        with_it.add(correction.clone()).ok();
        let contradicted = dropped(in_force, &with_it);
        let contradicts =
            |entry: &&mut Overruling| contradicted.iter().any(|(_, other)| *other == entry.by);
        match self.0[later..].iter_mut().rfind(contradicts) {
            Some(entry) => entry.overruled.push((place, correction)),
            None => in_force.insert(place, correction),
        }
    }
}

/// The corrections that `after` has lost, each with its place `before`.
fn dropped(before: &Corrections, after: &Corrections) -> Vec<(usize, Correction)> {
    let left: FxHashSet<_> = after.iter().collect();
    let all = before.iter().cloned().enumerate();
    all.filter(|(_, correction)| !left.contains(correction)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use relflow_core::name_type::NameType;
    use relflow_core::testing::seeded;

    use super::*;

    fn correction() -> impl Strategy<Value = Correction> {
        let name = || {
            prop::sample::select(&["Orm", "Orm Corp", "Vask", "Kelda"][..]).prop_map(String::from)
        };
        prop_oneof![
            (name(), name()).prop_map(|(keep, other)| Correction::Merge { keep, other }),
            (name(), name()).prop_map(|(name, alias)| Correction::Split { name, alias }),
            name().prop_map(|name| Correction::Ignore { name }),
            (name(), prop::sample::select(&NameType::ALL[..]))
                .prop_map(|(name, name_type)| Correction::Type { name, name_type }),
        ]
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn undoing_in_reverse_goes_back_through_every_state(
            wanted in prop::collection::vec(correction(), 1..7)
        ) {
            let mut in_force = Corrections::default();
            let mut overruled = OverruledCorrections::default();
            let mut made = Vec::new();
            for correction in wanted {
                let before = in_force.clone();
                let is_new = before.iter().all(|known| *known != correction);
                if is_new && overruled.make(&mut in_force, correction.clone()).is_ok() {
                    made.push((correction, before));
                }
            }
            for (correction, before) in made.into_iter().rev() {
                overruled.undo(&mut in_force, &correction).unwrap();
                prop_assert_eq!(&in_force, &before);
            }
        }
    }
}
