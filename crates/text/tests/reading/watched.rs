//! Watched names and given pairs, which need no finder.

use relflow_core::id::{DocumentId, PairId};
use relflow_core::name_type::NameType;
use relflow_text::{Entity, Matcher, Scan, Scanner, Sighting, Watchlist, name_id};

use crate::common::{at, links, snippets};

fn scan(watchlist: &Watchlist, text: &str, given: Option<(&str, &str)>) -> Scan {
    let given = given.map(|(a, b)| (a.to_owned(), b.to_owned()));
    let matcher = Matcher::new(watchlist.clone());
    Scanner::default().read(&matcher, text, given.as_ref(), &mut |_| panic!("no finder is needed"))
}

fn read(watchlist: &Watchlist, text: &str, given: Option<(&str, &str)>) -> Vec<String> {
    snippets(&scan(watchlist, text, given))
}

fn of_pairs(pairs: &[(&str, &str)]) -> Watchlist {
    let mut watchlist = Watchlist::default();
    watchlist.pairs = pairs.iter().map(|&(a, b)| (a.into(), b.into())).collect();
    watchlist
}

#[test]
fn a_given_pair_counts_in_its_order_and_takes_titles_and_suffixes() {
    let text = "Dr. Lee sold 3.5 x to Acme Co., Ltd. Really.";
    let found = read(&Watchlist::default(), text, Some(("acme", "Lee")));
    assert_eq!(found, ["acme:Lee Y sold D x to X really ."]);
}

#[test]
fn a_given_pair_is_found_without_its_accents_and_stays_two_names() {
    let none = Watchlist::default();
    let found = read(&none, "MERODE SUES VA\u{ad}SK", Some(("Mérode", "Vask")));
    assert_eq!(found, ["Mérode:Vask X sues Y"]);
    let found = read(&none, "Orm Inc sued Orm Corp", Some(("Orm Inc", "Orm Corp")));
    assert_eq!(found, ["Orm Inc:Orm Corp X sued Y"]);
    let link = scan(&none, "Orm Inc sued Orm Corp", Some(("Orm Inc", "Orm Corp"))).pairs[0].link();
    assert_eq!(Matcher::default().pair("Orm Inc", "Orm Corp").link(), link);
}

#[test]
fn a_pair_in_running_text_counts_in_both_orders() {
    let found = read(&Watchlist::of(["Yahoo!", "Acme"]), "Yahoo! Sued Acme. Acme won.", None);
    assert_eq!(found, ["Acme:Yahoo! Y sued X .", "Yahoo!:Acme X sued Y ."]);
}

#[test]
fn case_matters_except_in_headlines() {
    let watchlist = Watchlist::of(["US", "Apple"]);
    assert!(read(&watchlist, "Give us an Apple. The US likes apple pie.", None).is_empty());
    assert_eq!(read(&watchlist, "US SUES APPLE", None).len(), 2);
}

#[test]
fn aliases_exclusions_and_longer_names_are_respected() {
    let mut china = Entity::new("China");
    china.aliases = vec!["Chinese".into()];
    china.exclude = vec!["South China Sea".into()];
    let mut watchlist = Watchlist::of(["Sudan", "South Sudan"]);
    watchlist.entities.push(china);
    assert!(read(&watchlist, "Sudan sails the South China Sea.", None).is_empty());
    let found = read(&watchlist, "Chinese aid reaches South Sudan", None);
    assert_eq!(found[0], "China:South Sudan X aid reaches Y");
    assert_eq!(found.len(), 2);
}

#[test]
fn a_listed_pair_pairs_with_nothing_else() {
    let watchlist = of_pairs(&[("Acme", "Globex"), ("Hooli", "Initech")]);
    assert_eq!(read(&watchlist, "Globex, Acme, Hooli", None), ["Acme:Globex Y , X , hooli"]);
}

#[test]
fn names_are_found_in_text_without_spaces() {
    let found = read(&Watchlist::of(["谷歌", "YouTube"]), "谷歌收购了YouTube。天气好。", None);
    assert_eq!(found[1], "谷歌:YouTube X 收 购 了 Y 。");
}

#[test]
fn korean_particles_are_no_part_of_a_name() {
    let watchlist = Watchlist::of(["오름", "바스크 식품", "Kelda"]);
    let text = "오름은 바스크 식품에서 떠났다. 오름전자가 Kelda를 샀다.";
    let scan = scan(&watchlist, text, None);
    let written: Vec<_> = scan.mentions.iter().map(|mention| at(text, mention.span)).collect();
    assert_eq!(written, ["오름", "바스크 식품", "Kelda"]);
    assert_eq!(snippets(&scan)[1], "오름:바스크 식품 X 은 Y 에서 떠났다 .");
}

#[test]
fn accents_and_unicode_forms_do_not_hide_a_watched_name() {
    let watchlist = Watchlist::of(["Mérode", "Dunfield"]);
    for text in
        ["MERODE SUES DUNFIELD", "Ｍéｒｏｄｅ sued Dunﬁeld", "Mé\u{ad}rode sued Dun\u{ad}field"]
    {
        assert_eq!(links(&scan(&watchlist, text, None)), ["Dunfield:Mérode"], "{text}");
        let matcher = Matcher::new(watchlist.clone());
        assert!(matcher.spellings_in(text).eq(["Mérode", "Dunfield"].map(name_id)));
        assert_eq!(matcher.places(text, &matcher.name("Dunfield"))[0].end, text.len());
    }
}

#[test]
fn watched_things_that_fold_alike_stay_two() {
    let watchlist = Watchlist::of(["Orm Inc", "Orm Corp", "Peña", "Pena"]);
    let found = scan(&watchlist, "Orm Inc sued Orm Corp today. Peña met Pena.", None);
    assert_eq!(links(&found), ["Orm Corp:Orm Inc", "Pena:Peña"]);
    let matcher = Matcher::new(watchlist);
    assert_eq!(&*matcher.name("orm, inc.").spelling, "Orm Inc");
    assert!(matcher.entity(matcher.name("Orm Ltd").id).is_none());

    let listed = of_pairs(&[("Orm Inc", "Orm")]);
    assert_eq!(read(&listed, "Orm Inc owns Orm", None), ["Orm Inc:Orm X owns Y"]);
}

#[test]
fn an_amount_names_no_country() {
    let watchlist = Watchlist::of(["Orm", "US", "Hong Kong"]);
    for text in ["Orm paid US$9m.", "Orm paid $US 9m.", "Orm paid 9 million Hong Kong dollars."] {
        assert!(read(&watchlist, text, None).is_empty(), "{text}");
    }
    assert_eq!(links(&scan(&watchlist, "Orm paid the US $9m.", None)), ["Orm:US"]);
}

#[test]
fn markup_neither_joins_sentences_nor_names_anything() {
    let watchlist = Watchlist::of(["Orm", "Vask", "Kelda", "ekko"]);
    let texts = [
        "Orm sued Vask at last.[12] Kelda watched.",
        "Orm sued Vask at last.[12]Kelda watched.",
        "Orm sued Vask at last.² Kelda watched.",
        "_Orm sued Vask at last._ Kelda watched.",
        "[Orm](https://a.test/Kelda) sued **Vask**, see https://a.test/Kelda.",
        "Orm sued Vask at last.Then Kelda left.",
        "Orm has sued Vask Corp. Kelda has not.",
        "Orm sued Vask over a bid. ekko watched.",
        "Orm Intl. sued Vask.",
    ];
    for text in texts {
        assert_eq!(links(&scan(&watchlist, text, None)), ["Orm:Vask"], "{text}");
    }
}

#[test]
fn watched_names_pair_in_lists_and_are_mentioned_alone() {
    let mut watchlist = Watchlist::of(["Orm", "Vask", "Kelda"]);
    watchlist.entities[0].name_type = Some(NameType::Organisation);
    assert_eq!(scan(&watchlist, "Orm, Vask and Kelda", None).pairs.len(), 3);
    let text = "Nobody likes Orm, Inc.'s ships. Vask does.";
    let told: Vec<_> = scan(&watchlist, text, None).mentions;
    let told: Vec<_> = told.iter().map(|one| (at(text, one.span), one.name_type)).collect();
    assert_eq!(told, [("Orm, Inc.", NameType::Organisation), ("Vask", NameType::Other)]);
}

#[test]
fn a_sighting_gives_the_closest_mentions_in_the_order_asked() {
    let text = "A title\n\nVask grew, until **Orm** bought VASK.";
    let scan = scan(&Watchlist::of(["Orm", "Vask"]), text, None);
    let sighting = Sighting::new(DocumentId(1), 1, bytemuck::Zeroable::zeroed(), &scan.pairs[0]);
    let pair = PairId::new(name_id("Orm"), name_id("Vask"));
    assert_eq!(sighting.places(pair).map(|place| &text[place]), ["Orm", "VASK"]);
    assert_eq!(sighting.places(pair.reverse()).map(|place| &text[place]), ["VASK", "Orm"]);
}
