//! The fact model's side of a snapshot: what it learns from, and what it reads in the evidence.

use relflow_core::id::{NameId, PairId};
use relflow_core::parallel;
use relflow_core::table::SHARDS;
use relflow_facts::{FactModel, Scratch};
use relflow_reader::{Candidate, Corpus, Example, RelationSpec, Training};
use relflow_text::Sighting;
use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::{Claims, ClaimsDraft};
use super::period::Period;
use super::snapshot::Snapshot;
use super::tables::View;
use crate::records::Label;

/// About how many steps of [`parallel::in_order`] it takes to read one sighting.
const STEPS_A_SIGHTING: usize = 50;

impl View {
    /// What `model` reads in all the evidence.
    pub fn read_claims(&self, model: &FactModel) -> Claims {
        let mut claims = Claims::default();
        if model.relations().is_empty() {
            return claims;
        }
        let read_shard = |shard| {
            let mut draft = ClaimsDraft::default();
            let mut scratch = Scratch::default();
            self.fetch_texts(shard);
            self.evidence.for_each_in_shard(shard, |link, sightings, counts| {
                self.read_link(model, &mut scratch, link, sightings, counts, &mut draft);
            });
            draft.finish()
        };
        let steps = self.evidence.size().saturating_mul(STEPS_A_SIGHTING);
        parallel::in_order(SHARDS, steps, read_shard, |more| claims.add(&more));
        claims
    }

    /// Brings the texts of one shard's evidence into the caches, in the order in which they lie.
    fn fetch_texts(&self, shard: usize) {
        let mut texts = Vec::new();
        self.evidence
            .for_each_in_shard(shard, |_, own, _| texts.extend(own.iter().map(|own| own.text)));
        texts.sort_unstable();
        self.texts.fetch(&texts);
    }

    /// Brings up to date `claims` that `model` read before the evidence of `links` changed.
    /// Each link comes with its names, which the view lacks once its last sighting has gone.
    pub fn read_claims_again(
        &self,
        model: &FactModel,
        claims: &mut Claims,
        links: &FxHashMap<PairId, [NameId; 2]>,
    ) {
        if model.relations().is_empty() {
            return;
        }
        let mut draft = ClaimsDraft::default();
        let mut scratch = Scratch::default();
        for (&link, &names) in links {
            for (claim, count) in claims.by_link.row(link) {
                draft.add(names, claim, -count);
            }
            self.evidence.with_row(link, |sightings, counts| {
                self.read_link(model, &mut scratch, link, sightings, counts, &mut draft);
            });
        }
        claims.add(&draft.finish());
    }

    fn read_link(
        &self,
        model: &FactModel,
        scratch: &mut Scratch,
        link: PairId,
        sightings: &[Sighting],
        counts: &[i32],
        draft: &mut ClaimsDraft,
    ) {
        let Some(names) = self.ends.get(link) else { return };
        for (sighting, &count) in sightings.iter().zip(counts) {
            let text = self.texts.get(sighting.text).into();
            model.read(scratch, names, sighting, text, |claim| draft.add(names, claim, count));
        }
    }

    fn candidate(&self, names: [NameId; 2], sighting: &Sighting) -> Candidate {
        let pair = PairId::new(names[0], names[1]);
        let snippet = sighting.snippet(pair, self.texts.get(sighting.text).into());
        Candidate { names, snippet, document: sighting.document }
    }
}

/// The reader learns from the current documents alone, so that history changes no model.
impl Corpus for View {
    fn draw(&self, part: usize, parts: usize, greatest: u64) -> Vec<Candidate> {
        let mut drawn = Vec::new();
        for shard in (part..SHARDS).step_by(parts) {
            self.evidence.for_each_in_shard(shard, |link, sightings, _| {
                let Some(names) = self.ends.get(link) else { return };
                let is_drawn = |own: &&Sighting| {
                    let key = Candidate::key_of(names, own.is_flipped(link), own.text);
                    own.validity.is_current() && key <= greatest
                };
                drawn.extend(
                    sightings.iter().filter(is_drawn).map(|own| self.candidate(names, own)),
                );
            });
        }
        drawn
    }

    fn sentences(&self, a: NameId, b: NameId) -> Vec<Candidate> {
        self.evidence.with_row(PairId::new(a, b).link(), |sightings, _| {
            let current = sightings.iter().filter(|own| own.validity.is_current());
            current.map(|sighting| self.candidate([a, b], sighting)).collect()
        })
    }

    fn spelling(&self, name: NameId) -> &str {
        self.names.spelling(name)
    }

    fn size(&self) -> usize {
        self.sightings.unsigned_abs() as usize
    }
}

impl Snapshot {
    /// The lessons for the reader, with the sentences that each label meets.
    pub fn training(&self) -> Training {
        let lessons = &self.label_set;
        let taught: Vec<_> = lessons.taught().into_iter().collect();
        let place = |relation: &str| taught.binary_search(&relation).ok();
        let spec = |&name: &&str| {
            let settings = lessons.settings(name);
            let types = [settings.a_type, settings.b_type].map(|own| own?.name_type());
            RelationSpec { name: name.into(), symmetric: settings.symmetric, types }
        };
        let example = |label: &Label| self.example(label, place(&label.relation));

        let mut examples: Vec<_> = self.examples(lessons).into_iter().map(example).collect();
        // Two labels may come to be about one pair by a merge, and a relation wins over `none`.
        let link = |example: &Example| PairId::new(example.names[0], example.names[1]).link();
        let related: FxHashSet<_> =
            examples.iter().filter(|own| own.relation.is_some()).map(link).collect();
        examples.retain(|own| own.relation.is_some() || !related.contains(&link(own)));

        let phrases = lessons
            .phrases
            .iter()
            .filter_map(|own| Some((own.phrase.clone(), place(&own.relation)?)));
        Training {
            relations: taught.iter().map(spec).collect(),
            examples,
            counterexamples: lessons
                .rejections
                .iter()
                .map(example)
                .filter(|own| own.relation.is_some())
                .collect(),
            phrases: phrases.collect(),
        }
    }

    fn example(&self, label: &Label, relation: Option<usize>) -> Example {
        let names = self.pair_names(&label.a, &label.b);
        let period = Period::between(label.from, label.until);
        let sentences =
            self.view.evidence.with_row(PairId::new(names[0], names[1]).link(), |sightings, _| {
                let within =
                    sightings.iter().filter(|own| period.covers(own.validity.from(), own.validity));
                within.map(|sighting| self.view.candidate(names, sighting)).collect()
            });
        Example { names, relation, sentences }
    }
}
