//! Pronouns, descriptions and titles are mentions where their name is clear, and only there.

use relflow_text::{Class, Matcher};

use crate::common::{Marked, at, discovering};

/// Each resolved pronoun, as `pronoun=name`.
fn resolved(marked: &str) -> String {
    let text = Marked::new(marked);
    let mut found = Vec::new();
    for mention in text.read(&Matcher::new(discovering(&[]))).mentions {
        if mention.form.is_anaphor() {
            found.push(format!("{}={}", at(&text.body, mention.span), mention.name.spelling));
        }
    }
    found.join(", ")
}

#[test]
fn a_biography_keeps_its_subject() {
    let text = "{p Ilka Rask} (born 1950) is a judge. She married {p John Dahl} in 1975. \
                The years passed. Her father was a baker. In 1990 she left.";
    assert_eq!(resolved(text), "She=Ilka Rask, Her=Ilka Rask, she=Ilka Rask");
}

#[test]
fn a_clear_pronoun_is_resolved() {
    let cases = [
        ("{p Ivo Rask} said that he would go.", "he=Ivo Rask"),
        ("Police arrested {p Ivo Rask} today. He denies it all.", "He=Ivo Rask"),
        ("{p Anna Dahl} married {p John Rask} and moved to his farm.", "his=John Rask"),
        ("{o Orm} said on Monday that it would sell.", "it=Orm"),
        ("{o Orm} sold its mills.", "its=Orm"),
        ("{o Orm Inc} posted a loss on Monday. The company said little.", "The company=Orm"),
        ("{o Orm Bank} posted a loss on Monday. The lender will cut jobs.", "The lender=Orm Bank"),
        ("{o Orm Inc} posted a loss. Chief Executive {p Ivo Rask} said little.", "Executive=Orm"),
    ];
    for (text, expected) in cases {
        assert_eq!(resolved(text), expected, "{text}");
    }
}

#[test]
fn an_unclear_pronoun_is_no_mention() {
    let texts = [
        "{p John Rask} arrived. She left.",
        "A spokesman for {p Ivo Rask} arrived. He left.",
        "{p Ivo Rask} met him.",
        "{p Ivo Rask} said: \"We know he lied.\"",
        "{o Orm} said it was unclear who won.",
        "{o Orm} bought a mill and its land.",
        "{o Orm} bought the company.",
        "{o Orm} sued {o Vask}. A court closed the company.",
    ];
    for text in texts {
        assert_eq!(resolved(text), "", "{text}");
    }
}

#[test]
fn a_snippet_tells_that_a_name_was_a_pronoun() {
    let text = Marked::new("{p Ivo Rask} is a baker. He lives in {l Vaskby}.");
    let scan = text.read(&Matcher::new(discovering(&[])));
    let masked =
        scan.pairs[0].snippet.terms().filter(|term| matches!(term.class, Class::X | Class::Y));
    let told: Vec<_> =
        masked.map(|term| (term.name_type.unwrap().as_str(), term.is_pronoun)).collect();
    assert_eq!(told, [("person", true), ("place", false)]);
}
