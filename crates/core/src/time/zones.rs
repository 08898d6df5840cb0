//! The names of time zones.

use jiff::tz::{Offset, TimeZone};

/// Minutes ahead of UTC, and the names for that. A name with several meanings has its commonest:
/// BST is British, CST American and IST Indian.
const ZONES: &[(i32, &str)] = &[
    (-600, "HST"),
    (-540, "AKST"),
    (-480, "PST AKDT"),
    (-420, "MST PDT"),
    (-360, "CST MDT"),
    (-300, "EST CDT COT PET"),
    (-240, "EDT AST CLT"),
    (-210, "NST"),
    (-180, "ADT ART BRT CLST"),
    (-150, "NDT"),
    (-120, "BRST"),
    (0, "Z UT UTC GMT WET"),
    (60, "BST CET MET MEZ WEST WAT"),
    (120, "CEST MEST MESZ EET SAST CAT"),
    (180, "EEST MSK EAT IDT TRT"),
    (210, "IRST"),
    (240, "GST MSD"),
    (300, "PKT"),
    (330, "IST"),
    (345, "NPT"),
    (420, "ICT WIB"),
    (480, "HKT SGT MYT PHT AWST"),
    (540, "JST KST"),
    (570, "ACST"),
    (600, "AEST"),
    (630, "ACDT"),
    (660, "AEDT"),
    (720, "NZST"),
    (780, "NZDT"),
];

/// The names of zones that keep summer time, and leave open whether it is summer.
const REGIONS: [(&str, &str); 5] = [
    ("et", "America/New_York"),
    ("ct", "America/Chicago"),
    ("mt", "America/Denver"),
    ("pt", "America/Los_Angeles"),
    ("aet", "Australia/Sydney"),
];

/// The zone that `word`, in lower case, stands for: an [offset], `ET` or `Europe/Berlin`.
pub fn zone(word: &str) -> Option<TimeZone> {
    let region = REGIONS.iter().find(|(name, _)| *name == word).map(|&(_, region)| region);
    let region = region.or(word.contains('/').then_some(word));
    region
        .and_then(|region| TimeZone::get(region).ok())
        .or_else(|| offset(word).map(TimeZone::fixed))
}

/// The offset that `word` stands for: a name, `+0100`, `-05:00` or `GMT+8`.
fn offset(word: &str) -> Option<Offset> {
    let number = word.trim_start_matches(char::is_alphabetic);
    let name = &word[..word.len() - number.len()];
    let is_named = |names: &str| names.split(' ').any(|listed| listed.eq_ignore_ascii_case(name));
    let named = ZONES.iter().find(|(_, names)| is_named(names)).map(|&(minutes, _)| minutes);
    let minutes = match number.split_at_checked(1) {
        None => named,
        // Its plus sign has been lost.
        Some(("0", "000")) => Some(0),
        Some(_) if named.is_none() && !name.is_empty() => None,
        Some(("+", amount)) => minutes(amount),
        Some(("-", amount)) => minutes(amount).map(|minutes| -minutes),
        Some(_) => None,
    };
    Offset::from_seconds(60 * minutes?).ok()
}

/// The minutes in `8`, `0530` or `5:30`.
fn minutes(amount: &str) -> Option<i32> {
    let number = i32::from(amount.replace(':', "").parse::<u16>().ok()?);
    Some(if amount.len() <= 2 { 60 * number } else { 60 * (number / 100) + number % 100 })
}
