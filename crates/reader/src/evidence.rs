//! The lessons of one relation, and what they tell before anything is fitted.

use std::collections::{BTreeMap, BTreeSet};

use relflow_core::name_type::NameType;
use rustc_hash::FxHashSet;

use crate::idiom::{self, Idiom};
use crate::skeleton::Skeleton;
use crate::training_set::{BagLabel, HostedPhrase, LabelledBag, Member, TrainingSet};
use crate::words::WordClass;

/// Fewer labelled pairs than this may share a wording by chance.
const FEWEST_ALIKE: usize = 3;

/// The labels and phrases of one relation.
pub struct Evidence<'a> {
    /// What it learns from.
    pub training: &'a TrainingSet,

    /// How many pairs are labelled with it.
    pub labels: usize,
    /// Those that have a sentence.
    pub positives: Vec<&'a LabelledBag>,
    /// Its phrases and counter-phrases.
    pub templates: Vec<&'a HostedPhrase>,
}

impl<'a> Evidence<'a> {
    /// Picks out the lessons of `training`.
    pub fn of(training: &'a TrainingSet) -> Self {
        let labelled = training.bags.iter().filter(|bag| bag.label == BagLabel::Holds);
        Self {
            training,
            labels: labelled.clone().count(),
            positives: labelled.filter(|bag| !bag.members.is_empty()).collect(),
            templates: training.templates.iter().collect(),
        }
    }

    /// The phrases that state the relation.
    pub fn stating(&self) -> impl Iterator<Item = &'a HostedPhrase> + Clone {
        self.templates.iter().copied().filter(|template| !template.phrase.is_counter)
    }

    /// How many labelled pairs and phrases there are to learn from.
    pub fn count(&self) -> usize {
        self.positives.len() + self.stating().count()
    }

    fn skeleton(&self, member: &Member) -> &'a Skeleton {
        &self.training.sentences[member.sentence].skeleton
    }

    /// The groups of the meaningful words in its labelled sentences and its phrases.
    pub fn words(&self) -> FxHashSet<u64> {
        let members = self.positives.iter().flat_map(|bag| &bag.members);
        let labelled = members.map(|member| self.skeleton(member));
        let skeletons = labelled.chain(self.stating().map(|template| &template.phrase.skeleton));
        let words = skeletons.flat_map(|skeleton| &skeleton.words);
        words.filter(|word| word.has_meaning()).map(|word| word.group).collect()
    }

    /// Whether over a third of the lessons are labelled in both orders, or worded as a symmetric
    /// relation is.
    pub fn seems_symmetric(&self) -> bool {
        let pairs: FxHashSet<_> = self.positives.iter().map(|bag| bag.pair).collect();
        let labels = self.positives.iter().filter(|bag| {
            let signs = bag.members.iter().filter(|member| reads_both_ways(self.skeleton(member)));
            pairs.contains(&bag.pair.reverse()) || 3 * signs.count() > bag.members.len()
        });
        let phrases = self.stating().filter(|template| reads_both_ways(&template.phrase.skeleton));
        3 * (labels.count() + phrases.count()) > self.count()
    }

    /// The group of starter wordings that most labelled pairs have a sentence in, if there is one.
    /// Its side is that of the label's first name.
    pub fn usual_idiom(&self) -> Option<Idiom> {
        let mut counts = BTreeMap::<Idiom, usize>::new();
        for bag in &self.positives {
            let mut of_bag = BTreeSet::new();
            for member in &bag.members {
                of_bag.extend(
                    idiom::whole(self.skeleton(member)).map(|idiom| idiom.read(member.direction)),
                );
            }
            for idiom in of_bag {
                *counts.entry(idiom).or_default() += 1;
            }
        }
        let (idiom, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        (count >= FEWEST_ALIKE && 2 * count > self.positives.len()).then_some(idiom)
    }

    /// The type that over two thirds of the lessons give the first name (0) or the second (1).
    pub fn usual_type(&self, role: usize) -> Option<NameType> {
        let labelled = self.positives.iter().filter_map(|bag| {
            let member = bag.members.first()?;
            self.skeleton(member).arguments[role ^ member.direction].name_type
        });
        let phrased = self.stating().filter_map(|HostedPhrase { phrase, .. }| {
            phrase.skeleton.arguments[role ^ phrase.direction()].name_type
        });
        let types: Vec<_> = labelled.chain(phrased).collect();
        let count = |usual: &NameType| types.iter().filter(|found| *found == usual).count();
        NameType::ALL.into_iter().find(|usual| 3 * count(usual) > 2 * types.len())
    }
}

/// Whether it is "X and Y", or worded as a symmetric starter is.
fn reads_both_ways(skeleton: &Skeleton) -> bool {
    matches!(skeleton.between(), [word] if word.kind == WordClass::Conjunction)
        || idiom::whole(skeleton).any(|idiom| idiom.is_symmetric)
}
