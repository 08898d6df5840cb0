//! Which changes of facts a destination is given. The store's log of alerts has all that reach the floors.

use super::alert::Alert;
use crate::store::AlertFloors;
use crate::view::Snapshot;

/// Asks for changes of facts. An empty list admits everything.
#[derive(Clone, Debug, Default)]
pub struct FactRule {
    /// Only those of these relations. Background is told only of a relation that is named here.
    pub relations: Vec<String>,
    /// Only those with one of these names.
    pub names: Vec<String>,
    /// Only those with a watched name of one of these groups.
    pub groups: Vec<String>,
    /// What it takes for one to be logged at all; as in the last run, if nothing is said.
    pub floors: Option<AlertFloors>,
}

impl FactRule {
    /// Whether one who has asked for facts by `rule`, or not at all, is given `alert`.
    pub fn admits(rule: Option<&Self>, alert: &Alert, snapshot: &Snapshot) -> bool {
        let Alert::Fact(change) = alert else { return true };
        let Some(Self { relations, names, groups, .. }) = rule else { return false };
        let ends = [&change.fact.a, &change.fact.b].map(|name| snapshot.name(name));
        let has_name = |name: &String| ends.contains(&snapshot.name(name));
        let has_group = |group: &String| {
            ends.iter()
                .filter_map(|&end| snapshot.matcher.entity(end))
                .any(|entity| entity.is_in(group))
        };
        ((relations.is_empty() && !change.background) || relations.contains(&change.fact.relation))
            && (names.is_empty() || names.iter().any(has_name))
            && (groups.is_empty() || groups.iter().any(has_group))
    }
}
