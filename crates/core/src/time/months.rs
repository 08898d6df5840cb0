//! The names of the months in the languages of Europe and some others, from the GNU locales.
//!
//! Invariant: a word is a month only if it is one name, or the start of names, of one month alone.

use std::sync::LazyLock;

/// An abbreviation has at least this many letters.
const SHORTEST: usize = 3;

/// Each locale's names in a date, on their own, and abbreviated.
macro_rules! names_in {
    ($($locale:ident)*) => {[$({
        use pure_rust_locales::$locale::LC_TIME::{ABMON, ALT_MON, MON};
        [MON, ALT_MON.unwrap_or_default(), ABMON]
    }),*]};
}

/// Every name in lower case, with its month. English comes first.
static NAMES: LazyLock<Vec<(String, i8)>> = LazyLock::new(|| {
    let locales = names_in!(
        en_US bg_BG ca_ES cs_CZ da_DK de_AT de_DE el_GR es_ES et_EE fi_FI fr_FR hr_HR hu_HU id_ID
        is_IS it_IT lt_LT lv_LV nb_NO nl_NL pl_PL pt_PT ro_RO ru_RU sk_SK sl_SI sv_SE tr_TR uk_UA
    );
    let months = locales.into_iter().flatten().flat_map(|names| names.iter().zip(1..));
    // Catalan has "de" before a month in a date.
    let last_word =
        |name: &str| name.trim_matches(['.', ' ']).rsplit([' ', '’']).next().map(str::to_lowercase);
    let others = [("mrz".to_owned(), 3), ("setiembre".to_owned(), 9)];
    months.filter_map(|(name, month)| Some((last_word(name)?, month))).chain(others).collect()
});

/// The month that `word`, in lower case, names.
pub fn month(word: &str) -> Option<i8> {
    // In a Finnish date the name takes an ending.
    let word = word.strip_suffix("ta").filter(|stem| stem.ends_with("kuu")).unwrap_or(word);
    if word.chars().count() < SHORTEST {
        return None;
    }
    let only = |names: &[(String, i8)], fits: &dyn Fn(&str) -> bool| {
        let mut months = names.iter().filter(|(name, _)| fits(name)).map(|&(_, month)| month);
        let first = months.next()?;
        Some(months.all(|month| month == first).then_some(first))
    };
    let is_start = |name: &str| name.starts_with(word);
    let in_english = only(&NAMES[..12], &is_start);
    in_english.or_else(|| only(&NAMES, &|name| name == word)).or_else(|| only(&NAMES, &is_start))?
}
