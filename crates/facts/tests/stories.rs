//! What claims add up to.

use bytemuck::Zeroable;
use relflow_core::id::{DocumentId, PairId, TextId};
use relflow_core::time::{DAY, Time};
use relflow_core::validity::Validity;
use relflow_facts::{Claim, Contender, Nature, PlanStage, RelationId, Story, WorldDate, fates};
use relflow_reading::Stage::{self, Agreed, Denied, Ended, Holds, Offered, Rumoured};
use relflow_text::Sighting;

/// A sentence of its own, in a document of its own, on a `day` counted from 1970.
fn said(day: i64, stage: Stage) -> Claim {
    let mut sighting = Sighting::zeroed();
    sighting.document = DocumentId(day as u64 * 10 + stage as u64);
    sighting.text = TextId(sighting.document.0);
    sighting.validity = Validity::current(Some(Time(day * DAY)));
    Claim::new(PairId(0), RelationId(0), stage, 0.8, sighting)
}

/// A sentence of one page, which stands between two days.
fn on_page(from: i64, until: i64, stage: Stage) -> Claim {
    let mut claim = said(from, stage);
    claim.sighting.document = DocumentId(0);
    claim.sighting.text = TextId(stage as u64);
    claim.sighting.validity = Validity::superseded(claim.said(), Some(Time(until * DAY))).unwrap();
    claim
}

fn date(text: &str) -> Option<WorldDate> {
    text.to_owned().try_into().ok()
}

fn story(claims: &[Claim], nature: Nature) -> Story {
    Story::of(claims, nature, None).unwrap()
}

fn steps(claims: &[Claim], nature: Nature, end: Option<i64>) -> String {
    let story = Story::of(claims, nature, end.map(|day| Time(day * DAY)));
    let history = story.map(|story| story.course.history).unwrap_or_default();
    let steps: Vec<_> =
        history.iter().map(|x| format!("{} {}", x.status, x.time.unwrap().day())).collect();
    steps.join(", ")
}

fn deal(claims: &[Claim]) -> String {
    steps(claims, Nature::Takeover, None)
}

#[test]
fn talks_agreement_completion_and_sale_are_one_history_in_any_order() {
    let mut claims = [said(10, Rumoured), said(20, Agreed), said(90, Holds), said(900, Ended)];
    for _ in 0..claims.len() {
        claims.rotate_left(1);
        assert_eq!(deal(&claims), "planned 10, asserted 90, ended 900");
    }
    assert_eq!(steps(&claims, Nature::Takeover, Some(0)), "");
    assert_eq!(steps(&claims, Nature::Takeover, Some(89)), "planned 10");
    let course = story(&claims, Nature::Takeover).course;
    assert_eq!([course.began, course.ended], [date("1970-04"), date("1972-06")]);
    assert_eq!(course.deciding, Some(claims[3].sighting));
}

#[test]
fn a_loose_headline_amid_news_of_a_plan_completes_nothing() {
    let claims =
        [said(10, Offered), said(11, Agreed), said(11, Holds), said(12, Holds), said(40, Agreed)];
    assert_eq!(deal(&claims), "planned 10");
    assert_eq!(story(&claims, Nature::Takeover).course.stage, Some(PlanStage::Agreed));
}

#[test]
fn a_deal_may_close_the_day_after_its_approval() {
    assert_eq!(
        deal(&[said(10, Agreed), said(99, Agreed), said(100, Holds)]),
        "planned 10, asserted 100"
    );
}

#[test]
fn a_refused_bid_is_revived_by_an_agreement_and_not_by_more_talk() {
    let refused =
        |later| deal(&[said(10, Offered), said(20, Denied), said(21, Denied), said(30, later)]);
    assert_eq!(refused(Agreed), "planned 10, denied 20, planned 30");
    assert_eq!(refused(Rumoured), "planned 10, denied 20");
}

#[test]
fn a_passing_mention_or_a_look_back_neither_completes_nor_revives() {
    let in_passing = said(200, Holds).dated(None, None, true);
    assert_eq!(deal(&[said(10, Agreed), in_passing]), "planned 10");
    let look_back = said(2000, Agreed).dated(date("1970"), None, false);
    assert_eq!(deal(&[said(10, Agreed), said(100, Denied), look_back]), "planned 10, denied 100");
    let look_back = said(2000, Holds).dated(date("1970"), None, false);
    assert_eq!(deal(&[said(10, Holds), said(900, Ended), look_back]), "asserted 10, ended 900");
}

#[test]
fn copies_of_a_story_count_once() {
    let first = said(10, Agreed);
    let copy = |day| {
        let mut copy = said(day, Agreed);
        copy.sighting.text = first.sighting.text;
        copy
    };
    assert_eq!(deal(&[first, said(20, Denied), copy(30), copy(40)]), "planned 10, denied 20");
    let confidence = |claims: &[Claim]| story(claims, Nature::State).confidence;
    assert_eq!(confidence(&[first, copy(11)]), confidence(&[first]));
    assert!(confidence(&[first, said(11, Agreed)]) > confidence(&[first]));
}

#[test]
fn the_status_is_less_sure_where_sentences_differ() {
    let chance = |claims: &[Claim]| story(claims, Nature::Takeover).course.status_confidence;
    assert!(chance(&[said(10, Agreed), said(10, Holds)]) < chance(&[said(10, Agreed)]));
    assert!(chance(&[said(10, Agreed)]) < chance(&[said(10, Agreed), said(11, Agreed)]));
}

#[test]
fn a_page_that_is_edited_keeps_its_history_until_the_sentence_goes() {
    let page = [on_page(1, 2, Agreed), on_page(2, 3, Holds), on_page(3, 4, Holds)];
    assert_eq!(deal(&page), "planned 1, asserted 2, withdrawn 4");
    assert_eq!(steps(&page, Nature::Takeover, Some(3)), "planned 1, asserted 2");
    let then = Story::of(&page, Nature::Takeover, Some(Time(3 * DAY))).unwrap();
    assert_eq!(then.claims[0].1, Some(Time(2 * DAY)));
}

#[test]
fn a_page_that_is_saved_again_and_an_undated_copy_add_nothing() {
    let page = [on_page(1, 8, Holds), on_page(8, 15, Holds), on_page(15, 22, Holds)];
    assert_eq!(steps(&page, Nature::Act, Some(20)), "asserted 1");
    let mut copy = said(150, Holds);
    (copy.sighting.document, copy.sighting.validity) = (DocumentId(1), Validity::current(None));
    let history =
        story(&[said(10, Agreed), said(150, Holds), copy], Nature::Takeover).course.history;
    assert_eq!(history[1].to_string(), "asserted 1970-05-31");
}

#[test]
fn a_claim_that_was_edited_away_leaves_no_trace_beside_one_that_stands() {
    let claims = [said(1, Agreed), on_page(5, 6, Denied)];
    assert_eq!(steps(&claims, Nature::Takeover, Some(5)), "planned 1, denied 5");
    assert_eq!(deal(&claims), "planned 1");
}

#[test]
fn a_term_held_between_its_dates_and_an_act_on_its_days() {
    let term =
        story(&[said(9000, Ended).dated(date("1980"), date("1985-06"), false)], Nature::Post);
    let held = |day| term.held_on(date(day).unwrap(), Nature::Post);
    assert_eq!(["1979-12-31", "1983-01-01", "1985-07-01"].map(held), [false, true, false]);

    let meetings = [said(10, Holds), said(11, Holds), said(400, Holds), said(800, Agreed)];
    assert_eq!(steps(&meetings, Nature::Act, None), "asserted 10, asserted 400");
    let met = |day| story(&meetings, Nature::Act).held_on(date(day).unwrap(), Nature::Act);
    assert_eq!(["1970-01-11", "1970-06-01"].map(met), [true, false]);
}

/// For each contender with these days of reports, the day on which the term ended, and whether it is
/// outweighed.
fn terms(contenders: &[(&str, &[i64])]) -> Vec<(Option<i64>, bool)> {
    let claims = |days: &[i64]| days.iter().map(|&day| said(day, Holds)).collect::<Vec<_>>();
    let stories: Vec<_> =
        contenders.iter().map(|(_, days)| story(&claims(days), Nature::Post)).collect();
    let contender = |(story, (name, _)): (_, &(&str, _))| Contender {
        story,
        words: name.split(' ').map(String::from).collect(),
    };
    let fates = fates(&stories.iter().zip(contenders).map(contender).collect::<Vec<_>>());
    fates.iter().map(|fate| (fate.ended.map(|(time, _)| time.day()), fate.is_outweighed)).collect()
}

#[test]
fn a_successor_ends_a_term_and_a_stray_sentence_or_another_spelling_does_not() {
    assert_eq!(terms(&[("rask", &[10]), ("dahl", &[200])]), [(Some(200), false), (None, false)]);
    assert_eq!(terms(&[("ivo rask", &[10]), ("rask", &[200])]), [(None, false); 2]);
    let monthly: Vec<_> = (0..24).map(|month| 30 * month).collect();
    assert_eq!(terms(&[("rask", &monthly), ("dahl", &[700])]), [(None, false), (None, true)]);
    assert_eq!(
        terms(&[("rask", &monthly), ("dahl", &[700, 705])]),
        [(Some(700), false), (None, false)]
    );
    // The old holder is mentioned once more, as if still in the post.
    let later: Vec<_> = (25..49).map(|month| 30 * month).collect();
    assert_eq!(
        terms(&[("rask", &[10, 1445]), ("dahl", &later)]),
        [(Some(750), false), (None, false)]
    );
}
