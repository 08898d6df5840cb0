//! The names at the two ends of a link.

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{NameId, TextId};
use serde::{Deserialize, Serialize};

/// The two names of a link, and one way to spell each.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Ends {
    /// The names.
    pub names: [NameId; 2],
    /// Their spellings.
    pub spellings: [TextId; 2],
}
