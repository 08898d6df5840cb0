//! Reads "A and B bought C and D, respectively" as "A bought C" and "B bought D".
//!
//! Pairing two lists off by their order is counting, which a small network does not learn.

use std::ops::Range;

/// The lists of a sentence that "respectively" pairs off, each as the places of its mentions.
pub(crate) struct ParallelLists {
    lists: Vec<Vec<usize>>,
    /// The place of that word's first piece, and after its last.
    word: Range<usize>,
}

impl ParallelLists {
    /// Those of a sentence with these `positions`, each as its words and whether it is a mention, if
    /// it has two or more of one length.
    pub fn of(positions: &[(&str, bool)]) -> Option<Self> {
        let written = |place: usize| positions[place].0;
        let is_word = |place: &usize| written(*place).eq_ignore_ascii_case("respectively");
        let first = (0..positions.len()).find(is_word)?;
        let word = first..first + (first..positions.len()).take_while(is_word).count();
        let mentions: Vec<_> = (0..positions.len()).filter(|&at| positions[at].1).collect();
        let are_listed = |&one: &usize, &next: &usize| {
            next > one + 1 && (one + 1..next).all(|at| matches!(written(at), "," | "and" | "the"))
        };
        let is_whole = |list: &&[usize]| match list {
            [.., one, last] => (one + 1..*last).any(|at| written(at) == "and"),
            _ => false,
        };
        let lists: Vec<_> =
            mentions.chunk_by(are_listed).filter(is_whole).map(<[_]>::to_vec).collect();
        let are_parallel = lists.len() > 1 && lists.iter().all(|list| list.len() == lists[0].len());
        are_parallel.then_some(Self { lists, word })
    }

    /// For each item in turn, the places that are read with it.
    pub fn readings(&self, length: usize) -> impl Iterator<Item = Vec<usize>> {
        (0..self.lists[0].len()).map(move |item| {
            let is_left_out = |place: &usize| {
                let is_other = |list: &Vec<usize>| {
                    (list[0]..=list[list.len() - 1]).contains(place) && list[item] != *place
                };
                self.word.contains(place) || self.lists.iter().any(is_other)
            };
            (0..length).filter(|place| !is_left_out(place)).collect()
        })
    }
}
