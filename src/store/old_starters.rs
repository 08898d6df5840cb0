//! The migration to format 5 of starter relations, which earlier formats stored as their phrases.

use relflow_core::id::hash;

use super::log::Store;
use crate::error::Result;
use crate::records::{LabelSet, StarterUse};

/// On each line a starter, and the upper halves of the hashes of its phrases.
const PHRASES: &str = include_str!("old_starters.txt");

impl Store {
    /// Gives each relation the starters of which it has most phrases, in place of those. A user may
    /// have renamed it, and removed or added phrases.
    pub(super) fn switch_starters_on(&self) -> Result<()> {
        let Some(mut lessons) = self.find::<LabelSet>()? else { return Ok(()) };
        let relations: Vec<_> = lessons.taught().into_iter().map(String::from).collect();
        let given = lessons.phrases.clone();
        for (starter, hashes) in PHRASES.lines().filter_map(|line| line.split_once(' ')) {
            let hashes: Vec<_> = hashes.split(' ').collect();
            let is_built_in =
                |text: &str| hashes.contains(&&*format!("{:08x}", hash(text.as_bytes()) >> 32));
            for relation in &relations {
                let of_starter = given
                    .iter()
                    .filter(|one| one.relation == *relation && is_built_in(&one.phrase));
                let of_starter: Vec<_> = of_starter.collect();
                if 2 * of_starter.len() > hashes.len() {
                    lessons.phrases.retain(|phrase| !of_starter.contains(&phrase));
                    lessons
                        .starters
                        .push(StarterUse { relation: relation.clone(), starter: starter.into() });
                }
            }
        }
        lessons.starters.sort();
        self.put(&lessons)
    }
}
