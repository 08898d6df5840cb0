//! Finds the names of one sentence. The result depends on that sentence alone.

use relflow_core::name_type::Span;

use crate::chain::{self, Chain};
use crate::features;
use crate::model::{BUILT_IN, TaggerModel};
use crate::reading::{MARGIN, Reading};

/// The built-in name finder. It holds scratch memory only, so keep one for each thread.
#[derive(Default)]
pub struct Finder {
    reading: Reading,
    chain: Chain,
}

impl Finder {
    /// The names in `sentence`: in order, not overlapping and on character boundaries.
    ///
    /// The time is linear in the length. Text beyond the 4 GiB that a span can reach is not read.
    pub fn find(&mut self, sentence: &str) -> Vec<Span> {
        self.find_with(&BUILT_IN, sentence)
    }

    pub(crate) fn find_with(&mut self, model: &TaggerModel, sentence: &str) -> Vec<Span> {
        let sentence = &sentence[..sentence.floor_char_boundary(u32::MAX as usize)];
        self.reading.read(sentence, &model.lexicon);

        let reading = &self.reading;
        let scores = reading
            .places()
            .map(|at| reading.is_candidate(at).then(|| model.scores(&features::rows(reading, at))));
        let tags = self.chain.best(scores);

        let words = &reading.words[MARGIN..];
        let spans = chain::names(tags).map(|(range, name_type)| Span {
            start: words[range.start].token.start,
            end: words[range.end - 1].token.end,
            name_type,
        });
        spans.collect()
    }
}
