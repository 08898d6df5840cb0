//! What a user has taught. The order of examples and of phrases does not matter.

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;

use crate::corpus::Candidate;

/// All lessons. Relations are referred to by their place in `relations`.
#[derive(Clone, Debug, Default)]
pub struct Training {
    /// The relations to learn.
    pub relations: Vec<RelationSpec>,
    /// Labelled pairs. A pair with several relations is listed once for each.
    pub examples: Vec<Example>,
    /// Rejected facts: pairs that do not have the relation given, in the order given.
    pub counterexamples: Vec<Example>,
    /// Phrases and their relations. One that [`check_phrase`](crate::check_phrase) refuses is left out.
    pub phrases: Vec<(String, usize)>,
}

/// What the user has set for a relation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RelationSpec {
    /// Its name.
    pub name: String,
    /// Whether it holds both ways. `None` leaves that to the labels and phrases.
    pub symmetric: Option<bool>,
    /// The type that each name must have. A name of unknown type always passes.
    pub types: [Option<NameType>; 2],
}

/// A labelled pair.
#[derive(Clone, Debug)]
pub struct Example {
    /// The names, in the order in which the relation holds.
    pub names: [NameId; 2],
    /// Its relation, or `None` if it has none of them.
    pub relation: Option<usize>,
    /// Its sentences in the label's period, in either order of the names.
    pub sentences: Vec<Candidate>,
}
