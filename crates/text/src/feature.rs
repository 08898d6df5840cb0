//! Feature families, and the extractor that runs them over a snippet.
//!
//! To add a family, write one function from terms to features and list it in [`FAMILIES`].
//! Counting, thresholds, weights and explanations follow from that entry.

use relflow_core::id::{FeatureId, chain};
use relflow_core::settings::{Counting, Profile};
use rustc_hash::FxHashSet;

use crate::snippet::{Snippet, Term};
use crate::template::{Report, Template};
use crate::{context, pattern};

/// What a feature needs in order to be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// A total count of N over all pairs.
    Total,
    /// Two pairs that share it.
    Shared,
}

/// One kind of feature.
pub struct Family {
    /// What `explain` and `export` call it.
    pub name: &'static str,
    /// Its share of a pair vector's squared length, against the other families that the pair has.
    pub share: f64,
    /// What its features need in order to be kept.
    pub support: Support,
    /// Where its features come from.
    pub origin: FeatureOrigin,
}

/// Where a family's features come from.
#[derive(Clone, Copy)]
pub enum FeatureOrigin {
    /// A function that reports the features of a snippet. Repeats are harmless.
    Terms(fn(&[Term<'_>], &Counting, &mut Report<'_>)),
    /// The sentence encoder, whose values are coordinates with a sign, and not counts.
    Encoder,
    /// The reader, whose values are coordinates too, summed over a pair's snippets.
    Reader,
}

impl Family {
    /// Whether its features are the sentence encoder's coordinates.
    #[inline]
    pub const fn is_encoded(&self) -> bool {
        matches!(self.origin, FeatureOrigin::Encoder)
    }

    /// Whether its features are coordinates that nearly every pair has, and not counts.
    #[inline]
    pub const fn is_dense(&self) -> bool {
        !matches!(self.origin, FeatureOrigin::Terms(_))
    }
}

/// Every family. The first is the paper's; its features are clustered, the others are not.
pub const FAMILIES: &[Family] = &[
    Family {
        name: "pattern",
        share: 0.3,
        support: Support::Total,
        origin: FeatureOrigin::Terms(pattern::extract),
    },
    Family {
        name: "context",
        share: 0.7,
        support: Support::Shared,
        origin: FeatureOrigin::Terms(context::extract),
    },
    Family {
        name: "encoder",
        share: 1.0,
        support: Support::Shared,
        origin: FeatureOrigin::Encoder,
    },
    Family { name: "reading", share: 1.5, support: Support::Shared, origin: FeatureOrigin::Reader },
];

/// The family of `feature`.
#[inline]
pub fn family_of(feature: FeatureId) -> &'static Family {
    &FAMILIES[feature.family()]
}

/// The dimension of the sentence encoder's coordinate at `place`.
pub fn encoded_dimension(place: usize) -> FeatureId {
    let family = FAMILIES.iter().position(Family::is_encoded).expect("the encoder has an entry");
    FeatureId::new(chain(0, place as u64), family)
}

/// The dimension of the reader's coordinate at `place`.
pub fn reading_dimension(place: usize) -> FeatureId {
    let is_readers = |family: &Family| matches!(family.origin, FeatureOrigin::Reader);
    let family = FAMILIES.iter().position(is_readers).expect("the reader has an entry");
    FeatureId::new(chain(1, place as u64), family)
}

const _: () = assert!(FAMILIES.len() <= FeatureId::FAMILIES);

/// A feature of one snippet.
pub struct Feature<'a> {
    /// Its identifier.
    pub id: FeatureId,
    template: &'a Template,
    terms: &'a [&'a Term<'a>],
}

impl Feature<'_> {
    /// How well it reads as its snippet does: 1, or less if it skips terms.
    pub fn fidelity(&self) -> f64 {
        let adjoin =
            |two: &[&Term<'_>]| std::ptr::eq(std::ptr::from_ref(two[0]).wrapping_add(1), two[1]);
        if self.terms.windows(2).all(adjoin) { 1.0 } else { 0.6 }
    }

    /// Its text, such as `X to acquire Y`.
    pub fn spell(&self) -> String {
        let Some((before, after)) = self.template.text.split_once('_') else {
            return self.template.text.into();
        };
        let mut text = String::with_capacity(48);
        text.push_str(before);
        for (place, term) in self.terms.iter().enumerate() {
            text.extend([if place == 0 { "" } else { " " }, term.text]);
        }
        text + after
    }
}

/// Lists the features of snippets, without allocating for any feature.
pub struct Extractor {
    counting: Counting,
    seen: FxHashSet<FeatureId>,
}

impl Extractor {
    /// An extractor for these settings.
    pub fn new(counting: Counting) -> Self {
        Self { counting, seen: FxHashSet::default() }
    }

    /// Calls `each` once for every distinct feature of `snippet`.
    pub fn features(&mut self, snippet: &Snippet, each: impl FnMut(Feature<'_>)) {
        let families = if self.counting.profile == Profile::Paper { 1 } else { FAMILIES.len() };
        self.run(families, snippet, each);
    }

    /// Calls `each` once for every distinct lexical pattern of `snippet`.
    pub fn patterns(&mut self, snippet: &Snippet, each: impl FnMut(Feature<'_>)) {
        self.run(1, snippet, each);
    }

    fn run(&mut self, families: usize, snippet: &Snippet, mut each: impl FnMut(Feature<'_>)) {
        let mut terms = Vec::with_capacity(snippet.text.len() / 3);
        terms.extend(snippet.terms());
        self.seen.clear();
        self.seen.shrink_to(1024);
        for (place, family) in FAMILIES[..families].iter().enumerate() {
            let FeatureOrigin::Terms(extract) = family.origin else { continue };
            extract(&terms, &self.counting, &mut |template, terms| {
                let hash = terms.iter().fold(template.seed, |hash, term| chain(hash, term.hash));
                let id = FeatureId::new(hash, place);
                if self.seen.insert(id) {
                    each(Feature { id, template, terms });
                }
            });
        }
    }
}
