//! A panic on one of the engine's threads is an error, and its cause is set aside.

use crate::engine::Engine;
use crate::error::Error;
use crate::records::{Document, Settings};
use crate::store::{Lock, Store};

/// A store with a pattern length that no checked setting allows. In it, the extractor indexes out
/// of bounds on a sentence with many words between its names, and on no other.
fn fragile_store() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut settings = Settings::default();
    settings.counting.max_length = 40;
    settings.counting.max_gap = 0;
    let lock = Lock::take(folder.path()).unwrap();
    Store::for_writing(&lock).unwrap().put(&settings).unwrap();
    folder
}

fn says(id: &str, words: &str) -> Document {
    Document::new(format!("Acme {words} Birch")).with_pair("Acme", "Birch").with_id(id)
}

#[test]
fn a_panic_in_a_worker_is_an_error_and_its_document_is_set_aside_at_the_next_start() {
    let folder = fragile_store();
    let options = crate::engine::Options::default().workers(2);
    let engine = Engine::open(&folder, options.clone()).unwrap();
    engine.ingest([says("good", "buys")]).unwrap();
    engine.ingest([says("bad", "a b c d e f g h i j")]).unwrap();

    let Err(Error::Crashed(crash)) = engine.reader() else { panic!("the crash was not reported") };
    assert!(crash.to_string().contains("the engine thread timely:work"), "{crash}");
    assert!(matches!(engine.ingest([says("late", "sues")]), Err(Error::Crashed(_))));
    assert!(engine.latest().warning.unwrap().contains("nothing acknowledged is lost"));
    drop(engine);

    let engine = Engine::open(&folder, options).unwrap();
    let reader = engine.reader().unwrap();
    let status = reader.status().unwrap();
    assert_eq!((status.documents, status.snippets, status.rejected), (2, 1, 1));
    assert_eq!(reader.latest_rejected(None).unwrap()[0].place, "document bad");

    // A correction takes the failed version back without meeting the panic again.
    engine.ingest([says("bad", "sells")]).unwrap();
    let status = engine.reader().unwrap().status().unwrap();
    assert_eq!((status.documents, status.snippets, status.rejected), (2, 2, 0));
}
