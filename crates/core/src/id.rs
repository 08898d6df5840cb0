//! Identifiers: 64-bit hashes of content, equal in every worker, process and release.
//!
//! Two things with one hash are treated as one thing. `docs/store.md` gives the odds.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Hashes bytes with XXH3, whose output is fixed by its specification.
pub fn hash(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// Extends the hash of a sequence by one element. Order matters.
#[inline]
pub fn chain(sequence: u64, element: u64) -> u64 {
    let wide = u128::from(sequence.rotate_left(23) ^ element ^ 0x2d35_8dcc_aa6c_78a5)
        * 0x9e37_79b9_7f4a_7c15;
    (wide as u64) ^ (wide >> 64) as u64
}

/// Hashes a value's serialised form, to notice when it changes.
pub fn fingerprint(value: &impl Serialize) -> u64 {
    hash(&postcard::to_stdvec(value).unwrap_or_default())
}

/// An identifier whose values spread evenly over the 64-bit range.
pub trait Id: Pod + Ord + Send + Sync + std::hash::Hash {
    /// The hash itself.
    fn bits(self) -> u64;

    /// Which of `parts` equal, ascending ranges holds this identifier.
    fn part(self, parts: usize) -> usize {
        ((u128::from(self.bits()) * parts as u128) >> 64) as usize
    }
}

macro_rules! identifiers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Pod, Zeroable, Serialize, Deserialize)]
        #[repr(transparent)]
        pub struct $name(pub u64);

        impl Id for $name {
            #[inline]
            fn bits(self) -> u64 {
                self.0
            }
        }
    )*};
}

identifiers! {
    /// A named thing, whatever the letter case of its name.
    NameId;
    /// An ordered pair of names. A pair and its reverse differ in the lowest bit only.
    PairId;
    /// A pattern, another feature, or a cluster of patterns. The lowest bits hold the family.
    FeatureId;
    /// A piece of text: a snippet, or one spelling of a name.
    TextId;
    /// A word of a document, whatever its case and accents.
    WordId;
    /// A document, across its versions.
    DocumentId;
    /// A relation between an ordered pair. Users see its highest 48 bits, and the others are zero.
    FactId;
    /// A calendar day. It is no hash: later days have higher values.
    DayId;
}

impl PairId {
    /// The pair `a : b`.
    pub fn new(a: NameId, b: NameId) -> Self {
        Self(chain(chain(0, a.min(b).0), a.max(b).0) & !1 | u64::from(a > b))
    }

    /// The same names the other way round.
    pub fn reverse(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// The one of the two orders under which evidence for both is filed.
    pub fn link(self) -> Self {
        Self(self.0 & !1)
    }

    /// Whether this pair is the reverse of its [`link`](Self::link).
    pub fn is_reversed(self) -> bool {
        self.0 & 1 == 1
    }
}

impl FeatureId {
    /// How many feature families an identifier can tell apart.
    pub const FAMILIES: usize = 8;

    /// A feature of the given family.
    #[inline]
    pub fn new(hash: u64, family: usize) -> Self {
        Self(hash & !(Self::FAMILIES as u64 - 1) | family as u64)
    }

    /// The family's place in the list of families.
    #[inline]
    pub fn family(self) -> usize {
        self.0 as usize % Self::FAMILIES
    }

    /// Whether this is a lexical pattern, or a cluster of them.
    #[inline]
    pub fn is_pattern(self) -> bool {
        self.family() == 0
    }
}

impl TextId {
    /// The identifier of `text`.
    pub fn of(text: &str) -> Self {
        Self(hash(text.as_bytes()))
    }
}

impl DocumentId {
    /// The identifier of the document that its owner calls `id`.
    pub fn of(id: &str) -> Self {
        Self(hash(id.as_bytes()))
    }
}

impl FactId {
    const UNSHOWN_BITS: u32 = 16;

    /// That of `pair` and the relation whose name has this hash.
    pub fn new(relation: u64, pair: PairId) -> Self {
        Self::shown_as(chain(relation, pair.0) >> Self::UNSHOWN_BITS)
    }

    /// The one that users see as `number`.
    pub fn shown_as(number: u64) -> Self {
        Self(number << Self::UNSHOWN_BITS)
    }

    /// The number that users see.
    pub fn shown(self) -> u64 {
        self.0 >> Self::UNSHOWN_BITS
    }
}

impl DayId {
    /// The day with this number, counted from 1970-01-01.
    pub fn new(number: i64) -> Self {
        Self(number as u64 ^ 1 << 63)
    }

    /// How many days after 1970-01-01 it is.
    pub fn number(self) -> i64 {
        (self.0 ^ 1 << 63) as i64
    }
}
