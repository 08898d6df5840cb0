//! What the operators of one worker share. Workers share nothing with each other.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use differential_dataflow::VecCollection;
use relflow_core::id::{PairId, TextId};
use relflow_core::settings::Counting;
use relflow_core::table::{Table, Texts};
use relflow_facts::FactModel;
use relflow_text::Matcher;

use super::report::Outputs;
use crate::view::Wording;

/// The dataflow's timestamp.
pub type Tick = u32;

/// A differential collection over ticks.
pub type Collection<'s, D> = VecCollection<'s, Tick, D, i32>;

/// What a tick is for. In each phase more of the operators' results are news.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Loading tables whose consequences are all known.
    Restoring,
    /// Loading evidence without its counts.
    Recounting,
    /// Anything else.
    #[default]
    Running,
}

/// The current sightings of one worker's links.
#[derive(Default)]
pub struct Sighted {
    pub wordings: Table<PairId, Wording>,
    /// The view's texts at the last checkpoint, which take no memory of their own.
    pub saved_texts: Texts<TextId>,
    /// The texts that have come or gone since.
    pub texts: Texts<TextId>,
}

/// One worker's state outside its operators.
#[derive(Default)]
pub struct Local {
    pub counting: Counting,
    /// What is watched.
    pub matcher: RefCell<Matcher>,
    /// What was watched before that.
    pub previous_matcher: RefCell<Matcher>,
    /// What reads claims.
    pub facts: RefCell<Arc<FactModel>>,
    pub sighted: RefCell<Sighted>,
    /// What this tick has produced so far.
    pub outputs: RefCell<Outputs>,
    pub phase: Cell<Phase>,
    /// How many records the operators have handled in this tick.
    pub work: Cell<u64>,
}

impl Local {
    pub fn count_work(&self, steps: usize) {
        self.work.set(self.work.get() + steps as u64);
    }
}
