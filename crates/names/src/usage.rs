//! The rows of the tables of names.

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{NameId, TextId};
use relflow_core::name_type::NameType;
use relflow_text::{LegalFamily, LocalName, Mention};
use serde::{Deserialize, Serialize};

/// What the mentions of a name in one version of a document have in common.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Setting {
    pub year: i16,
    family: u8,
    is_current: u8,
}

impl Setting {
    pub fn new(year: i16, family: LegalFamily, is_current: bool) -> Self {
        Self { year, family: family as u8, is_current: is_current.into() }
    }

    pub fn family(self) -> LegalFamily {
        LegalFamily::ALL[usize::from(self.family)]
    }

    pub fn is_current(self) -> bool {
        self.is_current == 1
    }

    /// The name with this `id` in such a document.
    pub fn local_name(self, id: NameId) -> LocalName {
        LocalName { id, family: self.family(), year: self.year }
    }
}

/// One way in which documents name a thing.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Usage {
    /// What the document as a whole calls the thing.
    pub shown: TextId,
    /// What stands in the text.
    pub written: TextId,
    pub setting: Setting,
    name_type: u8,
    /// These are 1 or 0, as their namesakes in [`Mention`] are.
    pub is_indefinite: u8,
    pub has_common_words: u8,
    /// 1 unless it is an adjective or a capital that stands for its country.
    pub is_name: u8,
}

impl Usage {
    pub fn new([shown, written]: [TextId; 2], setting: Setting, mention: &Mention) -> Self {
        Self {
            shown,
            written,
            setting,
            name_type: mention.name_type as u8,
            is_indefinite: mention.is_indefinite.into(),
            has_common_words: mention.has_common_words.into(),
            is_name: (mention.form == relflow_text::Form::Name).into(),
        }
    }

    pub fn name_type(&self) -> NameType {
        NameType::ALL[usize::from(self.name_type)]
    }
}

/// A version that a correction of a name may change. It counts as current only if it also mentions
/// that name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Filing {
    /// As in the index of words, its place in the log has 32 bits.
    pub version: u32,
    pub setting: Setting,
}

/// Another name or a text that one version of a document ties to a name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Tie {
    pub id: u64,
    pub setting: Setting,
    padding: u32,
}

impl Tie {
    pub fn new(id: u64, setting: Setting) -> Self {
        Self { id, setting, padding: 0 }
    }
}
