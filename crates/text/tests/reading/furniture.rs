//! What stands around an article's text gives no names.

use relflow_text::Matcher;

use crate::common::{Marked, discovering};

fn names(marked: &str) -> Vec<String> {
    let scan = Marked::new(marked).read(&Matcher::new(discovering(&[])));
    scan.mentions.iter().map(|mention| mention.name.spelling.to_string()).collect()
}

#[test]
fn datelines_bylines_credits_and_links_name_nothing() {
    let text = "{o Orm} buys {o Vask}

By {p Ida Rask} and {p Tove Dahl}

{l OSLO}, May 3 ({o Tidewire}) - {o Orm} bought {o Vask} on Monday.

Photo: {p Ivo Brim}/{o Kelda Images}

Read more: {o Tellwick} to buy {o Vask}

(Reporting by {p Ida Rask}; Editing by {p Peter Lund})";
    assert_eq!(names(text), ["Orm", "Vask", "Orm", "Vask"]);
}

#[test]
fn prose_that_looks_a_little_like_furniture_is_read() {
    let text = "{o Orm} fell.\n\nBy Friday, {o Vask} had hired {p Ida Rask} as its editor.";
    assert_eq!(names(text)[..3], ["Orm", "Vask", "Ida Rask"]);
}

#[test]
fn a_ticker_identifies_its_name_with_or_without_brackets() {
    for text in [
        "{o Ormley Inc} (NYSE: ORLY) rose.",
        "{o Ormley Inc. ORLY} rose.",
        "{o Ormley} ({o ORLY}) rose.",
    ] {
        let scan = Marked::new(text).read(&Matcher::new(discovering(&[])));
        let found: Vec<_> =
            scan.mentions.iter().map(|x| (&*x.name.spelling, x.ticker.as_deref())).collect();
        assert_eq!(found[0], ("Ormley", Some("ORLY")), "{text}");
        assert!(found.iter().all(|(name, _)| *name == "Ormley"), "{text}");
    }
}

#[test]
fn a_zero_width_character_does_not_hide_a_name() {
    let matcher = Matcher::new(discovering(&["Ormley"]));
    for hidden in ['\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}'] {
        let scan = Marked::new(&format!("Shares of Orm{hidden}ley rose.")).read(&matcher);
        assert_eq!(scan.mentions.len(), 1, "{hidden:?}");
    }
}
