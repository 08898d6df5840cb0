//! The relations that the network knows.

use relflow_core::name_type::NameType;
use serde::{Deserialize, Serialize};

/// One of the two names of a fact `a : b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The first name, X.
    A,
    /// The second name, Y.
    B,
}

/// How a relation lies in time, and bears on others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Nature {
    /// It holds from its beginning until something ends it.
    #[default]
    State,
    /// The first name holds a post at the second.
    Post,
    /// The first name heads the second, which may have both a head of state and one of government.
    Rule,
    /// The first name belongs to the second.
    Ownership,
    /// The first name comes to own the second, which ends rival bids and the old ownership.
    Takeover,
    /// The two become one.
    Merger,
    /// It happens on a day, and may do so again.
    Act,
}

impl Nature {
    /// Whether a sentence with a date tells of that date alone, and not of its own time too.
    pub fn is_event(self) -> bool {
        matches!(self, Self::Takeover | Self::Merger | Self::Act)
    }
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
    /// Which of its names are nearly always organisations.
    pub organisations: [bool; 2],
    /// One way to say it, which shows users its meaning and its direction.
    pub example: &'static str,
    /// How it lies in time.
    pub nature: Nature,
    /// Whether texts mostly mention it in passing, so that only a plan or an end of it is news.
    pub is_background: bool,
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
    starter("business", "acquirer", [ANY, ANY], "X agreed to buy Y")
        .being(Nature::Takeover)
        .of_organisations([false, true]),
    starter("business", "merged_with", [ANY, ANY], "X merges with Y")
        .being(Nature::Merger)
        .of_organisations([true, true])
        .symmetric(),
    starter("business", "rival", [ANY, ANY], "X competes with Y")
        .background()
        .of_organisations([true, true])
        .symmetric(),
    starter("business", "partner", [ANY, ANY], "X teams up with Y")
        .of_organisations([true, true])
        .symmetric(),
    starter("business", "investor", [ANY, ANY], "X takes a stake in Y")
        .of_organisations([false, true]),
    starter("business", "subsidiary", [ANY, ANY], "X is a unit of Y")
        .background()
        .being(Nature::Ownership),
    starter("business", "chief_executive", [PERSON, ANY], "X is the chief executive of Y")
        .background()
        .being(Nature::Post)
        .of_organisations([false, true])
        .one_at_a_time(Side::A),
    starter("business", "founder", [PERSON, ANY], "X founded Y")
        .background()
        .of_organisations([false, true]),
    starter("business", "supplier", [ANY, ANY], "X supplies Y").background(),
    starter("business", "sued", [ANY, ANY], "X sues Y"),
    starter("business", "based_in", [ANY, PLACE], "X is based in Y")
        .background()
        .of_organisations([true, false]),
    starter("people", "spouse", [PERSON, PERSON], "X is married to Y").background().symmetric(),
    starter("people", "sibling", [PERSON, PERSON], "X is a sister of Y").background().symmetric(),
    starter("people", "parent", [PERSON, PERSON], "X is the father of Y").background(),
    starter("people", "born_in", [PERSON, PLACE], "X was born in Y").background(),
    starter("people", "died_in", [PERSON, PLACE], "X died in Y"),
    starter("people", "lives_in", [PERSON, PLACE], "X lives in Y").background(),
    starter("people", "works_for", [PERSON, ANY], "X works for Y")
        .background()
        .of_organisations([false, true]),
    starter("people", "educated_at", [PERSON, ANY], "X studied at Y")
        .background()
        .of_organisations([false, true]),
    starter("people", "member_of", [PERSON, ANY], "X is a member of Y")
        .background()
        .of_organisations([false, true]),
    starter("people", "creator", [PERSON, ANY], "X wrote Y").background(),
    starter("people", "killed", [PERSON, PERSON], "X killed Y"),
    starter("world", "leader_of", [PERSON, PLACE], "X is the president of Y")
        .background()
        .being(Nature::Rule)
        .one_at_a_time(Side::A),
    starter("world", "ally", [ANY, ANY], "X is an ally of Y").background().symmetric(),
    starter("world", "attacked", [ANY, ANY], "X attacked Y").being(Nature::Act),
    starter("world", "sanctioned", [ANY, ANY], "X put sanctions on Y"),
    starter("world", "accused", [ANY, ANY], "X accused Y").being(Nature::Act),
    starter("world", "met", [ANY, ANY], "X met Y").being(Nature::Act).symmetric(),
    starter("world", "visited", [PERSON, PLACE], "X visited Y").being(Nature::Act),
    starter("world", "located_in", [ANY, PLACE], "X is a town in Y").background(),
    starter("world", "borders", [PLACE, PLACE], "X borders on Y").background().symmetric(),
];

/// The kinds of deal, of which one sentence states at most one between two names.
pub(crate) const RIVAL_RELATIONS: [&str; 3] = ["acquirer", "merged_with", "investor"];

const fn starter(
    set: &'static str,
    relation: &'static str,
    types: [Option<NameType>; 2],
    example: &'static str,
) -> Starter {
    Starter {
        set,
        relation,
        types,
        organisations: [false; 2],
        example,
        nature: Nature::State,
        is_background: false,
        is_symmetric: false,
        one_at_a_time: None,
    }
}

impl Starter {
    const fn symmetric(self) -> Self {
        Self { is_symmetric: true, ..self }
    }

    const fn background(self) -> Self {
        Self { is_background: true, ..self }
    }

    const fn one_at_a_time(self, side: Side) -> Self {
        Self { one_at_a_time: Some(side), ..self }
    }

    const fn being(self, nature: Nature) -> Self {
        Self { nature, ..self }
    }

    const fn of_organisations(self, organisations: [bool; 2]) -> Self {
        Self { organisations, ..self }
    }

    /// What one of its facts tells of the types of the two names, beyond what it requires.
    pub fn implied_types(&self) -> [Option<NameType>; 2] {
        self.organisations.map(|is_one| is_one.then_some(NameType::Organisation))
    }

    /// The place of the starter called `relation` among [all](STARTERS).
    pub fn place(relation: &str) -> Option<u8> {
        STARTERS.iter().position(|starter| starter.relation == relation).map(|place| place as u8)
    }
}
