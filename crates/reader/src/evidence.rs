//! The lessons of one relation, and what they tell before anything is fitted.

use relflow_core::name_type::NameType;
use relflow_reading::{STARTERS, Stance};
use rustc_hash::FxHashSet;

use crate::context::Context;
use crate::lesson::Lessons;
use crate::phrase::ParsedPhrase;
use crate::relation::Relation;
use crate::training_set::{BagLabel, LabelledBag, Member, TrainingSet};

/// The labels and phrases of one relation.
pub struct Evidence<'a> {
    /// What it learns from.
    pub training: &'a TrainingSet,
    /// How many pairs are labelled with it.
    pub labels: usize,
    /// Those that have a sentence.
    pub positives: Vec<&'a LabelledBag>,
}

impl<'a> Evidence<'a> {
    /// Picks out the lessons of `training`.
    pub fn of(training: &'a TrainingSet) -> Self {
        let labelled = training.bags.iter().filter(|bag| bag.label == BagLabel::Holds);
        Self {
            training,
            labels: labelled.clone().count(),
            positives: labelled.filter(|bag| !bag.members.is_empty()).collect(),
        }
    }

    /// The phrases that state the relation.
    pub fn stating(&self) -> impl Iterator<Item = &'a ParsedPhrase> + Clone {
        self.training.phrases.iter().filter(|phrase| !phrase.is_counter)
    }

    /// What the `lessons` alone tell of their relation.
    pub fn describe(&self, lessons: &Lessons) -> Relation {
        Relation {
            name: lessons.name.clone(),
            types: [0, 1].map(|role| lessons.types[role].or_else(|| self.usual_type(role))),
            labels: self.labels,
            labels_with_sentences: self.positives.len(),
            phrases: self.training.phrases.len(),
            ..Relation::default()
        }
    }

    /// How many labelled pairs and phrases there are to learn from.
    pub fn count(&self) -> usize {
        self.positives.len() + self.stating().count()
    }

    fn context(&self, member: &Member) -> &'a Context {
        &self.training.sentences[member.sentence].context
    }

    /// The [topics](Context::topics) of its labelled sentences and its phrases.
    pub fn topics(&self) -> FxHashSet<u64> {
        let members = self.positives.iter().flat_map(|bag| &bag.members);
        let labelled = members.map(|member| self.context(member));
        let contexts = labelled.chain(self.stating().map(|phrase| &phrase.context));
        contexts.flat_map(Context::topics).collect()
    }

    /// Whether over a third of the lessons are labelled in both orders, or worded as a symmetric
    /// relation is.
    pub fn seems_symmetric(&self) -> bool {
        let pairs: FxHashSet<_> = self.positives.iter().map(|bag| bag.pair).collect();
        let labels = self.positives.iter().filter(|bag| {
            let signs = bag.members.iter().filter(|member| reads_both_ways(self.context(member)));
            pairs.contains(&bag.pair.reverse()) || 3 * signs.count() > bag.members.len()
        });
        let phrases = self.stating().filter(|phrase| reads_both_ways(&phrase.context));
        3 * (labels.count() + phrases.count()) > self.count()
    }

    /// The stance that states the relation, if most lessons read as ending or denying another.
    /// "X sold Y" ends ownership, but it is the very wording of `seller`.
    pub fn own_stance(&self) -> Option<Stance> {
        let is_usual = |stance: &Stance| {
            let has_it = |context: &Context| context.reading.stage.stance() == *stance;
            // A pair that bought and later sold is still an example of buying.
            let labels = self
                .positives
                .iter()
                .filter(|bag| bag.members.iter().all(|member| has_it(self.context(member))));
            let phrases = self.stating().filter(|phrase| has_it(&phrase.context));
            2 * (labels.count() + phrases.count()) > self.count()
        };
        [Stance::Ended, Stance::Denied].into_iter().find(is_usual)
    }

    /// The type that over two thirds of the lessons give the first name (0) or the second (1).
    fn usual_type(&self, role: usize) -> Option<NameType> {
        let labelled = self.positives.iter().filter_map(|bag| {
            let member = bag.members.first()?;
            self.context(member).arguments[role ^ member.direction].name_type
        });
        let phrased = self
            .stating()
            .filter_map(|phrase| phrase.context.arguments[role ^ phrase.direction()].name_type);
        let types: Vec<_> = labelled.chain(phrased).collect();
        let count = |usual: &NameType| types.iter().filter(|found| *found == usual).count();
        NameType::ALL.into_iter().find(|usual| 3 * count(usual) > 2 * types.len())
    }
}

/// Whether it is "X and Y", or reads as a symmetric starter.
fn reads_both_ways(context: &Context) -> bool {
    let mut scores = context.reading.orders[0].starters.iter();
    matches!(context.between(), [word] if word.is("and"))
        || scores.any(|score| {
            score.log_odds() > 0.0 && STARTERS[usize::from(score.starter)].is_symmetric
        })
}
