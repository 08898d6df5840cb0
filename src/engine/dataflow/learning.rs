//! Lessons → learned relations. The leader deals the relations out among the workers.

use relflow_facts::LearnedRelation;
use relflow_reader::Learner;
use timely::dataflow::operators::vec::Map;

use super::input::Control;
use super::report::Report;
use super::tick::{Reports, Stream};

/// Reports each relation that its worker is told to learn.
pub fn relations(controls: Stream<'_, Control>) -> Reports<'_> {
    let mut learner = None;
    controls.flat_map(move |control| match control {
        Control::Learn(sample, lessons) => {
            if let Some(sample) = sample {
                learner = Some(Learner::new(sample));
            }
            let learner = learner.as_mut()?;
            let learned = lessons.iter().map(|lessons| LearnedRelation::new(learner, lessons));
            Some(Report { learned: learned.collect(), ..Report::default() })
        }
        // All relations are learned by then.
        Control::Propose(_) => {
            learner = None;
            None
        }
        _ => None,
    })
}
