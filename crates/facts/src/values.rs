//! The price, the stake and the role of a fact, from those that its sentences give.

use relflow_reading::{OrderReading, ValueKind};

use crate::money::{Amount, read_stake};

/// A later value takes the place of an earlier one if it has this share of that one's support.
const LEAST_SUPPORT: f32 = 0.5;

/// What a fact's sentences say of it besides its status.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values {
    /// Its price or sum.
    pub amount: Option<Amount>,
    /// The share that is held, in percent.
    pub stake: Option<f64>,
    /// The person's post, as a sentence writes it.
    pub role: Option<String>,
}

impl Values {
    /// Those of a fact whose sentences have these readings and confidences, the oldest first.
    pub fn of(readings: &[(OrderReading, f32)]) -> Self {
        let said = |kind| {
            readings.iter().filter_map(move |(one, weight)| Some((one.value(kind)?, *weight)))
        };
        let amounts =
            said(ValueKind::Amount).filter_map(|(text, x)| Some((Amount::read(text)?, x)));
        let stakes = said(ValueKind::Stake).filter_map(|(text, x)| Some((read_stake(text)?, x)));
        let roles = said(ValueKind::Role).map(|(text, weight)| (text.to_owned(), weight));
        Self {
            amount: latest_supported(amounts, Amount::agrees_with),
            stake: latest_supported(stakes, |one, other| one == other),
            role: latest_supported(roles, |one, other| one.eq_ignore_ascii_case(other)),
        }
    }
}

/// Of the values with nearly the most support, the one that was `said` last. So a raised bid takes the
/// place of the first, and one sentence that has the sum of a loan does not.
fn latest_supported<T>(
    said: impl Iterator<Item = (T, f32)>,
    agree: fn(&T, &T) -> bool,
) -> Option<T> {
    let mut tallies = Vec::<(T, f32)>::new();
    for (value, weight) in said {
        let known = tallies.iter().rposition(|(known, _)| agree(known, &value));
        let (value, before) = known.map_or((value, 0.0), |place| tallies.remove(place));
        tallies.push((value, before + weight));
    }
    let most = tallies.iter().map(|(_, support)| *support).fold(0.0, f32::max);
    tallies
        .into_iter()
        .rfind(|(_, support)| *support >= LEAST_SUPPORT * most)
        .map(|(value, _)| value)
}

/// Whether `role` has the text `wanted`, in any case, or one of the two is the other's initials.
pub fn is_role(role: &str, wanted: &str) -> bool {
    let [role, wanted] = [role, wanted].map(|text| text.trim().to_lowercase());
    let initials =
        |text: &str| -> String { text.split(' ').filter_map(|word| word.chars().next()).collect() };
    let abbreviates = |short: &str, long: &str| short.len() > 1 && initials(long).contains(short);
    role.contains(&wanted)
        || abbreviates(&wanted, &role)
        || role.split(' ').any(|word| word.len() > 1 && word == initials(&wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raised_price_wins_and_a_stray_sum_does_not() {
        let price = |said: &[u32]| latest_supported(said.iter().map(|&sum| (sum, 0.9)), u32::eq);
        assert_eq!(price(&[20, 20, 20, 22, 22]), Some(22));
        assert_eq!(price(&[20, 20, 20, 5]), Some(20));
    }

    #[test]
    fn a_role_is_found_by_its_words_or_its_initials() {
        assert!(
            is_role("Chief Financial Officer", "financial")
                && is_role("Chief Financial Officer", "CFO")
        );
        assert!(is_role("interim CFO", "chief financial officer"));
        assert!(!is_role("Chief Executive Officer", "CFO"));
    }
}
