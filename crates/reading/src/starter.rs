//! The relations that the network knows.

use relflow_core::name_type::NameType;

/// One of the two names of a fact `a : b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The first name, X.
    A,
    /// The second name, Y.
    B,
}

/// A relation that needs no lesson.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Starter {
    /// The set that it is in: `business`, `people` or `world`.
    pub set: &'static str,
    /// The relation's name.
    pub relation: &'static str,
    /// The types that its names must have. A side is open where the finder often gives a wrong
    /// type, which the network has learned to weigh.
    pub types: [Option<NameType>; 2],
    /// One way to say it, which shows users its meaning and its direction.
    pub example: &'static str,
    /// Whether it holds both ways.
    pub is_symmetric: bool,
    /// The side of which there is one at a time for each name on the other side: `A` for "X is the
    /// chief executive of Y".
    pub one_at_a_time: Option<Side>,
}

const ANY: Option<NameType> = None;
const PERSON: Option<NameType> = Some(NameType::Person);
const PLACE: Option<NameType> = Some(NameType::Place);

/// Every starter, in the order of the network's outputs.
pub const STARTERS: [Starter; 31] = [
    starter("business", "acquirer", [ANY, ANY], "X agreed to buy Y"),
    starter("business", "merged_with", [ANY, ANY], "X merges with Y").symmetric(),
    starter("business", "rival", [ANY, ANY], "X competes with Y").symmetric(),
    starter("business", "partner", [ANY, ANY], "X teams up with Y").symmetric(),
    starter("business", "investor", [ANY, ANY], "X takes a stake in Y"),
    starter("business", "subsidiary", [ANY, ANY], "X is a unit of Y"),
    starter("business", "chief_executive", [PERSON, ANY], "X is the chief executive of Y")
        .one_at_a_time(Side::A),
    starter("business", "founder", [PERSON, ANY], "X founded Y"),
    starter("business", "supplier", [ANY, ANY], "X supplies Y"),
    starter("business", "sued", [ANY, ANY], "X sues Y"),
    starter("business", "based_in", [ANY, PLACE], "X is based in Y"),
    starter("people", "spouse", [PERSON, PERSON], "X is married to Y").symmetric(),
    starter("people", "sibling", [PERSON, PERSON], "X is a sister of Y").symmetric(),
    starter("people", "parent", [PERSON, PERSON], "X is the father of Y"),
    starter("people", "born_in", [PERSON, PLACE], "X was born in Y"),
    starter("people", "died_in", [PERSON, PLACE], "X died in Y"),
    starter("people", "lives_in", [PERSON, PLACE], "X lives in Y"),
    starter("people", "works_for", [PERSON, ANY], "X works for Y"),
    starter("people", "educated_at", [PERSON, ANY], "X studied at Y"),
    starter("people", "member_of", [PERSON, ANY], "X is a member of Y"),
    starter("people", "creator", [PERSON, ANY], "X wrote Y"),
    starter("people", "killed", [PERSON, PERSON], "X killed Y"),
    starter("world", "leader_of", [PERSON, PLACE], "X is the president of Y"),
    starter("world", "ally", [ANY, ANY], "X is an ally of Y").symmetric(),
    starter("world", "attacked", [ANY, ANY], "X attacked Y"),
    starter("world", "sanctioned", [ANY, ANY], "X put sanctions on Y"),
    starter("world", "accused", [ANY, ANY], "X accused Y"),
    starter("world", "met", [ANY, ANY], "X met Y").symmetric(),
    starter("world", "visited", [PERSON, PLACE], "X visited Y"),
    starter("world", "located_in", [ANY, PLACE], "X is a town in Y"),
    starter("world", "borders", [PLACE, PLACE], "X borders on Y").symmetric(),
];

/// The kinds of deal, of which one sentence states at most one between two names.
pub(crate) const RIVAL_RELATIONS: [&str; 3] = ["acquirer", "merged_with", "investor"];

const fn starter(
    set: &'static str,
    relation: &'static str,
    types: [Option<NameType>; 2],
    example: &'static str,
) -> Starter {
    Starter { set, relation, types, example, is_symmetric: false, one_at_a_time: None }
}

impl Starter {
    const fn symmetric(self) -> Self {
        Self { is_symmetric: true, ..self }
    }

    const fn one_at_a_time(self, side: Side) -> Self {
        Self { one_at_a_time: Some(side), ..self }
    }

    /// The place of the starter called `relation` among [all](STARTERS).
    pub fn place(relation: &str) -> Option<u8> {
        STARTERS.iter().position(|starter| starter.relation == relation).map(|place| place as u8)
    }
}
