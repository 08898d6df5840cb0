//! Names, the cache and the hub.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use relflow_models::{Encoder, Error, Hub, NameModel};

use crate::mock_hub::{Behaviour, COMMIT, MockHub};
use crate::tiny::Family;

fn download_failure(name: &str, hub: &Hub) -> String {
    match NameModel::load_from(name, hub) {
        Err(Error::CannotDownload { name: blamed, cause }) if blamed == name => cause,
        other => panic!("{name}: {:?}", other.err()),
    }
}

#[test]
fn a_cached_model_loads_without_a_request() {
    for family in [Family::Bert, Family::DistilBert] {
        for behaviour in [Behaviour::Sound, Behaviour::PlainFiles] {
            let hub = MockHub::new(family, behaviour);
            for name in ["acme/tiny", "acme/other@refs/pr/1", &format!("acme/third@{COMMIT}")] {
                NameModel::load_from(name, &hub.settings).unwrap();
                assert!(!hub.take_requests().is_empty());
                NameModel::load_from(name, &hub.settings).unwrap();
                assert_eq!(hub.take_requests(), [""; 0]);
            }
        }
    }
}

#[test]
fn files_come_from_one_commit_and_lie_where_other_tools_look() {
    let hub = MockHub::new(Family::Bert, Behaviour::Sound);
    Encoder::load_from("acme/tiny@v2", &hub.settings).unwrap();
    let requests = hub.take_requests();
    assert!(requests[0].starts_with("HEAD /acme/tiny/resolve/v2/config.json"));
    assert!(requests[1..].iter().all(|request| request.contains(COMMIT)));

    let folder = hub.settings.cache.join("models--acme--tiny");
    assert_eq!(std::fs::read_to_string(folder.join("refs/v2")).unwrap(), COMMIT);
    assert!(folder.join("snapshots").join(COMMIT).join("model.safetensors").is_file());
}

#[test]
fn offline_use_makes_no_request() {
    let hub = MockHub::new(Family::Bert, Behaviour::Sound);
    let offline = Hub { offline: true, ..hub.settings.clone() };
    assert!(download_failure("acme/tiny", &offline).contains("HF_HUB_OFFLINE"));
    assert_eq!(hub.take_requests(), [""; 0]);
    NameModel::load_from("acme/tiny", &hub.settings).unwrap();
    NameModel::load_from("acme/tiny", &offline).unwrap();
}

#[test]
fn damaged_or_partial_weights_are_not_kept() {
    for (behaviour, cause) in [(Behaviour::Damages, "SHA-256"), (Behaviour::HangsUp, "body")] {
        let hub = MockHub::new(Family::DistilBert, behaviour);
        let failure = download_failure("acme/tiny", &hub.settings);
        assert!(failure.starts_with("model.safetensors") && failure.contains(cause), "{failure}");
        let snapshot = hub.settings.cache.join("models--acme--tiny/snapshots").join(COMMIT);
        assert_eq!(snapshot.read_dir().unwrap().count(), 2, "the configuration and the tokenizer");
    }
}

#[test]
fn a_pinned_model_must_have_our_checksum_whatever_the_hub_says() {
    let hub = MockHub::new(Family::DistilBert, Behaviour::Sound);
    assert!(download_failure("dslim/distilbert-NER", &hub.settings).contains("not 235ecd69"));
    assert!(hub.take_requests().iter().all(|request| request.contains("/resolve/dfa2838a")));
    NameModel::load_from("dslim/distilbert-NER@main", &hub.settings).unwrap();
}

#[test]
fn a_missing_file_is_named() {
    for file in ["config.json", "tokenizer_config.json", "model.safetensors"] {
        let hub = MockHub::new(Family::Bert, Behaviour::Sound);
        std::fs::remove_file(hub.model.path().join(file)).unwrap();
        let failure = download_failure("acme/tiny", &hub.settings);
        assert_eq!(failure, format!("{file}: the hub answered 404 Not Found"));
    }
}

#[test]
fn the_token_goes_to_the_hub_but_not_to_its_storage() {
    let mut hub = MockHub::new(Family::Bert, Behaviour::Redirects);
    hub.settings.token = Some("sesame".into());
    NameModel::load_from("acme/tiny", &hub.settings).unwrap();
    let mut requests = hub.take_requests();
    for start in ["GET /model.safetensors", "GET /moved/"] {
        let to_storage = requests.pop().unwrap();
        assert!(to_storage.starts_with(start) && !to_storage.contains("sesame"), "{to_storage}");
    }
    assert!(requests.iter().all(|request| request.contains("Bearer sesame")));
}

#[test]
fn progress_reaches_the_size_of_the_weights() {
    let mut hub = MockHub::new(Family::Bert, Behaviour::Sound);
    let last = Arc::new(AtomicU64::new(0));
    let seen = Arc::clone(&last);
    hub.settings.progress = Some(Arc::new(move |_, bytes, _| seen.store(bytes, Ordering::Relaxed)));
    NameModel::load_from("acme/tiny", &hub.settings).unwrap();
    let size = hub.model.path().join("model.safetensors").metadata().unwrap().len();
    assert_eq!(last.load(Ordering::Relaxed), size);
}

#[test]
fn a_bad_name_is_refused_before_any_request() {
    let hub = MockHub::new(Family::Bert, Behaviour::Sound);
    for name in ["", "a/b/c", "../a", "./a", "a b", "a/", "a/b@", "a/b@../c", "a/b@c@d", "a/b?c"] {
        let error = Encoder::load_from(name, &hub.settings).err();
        assert!(matches!(error, Some(Error::BadName { .. })), "{name}: {error:?}");
    }
    assert_eq!(hub.take_requests(), [""; 0]);
}
