//! Fails when extraction changes and `EXTRACTOR_VERSION` does not.
//!
//! A checkpoint made by one version must not be continued by another, or a retraction would not
//! match its insertion.

use relflow_core::id::fingerprint;
use relflow_core::settings::Counting;
use relflow_text::{EXTRACTOR_VERSION, Extractor, Scanner, finder_texts};

use crate::common::{Marked, corrected, discovering};
use crate::corrections::{ignore, merge, split};

/// The version, and the hash of all that it extracts from [`TEXT`].
const GOLDEN: (u32, u64) = (6, 2198925162111567322);

/// Model-written, to pass through as many rules as it can.
const TEXT: &str = "{o ORMLEY FREIGHT} TO BUY {o VASK} FOR US$40M

{o Ormley Freight Inc.} (NYSE: ORM) said on Monday that it had agreed to buy {o Vask} S.A. for \
$1.65bn.[2] The company didn't say why.**{o Ormley}** sold its mills in {l Duluth}, {l Minnesota}, \
to the {o Kelda Water Board} ({o KWB}).The {x Danish} firms {o Dahl & Sons}, {o Mérode} Intl. and \
[{o Ekko}](https://a.test/Vask) objected to the {o KWB}'s plan.

Dr. {p Ingrid B. Rask}, a director of {o Vask}, was born in the
{l U.S.} and moved with her husband to {l Ｏｓｌｏ}, where Ormley
Freight has a yard. She has sued {o Tove Corp.} {p Rask} told {o Daily Tide}
that {o Tove} will not win. 오름이 {o Vask}를 샀다. 谷歌收购了Vask。

- {p John Dahl} met {p Anna Dahl} in {l Oslo}! {p Dahl} left {o Brim\u{ad}field}.com.";

#[test]
fn extraction_is_that_of_its_version() {
    let text = Marked::new(TEXT);
    let mut watchlist = discovering(&["오름", "谷歌", "Vask"]);
    watchlist.pairs.push(("Merode".into(), "Ekko".into()));
    let list = [merge("Ekko Group", "Ekko"), split("Tove", "Tove Corp"), ignore("Daily Tide")];
    let matcher = corrected(watchlist, &list);

    let mut scanner = Scanner::default();
    let mut extractor = Extractor::new(Counting::default());
    let mut hashes = vec![fingerprint(&finder_texts(&text.body))];
    for given in [None, Some(("Ormley Freight".to_owned(), "vask".to_owned()))] {
        let scan = scanner.read(&matcher, &text.body, given.as_ref(), &mut |one| text.find(one));
        assert!(!scan.pairs.is_empty());
        hashes.push(fingerprint(&(&scan.mentions, &scan.pairs, &scan.ignored)));
        for pair in &scan.pairs {
            hashes.push(pair.snippet.wording());
            extractor.features(&pair.snippet, |feature| hashes.push(feature.id.0));
        }
    }
    assert_eq!(
        (EXTRACTOR_VERSION, fingerprint(&hashes)),
        GOLDEN,
        "if extraction has changed, raise EXTRACTOR_VERSION; then record both values in GOLDEN"
    );
}
