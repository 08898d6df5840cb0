//! Tells apart the posts that one relation covers, by the role that a sentence gives.

use relflow_reading::Nature;

/// A post that has its own holder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Office {
    /// The sentence does not say, or the relation has only one.
    #[default]
    Unknown,
    /// The head of a state.
    State,
    /// The head of a government under a head of state.
    Government,
    /// One who stands above both.
    Supreme,
    /// A post that several hold together.
    Shared,
}

impl Office {
    /// Every office. Its place here is its value `as usize`.
    pub const ALL: [Self; 5] =
        [Self::Unknown, Self::State, Self::Government, Self::Supreme, Self::Shared];

    /// That of `role`, in a relation of this `nature`.
    pub fn of(role: &str, nature: Nature) -> Self {
        let role = role.to_lowercase();
        let words = || role.split([' ', '-']);
        let mut in_pairs = words().zip(words().skip(1));
        if in_pairs.any(|(word, next)| matches!(word, "co" | "joint") && next != "founder") {
            return Self::Shared;
        }
        // Of two posts, the last stands beside the name.
        let office = words().rev().filter(|_| nature == Nature::Rule).find_map(|word| match word {
            "minister" | "premier" | "pm" | "chancellor" | "taoiseach" => Some(Self::Government),
            "president" | "king" | "queen" | "emperor" | "emir" | "sultan" => Some(Self::State),
            "supreme" => Some(Self::Supreme),
            _ => None,
        });
        office.unwrap_or_default()
    }
}
