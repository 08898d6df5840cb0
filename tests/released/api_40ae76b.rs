//! Everything that the library offered at commit 40ae76b.

use std::path::PathBuf;

use relflow::{
    Analogy, Bucket, Classification, Cluster, Counterpart, Cue, Document, Drift, DriftFilter,
    DriftKind, Engine, Entity, Error, Every, Explanation, Health, Judgement, Label, Neighbour,
    Options, Period, Profile, Reader, Receipt, Result, Sentence, Similarity, Status, Suggestion,
    Tie, Time, Verdict, Watchlist,
};

fn day(text: &str) -> Time {
    let parsed: Result<Time> = text.parse();
    parsed.unwrap()
}

fn filled(folder: &std::path::Path) -> Result<Engine> {
    let options = Options::default().workers(2).profile(Profile::Default).set("auto_refit", false);
    let engine = Engine::open(folder, options)?;
    let mut watchlist =
        Watchlist::of(["Birch", "Corvo", "Dunmore", "Ada Lind", "Ulvik", "Ben Roe", "Tarn"]);
    let mut acme = Entity::new("Acme");
    acme.aliases.push("Acme Works".into());
    acme.group = Some("firms".into());
    acme.exclude.push("Acme Street".into());
    watchlist.entities.push(acme);
    watchlist.pairs.push(("Elm".into(), "Fenn".into()));
    watchlist.discover = false;
    engine.watch(watchlist)?;

    let mut titled = Document::new("Ben Roe was born in Tarn.").with_id("born");
    titled.url = Some("https://example.org/roe".into());
    let receipt: Receipt = engine.ingest([
        Document::new("Acme competes with Birch.").with_id("deal").with_time(day("2020-01-05")),
        Document::new("Acme Works agreed to buy Birch.")
            .with_id("deal")
            .with_time(day("2021-03-01")),
        Document::new("Corvo agreed to buy Dunmore.").with_time(day("2019-07-01")),
        Document::new("Ada Lind was born in Ulvik.").with_pair("Ada Lind", "Ulvik"),
        titled,
    ])?;
    assert_eq!(receipt.changed, 5);
    assert!(receipt.epoch > 0);

    engine.label([
        Label::new("Corvo", "Dunmore", "acquirer"),
        Label::new("Ada Lind", "Ulvik", "birthplace"),
    ])?;
    engine.judge([Judgement::new(("Acme", "Birch"), ("Ben Roe", "Tarn"), false)])?;
    engine.refit()?;
    Ok(engine)
}

#[test]
fn questions_are_answered() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    filled(folder.path())?.close()?;
    let reader: Reader = Reader::open(folder.path())?.clone();

    let similarity: Similarity = reader.sim(("Acme", "Birch"), ("Corvo", "Dunmore"))?;
    assert!(similarity.similarity > 0.5 && similarity.distance >= 0.0);
    let like: Vec<Neighbour> = reader.like(&[("Acme", "Birch")], 1)?;
    assert_eq!((&*like[0].a, &*like[0].b), ("Corvo", "Dunmore"));
    let analogy: Vec<Analogy> = reader.analogy(("Acme", "Birch"), "Corvo", 1)?;
    assert_eq!(analogy[0].answer, "Dunmore");
    let class: Classification = reader.classify("Ben Roe", "Tarn")?;
    assert_eq!(class.relation.as_deref(), Some("birthplace"));

    let explanation: Explanation = reader.explain("Ben Roe", "Tarn", 5)?;
    let (cue, sentence): (&Cue, &Sentence) = (&explanation.patterns[0], &explanation.sentences[0]);
    assert!(cue.pattern.contains('X') && cue.count == 1);
    assert_eq!(sentence.url.as_deref(), Some("https://example.org/roe"));
    let before = Period::new(None, Some(day("2020-06-01")));
    assert!(
        reader.during(before).explain("Acme", "Birch", 1)?.sentences[0].text.contains("competes")
    );
    let [then, now] = reader.compare("Acme", "Birch", [before, Period::default()], 3)?;
    assert_ne!(then.sentences[0].text, now.sentences[0].text);

    let counterparts: Vec<Counterpart> = reader.entity("Acme Works", 5)?;
    assert_eq!(counterparts[0].b, "Birch");
    let clusters: Vec<Cluster> = reader.clusters(5);
    let ties: Vec<Tie> = reader.cluster(clusters[0].cluster, 5)?.ties;
    assert!(ties.iter().all(|tie| tie.strength.is_finite()));
    let suggestions: Vec<Suggestion> = reader.suggest(5)?;
    assert!(suggestions.iter().all(|suggestion| suggestion.a != "Corvo"));
    let buckets: Vec<Bucket> = reader.timeline("Acme", "Birch", Some(Every::Year))?;
    assert_eq!(buckets.len(), 2);

    let status: Status = reader.status()?;
    let sources: &[Health] = &status.sources;
    assert_eq!(
        (status.documents, status.labels, status.profile, sources.len()),
        (4, 3, Profile::Default, 0)
    );
    assert_eq!(serde_json::to_value(&status).unwrap()["documents"], 4);
    Ok(())
}

#[test]
fn writes_are_taken_back_and_findings_reviewed() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let engine = filled(folder.path())?;
    engine.ingest([Document::deletion("deal").with_time(day("2022-02-02"))])?;

    let mut filter = DriftFilter::default();
    filter.kinds = vec![DriftKind::Withdrawn];
    filter.groups = vec!["firms".into()];
    let findings: Vec<Drift> = engine.reader()?.drift(&filter)?;
    assert_eq!((findings.len(), findings[0].kind), (1, DriftKind::Withdrawn));
    let mut alerted = Vec::new();
    engine.alerts(&filter, |finding| {
        alerted.push(finding.id.clone());
        Ok(())
    })?;
    assert_eq!(alerted, [findings[0].id.clone()]);
    engine.review(&findings[0].id, Verdict::Dismissed)?;
    assert!(engine.reader()?.drift(&filter)?.is_empty());

    assert_eq!(engine.unlabel("Corvo", "Dunmore")?.changed, 1);
    assert_eq!(engine.unwatch(Watchlist::of(["Tarn"]))?.changed, 1);
    assert_eq!(engine.forget("born")?.changed, 1);
    engine.expire()?;
    assert_eq!(engine.latest().status()?.documents, 2);
    Ok(())
}

#[test]
fn errors_have_the_same_variants() {
    fn shared_between_threads<T: Send + Sync + 'static>() {}
    shared_between_threads::<(Engine, Reader, Options, Error)>();

    let folder = tempfile::tempdir().unwrap();
    let Err(Error::NoStore(path)) = Reader::open(folder.path()) else {
        panic!("a store was found")
    };
    let _: PathBuf = path;
    let engine = filled(folder.path()).unwrap();
    assert!(matches!(Engine::open(folder.path(), Options::default()), Err(Error::Locked(_))));
    let Err(Error::Invalid(cause)) = engine.ingest([Document::default()]) else {
        panic!("it was stored")
    };
    assert!(cause.contains("neither `text` nor `title`"));
    let error = engine.reader().unwrap().explain("Acme", "Tarn", 1).unwrap_err();
    assert!(matches!(&error, Error::NotFound(why) if why.contains("no evidence")));
    assert_eq!(error.code(), "not_found");
    let _: Box<dyn std::error::Error> = error.into();
}
