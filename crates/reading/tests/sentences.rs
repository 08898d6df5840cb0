//! The built-in network on model-written sentences that it has not learned from.

use relflow_reading::{
    OrderReading, PairReading, STARTERS, SentenceReader, Stance, ValueKind, pair_bytes, windows,
};
use relflow_text::{MarkedSentence, Matcher, Scan, Scanner, Watchlist};

fn scan(text: &str) -> Scan {
    let mut watchlist = Watchlist::default();
    watchlist.discover = true;
    let mut finder = relflow_finder::Finder::default();
    Scanner::default()
        .read(&Matcher::new(watchlist), text, None, &mut |sentence| finder.find(sentence))
}

/// Each order of each pair in `text`: the first words of its names, and its reading.
fn orders(text: &str) -> Vec<([String; 2], OrderReading)> {
    let scan = scan(text);
    let reader = SentenceReader::default();
    let mut orders = Vec::new();
    for pair in &scan.pairs {
        let sentence =
            scan.sentences.iter().find(|sentence| sentence.id() == pair.sentence).unwrap();
        let reading = PairReading::of(pair_bytes(&reader.read(sentence), pair.slot));
        let [forward, backward] = reading.flipped_if(pair.snippet.flipped).orders;
        let [a, b] =
            pair.names.clone().map(|name| name.spelling.split(' ').next().unwrap().to_owned());
        orders.extend([([a.clone(), b.clone()], forward), ([b, a], backward)]);
    }
    orders
}

/// The facts that are likelier than not, each with its stance. They are sorted.
fn facts(text: &str) -> Vec<(String, Stance)> {
    let mut facts = Vec::new();
    for ([a, b], order) in orders(text) {
        for score in order.starters.iter().filter(|score| score.log_odds() > 0.0) {
            let starter = STARTERS[usize::from(score.starter)];
            if !starter.is_symmetric || a < b {
                facts.push((format!("{a} {} {b}", starter.relation), score.stage.stance()));
            }
        }
    }
    facts.sort();
    facts
}

fn stated(text: &str) -> Vec<String> {
    facts(text).into_iter().map(|(fact, _)| fact).collect()
}

fn order(text: &str, names: [&str; 2]) -> OrderReading {
    orders(text).into_iter().find(|(found, _)| *found == names).unwrap().1
}

#[test]
fn each_fact_goes_to_its_own_pair_and_a_bystander_gets_none() {
    let text =
        "Swedish toolmaker Grevnor AB has bought Astwick Inc, according to Pellow Securities.";
    assert_eq!(stated(text), ["Grevnor acquirer Astwick", "Grevnor based_in Sweden"]);
    assert_eq!(stated("Shares of Grevnor Corp and Astwick Inc fell on Monday."), [""; 0]);
}

#[test]
fn parallel_lists_are_paired_off_in_order() {
    let text = "Grevnor Corp and Pellow Ltd sued Astwick Inc and Dunmore Inc, respectively.";
    assert_eq!(stated(text), ["Grevnor sued Astwick", "Pellow sued Dunmore"]);
}

#[test]
fn a_takeover_is_no_investment_and_a_plant_is_no_takeover() {
    assert_eq!(
        stated("Grevnor Corp bought Astwick Inc for $1.65 billion."),
        ["Grevnor acquirer Astwick"]
    );
    assert_eq!(
        stated("Grevnor Corp bought a 9% stake in Astwick Inc."),
        ["Grevnor investor Astwick"]
    );
    assert_eq!(stated("Grevnor Corp bought a warehouse from Astwick Inc."), [""; 0]);
}

#[test]
fn the_stance_is_that_of_the_fact_and_not_of_a_word_near_it() {
    for (text, stance) in [
        ("Grevnor Corp bought scrap metal dealer Astwick Inc.", Stance::Asserted),
        ("Grevnor Corp bought oil exploration company Astwick Inc.", Stance::Asserted),
        ("Grevnor Corp is exploring a bid for Astwick Inc.", Stance::Planned),
        ("Grevnor Corp has agreed to take over Astwick Inc.", Stance::Planned),
        ("Grevnor Corp scrapped its bid for Astwick Inc.", Stance::Denied),
        ("Grevnor Corp did not buy Astwick Inc.", Stance::Denied),
    ] {
        assert_eq!(facts(text), [("Grevnor acquirer Astwick".to_owned(), stance)], "{text}");
    }
    let left = facts("Anna Rask has resigned as chief executive of Grevnor Corp.");
    assert_eq!(left[0], ("Anna chief_executive Grevnor".to_owned(), Stance::Ended));
}

#[test]
fn values_and_tone_go_to_their_pair() {
    let text =
        "Grevnor Corp bought Astwick Inc in 2014 for $310 million, and its shares rose to $41.";
    let deal = order(text, ["Grevnor", "Astwick"]);
    assert_eq!(deal.value(ValueKind::Amount), Some("$310 million"));
    assert_eq!(deal.value(ValueKind::When), Some("in 2014"));

    let text = "Kenya condemned Somalia over the raid.";
    assert!(order(text, ["Kenya", "Somalia"]).tone[0] > 50);
    assert!(order(text, ["Somalia", "Kenya"]).tone[0] < 50);
}

#[test]
fn a_reading_does_not_depend_on_what_was_read_before() {
    let sentences =
        scan("Grevnor Corp sued Astwick Inc. Anna Rask, who founded Astwick Inc, lives in Oslo.")
            .sentences;
    let reader = SentenceReader::default();
    let in_turn: Vec<_> = sentences.iter().map(|sentence| reader.read(sentence)).collect();
    let alone = |sentence: &MarkedSentence| SentenceReader::default().read(sentence);
    assert_eq!(in_turn, sentences.iter().map(alone).collect::<Vec<_>>());
    assert_eq!(in_turn.len(), 2);
}

#[test]
fn a_very_long_sentence_is_read_in_windows_around_its_pairs() {
    let filler = "and the rain went on ".repeat(40);
    let text = format!(
        "Then {filler}as Grevnor Corp sued Astwick Inc, {filler}as Pellow Corp bought Dunmarle Inc."
    );
    let windows = windows(&scan(&text).sentences[0]);
    assert_eq!(windows.iter().map(|window| window.pairs.len()).collect::<Vec<_>>(), [1, 1]);
    assert!(windows.iter().all(|window| window.positions.len() <= 128));
    assert_eq!(orders(&text).len(), 12);
}
